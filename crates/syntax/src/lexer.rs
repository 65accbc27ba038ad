//! Splits Dafny text into tokens. White space and comments yield none.

use crate::Span;
use crate::preprocess::blank_unread_lines;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TokenKind {
    Ident,
    /// A word that is reserved in every Dafny 4. Words such as `opaque` and `reveal` are `Ident`.
    Keyword,
    Int,
    Real,
    Char,
    Str,
    Symbol,
    /// A character that starts no token, or a string or comment that is never closed.
    Invalid,
}

/// Lexes any text. A leading byte order mark is skipped, and so are the lines that `#if` leaves out.
pub fn lex(text: &str) -> Vec<Token> {
    let text = &*blank_unread_lines(text);
    let mut tokens: Vec<Token> = Vec::new();
    let mut at = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
    while at < text.len() {
        let after_dot = tokens.last().is_some_and(|last| &text[last.span] == ".");
        let (kind, length) = scan(&text[at..], after_dot);
        tokens.extend(kind.map(|kind| Token { kind, span: Span::new(at, at + length) }));
        at += length;
    }
    tokens
}

/// The kind and length of what `rest` starts with; the kind is `None` for white space and comments.
fn scan(rest: &str, after_dot: bool) -> (Option<TokenKind>, usize) {
    let closed = |kind, length: Result<usize, usize>| match length {
        Ok(length) => (kind, length),
        Err(length) => (Some(TokenKind::Invalid), length),
    };
    match rest.as_bytes() {
        [b' ' | b'\t' | b'\r' | b'\n', ..] => (None, 1),
        [b'/', b'/', ..] => (None, line_length(rest)),
        [b'/', b'*', ..] => closed(None, block_comment(rest)),
        [b'"', ..] => closed(Some(TokenKind::Str), string(rest)),
        [b'@', b'"', ..] => closed(Some(TokenKind::Str), verbatim_string(rest)),
        [b'0'..=b'9', ..] => number(rest, after_dot),
        [first, ..] if is_word_byte(*first) => word_or_char(rest),
        _ => symbol(rest),
    }
}

fn line_length(rest: &str) -> usize {
    rest.find(['\r', '\n']).unwrap_or(rest.len())
}

fn block_comment(rest: &str) -> Result<usize, usize> {
    let (mut depth, mut at) = (0, 0);
    while at < rest.len() {
        match rest.as_bytes()[at..] {
            [b'/', b'*', ..] => (depth, at) = (depth + 1, at + 2),
            [b'*', b'/', ..] if depth == 1 => return Ok(at + 2),
            [b'*', b'/', ..] => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    Err(rest.len())
}

fn string(rest: &str) -> Result<usize, usize> {
    let mut escaped = false;
    for (at, byte) in rest.bytes().enumerate().skip(1) {
        match byte {
            b'\r' | b'\n' => return Err(at),
            b'"' if !escaped => return Ok(at + 1),
            _ => escaped = byte == b'\\' && !escaped,
        }
    }
    Err(rest.len())
}

fn verbatim_string(rest: &str) -> Result<usize, usize> {
    let mut at = 2;
    loop {
        at += rest[at..].find('"').ok_or(rest.len())? + 1;
        if !rest[at..].starts_with('"') {
            return Ok(at);
        }
        at += 1;
    }
}

/// After a dot, digits select a tuple's component, so `t.0.1` holds no real.
fn number(rest: &str, after_dot: bool) -> (Option<TokenKind>, usize) {
    let bytes = rest.as_bytes();
    let run = |from: usize, digit: fn(&u8) -> bool| {
        from + bytes[from..].iter().take_while(|&byte| digit(byte) || *byte == b'_').count()
    };
    if let [b'0', b'x', digit, ..] = bytes
        && digit.is_ascii_hexdigit()
    {
        return (Some(TokenKind::Int), run(2, u8::is_ascii_hexdigit));
    }
    let whole = run(0, u8::is_ascii_digit);
    if after_dot {
        return (Some(TokenKind::Int), whole);
    }
    let fraction = match bytes[whole..] {
        [b'.', b'0'..=b'9', ..] => run(whole + 1, u8::is_ascii_digit),
        _ => whole,
    };
    let end = match bytes[fraction..] {
        [b'e', b'0'..=b'9', ..] | [b'e', b'-', b'0'..=b'9', ..] => {
            run(fraction + 2, u8::is_ascii_digit)
        }
        _ => fraction,
    };
    (Some(if end == whole { TokenKind::Int } else { TokenKind::Real }), end)
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'\'' | b'?')
}

/// `'a'` is a character but `'a'b` is a name: the longer reading wins.
fn word_or_char(rest: &str) -> (Option<TokenKind>, usize) {
    let word = rest.bytes().take_while(|&byte| is_word_byte(byte)).count();
    match char_literal(rest) {
        Some(length) if length >= word => (Some(TokenKind::Char), length),
        _ if is_keyword(&rest[..word]) => (Some(TokenKind::Keyword), word),
        _ => (Some(TokenKind::Ident), word),
    }
}

fn char_literal(rest: &str) -> Option<usize> {
    let inside = rest.strip_prefix('\'')?;
    let length = match inside.as_bytes() {
        [b'\\', b'u', ..] => 6,
        [b'\\', b'U', b'{', digits @ ..] => 4 + digits.iter().take(16).position(|&b| b == b'}')?,
        [b'\\', ..] => 2,
        [b'\'' | b'\r' | b'\n', ..] => return None,
        _ => inside.chars().next()?.len_utf8(),
    };
    inside.get(length..)?.starts_with('\'').then_some(length + 2)
}

fn symbol(rest: &str) -> (Option<TokenKind>, usize) {
    const LONGEST_FIRST: [&str; 20] = [
        "<==>", "==>", "<==", "-->", "...", "::", ":=", ":|", ":-", "..", "=>", "->", "~>", "==",
        "!=", "<=", ">=", "&&", "||", "{:",
    ];
    let not_in = rest
        .strip_prefix("!in")
        .is_some_and(|after| !after.bytes().next().is_some_and(is_word_byte));
    if not_in {
        return (Some(TokenKind::Symbol), 3);
    }
    if let Some(symbol) = LONGEST_FIRST.iter().find(|symbol| rest.starts_with(**symbol)) {
        return (Some(TokenKind::Symbol), symbol.len());
    }
    let first = rest.chars().next().unwrap_or_default();
    let known = "()[]{}<>=+-*/%&|^!.,;:@#`".contains(first);
    (Some(if known { TokenKind::Symbol } else { TokenKind::Invalid }), first.len_utf8())
}

fn is_keyword(word: &str) -> bool {
    #[rustfmt::skip]
    const SORTED: &[&str] = &[
        "ORDINAL", "abstract", "allocated", "as", "assert", "assume", "bool", "break", "by", "calc",
        "case", "char", "class", "codatatype", "colemma", "const", "constructor", "continue",
        "copredicate", "datatype", "decreases", "else", "ensures", "exists", "expect", "export",
        "extends", "false", "for", "forall", "fresh", "function", "ghost", "if", "imap", "import",
        "in", "include", "inductive", "int", "invariant", "is", "iset", "iterator", "label", "lemma",
        "map", "match", "method", "modifies", "modify", "module", "multiset", "nameonly", "nat",
        "new", "newtype", "null", "object", "object?", "old", "opened", "predicate", "print",
        "provides", "reads", "real", "refines", "requires", "return", "returns", "reveals", "seq",
        "set", "static", "string", "then", "this", "trait", "true", "twostate", "type", "unchanged",
        "var", "while", "witness", "yield", "yields",
    ];
    let numeral = |digits: &str| {
        digits.starts_with(|c| c != '0') && digits.bytes().all(|byte| byte.is_ascii_digit())
    };
    let rank = word.strip_prefix("array").map(|rank| rank.strip_suffix('?').unwrap_or(rank));
    SORTED.binary_search(&word).is_ok()
        || rank.is_some_and(|rank| rank.is_empty() || (rank != "1" && numeral(rank)))
        || word.strip_prefix("bv").is_some_and(|width| width == "0" || numeral(width))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(text: &str, expected: &str) {
        let tokens =
            lex(text).into_iter().map(|token| format!("{:?}({})", token.kind, &text[token.span]));
        assert_eq!(tokens.collect::<Vec<_>>().join(" "), expected);
    }

    #[test]
    fn quotes_start_names_as_well_as_characters() {
        check("x' 'a 'a' 'a'b Cons?", "Ident(x') Ident('a) Char('a') Ident('a'b) Ident(Cons?)");
        check(
            r#"'\'' '"' '{' '😀' '\U{1F600}'"#,
            r#"Char('\'') Char('"') Char('{') Char('😀') Char('\U{1F600}')"#,
        );
    }

    #[test]
    fn comments_nest_and_a_lone_carriage_return_ends_a_line() {
        check("\u{feff}a /* é /* \" */ */ b // c\rd", "Ident(a) Ident(b) Ident(d)");
        check("a /* /* */", "Ident(a) Invalid(/* /* */)");
    }

    #[test]
    fn the_preprocessor_comes_before_comments() {
        check("#if X\n/*\n#endif\na\n #if X\r*/\r#endif", "Ident(a)");
        check("\u{feff}#if X\né\n#elsif ! !X\nb\n#elsif !X\nc\n#else\nd\n#endif", "Ident(c)");
        check("#if X\n#if !Y\na\n#else\nb\n#endif\n#else\nc\n#endif", "Ident(c)");
    }

    #[test]
    fn strings() {
        check(r#""a\"b\\" @"x\""y""#, r#"Str("a\"b\\") Str(@"x\""y")"#);
        check("\"open\nx", "Invalid(\"open) Ident(x)");
    }

    #[test]
    fn numbers() {
        check("1..2 0xF_F 1.5e-3", "Int(1) Symbol(..) Int(2) Int(0xF_F) Real(1.5e-3)");
        check("t.0.1", "Ident(t) Symbol(.) Int(0) Symbol(.) Int(1)");
    }

    #[test]
    fn near_keywords() {
        check("!in !inside", "Symbol(!in) Symbol(!) Ident(inside)");
        check(
            "array2? array1 bv8 bv08 bv",
            "Keyword(array2?) Ident(array1) Keyword(bv8) Ident(bv08) Ident(bv)",
        );
    }
}
