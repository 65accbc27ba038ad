//! The user's files with the changes made so far, none of which is on disk.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use laurel_core::diagnostic::Diagnostic;
use laurel_core::examples::{self, Codebase};
use laurel_core::trust::{Evidence, Reliance};
use laurel_syntax::{Edit, FileId, LineIndex, Location, Snapshot};

use crate::remark::{Place, Remark};

/// A program's first file is the one that is worked on.
pub(crate) const TARGET: FileId = 0;

/// How the files make programs. A folder may hold unrelated ones with the same names in them.
pub trait Layout {
    /// The file, and then those that it needs. `Err` says why it makes no program.
    fn program(&self, file: FileId) -> Result<Vec<FileId>, String>;

    /// The file's name as the user knows it.
    fn path(&self, file: FileId) -> String;
}

/// The first files make one program, and any others are only there to take examples from.
#[derive(Clone, Debug)]
pub struct OneProgram {
    pub names: Vec<String>,
    pub program_files: usize,
}

impl Layout for OneProgram {
    fn program(&self, file: FileId) -> Result<Vec<FileId>, String> {
        if file >= self.program_files {
            return Err(format!("{} is no part of the program", self.names[file]));
        }
        let others = (0..self.program_files).filter(|&other| other != file);
        Ok([file].into_iter().chain(others).collect())
    }

    fn path(&self, file: FileId) -> String {
        self.names[file].clone()
    }
}

pub struct Workspace<'a> {
    pub(crate) layout: &'a dyn Layout,
    /// The files as they were read.
    pub(crate) original: Snapshot,
    pub(crate) current: Snapshot,
    /// What leads from the one to the other, in order.
    pub(crate) edits: Vec<Edit>,
    pub(crate) changed_members: Vec<ChangedMember>,
    /// For each file that has been worked on, what the final check has to see.
    pub(crate) claims: BTreeMap<FileId, Claims>,
    /// Indexed when the first repair needs examples.
    codebase: OnceCell<Codebase>,
    lines: Vec<OnceCell<LineIndex<'static>>>,
}

pub(crate) struct ChangedMember {
    pub(crate) file: FileId,
    pub(crate) name: String,
    pub(crate) part: Part,
}

/// What an edit changes in a member, which decides whose proofs it can break.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    Proof,
    Specification,
}

pub(crate) struct Claims {
    /// The members that the job has called proved.
    pub(crate) members: Vec<String>,
    /// What Dafny has said of the file's program, in the text that the job left.
    pub(crate) evidence: Evidence,
}

/// One file's program within a workspace. Its locations are in the program's own files.
pub(crate) struct View<'w, 'a> {
    pub(crate) workspace: &'w mut Workspace<'a>,
    pub(crate) files: Vec<FileId>,
    /// What Dafny has said of the program as it is now.
    pub(crate) evidence: Evidence,
}

impl<'a> Workspace<'a> {
    pub fn new(files: Snapshot, layout: &'a dyn Layout) -> Self {
        Self {
            layout,
            lines: files.sources().iter().map(|_| OnceCell::new()).collect(),
            original: files.clone(),
            current: files,
            edits: Vec::new(),
            changed_members: Vec::new(),
            claims: BTreeMap::new(),
            codebase: OnceCell::new(),
        }
    }

    /// A file's text with the changes so far, for showing. Only a [`Checked`](crate::Checked) is
    /// for saving.
    pub fn proposed_text(&self, file: FileId) -> &str {
        &self.current.sources()[file].text
    }

    /// Where a location in the present text is in the file as it was read.
    fn place(&self, location: Location) -> Place {
        let Location { file, span } =
            self.edits.iter().rev().fold(location, |at, edit| edit.back(at));
        let lines = self.lines[file]
            .get_or_init(|| LineIndex::new(self.original.sources()[file].text.clone()));
        let position = lines.position(span.start);
        Place { path: self.layout.path(file), line: position.line + 1, column: position.column + 1 }
    }
}

impl View<'_, '_> {
    pub(crate) fn snapshot(&self) -> &Snapshot {
        self.evidence.snapshot()
    }

    pub(crate) fn path(&self) -> String {
        self.workspace.layout.path(self.files[TARGET])
    }

    /// The rest of the codebase.
    pub(crate) fn examples(&self) -> examples::Selection<'_> {
        let Workspace { codebase, original, .. } = &*self.workspace;
        codebase.get_or_init(|| Codebase::new(original.clone())).except(&self.files)
    }

    /// Changes a member of the target. `evidence` is on the text that the edit leads to.
    pub(crate) fn apply(&mut self, member: &str, part: Part, edit: &Edit, evidence: Evidence) {
        let (workspace, edit) = (&mut *self.workspace, edit.renumbered(|file| self.files[file]));
        workspace.current = workspace.current.edited(&edit).expect("it was made on this text");
        workspace.edits.push(edit);
        let (file, name) = (self.files[TARGET], member.to_owned());
        workspace.changed_members.push(ChangedMember { file, name, part });
        self.evidence = evidence;
    }

    /// Has the final check prove the lemmas that a repair has added to the target.
    pub(crate) fn note_new_lemmas(&mut self, names: &[String]) {
        let file = self.files[TARGET];
        let added =
            names.iter().map(|name| ChangedMember { file, name: name.clone(), part: Part::Proof });
        self.workspace.changed_members.extend(added);
    }

    /// Leaves to the final check what has been said of the target, and what is known of it.
    pub(crate) fn claim(&mut self, members: Vec<String>) {
        let claims = Claims { members, evidence: self.evidence.clone() };
        self.workspace.claims.insert(self.files[TARGET], claims);
    }

    pub(crate) fn place(&self, Location { file, span }: Location) -> Place {
        self.workspace.place(Location { file: self.files[file], span })
    }

    pub(crate) fn diagnostic(&self, diagnostic: &Diagnostic) -> Remark {
        let remark =
            |at: Option<Location>, message| Remark::new(at.map(|at| self.place(at)), message);
        let related = diagnostic.related.iter().map(|other| remark(other.location, &other.message));
        Remark { related: related.collect(), ..remark(diagnostic.location, &diagnostic.message) }
    }

    pub(crate) fn reliances(&self, reliances: &[Reliance]) -> Vec<Remark> {
        let remark =
            |Reliance { location, what }: &Reliance| Remark::new(Some(self.place(*location)), what);
        reliances.iter().map(remark).collect()
    }
}
