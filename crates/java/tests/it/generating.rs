use futures_util::FutureExt;
use laurel_core::repair::NoModel;
use laurel_java::{Annotator, Verdict};

use crate::project;

/// The clauses of the last method, and the text with all contracts in it.
pub(crate) fn annotate(text: &str) -> (Vec<String>, String) {
    let project = project(&[text]);
    let (mut annotator, mut last) = (Annotator::new(&project, true), Vec::new());
    for id in project.methods_in(0) {
        if !project.outline(id).is_specified {
            last = annotator.annotate(id, None::<&NoModel>).now_or_never().unwrap().clauses;
        }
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
        findings
            .iter()
            .all(|finding| finding.verdict == Verdict::Ok && finding.warnings.is_empty()),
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
        &[
            "ensures \\result == \\old(n);",
            "ensures \\old(n) + 2 <= Integer.MAX_VALUE ==> n == \\old(n) + 2;",
        ],
    );
    check(
        "int f(int x) { if (x < 0) return -x; return x; }",
        &[
            "ensures x < 0 && x != Integer.MIN_VALUE ==> \\result == -x;",
            "ensures x >= 0 ==> \\result == x;",
        ],
    );
    check("public String toString() { return \"A\" + n; }", &["ensures \\result != null;"]);
}

#[test]
fn nothing_is_promised_that_later_code_may_undo() {
    check("native void g(); void f() { n = 1; g(); }", &[]);
    check("int f(int k) { int s = 0; for (int i = 0; i < k; i++) s += i; return s; }", &[]);
    check("int f(int k) { while (k > 0) { if (k-- == 3) return 1; } return -1; }", &[]);
    check("double f(int i) { double d = i; return d / 2; }", &[]);
    check(
        "void f(A other) { n = 1; other.n = 2; }",
        &["requires other != null;", "ensures other.n == 2;"],
    );
    check("void f() { try { n = 1; return; } finally { n = 2; } }", &[]);
}

#[test]
fn arithmetic_is_claimed_only_where_it_cannot_overflow() {
    check("long f(int x) { long y = x; return y * x; }", &["ensures \\result == (long) x * x;"]);
    check(
        "void f(int i) { a[i] = 0; n = i + 1; }",
        &[
            "requires a != null;",
            "requires 0 <= i;",
            "requires i < a.length;",
            "ensures a[i] == 0;",
            "ensures n == i + 1;",
        ],
    );
    check(
        "int f(long x) { if (x < 0 || x > 9) throw new Error(); return (int) x; }",
        &["requires x >= 0;", "requires x <= 9;", "ensures \\result == x;"],
    );
    check("double f(double x) { return x; }", &["ensures Double.compare(\\result, x) == 0;"]);
    check("void f(double x) { if (x < 0) throw new Error(); }", &["requires !(x < 0);"]);
}

#[test]
fn the_guard_of_an_early_return_is_read_on_entry() {
    check(
        "boolean f() { if (n > 0) return false; n = 1; return true; }",
        &[
            "ensures \\old(n) > 0 ==> !\\result;",
            "ensures \\old(n) > 0 ==> n == \\old(n);",
            "ensures \\old(n) <= 0 ==> \\result;",
            "ensures \\old(n) <= 0 ==> n == 1;",
        ],
    );
}

#[test]
fn a_call_is_followed_only_if_no_subclass_can_replace_it() {
    check("int g() { return 1; } int f() { return g(); }", &[]);
    check("final int g() { return 1; } int f() { return g(); }", &["ensures \\result == 1;"]);
    check("int g() { return 1; } int f() { return new A().g(); }", &["ensures \\result == 1;"]);
    check("static class B extends A { int f() { return -1; } } int f() { return 1; }", &[]);
    check(
        "static class B extends A { A f() { return new B(); } } A f() { return this; }",
        &["ensures \\result != null;"],
    );
}

#[test]
fn the_first_use_of_a_class_may_run_its_initialisers() {
    let user = "static int s; static void f() { s = 0; B.g(); }";
    check(&format!("static class B {{ static int id = s++; static void g() {{ }} }} {user}"), &[]);
    check(&format!("enum B {{ ONE; B() {{ s++; }} static void g() {{ }} }} {user}"), &[]);
    check(
        &format!("static class B {{ static int id = 1; static void g() {{ }} }} {user}"),
        &["ensures s == 0;"],
    );
}

#[test]
fn what_may_be_null_is_marked_nullable_once() {
    let text = "class A {
        Object kept;
        final Object sure = new Object();
        abstract Object find(int key);
        Object or(Object given, String needed) { needed.length(); return given == null ? kept : given; }
        Object sure() { return sure; }
        static class B extends A {
            Object find(int key) { return null; }
        }
    }";
    let annotated = annotate(text).1;
    let marked = |declaration: &str| {
        let before = annotated[..annotated.rfind(declaration).unwrap()].trim_end();
        before.ends_with("//@ nullable") || before.ends_with("/*@ nullable @*/")
    };
    for declaration in
        ["Object kept", "abstract Object find", "Object or", "Object given", "Object find"]
    {
        assert!(marked(declaration), "{declaration} in {annotated}");
    }
    for declaration in ["final Object sure", "String needed", "Object sure()"] {
        assert!(!marked(declaration), "{declaration} in {annotated}");
    }
    assert_eq!(annotate(&annotated).1, annotated);
    let by_default = annotate(&format!("//@ nullable_by_default\n{text}")).1;
    assert_eq!(by_default.matches("nullable").count(), 1, "{by_default}");
}

/// What `tests/browser/java.spec.ts` expects to see in the page.
#[test]
fn the_example_is_mended_and_then_annotated() {
    let example = project(&[include_str!("../../../../static/contracts/Shelf.java")]);
    let annotated = annotate(&example.review().1.apply(&example)[0].text).1;
    assert!(annotated.contains("//@ requires room > 0;"));
    assert!(annotated.contains("//@ requires (0 <= place && place < count);"));
    let (findings, _) = project(&[&annotated]).review();
    assert!((10..100).contains(&findings.len()));
    assert!(findings.iter().all(|finding| finding.verdict == Verdict::Ok));
}

#[test]
fn contracts_are_written_on_lines_of_their_own_and_no_other_byte_changes() {
    let text = "\u{feff}public class É {\r\n\tprivate int n;\r\n\t/** Doc. */\r\n\t@Override\r\n\tpublic int hashCode() { return n; }\r\n}";
    let expected = text
        .replace("private", "//@ spec_public\r\n\tprivate")
        .replace("@Over", "//@ also\r\n\t//@ ensures \\result == n;\r\n\t@Over");
    assert_eq!(annotate(text).1, expected);
}
