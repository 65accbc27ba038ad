predicate IsDouble(n: int, half: int) {
  n == 2 * half
}

// The sum of two even numbers is even. Dafny needs to be shown the half.
lemma EvenPlusEven(a: int, b: int, halfA: int, halfB: int)
  requires a == 2 * halfA && b == 2 * halfB
  ensures exists half :: IsDouble(a + b, half)
{
}
