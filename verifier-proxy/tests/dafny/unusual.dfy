// Declarations that Dafny verifies in several parts, or in another place than where they stand.

abstract module Plan {
  function Size(): int
  lemma Promised() ensures Size() > 0
  lemma Inherited() ensures Size() > 0 { Promised(); }
}

module Done refines Plan {
  function Size(): int { 0 }
  lemma Promised() {}
}

trait Shape {
  method Area() returns (area: int) ensures area > 0
}

class Dot extends Shape {
  method Area() returns (area: int) { area := 0; }
}

function Twice(n: nat): nat { 2 * n } by method { return n; }

function Thrice(n: nat): nat { 3 * n } by method { return n + n + n; }

least predicate Even(n: int) { n == 0 || Even(n - 2) }

least lemma Odd(n: int) requires Even(n) ensures n == 1 {}

iterator Ones() yields (x: int) yield ensures x == 1 { x := 2; yield; }

const negative: nat := -1
