// An `ensures` clause is a promise about the result.
// Task: write a body that keeps it.

method Larger(a: int, b: int) returns (most: int)
  ensures most >= a && most >= b
  ensures most == a || most == b
{
  // FIXME
  most := if a > b then a else b;
  // END
}
