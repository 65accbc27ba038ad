//! The whole of a run, as `--json` prints it.

use laurel_core::verify::DafnyVersion;
use laurel_workspace::Remark;
use laurel_workspace::fix::{FileOutcome, MemberOutcome};
use serde::Serialize;

use crate::batch::{Ending, FileChange, WorkedFile};

/// Raised when a field changes its meaning or goes away. New fields may come at any time.
const FORMAT: u32 = 1;

/// In order of precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Conclusion {
    Verified,
    Unproved,
    Error,
    Interrupted,
}

#[derive(Debug, Serialize)]
pub(super) struct Run {
    format: u32,
    pub(super) outcome: Conclusion,
    /// The version that gave every verdict, if the run came that far.
    pub(super) dafny: Option<String>,
    /// What stopped the whole run.
    pub(super) error: Option<String>,
    pub(super) files: Vec<File>,
}

#[derive(Debug, Serialize)]
pub(super) struct File {
    #[serde(flatten)]
    pub(super) outcome: FileOutcome,
    #[serde(flatten)]
    pub(super) change: FileChange,
    /// Why the file could not be read, checked or written. It is among the outcome's problems too.
    #[serde(skip)]
    pub(super) problem: Option<String>,
}

impl Run {
    pub(super) fn new(dafny: Option<DafnyVersion>, ending: Ending<FileOutcome>) -> Self {
        let files: Vec<File> = ending.files.into_iter().map(File::new).collect();
        let of_run = match (&ending.stopped, &ending.error) {
            (Some(_), _) => Conclusion::Interrupted,
            (None, Some(_)) => Conclusion::Error,
            (None, None) => Conclusion::Verified,
        };
        Self {
            format: FORMAT,
            outcome: files.iter().map(File::conclusion).fold(of_run, Ord::max),
            dafny: dafny.map(|version| version.to_string()),
            error: ending.error.map(|error| format!("{error:#}")),
            files,
        }
    }
}

impl File {
    fn new(WorkedFile { mut outcome, problem, change, .. }: WorkedFile<FileOutcome>) -> Self {
        outcome.problems.extend(problem.iter().map(|problem| Remark::new(None, problem)));
        Self { outcome, change, problem }
    }

    fn conclusion(&self) -> Conclusion {
        if !self.outcome.problems.is_empty() {
            Conclusion::Error
        } else if self.outcome.holds()
            && self.change.withheld.is_none()
            && !self.outcome.members.iter().any(MemberOutcome::stays_brittle)
        {
            Conclusion::Verified
        } else {
            Conclusion::Unproved
        }
    }
}
