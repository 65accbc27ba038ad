datatype Light = Red | Amber | Green

// A set that holds every colour of the light has three members.
lemma ThreeColours(seen: set<Light>)
  requires Red in seen && Amber in seen && Green in seen
  ensures |seen| >= 3
{
}
