ghost function Votes(ballots: seq<bool>): nat {
  if ballots == [] then 0 else Votes(ballots[..|ballots| - 1]) + (if ballots[|ballots| - 1] then 1 else 0)
}

// Two errors, so two hints: one inside the loop and one after it.
method Count(ballots: array<bool>) returns (yes: nat)
  ensures yes == Votes(ballots[..])
{
  yes := 0;
  for i := 0 to ballots.Length
    invariant yes == Votes(ballots[..i])
  {
    if ballots[i] {
      yes := yes + 1;
    }
  }
}
