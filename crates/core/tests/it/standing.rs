use laurel_core::source::{Location, SourceFile};
use laurel_core::standing::{dependencies, leans_on};
use laurel_core::verify::{DafnyVersion, MemberVerdict, Report, Verdict};
use laurel_syntax::Span;

/// What `Target` leans on, if it is proved and `Failing` is not.
fn check(text: &str) -> Vec<String> {
    let verdict = |name: &str, verdict| MemberVerdict {
        resources: None,
        name: name.to_owned(),
        location: Location { file: 0, span: Span::default() },
        verdict,
        errors: Vec::new(),
    };
    let members = vec![verdict("Target", Verdict::Proved), verdict("Failing", Verdict::NotProved)];
    let dafny = DafnyVersion { major: 4, minor: 11, patch: 0 };
    let report = Report { dafny, resolved: true, diagnostics: Vec::new(), members };
    let mut standings = leans_on(&[SourceFile::new("a.dfy", text)], &report);
    standings.remove("Target").unwrap().into_iter().map(|reliance| reliance.what).collect()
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
    assert_eq!(
        dependencies(&[SourceFile::new("a.dfy", text)], &["Target".into()]),
        ["Failing", "Middle"]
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
