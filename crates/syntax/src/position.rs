//! Byte offsets, and their conversion to the lines and UTF-16 columns that Dafny and editors use.

use std::borrow::Cow;
use std::ops::{Index, Range};

use serde::{Deserialize, Serialize};

/// A half-open range of byte offsets into a text.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub const fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    pub const fn empty(at: usize) -> Self {
        Self::new(at, at)
    }

    pub const fn range(self) -> Range<usize> {
        self.start..self.end
    }

    pub const fn len(self) -> usize {
        self.end - self.start
    }

    pub const fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub const fn contains(self, offset: usize) -> bool {
        self.start <= offset && offset < self.end
    }

    pub const fn covers(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// From the start of `self` to the end of `last`.
    pub const fn to(self, last: Self) -> Self {
        Self::new(self.start, last.end)
    }
}

impl Index<Span> for str {
    type Output = str;

    fn index(&self, span: Span) -> &str {
        &self[span.range()]
    }
}

impl Index<Span> for String {
    type Output = str;

    fn index(&self, span: Span) -> &str {
        &self.as_str()[span]
    }
}

/// A line and a column in UTF-16 code units, both counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// The lines of a text as Dafny counts them: LF, CRLF and a lone CR each end one, and a leading
/// byte order mark takes no column.
#[derive(Debug)]
pub struct LineIndex<'a> {
    text: Cow<'a, str>,
    starts: Vec<usize>,
    /// For each character that is not ASCII: where it ends, and by how much the bytes so far
    /// outnumber the UTF-16 units. With this, no lookup walks a line, which may be the whole file.
    wide: Vec<(usize, usize)>,
}

impl<'a> LineIndex<'a> {
    pub fn new(text: impl Into<Cow<'a, str>>) -> Self {
        let text = text.into();
        let bytes = text.as_bytes();
        let first = text.len() - text.strip_prefix('\u{feff}').unwrap_or(&text).len();
        let ends_line = |&i: &usize| {
            bytes[i] == b'\n' || (bytes[i] == b'\r' && bytes.get(i + 1) != Some(&b'\n'))
        };
        let rest = (0..bytes.len()).filter(ends_line).map(|i| i + 1);
        let wide = text.char_indices().filter(|(_, c)| !c.is_ascii()).scan(0, |surplus, (i, c)| {
            *surplus += c.len_utf8() - c.len_utf16();
            Some((i + c.len_utf8(), *surplus))
        });
        Self { starts: std::iter::once(first).chain(rest).collect(), wide: wide.collect(), text }
    }

    /// The line that holds `offset`.
    pub fn line(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset).saturating_sub(1)
    }

    /// A line without its line break. Lines past the last are empty.
    pub fn line_span(&self, line: usize) -> Span {
        let start_of = |line| self.starts.get(line).copied().unwrap_or(self.text.len());
        let start = start_of(line);
        let content =
            self.text[start..start_of(line.saturating_add(1))].trim_end_matches(['\r', '\n']);
        Span::new(start, start + content.len())
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.line(offset);
        Position { line, column: self.units(offset).saturating_sub(self.units(self.starts[line])) }
    }

    /// The offset of `position`, held inside its line and inside the text.
    pub fn offset(&self, position: Position) -> usize {
        let line = self.line_span(position.line);
        let units = self.units(line.start).saturating_add(position.column);
        let passed = self.wide.partition_point(|(end, surplus)| end - surplus <= units);
        self.boundary_from(units.saturating_add(self.surplus(passed)).min(line.end))
    }

    /// The UTF-16 units of the characters that start before `offset`.
    fn units(&self, offset: usize) -> usize {
        let offset = self.boundary_from(offset);
        offset - self.surplus(self.wide.partition_point(|(end, _)| *end <= offset))
    }

    fn surplus(&self, wide_characters: usize) -> usize {
        self.wide[..wide_characters].last().map_or(0, |(_, surplus)| *surplus)
    }

    fn boundary_from(&self, offset: usize) -> usize {
        let end = self.text.len();
        (offset..end).find(|&at| self.text.is_char_boundary(at)).unwrap_or(end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_utf16_units_after_any_line_break() {
        let text = "\u{feff}a\r\n😀é x\ry\n";
        let index = LineIndex::new(text);
        for (needle, line, column) in [("a", 0, 0), ("x", 1, 4), ("y", 2, 0)] {
            let offset = text.find(needle).unwrap();
            assert_eq!(index.position(offset), Position { line, column });
            assert_eq!(index.offset(Position { line, column }), offset);
        }
    }

    #[test]
    fn a_place_inside_a_character_is_taken_for_its_end() {
        let index = LineIndex::new("é\n😀é€x");
        let offsets =
            [0, 1, 2, 3, 4, 5, 6].map(|column| index.offset(Position { line: 1, column }));
        assert_eq!(offsets, [3, 7, 7, 9, 12, 13, 13]);
        assert_eq!([3, 4, 7, 8, 99].map(|offset| index.position(offset).column), [0, 2, 2, 3, 5]);
    }

    #[test]
    fn positions_outside_the_text_are_held_inside_it() {
        let index = LineIndex::new("ab\r\ncd");
        assert_eq!(index.offset(Position { line: 0, column: 99 }), 2);
        assert_eq!(index.offset(Position { line: usize::MAX, column: 0 }), 6);
    }
}
