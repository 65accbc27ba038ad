//! The user's files, and places in them.

use serde::{Deserialize, Serialize};

use crate::Span;

/// A file's index in its [`Snapshot`](crate::Snapshot). Edits leave it as it is.
pub type FileId = usize;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SourceFile {
    /// A relative path with `/` between its parts, by which other files include this one.
    pub name: String,
    /// The text as saved, with its byte order mark and line breaks.
    pub text: String,
}

impl SourceFile {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Location {
    pub file: FileId,
    pub span: Span,
}
