//! What a proof leans on, from made-up verdicts. The command line's tests ask a real Dafny.

use futures_util::FutureExt;
use laurel_core::source::{Location, SourceFile};
use laurel_core::trust::{Evidence, Standing, establish};
use laurel_core::verify::{
    DafnyVersion, MemberVerdict, Options, Priority, Query, Report, Scope, Verdict, Verifier,
    VerifierError,
};
use laurel_syntax::{Snapshot, Span};

/// Proves every member but those named `Failing`, finds no contradiction, and passes over `Silent`.
struct Agreeable;

impl Verifier for Agreeable {
    async fn check(
        &self,
        query: &Query,
        _: &mut dyn FnMut(&MemberVerdict),
    ) -> Result<Report, VerifierError> {
        let Scope::Members(names) = &query.scope else { unreachable!() };
        Ok(report(names.iter().map(String::as_str).filter(|name| *name != "Silent")))
    }
}

fn report<'a>(names: impl IntoIterator<Item = &'a str>) -> Report {
    let verdict = |name: &str| MemberVerdict {
        resources: None,
        name: name.to_owned(),
        location: Location { file: 0, span: Span::default() },
        verdict: match name.ends_with("Failing") || name.contains("Vacuity") {
            true => Verdict::NotProved,
            false => Verdict::Proved,
        },
        errors: Vec::new(),
    };
    let dafny = DafnyVersion { major: 4, minor: 11, patch: 0 };
    Report {
        dafny,
        resolved: true,
        diagnostics: Vec::new(),
        members: names.into_iter().map(verdict).collect(),
    }
}

fn snapshot(text: &str) -> Snapshot {
    Snapshot::new([SourceFile::new("a.dfy", text)])
}

fn reasons(standing: &Standing) -> Vec<String> {
    standing.leans_on().iter().map(|reliance| reliance.what.clone()).collect()
}

/// What the member named `Target` leans on.
fn check(text: &str) -> Vec<String> {
    let snapshot = snapshot(text);
    let target = [snapshot[snapshot.named("Target")[0]].name.clone()];
    let evidence = establish(&Agreeable, &snapshot, &Options::default(), &target).now_or_never();
    reasons(&evidence.unwrap().unwrap().standing(&target[0]))
}

#[test]
fn what_has_not_been_checked_is_a_condition() {
    let snapshot = snapshot("lemma Helper() {} lemma Target() ensures true { Helper(); }");
    let mut evidence = Evidence::new(&snapshot, &Options::default(), Priority::Search);
    assert_eq!(evidence.standing("Target"), Standing::Unchecked);
    evidence.note(&Scope::Members(vec!["Target".into()]), &report(["Target"]));
    assert_eq!(
        reasons(&evidence.standing("Target")),
        [
            "`Helper`, which has not been checked yet",
            "its assumptions being consistent, which Dafny has not checked"
        ]
    );
    evidence.complete(&Agreeable, &["Target".into()]).now_or_never().unwrap().unwrap();
    assert!(evidence.standing("Target").is_verified());

    // A verdict on another text serves for what is used, and never for the member itself.
    let edited = self::snapshot(
        "lemma Helper() {} lemma Target() ensures true { Helper(); } lemma New() {}",
    );
    let later = evidence.after_new_proof("New", &edited);
    assert_eq!(later.standing("Target"), Standing::Unchecked);
}

#[test]
fn no_verdict_is_no_proof() {
    assert_eq!(
        check("lemma Silent() {} lemma Target() { Silent(); }"),
        ["`Silent`, which Dafny did not check"]
    );
}

#[test]
fn text_that_we_cannot_read_may_hide_anything() {
    assert!(check("lemma Target() {} novelty X")[0].starts_with("text that Laurel cannot read"));
    assert!(check("/*\n\u{200b}#if X\n*/ lemma Target() {}")[0].contains("invisible character"));
    assert!(
        check("include \"/elsewhere/facts.dfy\" lemma Target() { Fact(); }")[0]
            .contains("absolute path")
    );
}

#[test]
fn a_promised_value_counts_only_if_its_type_may_be_empty() {
    let types = "type Never = x: int | false witness * type Small = x: int | x < 9 type Abstract \
                 datatype Option<T> = None | Some(T) datatype Box<T> = Box(T) trait Shape {} \
                 class Plain { var n: int } class Holder { const never: Never } type Alias = (int, Never)";
    let is_doubtful = |ty: &str| {
        !check(&format!("{types} function F(): {ty} lemma Target() {{ var x := F(); }}")).is_empty()
    };
    for ty in
        ["int", "seq<Never>", "Small", "Abstract", "Option<Never>", "Box<Small>", "Plain", "Shape?"]
    {
        assert!(!is_doubtful(ty), "{ty}");
    }
    for ty in ["Never", "Box<Never>", "Alias", "int -> Never", "Holder", "Shape", "Unknown"] {
        assert!(is_doubtful(ty), "{ty}");
    }
    assert_eq!(check("function Same<T>(x: T): T lemma Target() { var x := Same(1); }"), [""; 0]);
    assert_eq!(check("function Any<T>(): T lemma Target() { var x: int := Any(); }").len(), 1);
}

#[test]
fn the_type_of_every_field_is_reached() {
    let text = "type Failing = n: int | false class C { var a: int, b: Failing } \
                lemma Target(c: C) { var b := c.b; }";
    assert_eq!(check(text), ["`Failing`, which is not proved"]);
}

#[test]
fn an_override_counts_where_it_can_be_seen() {
    let shapes =
        "module Shapes { trait Shape { lemma Fact() } lemma Target(s: Shape) { s.Fact(); } }";
    let square = "module Squares { import Shapes class Square extends Shapes.Shape { lemma Fact() { assume false; } } }";
    assert_eq!(check(&format!("{shapes} {square}")), [""; 0]);
    let outside = "lemma Target(s: Shapes.Shape) { s.Fact(); }";
    assert_eq!(check(&format!("{outside} {shapes} {square}")), ["an `assume` in `Fact`"]);
}

#[test]
fn namesakes_are_told_apart_by_scope_and_by_declared_type() {
    let classes = "class A { method Failing() {} } class B { method Failing'() {} method Go() {} } \
                   class C { method Go() { assume false; } } lemma Failing() {}";
    for body in ["b.Go();", "var other := new B; other.Go();", "var Failing := 1; print Failing;"] {
        assert_eq!(
            check(&format!("{classes} method Target(b: B) {{ {body} }}")),
            [""; 0],
            "{body}"
        );
    }
    // Past the end of its block, a variable hides nothing.
    let after = "method Target() { { var Failing := 1; } Failing(); }";
    assert_eq!(check(&format!("{classes} {after}")), ["`Failing`, which is not proved"]);
}

#[test]
fn its_own_assumptions() {
    assert_eq!(
        check("method Target() { assume {:axiom} a; expect b; forall x ensures c while d }"),
        [
            "an `assume` in `Target`",
            "an `expect` in `Target`",
            "a `forall` without a body in `Target`",
            "a loop without a body in `Target`"
        ]
    );
}

#[test]
fn what_it_uses_however_far_down() {
    let text = "lemma Axiom() function Promise(): int ensures false lemma Failing() {} \
                function Middle(): int { Axiom(); Failing(); Promise() } lemma Target() ensures Middle() == 0 {}";
    assert_eq!(
        check(text),
        [
            "`Axiom`, which has no body",
            "`Promise`, which has no body",
            "`Failing`, which is not proved"
        ]
    );
}

#[test]
fn constructors_and_members_of_objects() {
    let text = "class C { constructor () { assume false; } method M() ensures false } \
                method Target() { var c := new C(); c.M(); }";
    assert_eq!(check(text), ["an `assume` in `_ctor`", "`M`, which has no body"]);
}

#[test]
fn nothing_that_promises_nothing_or_is_not_used() {
    let text = "function Any(x: int): int lemma Unused() trait T { function F(): int ensures F() > 0 } \
                lemma Failing() {} lemma Target(t: T, Failing: int) ensures Any(Failing) == t.F() { /* assume */ }";
    assert_eq!(check(text), [""; 0]);
}

#[test]
fn its_own_missing_body() {
    assert_eq!(check("lemma Target() ensures false"), ["`Target`, which has no body"]);
}
