//! Attributes, found among the tokens so that text which does not parse cannot hide one.

use laurel_syntax::{Span, Token};

/// `{:name arguments}` or `@Name(arguments)`. The label of `old@L(x)` looks the same, and is
/// included.
pub(super) struct Attribute<'a> {
    pub(super) name: &'a str,
    pub(super) arguments: Vec<&'a str>,
    /// Whether it is written with `@`, before the keyword of its declaration.
    pub(super) leads: bool,
    pub(super) span: Span,
}

/// No attribute whose arguments matter here has more tokens than this.
const LONGEST: usize = 8;

pub(super) fn attributes<'a>(text: &'a str, tokens: &[Token]) -> Vec<Attribute<'a>> {
    let word = |index: usize| tokens.get(index).map_or("", |token| &text[token.span]);
    let mut found = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let (first, closer) = match word(at) {
            "{:" => (at + 2, "}"),
            "@" if word(at + 2) == "(" => (at + 3, ")"),
            "@" => (at + 2, word(at + 2)),
            _ => continue,
        };
        let arguments = (first..first + LONGEST).map(word).take_while(|&word| word != closer);
        found.push(Attribute {
            name: word(at + 1),
            arguments: arguments.collect(),
            leads: word(at) == "@",
            span: token.span,
        });
    }
    found
}
