module Vacuous {
  lemma ClaimFromClashingPreconditions(n: int) requires n < 0 && n > 0 ensures n == 42 {}
  lemma ClaimOfFalseWithNothingToRefute(n: int) requires n < 0 && n > 0 ensures false {}
  method ClaimAfterEndlessLoop() returns (n: int) ensures n == 42 decreases * {
    while true decreases * {}
  }
  method ClaimInAssertion(n: nat) requires n < 0 { assert n == 42; }
  function ClaimOfFunction(n: nat): int requires n < 0 ensures ClaimOfFunction(n) == 42 { 1 / 0 }
  type Nothing = n: nat | n < 0 witness *
  lemma ClaimOfEmptyType(nothing: Nothing) ensures 1 == 2 {}
  class Box {
    var size: nat
    constructor {:timeLimit 5} (size: nat) requires size < 0 ensures this.size == 42 {}
    constructor ClaimOfConstructor(size: nat) requires size < 0 ensures this.size == 42 {}
  }
}

abstract module Outline { lemma ClaimToRefine(n: nat) requires n < 0 ensures n == 42 }
module Filled refines Outline { lemma ClaimToRefine... {} }

module Sound {
  opaque predicate Even(n: int) { n % 2 == 0 }
  lemma ClaimWithOneImpossibleBranch(n: nat) ensures n + 1 > 0 { if n < 0 { assert false; } }
  lemma ClaimByContradiction(n: int) requires Even(n) ensures !Even(n + 1) {
    if Even(n + 1) { reveal Even(); assert false; }
  }
  lemma ClaimThatRefutes(n: int) requires Even(n) && Even(n + 1) ensures false { reveal Even(); }
  lemma ClaimThatUsesARefutation(n: int) requires Even(n) ensures !Even(n + 1) {
    if Even(n + 1) { ClaimThatRefutes(n); }
  }
  method {:tailrecursion} ClaimWithRecursion(n: nat) returns (r: nat) ensures r == 0 {
    if n == 0 { return 0; }
    r := ClaimWithRecursion(n - 1);
  }
  function ClaimByMethod(n: nat): nat ensures ClaimByMethod(n) >= n { n } by method { return n; }
  least predicate ClaimOfLeast(n: int) requires n > 0 { n == 1 }
  method {:test} ClaimInTest() { assert 1 < 2; }
}
