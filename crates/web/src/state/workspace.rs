//! What the user is working on, wherever it came from: a draft, an example or a link.

use std::rc::Rc;

use laurel_core::source::{Location, SourceFile};
use laurel_core::verify::{DafnyVersion, Options};
use laurel_gallery::{Entry, GALLERY};
use laurel_syntax::LineIndex;
use serde::{Deserialize, Serialize};
use yew::Reducible;

/// Everything that a verdict depends on. A verdict is current only for an equal program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Program {
    pub(crate) files: Vec<SourceFile>,
    /// `None` for the proxy's default.
    pub(crate) dafny: Option<DafnyVersion>,
    pub(crate) options: Options,
}

impl Program {
    pub(crate) fn new(files: Vec<SourceFile>) -> Self {
        Self { files, dafny: None, options: Options::default() }
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.files.iter().all(|file| file.text.trim_start_matches('\u{feff}').trim().is_empty())
    }

    /// A place in words: its line and, where there are several files, its file.
    pub(crate) fn place(&self, location: Location) -> Option<String> {
        let file = self.files.get(location.file)?;
        let line = LineIndex::new(&file.text).line(location.span.start) + 1;
        Some(if self.files.len() > 1 {
            format!("{}:{line}", file.name)
        } else {
            format!("line {line}")
        })
    }

    /// Why a further file cannot have this name, if it cannot.
    pub(crate) fn objection_to(&self, name: &str) -> Option<String> {
        let odd_part = |part: &str| matches!(part, "" | "." | "..") || part.contains(['\\', ':']);
        if !name.ends_with(".dfy") {
            Some("A file's name must end in .dfy.".into())
        } else if name.split('/').any(odd_part) {
            Some("Use a relative path with / between its parts, such as lib/sums.dfy.".into())
        } else if self.files.iter().any(|file| file.name.eq_ignore_ascii_case(name)) {
            Some(format!("There is already a file named {name}."))
        } else {
            None
        }
    }

    /// `name`, numbered if it is taken.
    pub(crate) fn free_name(&self, name: &str) -> String {
        let stem = name.strip_suffix(".dfy").unwrap_or(name);
        let taken = |name: &str| self.files.iter().any(|file| file.name.eq_ignore_ascii_case(name));
        let mut name = format!("{stem}.dfy");
        let mut number = 1;
        while taken(&name) {
            number += 1;
            name = format!("{stem}-{number}.dfy");
        }
        name
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Workspace {
    /// It has at least one file.
    pub(crate) program: Rc<Program>,
    /// The member that the user chose to repair.
    pub(crate) target: Option<String>,
    /// The id of the gallery entry that the text started as.
    pub(crate) origin: Option<String>,
    /// The index of the file in the editor.
    pub(crate) active: usize,
    /// Counts the changes that the editor did not make itself, and so must catch up with.
    pub(crate) revision: u32,
    /// Where the latest such change wants the cursor.
    pub(crate) cursor: Option<Location>,
}

pub(crate) enum Change {
    /// The editor's text for the named file.
    Typed(SourceFile),
    /// New texts, unless the program is no longer `from`.
    Patch {
        from: Rc<Program>,
        to: Rc<Program>,
    },
    Add(SourceFile),
    /// Files from disk. They take the place of a program that holds nothing of the user's.
    Import(Vec<SourceFile>),
    /// Renames the active file.
    Rename(String),
    /// Removes the active file, unless it is the last.
    Remove,
    Activate(usize),
    GoTo(Location),
    Target(String),
    Dafny(Option<DafnyVersion>),
    Options(Options),
    /// Another workspace altogether.
    Open(Workspace),
}

impl Workspace {
    pub(crate) fn new(mut program: Program) -> Self {
        if program.files.is_empty() {
            program.files.push(SourceFile::new("main.dfy", ""));
        }
        let program = Rc::new(program);
        Self { program, target: None, origin: None, active: 0, revision: 0, cursor: None }
    }

    pub(crate) fn holding(file: SourceFile) -> Self {
        Self::new(Program::new(vec![file]))
    }

    pub(crate) fn blank() -> Self {
        Self::new(Program::new(Vec::new()))
    }

    pub(crate) fn of_example(entry: &Entry) -> Self {
        let file = SourceFile::new(format!("{}.dfy", entry.id), entry.source);
        Self { origin: Some(entry.id.into()), ..Self::new(Program::new(vec![file])) }
    }

    /// What a first visit shows.
    pub(crate) fn first_example() -> Self {
        GALLERY.first().map_or_else(Self::blank, Self::of_example)
    }

    pub(crate) fn example(&self) -> Option<&'static Entry> {
        GALLERY.iter().find(|entry| Some(entry.id) == self.origin.as_deref())
    }

    /// The example that the text started as, for as long as its first line is there.
    pub(crate) fn recognisable_example(&self) -> Option<&'static Entry> {
        let opening = self.example()?.source.lines().next()?;
        self.example().filter(|_| self.file().text.contains(opening))
    }

    pub(crate) fn file(&self) -> &SourceFile {
        &self.program.files[self.active]
    }

    /// Whether there is no text of the user's to lose.
    pub(crate) fn is_untouched(&self) -> bool {
        let as_given =
            |entry: &Entry| matches!(&*self.program.files, [f] if f.text == entry.source);
        self.program.is_blank() || self.example().is_some_and(as_given)
    }

    pub(crate) fn changed(mut self, change: Change) -> Self {
        if !matches!(change, Change::Typed(_)) {
            self.revision += 1;
            self.cursor = None;
        }
        let active = self.active;
        match change {
            Change::Typed(typed) => {
                if let Some(file) = self.files().iter_mut().find(|file| file.name == typed.name) {
                    *file = typed;
                }
            }
            Change::Patch { from, to } if from == self.program => {
                let differs = from.files.iter().zip(&to.files).position(|(old, new)| old != new);
                self.active = differs.unwrap_or(active);
                self.program = to;
            }
            Change::Add(file) => self.add(file),
            Change::Import(files) => self.import(files),
            Change::Rename(name) => self.files()[active].name = name,
            Change::Remove if self.program.files.len() > 1 => {
                self.files().remove(active);
                self.active = active.saturating_sub(1);
            }
            Change::Patch { .. } | Change::Remove => {}
            Change::Activate(file) => self.active = file,
            Change::GoTo(location) => (self.active, self.cursor) = (location.file, Some(location)),
            Change::Target(member) => self.target = Some(member),
            Change::Dafny(version) => Rc::make_mut(&mut self.program).dafny = version,
            Change::Options(options) => Rc::make_mut(&mut self.program).options = options,
            Change::Open(other) => self = Self { revision: self.revision, ..other },
        }
        self.active = self.active.min(self.program.files.len() - 1);
        self
    }

    fn files(&mut self) -> &mut Vec<SourceFile> {
        &mut Rc::make_mut(&mut self.program).files
    }

    fn add(&mut self, file: SourceFile) {
        let name = self.program.free_name(&file.name);
        self.active = self.program.files.len();
        self.files().push(SourceFile { name, ..file });
    }

    fn import(&mut self, files: Vec<SourceFile>) {
        if self.is_untouched() && !files.is_empty() {
            self.files().clear();
            self.origin = None;
        }
        files.into_iter().for_each(|file| self.add(file));
    }
}

impl Reducible for Workspace {
    type Action = Change;

    fn reduce(self: Rc<Self>, change: Change) -> Rc<Self> {
        Rc::new(Rc::unwrap_or_clone(self).changed(change))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn program(text: &str) -> Program {
        Program::new(vec![SourceFile::new("a.dfy", text)])
    }

    fn names(workspace: &Workspace) -> Vec<&str> {
        workspace.program.files.iter().map(|file| file.name.as_str()).collect()
    }

    #[test]
    fn a_patch_for_another_text_changes_nothing() {
        let patch = || Change::Patch { from: program("old").into(), to: program("new").into() };
        assert_eq!(Workspace::new(program("old")).changed(patch()).file().text, "new");
        assert_eq!(Workspace::new(program("edited")).changed(patch()).file().text, "edited");
    }

    #[test]
    fn files_from_disk_replace_an_example_but_never_the_users_text() {
        let import = || Change::Import(vec![SourceFile::new("a.dfy", "from disk")]);
        assert_eq!(names(&Workspace::first_example().changed(import())), ["a.dfy"]);
        let joined = Workspace::new(program("mine")).changed(import());
        assert_eq!(names(&joined), ["a.dfy", "a-2.dfy"]);
        assert_eq!(joined.file().text, "from disk");
    }

    #[test]
    fn the_last_file_stays() {
        assert_eq!(names(&Workspace::new(program("")).changed(Change::Remove)), ["a.dfy"]);
    }

    #[test]
    fn names_are_relative_unique_and_end_in_dfy() {
        for bad in ["", "b.txt", "A.dfy", "/b.dfy", "../b.dfy", "c:b.dfy", "lib\\b.dfy"] {
            assert!(program("").objection_to(bad).is_some(), "{bad}");
        }
        assert_eq!(program("").objection_to("lib/été.dfy"), None);
    }
}
