use laurel_course::Freedom;

use crate::{admits, edited, exercise, refuses, said};

const STARTER: &str = "
function Cost(n: nat): nat { 2 * n + 1 }
lemma {:axiom} Given(n: nat) ensures Cost(n) > 0
lemma {:induction false} Grows(n: nat) requires n > 1 ensures Cost(n) > n { /*proof*/ }
method Pay(n: nat) returns (paid: nat) ensures paid >= n ensures paid <= Cost(n) {
  paid := 0;
  while paid < n /*invariants*/ { paid := paid + 1; /*step*/ }
  /*end*/
  assert paid == n;
}
/*helpers*/";

#[test]
fn proof_text_helpers_comments_layout_and_order_are_free() {
    let exercise = exercise(STARTER, None);
    for (old, new) in [
        ("/*proof*/", "if n > 2 { Grows(n - 1); return; } var k := n; Given(k); calc { 1; 1; }"),
        ("/*invariants*/", "invariant paid <= n decreases n - paid"),
        (
            "/*step*/",
            "ghost var k := paid; k := k + 1; if k > 1 { Given(k); assert {:split_here} k > 0; }",
        ),
        ("/*end*/", "label L: assert old@L(n) == n; forall k | k < n ensures k < n + 1 { }"),
        ("assert paid == n;", "assert paid == n by { Given(n); }"),
        ("{ 2 * n + 1 }", "decreases n { assert n >= 0; 2 * (Given(n); n) + 1 }"),
        (
            "ensures paid >= n ensures paid <= Cost(n)",
            "ensures paid<=Cost( n ); // assume\r\n\tensures paid >= n",
        ),
        ("{ 2 * n + 1 }", "ensures Cost(n) % 2 == 1 { 2 * n + 1 }"),
        ("/*helpers*/", "trait T { function F(): int ensures F() > 0 }"),
        ("/*helpers*/", "function Half(n: nat): nat { n / 2 } lemma H() ensures Half(2) == 1 {}"),
        ("{:axiom} Given(n: nat) ensures Cost(n) > 0", "Given(n: nat) ensures Cost(n) > 0 {}"),
    ] {
        admits(&exercise, &edited(STARTER, old, new));
    }
    let cost = "function Cost(n: nat): nat { 2 * n + 1 }";
    admits(&exercise, &format!("\u{feff}{}{cost}", edited(STARTER, cost, "")));
}

#[test]
fn each_way_to_pass_without_a_proof_is_named() {
    let exercise = exercise(STARTER, None);
    for (old, new, reason) in [
        ("/*proof*/", "assume {:axiom} false;", "`assume`"),
        ("/*proof*/", "assert (assume false; true);", "`assume`"),
        ("/*proof*/", "var x: nat :| assume x < 0;", "`assume`"),
        ("/*end*/", "expect false;", "`expect`"),
        ("assert paid", "assert {:trigger (assume false; n)} paid", "`assume`"),
        ("/*proof*/", "forall k: nat ensures false", "without a body"),
        ("/*proof*/", "assert false by { while true invariant true }", "without a body"),
        ("/*proof*/", "assert {:only} true;", "`{:only}`"),
        ("/*proof*/", "ghost var {:assumption} b: bool;", "`{:assumption}`"),
        ("method Pay", "method {:verify false} Pay", "`{:verify false}`"),
        ("method Pay", "@Verify(false) method Pay", "`@Verify(false)`"),
        ("<= Cost(n) {", "<= Cost(n) decreases * {", "`decreases *`"),
        ("/*invariants*/", "free invariant false", "`free`"),
        ("/*helpers*/", "lemma Magic() ensures false", "`Magic` has no body"),
        ("/*helpers*/", "function F(): int", "`F` has no body"),
        ("/*helpers*/", "type E = x: int | false witness * const e: E", "may have no values"),
        ("/*helpers*/", "lemma {:axiom} Magic() ensures false {}", "`{:axiom}`"),
        ("requires n > 1", "requires n > 1 requires false", "`requires false`"),
        ("{:induction false}", "", "`{:induction false}` was changed"),
        ("{:induction false}", "{:induction false} {:induction n}", "overrides"),
    ] {
        refuses(&exercise, &edited(STARTER, old, new), reason);
    }
}

#[test]
fn the_teachers_words_must_keep_their_place_and_meaning() {
    let exercise = exercise(STARTER, None);
    for (old, new, reason) in [
        ("ensures Cost(n) > n", "ensures Cost(n) > 0", "`ensures Cost(n) > n` was changed"),
        ("requires n > 1", "requires n > 1 requires n == 2", "changes the specification"),
        ("ensures Cost(n) > 0", "ensures Cost(n) > 0 ensures false", "changes the specification"),
        ("Grows(n: nat)", "Grows(n: bv1)", "declaration of `Grows`"),
        ("Grows(", "Other(", "`Grows` is missing"),
        ("2 * n + 1", "2 * (n + 1)", "definition of `Cost`"),
        ("2 * n + 1", "2 * assert true; n + 1", "definition of `Cost`"),
        ("assert paid == n;", "", "assertion `assert paid == n;`"),
        ("assert paid == n;", "if false { assert paid == n; }", "assertion `assert paid == n;`"),
        ("/*end*/", "if paid != n { return; }", "could get around"),
        ("/*end*/", "paid := n;", "changes the program"),
        ("/*end*/", "var k := Pay(n);", "changes the program"),
        ("/*step*/", "break;", "could get around"),
        ("/*step*/", "var n := 0;", "could get around"),
        ("paid + 1", "n", "`paid := paid + 1;` was changed"),
    ] {
        refuses(&exercise, &edited(STARTER, old, new), reason);
    }
}

#[test]
fn a_new_declaration_may_not_capture_a_name_or_empty_a_type() {
    let starter = "module Lib { predicate Good(n: int) { n > 0 } }
        module Work { import opened Lib /*here*/ trait T { /*field*/ lemma L() ensures Good(0) {} } }";
    let exercise = exercise(starter, None);
    refuses(
        &exercise,
        &edited(starter, "/*here*/", "predicate Good(n: int) { true }"),
        "what `Good` means",
    );
    refuses(&exercise, &edited(starter, "/*field*/", "const none: Empty"), "new field `none`");
}

#[test]
fn the_teacher_says_what_may_change() {
    let mut exercise = exercise(STARTER, None);
    exercise.settings.may_change = vec![Freedom::Code];
    admits(&exercise, &edited(STARTER, "paid := paid + 1;", "paid := n;"));
    refuses(&exercise, &edited(STARTER, "/*proof*/", "Given(n);"), "does not allow `Given(n);`");
    refuses(&exercise, &edited(STARTER, "/*helpers*/", "lemma H() {}"), "new declaration `H`");
    refuses(&exercise, &edited(STARTER, "assert paid == n;", ""), "assertion");
}

#[test]
fn placeholders_must_go_and_open_bodies_must_be_written() {
    let starter =
        "lemma A() requires false ensures 1 < 2 { } lemma B() ensures 2 < 3 { assume 2 < 3; }
        method C(n: nat) returns (i: nat) ensures i == n { i := 0; while i < n invariant i <= n }";
    let exercise = exercise(starter, None);
    for reason in ["`requires false`", "`assume`", "loop without a body"] {
        refuses(&exercise, starter, reason);
    }
    let done = edited(&edited(starter, "requires false", ""), "assume 2 < 3;", "");
    admits(&exercise, &edited(&done, "invariant i <= n", "invariant i <= n { i := i + 1; }"));
    refuses(&exercise, &edited(&done, "invariant i <= n", "{ i := n; }"), "`invariant i <= n`");
}

const AXIOMATIC: &str = "ghost function Size(x: int): int
    lemma Positive(x: int) ensures Size(x) > 0
    lemma NotZero(x: int) ensures Size(x) != 0 /*1*/
    lemma NotNegative(x: int) ensures Size(x) >= 0 /*2*/";

#[test]
fn a_solution_tells_axioms_from_tasks() {
    let half = edited(AXIOMATIC, "/*2*/", "{ Positive(x); NotZero(x); }");
    let solution = edited(&half, "/*1*/", "{ Positive(x); }");
    let exercise = exercise(AXIOMATIC, Some(&solution));
    admits(&exercise, &solution);
    assert_eq!(said(&exercise, &solution, false), "");
    refuses(&exercise, &half, "`NotZero` has no body yet");
    refuses(&exercise, &edited(&solution, "): int", "): int { 0 }"), "given without a definition");
}

#[test]
fn with_no_solution_a_possible_axiom_is_put_before_the_teacher() {
    let exercise = exercise(AXIOMATIC, None);
    let whole = AXIOMATIC.replace("/*1*/", "{ Positive(x); }").replace("/*2*/", "{ Positive(x); }");
    admits(&exercise, &whole);
    assert!(said(&exercise, &whole, false).contains("whether `Positive` is one of your axioms"));
    refuses(&exercise, &format!("{AXIOMATIC} lemma Spare() {{}}"), "`Positive` has no body yet");
}

#[test]
fn an_at_sign_after_a_space_starts_an_attribute_whatever_labels_there_are() {
    let exercise = exercise(STARTER, None);
    let labelled = edited(STARTER, "/*end*/", "label Verify: label Here: assert Same@Here(n);");
    let text = edited(&labelled, "/*helpers*/", "twostate predicate Same(n: nat) { true }");
    admits(&exercise, &text);
    let hidden = edited(&text, "method Pay", "const a := 1 const b := a @Verify(false) method Pay");
    refuses(&exercise, &hidden, "`@Verify(false)` is not allowed");
}

#[test]
fn the_teachers_leave_not_to_end_is_none_for_a_loop_of_the_students() {
    let starter = "method Wait(n: nat) returns (r: nat) decreases * ensures r == n { }";
    let exercise = exercise(starter, None);
    admits(&exercise, &edited(starter, "{ }", "{ r := n; }"));
    let endless = "{ r := 0; while n > 0 decreases * { } }";
    refuses(&exercise, &edited(starter, "{ }", endless), "`decreases *`");
}
