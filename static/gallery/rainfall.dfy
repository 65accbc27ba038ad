function Rainfall(days: seq<nat>): nat {
  if |days| == 0 then 0 else Rainfall(days[..|days| - 1]) + days[|days| - 1]
}

// The invariant is right, but Dafny cannot see that each pass keeps it.
method Measure(days: seq<nat>) returns (total: nat)
  ensures total == Rainfall(days)
{
  total := 0;
  var day := 0;
  while day < |days|
    invariant day <= |days|
    invariant total == Rainfall(days[..day])
  {
    total := total + days[day];
    day := day + 1;
  }
  assert days[..day] == days;
}
