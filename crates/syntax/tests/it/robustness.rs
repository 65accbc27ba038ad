//! No text makes the crate panic, loop or overflow the stack.

use laurel_syntax::{Program, Scope, lex};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const SAMPLE: &str = include_str!("../../../../static/library/sequences.dfy");

const PIECES: &str = "module import opened refines class extends datatype type const function lemma \
    method constructor requires ensures invariant if then else match case while for forall calc var \
    assert by reveal new set map seq old this A B x _ 0 1.5 'c' \"s\" \" /* // ( ) [ ] { } {: < > | . , \
    ; : :: := :| :- => -> == + - * ! @ # ` .. é \r";

/// Uses everything that can be asked of a text.
fn exercise(text: &str) {
    let tokens = lex(text);
    assert!(tokens.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start));
    let program = Program::new([text]);
    let uses = program.uses();
    assert!(program.files()[0].errors.iter().all(|error| text.get(error.span.range()).is_some()));
    for (id, decl) in program.decls().take(8) {
        assert!(
            uses.unused(id, laurel_syntax::Cut { shallow: true, ..Default::default() })
                .concat()
                .iter()
                .all(|span| text.get(span.range()).is_some())
        );
        uses.all(id);
        let Some(callable) = decl.callable() else { continue };
        let inside = callable.statements().flat_map(|statement| statement.expressions());
        for expr in callable.expressions().chain(inside).take(8) {
            let context = Scope::at(&program, id, expr.span.end.saturating_sub(1)).context;
            let _ = (context.type_of(expr), expr.to_string(), expr.free_names());
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

    #[test]
    fn any_characters(text in ".{0,80}") {
        exercise(&text);
    }

    #[test]
    fn any_tokens(
        opening in prop::sample::select(vec!["", "lemma L() {", "function F(x: A): B {", "module A {"]),
        pieces in prop::collection::vec(prop::sample::select(PIECES.split(' ').collect::<Vec<_>>()), 0..60),
    ) {
        exercise(&format!("{opening} {}", pieces.join(" ")));
    }

    #[test]
    fn a_real_program_with_a_piece_cut_out(start in 0..SAMPLE.len(), length in 0..200usize) {
        exercise(&[&SAMPLE[..start], &SAMPLE[SAMPLE.len().min(start + length)..]].concat());
    }
}

#[test]
fn definitions_that_go_round_in_circles() {
    exercise(
        "type A = B type B = seq<A> const c := d const d := c + c \
         module M refines N { import O = O } module N refines M {} trait T extends T {} \
         lemma L(a: A, t: T) ensures a == c && t.missing && M.O.x {}",
    );
}

#[test]
fn deep_nesting_is_an_error_not_a_crash() {
    let nest = |before: &str, open: &str, middle: &str, close: &str| {
        format!("{before}{}{middle}{}", open.repeat(20_000), close.repeat(20_000))
    };
    for text in [
        nest("function F(): int {", "(", "1", ")"),
        nest("function F(): int {", "1 + ", "1", ""),
        nest("function F(): int {", "a ==> ", "a", ""),
        nest("function F(): int {", "!", "a", ""),
        nest("function F(): int {", "", "a", "[0].b"),
        nest("function F(): int {", "var x := 1; ", "x", ""),
        nest("function F(): int {", "assert a by { assert ", "a", "; } a"),
        nest("function F(): int {", "L(); ", "1", ""),
        nest("lemma L() {", "if a {} else ", "{}", ""),
        nest("lemma L() {", "{", "", "}"),
        nest("lemma L() { match x case ", "A(", "_", ")"),
        nest("const c: ", "seq<", "int", ">"),
        nest("", "module M {", "", "}"),
    ] {
        assert!(!Program::new([text.as_str()]).files()[0].errors.is_empty(), "{}", &text[..40]);
        exercise(&text);
    }
}
