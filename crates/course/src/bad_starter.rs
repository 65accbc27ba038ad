//! Why a teacher's file cannot be an exercise.

use laurel_syntax::{LineIndex, Span};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {reason}")]
pub struct BadStarter {
    pub line: usize,
    pub reason: String,
}

impl BadStarter {
    pub(crate) fn at(text: &str, span: Span, reason: &str) -> Self {
        Self { line: LineIndex::new(text).line(span.start) + 1, reason: reason.to_owned() }
    }
}
