//! Tokens of Java, and of the JML in its annotation comments.

use laurel_syntax::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A name or a keyword. In JML it may begin with a backslash.
    Word,
    Number,
    Char,
    Text,
    Symbol,
    /// A quotation that is never closed, or a character that means nothing.
    Invalid,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub(crate) kind: Kind,
    pub(crate) span: Span,
}

/// `>` is always a token of its own, since it may close a list of types.
const JAVA_SYMBOLS: [&str; 20] = [
    "<<=", "...", "->", "::", "++", "--", "&&", "||", "==", "!=", "<=", "<<", "+=", "-=", "*=",
    "/=", "%=", "&=", "|=", "^=",
];
const JML_SYMBOLS: [&str; 8] = ["<=!=>", "<==>", "==>", "<==", "<:", "..", "{|", "|}"];

/// A file's tokens, and its `//@` and `/*@` comments.
pub(crate) fn java(text: &str) -> (Vec<Token>, Vec<Span>) {
    let (mut tokens, mut annotations, mut at) = (Vec::new(), Vec::new(), 0);
    while at < text.len() {
        let (kind, length) = next(&text[at..], false);
        let span = Span::new(at, at + length);
        match kind {
            Some(kind) => tokens.push(Token { kind, span }),
            None if opener(&text[span]).is_some() => annotations.push(span),
            None => {}
        }
        at = span.end;
    }
    (tokens, annotations)
}

/// The tokens in `span`, which may run over several annotation comments.
pub(crate) fn jml(text: &str, span: Span) -> Vec<Token> {
    let (mut tokens, mut at) = (Vec::new(), span.start);
    while at < span.end {
        let rest = &text[at..span.end];
        let marker = opener(rest).or(rest.starts_with("*/").then_some(2));
        let (kind, length) = match marker.or(rest.starts_with('@').then_some(1)) {
            Some(length) => (None, length),
            None => next(rest, true),
        };
        tokens.extend(kind.map(|kind| Token { kind, span: Span::new(at, at + length) }));
        at += length;
    }
    tokens
}

/// Whether a Unicode escape may end a comment or a literal, which Java sees and this lexer does not.
pub(crate) fn hides_code(text: &str) -> bool {
    const DELIMITERS: [&str; 7] = ["000a", "000d", "0022", "0027", "002a", "002f", "005c"];
    text.split("\\u").skip(1).any(|rest| {
        let digits = rest.trim_start_matches('u').get(..4).unwrap_or_default();
        DELIMITERS.contains(&digits.to_ascii_lowercase().as_str())
    })
}

fn opener(text: &str) -> Option<usize> {
    (text.starts_with("//@") || text.starts_with("/*@")).then_some(3)
}

/// The kind and length of what `rest` begins with. Blanks and comments have no kind.
fn next(rest: &str, is_jml: bool) -> (Option<Kind>, usize) {
    let first = rest.chars().next().expect("there is more text");
    let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$');
    let word = |from| rest[from..].find(|c| !is_word(c)).map_or(rest.len(), |length| from + length);
    let through = |from: usize, end: &str| {
        rest[from..].find(end).map_or(rest.len(), |length| from + length + end.len())
    };
    let is_fraction = first == '.' && rest[1..].starts_with(|c: char| c.is_ascii_digit());
    let (kind, length) = match first {
        _ if first.is_whitespace() || first == '\u{feff}' => return (None, first.len_utf8()),
        _ if rest.starts_with("//") => return (None, line(rest).len()),
        _ if rest.starts_with("/*") => return (None, through(2, "*/")),
        _ if rest.starts_with("\"\"\"") => (Kind::Text, through(3, "\"\"\"")),
        '"' | '\'' => quotation(rest, first),
        _ if first.is_ascii_digit() || is_fraction => (Kind::Number, number(rest)),
        '\\' if is_jml => (Kind::Word, word(1)),
        _ if is_word(first) => (Kind::Word, word(0)),
        _ if first.is_ascii_punctuation() && !"#`\\".contains(first) => {
            let extra: &[&str] = if is_jml { &JML_SYMBOLS } else { &[] };
            let longer =
                extra.iter().chain(&JAVA_SYMBOLS).find(|symbol| rest.starts_with(**symbol));
            (Kind::Symbol, longer.map_or(1, |symbol| symbol.len()))
        }
        _ => (Kind::Invalid, first.len_utf8()),
    };
    (Some(kind), length)
}

fn line(rest: &str) -> &str {
    &rest[..rest.find(['\r', '\n']).unwrap_or(rest.len())]
}

fn quotation(rest: &str, quote: char) -> (Kind, usize) {
    let mut characters = rest.char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        match character {
            '\r' | '\n' => break,
            '\\' => drop(characters.next()),
            _ if character != quote => {}
            '"' => return (Kind::Text, at + 1),
            _ if rest[1..at].chars().count() == 1 || rest[1..].starts_with('\\') => {
                return (Kind::Char, at + 1);
            }
            _ => return (Kind::Invalid, at + 1),
        }
    }
    (Kind::Invalid, line(rest).len())
}

fn number(rest: &str) -> usize {
    let bytes = rest.as_bytes();
    let is_hex = bytes.get(1).is_some_and(|second| second.eq_ignore_ascii_case(&b'x'));
    let continues = |at: usize| match bytes[at] {
        b'.' => bytes.get(at + 1) != Some(&b'.'),
        b'+' | b'-' => bytes[at - 1].eq_ignore_ascii_case(if is_hex { &b'p' } else { &b'e' }),
        other => other.is_ascii_alphanumeric() || other == b'_',
    };
    (1..bytes.len()).find(|at| !continues(*at)).unwrap_or(bytes.len())
}
