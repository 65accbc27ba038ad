// Dafny seldom notices by itself that two sequences are equal. It proves so when asked.
// Task: the claim is true. Add the assertion that lets Dafny see it.

function Waiting(minutes: seq<nat>): nat {
  if |minutes| == 0 then 0 else Waiting(minutes[..|minutes| - 1]) + minutes[|minutes| - 1]
}

lemma OneMore(minutes: seq<nat>, served: nat)
  requires served < |minutes|
  ensures Waiting(minutes[..served + 1]) == Waiting(minutes[..served]) + minutes[served]
{
  // FIXME
  assert minutes[..served + 1][..served] == minutes[..served];
  // END
}
