//! The best place for each kind of error, as each version of Dafny words and locates it.

use laurel_core::diagnostic::Kind;
use laurel_core::place::{MARKER, placeholders};
use laurel_core::verify::{Budget, Verdict};
use laurel_syntax::Program;

use super::Dafny;

const PRELUDE: &str = "
predicate P(x: int)
function Needs(x: int): int requires P(x)
lemma Wants(x: int) requires P(x) ensures P(x) {}
datatype D = Leaf | Node(n: int)
";

/// Each member fails. What stands between `«` and `»` is not in it, and is what the placeholder adds.
#[rustfmt::skip]
const MEMBERS: &[(Kind, &str)] = &[
    (Kind::Postcondition, "lemma A(x: int) ensures P(x) {« $ »}"),
    (Kind::Postcondition, "lemma B(x: int) ensures P(x) {\n  if x > 0 {\n    assume P(x);\n  } else {\n    var y := x;\n«    $\n»  }\n}"),
    (Kind::Postcondition, "lemma C(x: int) ensures P(x) {\n  if x > 0 {\n    assume P(x);\n  }« else {\n    $\n  }»\n}"),
    (Kind::Postcondition, "lemma E(x: int) ensures P(x) { if x > 0 { assume P(x); } else if x < 0 { assume P(x); }« else { $ }» }"),
    (Kind::Postcondition, "lemma F(d: D) ensures P(0) {\n  match d\n  case Leaf =>\n    var y := 0; // note«\n    $»\n  case Node(n) => assume P(0);\n}"),
    (Kind::Postcondition, "method G(x: int) ensures P(x) { if x > 0 { «$ »return; } assume P(x); }"),
    (Kind::Postcondition, "function H(x: int): int ensures H(x) > 0 {\n«  $\n»  x + 1\n}"),
    (Kind::Assertion, "lemma I(x: int) {\n\tvar y := x;\n«\t$\n»\tassert P(y);\n}"),
    (Kind::Assertion, "lemma J(x: int) { assert P(x) by { var y := x; «$ »} }"),
    (Kind::Precondition, "lemma K(x: int) { if x > 0 { «$ »Wants(x); } }"),
    (Kind::Precondition, "function L(x: int): int { if x > 0 then 0 else «$ »Needs(x) }"),
    (Kind::InvariantOnEntry, "method M(n: int) { var i := 0; «$ »while i < n invariant P(0) { i := i + 1; } }"),
    (Kind::InvariantMaintained, "method N(n: int) requires P(0) { var i := 0; while i < n invariant P(i) { i := i + 1; «$ »} }"),
    (Kind::CalcStep, "lemma O(x: int) { calc { P(x); == «{ $ } »P(0); } }"),
    (Kind::CalcStep, "lemma Q(x: int) { calc { P(x); == { var y := x; «$ »} P(0); } }"),
    (Kind::ForallPostcondition, "lemma R() { forall x | x > 0 ensures P(x) { var y := x; «$ »} }"),
    (Kind::SuchThat, "lemma S() { «$ »var x :| P(x); }"),
    (Kind::Termination, "method T(n: nat) { var i := n; while i > 0 decreases i { i := i + 1; «$ »} }"),
    (Kind::Termination, "lemma U(n: nat) decreases n { «$ »U(n + 1); }"),
    (Kind::WellFormedness, "method V(s: seq<int>, n: int) { «$ »if n > 0 {} else if s[0] > 0 {} }"),
    (Kind::WellFormedness, "function W(d: D, x: int): int { var y := x; «$ »y + d.n }"),
    (Kind::WellFormedness, "lemma X(x: int) ensures «$ »1 / x == 1 / x {}"),
    (Kind::Unknown, "lemma Y(x: int) { «$ »assert {:error \"try harder\"} P(x); }"),
    (Kind::Precondition, "lemma Z() { «$ »forall x | x > 0 { Wants(x); } }"),
];

fn without_placeholder(member: &str) -> String {
    member.split(['«', '»']).step_by(2).collect()
}

async fn check_every_kind(dafny: Dafny) {
    let members: Vec<String> =
        MEMBERS.iter().map(|(_, member)| without_placeholder(member)).collect();
    let text = format!("{PRELUDE}{}", members.join("\n"));
    let (report, program) =
        (dafny.check(&text, Budget::default()).await, Program::new([text.as_str()]));
    let failing: Vec<_> =
        report.members.iter().filter(|member| member.verdict != Verdict::Proved).collect();
    assert_eq!(failing.len(), MEMBERS.len());
    for (verdict, (kind, expected)) in failing.into_iter().zip(MEMBERS) {
        let error = &verdict.errors[0];
        let best = &placeholders(&program, &verdict.name, error)[0];
        assert_eq!(
            best.preview,
            expected.replace(['«', '»'], "").replace('$', MARKER),
            "{}",
            error.message
        );
        assert_eq!(&best.preview[best.marker], MARKER);
        assert!(
            error.kind() == *kind || report.dafny.major < 4 && *kind == Kind::Unknown,
            "{}",
            error.message
        );
    }
}

#[tokio::test]
async fn on_4_11_needs_dafny_4() {
    check_every_kind(Dafny::best()).await;
}

#[tokio::test]
async fn on_4_3_needs_dafny_4_3() {
    check_every_kind(Dafny::named_by("LAUREL_TEST_DAFNY_4_3")).await;
}

#[tokio::test]
async fn on_2_3_needs_dafny_2() {
    check_every_kind(Dafny::named_by("LAUREL_TEST_DAFNY_2_3")).await;
}

#[tokio::test]
async fn an_error_that_names_no_branch_gives_several_places_needs_dafny_4() {
    let dafny = Dafny::best();
    let text = "predicate P(x: int)\nlemma L(x: int) ensures P(x) {\n  if x > 0 {\n  } else {\n  }\n  var y := x;\n}";
    let starved = Budget { resources: Some(1), ..Budget::default() };
    for (budget, kind) in
        [(Budget::default(), Kind::Postcondition), (starved, Kind::OutOfResources)]
    {
        let report = dafny.check(text, budget).await;
        let error = &report.member("L").unwrap().errors[0];
        let places = placeholders(&Program::new([text]), "L", error);
        let lines: Vec<usize> =
            places.iter().map(|it| text[..it.location.span.start].lines().count() + 1).collect();
        assert_eq!(error.kind(), kind);
        assert!(lines[0] == 7 && lines.contains(&4) && lines.contains(&5), "{lines:?}");
        assert!(
            places.iter().all(|place| place.reason.ends_with('.') && !place.reason.contains('\n'))
        );
    }
}
