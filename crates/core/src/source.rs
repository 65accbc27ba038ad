//! The changes that are made to the user's files: adding proof text, and taking statements out.

use laurel_syntax::{Edit, FileId, Replacement, Span, lex};
pub use laurel_syntax::{Location, Misfit, SourceFile};
use serde::{Deserialize, Serialize};

/// Text to insert, as events and recordings hold it. A repair only ever adds text.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Insertion {
    pub file: FileId,
    pub offset: usize,
    pub text: String,
}

/// The edit that makes these insertions.
pub fn inserting(insertions: &[Insertion]) -> Edit {
    let replacement = |Insertion { file, offset, text }: &Insertion| {
        Replacement::insert(*file, *offset, text.as_str())
    };
    insertions.iter().map(replacement).collect()
}

/// `files` with the insertions made.
pub fn insert(files: &[SourceFile], insertions: &[Insertion]) -> Result<Vec<SourceFile>, Misfit> {
    inserting(insertions).apply(files)
}

/// The edit that takes statements or clauses out of a file. One that has its lines to itself takes
/// them along, with the comment at their end. `spans` are in source order.
pub fn removing(file: FileId, text: &str, spans: &[Span]) -> Edit {
    let is_blank = |part: &str| part.trim_matches([' ', '\t', '\u{feff}']).is_empty();
    // Neighbours on one line go as one, and what stood inside a statement goes with it.
    let mut runs: Vec<Span> = Vec::new();
    for &span in spans {
        match runs.last_mut() {
            Some(last) if span.start < last.end || is_blank(&text[last.end..span.start]) => {
                last.end = last.end.max(span.end);
            }
            _ => runs.push(span),
        }
    }
    let extent = |run: Span| {
        let line_start = text[..run.start].rfind(['\n', '\r']).map_or(0, |ending| ending + 1);
        let line_end = text[run.end..].find(['\n', '\r']).map_or(text.len(), |rest| run.end + rest);
        let (before, after) = (&text[line_start..run.start], &text[run.end..line_end]);
        let indent_start = line_start + before.trim_end_matches([' ', '\t']).len();
        if is_blank(before) && lex(after).is_empty() {
            let ending = ["\r\n", "\n", "\r"]
                .into_iter()
                .find(|&ending| text[line_end..].starts_with(ending));
            Span::new(indent_start, line_end + ending.map_or(0, str::len))
        } else if is_blank(after) {
            Span::new(indent_start, line_end)
        } else {
            Span::new(run.start, line_end - after.trim_start_matches([' ', '\t']).len())
        }
    };
    runs.into_iter().map(|run| Replacement::delete(file, extent(run))).collect()
}

/// `text` after [`removing`] these spans.
pub fn remove(text: &str, spans: &[Span]) -> String {
    removing(0, text, spans).apply_to(0, text).expect("the spans are in this text, and apart")
}

/// Turns each run of white space and comments into one space.
pub(crate) fn on_one_line(code: &str) -> String {
    one_line(code, lex(code).iter().map(|token| token.span))
}

/// The tokens at these spans as they are written, but with one space for each gap between them.
pub fn one_line(text: &str, tokens: impl IntoIterator<Item = Span>) -> String {
    let (mut line, mut end) = (String::new(), None);
    for span in tokens {
        if end.is_some_and(|end| end < span.start) {
            line.push(' ');
        }
        line += &text[span];
        end = Some(span.end);
    }
    line
}
