//! The user's files, places in them, and changes to them.

use laurel_syntax::{Program, Span};
use serde::{Deserialize, Serialize};

use crate::place::leading_indent;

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
    /// An index into the files that were checked.
    pub file: usize,
    pub span: Span,
}

/// Text to insert. A repair only ever adds text, so no other kind of edit exists.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Insertion {
    pub file: usize,
    pub offset: usize,
    pub text: String,
}

/// An insertion names a place that the files do not have.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the patch does not fit these files")]
pub struct Misfit;

/// Returns `files` with the insertions made. Offsets refer to the files as given, and insertions
/// at one offset keep their order.
pub fn insert(files: &[SourceFile], insertions: &[Insertion]) -> Result<Vec<SourceFile>, Misfit> {
    let mut ordered: Vec<&Insertion> = insertions.iter().collect();
    ordered.sort_by_cached_key(|insertion| insertion.offset);
    let fits =
        |at: &&Insertion| files.get(at.file).is_some_and(|f| f.text.is_char_boundary(at.offset));
    if !ordered.iter().all(fits) {
        return Err(Misfit);
    }
    let mut patched = files.to_vec();
    for insertion in ordered.into_iter().rev() {
        patched[insertion.file].text.insert_str(insertion.offset, &insertion.text);
    }
    Ok(patched)
}

/// Takes statements out, each with its lines if it has them to itself. `spans` are in source order.
pub fn remove(text: &str, spans: &[Span]) -> String {
    let (mut left, mut done) = (String::new(), 0);
    for span in spans {
        // It stood in the `by` block of one that has gone.
        if span.start < done {
            continue;
        }
        left.push_str(&text[done..span.start]);
        let rest = text[span.end..].trim_start_matches([' ', '\t']);
        let next_line =
            ["\r\n", "\n", "\r"].into_iter().find_map(|ending| rest.strip_prefix(ending));
        let is_alone = leading_indent(&left, left.len()).is_some();
        if next_line.is_some() {
            left.truncate(left.trim_end_matches([' ', '\t']).len());
        }
        done = text.len() - next_line.filter(|_| is_alone).unwrap_or(rest).len();
    }
    left + &text[done..]
}

pub(crate) fn parse(files: &[SourceFile]) -> Program {
    Program::new(files.iter().map(|file| file.text.as_str()))
}

/// The file that `include "path"` names in the file at index `from`.
pub(crate) fn included(files: &[SourceFile], from: usize, path: &str) -> Option<usize> {
    let mut parts: Vec<&str> = files[from].name.split('/').collect();
    parts.pop();
    for part in path.split(['/', '\\']) {
        match part {
            "." | "" => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    files.iter().position(|file| file.name.split('/').eq(parts.iter().copied()))
}

/// The tokens at these spans as they are written, but with one space for each gap between them.
pub fn one_line(text: &str, tokens: impl IntoIterator<Item = Span>) -> String {
    let (mut line, mut end) = (String::new(), None);
    for span in tokens {
        if end.replace(span.end).is_some_and(|end| end < span.start) {
            line.push(' ');
        }
        line += &text[span];
    }
    line
}
