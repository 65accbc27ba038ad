// Some proofs need both invariants and assertions.
// Task: write a loop that counts the votes in favour, and prove it right.

function InFavour(ballots: seq<bool>): nat {
  if |ballots| == 0 then 0
  else InFavour(ballots[..|ballots| - 1]) + (if ballots[|ballots| - 1] then 1 else 0)
}

method Count(ballots: seq<bool>) returns (votes: nat)
  ensures votes == InFavour(ballots)
{
  // FIXME
  votes := 0;
  var i := 0;
  while i < |ballots|
    invariant i <= |ballots|
    invariant votes == InFavour(ballots[..i])
  {
    assert ballots[..i + 1][..i] == ballots[..i];
    if ballots[i] {
      votes := votes + 1;
    }
    i := i + 1;
  }
  assert ballots[..i] == ballots;
  // END
}
