//! Proofs that Dafny accepts and a teacher would not.

use laurel_course::grade;
use laurel_testing::Counted;

use super::{Sheet, filled};

#[tokio::test]
async fn needs_dafny_4_nothing_proves_the_impossible() {
    let starter = "/*1*/ method Debt(n: nat) returns (owed: nat) ensures owed < 0 { /*2*/ }";
    let sheet = Sheet::new(starter, None).await;
    for (helper, call) in [
        (
            "module P { module Q { module R { module S { class Z { constructor() ensures false {} } } } } }",
            "var z := new P.Q.R.S.Z();",
        ),
        (
            "iterator Walk() yield ensures false ensures false { }",
            "var w := new Walk(); var more := w.MoveNext();",
        ),
        (
            "module Safe { lemma Go() {} } datatype Trap = Trap { lemma Go() ensures false { assume false; } }",
            "var Safe := Trap; Safe.Go();",
        ),
        (
            "type None = x: int | false witness * ghost function Some(): None",
            "ghost var x := Some();",
        ),
        (
            "lemma Mark() { label Verify: assert true; } const c := 1 const d := c @Verify(false)",
            "",
        ),
    ] {
        sheet.marks(&filled(starter, &[helper, &format!("owed := 0; {call}")]), "-", "").await;
    }
}

#[tokio::test]
async fn needs_dafny_4_an_iterator_vouches_for_nothing_in_one_branch_either() {
    let starter = "/*1*/ method Half(n: nat) returns (half: nat) ensures 2 * half <= n { /*2*/ }";
    let sheet = Sheet::new(starter, Some(&filled(starter, &["", "half := n / 2;"]))).await;
    let helper = "iterator Walk() yield ensures false ensures false { }";
    let body = "half := n; if n > 0 { var w := new Walk(); var more := w.MoveNext(); }";
    sheet.marks(&filled(starter, &[helper, body]), "-", "`Walk`").await;
}

const STACK: &str = "
trait Counter {
  var count: nat
  ghost predicate Valid() reads this
  method Bump() requires Valid() modifies this ensures Valid() && count == old(count) + 1
}
class Tally extends Counter { /*1*/ }";

#[tokio::test]
async fn needs_dafny_4_a_class_may_have_any_invariant_that_can_hold() {
    let class = |valid: &str, body: &str| {
        let members = format!(
            "ghost predicate Valid() reads this {{ {valid} }}
             method Bump() requires Valid() modifies this ensures Valid() && count == old(count) + 1 {{ {body} }}"
        );
        filled(STACK, &[&members])
    };
    let sheet = Sheet::new(STACK, Some(&class("true", "count := count + 1;"))).await;
    assert_eq!(sheet.tasks(), ["Tally"]);
    sheet.marks(&class("count > 0", "count := count + 1;"), "+", "").await;
    sheet.marks(&class("count < 0", ""), "-", "vacuous").await;
}

#[tokio::test]
async fn needs_dafny_4_a_contradiction_is_honest_where_it_is_meant() {
    let starter = "
        ghost predicate Rain()
        lemma {:axiom} Absurd() ensures false
        lemma Anything() ensures Rain() /*1*/
        lemma Squares(n: nat) ensures n * n != 2 /*2*/";
    let solution = filled(starter, &["{ Absurd(); }", "{}"]);
    let sheet = Sheet::new(starter, Some(&solution)).await;
    let by_contradiction =
        "{ if n * n == 2 { Not(n); } } lemma Not(n: nat) requires n * n == 2 ensures false {}";
    sheet.marks(&filled(starter, &["{ Absurd(); }", by_contradiction]), "++", "").await;
    sheet.marks(&filled(starter, &["{ Absurd(); }", "{ Absurd(); }"]), "+-", "vacuous").await;

    let dafny = Counted::best();
    assert!(grade(&dafny, &sheet.0, &solution).await.unwrap().passes());
    assert_eq!(dafny.checks(), 2, "what the solution's proof is has been worked out already");
}

#[tokio::test]
async fn needs_dafny_4_with_induction_off_no_helper_may_do_it_unasked() {
    let starter = "
        function Cells(days: nat): nat /*1*/ { if days == 0 then 1 else 3 * Cells(days - 1) }
        lemma {:induction false} Odd(days: nat) ensures Cells(days) % 2 == 1 { /*2*/ }
        lemma Alive(days: nat) ensures Cells(days) % 2 != 0 /*3*/
        /*4*/";
    let step = "if days > 0 { Odd(days - 1); }";
    let sheet = Sheet::new(starter, Some(&filled(starter, &["", step, "{ Odd(days); }"]))).await;
    let helper = |attribute: &str, body: &str| {
        format!("lemma {attribute} Aid(days: nat) ensures Cells(days) % 2 == 1 {{ {body} }}")
    };
    let (by_hand, aid) = ("if days > 0 { Aid(days - 1); }", "{ Aid(days); }");
    let quantified = "assert forall d: nat {:induction d} :: Cells(d) % 2 == 1;";
    for (parts, expected, words) in [
        (["", "Aid(days);", aid, &helper("", by_hand)], "++", ""),
        (["", "Aid(days);", aid, &helper("", "")], "-+", "`Aid` needs it"),
        (["", "Aid(days);", aid, &helper("{:induction days}", "")], "-+", "`Aid` needs it"),
        (["", quantified, "{}", ""], "-+", "`Odd` needs it"),
        (["ensures Cells(days) % 2 == 1", "", "{}", ""], "?+", "Read the postcondition of `Cells`"),
        (["ensures Cells(days) > 0", step, "{}", ""], "++", ""),
    ] {
        sheet.marks(&filled(starter, &parts), expected, words).await;
    }
}
