//! What the search tries, in which order and in how many checks, on Dafny's recorded answers.

use std::cell::{Cell, RefCell};

use laurel_core::event::{Ending, Event, Judgement, Origin};
use laurel_core::model::Variant;
use laurel_core::propose::{Proposer, Site, Suggestion};
use laurel_core::repair::{Outcome, Settings};
use laurel_core::source::SourceFile;
use laurel_core::verify::{Budget, MemberVerdict, Query, Report, Verdict, Verifier, VerifierError};
use laurel_synth::Synthesiser;

use super::{Dafny, Listed, Scripted};

const TEXT: &str = "function F(s: seq<int>): int
lemma Target(s: seq<int>, t: seq<int>)
  ensures F(s + []) == F(s)
{
}
";
const HINT: &str = "assert s + [] == s;";

#[tokio::test]
async fn one_right_candidate_is_found_among_hundreds_in_a_few_checks() {
    let mut hints: Vec<String> = (0..200).map(|n| format!("assert |t| == {n};")).collect();
    (hints[20], hints[70], hints[150]) =
        ("assert t[0] == 1;".into(), "assert Missing;".into(), HINT.into());
    let settings = Settings { max_checks: 18, ..Settings::default() };
    let run =
        Dafny::replayed("among-hundreds").run(TEXT, "Target", None, &Listed(hints), settings).await;
    assert_eq!(run.hints(), [HINT]);
    let judged = run.judged();
    assert!(judged.iter().all(|(_, judgement)| judgement.is_some()));
    assert_eq!(judged[20].1, Some(&Judgement::Failed("index out of range".into())));
    assert_eq!(run.events.last(), Some(&Event::Finished(Ending::Repaired)));
}

/// Keeps the probes that pass through it.
struct Overheard<V>(V, RefCell<Vec<Query>>);

impl<V: Verifier> Verifier for Overheard<V> {
    async fn check(
        &self,
        query: &Query,
        on_verdict: &mut dyn FnMut(&MemberVerdict),
    ) -> Result<Report, VerifierError> {
        if query.budget.every_error {
            self.1.borrow_mut().push(query.clone());
        }
        self.0.check(query, on_verdict).await
    }
}

#[tokio::test]
async fn a_right_first_candidate_takes_one_probe_which_is_the_same_for_any_layout() {
    let dafny = Dafny(Overheard(Dafny::replayed("layouts").0, RefCell::default()));
    let mine = format!("// Zoë's\r\nlemma Other() {{}}\r\n{}", TEXT.replace('\n', " // !\r\n\t"));
    let hints = Listed(vec![HINT.into(), "assert |t| >= 0;".into()]);
    for text in [TEXT, &mine] {
        let run = dafny.run(text, "Target", None, &hints, Settings::default()).await;
        assert_eq!(run.hints(), [HINT]);
    }
    let [first, second] = &dafny.0.1.take()[..] else { panic!("each search needs one probe") };
    assert_eq!(first, second);
}

#[tokio::test]
async fn each_failing_branch_gets_its_own_hint_and_no_more() {
    let text = "function F(s: seq<int>): int
        lemma Target(s: seq<int>, t: seq<int>, b: bool) ensures if b then F(s + []) == F(s) else F([] + t) == F(t) {
          if b {} else {}
        }";
    let run = Dafny::replayed("two-branches").synthesise(text, "Target").await;
    assert!(
        run.patch().1.contains("if b { assert s + [] == s; } else { assert [] + t == t; }"),
        "{}",
        run.patch().1
    );
}

#[tokio::test]
async fn a_function_gets_its_hint_inside_its_body() {
    let text = "predicate Good(s: seq<int>) function Use(s: seq<int>): int requires Good(s)
        function Target(s: seq<int>): int requires Good(s) { if s == [] then 0 else Use(s[..|s|]) }";
    let run = Dafny::replayed("function").synthesise(text, "Target").await;
    assert!(
        run.patch().1.ends_with("else assert s[..|s|] == s; Use(s[..|s|]) }"),
        "{}",
        run.patch().1
    );
}

#[tokio::test]
async fn an_assertion_of_a_similar_lemma_is_renamed_to_fit() {
    let text = "predicate Key(n: int) predicate Safe(n: int)
        lemma Twin(a: int) ensures true { assert Key(a * 3 + 7) || true; }
        ghost predicate Rule() { forall k, n {:trigger Key(k), Safe(n)} :: k == n * 3 + 7 ==> Safe(n) }
        lemma Target(b: int) requires Rule() ensures Safe(b) {}";
    let run = Dafny::replayed("similar-lemma").synthesise(text, "Target").await;
    assert_eq!(run.hints(), ["assert Key(b * 3 + 7) || true;"]);
    assert_eq!(run.patch().0.hints[0].proposal.origin, Origin::Synthesiser("examples".into()));
}

#[tokio::test]
async fn each_reply_of_the_model_is_judged_once() {
    let replies = Scripted(&[
        "assume false;",
        "```dafny\nassert |t| > 0\n```",
        "Try `assert s + [] == s`.",
        HINT,
    ]);
    let settings = Settings { alternatives: 1, ..Settings::default() };
    let run = Dafny::replayed("replies")
        .run(TEXT, "Target", Some(&replies), &Listed(Vec::new()), settings)
        .await;
    assert!(matches!(
        run.judged().as_slice(),
        [(_, Some(Judgement::Refused(_))), (_, Some(Judgement::Failed(_))), (right, Some(Judgement::Verified))]
            if right.origin == Origin::Model(3)
    ));
}

#[tokio::test]
async fn without_a_placeholder_the_reply_names_the_place() {
    let replies = Scripted(&[HINT, "After line 3: assert s + [] == s;"]);
    let settings = Settings { variant: Variant::Baseline, ..Settings::default() };
    let run = Dafny::replayed("no-placeholder")
        .run(TEXT, "Target", Some(&replies), &Listed(Vec::new()), settings)
        .await;
    assert!(
        matches!(run.judged()[0].1, Some(Judgement::Refused(reason)) if reason.contains("where"))
    );
    assert!(run.patch().1.ends_with(&format!("{{\n  {HINT}\n}}\n")));
}

#[tokio::test]
async fn the_synthesiser_carries_on_when_the_model_fails() {
    let run = Dafny::replayed("model-down")
        .run(TEXT, "Target", Some(&Scripted(&[])), &Synthesiser, Settings::default())
        .await;
    assert_eq!(run.hints(), [HINT]);
    assert!(run.events.contains(&Event::ModelFailed("The model is down.".into())));
}

#[tokio::test]
async fn there_may_be_nothing_to_search_for() {
    let dafny = Dafny::replayed("nothing-to-find");
    let proved = dafny.synthesise("lemma Target() {}", "Target").await.outcome;
    assert!(matches!(proved, Outcome::AlreadyProved(standing) if standing.is_verified()));
    for (text, cause) in [
        ("lemma Other() {}", "no member named `Target`"),
        ("lemma Target() {\n x(); }", "line 2: unresolved"),
    ] {
        let outcome = dafny.synthesise(text, "Target").await.outcome;
        assert!(
            matches!(&outcome, Outcome::CannotStart(reason) if reason.contains(cause)),
            "{outcome:?}"
        );
    }
}

fn prompts(events: &[Event]) -> Vec<(Variant, &str)> {
    let sent = events.iter().filter_map(|event| match event {
        Event::Prompted { variant, prompt, sent: true } => {
            Some((*variant, &*prompt.messages.last()?.content))
        }
        _ => None,
    });
    sent.collect()
}

#[tokio::test]
async fn a_failing_model_gets_the_other_prompts_and_then_dafnys_reasons() {
    let settings =
        Settings { more_variants: vec![Variant::PlaceholderError], ..Settings::default() };
    let replies = Scripted(&["assert t[0] == 1;"]);
    let run = Dafny::replayed("follow-up")
        .run(TEXT, "Target", Some(&replies), &Listed(Vec::new()), settings)
        .await;
    let [(Variant::SimilarExamples, _), (Variant::PlaceholderError, _), (_, follow_up)] =
        prompts(&run.events)[..]
    else {
        panic!("{:#?}", prompts(&run.events))
    };
    assert!(follow_up.contains("assert t[0] == 1; // "), "{follow_up}");
    assert!(follow_up.contains("<signatures>\nF(s: seq<int>): int\n</signatures>"), "{follow_up}");
    assert_eq!(run.judged().len(), 1);
}

#[tokio::test]
async fn a_reply_is_mended_and_moved_to_where_it_helps() {
    let text = "function F(s: seq<int>): int
        method Target(items: seq<int>) returns (r: int) ensures r == F(items) {
          var kept := items + [];
          r := F(kept);
          kept := [];
        }";
    let settings = Settings { more_variants: vec![Variant::Placeholder], ..Settings::default() };
    let replies = Scripted(&["assert kept == item;"]);
    let run = Dafny::replayed("mended-reply")
        .run(text, "Target", Some(&replies), &Listed(Vec::new()), settings)
        .await;
    assert!(
        run.patch().1.contains("assert kept == items;\n          kept := [];"),
        "{}",
        run.patch().1
    );
    assert_eq!(run.patch().0.hints[0].proposal.origin, Origin::Model(1));
    assert_eq!(prompts(&run.events).len(), 1);
}

#[tokio::test]
async fn a_loop_and_a_recursion_get_their_decreases_clauses() {
    let dafny = Dafny::replayed("decreases");
    let upwards =
        "function Target(i: int, n: int): int { if i >= n then 0 else 1 + Target(i + 1, n) }";
    assert_eq!(dafny.synthesise(upwards, "Target").await.hints(), ["decreases n - i"]);
    let draining = "method Target(s: set<int>) {
          var left, done := s, false;
          while exists x :: x in left && !done invariant true { var x :| x in left; left := left - {x}; done := x == 0; }
        }";
    assert_eq!(dafny.synthesise(draining, "Target").await.hints(), ["decreases left"]);
}

/// Offers one hint for Dafny's error, and another for proving that one.
struct InTwoSteps;

impl Proposer for InTwoSteps {
    fn suggest<'a>(&'a self, site: Site<'a>) -> Box<dyn Iterator<Item = Suggestion> + 'a> {
        let hint =
            if site.goal.is_some() { "assert Key(n) || !Key(n);" } else { "assert Safe(n);" };
        Box::new(std::iter::once(Suggestion::new(hint, "listed", "")))
    }
}

#[tokio::test]
async fn a_hint_that_would_help_is_proved_in_turn() {
    let text = "predicate Key(n: int) predicate Safe(n: int)
        lemma Target(n: int) requires forall k {:trigger Key(k)} :: Safe(k) ensures Safe(n) {}";
    let run = Dafny::replayed("two-steps")
        .run(text, "Target", None, &InTwoSteps, Settings::default())
        .await;
    // The step has led to a hint that does without it.
    assert_eq!(run.hints(), ["assert Key(n) || !Key(n);"]);
}

#[tokio::test]
async fn a_loop_with_some_of_its_invariants_gets_the_rest_in_few_checks() {
    let text = "method Target(a: array<int>) modifies a
          ensures forall k :: 0 <= k < a.Length ==> a[k] == 2 * old(a[k])
        {
          var i := 0;
          while i < a.Length
            invariant 0 <= i <= a.Length
          {
            a[i] := 2 * a[i];
            i := i + 1;
          }
        }";
    let settings = Settings { max_checks: 6, ..Settings::default() };
    let run = Dafny::replayed("invariants")
        .run(text, "Target", None, &laurel_synth::Synthesiser, settings)
        .await;
    assert!(run.hints().iter().all(|hint| hint.starts_with("invariant ")), "{:?}", run.hints());
}

#[tokio::test]
async fn a_time_out_is_traced_to_its_step_and_repaired_there() {
    let text = "predicate Key(n: int)
        lemma Target(x: bv64, y: bv64, n: nat)
          requires x < 0x1_0000_0000 && y < 0x1_0000_0000
          requires forall k :: Key(k)
          requires forall k :: Key(k) ==> x * y != 0x1FFF_FFFF_FFFF_FFFF
        {
          assert n + 1 > n;
          if n == 0 {
            var next := n + 1;
            assert x * y != 0x1FFF_FFFF_FFFF_FFFF;
            assert next == 1;
          }
          assert n >= 0;
        }";
    let hints = Listed(vec!["assert Key(next);".into()]);
    let run =
        Dafny::replayed("hard-step").run(text, "Target", None, &hints, Settings::default()).await;
    let repaired = run.patch().1;
    let mut lines = repaired.lines().map(str::trim).skip_while(|line| !line.contains("Key(next)"));
    assert_eq!(lines.nth(1), Some("assert x * y != 0x1FFF_FFFF_FFFF_FFFF;"), "{repaired}");
}

/// Says of every probe that the solver gave up on it, and counts them.
struct GivesUp<V>(V, Cell<usize>);

impl<V: Verifier> Verifier for GivesUp<V> {
    async fn check(
        &self,
        query: &Query,
        on_verdict: &mut dyn FnMut(&MemberVerdict),
    ) -> Result<Report, VerifierError> {
        let files = vec![SourceFile::new("a.dfy", TEXT)];
        let first_check = Query { files, budget: Budget::default(), ..query.clone() };
        let mut report = self.0.check(&first_check, on_verdict).await?;
        if query.budget.every_error {
            self.1.set(self.1.get() + 1);
            (report.members[0].verdict, report.members[0].errors) =
                (Verdict::OutOfResources, Vec::new());
        }
        Ok(report)
    }
}

#[tokio::test]
async fn a_search_ends_once_the_solver_has_given_up_often_enough() {
    let dafny = Dafny(GivesUp(Dafny::replayed("giving-up").0, Cell::new(0)));
    let hints = Listed((0..500).map(|n| format!("assert |t| == {n};")).collect());
    let settings = Settings { max_time_outs: 3, ..Settings::default() };
    let run = dafny.run(TEXT, "Target", None, &hints, settings).await;
    assert_eq!(run.events.last(), Some(&Event::Finished(Ending::NoHint)));
    assert_eq!(dafny.0.1.get(), 4, "three, and the check that is kept for a confirmation");
}

#[tokio::test]
async fn snapshot_of_the_best_ranked_candidates() {
    let text = "function Total(xs: seq<int>): int {
  if xs == [] then 0 else Total(xs[..|xs| - 1]) + xs[|xs| - 1]
}
lemma Target(xs: seq<int>, i: nat)
  requires i < |xs|
  ensures Total(xs[..i + 1]) == Total(xs[..i]) + xs[i]
{
  assert xs != [];
}
";
    let run = Dafny::replayed("ranking").synthesise(text, "Target").await;
    let mut shown = format!("{text}\n");
    for (proposal, judgement) in run.judged().into_iter().take(10) {
        shown += &format!("{}  // {:?}, {judgement:?}\n", proposal.text, proposal.origin);
    }
    insta::assert_snapshot!("ranking", shown);
}
