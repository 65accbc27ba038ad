use laurel_syntax::ast::{Item, StmtKind};
use laurel_syntax::{Expr, Substitution, outline, parse, parse_expression, parse_statement};

#[track_caller]
fn prints_as(text: &str, expected: &str) {
    assert_eq!(parse_expression(text).unwrap().to_string(), expected);
}

fn names(text: &str) -> Vec<String> {
    outline(&parse(text)).into_iter().map(|declaration| declaration.name).collect()
}

#[test]
fn precedence_decides_the_parentheses() {
    prints_as("((a + b) * c) - (d - e)", "(a + b) * c - (d - e)");
    prints_as("(a ==> (b ==> c)) <==> ((d && e) || f)", "a ==> b ==> c <==> (d && e) || f");
    prints_as("&& (0 <= i < n) && !(p(i))", "0 <= i < n && !p(i)");
    prints_as("(if a then b else c) + (x as int)", "(if a then b else c) + x as int");
}

#[test]
fn tokens_with_two_meanings() {
    prints_as("|s| + |set x <- t | x > 0| + (a | b)", "|s| + |(set x | x in t && x > 0)| + a | b");
    prints_as("f<int>(a < b, c > d) << 2", "f(a < b, c > d) << 2");
    prints_as("x as int < y", "x as int < y");
    prints_as("s !! t && x !in s", "s !! t && x !in s");
    prints_as(
        "Map((a, b) => a, x requires x > 0 => x)",
        "Map((a, b) => a, (x) requires x > 0 => x)",
    );
}

#[test]
fn a_semicolon_can_stand_inside_an_expression() {
    let statement =
        parse_statement("assert var n := |s|; assert n >= 0; (L(n); n + 1 > 0);").unwrap();
    assert!(matches!(statement.kind, StmtKind::Assert(_)));
    assert_eq!(statement.children().len(), 2);
}

#[test]
fn the_first_brace_need_not_be_the_body() {
    let file = parse(
        "lemma L(d: D) requires {1} == {1} ensures match d { case A => true } { assert true; }",
    );
    let callable = file.items[0].callable().unwrap();
    assert_eq!(
        (file.errors.len(), callable.clauses.len(), callable.statements().count()),
        (0, 2, 1)
    );
}

#[test]
fn dafny_2_is_read_too() {
    let text =
        "function method F(x: int): int requires x > 0; { x } inductive lemma L() ensures true; {}";
    assert_eq!((parse(text).errors, names(text)), (vec![], vec!["F".into(), "L".into()]));
}

#[test]
fn the_outline_has_qualified_names() {
    let text = "module A.B { import C class K { constructor () {} const c := 1 } lemma L() {} }";
    assert_eq!(names(text), ["A.B.K", "A.B.K._ctor", "A.B.K.c", "A.B.L"]);
}

#[test]
fn an_error_names_its_cause_and_spares_what_follows() {
    for (broken, message) in [
        ("lemma A() { assert 1 + ; }", "expected an expression, found `;`"),
        ("lemma A() { if x {", "expected `}`, found `lemma`"),
        ("lemma A() { var s := \"open\n; }", "expected an expression, found an unclosed string"),
        ("lemma A() {} ≤", "expected a declaration, found `≤`"),
    ] {
        let text = format!("{broken}\nlemma B() {{}}");
        assert_eq!(parse(&text).errors[0].message, message);
        assert_eq!(names(&text), ["A", "B"]);
    }
}

#[test]
fn substitution_captures_nothing() {
    let with = Substitution::from([("n".to_owned(), parse_expression("i + 1").unwrap())]);
    let claim = parse_expression("n > 0 && (forall i :: i < n) && (exists n :: n > 0)").unwrap();
    assert_eq!(
        claim.substitute(&with).to_string(),
        "i + 1 > 0 && (forall i' :: i' < i + 1) && (exists n :: n > 0)"
    );
}

#[test]
#[expect(clippy::disallowed_methods, reason = "the library is too large to keep in the repository")]
fn the_standard_library_parses_and_prints_back_needs_dafny_4() {
    fn clauses<'a>(items: &'a [Item], found: &mut Vec<&'a Expr>) {
        for item in items {
            found.extend(item.callable().into_iter().flat_map(|callable| callable.expressions()));
            clauses(&item.members, found);
        }
    }
    let path = std::env::var("LAUREL_TEST_STDLIB").expect("run `cargo xtask test`");
    let file = parse(&std::fs::read_to_string(path).unwrap());
    assert_eq!(file.errors, []);
    let mut found = Vec::new();
    clauses(&file.items, &mut found);
    assert!(found.len() > 2000, "only {} expressions", found.len());
    let is_printed_whole = |expr: &&Expr| {
        use laurel_syntax::ExprKind::{Other, Proof};
        !expr.descendants().any(|part| matches!(part.kind(), Other(_) | Proof(..)))
    };
    for expr in found.into_iter().filter(is_printed_whole) {
        assert!(parse_expression(&expr.to_string()).as_ref() == Ok(expr), "{expr}");
    }
}
