predicate IsFree(seat: int, lastTaken: int) {
  seat > lastTaken
}

// Before it picks a seat, Dafny wants to see that there is one.
method PickSeat(lastTaken: int) returns (seat: int)
  ensures seat != lastTaken
{
  ghost var choice :| IsFree(choice, lastTaken);
  seat := lastTaken + 1;
}
