//! What the synthesiser proposes, with no Dafny. That it repairs proofs is tested in the `laurel` crate.

use laurel_core::event::Origin;
use laurel_core::propose::{Proposer, Site};
use laurel_syntax::{Program, Scope};
use laurel_synth::Synthesiser;

/// The first hundred hints for `/*here*/` in `Target`, each after the name of its generator.
/// Dafny's error points just after `/*error*/`, if the text has that.
fn suggestions(text: &str) -> Vec<String> {
    const ERROR: &str = "/*error*/";
    let (program, offset) = (Program::new([text]), text.find("/*here*/").unwrap());
    let scope = Scope::at(&program, program.find("Target").unwrap(), offset);
    let site = Site {
        scope,
        offset,
        failure: text.find(ERROR).map(|at| (0, at + ERROR.len())).into_iter().collect(),
        goal: None,
        added: Vec::new(),
        examples: Vec::new(),
    };
    let named = Synthesiser.suggest(site).take(100).map(|suggestion| match suggestion.origin {
        Origin::Synthesiser(generator) => format!("{generator}: {}", suggestion.hint),
        Origin::Model(_) => unreachable!(),
    });
    named.collect()
}

#[track_caller]
fn proposes(text: &str, hint: &str) {
    let all = suggestions(text);
    assert!(all.iter().any(|found| found == hint), "{all:#?}");
}

#[test]
fn a_claim_that_a_small_input_refutes_is_dropped() {
    let all = suggestions(
        "function F(s: seq<int>): int
         lemma Target(s: seq<int>, t: seq<int>) requires |s| > |t| ensures F(s + []) == F(s) { /*here*/ }",
    );
    assert!(all[0].ends_with("assert s + [] == s;"), "{all:#?}");
    assert!(
        !all.iter()
            .any(|hint| hint.ends_with("assert s == t;") || hint.ends_with("assert t == s;")),
        "{all:#?}"
    );
}

#[test]
fn unfolding_takes_the_arm_that_the_proof_is_about() {
    let text = "datatype Op = Add | Neg
        function Run(op: Op, n: nat): int { match op case Add => Sum(Add, n) case Neg => Flip(n) }
        function Sum(op: Op, n: nat): int { if n == 0 then 0 else Run(op, n - 1) }
        function Flip(n: nat): int { if n == 0 then 0 else -Run(Neg, n - 1) }
        lemma Target(op: Op, n: nat) requires op == Add ensures Run(op, n) == 0 { /*here*/ }";
    let all = suggestions(text);
    let first = all.iter().find(|hint| hint.starts_with("unfolding")).unwrap();
    assert!(first.contains("Sum(op, n)"), "{all:#?}");
}

#[test]
fn a_goal_is_restated_with_the_lambda_that_names_it() {
    let all = suggestions(
        "lemma Everywhere(p: int -> bool) ensures forall n :: p(n)
         lemma Target(a: int, b: int) ensures a * (b + 1) == a * b + a {
           var steps := n => a * (n + 1) == a * n + a;
           Everywhere(steps);
           /*here*/
         }",
    );
    assert_eq!(all[0], "lambdas: assert steps(b);", "{all:#?}");
}

#[test]
fn a_witness_may_be_a_constructor() {
    proposes(
        "datatype Turn = Left | Right  predicate Leads(t: Turn, n: int) { t.Right? }
         lemma Target(n: int) ensures exists t: Turn :: Leads(t, n) { /*here*/ }",
        "instances: assert Leads(Right, n);",
    );
}

#[test]
fn a_product_is_distributed() {
    proposes(
        "lemma Target(n: int, k: int) ensures (n + 1) * k > n * k { /*here*/ }",
        "arithmetic: assert (n + 1) * k == n * k + k;",
    );
}

#[test]
fn a_call_that_leaves_out_a_default_argument_is_a_term_and_is_unfolded() {
    let text = "function From(s: seq<int>, start: nat := 0, end: nat := |s|): seq<int>
           requires start <= end <= |s|
           decreases end - start
         { if start == end then [] else [s[start]] + From(s, start + 1, end) }
         function Weight(s: seq<int>): int
         lemma Target(s: seq<int>) ensures Weight(From(s)) == Weight(s) { /*here*/ }";
    proposes(text, "equalities: assert From(s) == s;");
    let all = suggestions(text);
    assert!(all.iter().any(|hint| hint.contains("From(s, 1, |s|)")), "{all:#?}");
}

#[test]
fn a_named_argument_stands_for_its_value() {
    let text = "function Padded(s: seq<int>, width: nat): seq<int> { s + seq(width, _ => 0) }
         function Weight(s: seq<int>): int
         lemma Target(t: seq<int>) ensures Weight(Padded(width := 0, s := t)) == Weight(t) { /*here*/ }";
    proposes(text, "equalities: assert Padded(width := 0, s := t) == t;");
    for hint in suggestions(text) {
        assert!(!hint.replace("Padded(width := 0, s := t)", "").contains(":="), "{hint}");
    }
}

#[test]
fn a_set_that_a_call_needs_not_to_be_empty_is_shown_a_member() {
    let all = suggestions(
        "predicate Fits(size: int) { size % 4 == 0 }
         lemma Pick(from: iset<int>) returns (any: int) requires from != iset{} ensures any in from
         lemma Target(smallest: int) returns (chosen: int) requires Fits(smallest) {
           var sizes := iset size | Fits(size);
           /*here*/ /*error*/chosen := Pick(sizes);
         }",
    );
    assert_eq!(all[0], "collections: assert smallest in sizes;", "{all:#?}");
}

#[test]
fn the_base_of_a_subset_type_may_leave_out_its_type_arguments() {
    proposes(
        "datatype Pile<T> = Pile(cards: T)
         type Tidy<T> = pile: Pile | true witness *
         function Score(cards: seq<int>): int
         lemma Target(mine: Tidy<seq<int>>, yours: Tidy<seq<int>>)
           requires |mine.cards| == |yours.cards| == 0
           ensures Score(mine.cards) == Score(yours.cards) { /*here*/ }",
        "equalities: assert mine.cards == yours.cards;",
    );
}

#[test]
fn a_step_for_one_variable_is_offered_for_its_twin() {
    proposes(
        "function F(n: int): int
         lemma Target(a: int, b: int) ensures F(a) == F(b) { assert F(a) * 2 == F(a) + F(a); /*here*/ }",
        "siblings: assert F(b) * 2 == F(b) + F(b);",
    );
}

#[test]
fn a_result_that_has_no_value_yet_is_never_named() {
    let all = suggestions(
        "method Target(s: seq<int>) returns (out: seq<int>) ensures out == s { /*here*/ out := s[..|s|]; }",
    );
    assert!(!all.is_empty() && all.iter().all(|hint| !hint.contains("out")), "{all:#?}");
}
