//! Functions and predicates that the student defines.

use super::{Sheet, filled};

const TOTALS: &str = "
function Total(s: seq<int>): int /*1*/
predicate Rising(s: seq<int>) /*2*/
lemma Short(x: int) ensures Rising([x]) /*3*/";
const TEACHERS: [&str; 3] = [
    "{ if s == [] then 0 else s[0] + Total(s[1..]) }",
    "{ forall i, j :: 0 <= i < j < |s| ==> s[i] <= s[j] }",
    "{}",
];

#[tokio::test]
async fn needs_dafny_4_a_definition_must_be_equivalent_and_counts_for_what_uses_it() {
    let sheet = Sheet::new(TOTALS, Some(&filled(TOTALS, &TEACHERS))).await;
    let from_the_back = "{ if |s| == 0 then 0 else Total(s[..|s| - 1]) + s[|s| - 1] }";
    let neighbours = "{ forall i :: 0 < i < |s| ==> s[i - 1] <= s[i] }";
    sheet.marks(&filled(TOTALS, &[from_the_back, neighbours, "{}"]), "+++", "").await;

    let through_a_helper =
        "{ Sum(s) } function Sum(t: seq<int>): int { if |t| > 0 then Sum(t[1..]) + t[0] else 0 }";
    let lazy = filled(TOTALS, &[through_a_helper, "{ true }", "{}"]);
    sheet.marks(&lazy, "+--", "It gives the outcome `Rising(s) == true` for `s == [").await;

    let without_the_last = "{ if |s| <= 1 then 0 else s[0] + Total(s[1..]) }";
    let wrong_for_long_ones =
        "{ |s| * |s| > 999 || forall i, j :: 0 <= i < j < |s| ==> s[i] <= s[j] }";
    let text = filled(TOTALS, &[without_the_last, wrong_for_long_ones, "{}"]);
    sheet.marks(&text, "-??", "Read the definition of `Rising`").await;
}

#[tokio::test]
async fn needs_dafny_4_a_predicate_that_the_starter_only_names_is_compared() {
    let starter = "/*1*/ method Pair(n: nat) returns (m: nat) ensures Even(m) { m := 2 * n; }";
    let sheet =
        Sheet::new(starter, Some(&filled(starter, &["predicate Even(n: nat) { n % 2 == 0 }"])))
            .await;
    assert_eq!(sheet.tasks(), ["Pair"]);
    sheet.marks(&filled(starter, &["predicate Even(k: nat) { k / 2 * 2 == k }"]), "+", "").await;
    sheet
        .marks(&filled(starter, &["predicate Even(k: nat) { k != 1 }"]), "-", "not equivalent")
        .await;
}

#[tokio::test]
async fn needs_dafny_4_any_function_may_meet_the_teachers_postcondition() {
    let starter = "function Pick(s: seq<int>, key: int): int requires |s| > 0 ensures Pick(s, key) in s /*1*/";
    let sheet =
        Sheet::new(starter, Some(&filled(starter, &["{ if key in s then key else s[0] }"]))).await;
    sheet.marks(&filled(starter, &["{ if key in s then key else s[|s| - 1] }"]), "+", "").await;
    sheet.marks(&filled(starter, &["{ s[0] }"]), "?", "without using every parameter").await;
}
