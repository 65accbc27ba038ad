//! Why no hint can help.

use std::cell::Cell;

use laurel_core::event::CauseKind;
use laurel_core::propose::{Proposer, Site, Suggestion};
use laurel_core::repair::{Outcome, Settings};
use laurel_core::suspicion::{Breach, Detours, Inputs, Inquiry, Move, Survey, Suspicion};
use laurel_syntax::ast::{ClauseKind, clauses_of};
use laurel_syntax::{Context, parse_expression};
use laurel_synth::Synthesiser;
use laurel_testing::Counted;

use super::Dafny;

async fn explains(dafny: &Dafny, text: &str, kind: CauseKind, words: &str) {
    let settings = Settings { max_checks: 8, suggest_changes: false, ..Settings::default() };
    match dafny.run(text, "Target", None, &Synthesiser, settings).await.outcome {
        Outcome::Explained(cause) => {
            assert!(cause.kind == kind && cause.message.contains(words), "{cause:?}")
        }
        other => panic!("{other:?} for {text}"),
    }
}

#[tokio::test]
async fn a_false_claim_gets_inputs_that_break_it_needs_dafny_4() {
    let dafny = Dafny::best();
    for (text, words) in [
        (
            "lemma Target(n: nat) ensures n != 365 {}",
            "With `n == 365`, the postcondition `n != 365` is false.",
        ),
        ("function Target(x: int): (r: int) ensures r > 0 { if x < 0 then -x else x }", "`x == 0`"),
        (
            "datatype Tree<T> = Tip | Fork(left: Tree<T>, label': T)
             function Depth<T>(t: Tree<T>): nat { if t.Tip? then 0 else 1 + Depth(t.left) }
             lemma Target<T>(t: Tree<T>) ensures Depth(t) < 2 { if t.Fork? { Target(t.left); } }",
            "`t == Fork(Fork(Tip, ",
        ),
        (
            "method Target(a: array<int>) returns (m: int) requires a.Length > 0
               ensures forall k :: 0 <= k < a.Length ==> a[k] <= m
             { m := a[0]; for i := 0 to a.Length - 1 { if a[i] <= m { continue; } m := a[i]; } }",
            "With `a[..] == [",
        ),
        (
            "method Target(s: seq<int>) { var i := 0; while i <= |s| { print s[i]; i := i + 1; } }",
            "With `s == []`, the code needs `i < |s|`, which is false, where `i == 0`.",
        ),
    ] {
        explains(&dafny, text, CauseKind::FalseClaim, words).await;
    }
}

#[tokio::test]
async fn a_bad_invariant_is_blamed_in_the_right_way_needs_dafny_4() {
    let dafny = Dafny::best();
    let counting = |invariant, step| {
        format!(
            "method Target(n: nat) {{ var i := 0; while i < n invariant {invariant} {{ i := i + {step}; }} }}"
        )
    };
    explains(&dafny, &counting("0 < i", 1), CauseKind::InvariantFalseOnEntry, "where `i == 0`")
        .await;
    explains(&dafny, &counting("i <= n", 2), CauseKind::InvariantNotPreserved, "With `n == 1`")
        .await;
    let weak = "method Target(n: nat) returns (s: nat) ensures s % 7 == 0 {
          s := 0;
          for i := 0 to n invariant s >= i { s := s + if i % 2 == 0 then 3 else 4; }
          if n % 2 == 1 { s := s + 4; }
        }";
    explains(&dafny, weak, CauseKind::InvariantTooWeak, "rules out `i == ").await;
}

#[tokio::test]
async fn a_weak_callee_and_a_missing_frame_are_named_needs_dafny_4() {
    let dafny = Dafny::best();
    let weak = "method Twice(x: nat) returns (r: int) ensures r >= x { r := 2 * x; }
                method Target() { var d := Twice(3); assert d == 6; }";
    explains(&dafny, weak, CauseKind::CalleeTooWeak, "The postconditions of `Twice` allow `d == ")
        .await;
    let reads = "function Target(a: array<int>, b: array<int>): int requires b.Length > 0 { a.Length + b[0] }";
    explains(&dafny, reads, CauseKind::MissingFrame, "`reads b`").await;
    let modifies = "class Cell { var n: int } method Target(c: Cell) { c.n := 0; }";
    explains(&dafny, modifies, CauseKind::MissingFrame, "`modifies c`").await;
}

/// Claims that `n == 1` breaks the first postcondition, whatever that is.
struct Slanderer;

impl Proposer for Slanderer {
    fn suggest<'a>(&'a self, _: Site<'a>) -> Box<dyn Iterator<Item = Suggestion> + 'a> {
        Box::new(std::iter::empty())
    }

    fn suspect(&self, member: &Context<'_>, _: &Inquiry) -> Survey {
        let callable = member.program[member.owner].callable().unwrap();
        let span = clauses_of(&callable.clauses, ClauseKind::Ensures).next().unwrap().span;
        let [name, value] = ["n", "1"].map(|it| parse_expression(it).unwrap());
        let suspicion = Suspicion {
            inputs: Inputs { values: vec![(name, value)], ..Inputs::default() },
            // The start, each statement and the end.
            path: vec![Move::default(); 2 + callable.statements().count()],
            breach: Breach { span, part: span, ..Breach::default() },
            ..Suspicion::default()
        };
        Survey { suspicions: vec![suspicion], ..Survey::default() }
    }
}

#[tokio::test]
async fn only_what_dafny_confirms_is_told() {
    let dafny = Dafny::best();
    for (text, is_false) in [
        ("lemma Target(n: int) ensures n != 1 {}", true),
        ("lemma Target(n: int) ensures n != 2 {}", false),
        // Each of these would prove the opposite of any claim.
        ("lemma Target(n: int) requires n > 1 ensures n != 2 {}", false),
        ("method Target(n: int) ensures n != 2 { assume n > 1; }", false),
        (
            "function F(): int ensures false { 0 } lemma Target(n: int) ensures n != 2 || F() == 5 {} ",
            false,
        ),
        ("method Target(n: int) ensures n != 2 ensures false { if n == 1 { Target(0); } }", false),
    ] {
        let outcome =
            dafny.run(text, "Target", None, &Slanderer, Settings::default()).await.outcome;
        assert_eq!(matches!(outcome, Outcome::Explained(_)), is_false, "{outcome:?} for {text}");
    }
}

#[tokio::test]
async fn a_function_with_no_value_is_blamed_for_what_depends_on_it_needs_dafny_4() {
    let text = "function Mean(s: seq<int>): int { (if s == [] then 0 else s[0]) / |s| }
                lemma Target() ensures Mean([]) == 0 {}";
    explains(&Dafny::best(), text, CauseKind::FaultyFunction, "`Mean` has to be mended first")
        .await;
}

/// Has the interpreter's runs, less the calculations that lead the solver through them.
struct Terse;

impl Proposer for Terse {
    fn suggest<'a>(&'a self, site: Site<'a>) -> Box<dyn Iterator<Item = Suggestion> + 'a> {
        let is_run = site.scope.context.program[site.scope.context.owner].name != "Target";
        let hint = Suggestion::new("assert (a + b)[0] != (b + a)[0];", "listed", "");
        Box::new(is_run.then_some(hint).into_iter())
    }

    fn suspect(&self, member: &Context<'_>, inquiry: &Inquiry) -> Survey {
        let mut survey = Synthesiser.suspect(member, inquiry);
        for suspicion in &mut survey.suspicions {
            suspicion.facts.clear();
            suspicion.path.iter_mut().for_each(|step| step.facts.clear());
        }
        survey
    }
}

#[tokio::test]
async fn a_run_that_dafny_does_not_follow_gets_hints_needs_dafny_4() {
    let text = "lemma Target(a: seq<int>, b: seq<int>) ensures a + b == b + a {}";
    for (max_checks, is_confirmed) in [(1, false), (12, true)] {
        let settings = Settings { max_checks, suggest_changes: false, ..Settings::default() };
        let outcome = Dafny::best().run(text, "Target", None, &Terse, settings).await.outcome;
        assert_eq!(matches!(outcome, Outcome::Explained(_)), is_confirmed, "{outcome:?}");
    }
}

/// Offers hints that would do but cannot be proved, and notes when it is asked about loops, which
/// is among the causes that a repair would overrule.
struct Witness<'a> {
    dafny: &'a Counted,
    checks_before_causes: Cell<Option<usize>>,
}

impl Proposer for Witness<'_> {
    fn suggest<'a>(&'a self, _: Site<'a>) -> Box<dyn Iterator<Item = Suggestion> + 'a> {
        let hint = |bound| Suggestion::new(format!("assert Weight(n) > {bound};"), "listed", "");
        Box::new((1..500).map(hint))
    }

    fn suspect(&self, _: &Context<'_>, inquiry: &Inquiry) -> Survey {
        if inquiry.detours == Detours::AtLoops {
            self.checks_before_causes.set(Some(self.dafny.checks()));
        }
        Survey::default()
    }
}

#[tokio::test]
async fn other_causes_interrupt_a_long_search_only_in_a_small_program_needs_dafny_4() {
    let small = "function Weight(n: int): int lemma Target(n: int) ensures Weight(n) > 0 {}";
    let filler: String = (0..2100).map(|at| format!("const Unused{at} := {at}\n")).collect();
    let max_checks = 20;
    for (text, interrupts) in [(small.to_owned(), true), (filler + small, false)] {
        let dafny = Dafny(Counted::best());
        let witness = Witness { dafny: &dafny.0, checks_before_causes: Cell::default() };
        let settings = Settings { max_checks, ..Settings::default() };
        dafny.run(&text, "Target", None, &witness, settings).await;
        let checks = witness.checks_before_causes.get().unwrap();
        assert_eq!(checks < max_checks, interrupts, "causes were looked for after {checks} checks");
    }
}
