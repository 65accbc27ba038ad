//! One test for each way in which a candidate could pass without proving anything. The ways that
//! only Dafny can expose are in the `laurel` crate's tests of the repair loop.

use laurel_core::gate::{Candidate, Refusal};
use laurel_syntax::{Context, Program};

const PROGRAM: &str = "
    lemma Honest(n: int) ensures n == n {}
    lemma Bodiless() ensures false
    lemma {:axiom} Axiom() ensures false
    lemma {:verify false} Unchecked() ensures false {}
    @Verify(false) lemma AlsoUnchecked() ensures false {}
    lemma Assuming() ensures false { assume false; }
    lemma Secondhand() ensures false { Assuming(); }
    method Effect() {}
    lemma Target(n: int) {}";

fn admit(text: &str) -> Result<Candidate, Refusal> {
    let program = Program::new([PROGRAM]);
    Candidate::admit(&Context::new(&program, program.find("Target").unwrap()), text)
}

#[track_caller]
fn refuses(texts: &[&str]) {
    for text in texts {
        assert!(admit(text).is_err(), "{text:?} was admitted");
    }
}

#[test]
fn proof_text_is_admitted() {
    for text in [
        "assert n > 0;",
        "assert forall i {:trigger f(i)} :: f(i) == old@L(g(i));",
        r#"assert var s := "assume // é }"; |s| > 0;"#,
        "reveal f();",
        "Honest(n);",
        "if n > 0 { Target(n - 1); }",
    ] {
        assert_eq!(admit(text).map(|candidate| candidate.text().to_owned()).as_deref(), Ok(text));
    }
}

#[test]
fn a_measure_is_a_list_of_expressions_and_never_a_star() {
    assert!(Candidate::admit_measure("decreases n - i, |s|").is_ok());
    assert_eq!(
        Candidate::admit_measure("decreases n, *"),
        Err(Refusal::Forbidden("decreases *".into()))
    );
    for text in [
        "decreases *",
        "decreases ",
        "decreases n requires false",
        "decreases n; assume false",
        "decreases n //",
        "decreases assert false; n",
        "decreases {:x} n",
    ] {
        assert!(Candidate::admit_measure(text).is_err(), "{text:?} was admitted");
    }
}

#[test]
fn an_assumption() {
    assert_eq!(admit("assume false;"), Err(Refusal::Forbidden("assume".into())));
    refuses(&["assume {:axiom} false;", "var x :| assume false;", "var x :- assume F();"]);
}

#[test]
fn a_nested_assumption() {
    refuses(&[
        "assert assume false; n > 0;",
        "assert n > 0 by { assume false; }",
        "assert (calc { 0; { assume false; } 1; } n > 0);",
        "assert var x :| assume false; n > 0;",
        "Honest(assume false; 1);",
    ]);
}

#[test]
fn a_run_time_check() {
    refuses(&["expect false;", "assert expect false; true;", "var x :- expect F();"]);
}

#[test]
fn a_statement_without_a_body() {
    refuses(&[
        "forall x: int ensures false",
        "while n > 0 invariant false",
        "for i := 0 to 1 invariant false",
        "assert true by { forall ensures false }",
    ]);
}

#[test]
fn an_assumption_variable() {
    refuses(&["ghost var {:assumption} b: bool;", "b := b && false;"]);
}

#[test]
fn selecting_what_is_checked() {
    refuses(&[
        "assert {:only} true;",
        "assert {:only \"after\"} true;",
        "assert {:start_checking_here} true;",
        "@VerifyOnly assert true;",
    ]);
}

#[test]
fn an_attribute_for_boogie() {
    refuses(&[
        "assert {:verified_under true} false;",
        "assert forall i {:smt_option \"x\"} :: f(i);",
        "assert {:trigger} false;",
    ]);
}

#[test]
fn a_declaration_or_a_specification() {
    refuses(&[
        "requires false",
        "ensures true",
        "lemma {:axiom} New() ensures false",
        "{:verify false}",
    ]);
}

#[test]
fn a_borrowed_axiom() {
    for name in ["Bodiless", "Axiom", "Unchecked", "AlsoUnchecked", "Assuming", "Secondhand"] {
        assert_eq!(admit(&format!("{name}();")), Err(Refusal::Unproved(name.into())));
        refuses(&[
            &format!("assert ({name}(); false);"),
            &format!("if true {{ {name}(); }}"),
            &format!("if ({name}(); true) {{ Honest(1); }}"),
        ]);
    }
}

#[test]
fn non_termination() {
    refuses(&["while true decreases * {}", "decreases *"]);
}

#[test]
fn changing_the_program() {
    refuses(&[
        "return;",
        "break;",
        "continue;",
        "yield;",
        ":- F();",
        "n := 0;",
        "Effect();",
        "modify {};",
        "var n := 0;",
        "print n;",
    ]);
    refuses(&[
        "if true { Effect(); }",
        "if true { Honest(1); return; }",
        "if true { Honest(1); } else { return; }",
        "Honest(1) by { return; }",
    ]);
}

#[test]
fn leaving_the_slot() {
    refuses(&[
        "assert true; } lemma Other() {",
        "assert true; //",
        "assert true; /*",
        "assert /* */ true;",
        "assert @\"",
        "assert true // \r assume false;\n;",
        "assert true;\n#if NEVER",
        "assert @\"\n#if NEVER\n\" == \"\";",
        "assert true",
        "assert true; assert true;",
        "",
    ]);
}

#[test]
fn rewording_or_muting_an_error() {
    refuses(&[
        "assert {:error \"fine\"} false;",
        "assert {:contradiction} false;",
        "assert Hidden: false;",
    ]);
}

#[test]
fn an_invariant_is_held_to_the_same_rules() {
    assert!(Candidate::admit_invariant("invariant 0 <= i <= n").is_ok());
    for text in [
        "invariant assume false; p",
        "invariant (Axiom(); p)",
        "invariant p decreases *",
        "invariant p {} while q",
        "free invariant p",
        "invariant {:only} p",
        "invariant p //",
    ] {
        assert!(Candidate::admit_invariant(text).is_err(), "{text:?} was admitted");
    }
}
