//! Attributes, found among the tokens: the tree leaves some out, and text that does not parse must
//! not hide one.

use crate::{Span, Token};

/// `{:name arguments}` or `@Name(arguments)`. The label of `old@L(x)` looks the same, and is
/// included.
#[derive(Clone, Debug)]
pub struct WrittenAttribute<'a> {
    pub name: &'a str,
    /// The first few of its tokens.
    pub arguments: Vec<&'a str>,
    /// Whether it is written with `@`, before the keyword of its declaration.
    pub leads: bool,
    /// The whole attribute, or its opening if it is never closed.
    pub span: Span,
}

/// No attribute whose arguments matter here has more tokens than this.
const LONGEST: usize = 8;

pub fn written_attributes<'a>(text: &'a str, tokens: &[Token]) -> Vec<WrittenAttribute<'a>> {
    let word = |index: usize| tokens.get(index).map_or("", |token| &text[token.span]);
    let mut found: Vec<WrittenAttribute<'a>> = Vec::new();
    // For each open bracket, the attribute that it belongs to.
    let mut open: Vec<Option<usize>> = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let (first, closer) = match word(at) {
            "{:" => {
                open.push(Some(found.len()));
                (at + 2, "}")
            }
            "@" if word(at + 2) == "(" => (at + 3, ")"),
            "@" => (at + 2, word(at + 2)),
            "(" | "{" => {
                let follows_name = word(at) == "(" && at >= 2 && word(at - 2) == "@";
                open.push(if follows_name { Some(found.len() - 1) } else { None });
                continue;
            }
            ")" | "}" => {
                if let Some(Some(attribute)) = open.pop() {
                    found[attribute].span.end = token.span.end;
                }
                continue;
            }
            _ => continue,
        };
        let arguments = (first..first + LONGEST).map(word).take_while(|&word| word != closer);
        found.push(WrittenAttribute {
            name: word(at + 1),
            arguments: arguments.collect(),
            leads: word(at) == "@",
            span: token.span.to(tokens.get(at + 1).unwrap_or(token).span),
        });
    }
    found
}
