// If everyone who came was invited, no more came than were invited.
lemma NoGatecrashers(came: set<string>, invited: set<string>)
  requires came <= invited
  ensures |came| <= |invited|
{
}
