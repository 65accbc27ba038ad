//! From the places that Dafny prints to places in the checked files.

use laurel_core::source::{Location, SourceFile};
use laurel_core::verify::DafnyVersion;
use laurel_syntax::{LineIndex, Position, Span};

/// Turns the paths, lines and columns that Dafny prints into places in the checked files.
#[derive(Debug)]
pub struct Places<'a> {
    folder: &'a str,
    files: Vec<PlacedFile<'a>>,
    columns_are_bytes: bool,
}

#[derive(Debug)]
struct PlacedFile<'a> {
    name: &'a str,
    on_disk: String,
    lines: LineIndex<'a>,
}

impl<'a> Places<'a> {
    /// `folder` is the last part of the path of the folder in which Dafny found `files`. Only the
    /// last part is used because Dafny prints some paths in full and others as relative ones.
    pub fn new(folder: &'a str, files: &'a [SourceFile], dafny: DafnyVersion) -> Self {
        let files = files.iter().map(|file| PlacedFile {
            name: &file.name,
            on_disk: name_on_disk(file, dafny),
            lines: LineIndex::new(&file.text),
        });
        Self { folder, files: files.collect(), columns_are_bytes: reads_bytes(dafny) }
    }

    pub(super) fn locate(&self, path: &str, start: Position, end: Position) -> Option<Location> {
        let path = path.replace('\\', "/");
        let name = path.split_once(self.folder)?.1.strip_prefix('/')?;
        let file = self.files.iter().position(|file| file.on_disk == name)?;
        let offset = |position| self.offset(&self.files[file].lines, position);
        Some(Location { file, span: Span::new(offset(start), offset(end.max(start))) })
    }

    fn offset(&self, lines: &LineIndex, position: Position) -> usize {
        if !self.columns_are_bytes {
            return lines.offset(position);
        }
        let line = lines.line_span(position.line);
        // By way of a position, so that the result is never inside a character.
        lines.offset(lines.position(line.start + position.column.min(line.len())))
    }

    /// `message` with each path into the folder cut down to the name that the user knows.
    pub fn shorten_paths(&self, message: &str) -> String {
        let mut shortened = String::new();
        let mut rest = message;
        while let Some((before, after)) = rest.split_once(self.folder) {
            let in_path = |c: char| !c.is_whitespace() && !"'\"(".contains(c);
            shortened.push_str(before.trim_end_matches(in_path));
            rest = after.trim_start_matches(['/', '\\']);
            if let Some(file) = self.files.iter().find(|file| rest.starts_with(&file.on_disk)) {
                shortened.push_str(file.name);
                rest = &rest[file.on_disk.len()..];
            }
        }
        shortened + rest
    }
}

/// The name under which this Dafny is given `file`.
///
/// Dafny 2 takes each byte of a program for a character, in the path of an `include` too. So it
/// looks for `café.dfy` under `cafÃ©.dfy`.
pub fn name_on_disk(file: &SourceFile, dafny: DafnyVersion) -> String {
    if reads_bytes(dafny) { file.name.bytes().map(char::from).collect() } else { file.name.clone() }
}

fn reads_bytes(dafny: DafnyVersion) -> bool {
    dafny.major < 3
}
