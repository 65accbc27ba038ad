//! A project with the repairs made so far, none of them on disk yet.

use std::cell::OnceCell;

use laurel_core::diagnostic::Diagnostic;
use laurel_core::event::{Hint, Origin, Reliance};
use laurel_core::examples::{Codebase, Selection};
use laurel_core::repair::VerifiedPatch;
use laurel_core::source::{Location, SourceFile};
use laurel_project::{Project, shown};
use laurel_syntax::{LineIndex, Span};

use super::outcome::{HintOutcome, Place, Remark};

pub(crate) struct Workspace {
    pub(crate) project: Project,
    /// The project's files as they are now.
    pub(crate) files: Vec<SourceFile>,
    /// For each file, the text inserted so far, each span as it stood just after its insertion.
    inserted: Vec<Vec<Span>>,
    /// Indexed when the first repair needs examples.
    codebase: OnceCell<Codebase>,
}

/// Some of a workspace's files as one program. Its locations index `chosen`.
pub(super) struct View<'a> {
    workspace: &'a mut Workspace,
    chosen: Vec<usize>,
}

impl Workspace {
    pub(crate) fn new(project: Project) -> Self {
        let files = project.files.clone();
        Self { inserted: vec![Vec::new(); files.len()], files, project, codebase: OnceCell::new() }
    }

    pub(super) fn view(&mut self, chosen: Vec<usize>) -> View<'_> {
        View { workspace: self, chosen }
    }
}

impl View<'_> {
    pub(super) fn files(&self) -> Vec<SourceFile> {
        self.chosen.iter().map(|&file| self.workspace.files[file].clone()).collect()
    }

    /// The rest of the codebase.
    pub(super) fn examples(&self) -> Selection<'_> {
        let Workspace { codebase, project, .. } = &*self.workspace;
        codebase.get_or_init(|| Codebase::new(&project.files)).except(&self.chosen)
    }

    pub(super) fn apply(&mut self, patch: &VerifiedPatch) {
        for (&index, file) in self.chosen.iter().zip(patch.files()) {
            self.workspace.files[index].clone_from(file);
        }
        let mut insertions: Vec<_> = patch.repair().insertions.iter().collect();
        insertions.sort_by_key(|insertion| insertion.offset);
        for insertion in insertions.into_iter().rev() {
            let span = Span::new(insertion.offset, insertion.offset + insertion.text.len());
            self.workspace.inserted[self.chosen[insertion.file]].push(span);
        }
    }

    /// Where a location in the present text is in the file as it was read.
    pub(super) fn place(&self, location: Location) -> Place {
        let (file, project) = (self.chosen[location.file], &self.workspace.project);
        let offset = before(&self.workspace.inserted[file], location.span.start);
        let position = LineIndex::new(&project.files[file].text).position(offset);
        Place {
            path: shown(project.path(file)),
            line: position.line + 1,
            column: position.column + 1,
        }
    }

    pub(super) fn diagnostic(&self, diagnostic: &Diagnostic) -> Remark {
        let remark =
            |at: Option<Location>, message| Remark::new(at.map(|at| self.place(at)), message);
        let related =
            diagnostic.related.iter().map(|it| remark(it.location, &it.message)).collect();
        Remark { related, ..remark(diagnostic.location, &diagnostic.message) }
    }

    pub(super) fn reliances(&self, reliances: &[Reliance]) -> Vec<Remark> {
        reliances.iter().map(|it| Remark::new(Some(self.place(it.location)), &it.what)).collect()
    }

    pub(super) fn hint(&self, hint: &Hint) -> HintOutcome {
        HintOutcome {
            text: hint.proposal.text.clone(),
            place: self.place(hint.location),
            origin: match hint.proposal.origin {
                Origin::Synthesiser(_) => "synthesiser",
                Origin::Model(_) => "model",
            },
            explanation: hint.proposal.explanation.clone(),
        }
    }
}

/// Where `offset` was before the insertions. An offset inside one goes to where that was made.
fn before(inserted: &[Span], offset: usize) -> usize {
    inserted
        .iter()
        .rev()
        .fold(offset, |offset, span| offset - offset.saturating_sub(span.start).min(span.len()))
}

#[test]
fn offsets_are_traced_back_through_each_insertion() {
    // "abcdef" became "abcdXXef", and then "aYYYbcdXXef".
    let inserted = [Span::new(4, 6), Span::new(1, 4)];
    let traced: Vec<usize> = (0..11).map(|offset| before(&inserted, offset)).collect();
    assert_eq!(traced, [0, 1, 1, 1, 1, 2, 3, 4, 4, 4, 5]);
}
