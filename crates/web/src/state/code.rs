//! Dafny text cut into coloured pieces.

use laurel_syntax::{LineIndex, Span, TokenKind, lex};

const SPECIFICATION: &str =
    "requires ensures invariant decreases reads modifies assert assume expect calc reveal";
const TYPES: &str =
    "int nat real bool char string seq set iset multiset map imap array object ORDINAL";

/// A stretch of one line. `kind` names a colour of static/styles/theme.css.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Piece {
    pub(crate) span: Span,
    pub(crate) kind: Option<&'static str>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Line {
    /// Without the line break.
    pub(crate) span: Span,
    pub(crate) pieces: Vec<Piece>,
}

/// The colour of a reserved word.
pub(crate) fn word_kind(word: &str) -> Option<&'static str> {
    lex(word).first().and_then(|token| token_kind(token.kind, word))
}

/// The lines of `text`, each cut at every token. `marker` stays in one piece, of the kind
/// `placeholder`. A marker that does not fit the text, as a recording's may not, is left out.
pub(crate) fn lines(text: &str, marker: Option<Span>) -> Vec<Line> {
    let mut pieces = Vec::new();
    match marker.filter(|marker| text.get(marker.range()).is_some()) {
        Some(marker) => {
            cut(text, Span::new(0, marker.start), &mut pieces);
            pieces.push(Piece { span: marker, kind: Some("placeholder") });
            cut(text, Span::new(marker.end, text.len()), &mut pieces);
        }
        None => cut(text, Span::new(0, text.len()), &mut pieces),
    }
    let index = LineIndex::new(text);
    let line = |number| Line { span: index.line_span(number), pieces: Vec::new() };
    let mut lines: Vec<Line> = (0..=index.line(text.trim_end().len())).map(line).collect();
    for Piece { span, kind } in pieces {
        let touched = lines.iter_mut().take(index.line(span.end) + 1).skip(index.line(span.start));
        for line in touched {
            let (start, end) = (span.start.max(line.span.start), span.end.min(line.span.end));
            if start < end {
                line.pieces.push(Piece { span: Span::new(start, end), kind });
            }
        }
    }
    lines
}

fn cut(text: &str, part: Span, pieces: &mut Vec<Piece>) {
    let between =
        |span: Span| Piece { span, kind: (!text[span].trim().is_empty()).then_some("comment") };
    let mut done = part.start;
    for token in lex(&text[part]) {
        let span = Span::new(part.start + token.span.start, part.start + token.span.end);
        pieces.push(between(Span::new(done, span.start)));
        pieces.push(Piece { span, kind: token_kind(token.kind, &text[span]) });
        done = span.end;
    }
    pieces.push(between(Span::new(done, part.end)));
}

fn token_kind(kind: TokenKind, text: &str) -> Option<&'static str> {
    let among = |words: &str| words.split(' ').any(|word| word == text);
    match kind {
        TokenKind::Keyword | TokenKind::Ident if among(TYPES) => Some("type"),
        TokenKind::Keyword if among(SPECIFICATION) => Some("spec"),
        TokenKind::Keyword if among("true false null") => Some("literal"),
        TokenKind::Keyword => Some("keyword"),
        TokenKind::Int | TokenKind::Real | TokenKind::Char | TokenKind::Str => Some("literal"),
        TokenKind::Ident | TokenKind::Symbol | TokenKind::Invalid => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn coloured(text: &str, marker: Span) -> Vec<Vec<(&str, &'static str)>> {
        let colours = |line: Line| {
            line.pieces.iter().filter_map(|piece| Some((&text[piece.span], piece.kind?))).collect()
        };
        lines(text, Some(marker)).into_iter().map(colours).collect()
    }

    #[test]
    fn comments_are_cut_at_line_breaks_and_the_marker_is_kept_whole() {
        assert_eq!(
            coloured("assert 1;/* é\r\nb */\r\n<a hint>\r\n", Span::new(22, 30)),
            [
                vec![("assert", "spec"), ("1", "literal"), ("/* é", "comment")],
                vec![("b */", "comment")],
                vec![("<a hint>", "placeholder")],
            ]
        );
    }

    #[test]
    fn a_marker_that_does_not_fit_is_left_out() {
        for marker in [Span::new(0, 99), Span::new(4, 2), Span::new(2, 3)] {
            assert_eq!(coloured("\"é\"", marker), [[("\"é\"", "literal")]]);
        }
    }
}
