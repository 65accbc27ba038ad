//! Ordinary mistakes in a stack, a linked list, a tree and an interpreter. The comment above each
//! wrong member gives the kind of its cause, and words of the cause or of a suggestion.

use laurel_core::cause::SuggestedChange;
use laurel_core::event::Event;
use laurel_core::repair::{Outcome, Settings};
use laurel_core::verify::{Budget, Verdict};
use laurel_synth::Synthesiser;

use super::{Dafny, Run};

fn suggestions(run: &Run) -> Vec<&SuggestedChange> {
    let suggested = run.events.iter().filter_map(|event| match event {
        Event::Suggested(change) => Some(change),
        _ => None,
    });
    suggested.collect()
}

async fn every_mistake_is_named(text: &str) {
    let dafny = Dafny::best();
    let report = dafny.check(text, Budget::default()).await;
    let failing: Vec<_> =
        report.members.iter().filter(|it| it.verdict != Verdict::Proved).collect();
    assert_eq!(failing.len(), text.matches("// ").count() - 1);
    for member in failing {
        let above = text[..member.location.span.start].lines().nth_back(1).unwrap();
        let (kind, words) = above.trim().trim_start_matches("// ").split_once(": ").unwrap();
        let settings = Settings { max_checks: 2, ..Settings::default() };
        let run = dafny.run(text, &member.name, None, &Synthesiser, settings).await;
        let Outcome::Explained(cause) = &run.outcome else { panic!("{above}: {:?}", run.outcome) };
        let titles: Vec<&str> = suggestions(&run).iter().map(|it| it.title.as_str()).collect();
        let told = format!("{} {}", cause.message, titles.join(" "));
        assert!(
            format!("{:?}", cause.kind) == kind && told.contains(words),
            "{above}: {:?} {told}",
            cause.kind
        );
    }
}

#[tokio::test]
async fn in_a_stack_needs_dafny_4() {
    every_mistake_is_named(include_str!("mistakes/stack.dfy")).await;
}

#[tokio::test]
async fn in_a_linked_list_needs_dafny_4() {
    every_mistake_is_named(include_str!("mistakes/list.dfy")).await;
}

#[tokio::test]
async fn in_a_tree_needs_dafny_4() {
    every_mistake_is_named(include_str!("mistakes/tree.dfy")).await;
}

#[tokio::test]
async fn in_an_interpreter_needs_dafny_4() {
    every_mistake_is_named(include_str!("mistakes/interpreter.dfy")).await;
}

#[tokio::test]
async fn where_plain_testing_falls_short_needs_dafny_4() {
    every_mistake_is_named(include_str!("mistakes/awkward.dfy")).await;
}

#[tokio::test]
async fn a_precondition_is_laid_out_like_the_file_and_names_the_callers_it_breaks_needs_dafny_4() {
    let text = "function Share(cakes: nat, guests: nat): nat\r\n{\r\n\tcakes / guests\r\n}\r\n\
                function Half(cakes: nat): nat { Share(cakes, 2) }\r\n\
                function Each(guests: nat): nat { Share(12, guests) }\r\n";
    let run = Dafny::best().synthesise(text, "Share").await;
    let change = suggestions(&run).pop().unwrap();
    assert_eq!(change.breaks, ["Each"]);
    let changed = change.edit().apply_to(0, text).unwrap();
    assert_eq!(changed, text.replacen("{", "\trequires guests != 0\r\n{", 1));
}

#[tokio::test]
async fn a_true_claim_with_no_repair_gets_what_is_known_needs_dafny_4() {
    let text = "function Twos(n: nat): nat { if n == 0 then 1 else 2 * Twos(n - 1) }
                lemma Target(m: nat, n: nat) ensures m >= 0 && Twos(m + n) == Twos(m) * Twos(n) {}";
    let settings = Settings { max_checks: 1, ..Settings::default() };
    let run = Dafny::best().run(text, "Target", None, &Synthesiser, settings).await;
    let notes = run.events.iter().find_map(|event| match event {
        Event::Learnt(notes) => Some(notes.join(" ")),
        _ => None,
    });
    let notes = notes.unwrap();
    assert!(
        notes.contains("probably true") && notes.contains("What is open is `Twos(m + n) == "),
        "{notes}"
    );
    assert!(matches!(run.outcome, Outcome::NoHint));
}
