use laurel_core::similarity::{Index, align};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::plain_similarity::{nearest, tokenise};

/// The two assertions of section 3.1 of the Laurel paper.
#[test]
fn the_papers_worked_example_scores_22_of_35() {
    let first = r#"assert s1 + "." + s2 == [s1[0]] + (s1[1..] + "." + s2);"#;
    let second =
        "assert wrapNumSegs(s) + [DC] == wrapNumSegs([s[0]]) + (wrapNumSegs(s[1..]) + [DC]);";
    let alignment = align(first, second);
    assert_eq!((alignment.score, alignment.lines[0].tokens.len()), (22.0 / 35.0, 22));
}

#[test]
fn the_alignment_points_at_what_matched() {
    let (left, right) = ("// é\r\nif a {\r\n  f(x);\r\n}", "g(1);");
    let alignment = align(left, right);
    let [line] = alignment.lines.as_slice() else { panic!("{alignment:?}") };
    let tokens: Vec<_> = line.tokens.iter().map(|(a, b)| (&left[*a], &right[*b])).collect();
    assert_eq!((&left[line.left], line.score), ("f(x);", 0.8));
    assert_eq!(tokens, [("f", "g"), ("(", "("), (")", ")"), (";", ";")]);
}

#[test]
fn an_empty_text_is_like_nothing() {
    assert_eq!([align("", "x").score, align("", "").score], [0.0, 0.0]);
}

fn text() -> impl Strategy<Value = String> {
    let token = prop::sample::select(vec!["x", "y", "1", "if", "assert", "(", ")", "==", "+", ";"]);
    let length = prop_oneof![9 => 0..8usize, 1 => 60..140usize];
    let line = length.prop_flat_map(move |length| prop::collection::vec(token.clone(), length));
    prop::collection::vec(line.prop_map(|tokens| tokens.join(" ")), 0..6)
        .prop_map(|lines| lines.join("\n"))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() })]

    #[test]
    fn the_index_finds_the_same_six_as_the_plain_algorithm(target in text(), examples in prop::collection::vec(text(), 0..25)) {
        let mut index = Index::default();
        for example in &examples {
            index.push(example);
        }
        let found = index.nearest(&target, 6);
        prop_assert_eq!(&found, &nearest(&target, &examples.iter().map(|example| tokenise(example)).collect::<Vec<_>>(), 6));
        prop_assert!(found.iter().all(|(example, score)| align(&target, &examples[*example]).score == *score));
    }
}
