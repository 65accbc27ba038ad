//! What the page and a worker say to each other, as JSON.
//!
//! A new kind of work is a [`Task`], a [`LongTask`] or a [`JavaTask`], an [`Update`] for its results
//! and an arm in that worker's `perform`.

use std::rc::Rc;

use laurel_api::{Conversion, Info};
use laurel_contract::{Comparison, Flaw, Outcome, Strength};
use laurel_core::cause::FailingRun;
use laurel_core::diagnostic::Diagnostic;
use laurel_core::event::{Alignment, Event};
use laurel_core::model::{Prompt, Variant};
use laurel_core::source::{Location, SourceFile};
use laurel_core::verify::{DafnyVersion, MemberVerdict, Report, VerifierError};
use laurel_course::carve::Hint;
use laurel_course::{Exercise, Grade};
use laurel_java::Translation;
use laurel_workspace::check::Findings;
use serde::{Deserialize, Serialize};

use crate::state::workspace::Program;

pub(super) const NO_CLAUSE: &str =
    "Begin each clause of the reference with `requires` or `ensures`.";

/// Starts the job `id` or, with no task, cancels it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Request<T> {
    pub(crate) id: u32,
    pub(crate) task: Option<T>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Reply {
    pub(crate) id: u32,
    pub(crate) update: Update,
}

/// Work that follows each keystroke, and so must not wait.
#[derive(Serialize, Deserialize)]
pub(crate) enum Task {
    /// Greets the proxy at this address, which ends in `/`.
    Connect(String),
    Parse(Rc<Program>),
    Check(Endpoint, Rc<Program>),
    Convert(Endpoint, Rc<Program>, Conversion),
    Align(Rc<str>, Rc<str>),
}

/// Grades a student's text, as far as that takes no search.
#[derive(Serialize, Deserialize)]
pub(crate) struct GradeTask(pub(crate) Endpoint, pub(crate) Rc<Exercise>, pub(crate) String);

/// Work for the search's worker, which may compute for a long time.
#[derive(Serialize, Deserialize)]
pub(crate) enum LongTask {
    Repair(Endpoint, Search),
    /// Answers with the one `Prompted` event that the search would begin with.
    Prompt(Endpoint, Search),
    /// Builds the six prompts for a member and its error, with no Dafny.
    Prompts(Rc<Program>, String, Diagnostic),
    /// Runs the members, the one named first, until one breaks a claim. It takes no Dafny.
    FailingRun(Rc<Program>, Option<String>),
    /// Finds which hints the first file needs.
    Hints(Endpoint, Rc<Program>),
    Contract(Topic, Question),
    /// Compares two JML contracts that have been translated.
    Translation(Endpoint, Rc<Translation>),
    /// Grades a text that has to be compared with the solution.
    Grade(Endpoint, Rc<Exercise>, String),
}

/// Work on a Java program.
#[derive(Serialize, Deserialize)]
pub(crate) enum JavaTask {
    Review(Rc<Program>),
    /// Proposes contracts for the methods that have none.
    Annotate(Rc<Program>, JavaTools),
    /// The contract of the method with this index, and the reference's clauses as they were typed.
    Translate(Rc<Program>, usize, String),
    /// Proves the contracts that are there.
    Prove(Rc<Program>, Endpoint),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct JavaTools {
    /// Without it, the clauses are only well formed.
    pub(crate) dafny: Option<Endpoint>,
    pub(crate) model: Option<(Endpoint, ModelAccess)>,
}

/// What came of proving or annotating. Its sentences have code in backticks.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct JavaReport {
    pub(crate) methods: Vec<JavaMethod>,
    /// What went wrong with a file or with the model, and which methods got no contract.
    pub(crate) troubles: Vec<String>,
    /// The program with the new clauses in it. The verdicts are about this text.
    pub(crate) files: Vec<SourceFile>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct JavaMethod {
    pub(crate) name: String,
    /// In a word or two.
    pub(crate) verdict: String,
    /// Whether it is proved with no condition.
    pub(crate) is_proved: bool,
    /// The contract that is proposed for it, if one is.
    pub(crate) clauses: Vec<String>,
    pub(crate) notes: Vec<(Option<Location>, String)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Review {
    /// Where each file that is not Java goes wrong.
    pub(crate) unreadable: Vec<String>,
    /// Each method's title, and whether it has a specification.
    pub(crate) methods: Vec<(String, bool)>,
    pub(crate) clauses: usize,
    pub(crate) well_formed: usize,
    pub(crate) unknown: usize,
    pub(crate) problems: Vec<Diagnostic>,
    /// The program after the quick fixes.
    pub(crate) fixed: Vec<SourceFile>,
}

/// A member of one text, and the Dafny to judge it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Topic {
    pub(crate) endpoint: Endpoint,
    pub(crate) program: Rc<Program>,
    pub(crate) member: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Question {
    Propose(Option<ModelAccess>),
    Score,
    /// With the reference's clauses, as they were typed.
    Compare(String),
}

/// How to reach one Dafny.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Endpoint {
    pub(crate) base: String,
    pub(crate) token: String,
    pub(crate) dafny: DafnyVersion,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Search {
    pub(crate) program: Rc<Program>,
    pub(crate) member: String,
    /// Dafny's report on exactly this program, if the page has it.
    pub(crate) report: Option<Report>,
    /// Files that are no part of the program, to take examples from.
    pub(crate) examples: Rc<Vec<SourceFile>>,
    pub(crate) variant: Variant,
    /// Without the synthesiser, every candidate is the model's.
    pub(crate) synthesise: bool,
    pub(crate) effort: Effort,
    /// The model is asked only if this is present.
    pub(crate) model: Option<ModelAccess>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Effort {
    /// As much as a course's ladder of hints needs.
    Ladder,
    Usual,
    /// Each repair is also checked again under other seeds of the solver.
    Recheck,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ModelAccess {
    pub(crate) class_code: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Update {
    Connected {
        info: Info,
        token: String,
    },
    /// The syntax errors.
    Parsed(Vec<Diagnostic>),
    /// One member's verdict, ahead of the whole report.
    Verdict(MemberVerdict),
    Checked(Findings),
    /// A script, or a formatted file.
    Converted(String),
    Graded(Grade),
    /// In place of a grade: it takes [`LongTask::Grade`] to give one.
    AwaitsComparison,
    Hint(Hint),
    Event(Event),
    /// A search's place in the proxy's queue, while it has to wait.
    Queued(Option<usize>),
    /// With the index of its member's file.
    FailingRun(usize, FailingRun),
    /// In the order of `Variant::ALL`, or none if the member has no place for a hint.
    Prompts(Vec<Prompt>),
    Aligned(Alignment),
    Proposed(Box<Outcome>),
    Scored(Option<Strength>),
    /// With what had to be mended in the reference.
    Compared(Box<Comparison>, Vec<Flaw>),
    Reviewed(Review),
    /// What a long task is doing now, in words.
    Progress(String),
    Reported(JavaReport),
    Translated(Rc<Translation>),
    /// The last update of every job that is not cancelled.
    Ended(Result<(), VerifierError>),
}
