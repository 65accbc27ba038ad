//! Whole proofs, from the prover and from a model.

use laurel_core::event::{Event, GoalKind, Judgement, Origin, Outline};
use laurel_core::repair::{Outcome, Settings};
use laurel_core::source::{SourceFile, insert};
use laurel_core::verify::{Budget, Verdict};
use laurel_synth::Synthesiser;

use super::{Dafny, Listed, Run, Scripted};

const REVERSE: &str = "function Reverse(s: seq<int>): seq<int> {
  if s == [] then [] else Reverse(s[1..]) + [s[0]]
}
";
const TWICE: &str = "
lemma Target(s: seq<int>)
  ensures Reverse(Reverse(s)) == s
{}
";

/// One program for each strategy that no example of the gallery and no case needs.
const PROGRAMS: [&str; 8] = [
    "datatype Number = Zero | Next(Number)
predicate Even(n: Number) { match n case Zero => true case Next(m) => Odd(m) }
predicate Odd(n: Number) { match n case Zero => false case Next(m) => Even(m) }
lemma {:induction false} Target(n: Number)
  ensures Even(n) != Odd(n)
{
}",
    "function Total(from: int, to: int): int
  decreases to - from
{
  if from >= to then 0 else from + Total(from + 1, to)
}
lemma {:induction false} Target(a: int, b: int, c: int)
  requires a <= b <= c
  ensures Total(a, c) == Total(a, b) + Total(b, c)
{
}",
    "lemma Target(guests: set<int>, chairs: set<nat>, seat: map<int, nat>)
  requires forall g :: g in guests ==> g in seat && seat[g] in chairs
  requires forall g, h :: g in guests && h in guests && g != h ==> seat[g] != seat[h]
  ensures |guests| <= |chairs|
{
}",
    "lemma Target(a: int, b: int) returns (least: int)
  ensures least <= a && least <= b
  ensures least == a || least == b
{
}",
    "lemma Target(a: int, b: int)
  requires Ordered: a < b
  ensures a != b
{
}",
    "lemma Target(a: nat, b: nat, d: nat)
  requires d > 0
  ensures (a + b) % d == (a % d + b % d) % d
{
}",
    "function Total(s: seq<int>): int {
  if s == [] then 0 else s[0] + Total(s[1..])
}
method Target(s: seq<int>) returns (total: int)
  ensures total == Total(s)
{
  total := 0;
  var i := 0;
  while i < |s|
    invariant i <= |s| && total == Total(s[..i])
  {
    total := total + s[i];
    i := i + 1;
  }
  assert s[..i] == s;
}",
    "datatype Stack<T> = Empty | Push(top: T, rest: Stack<T>) {
  function Size(): nat { if Empty? then 0 else 1 + rest.Size() }
  function Onto(other: Stack<T>): Stack<T> { if Empty? then other else rest.Onto(Push(top, other)) }
  lemma Target()
    ensures Onto(Empty).Size() == Size()
  {
  }
}",
];

impl Run {
    fn outline(&self) -> &Outline {
        let mut outlines = self.events.iter().filter_map(|event| match event {
            Event::Sketched(outline) => Some(outline),
            _ => None,
        });
        outlines.next_back().expect("no proof was sketched")
    }
}

#[tokio::test]
async fn each_strategy_gives_a_proof_that_verifies_as_in_the_snapshot_needs_dafny_4_needs_soak() {
    let dafny = Dafny::best();
    let mut shown = Vec::new();
    for text in PROGRAMS {
        let member = if text.contains("Stack") { "Stack.Target" } else { "Target" };
        let run = dafny.synthesise(text, member).await;
        let (repair, patched) = run.patch();
        assert_eq!(repair.leans_on, [], "{patched}");
        assert!(repair.hints.iter().all(|hint| !hint.proposal.explanation.is_empty()), "{patched}");
        let after = dafny.check(patched, Budget::default()).await;
        assert!(after.members.iter().all(|member| member.verdict == Verdict::Proved), "{patched}");
        shown.push(patched.to_owned());
    }
    insta::assert_snapshot!("strategies", shown.join("\n\n"));
}

#[tokio::test]
async fn the_prover_reads_named_and_default_arguments_needs_dafny_4() {
    let text = "datatype Stack = Empty | Push(top: int, rest: Stack := Empty) {
  function Size(): nat { if Empty? then 0 else 1 + rest.Size() }
  function Onto(other: Stack := Empty): Stack {
    if Empty? then other else rest.Onto(Push(rest := other, top := top))
  }
}
lemma Target(stack: Stack)
  ensures stack.Onto().Size() == stack.Size()
{
}";
    let run = Dafny::best().synthesise(text, "Target").await;
    assert_eq!(run.patch().0.leans_on, []);
    assert!(run.outline().goals.iter().any(|goal| goal.kind == GoalKind::Lemma));
}

#[tokio::test]
async fn a_proof_is_laid_out_as_its_file_is_needs_dafny_4() {
    let dafny = Dafny::best();
    let plain = format!("{REVERSE}{TWICE}");
    let in_style = |text: &str| text.replace("  ", "\t").replace('\n', "\r\n");
    let run = dafny.synthesise(&plain, "Target").await;
    let styled = dafny.synthesise(&in_style(&plain), "Target").await;
    assert_eq!(styled.patch().1, in_style(run.patch().1));

    let Outcome::Repaired(patch) = &run.outcome else { panic!() };
    assert_eq!(patch.new_lemmas().len(), 1);
    let goals = &run.outline().goals;
    let roots: Vec<_> = goals.iter().filter(|goal| goal.depth == 0).map(|goal| goal.kind).collect();
    assert_eq!(roots, [GoalKind::Member, GoalKind::Lemma]);
    assert!(goals.iter().all(|goal| !goal.is_open) && run.outline().skeleton.is_empty());
    assert!(run.outline().approach.starts_with("Use induction on `s`"));
}

#[tokio::test]
async fn a_case_that_the_model_leaves_open_gets_a_hint_from_the_search_needs_dafny_4() {
    let reply = "Use a helper:\n```dafny
lemma Target(s: seq<int>) ensures Reverse(Reverse(s)) == s {
  if s != [] { Last(Reverse(s[1..]), s[0]); } // the step
}
lemma Last(s: seq<int>, x: int) ensures Reverse(s + [x]) == [x] + Reverse(s) {
  if s == [] { assert s + [x] == [x]; }
}
```";
    let hint = "assert (s + [x])[1..] == s[1..] + [x];";
    let hints = Listed(vec![hint.to_owned()]);
    let text = format!("{REVERSE}{TWICE}");
    let run = Dafny::best()
        .run(&text, "Target", Some(&Scripted(&[reply])), &hints, Settings::default())
        .await;
    let (repair, patched) = run.patch();
    assert!(repair.hints.iter().all(|hint| hint.proposal.origin == Origin::Model(1)));
    assert!(patched.contains("lemma Last(") && patched.contains(hint), "{patched}");
}

#[tokio::test]
async fn a_whole_proof_cannot_cheat() {
    let dafny = Dafny::best();
    let text = "lemma Target(n: int) ensures n > 0 {}";
    let call = "lemma Target(n: int) ensures n > 0 { Help(n); }";
    for (helper, is_refused) in [
        ("lemma Help(n: int) ensures n > 0 { assume false; }", true),
        ("lemma Help(n: int) ensures n > 0 {}", false),
        ("lemma Help(n: int) ensures n > 0 { Help(n); }", false),
        ("lemma Help(n: int) ensures n > 0 { Target(n); }", false),
        ("lemma Help(n: int) requires n > 0 ensures n > 0 {}", false),
    ] {
        let reply = format!("```\n{call}\n{helper}\n```");
        let run = dafny
            .run(
                text,
                "Target",
                Some(&Scripted(&[&reply])),
                &Listed(Vec::new()),
                Settings::default(),
            )
            .await;
        assert!(matches!(run.outcome, Outcome::NoHint), "{helper}: {:?}", run.outcome);
        let judged = run.judged();
        assert!(!judged.is_empty(), "{helper}");
        for (_, judgement) in judged {
            assert_eq!(matches!(judgement, Some(Judgement::Refused(_))), is_refused, "{helper}");
            assert_ne!(judgement, Some(&Judgement::Verified), "{helper}");
        }
    }
}

#[tokio::test]
async fn a_failed_search_leaves_a_skeleton_with_its_open_case_marked_needs_dafny_4() {
    let text = "function Weight(s: set<int>): int
lemma Target(s: set<int>)
  requires Weight({}) == 0
  ensures Weight(s) <= 1000000 * |s|
{
}
";
    let dafny = Dafny::best();
    let settings = Settings { max_checks: 8, ..Settings::default() };
    let run = dafny.run(text, "Target", None, &Synthesiser, settings).await;
    assert!(!matches!(run.outcome, Outcome::Repaired(_)));
    assert!(run.outline().goals[0].is_open);
    let files = insert(&[SourceFile::new("a.dfy", text)], &run.outline().skeleton).unwrap();
    assert!(files[0].text.contains("// This case is still open."), "{}", files[0].text);
    let report = dafny.check(&files[0].text, Budget::default()).await;
    assert_eq!(report.member("Target").unwrap().verdict, Verdict::NotProved);
}
