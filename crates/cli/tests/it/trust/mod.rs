//! What may be called verified, against a real Dafny.

mod hidden;

use std::collections::BTreeMap;

use laurel_core::source::SourceFile;
use laurel_core::verify::Options;
use laurel_syntax::Snapshot;
use laurel_testing::SharedDafny;
use laurel_workspace::check::{Label, check};

use crate::folder::Folder;

/// The label of each member, with what it leans on.
async fn labels(text: &str) -> BTreeMap<String, String> {
    let snapshot = Snapshot::new([SourceFile::new("a.dfy", text)]);
    let findings =
        check(&SharedDafny::best(), &snapshot, &Options::default(), &mut |_| {}).await.unwrap();
    assert!(findings.report.resolved, "{:#?}\n{text}", findings.report.diagnostics);
    let describe = |label: &Label| {
        let reasons: Vec<&str> = label.leans_on().iter().map(|reliance| &*reliance.what).collect();
        match label {
            Label::Verified => "verified".to_owned(),
            Label::Conditional(_) => format!("conditional on {}", reasons.join("; ")),
            Label::Vacuous(_) => format!("vacuous: {}", reasons.join("; ")),
            Label::NotProved | Label::OutOfResources => "not proved".to_owned(),
        }
    };
    findings.members().map(|(member, label)| (member.name.clone(), describe(label))).collect()
}

/// A line for each member whose own name starts with `Claim`.
async fn claims(text: &str) -> String {
    let labels = labels(text).await;
    let is_claim = |name: &str| name.rsplit('.').next().unwrap().starts_with("Claim");
    labels
        .iter()
        .filter(|(name, _)| is_claim(name))
        .map(|(name, label)| format!("{name}: {label}\n"))
        .collect()
}

#[tokio::test]
async fn needs_dafny_4_an_impossible_claim_is_never_plainly_verified() {
    insta::assert_snapshot!(claims(include_str!("impossible.dfy")).await);
}

#[tokio::test]
async fn needs_dafny_4_a_proof_is_vacuous_only_if_all_of_it_rests_on_a_contradiction() {
    insta::assert_snapshot!(claims(include_str!("vacuity.dfy")).await);
}

#[tokio::test]
async fn needs_dafny_4_the_preprocessor_hides_no_assumption() {
    let text = "lemma Claim(n: int) ensures n > 0 {\n#if NEVER\n/*\n#endif\n  assume {:axiom} n > 0;\n#if NEVER\n*/\n#endif\n}\n";
    assert_eq!(claims(text).await, "Claim: conditional on an `assume` in `Claim`\n");
}

#[tokio::test]
async fn needs_dafny_4_what_only_passes_over_is_not_proved() {
    let text = "type Empty = n: nat | n < 0\nlemma Wrong(n: int) ensures n > 0 {}\n\
                lemma {:only} Claim(n: int, e: Empty) ensures n > 0 { Wrong(n); }";
    let label = &labels(text).await["Claim"];
    assert!(label.contains("`Empty`, whose verification is switched off"), "{label}");
    assert!(label.contains("`Wrong`, whose verification is switched off"), "{label}");
}

#[test]
fn the_command_line_says_vacuous_and_its_json_says_conditional() {
    let text = "lemma Odd(n: int) requires n > 3 requires n < 2 ensures n == 7 {}\n\
                lemma Plain(n: int) requires n > 3 ensures n > 2 {}\n";
    let ran = Folder::with(&[("a.dfy", text)]).fix("a.dfy --json", 0);
    ran.says("a.dfy:1:7: Odd: vacuous (Dafny ").says("1 already verified, 1 vacuous");
    assert_eq!(
        ran.members(),
        ["Odd verified a contradiction, so the proof of `Odd` is vacuous", "Plain verified"]
    );
}
