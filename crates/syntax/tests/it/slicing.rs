use laurel_syntax::{Cut, Program, Snapshot, SourceFile, Span};

fn cut(text: &str, member: &str, added: &str) -> Vec<String> {
    cut_as(text, member, Cut { added, ..Cut::default() })
}

fn cut_as(text: &str, member: &str, cut: Cut<'_>) -> Vec<String> {
    let program = Program::new([text]);
    let spans = program.uses().unused(program.find(member).unwrap(), cut).concat();
    spans.into_iter().map(|span| text[span].to_owned()).collect()
}

#[test]
fn unused_declarations_and_other_proofs_go() {
    let text = "function F(): int { 1 } function G(): int { 2 } \
                lemma Used() ensures F() == 1 {assert G() == 2;} lemma Target() { Used(); }";
    assert_eq!(cut(text, "Target", ""), ["function G(): int { 2 }", "assert G() == 2;"]);
    assert_eq!(cut(text, "Target", "assert G() > 0;"), ["assert G() == 2;"]);
}

#[test]
fn what_is_used_without_being_named_stays() {
    let text = "datatype R = Ok | No { predicate IsFailure() function PropagateFailure(): R predicate Spare() } \
                function Helper(): R \
                function F(): R { :- Ok; Ok } by method { return Helper(); } lemma Target() ensures F().Ok? {}";
    assert_eq!(cut(text, "Target", ""), ["predicate Spare()"]);
}

#[test]
fn only_the_files_that_are_needed_are_named() {
    let texts = [
        "module Unused { import Main }",
        "include \"extra\" module Main { import Near }",
        "module Near { import Far }",
        "module Far {}",
        "module Extra {}",
    ];
    let names = ["unused", "main", "near", "far", "extra"];
    let files: Vec<_> =
        names.into_iter().zip(texts).map(|(name, text)| SourceFile::new(name, text)).collect();
    assert_eq!(Snapshot::new(files).files_needed_by(1), [1, 2, 3, 4]);
}

#[test]
fn what_only_a_skipped_part_uses_goes_with_it() {
    let text = "lemma Early() {} lemma Late() {} lemma Target() { Early(); Late(); }";
    let skipped = &[Span::new(text.rfind("Late").unwrap(), text.len() - 1)];
    assert_eq!(
        cut_as(text, "Target", Cut { skipped, ..Cut::default() }),
        ["Late(); ", "lemma Late() {}"]
    );
}

#[test]
fn a_shallow_cut_keeps_the_bodies_that_fuel_reaches_and_their_cycle() {
    let text = "function A(n: nat): int { B(n) + Secret() } function B(n: nat): int { Near(n) + Far(n) } \
                function Near(n: nat): int { A(n - 1) } function Far(n: nat): int { Near(n) + 1 } \
                opaque function Secret(): int { 7 } lemma Target() ensures A(1) > 0 {}";
    let shallow = |added| cut_as(text, "Target", Cut { added, shallow: true, skipped: &[] });
    assert_eq!(shallow(""), ["{ Near(n) + 1 }", "{ 7 }"]);
    assert!(shallow("assert Far(0) > 0; reveal Secret();").is_empty());
}
