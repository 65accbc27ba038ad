use futures_util::FutureExt;
use laurel_core::repair::NoModel;
use laurel_java::{Annotator, Verdict};

use crate::project;

/// The clauses of the last method, and the text with all contracts in it.
pub(crate) fn annotate(text: &str) -> (Vec<String>, String) {
    let project = project(&[text]);
    let (mut annotator, mut last) = (Annotator::new(&project, true), Vec::new());
    for id in project.methods_in(0) {
        last = annotator.annotate(id, None::<&NoModel>).now_or_never().unwrap().clauses;
    }
    (last, annotator.edits.apply(&project).remove(0).text)
}

#[track_caller]
fn check(members: &str, expected: &[&str]) {
    let (clauses, annotated) =
        annotate(&format!("public class A {{ private int n; int[] a; {members} }}"));
    assert_eq!(clauses, expected);
    let (findings, _) = project(&[&annotated]).review();
    assert!(findings.len() >= clauses.len());
    assert!(
        findings.iter().all(|it| it.verdict == Verdict::Ok && it.warnings.is_empty()),
        "{findings:?}"
    );
}

#[test]
fn guards_dereferences_and_indices_are_preconditions() {
    check(
        "void f(int x) { if (x < 0 || x > 9) throw new Error(); }",
        &["requires x >= 0;", "requires x <= 9;"],
    );
    check(
        "void f(String s, int i) { s.charAt(i); }",
        &["requires s != null;", "requires 0 <= i;", "requires i < s.length();"],
    );
    check("void f(String s) { if (s != null) s.trim(); }", &[]);
    check(
        "final Object o; void g() { if (o == null) throw new Error(); } A() { o = make(); g(); }",
        &[],
    );
    check("void f(boolean b, int x) { if (b) { int y = 1 / x; } }", &["requires b ==> x != 0;"]);
    check(
        "static void has(Object o) { if (o == null) throw new Error(); } void f(String s) { has(s); }",
        &["requires s != null;"],
    );
    check("void f(String s) { try { s.trim(); } catch (Exception e) { } }", &[]);
}

#[test]
fn results_and_assignments_are_postconditions() {
    check("public int f() { return n; }", &["ensures \\result == n;"]);
    check(
        "public A f(int n) { this.n = n; return this; }",
        &["ensures \\result == this;", "ensures this.n == n;"],
    );
    check(
        "int f() { int was = n; n += 2; return was; }",
        &["ensures \\result == \\old(n);", "ensures n == \\old(n) + 2;"],
    );
    check(
        "int f(int x) { if (x < 0) return -x; return x; }",
        &["ensures x < 0 ==> \\result == -x;", "ensures x >= 0 ==> \\result == x;"],
    );
    check("public String toString() { return \"A\" + n; }", &["ensures \\result != null;"]);
}

#[test]
fn nothing_is_promised_that_later_code_may_undo() {
    check("native void g(); void f() { n = 1; g(); }", &[]);
    check("int f(int k) { int s = 0; for (int i = 0; i < k; i++) s += i; return s; }", &[]);
    check("int f(int k) { while (k > 0) { if (k-- == 3) return 1; } return 0; }", &[]);
    check("double f(int i) { double d = i; return d / 2; }", &[]);
    check("void f(A other) { n = 1; other.n = 2; }", &["requires other != null;"]);
    check("void f() { try { n = 1; return; } finally { n = 2; } }", &[]);
}

#[test]
fn contracts_are_written_on_lines_of_their_own_and_no_other_byte_changes() {
    let text = "\u{feff}public class É {\r\n\tprivate int n;\r\n\t/** Doc. */\r\n\t@Override\r\n\tpublic int hashCode() { return n; }\r\n}";
    let expected = text
        .replace("private", "//@ spec_public\r\n\tprivate")
        .replace("@Over", "//@ also\r\n\t//@ ensures \\result == n;\r\n\t@Over");
    assert_eq!(annotate(text).1, expected);
}
