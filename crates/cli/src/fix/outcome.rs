//! What became of each file and member. These types are also the `--json` format.

use laurel_core::event::{CauseKind, Stability};
use serde::Serialize;

/// Raised when a field changes its meaning or goes away. New fields may come at any time.
const FORMAT: u32 = 1;

/// In order of precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Standing {
    Verified,
    Unproved,
    Error,
    Interrupted,
}

#[derive(Debug, Serialize)]
pub(crate) struct Run {
    format: u32,
    pub(crate) outcome: Standing,
    /// The version that gave every verdict, if the run came that far.
    pub(crate) dafny: Option<String>,
    /// What stopped the whole run.
    pub(crate) error: Option<String>,
    pub(crate) files: Vec<FileOutcome>,
}

#[derive(Debug, Default, Serialize)]
pub(crate) struct FileOutcome {
    pub(crate) path: String,
    /// Whether Dafny gave its verdicts on the file.
    pub(crate) checked: bool,
    /// What is wrong with the file as input, or kept it from being written.
    pub(crate) problems: Vec<Remark>,
    /// Errors that belong to no member.
    pub(crate) errors: Vec<Remark>,
    pub(crate) warnings: Vec<Remark>,
    pub(crate) members: Vec<MemberOutcome>,
    pub(crate) diff: crate::diff::Diff,
    pub(crate) written: bool,
}

#[derive(Debug, Serialize)]
pub(crate) struct MemberOutcome {
    pub(crate) name: String,
    pub(crate) place: Place,
    pub(crate) status: Status,
    /// Unless this is empty, a proof is conditional.
    pub(crate) leans_on: Vec<Remark>,
    pub(crate) hints: Vec<HintOutcome>,
    /// How the repair fared under other seeds.
    pub(crate) stability: Option<Stability>,
    /// Hints that each remove an error, where there is no repair. They are in no diff.
    pub(crate) progress: Vec<HintOutcome>,
    /// Why no hint can help.
    pub(crate) cause: Option<CauseOutcome>,
    /// Dafny's errors, before any hint.
    pub(crate) errors: Vec<Remark>,
    /// Why the search did not start, or broke off.
    pub(crate) reason: Option<String>,
    pub(crate) model_failure: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    /// It needed no hint.
    Verified,
    Repaired,
    /// The search ended with nothing, and the claim may be false.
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
pub(crate) struct HintOutcome {
    pub(crate) text: String,
    pub(crate) place: Place,
    /// `synthesiser` or `model`.
    pub(crate) origin: &'static str,
    pub(crate) explanation: String,
}

#[derive(Debug, Serialize)]
pub(crate) struct CauseOutcome {
    pub(crate) kind: CauseKind,
    pub(crate) place: Place,
    pub(crate) message: String,
}

#[derive(Debug, Serialize)]
pub(crate) struct Remark {
    pub(crate) place: Option<Place>,
    pub(crate) message: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) related: Vec<Remark>,
}

/// A place in a file as it was read. Both numbers count from 1, the column in UTF-16 code units.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Place {
    pub(crate) path: String,
    pub(crate) line: usize,
    pub(crate) column: usize,
}

impl Run {
    pub(crate) fn new(
        dafny: Option<String>,
        error: Option<String>,
        files: Vec<FileOutcome>,
    ) -> Self {
        let stopped = if error.is_some() { Standing::Error } else { Standing::Verified };
        let outcome = files.iter().map(FileOutcome::standing).fold(stopped, Ord::max);
        Self { format: FORMAT, outcome, dafny, error, files }
    }
}

impl FileOutcome {
    pub(crate) fn standing(&self) -> Standing {
        if !self.problems.is_empty() {
            Standing::Error
        } else if self.checked && self.errors.is_empty() && self.members.iter().all(|m| m.holds()) {
            Standing::Verified
        } else {
            Standing::Unproved
        }
    }
}

impl MemberOutcome {
    pub(crate) fn holds(&self) -> bool {
        matches!(self.status, Status::Verified | Status::Repaired)
    }
}

impl Remark {
    pub(crate) fn new(place: Option<Place>, message: impl Into<String>) -> Self {
        Self { place, message: message.into(), related: Vec::new() }
    }
}
