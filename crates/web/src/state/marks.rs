//! What the editor draws over a file. Byte offsets become lines and UTF-16 columns here.

use laurel_core::diagnostic::Diagnostic;
use laurel_core::source::{Insertion, Location};
use laurel_syntax::{Edit, LineIndex, Replacement, Span};
use serde::Serialize;

/// As in static/script/editor/marks.ts.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Mark {
    from: (usize, usize),
    to: (usize, usize),
    kind: &'static str,
    message: String,
}

/// What is drawn besides the problems. static/script/editor/marks.ts knows each kind by its name.
#[derive(Clone, Copy)]
pub(crate) enum Highlight<'a> {
    /// Text that a repair has just added.
    Added(Location),
    /// Text that a repair would add.
    Preview(&'a Insertion),
    /// The line, from 1, at which a failing run stands.
    Current { file: usize, line: usize },
}

/// The marks of the file with index `file`, given the problems and highlights of the whole program.
pub(crate) fn marks<'a>(
    file: usize,
    text: &str,
    problems: impl Iterator<Item = &'a Diagnostic>,
    highlights: &[Highlight<'_>],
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
    for highlight in highlights {
        match *highlight {
            Highlight::Added(location) => mark(Some(location), "added", ""),
            Highlight::Current { file, line } => {
                let span = lines.line_span(line.saturating_sub(1));
                mark(Some(Location { file, span }), "current", "")
            }
            Highlight::Preview(Insertion { file, offset, text }) => {
                mark(Some(Location { file: *file, span: Span::empty(*offset) }), "preview", text)
            }
        }
    }
    marks
}

/// Where each replacement's text lies in the patched files, without the blanks around it.
pub(crate) fn inserted(edit: &Edit) -> Vec<Location> {
    let mut locations = Vec::new();
    for in_one_file in edit.replacements().chunk_by(|a, b| a.file == b.file) {
        let file = in_one_file[0].file;
        for (span, Replacement { text, .. }) in edit.added(file).into_iter().zip(in_one_file) {
            let start = span.end - text.trim_start().len();
            if !text.trim().is_empty() {
                locations
                    .push(Location { file, span: Span::new(start, start + text.trim().len()) });
            }
        }
    }
    locations
}

#[cfg(test)]
mod tests {
    use laurel_core::diagnostic::Severity;
    use laurel_core::source::inserting;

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
        let added: Vec<_> =
            inserted(&inserting(&applied)).into_iter().map(Highlight::Added).collect();
        let marks = marks(0, "{\n  x;\na\n  y;\n}", std::iter::empty(), &added);
        let spans: Vec<_> = marks.iter().map(|mark| (mark.from, mark.to)).collect();
        assert_eq!(spans, [((1, 2), (1, 4)), ((3, 2), (3, 4))]);
    }
}
