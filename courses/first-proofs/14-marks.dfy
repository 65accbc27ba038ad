// When a loop changes an array, the invariants must also say what has not changed yet.
// Task: add the invariants.

method AddBonus(marks: array<int>, bonus: int)
  modifies marks
  ensures forall k :: 0 <= k < marks.Length ==> marks[k] == old(marks[k]) + bonus
{
  var i := 0;
  while i < marks.Length
    // FIXME
    invariant 0 <= i <= marks.Length
    invariant forall k :: 0 <= k < i ==> marks[k] == old(marks[k]) + bonus
    invariant forall k :: i <= k < marks.Length ==> marks[k] == old(marks[k])
    // END
  {
    marks[i] := marks[i] + bonus;
    i := i + 1;
  }
}
