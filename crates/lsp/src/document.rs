//! An open file, and what has been found out about its present text.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use laurel_project::{Hunk, Stamps};
use laurel_syntax::{Decl, LineIndex, Program, Span};
use laurel_workspace::Place;
use laurel_workspace::fix::{MemberOutcome, Status};
use lsp_types::{OptionalVersionedTextDocumentIdentifier, Position, Range, TextEdit, Url};

pub(crate) type Documents = HashMap<Url, Document>;

pub(crate) struct Document {
    pub(crate) uri: Url,
    /// `None` for a buffer that has no file yet.
    pub(crate) path: Option<PathBuf>,
    pub(crate) version: i32,
    pub(crate) program: Program,
    contract_members: OnceCell<Vec<laurel_contract::Member>>,
    /// The member that was last edited or asked about. The protocol tells no more of the cursor.
    pub(crate) cursor: Option<String>,
    /// Whether all of its failing members are wanted, as they are once it is opened or saved.
    pub(crate) wants_all: bool,
    pub(crate) findings: Findings,
}

/// All of this goes when any file that it came from changes.
#[derive(Default)]
pub(crate) struct Findings {
    pub(crate) sources: Sources,
    /// The members that fail, once the whole file has been checked.
    pub(crate) failing: Option<Vec<String>>,
    pub(crate) members: BTreeMap<String, Finding>,
    /// Why no work can be done on this text.
    pub(crate) problem: Option<String>,
}

/// The files that a task read.
#[derive(Default)]
pub(crate) struct Sources {
    pub(crate) paths: HashSet<PathBuf>,
    /// Of those that are not open.
    pub(crate) stamps: Stamps,
}

pub(crate) struct Finding {
    /// `None` if the member has nothing to prove.
    pub(crate) outcome: Option<MemberOutcome>,
    /// The repair, if there is one and it has passed the final check.
    pub(crate) repair: Vec<Hunk>,
    /// Why a repair is not offered.
    pub(crate) withheld: Option<String>,
    pub(crate) asked_model: bool,
}

impl Document {
    pub(crate) fn open(uri: Url, version: i32, text: &str) -> Self {
        // The address of an old revision, as in a diff, has the path of the file too.
        let file = uri.to_file_path().ok().filter(|_| uri.scheme() == "file");
        Self {
            path: file.and_then(|path| laurel_project::absolute(&path).ok()),
            uri,
            version,
            program: Program::new([text]),
            contract_members: OnceCell::new(),
            cursor: None,
            wants_all: true,
            findings: Findings::default(),
        }
    }

    pub(crate) fn text(&self) -> &str {
        &self.program.files()[0].text
    }

    pub(crate) fn change(&mut self, version: i32, text: &str) {
        let unchanged = self.text().bytes().zip(text.bytes()).take_while(|(old, new)| old == new);
        let edited = Span::empty(unchanged.count());
        (self.version, self.program, self.wants_all) = (version, Program::new([text]), false);
        self.contract_members.take();
        self.cursor = self.members_touching(edited).pop();
    }

    /// Whether the member could have a contract, and has no postcondition.
    pub(crate) fn lacks_contract(&self, member: &str) -> bool {
        let members = self.contract_members.get_or_init(|| laurel_contract::members(self.text()));
        members.iter().any(|it| it.name == member && it.has_interface && !it.has_postcondition)
    }

    /// The members with a body on the lines of `range`.
    pub(crate) fn members_at(&self, range: Range) -> Vec<String> {
        let lines = LineIndex::new(self.text());
        let line = |position: Position| lines.line_span(position.line as usize);
        self.members_touching(line(range.start).to(line(range.end)))
    }

    fn members_touching(&self, span: Span) -> Vec<String> {
        let touches =
            |decl: &Decl| decl.item.span.start <= span.end && span.start <= decl.item.span.end;
        let members = self.program.decls().filter(|&(id, _)| self.program.body(id).is_some());
        members.filter(|(_, decl)| touches(decl)).map(|(_, decl)| decl.name.clone()).collect()
    }

    /// Whether the file at this place is this one.
    pub(crate) fn holds(&self, place: &Place) -> bool {
        match &self.path {
            Some(path) => laurel_project::shown(path) == place.path,
            // Such a buffer is a program by itself.
            None => true,
        }
    }

    /// The file of a place that a task on this document has named, with its version if it is open.
    pub(crate) fn file_of(
        &self,
        place: &Place,
        documents: &Documents,
    ) -> Option<OptionalVersionedTextDocumentIdentifier> {
        let others = documents.values().filter(|other| other.path.is_some());
        if let Some(open) = [self].into_iter().chain(others).find(|open| open.holds(place)) {
            return Some(open.identifier());
        }
        let uri =
            Url::from_file_path(laurel_project::absolute(Path::new(&place.path)).ok()?).ok()?;
        Some(OptionalVersionedTextDocumentIdentifier { uri, version: None })
    }

    pub(crate) fn identifier(&self) -> OptionalVersionedTextDocumentIdentifier {
        OptionalVersionedTextDocumentIdentifier::new(self.uri.clone(), self.version)
    }

    /// From a place in this file to the end of its line.
    pub(crate) fn rest_of_line(&self, place: &Place) -> Range {
        let lines = LineIndex::new(self.text());
        let end = lines.position(lines.line_span(place.line - 1).end);
        Range::new(start_of(place), position(end))
    }

    pub(crate) fn name_of(&self, member: &str) -> Range {
        let lines = LineIndex::new(self.text());
        let span = self.program.find(member).map(|id| self.program[id].item.name_span);
        let Span { start, end } = span.unwrap_or_default();
        Range::new(position(lines.position(start)), position(lines.position(end)))
    }
}

impl Findings {
    /// Whether a search for this member would bring nothing new.
    pub(crate) fn are_final(&self, member: &str, with_model: bool) -> bool {
        if self.problem.is_some() || self.holds(member) {
            return true;
        }
        self.members.get(member).is_some_and(|finding| {
            let is_explained = finding.outcome.as_ref().is_none_or(|it| it.cause.is_some());
            !with_model || finding.asked_model || is_explained || !finding.repair.is_empty()
        })
    }

    /// Whether the member is known not to fail as it stands.
    pub(crate) fn holds(&self, member: &str) -> bool {
        match self.members.get(member) {
            Some(Finding { outcome, .. }) => {
                outcome.as_ref().is_none_or(|it| it.status == Status::Verified)
            }
            None => self.failing.as_ref().is_some_and(|all| all.iter().all(|name| name != member)),
        }
    }
}

pub(crate) fn start_of(place: &Place) -> Position {
    position(laurel_syntax::Position { line: place.line - 1, column: place.column - 1 })
}

pub(crate) fn text_edits(hunks: &[Hunk]) -> Vec<TextEdit> {
    let edit = |Hunk { start, end, text }: &Hunk| {
        TextEdit::new(Range::new(position(*start), position(*end)), text.clone())
    };
    hunks.iter().map(edit).collect()
}

fn position(laurel_syntax::Position { line, column }: laurel_syntax::Position) -> Position {
    Position::new(line as u32, column as u32)
}
