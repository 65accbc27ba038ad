use laurel_syntax::{Program, Uses};

fn cut(text: &str, member: &str, added: &str) -> Vec<String> {
    let program = Program::new([text]);
    let spans = Uses::new(&program).unused(program.find(member).unwrap(), added).concat();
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
    let program = Program::new([
        "module Unused { import Main }",
        "include \"extra\" module Main { import Near }",
        "module Near { import Far }",
        "module Far {}",
        "module Extra {}",
    ]);
    assert_eq!(program.files_needed_by(1, |_, path| (path == "extra").then_some(4)), [1, 2, 3, 4]);
}
