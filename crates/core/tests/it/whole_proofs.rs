//! The gate for statements with others inside them, and for new lemmas.

use laurel_core::gate::{Addition, Candidate, Refusal};
use laurel_syntax::Program;

const DECLARATIONS: &str = "
    lemma Honest(n: int) ensures n == n {}
    lemma Bodiless() returns (r: int) ensures false
    lemma {:axiom} Axiom() ensures false
    ghost method Effect() returns (r: int) {}
    module Outer { lemma Step() {} }
    class Box { ghost var held: int ghost method Step() {} }";
const LEMMA: &str = "lemma Target(n: int, box: Box) returns (r: int) { ";
const METHOD: &str = "method Target(n: int, box: Box) returns (r: int) { ";

fn statement(header: &str, text: &str) -> Result<Candidate, Refusal> {
    let program =
        |added: &str| Program::new([&*format!("{header}{added} var own := n; }}{DECLARATIONS}")]);
    let addition = Addition { before: &program(""), after: &program(text), member: "Target" };
    addition.admit_statement(text, header.len())
}

fn lemma(text: &str) -> Result<Candidate, Refusal> {
    let program = |added: &str| Program::new([&*format!("{added} {LEMMA}}}{DECLARATIONS}")]);
    Addition { before: &program(""), after: &program(text), member: "Target" }.admit_lemma(text, 0)
}

#[test]
fn proof_text_is_admitted_at_any_depth() {
    for text in [
        "if n > 0 {\n  Honest(n);\n} else if x :| x > n {\n  assert x > n by {\n    reveal f();\n  }\n}",
        "match n {\n  case 0 =>\n  case _ =>\n    ghost var m := n - 1;\n}",
        "forall i | 0 <= i < n\n  ensures i < n\n{\n  Honest(i);\n}",
        "calc { n; { Honest(n); } n; }",
    ] {
        assert!(statement(LEMMA, text).is_ok() && statement(METHOD, text).is_ok(), "{text}");
    }
    let text = "lemma {:induction false} New(n: nat)\n  ensures n >= 0\n  decreases n\n{\n  New(n - 1);\n}";
    assert_eq!(lemma(text).unwrap().text(), text);
}

#[test]
fn only_a_lemma_may_set_its_results_or_have_a_variable_that_is_not_ghost() {
    for text in ["r := n;", "var m := n;"] {
        assert!(statement(LEMMA, text).is_ok(), "{text}");
        assert_eq!(statement(METHOD, text), Err(Refusal::NotProof), "{text}");
    }
}

#[test]
fn nothing_else_is_admitted_at_any_depth() {
    for inner in [
        "assume false;",
        "expect false;",
        "assert {:only} true;",
        "assert (Axiom(); false);",
        "Axiom();",
        "Missing();",
        "Effect();",
        "ghost var m := Effect();",
        "ghost var m := Bodiless();",
        "ghost var m := new Box;",
        "ghost var m :| assume false;",
        "ghost var m :- F();",
        "r := Bodiless();",
        "box.held := 1;",
        "ghost var Outer := box; Outer.Step();",
        "forall i: int ensures false",
        "forall i: int free ensures false {}",
        "while n > 0 invariant false",
        "opaque ensures false {}",
        "modify box;",
        "return;",
        "break;",
        "print n;",
        "assert true; // }",
        "assert @\"\n#if NEVER\n\" == \"\";",
    ] {
        for nest in [
            "if n > 0 { # }",
            "match n { case _ => # }",
            "calc { 1; { # } 1; }",
            "assert true by { # }",
        ] {
            let text = nest.replace('#', inner);
            assert!(statement(LEMMA, &text).is_err(), "{text:?} was admitted");
            let text = format!("lemma New(n: int, box: Box) returns (r: int) {{ {text} }}");
            assert!(lemma(&text).is_err(), "{text:?} was admitted");
        }
    }
}

#[test]
fn a_new_lemma_has_a_body_and_a_plain_header() {
    for text in [
        "lemma New() ensures false",
        "lemma {:axiom} New() ensures false {}",
        "lemma {:verify false} New() ensures false {}",
        "lemma {:induction false} {:verify false} New() ensures false {}",
        "lemma New() free ensures false {}",
        "lemma New() decreases * {}",
        "lemma New() ensures (Axiom(); false) {}",
        "least lemma New() ensures false {}",
        "method New() {}",
        "lemma New() {} lemma Other() ensures false",
    ] {
        assert!(lemma(text).is_err(), "{text:?} was admitted");
    }
}

#[test]
fn a_new_name_cannot_change_what_an_old_one_means() {
    assert_eq!(lemma("lemma Step() {}"), Err(Refusal::NameTaken("Step".into())));
    assert_eq!(statement(METHOD, "ghost var n := 0;"), Err(Refusal::NameTaken("n".into())));
}
