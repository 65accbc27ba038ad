method Highest(scores: array<int>) returns (best: int)
  requires scores.Length > 0
  ensures forall i :: 0 <= i < scores.Length ==> scores[i] <= best
  ensures exists i :: 0 <= i < scores.Length && scores[i] == best
{
  best := scores[0];
  var next := 1;
  while next < scores.Length
    invariant next <= scores.Length
    invariant forall i :: 0 <= i < next ==> scores[i] <= best
    invariant exists i :: 0 <= i < next && scores[i] == best
  {
    if scores[next] > best {
      best := scores[next];
    }
    next := next + 1;
  }
}

// A test of the method above. Dafny has not looked at the elements yet.
method TestHighest() {
  var scores := new int[3] [4, 9, 2];
  var best := Highest(scores);
  assert best == 9;
}
