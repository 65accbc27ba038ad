//! What became of each file and member. These types are also the format of `laurel fix --json`.

use laurel_core::cause::{CauseKind, ChangeKind};
use laurel_core::event::Stability;
use serde::Serialize;

use crate::remark::{Place, Remark};

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Brittleness {
    pub before: Stability,
    /// With the hints that make it stable, if any were found.
    pub after: Option<Stability>,
    pub resource_limit: Option<u64>,
}

#[derive(Debug, Default, Serialize)]
pub struct FileOutcome {
    pub path: String,
    /// Whether Dafny gave all of its verdicts on the file, with any hints in it.
    pub checked: bool,
    /// What is wrong with the file as input, or kept it from being written.
    pub problems: Vec<Remark>,
    /// Errors that belong to no member.
    pub errors: Vec<Remark>,
    pub warnings: Vec<Remark>,
    pub members: Vec<MemberOutcome>,
}

#[derive(Debug, Serialize)]
pub struct MemberOutcome {
    pub name: String,
    pub place: Place,
    pub status: Status,
    /// Unless this is empty, a proof is conditional.
    pub leans_on: Vec<Remark>,
    /// Whether the proof rests on a contradiction, which is then the first that it leans on.
    pub vacuous: bool,
    pub hints: Vec<HintOutcome>,
    /// How the repair fared under other seeds.
    pub stability: Option<Stability>,
    /// How a proof that is brittle fared under other seeds, if brittle ones were looked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub brittle: Option<Brittleness>,
    /// Hints that each remove an error, where there is no repair. They are in no diff.
    pub progress: Vec<HintOutcome>,
    /// Why no hint can help.
    pub cause: Option<CauseOutcome>,
    /// Changes to the specification or the code with which it verifies. They are in no diff.
    pub suggestions: Vec<SuggestionOutcome>,
    /// What is known, where there is neither a repair nor a cause.
    pub learnt: Vec<String>,
    /// Dafny's errors, before any hint.
    pub errors: Vec<Remark>,
    /// Why the search did not start, or broke off.
    pub reason: Option<String>,
    pub model_failure: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It needed no hint.
    Verified,
    Repaired,
    /// The search ended with nothing, and `learnt` says what is known.
    NoHint,
    /// No hint can help, and `cause` says why.
    Explained,
    OutOfTime,
    /// It fails, and no search was made or finished; `reason` may say why.
    Unproved,
    /// It verified, but not on the final text with every hint in it.
    Unstable,
    /// Dafny gave no verdict on it, as when an attribute switches its proof off.
    Skipped,
}

#[derive(Debug, Serialize)]
pub struct HintOutcome {
    pub text: String,
    pub place: Place,
    /// `synthesiser` or `model`.
    pub origin: &'static str,
    pub explanation: String,
}

#[derive(Debug, Serialize)]
pub struct CauseOutcome {
    pub kind: CauseKind,
    pub place: Place,
    pub message: String,
    /// The statements with which the interpreter built the objects that the message speaks of.
    pub calls: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct SuggestionOutcome {
    pub kind: ChangeKind,
    pub title: String,
    pub edits: Vec<EditOutcome>,
    /// The members that verify now and would no longer.
    pub breaks: Vec<String>,
}

/// Text that takes the place of what lies from `start` up to `end`.
#[derive(Debug, Serialize)]
pub struct EditOutcome {
    pub start: Place,
    pub end: Place,
    pub text: String,
}

impl FileOutcome {
    /// Whether all that was asked for is proved, if only conditionally.
    pub fn holds(&self) -> bool {
        self.checked && self.errors.is_empty() && self.members.iter().all(MemberOutcome::holds)
    }
}

impl MemberOutcome {
    pub fn stays_brittle(&self) -> bool {
        self.brittle.is_some_and(|brittle| brittle.after.is_none())
    }

    pub fn holds(&self) -> bool {
        matches!(self.status, Status::Verified | Status::Repaired)
    }
}
