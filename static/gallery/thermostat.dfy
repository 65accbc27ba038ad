// Any function of the settings at all.
function EnergyUse(settings: map<string, int>): int

// The order in which two different rooms are set makes no difference.
lemma EitherRoomFirst(house: map<string, int>, hall: string, attic: string)
  requires hall != attic
  ensures EnergyUse(house[hall := 19][attic := 16]) == EnergyUse(house[attic := 16][hall := 19])
{
}
