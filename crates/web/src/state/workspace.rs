//! What the user is working on, wherever it came from: a draft, an example or a link.

use std::rc::Rc;

use laurel_core::source::{Location, SourceFile};
use laurel_core::verify::{DafnyVersion, Options};
use laurel_gallery::{Entry, GALLERY};
use laurel_share::Language;
use laurel_syntax::{LineIndex, Span};
use serde::{Deserialize, Serialize};
use yew::Reducible;

use super::encoding::{DiskFile, Encoding};

const JAVA_EXAMPLE: &str = include_str!("../../../../static/contracts/Shelf.java");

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

    pub(crate) fn language(&self) -> Language {
        Language::of(&self.files)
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
    pub(crate) fn objection_to(&self, name: &str, language: Language) -> Option<String> {
        let extension = language.extension();
        let odd_part = |part: &str| matches!(part, "" | "." | "..") || part.contains(['\\', ':']);
        if !name.ends_with(extension) {
            Some(format!("A file's name must end in {extension}."))
        } else if name.split('/').any(odd_part) {
            Some(format!(
                "Use a relative path with / between its parts, such as lib/sums{extension}."
            ))
        } else if self.files.iter().any(|file| file.name.eq_ignore_ascii_case(name)) {
            Some(format!("There is already a file named {name}."))
        } else {
            None
        }
    }

    /// `name`, numbered if it is taken.
    pub(crate) fn free_name(&self, name: &str) -> String {
        let extension = Language::of_name(name).extension();
        let stem = name.strip_suffix(extension).unwrap_or(name);
        let taken = |name: &str| self.files.iter().any(|file| file.name.eq_ignore_ascii_case(name));
        let mut name = format!("{stem}{extension}");
        let mut number = 1;
        while taken(&name) {
            number += 1;
            name = format!("{stem}-{number}{extension}");
        }
        name
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Workspace {
    /// It has at least one file.
    pub(crate) program: Rc<Program>,
    /// The files that were taken out of the program, the latest last. Each can be brought back.
    pub(crate) removed: Rc<Vec<DiskFile>>,
    /// The program's files that are not plain UTF-8 on disk, by name.
    pub(crate) encodings: Vec<(String, Encoding)>,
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
    /// Files from disk. They join the program, or take its place if it holds nothing of the user's.
    Import(Vec<DiskFile>),
    /// The files of a folder or an archive. They become the program, and those that they displace
    /// can be brought back.
    ImportProject(Vec<DiskFile>),
    /// Renames the active file.
    Rename(String),
    /// Removes the active file, unless it is the last.
    Remove,
    /// Brings back the removed file of this index.
    Restore(usize),
    /// Deletes the removed file of this index for good.
    Discard(usize),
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
        Self {
            program,
            removed: Rc::default(),
            encodings: Vec::new(),
            target: None,
            origin: None,
            active: 0,
            revision: 0,
            cursor: None,
        }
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

    /// What a first look at this language shows.
    pub(crate) fn first_in(language: Language) -> Self {
        match language {
            Language::Dafny => Self::first_example(),
            Language::Java => Self::holding(SourceFile::new("Shelf.java", JAVA_EXAMPLE)),
        }
    }

    pub(crate) fn example(&self) -> Option<&'static Entry> {
        GALLERY.iter().find(|entry| Some(entry.id) == self.origin.as_deref())
    }

    /// The example that the text started as, for as long as its first line is there.
    pub(crate) fn recognisable_example(&self) -> Option<&'static Entry> {
        let example = self.example()?;
        self.file().text.contains(example.source.lines().next()?).then_some(example)
    }

    pub(crate) fn file(&self) -> &SourceFile {
        &self.program.files[self.active]
    }

    /// The program's file of this index, with the way to write it.
    pub(crate) fn disk_file(&self, index: usize) -> DiskFile {
        let file = self.program.files[index].clone();
        let known = self.encodings.iter().find(|(name, _)| *name == file.name);
        DiskFile { encoding: known.map(|(_, encoding)| encoding.clone()).unwrap_or_default(), file }
    }

    /// Whether there is no text of the user's to lose.
    pub(crate) fn is_untouched(&self) -> bool {
        self.removed.is_empty() && self.has_untouched_program()
    }

    /// Whether an edit lies between the two. Choosing a file or a member is none.
    pub(crate) fn differs_from(&self, other: &Self) -> bool {
        self.program != other.program || self.removed != other.removed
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
            Change::Add(file) => {
                self.add(file.into());
                self.cursor = Some(Location { file: self.active, span: Span::empty(0) });
            }
            Change::Import(files) | Change::ImportProject(files) if files.is_empty() => {}
            Change::ImportProject(files) => self.import_project(files),
            Change::Import(files) => self.import(files),
            Change::Rename(name) => self.rename(name),
            Change::Remove if self.program.files.len() > 1 => {
                let file = self.take(active);
                Rc::make_mut(&mut self.removed).push(file);
                self.active = active.saturating_sub(1);
            }
            Change::Restore(index) if index < self.removed.len() => {
                let file = Rc::make_mut(&mut self.removed).remove(index);
                self.add(file);
            }
            Change::Discard(index) if index < self.removed.len() => {
                Rc::make_mut(&mut self.removed).remove(index);
            }
            Change::Patch { .. } | Change::Remove | Change::Restore(_) | Change::Discard(_) => {}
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

    fn has_untouched_program(&self) -> bool {
        let given = self.example().map_or(JAVA_EXAMPLE, |entry| entry.source);
        self.program.is_blank() || matches!(&*self.program.files, [file] if file.text == given)
    }

    fn add(&mut self, DiskFile { file, encoding }: DiskFile) {
        let name = self.program.free_name(&file.name);
        if encoding != Encoding::Utf8 {
            self.encodings.push((name.clone(), encoding));
        }
        self.active = self.program.files.len();
        self.files().push(SourceFile { name, ..file });
    }

    fn take(&mut self, index: usize) -> DiskFile {
        let taken = self.disk_file(index);
        self.files().remove(index);
        self.encodings.retain(|(name, _)| *name != taken.file.name);
        taken
    }

    fn rename(&mut self, new: String) {
        let active = self.active;
        let old = std::mem::replace(&mut self.files()[active].name, new.clone());
        if let Some((name, _)) = self.encodings.iter_mut().find(|(name, _)| *name == old) {
            *name = new;
        }
    }

    fn import(&mut self, files: Vec<DiskFile>) {
        if self.has_untouched_program() {
            return self.import_project(files);
        }
        for new in files {
            match self.program.files.iter().position(|old| *old == new.file) {
                Some(same) => self.active = same,
                None => self.add(new),
            }
        }
    }

    fn import_project(&mut self, files: Vec<DiskFile>) {
        let has_users_text = !self.has_untouched_program();
        while !self.program.files.is_empty() {
            let old = self.take(0);
            if has_users_text && files.iter().all(|new| new.file != old.file) {
                Rc::make_mut(&mut self.removed).push(old);
            }
        }
        self.origin = None;
        for file in files {
            self.add(file);
        }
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

    fn on_disk(name: &str, text: &str) -> DiskFile {
        SourceFile::new(name, text).into()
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
        let import = || Change::Import(vec![on_disk("a.dfy", "from disk")]);
        assert_eq!(names(&Workspace::first_example().changed(import())), ["a.dfy"]);
        let joined = Workspace::new(program("mine")).changed(import());
        assert_eq!(names(&joined), ["a.dfy", "a-2.dfy"]);
        assert_eq!(joined.file().text, "from disk");
    }

    #[test]
    fn a_project_opens_afresh_and_the_edits_that_it_displaces_can_be_brought_back() {
        let files = || vec![on_disk("a.dfy", "one"), on_disk("b.dfy", "two")];
        let once = Workspace::first_example().changed(Change::ImportProject(files()));
        assert_eq!((names(&once), once.removed.len()), (vec!["a.dfy", "b.dfy"], 0));
        for again in [Change::ImportProject(files()), Change::Import(files())] {
            assert!(!once.clone().changed(again).differs_from(&once));
        }

        let edited = once.clone().changed(Change::Typed(SourceFile::new("b.dfy", "edited")));
        let twice = edited.changed(Change::ImportProject(files()));
        assert_eq!(twice.program, once.program);
        assert_eq!(*twice.changed(Change::Restore(0)).file(), SourceFile::new("b-2.dfy", "edited"));
    }

    #[test]
    fn a_removed_file_is_the_users_text_and_comes_back_with_its_encoding() {
        let wide = DiskFile { encoding: Encoding::Utf16Be, ..on_disk("b.dfy", "mine") };
        let removed = Workspace::new(program("old"))
            .changed(Change::Import(vec![wide]))
            .changed(Change::Rename("c.dfy".into()))
            .changed(Change::Remove)
            .changed(Change::Typed(SourceFile::new("a.dfy", "")));
        assert!(!removed.is_untouched());

        let namesake = removed.changed(Change::Import(vec![on_disk("c.dfy", "new")]));
        let restored = namesake.changed(Change::Restore(0)).changed(Change::Restore(0));
        assert_eq!(restored.disk_file(0), on_disk("c.dfy", "new"));
        let expected = DiskFile { encoding: Encoding::Utf16Be, ..on_disk("c-2.dfy", "mine") };
        assert_eq!((restored.disk_file(1), restored.removed.len()), (expected, 0));
    }

    #[test]
    fn the_last_file_stays() {
        assert_eq!(names(&Workspace::new(program("")).changed(Change::Remove)), ["a.dfy"]);
    }

    #[test]
    fn names_are_relative_unique_and_of_the_language() {
        for bad in ["", "b.txt", "A.dfy", "/b.dfy", "../b.dfy", "c:b.dfy", "lib\\b.dfy"] {
            assert!(program("").objection_to(bad, Language::Dafny).is_some(), "{bad}");
        }
        assert_eq!(program("").objection_to("lib/été.dfy", Language::Dafny), None);
        assert!(program("").objection_to("b.dfy", Language::Java).is_some());
    }
}
