//! What `laurel contracts` has found for a member in Dafny, as JSON and as lines for a terminal.

use laurel_contract::{Comparison, Contract, Flaw, Outcome, Strength};
use laurel_core::source::SourceFile;
use serde::Serialize;

use crate::fix::terminal::plain;

#[derive(Default, Serialize)]
pub(super) struct Finding {
    pub(super) name: String,
    pub(super) status: Status,
    added: Contract,
    pub(super) leans_on: Vec<String>,
    pub(super) broken_callers: Vec<String>,
    pub(super) strength: Option<Strength>,
    pub(super) comparison: Option<Comparison>,
    flaws: Vec<Flaw>,
    reason: Option<String>,
    model_failure: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Status {
    Proposed,
    /// It has a contract, which Dafny proves.
    Verified,
    /// It has a contract, which Dafny does not prove.
    Unproved,
    NoContract,
    #[default]
    OutOfTime,
}

impl Finding {
    pub(super) fn new(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    pub(super) fn is_settled(&self) -> bool {
        matches!(self.status, Status::Proposed | Status::Verified) && self.broken_callers.is_empty()
    }

    /// Notes an outcome, and gives the files that it proposes.
    pub(super) fn take(
        &mut self,
        Outcome { proposal, flaws, model_failure }: Outcome,
    ) -> Option<Vec<SourceFile>> {
        (self.status, self.flaws, self.model_failure) = (Status::NoContract, flaws, model_failure);
        let proposal = proposal.map_err(|why| self.reason = Some(why)).ok()?;
        (self.status, self.added, self.strength) =
            (Status::Proposed, proposal.added, proposal.strength);
        self.leans_on = proposal.leans_on.into_iter().map(|it| it.what).collect();
        self.broken_callers = proposal.broken_callers;
        Some(proposal.files)
    }

    pub(super) fn print(&self) {
        let how = if self.leans_on.is_empty() { "proved" } else { "conditionally proved" };
        let headline = match self.status {
            Status::Proposed => format!("a contract was found and {how}"),
            Status::Verified => format!("its own contract is {how}"),
            Status::Unproved => "its own contract is not proved; try `laurel fix`".to_owned(),
            Status::NoContract => "no contract found".to_owned(),
            Status::OutOfTime => "no contract found in the time allowed".to_owned(),
        };
        eprintln!("{}: {headline}", plain(&self.name));
        let lines = (self.model_failure.iter().map(|why| format!("The model failed: {why}")))
            .chain(self.flaws.iter().map(|it| it.describe("The model")))
            .chain(self.reason.clone())
            .chain(self.leans_on.iter().map(|what| format!("It leans on {what}.")))
            .chain(self.strength.iter().map(Strength::describe))
            .chain(self.comparison.iter().flat_map(|it| it.describe("the reference")));
        lines.for_each(|line| eprintln!("  {}", plain(&line)));
    }
}
