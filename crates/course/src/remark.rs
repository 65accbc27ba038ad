//! What the grader has to say about a submission.

use laurel_core::diagnostic::{Diagnostic, Severity};
use laurel_syntax::{Location, Span};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remark {
    /// The qualified name of the declaration that it is about, or `None` for the whole file.
    pub member: Option<String>,
    /// An error is a fault, and never quotes the solution. A warning is something undecided.
    pub diagnostic: Diagnostic,
    pub(crate) concerns: Concern,
    /// It is undecided only because the solution is withheld.
    pub(crate) awaits_solution: bool,
}

/// What of a declaration a remark is about, which decides the tasks that it is charged to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Concern {
    /// What it means or promises. Nothing that uses it can be trusted.
    Meaning,
    /// Only its proof. If its promise is the teacher's, other tasks may still rely on that.
    Proof,
    /// Only whether it is a good answer. What it promises is true, so other tasks lose nothing.
    Merit,
}

impl Remark {
    pub(crate) fn fault(
        member: Option<&str>,
        at: Option<Span>,
        message: impl Into<String>,
    ) -> Self {
        let diagnostic = Diagnostic {
            severity: Severity::Error,
            location: at.map(|span| Location { file: 0, span }),
            message: message.into(),
            related: Vec::new(),
        };
        Self::from_dafny(member, &diagnostic).about(Concern::Meaning)
    }

    /// Something for the teacher to read. `message` says what.
    pub(crate) fn review(member: &str, at: Span, message: impl Into<String>) -> Self {
        let mut remark = Self::fault(Some(member), Some(at), message);
        remark.diagnostic.severity = Severity::Warning;
        remark
    }

    /// Something that it takes the solution to decide. `what` is a noun phrase.
    pub(crate) fn marked_later(member: &str, at: Span, what: &str) -> Self {
        let message = format!("{what} is marked after the hand-in.");
        Self { awaits_solution: true, ..Self::review(member, at, message) }
    }

    pub(crate) fn from_dafny(member: Option<&str>, error: &Diagnostic) -> Self {
        let (member, diagnostic) = (member.map(str::to_owned), error.clone());
        Self { member, diagnostic, concerns: Concern::Proof, awaits_solution: false }
    }

    pub(crate) fn about(self, concerns: Concern) -> Self {
        Self { concerns, ..self }
    }

    pub fn is_fault(&self) -> bool {
        self.diagnostic.is_error()
    }

    pub(crate) fn is_on(&self, member: &str) -> bool {
        self.member.as_deref() == Some(member)
    }
}
