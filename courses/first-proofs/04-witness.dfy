// To prove that something exists, show Dafny one.
// Task: add an assertion that names the locker which is free.

predicate Free(lockers: seq<bool>, number: int) {
  0 <= number < |lockers| && !lockers[number]
}

lemma NewLockerIsFree(lockers: seq<bool>)
  ensures exists number :: Free(lockers + [false], number)
{
  // FIXME
  assert Free(lockers + [false], |lockers|);
  // END
}
