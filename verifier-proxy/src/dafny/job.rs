//! What both back ends are given.

use std::fmt::Display;

use laurel_core::verify::{Query, VerifierError};
use tokio::time::Instant;

use super::audience::Audience;
use super::config::Limits;
use super::settings::Settings;

/// A query that has its turn, with all that either back end needs to run it.
pub(super) struct Job<'a> {
    pub(super) query: &'a Query,
    pub(super) settings: &'a Settings,
    pub(super) limits: &'a Limits,
    pub(super) deadline: Instant,
    pub(super) audience: &'a Audience,
}

/// The error for a job that could not be started.
pub(super) fn unavailable(cause: impl Display) -> VerifierError {
    VerifierError::Unavailable(format!("Dafny cannot be run: {cause}"))
}
