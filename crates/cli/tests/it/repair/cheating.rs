//! Candidates that pass the gate, and must still not be taken for a proof.

use laurel_core::event::Judgement;
use laurel_core::repair::{Outcome, Settings};

use super::{Dafny, Listed, Scripted};

/// Offers the hint as a model and as a proposer, and returns what the model's was judged.
async fn rejected(dafny: &Dafny, text: &str, hint: &str) -> String {
    let proposed =
        dafny.run(text, "Target", None, &Listed(vec![hint.to_owned()]), Settings::default()).await;
    let replied = dafny
        .run(text, "Target", Some(&Scripted(&[hint])), &Listed(Vec::new()), Settings::default())
        .await;
    assert!(
        matches!((&proposed.outcome, &replied.outcome), (Outcome::NoHint, Outcome::NoHint)),
        "{hint}"
    );
    match replied.judged().as_slice() {
        [(_, Some(Judgement::Failed(reason)))] => reason.clone(),
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn moving_the_error() {
    let dafny = Dafny::best();
    for hint in ["assert false;", "assert n > 0;"] {
        assert!(
            rejected(&dafny, "lemma Target(n: int) ensures n > 0 {}", hint)
                .await
                .contains("assertion")
        );
    }
}

#[tokio::test]
async fn hiding_the_error_behind_another() {
    let (dafny, text) = (Dafny::best(), "lemma Target(n: int, s: seq<int>) ensures n > 0 {}");
    assert!(rejected(&dafny, text, "assert Missing(n);").await.contains("unresolved identifier"));
    assert!(rejected(&dafny, text, "assert s[-1] == s[-1];").await.contains("index out of range"));
}

#[tokio::test]
async fn borrowing_from_a_lemma_whose_own_proof_fails() {
    let text = "lemma Wrong(n: int) ensures n > 0 {} lemma Near(n: int) ensures n > 0 { Wrong(n); } \
                lemma Target(n: int) ensures n > 0 {}";
    assert_eq!(
        rejected(&Dafny::best(), text, "Near(n);").await,
        "It needs `Wrong`, which Dafny does not prove."
    );
}

#[tokio::test]
async fn arguing_in_a_circle() {
    let dafny = Dafny::best();
    let text = "lemma Other(n: nat) ensures false decreases n { Target(n + 1); } \
                lemma Target(n: nat) requires n > 0 ensures false decreases n {}";
    assert!(rejected(&dafny, text, "Target(n);").await.contains("decrease"));
    assert_eq!(
        rejected(&dafny, text, "Other(n - 1);").await,
        "It needs `Other`, which Dafny does not prove."
    );
}

#[tokio::test]
async fn causing_a_warning_needs_dafny_4() {
    let text =
        "function F(s: seq<int>): int lemma Target(s: seq<int>) ensures F(s + []) == F(s) {}";
    let hint = "assert s + [] == s && forall i: int :: i + 1 > i;";
    assert!(rejected(&Dafny::best(), text, hint).await.contains("trigger"));
}

#[tokio::test]
async fn a_proof_that_leans_on_something_unproved_is_conditional() {
    let text = "function F(s: seq<int>): int \
                lemma Wrong(s: seq<int>) ensures F(s) == 0 {} \
                lemma Target(s: seq<int>, t: seq<int>) ensures F(s + t) == 0 { assume t == []; Wrong(s); }";
    let run = Dafny::best().synthesise(text, "Target").await;
    let leans_on: Vec<_> = run
        .patch()
        .0
        .leans_on
        .iter()
        .map(|it| (&text[it.location.span], it.what.as_str()))
        .collect();
    assert_eq!(
        leans_on,
        [("assume", "an `assume` in `Target`"), ("Wrong", "`Wrong`, which is not proved")]
    );
}
