// The same goes for sets: their sizes are equal once Dafny sees that the sets are.
// Task: prove that a second sign-up changes nothing.

lemma SignUpTwice(members: set<string>, name: string)
  requires name in members
  ensures |members + {name}| == |members|
{
  // FIXME
  assert members + {name} == members;
  // END
}
