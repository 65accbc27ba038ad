//! A change to a text as replacements of whole lines, for editors and SARIF.

use laurel_syntax::{LineIndex, Position};
use similar::{DiffTag, TextDiff};

/// Text to put between two positions of the old text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    pub start: Position,
    pub end: Position,
    pub text: String,
}

/// The hunks that turn `old` into `new`, in order. Lines that stay are in none of them.
pub fn hunks(old: &str, new: &str) -> Vec<Hunk> {
    let (diff, lines) = (TextDiff::from_lines(old, new), LineIndex::new(old));
    // The line after the last starts where the text ends.
    let start_of = |line| lines.position(lines.line_span(line).start);
    let (mut hunks, mut old_line, mut new_line) = (Vec::<Hunk>::new(), 0, 0);
    for step in diff.ops() {
        let (tag, in_old, in_new) = step.as_tag_tuple();
        if tag != DiffTag::Equal {
            let (start, end) = (start_of(old_line), start_of(old_line + in_old.len()));
            let text = diff.new_slices()[new_line..new_line + in_new.len()].concat();
            hunks.push(Hunk { start, end, text });
        }
        old_line += in_old.len();
        new_line += in_new.len();
    }
    hunks
}

#[test]
fn the_hunks_give_the_new_text_whatever_ends_the_lines() {
    for (old, new, count) in [
        ("a\n{\n}\nb\n{\n}\n", "a\n{\n  x;\n}\nb\n{\n  y;\n  z;\n}\n", 2),
        ("é {\r\n\tx;\r\n}\r\n", "é {\r\n}\r\n", 1),
        ("a\r😀 {}", "a\r😀 { x; }\rlemma L() {}", 1),
        ("same", "same", 0),
    ] {
        let (found, lines, mut text) = (hunks(old, new), LineIndex::new(old), old.to_owned());
        for hunk in found.iter().rev() {
            text.replace_range(lines.offset(hunk.start)..lines.offset(hunk.end), &hunk.text);
        }
        assert_eq!((text.as_str(), found.len()), (new, count));
    }
}
