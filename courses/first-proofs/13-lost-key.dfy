// An invariant is often the promise, cut down to the part that is done so far.
// Task: add the invariants.

method Search(drawers: array<int>, key: int) returns (at: int)
  ensures 0 <= at ==> at < drawers.Length && drawers[at] == key
  ensures at < 0 ==> forall k :: 0 <= k < drawers.Length ==> drawers[k] != key
{
  at := 0;
  while at < drawers.Length
    // FIXME
    invariant 0 <= at <= drawers.Length
    invariant forall k :: 0 <= k < at ==> drawers[k] != key
    // END
  {
    if drawers[at] == key {
      return;
    }
    at := at + 1;
  }
  at := -1;
}
