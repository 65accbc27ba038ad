//! What counts as a task, and that any honest route earns it.

use laurel_core::verify::{MemberVerdict, Query, Report, Scope, Verifier, VerifierError};
use laurel_course::{Grading, grade};
use laurel_testing::{Counted, SharedDafny};

use super::{Sheet, filled, reasons, statuses};

const LEGS: &str = "
function Hens(n: nat): int /*1*/ { if n == 0 then 0 else Hens(n - 1) + 2 }
function Cows(n: nat): int /*2*/ { if n == 0 then 0 else Cows(n - 1) + 4 }
method CountHens(n: nat) returns (legs: int) ensures legs == 2 * n { /*3*/ legs := Hens(n); }
method CountCows(n: nat) returns (legs: int) ensures legs == 4 * n { /*4*/ legs := Cows(n); }
method Main() { print \"farm\"; /*5*/ }
/*6*/";

#[tokio::test]
async fn needs_dafny_4_a_task_is_what_fails_and_any_route_earns_it() {
    let (hens, cows) = ("ensures Hens(n) == 2 * n", "ensures Cows(n) == 4 * n");
    let lemma = |claim| format!("lemma Legs(n: nat) {claim} {{}}");
    let solution = filled(LEGS, &[hens, "", "", "Legs(n);", "print \"more\";", &lemma(cows)]);
    let sheet = Sheet::new(LEGS, Some(&solution)).await;
    assert_eq!(sheet.tasks(), ["CountHens", "CountCows"]);

    let (dafny, other_route) =
        (Counted::best(), filled(LEGS, &["", cows, "Legs(n);", "", "", &lemma(hens)]));
    assert!(grade(&dafny, &sheet.0, &other_route).await.unwrap().passes());
    assert_eq!(dafny.checks(), 2, "the verdicts, and whether any is vacuous");

    let unproved = filled(LEGS, &[hens, "ensures Cows(n) == 4 * n && n < 9"]);
    sheet.marks(&unproved, "+-", "postcondition").await;
    let narrowed = filled(LEGS, &[hens, &format!("requires n >= 0 {cows}")]);
    sheet.marks(&narrowed, "+-", "changes the specification of `Cows`").await;
}

const LAWS: &str = "ghost function F(n: int): int
lemma Law(n: int) ensures F(n) == n /*4*/
lemma Small() ensures F(1) == 1 /*1*/
lemma Double(n: int) ensures F(n + n) == 2 * n /*2*/
lemma Both() ensures F(2) == 2 /*3*/
";
const PROOFS: [&str; 3] = ["{ Law(1); }", "{ Law(n + n); }", "{ Double(1); }"];

#[tokio::test]
async fn needs_dafny_4_each_task_earns_its_own_points() {
    let sheet = Sheet::new(LAWS, Some(&filled(LAWS, &PROOFS))).await;
    let [small, double, both] = PROOFS;
    let grade = sheet.marks(&filled(LAWS, &[small, "{}", both]), "+-+", "").await;
    assert_eq!(grade.marks[2].leans_on, ["Double"]);
    let spare = filled(LAWS, &PROOFS) + "lemma H() ensures false {}";
    assert!(!sheet.marks(&spare, "+++", "").await.passes());

    let hidden = "{ opaque ensures assert false by { forall ensures false } false { } }";
    let helper = "{ H(); } lemma H() ensures false { assume false; }";
    for (parts, expected, words) in [
        (&["{ Law(true); }", double, both][..], "-++", ""),
        (&["{ if true { Law(1); }", double, both], "-++", ""),
        (&[helper, double, both], "-++", "`assume`"),
        (&[small, double, hidden], "++-", "body"),
        // What the student adds to a lemma is theirs to prove before anything may lean on it.
        (&[small, "ensures false {}", both], "+--", ""),
        (&["{ Law(0); }", double, both, "ensures F(1) == 1"], "---", "specification of `Law`"),
        (&[small, "decreases 1 { Both(); Law(n + n); }", "decreases 2 { Double(1); }"], "+--", ""),
    ] {
        sheet.marks(&filled(LAWS, parts), expected, words).await;
    }
}

#[tokio::test]
async fn needs_dafny_4_with_no_solution_an_axiom_is_not_guessed_at() {
    let sheet = Sheet::new(LAWS, None).await;
    assert_eq!(sheet.tasks(), ["F", "Law", "Small", "Double", "Both"]);
    let text = filled(LAWS, &["{ Law(1); }", "{ Law(n + n); }"]);
    let grade = sheet.marks(&text, "??++?", "whether `Law` is one of your axioms").await;
    assert_eq!((grade.earned(), grade.pending(), grade.passes()), (2.0, 3.0, false));
    assert!(grade.marks[2].reviews.is_empty());

    let plain = "lemma A() ensures 1 < 2 /*1*/ lemma B() ensures 2 < 3 /*2*/";
    Sheet::new(plain, None).await.marks(&filled(plain, &["{}"]), "+-", "`B` has no body yet").await;
}

/// Never answers a query about this member.
struct StuckOn(&'static str);

impl Verifier for StuckOn {
    async fn check(
        &self,
        query: &Query,
        on_verdict: &mut dyn FnMut(&MemberVerdict),
    ) -> Result<Report, VerifierError> {
        if matches!(&query.scope, Scope::Members(names) if names.iter().any(|name| name == self.0))
        {
            return Err(VerifierError::Busy("It was given up.".into()));
        }
        SharedDafny::best().check(query, on_verdict).await
    }
}

#[tokio::test]
async fn needs_dafny_4_a_task_that_is_given_up_costs_only_itself_and_can_be_taken_up_again() {
    let solution = filled(LAWS, &PROOFS);
    let sheet = Sheet::new(LAWS, Some(&solution)).await;
    let mut grading = Grading::new(&sheet.0, &solution);
    assert_eq!(statuses(&grading.grade()), "---");
    for task in 0..3 {
        assert_eq!(grading.mark(&StuckOn("Double"), task).await.is_err(), task == 1);
    }
    assert_eq!(statuses(&grading.grade()), "+-+");
    assert!(reasons(&grading.grade()).contains("The time ran out before `Double`"));
    grading.mark(&SharedDafny::best(), 1).await.unwrap();
    assert!(grading.grade().passes());
}

#[tokio::test]
async fn needs_dafny_4_a_runaway_proof_costs_only_its_own_task() {
    let mut sheet = Sheet::new(LAWS, Some(&filled(LAWS, &PROOFS))).await;
    sheet.0.settings.budget.resources = Some(2_000_000);
    let runaway =
        "{ assert forall a: bv64, b: bv64 | b != 0 :: (a / b) * b + a % b == a; Law(n + n); }";
    sheet.marks(&filled(LAWS, &[PROOFS[0], runaway, PROOFS[2]]), "+-+", "out of resource").await;
}
