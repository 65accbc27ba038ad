// The rule speaks of members, and the claim speaks of a position.
lemma LastBagIsLight(bags: seq<int>)
  requires |bags| > 0
  requires forall weight :: weight in bags ==> weight <= 23
  ensures bags[|bags| - 1] <= 23
{
}
