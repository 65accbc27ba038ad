//! What an untrusted program may and may not be.

use laurel_core::verify::{Query, VerifierError};
use laurel_proxy::dafny::{Checker, Config, Limits, Trust};

use crate::support::*;

fn untrusted(limits: Limits) -> Checker {
    let trust = Trust::Untrusted { sandbox: false };
    Checker::new(dafny(BEST), Config { trust, limits, ..Config::untrusted() }).unwrap()
}

#[track_caller]
fn assert_refused(checker: &Checker, query: &Query, words: &str) {
    match checker.admit(query) {
        Err(VerifierError::Refused(message)) => assert!(message.contains(words), "{message}"),
        other => panic!("{other:?} for {query:?}"),
    }
}

#[test]
fn course_material_is_admitted() {
    let checker = untrusted(Limits::default());
    let text = r#"include "../lib/./b.dfy"
        /*
        # Exercise 1
        include "/in/a/comment.dfy" {:smt_option}
        */
        module {:options "/functionSyntax:4"} M {
          lemma {:verify true} {:induction false} {:timeLimit 20} {:rlimit 5000} A() {}
          @IsolateAssertions @ResourceLimit("1e6") lemma B() {}
          method {:vcs_split_on_every_assert} C() { label Start: assert old@Start(1) == 1; }
          lemma D() { assert forall x: int {:trigger x + 1} {:nowarn} :: true; }
        }"#;
    assert_eq!(checker.admit(&program(&[("week 1/é.dfy", text), ("lib/b.dfy", "")])), Ok(()));
}

#[test]
fn a_program_cannot_reach_other_files_or_raise_its_limits() {
    let checker = untrusted(Limits::default());
    let cases = [
        ("\ninclude \"absent.dfy\"", "main.dfy, line 2: include \"absent.dfy\" names none"),
        ("include \"/main.dfy\"", "names none"),
        ("include \"../main.dfy\"", "names none"),
        ("include /* */ @\"main.dfy\"", "names none"),
        ("/*\n #if X\n*/", "line 2: lines such as #if"),
        ("// x\r\u{200b}#e\u{ad}lse", "#if"),
        ("lemma {:timeLimit 0} L() {}", "{:timeLimit} must be a number"),
        ("lemma {:timeLimit 31} L() {}", "no more than 30 seconds"),
        ("lemma {:timeLimit 1 + 99} L() {}", "{:timeLimit}"),
        ("lemma {:rlimit 1_000_000} L() {}", "resource units"),
        ("@ResourceLimit(\"4e9\") lemma L() {}", "@ResourceLimit"),
        ("@TimeLimitMultiplier(9) lemma L() {}", "raises the time limit"),
        ("lemma {: /* */ smt_option \"a\", \"b\"} L() {}", "{:smt_option} is not accepted"),
        ("module {:options \"@list.txt\"} M {}", "only choose the syntax"),
    ];
    for (text, words) in cases {
        assert_refused(&checker, &query(text), words);
    }
}

#[test]
fn file_names_are_plain() {
    let checker = untrusted(Limits::default());
    for name in ["../a.dfy", "/a.dfy", "a\\b.dfy", "C:a.dfy", "a\n.dfy", "dfyconfig.toml/a.dfy"] {
        assert_refused(&checker, &program(&[(name, "")]), "not a plain relative path");
    }
    assert_refused(&checker, &program(&[("dfyconfig.toml", "")]), "ends in .dfy");
    assert_refused(&checker, &program(&[("a.dfy", ""), ("a.dfy", "")]), "Two files");
    assert_refused(&checker, &program(&[("a.dfy", ""), ("a.dfy/b.dfy", "")]), "and a folder");
    assert_refused(&checker, &program(&[]), "no file");
}

#[tokio::test]
async fn past_a_limit_dafny_is_not_started() {
    let limits = Limits { source_bytes: 50, files: 1, nesting: 3, members: 1, ..Limits::default() };
    let checker = untrusted(limits);
    assert_refused(&checker, &query(&" ".repeat(51)), "51 bytes, and the limit is 50");
    assert_refused(&checker, &program(&[("a.dfy", ""), ("b.dfy", "")]), "2 files");
    assert_refused(&checker, &only(&query(TRUE), &["A", "B"]), "2 members");
    let deep = query("const c := ([{(1)}])");
    assert_refused(&checker, &deep, "nest deeper than the limit of 3");
    assert_eq!(checker.run(&deep, |_| {}).await.map(drop), checker.admit(&deep));
    assert_eq!(checker.stats(), Default::default());
}
