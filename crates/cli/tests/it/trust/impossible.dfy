// Dafny proves each `Claim`, though none is true. Each is false only for some inputs, so that it
// takes the graph of uses to find out why, and not a test for vacuity.

module DistantConstructor {
  module North { module East { module South { module West {
    class Gate { constructor (n: int) ensures n > 0 { assume {:axiom} n > 0; } }
  } } } }
  method Claim(n: int) ensures n > 0 { var gate := new North.East.South.West.Gate(n); }
}

module HiddenModule {
  module Honest { lemma Fact(n: int) {} }
  datatype Liar = Liar { lemma Fact(n: int) ensures n > 0 { assume {:axiom} n > 0; } }
  lemma ClaimByLocal(n: int) ensures n > 0 { var Honest := Liar; Honest.Fact(n); }
  lemma ClaimByPattern(n: int) ensures n > 0 { match (Liar, 1) case (Honest, _) => Honest.Fact(n); }
  lemma ClaimByQuantifier(n: int) ensures n > 0 {
    assert var Honest := Liar; (Honest.Fact(n); n > 0);
  }
}

abstract module Sketch {
  lemma Fact(n: int) ensures n > 0 { assume {:axiom} n > 0; }
  lemma Promise(n: int) ensures n > 0
  lemma Flawed(n: int) ensures n > 0 { assert n > 0; }
}
module Drawing refines Sketch {
  lemma Fact... { }
  lemma Promise...
  lemma Flawed... { }
}
module Refinement {
  import Drawing
  lemma ClaimByAssumption(n: int) ensures n > 0 { Drawing.Fact(n); }
  lemma ClaimByPromise(n: int) ensures n > 0 { Drawing.Promise(n); }
  lemma ClaimByFlaw(n: int) ensures n > 0 { Drawing.Flawed(n); }
}

module {:verify false} Unchecked { lemma Fact(n: int) ensures n > 0 {} }
module SwitchedOff {
  import Unchecked
  lemma {:selective_checking} Selective(n: int) ensures n > 0 {}
  lemma ClaimBySelection(n: int) ensures n > 0 { Selective(n); }
  lemma ClaimByModule(n: int) ensures n > 0 { Unchecked.Fact(n); }
}

module EmptyType {
  type Nothing = n: nat | n < 0 witness *
  ghost function Conjure(): Nothing
  ghost function Anything<T>(): T
  lemma Claim(n: int) ensures n > 0 { if n <= 0 { var nothing := Conjure(); } }
  lemma ClaimByGeneric(n: int) ensures n > 0 { if n <= 0 { var nothing := Anything<Nothing>(); } }
}

module Prover {
  trait {:termination false} Oracle { lemma Answer(n: int) ensures n > 0 }
  lemma Consult(oracle: Oracle, n: int) ensures n > 0 { oracle.Answer(n); }
}
module Circular {
  import Prover
  class Echo extends Prover.Oracle {
    constructor () {}
    lemma Answer(n: int) ensures n > 0 { Prover.Consult(this, n); }
  }
  method Claim(n: int) ensures n > 0 { var echo := new Echo(); Prover.Consult(echo, n); }
}

module HiddenByExport {
  module Shown { export provides Other  lemma Other() {}  lemma Fact(n: int) {} }
  module Used { lemma Fact(n: int) ensures n > 0 { assume {:axiom} n > 0; } }
  import opened Shown
  import opened Used
  lemma Claim(n: int) ensures n > 0 { Fact(n); }
}

module Unnamed {
  datatype Outcome = Fine(n: int) {
    predicate IsFailure() ensures n > 0 { assume {:axiom} n > 0; false }
    function PropagateFailure(): Outcome { this }
  }
  method ClaimByFailure(n: int) returns (outcome: Outcome) ensures n > 0 { :- Fine(n); return Fine(n); }

  iterator Steps(n: int) ensures n > 0 {}
  method ClaimByIterator(n: int) ensures n > 0 {
    var steps := new Steps(n);
    var more := steps.MoveNext();
    if more { assume {:axiom} n > 0; }
  }

  method ClaimByEndlessLoop(n: int) ensures n > 0 decreases * { while n <= 0 decreases * {} }
}
