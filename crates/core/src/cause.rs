//! Why a member does not verify, and what its author could change. Like the events that carry
//! them, these are plain data.

use laurel_syntax::{Edit, Replacement};
use serde::{Deserialize, Serialize};

use crate::source::Location;

/// Why a member cannot verify as it stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cause {
    pub kind: CauseKind,
    /// What has to change.
    pub location: Location,
    /// A sentence or two, with code in backticks.
    pub message: String,
    /// The run that the message speaks of, if it speaks of one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<FailingRun>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CauseKind {
    FalseClaim,
    /// The claim is false once a callee has given a result that its contract allows, and that its
    /// body was seen to give.
    FalseAfterCall,
    MissingPrecondition,
    Aliasing,
    InvariantFalseOnEntry,
    InvariantNotPreserved,
    InvariantTooWeak,
    CalleeTooWeak,
    MissingFrame,
    /// A postcondition needs more than those before it say.
    IllFormedContract,
    Endless,
    WrongMeasure,
    /// Nothing is known to be false, but the member verifies after one edit.
    SmallEdit,
    /// A variable, a result or a field is needed before anything assigns it.
    Unassigned,
    /// A function that the member depends on has no value for some arguments.
    FaultyFunction,
}

impl CauseKind {
    pub const fn headline(self) -> &'static str {
        match self {
            Self::FalseClaim => "The claim is false.",
            Self::FalseAfterCall => "The claim fails after a call.",
            Self::MissingPrecondition => "A precondition is missing.",
            Self::Aliasing => "Two parameters may be the same object.",
            Self::InvariantFalseOnEntry => "An invariant is false on entry.",
            Self::InvariantNotPreserved => "An invariant is not preserved.",
            Self::InvariantTooWeak => "The invariants are too weak.",
            Self::CalleeTooWeak => "A method promises too little.",
            Self::MissingFrame => "A frame clause is missing.",
            Self::IllFormedContract => "A postcondition is not well formed.",
            Self::Endless => "It does not end.",
            Self::WrongMeasure => "The measure does not decrease.",
            Self::SmallEdit => "One small edit makes it verify.",
            Self::Unassigned => "A variable has no value.",
            Self::FaultyFunction => "It depends on a function that is wrong.",
        }
    }

    /// Whether Dafny confirmed a run, on allowed inputs, that breaks the member.
    pub const fn is_refutation(self) -> bool {
        matches!(self, Self::FalseClaim | Self::MissingPrecondition | Self::Aliasing)
    }
}

/// A run of the interpreter that breaks a claim. Dafny confirms no single step of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FailingRun {
    /// What goes wrong: a sentence or two, with code in backticks.
    pub message: String,
    /// The statements that build the objects that the member is called with, if any do.
    pub calls: Vec<String>,
    /// The last is where the claim is broken. A long run has its middle left out.
    pub steps: Vec<RunStep>,
}

/// The moment before a statement runs, a loop's head, or the end of the member.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunStep {
    /// From 1, in the member's file.
    pub line: usize,
    /// Each variable, field and array (as `a[..]`), with its value in Dafny's notation.
    pub variables: Vec<(String, String)>,
    /// At a loop's head, how many passes it has made.
    pub pass: Option<usize>,
    /// The invariants at a loop's head, an assertion, or the postconditions at the end.
    pub claims: Vec<ClaimTruth>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClaimTruth {
    pub line: usize,
    pub text: String,
    /// `None` if the interpreter cannot tell.
    pub holds: Option<bool>,
}

/// A change to a specification or to code. It is no hint: only the user's choice applies it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SuggestedChange {
    pub kind: ChangeKind,
    /// One sentence, with code in backticks, such as "Add `requires x in env` to `Get`."
    pub title: String,
    /// In the order of the text. With these made, Dafny proved the member and whatever they change.
    pub edits: Vec<TextEdit>,
    /// The members that verify now and would no longer, such as callers.
    pub breaks: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Precondition,
    Postcondition,
    Frame,
    Invariant,
    Measure,
    Code,
}

/// Text that takes the place of a span. With an empty span it is an insertion.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextEdit {
    pub location: Location,
    pub text: String,
}

impl SuggestedChange {
    pub fn edit(&self) -> Edit {
        let replacement = |TextEdit { location, text }: &TextEdit| Replacement {
            file: location.file,
            span: location.span,
            text: text.clone(),
        };
        self.edits.iter().map(replacement).collect()
    }
}
