//! Contracts that the student writes.

use laurel_core::verify::{Budget, Options, Priority, Query, Scope, Verdict, Verifier};
use laurel_course::{Course, grade};
use laurel_syntax::SourceFile;
use laurel_testing::{Counted, SharedDafny};

use super::{Sheet, filled};

const LEAST: &str = "/*2*/
method Least(a: int, b: int) returns (low: int) /*1*/ { low := if a < b then a else b; }";
const IS_LEAST: &str = "low <= a && low <= b && (low == a || low == b)";

fn least(claim: &str, definition: &str) -> String {
    let helper = format!("predicate IsLeast(a: int, b: int, low: int) {{ {definition} }}");
    filled(LEAST, &[claim, &helper])
}

async fn sheet() -> Sheet {
    Sheet::new(LEAST, Some(&least("ensures IsLeast(a, b, low)", IS_LEAST))).await
}

#[tokio::test]
async fn needs_dafny_4_a_contract_must_ask_no_more_and_promise_no_less() {
    let sheet = sheet().await;
    assert_eq!(sheet.tasks(), ["Least"]);
    let (dafny, inline) = (Counted::best(), filled(LEAST, &[&format!("ensures {IS_LEAST}")]));
    let grade = grade(&dafny, &sheet.0, &inline).await.unwrap();
    assert!(grade.passes() && grade.marks[0].reviews.is_empty());
    assert_eq!(dafny.checks(), 3, "the verdicts, vacuity and the comparison");

    for (claim, definition, expected, words) in [
        ("ensures IsLeast(b, a, low)", "low == if a <= b then a else b", "+", ""),
        ("ensures IsLeast(a, b, low)", "true", "-", "It allows the outcome `low == "),
        ("ensures true", IS_LEAST, "-", "promises too little"),
        ("", IS_LEAST, "-", "has no postcondition yet"),
        ("requires a != b ensures IsLeast(a, b, low)", IS_LEAST, "-", "It rules out `a == "),
        ("requires a < 5000 ensures IsLeast(a, b, low)", IS_LEAST, "-", "`a == 500"),
        ("ensures a < 5000 ==> IsLeast(a, b, low)", IS_LEAST, "-", "`a == 500"),
        ("requires a < b < a ensures low == 7", IS_LEAST, "-", "asks too much"),
    ] {
        sheet.marks(&least(claim, definition), expected, words).await;
    }
}

#[tokio::test]
async fn needs_dafny_4_a_contract_waits_for_a_solution_unless_any_will_do() {
    let (mut sheet, weak) = (sheet().await, filled(LEAST, &["ensures low <= a"]));
    let exercises = vec![sheet.0.clone()];
    let course = Course { id: "c".into(), title: "C".into(), assessed: true, exercises };
    let withheld = Sheet(course.for_students().exercises.remove(0));
    withheld.marks(&weak, "~", "is marked after the hand-in").await;
    let alone = Sheet::new(LEAST, None).await;
    alone.marks(&weak, "?", "Read the postcondition of `Least` (`ensures low <= a`)").await;

    sheet.0.tasks[0].any_contract = true;
    sheet.marks(&weak, "+", "").await;
    sheet.marks(&filled(LEAST, &["requires a < b < a ensures low == 7"]), "-", "vacuous").await;
}

#[tokio::test]
async fn needs_dafny_4_arrays_may_be_described_in_other_words() {
    let starter = "
        method Top(a: array<int>) returns (top: int) /*1*/ { top := a[a.Length - 1]; }
        method Clear(a: array<int>, b: array<int>) /*2*/ { forall k | 0 <= k < a.Length { a[k] := 0; } }";
    let teachers = [
        "requires a.Length > 0 && forall i, j :: 0 <= i < j < a.Length ==> a[i] <= a[j]
         ensures (exists i :: 0 <= i < a.Length && a[i] == top) && forall i :: 0 <= i < a.Length ==> a[i] <= top",
        "modifies a ensures forall k :: 0 <= k < a.Length ==> a[k] == 0",
    ];
    let sheet = Sheet::new(starter, Some(&filled(starter, &teachers))).await;
    let last = "ensures top == a[a.Length - 1]";
    let reworded = [
        &format!("requires a[..] != [] {last}"),
        "modifies a ensures forall x :: x in a[..] ==> x == 0",
    ];
    sheet.marks(&filled(starter, &reworded), "++", "").await;
    let greedy = [
        &format!("requires 0 < a.Length < 50 {last}"),
        &*teachers[1].replace("modifies a", "modifies a, b"),
    ];
    sheet.marks(&filled(starter, &greedy), "--", "too wide. It takes in `b`").await;
}

#[tokio::test]
async fn needs_dafny_4_objects_and_lemmas_are_specified_too() {
    let starter = "
        function Twice(n: nat): nat { if n == 0 then 0 else Twice(n - 1) + 2 }
        lemma Closed(n: nat) /*3*/ {}
        class Purse {
          var coins: nat
          var name: string
          constructor(given: nat) /*1*/ { coins := given; name := \"\"; }
          method Add(more: nat) modifies this /*2*/ { coins := coins + more; }
        }";
    let teachers = [
        "ensures coins == given",
        "ensures coins == old(coins) + more && name == old(name)",
        "ensures Twice(n) == 2 * n",
    ];
    let sheet = Sheet::new(starter, Some(&filled(starter, &teachers))).await;
    let reworded = [
        "ensures given == coins && name == []",
        "ensures coins - more == old(coins) && unchanged(`name)",
        "ensures n + n == Twice(n)",
    ];
    sheet.marks(&filled(starter, &reworded), "+++", "").await;
    let weak = ["ensures coins >= given", "ensures coins == old(coins) + more", "ensures n >= 0"];
    sheet.marks(&filled(starter, &weak), "---", "`name == ").await;
}

#[tokio::test]
async fn needs_dafny_4_a_contract_that_nothing_proves_may_not_claim_more() {
    let starter = "trait Scale { method Weigh(load: nat) returns (grams: nat) /*1*/ }";
    let sheet = Sheet::new(starter, Some(&filled(starter, &["ensures grams >= load"]))).await;
    sheet.marks(&filled(starter, &["ensures !(grams < load)"]), "+", "").await;
    sheet
        .marks(&filled(starter, &["ensures grams >= load && grams == 0"]), "-", "claims more")
        .await;
}

/// Comparisons call this lemma without checking it each time.
#[tokio::test]
async fn the_lemma_on_order_is_proved() {
    let query = Query {
        files: vec![SourceFile::new(
            "order.dfy",
            include_str!("../../../../contract/src/order.dfy"),
        )],
        scope: Scope::Everything,
        options: Options::default(),
        budget: Budget::default(),
        priority: Priority::Interactive,
    };
    let report = SharedDafny::best().check(&query, &mut |_| {}).await.unwrap();
    assert_eq!(
        report.members.iter().map(|lemma| lemma.verdict).collect::<Vec<_>>(),
        [Verdict::Proved]
    );
}
