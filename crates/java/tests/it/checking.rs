use laurel_java::FlawClass::{self, *};
use laurel_java::{Finding, Verdict};

use crate::project;

const OTHER: &str =
    "package shop; public class Till { public int cash; int drawer; private int key; }";

/// The verdict on `clause`, where it stands ahead of `header`.
fn review(clause: &str, header: &str) -> Finding {
    let text = format!(
        "package shop; import java.util.*; import org.elsewhere.Widget;
        public class Basket<T extends Comparable<T>> {{
          public static final int MOST = 9;
          public enum Size {{ SMALL, LARGE }}
          private int secret;
          private /*@ spec_public @*/ List<T> items;
          //@ public ghost int steps;
          //@ model public int twice(int n) {{ assume n > 0; return 2 * n; }}
          public /*@ pure @*/ int getCount() {{ return 0; }}
          public int next() {{ return secret++; }}
          //@ {clause}
          {header} {{ throw null; }}
        }}"
    );
    let (mut findings, _) = project(&[&text, OTHER]).review();
    assert_eq!(findings.len(), 1, "{clause}");
    findings.remove(0)
}

const HEADER: &str = "public int find(T item, int[] at, String name, Till till, Widget widget, Map<String, Integer> map)";

#[test]
fn well_formed_clauses_pass() {
    for clause in [
        "requires item != null && items.get(0).compareTo(item) > 0;",
        "requires 0 <= at[0] < MOST ==> name.charAt(0) == 'a';",
        "requires \\forall int i, j; 0 <= i && i < j; at[i] <= at[j];",
        "requires (\\exists Size s; ; s != Size.SMALL) <==> widget == null;",
        "requires \\nonnullelements(Size.values()) || map.get(name) >> 1 >= till.cash;",
        "ensures \\result == \\old(getCount()) + (\\sum int i; 0 <= i < at.length; at[i]) + twice(steps);",
        "ensures (long) \\result <= Math.max(1L, java.lang.Integer.MAX_VALUE); // why",
    ] {
        let Finding { verdict, reason, warnings, .. } = review(clause, HEADER);
        assert_eq!((verdict, warnings), (Verdict::Ok, vec![]), "{clause} {reason}");
    }
}

#[test]
fn each_error_has_its_class_and_any_fix() {
    let cases: [(&str, FlawClass, &str); 16] = [
        ("requires name.equals(\"a;", OmittedSymbol, "Write `requires name.equals(\"a\");`"),
        ("requires (at.length > 0;", OmittedSymbol, "Write `requires (at.length > 0);`"),
        ("requires at.length > ;", Syntax, ""),
        ("requires secret > 0;", Visibility, "Declare what it names `spec_public`."),
        ("requires till.drawer > 0;", Visibility, "Declare what it names `spec_public`."),
        ("requires count() > 0;", InventedName, "Write `requires getCount() > 0;`"),
        ("requires name.length > 0;", InventedName, "Write `requires name.length() > 0;`"),
        ("ensures result > 0;", InventedName, "Write `ensures \\result > 0;`"),
        ("requires nowhere != null;", InventedName, ""),
        ("ensures \\result != null;", MismatchedTypes, ""),
        ("ensures name;", MismatchedTypes, ""),
        ("ensures name.charAt(name) == 0;", MismatchedTypes, ""),
        ("requires \\result > 0;", MisusedResult, ""),
        ("requires \\old(MOST) > 0;", Misplaced, ""),
        ("requires (\\forall int name; true);", Misplaced, ""),
        ("ensures till.cash = 0;", Impurity, ""),
    ];
    for (clause, class, fix) in cases {
        let found = review(clause, HEADER);
        assert_eq!((found.verdict, found.class), (Verdict::Error, Some(class)), "{clause}");
        assert_eq!(found.fixes.join(" "), fix, "{clause}");
    }
    assert_eq!(review("ensures \\result;", "void f()").class, Some(MisusedResult));
    assert_eq!(review("ensures getCount() > 0;", "static void f()").class, Some(Misplaced));
    assert_eq!(review("ensures secret > 0;", "private void f()").verdict, Verdict::Ok);
}

#[test]
fn a_bracket_or_a_quote_is_added_only_where_its_place_is_sure() {
    for (clause, mended) in [
        ("ensures \\old(steps + 1 == steps;", "ensures \\old(steps + 1) == steps;"),
        ("ensures \\old(steps < steps;", "ensures \\old(steps) < steps;"),
        ("ensures steps == \\old(steps + 1;", "ensures steps == \\old(steps + 1);"),
        ("ensures at[0 == \\result;", "ensures at[0] == \\result;"),
        ("ensures \\old(at[0 == \\result;", ""),
        ("requires Math.abs(steps > 0;", "requires Math.abs(steps) > 0;"),
        ("requires name.equals(\"a) && steps > 0;", "requires name.equals(\"a\") && steps > 0;"),
        ("requires name.isEmpty( || steps > 0;", "requires name.isEmpty() || steps > 0;"),
        ("requires steps > 0);", "requires (steps > 0);"),
        ("ensures \\old(steps + MOST == steps;", ""),
        ("ensures \\result == \\old(steps + at[0];", ""),
        ("requires (steps + 1 * 2 > 0;", ""),
        ("requires steps > 0 || steps < 9) && name != null;", ""),
        ("requires !(steps > 0 && name == null;", ""),
    ] {
        let found = review(clause, HEADER);
        assert_eq!(found.class, Some(OmittedSymbol), "{clause}");
        let fix = found.fixes.first().map_or("", |fix| &fix["Write `".len()..fix.len() - 1]);
        assert_eq!(fix, mended, "{clause}");
    }
}

#[test]
fn a_misspelt_word_of_jml_is_mended() {
    for word in ["\\reslt", "\\Result", "\\RESULT", "\\reuslt", "\\results", "\\return"] {
        let found = review(&format!("ensures {word} > 0;"), HEADER);
        assert_eq!(found.class, Some(MisusedResult), "{word}");
        assert_eq!(found.fixes, ["Write `ensures \\result > 0;`"], "{word}");
    }
    assert_eq!(
        review("ensures \\Old(steps) > 0;", HEADER).fixes,
        ["Write `ensures \\old(steps) > 0;`"]
    );
    assert_eq!(
        review("requires (\\foral int i; i > 0);", HEADER).fixes,
        ["Write `requires (\\forall int i; i > 0);`"]
    );
    assert!(review("ensures \\unheard > 0;", HEADER).fixes.is_empty());
    assert_eq!(review("ensures \\old(\\result) > 0;", HEADER).class, Some(MisusedResult));
}

#[test]
fn a_type_from_outside_is_no_error() {
    for clause in [
        "requires widget.ready();",
        "requires Gadget.ON;",
        "requires items.stream().allMatch(x -> x != null);",
    ] {
        assert_eq!(review(clause, HEADER).verdict, Verdict::Unknown, "{clause}");
    }
    let heir = "class A extends Widget {\n //@ requires inherited > 0;\n void f() {} }";
    assert_eq!(project(&[heir]).review().0[0].verdict, Verdict::Unknown);
}

#[test]
fn what_openjml_only_warns_of_is_a_warning() {
    for (clause, header, word) in [
        ("requires next() > 0;", HEADER, "`pure`"),
        ("requires MOST > 0", HEADER, "`;`"),
        ("ensures true;", "public String toString()", "should begin with `also`"),
        ("also ensures true;", HEADER, "should not begin with `also`"),
    ] {
        let found = review(clause, header);
        assert!(found.verdict == Verdict::Ok && found.warnings[0].contains(word), "{found:?}");
    }
}

#[test]
fn one_bad_clause_spoils_no_other_and_the_fixes_mend_it() {
    let text = "\u{feff}public class Café {\r\n\tprivate int größe;\r\n\t/*@ requires (größe > 0\r\n\t  @ ensures \\result\r\n\t  @   != null;\r\n\t  @*/\r\n\tpublic String toString() { return \"\"; }\r\n}\r\n";
    let broken = project(&[text]);
    let (findings, fixes) = broken.review();
    assert!(
        findings
            .iter()
            .map(|finding| (finding.line, finding.verdict))
            .eq([(3, Verdict::Error), (4, Verdict::Ok)])
    );
    let fixed = fixes.apply(&broken).remove(0).text;
    let expected = text
        .replace("private", "//@ spec_public\r\n\tprivate")
        .replace("requires (größe > 0", "also requires (größe > 0);");
    assert_eq!(fixed, expected);
    assert!(
        project(&[&fixed])
            .review()
            .0
            .iter()
            .all(|finding| finding.verdict == Verdict::Ok && finding.warnings.is_empty())
    );
}

#[test]
fn a_missing_semicolon_is_an_error_where_another_clause_follows() {
    let text = "class A {\n//@ requires x > 0\n//@ requires x < 9\nvoid f(int x) {} }";
    let (findings, _) = project(&[text]).review();
    assert!(findings.iter().map(|finding| finding.verdict).eq([Verdict::Error, Verdict::Ok]));
}

#[test]
fn every_kind_of_method_is_found() {
    let text = "sealed interface S permits R { default <T> T id(T t) { return t; } }
        record R(int x) implements S { R { } }
        enum E { A { int f() { return switch (1) { case 1 -> 2; default -> { yield 3; } }; } }; int f() { return 0; } }
        @interface N { int value() default 1; }
        class C { Object o = new Object() { public int hashCode() { return 1; } };
          void g(int... all) { class L { void h() {} } Runnable r = () -> {}; } }";
    let project = project(&[text]);
    assert_eq!(project.syntax_error(0), None);
    let titles: Vec<String> =
        project.methods_in(0).into_iter().map(|id| project.title(id)).collect();
    assert_eq!(
        titles,
        [
            "S.id(T)",
            "R.R()",
            "E.new E.f()",
            "E.f()",
            "N.value()",
            "C.new Object.hashCode()",
            "C.g(int[])",
            "C.L.h()"
        ]
    );
}
