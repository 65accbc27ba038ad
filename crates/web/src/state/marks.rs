//! What the editor draws over a file. Byte offsets become lines and UTF-16 columns here.

use laurel_core::diagnostic::Diagnostic;
use laurel_core::source::{Insertion, Location, inserting};
use laurel_syntax::{LineIndex, Span};
use serde::Serialize;

/// As in static/script/editor/marks.ts.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Mark {
    from: (usize, usize),
    to: (usize, usize),
    kind: &'static str,
    message: String,
}

/// The marks of the file with index `file`, given the problems of the whole program and the
/// insertions that have just been made in it.
pub(crate) fn marks<'a>(
    file: usize,
    text: &str,
    problems: impl Iterator<Item = &'a Diagnostic>,
    applied: &[Insertion],
) -> Vec<Mark> {
    let lines = LineIndex::new(text);
    let place = |offset| {
        let position = lines.position(offset);
        (position.line, position.column)
    };
    let mut marks = Vec::new();
    let mut mark = |location: Option<Location>, kind, message: &str| {
        if let Some(Location { span, .. }) = location.filter(|at| at.file == file) {
            let (from, to) = (place(span.start), place(span.end.max(span.start)));
            marks.push(Mark { from, to, kind, message: message.into() });
        }
    };
    for problem in problems {
        let kind = if problem.is_error() { "error" } else { "warning" };
        mark(problem.location, kind, &problem.message);
        for related in &problem.related {
            let message =
                if related.message.is_empty() { &problem.message } else { &related.message };
            mark(related.location, "info", message);
        }
    }
    for span in inserted_spans(file, applied) {
        mark(Some(Location { file, span }), "added", "");
    }
    marks
}

/// Where each insertion's text lies in the patched file, without the blanks around it.
pub(crate) fn inserted_spans(file: usize, insertions: &[Insertion]) -> Vec<Span> {
    let edit = inserting(insertions);
    let texts =
        edit.replacements().iter().filter(|added| added.file == file).map(|added| &added.text);
    let mut spans = Vec::new();
    for (span, text) in edit.added(file).into_iter().zip(texts) {
        let start = span.end - text.trim_start().len();
        if !text.trim().is_empty() {
            spans.push(Span::new(start, start + text.trim().len()));
        }
    }
    spans
}

#[cfg(test)]
mod tests {
    use laurel_core::diagnostic::Severity;

    use super::*;

    #[test]
    fn a_problem_is_marked_in_utf16_columns_of_its_own_file() {
        let text = "\u{feff}// é\r\n/* 😀 */ oops";
        let span = Span::new(text.len() - 4, text.len());
        let problems = [Diagnostic {
            severity: Severity::Error,
            location: Some(Location { file: 1, span }),
            message: "no".into(),
            related: Vec::new(),
        }];
        let expected = Mark { from: (1, 9), to: (1, 13), kind: "error", message: "no".into() };
        assert_eq!(marks(1, text, problems.iter(), &[]), [expected]);
        assert_eq!(marks(0, text, problems.iter(), &[]), []);
    }

    #[test]
    fn later_insertions_are_marked_past_earlier_ones() {
        let insertion = |offset, text: &str| Insertion { file: 0, offset, text: text.into() };
        let applied = [insertion(4, "  y;\n"), insertion(2, "  x;\n")];
        let marks = marks(0, "{\n  x;\na\n  y;\n}", std::iter::empty(), &applied);
        let spans: Vec<_> = marks.iter().map(|mark| (mark.from, mark.to)).collect();
        assert_eq!(spans, [((1, 2), (1, 4)), ((3, 2), (3, 4))]);
    }
}
