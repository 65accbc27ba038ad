//! What both back ends are given.

use std::fmt::Display;
use std::time::Duration;

use laurel_core::verify::{Query, VerifierError};
use tokio::time::Instant;

use super::audience::Audience;
use super::config::Limits;
use super::process::{Interruption, Process};
use super::settings::{Settings, held};

/// A query that has its turn, with all that either back end needs to run it.
pub(super) struct Job<'a> {
    pub(super) query: &'a Query,
    pub(super) settings: &'a Settings,
    pub(super) limits: &'a Limits,
    pub(super) deadline: Instant,
    pub(super) audience: &'a Audience,
}

impl Job<'_> {
    /// Waits until the process that runs this job has to be ended.
    pub(super) async fn watch(&self, process: &Process) -> Interruption {
        // A user's own limit is left to Z3, since an attribute can raise it for one member.
        let seconds = held(self.query.budget.seconds, self.limits.batch_seconds);
        let batch_time = seconds.filter(|&seconds| seconds > 0).map(u64::from);
        process.watch(self.limits, self.deadline, batch_time.map(Duration::from_secs)).await
    }
}

/// The error for a job that could not be started.
pub(super) fn unavailable(cause: impl Display) -> VerifierError {
    VerifierError::Unavailable(format!("Dafny cannot be run: {cause}"))
}
