//! The one kind of change to files. It maps places forward into the new text, and back.

use std::fmt;

use crate::{FileId, Location, SourceFile, Span};

/// Text that takes the place of a span. With an empty span it is an insertion.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    pub file: FileId,
    pub span: Span,
    pub text: String,
}

impl Replacement {
    pub fn insert(file: FileId, offset: usize, text: impl Into<String>) -> Self {
        Self { file, span: Span::empty(offset), text: text.into() }
    }

    pub fn delete(file: FileId, span: Span) -> Self {
        Self { file, span, text: String::new() }
    }
}

/// Replacements that are made at once: every span refers to the text before any of them.
/// Insertions at one offset keep the order in which they were given.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Edit(Vec<Replacement>);

/// An edit names a place that the files do not have, or changes one twice.
#[derive(Debug, PartialEq, Eq)]
pub struct Misfit;

impl fmt::Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the patch does not fit these files")
    }
}

impl std::error::Error for Misfit {}

impl FromIterator<Replacement> for Edit {
    fn from_iter<I: IntoIterator<Item = Replacement>>(replacements: I) -> Self {
        let mut sorted: Vec<Replacement> = Vec::new();
        for next in replacements {
            let key = (next.file, next.span);
            sorted.insert(sorted.partition_point(|other| (other.file, other.span) <= key), next);
        }
        Self(sorted)
    }
}

impl Edit {
    /// The edit that turns `old` into `new`, with one replacement for each file that differs.
    pub fn between(old: &[SourceFile], new: &[SourceFile]) -> Self {
        let mut replacements = Vec::new();
        for (file, (old, new)) in old.iter().zip(new).enumerate() {
            if old.text == new.text {
                continue;
            }
            let start = shared_bytes(old.text.chars(), new.text.chars());
            let (old_rest, new_rest) = (&old.text[start..], &new.text[start..]);
            let tail = shared_bytes(old_rest.chars().rev(), new_rest.chars().rev());
            replacements.push(Replacement {
                file,
                span: Span::new(start, old.text.len() - tail),
                text: new_rest[..new_rest.len() - tail].to_owned(),
            });
        }
        Self(replacements)
    }

    /// In the order of the files, and of the text.
    pub fn replacements(&self) -> &[Replacement] {
        &self.0
    }

    /// The same edit for the same files under other ids.
    #[must_use]
    pub fn renumbered(&self, new_id: impl Fn(FileId) -> FileId) -> Self {
        self.0.iter().map(|old| Replacement { file: new_id(old.file), ..old.clone() }).collect()
    }

    pub fn apply(&self, files: &[SourceFile]) -> Result<Vec<SourceFile>, Misfit> {
        if self.0.last().is_some_and(|last| last.file >= files.len()) {
            return Err(Misfit);
        }
        let edited = files.iter().enumerate().map(|(file, SourceFile { name, text })| {
            Ok(SourceFile { name: name.clone(), text: self.apply_to(file, text)? })
        });
        edited.collect()
    }

    /// The new text of one file.
    pub fn apply_to(&self, file: FileId, old: &str) -> Result<String, Misfit> {
        let (mut new, mut copied) = (String::new(), 0);
        for replacement in self.in_file(file) {
            new += old.get(copied..replacement.span.start).ok_or(Misfit)?;
            new += &replacement.text;
            copied = replacement.span.end;
        }
        Ok(new + old.get(copied..).ok_or(Misfit)?)
    }

    /// Where the text of each replacement stands once the edit is made.
    pub fn added(&self, file: FileId) -> Vec<Span> {
        self.moves(file).into_iter().map(|(_, new)| new).collect()
    }

    /// Where a place in the old text is in the new. Text that is inserted at either of its ends
    /// stays outside it.
    pub fn forward(&self, Location { file, span }: Location) -> Location {
        Location { file, span: map_span(span, &self.moves(file)) }
    }

    /// Where a place in the new text was in the old. A place inside added text becomes the place
    /// at which that was added.
    pub fn back(&self, Location { file, span }: Location) -> Location {
        let reversed: Vec<_> = self.moves(file).into_iter().map(|(old, new)| (new, old)).collect();
        Location { file, span: map_span(span, &reversed) }
    }

    fn in_file(&self, file: FileId) -> impl Iterator<Item = &Replacement> {
        self.0.iter().filter(move |replacement| replacement.file == file)
    }

    /// Each replaced span, with the span of what replaces it.
    fn moves(&self, file: FileId) -> Vec<(Span, Span)> {
        let (mut old_end, mut new_end) = (0, 0);
        let mut moves = Vec::new();
        for Replacement { span, text, .. } in self.in_file(file) {
            let start = new_end + span.start.saturating_sub(old_end);
            (old_end, new_end) = (span.end, start + text.len());
            moves.push((*span, Span::new(start, new_end)));
        }
        moves
    }
}

/// Takes a span from the text of each pair's first to that of its second.
fn map_span(span: Span, moves: &[(Span, Span)]) -> Span {
    let map = |offset: usize, begun: usize| match moves[..begun].last() {
        None => offset,
        Some((from, to)) if offset < from.end => to.start,
        Some((from, to)) => to.end + (offset - from.end),
    };
    let start = map(span.start, moves.partition_point(|(from, _)| from.start <= span.start));
    let end = map(span.end, moves.partition_point(|(from, _)| from.start < span.end));
    Span::new(start, end.max(start))
}

fn shared_bytes(one: impl Iterator<Item = char>, other: impl Iterator<Item = char>) -> usize {
    one.zip(other).take_while(|(a, b)| a == b).map(|(shared, _)| shared.len_utf8()).sum()
}
