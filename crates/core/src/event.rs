//! What a repair reports as it goes: the page draws these, the terminal prints them and a
//! recording stores them.
//!
//! Events are plain data that anyone can write, so none of them is evidence that a proof verifies.

use std::fmt;

use laurel_syntax::Span;
use serde::{Deserialize, Serialize};

pub use crate::cause::{Cause, CauseKind, SuggestedChange};
use crate::model::{Prompt, Variant};
use crate::source::{Insertion, Location};
pub use crate::trust::Reliance;
use crate::verify::{DafnyVersion, MemberVerdict};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// What Dafny says of the member before any hint.
    Diagnosed { dafny: DafnyVersion, member: MemberVerdict },
    /// More places where a hint may belong, best first. They extend the list so far: a member with
    /// several errors gets places for each in turn.
    Placed(Vec<Placeholder>),
    /// The nearest examples, nearest first. `target` is the text that they were compared with.
    Selected { target: String, examples: Vec<SelectedExample> },
    /// The exact prompt, and whether it is being sent to a model.
    Prompted { variant: Variant, prompt: Prompt, sent: bool },
    /// The model gave nothing usable. The search goes on without it.
    ModelFailed(String),
    /// More candidates. They extend the list so far.
    Proposed(Vec<Proposal>),
    /// What became of some candidates, by index into the proposals so far. A later judgement of a
    /// candidate replaces an earlier one.
    Judged(Vec<(usize, Judgement)>),
    /// The whole proof that is being worked on. It replaces any earlier one.
    Sketched(Outline),
    /// Dafny proved the whole member with these hints. Alternatives may follow. A repair with the
    /// insertions of an earlier one replaces it: more is known of what it leans on.
    Repaired(Repair),
    /// How the repair of this index, among those so far, fared under other seeds.
    Rechecked(usize, Stability),
    /// A cause that Dafny has confirmed. A later one replaces it, and so does a repair.
    Explained(Cause),
    /// One more change with which the member verifies.
    Suggested(SuggestedChange),
    /// What is known of a member that has neither a repair nor a cause so far, a sentence each.
    /// They replace those of an earlier event.
    Learnt(Vec<String>),
    /// The last event, unless the search is cancelled or the verifier fails.
    Finished(Ending),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Placeholder {
    /// Where the hint goes: an empty span.
    pub location: Location,
    /// One line on why the hint belongs here.
    pub reason: String,
    /// The member's text with the placeholder in it.
    pub preview: String,
    /// The placeholder in `preview`.
    pub marker: Span,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SelectedExample {
    /// The name of the example's lemma.
    pub name: String,
    /// The user's file that holds it, or `None` for the built-in library.
    pub file: Option<String>,
    /// The lemma, with a placeholder where its hint stood.
    pub context: String,
    /// The placeholder in `context`.
    pub marker: Span,
    pub hint: String,
    /// How the target (left) lines up with `context` (right).
    pub alignment: Alignment,
}

/// The paper's CodeSim of two texts, with the matches that make it up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Alignment {
    /// From 0 (nothing in common) to 1 (the same tokens on the same lines).
    pub score: f64,
    pub lines: Vec<LineMatch>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineMatch {
    pub left: Span,
    pub right: Span,
    /// The paper's LineSim of the two lines.
    pub score: f64,
    /// The matched tokens, left and right.
    pub tokens: Vec<(Span, Span)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proposal {
    /// The hint as it would be inserted, such as `assert s[..|s|] == s;`.
    pub text: String,
    /// An index into the placeholders so far.
    pub placeholder: usize,
    pub origin: Origin,
    /// One sentence on what the hint tells the solver. For a model's, what was mended, if anything.
    pub explanation: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// The built-in synthesiser, with the name of the generator.
    Synthesiser(String),
    /// The model, with the number of the sample, from 1.
    Model(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Judgement {
    /// The gate turned it away, so Dafny never saw it.
    Refused(String),
    /// It was tried among many at once and not singled out. A shortcut's finding, not a verdict.
    Screened(String),
    /// Dafny rejected it, or still could not prove the member; holds Dafny's reason.
    Failed(String),
    /// It holds and removes an error, but others remain.
    Progress,
    /// It is part of a repair.
    Verified,
}

/// A proof as a tree of goals.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outline {
    /// One sentence on the idea of the whole.
    pub approach: String,
    /// In the order of the text: the member's own tree, and then that of each new lemma.
    pub goals: Vec<OutlineGoal>,
    /// The proof so far, with a comment in each open case. Empty unless a case is open. Dafny does
    /// not prove the member with it, so it must be offered as partial.
    pub skeleton: Vec<Insertion>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OutlineGoal {
    /// 0 for the member and for a new lemma. A goal's parent is the last one of a smaller depth.
    pub depth: usize,
    pub kind: GoalKind,
    /// Dafny text: the member's name, a lemma's statement on several lines, a case, or a step.
    pub text: String,
    /// One sentence for a student, with code in backticks. It may be empty.
    pub explanation: String,
    /// Whether Dafny complains of it, or of something inside it. A probe's finding, not a verdict.
    pub is_open: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GoalKind {
    Member,
    Lemma,
    Case,
    Step,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Repair {
    pub member: String,
    pub dafny: DafnyVersion,
    pub hints: Vec<Hint>,
    /// The exact change to the files that Dafny checked.
    pub insertions: Vec<Insertion>,
    /// What the proof takes on trust. Unless this is empty the proof is conditional.
    pub leans_on: Vec<Reliance>,
}

/// How a proof fares under several of the solver's seeds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stability {
    pub seeds: u32,
    /// Under how many of them Dafny proved it.
    pub proved: u32,
    /// The most resource units that any run took, if Dafny told.
    pub resources: Option<u64>,
}

impl Stability {
    /// Less is better: the stable first, and of those the cheap.
    pub fn cost(self) -> (u32, u64) {
        (self.seeds.saturating_sub(self.proved), self.resources.unwrap_or(u64::MAX))
    }
}

impl fmt::Display for Stability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Proved under {} of {} solver seeds", self.proved, self.seeds)?;
        if let Some(most) = self.resources {
            write!(f, ", in at most {most} resource units")?;
        }
        f.write_str(".")
    }
}

/// One statement, clause or new lemma of a repair. Its text may have several lines.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hint {
    /// An index into the proposals.
    pub index: usize,
    pub proposal: Proposal,
    pub location: Location,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// At least one [`Event::Repaired`] came before.
    Repaired,
    /// The member needed no hint.
    AlreadyProved { leans_on: Vec<Reliance> },
    /// No hint was found, and no cause.
    NoHint,
    /// No hint can help, for a reason that Dafny confirmed.
    Explained(Cause),
    /// The search cannot start, for the reason given: the program does not resolve, say.
    CannotStart(String),
}
