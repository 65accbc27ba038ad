use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::generating::annotate;
use crate::project;

const SAMPLE: &str = include_str!("../../../../static/contracts/Shelf.java");
#[rustfmt::skip]
const PIECES: [&str; 40] = [
    "(", ")", "{", "}", "[", "]", "<", ">", ">=", ";", ",", ".", "\"", "'", "é", "\\", "\n", "/*@", "*/",
    "//@ ensures ", "//@ ghost ", "//@ also ", "{|", "|}", "\\forall int i;", "\\old", "new ", "class A ",
    "enum E ", "extends Shelf ", "->", "::", "?", "@", "try ", "catch ", "for ", "switch ", "this", "=",
];

fn exercise(text: &str) {
    let project = project(&[text]);
    let (findings, fixes) = project.review();
    assert!(findings.iter().all(|finding| text[finding.span] == finding.clause));
    assert_eq!(fixes.apply(&project).len(), 1);
    assert!(annotate(text).1.len() >= text.len());
    for id in project.methods_in(0) {
        let cases = project.cases(id);
        let _ = (project.translate(id, &cases, &cases), project.code(id), project.body_tokens(id));
    }
    assert!(project.without_contracts().files()[0].text.len() <= text.len());
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_damaged_file_causes_no_panic(changes in prop::collection::vec((0..SAMPLE.len(), 0..12_usize, 0..PIECES.len()), 1..6)) {
        let mut text: Vec<char> = SAMPLE.chars().collect();
        for (at, cut, piece) in changes {
            let at = at.min(text.len());
            text.splice(at..text.len().min(at + cut), PIECES[piece].chars());
        }
        exercise(&String::from_iter(text));
    }
}

#[test]
fn no_depth_overflows_the_stack() {
    for piece in [
        "(",
        "!",
        "a + ",
        "a.",
        "a ? a : ",
        "new A() { int f() { return ",
        "(A) ",
        "a -> ",
        "f(",
        "a ==> ",
        "a < ",
    ] {
        let deep = piece.repeat(2_000);
        exercise(&format!("class A {{\n//@ ensures {deep}a;\nint f(A a) {{ return {deep}a; }} }}"));
    }
    for piece in ["{", "if (a) ", "while (a) ", "class A { ", "A<", "a = "] {
        exercise(&format!("class A {{ void f() {{ {} ; }} }}", piece.repeat(2_000)));
        exercise(&format!("class A {{ {}", piece.repeat(2_000)));
    }
    exercise(
        "class A extends B { int f() { return f(); } } class B extends A.C {} class C<T extends T> extends C<C<T>> {}",
    );
}

#[test]
fn the_library_is_read_whole() {
    assert_eq!(project(&[include_str!("../../src/library.txt")]).syntax_error(0), None);
}
