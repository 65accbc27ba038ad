function Distance(legs: seq<int>): int {
  if |legs| == 0 then 0 else Distance(legs[..|legs| - 1]) + legs[|legs| - 1]
}

// One step of this calculation is not obvious to Dafny.
lemma OneMoreLeg(legs: seq<int>, done: nat)
  requires done < |legs|
  ensures Distance(legs[..done + 1]) - legs[done] == Distance(legs[..done])
{
  calc {
    Distance(legs[..done + 1]) - legs[done];
    ==
    Distance(legs[..done]) + legs[done] - legs[done];
    ==
    Distance(legs[..done]);
  }
}
