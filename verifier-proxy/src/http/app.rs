//! The state behind the routes.

use axum::body::Bytes;
use axum::http::HeaderValue;

use super::access::Access;
use super::assets::Assets;
use super::clients::Clients;
use super::limits::Limits;
use super::metrics::Metrics;
use super::queue::Queue;
use super::rate::Rates;
use super::refusal::Refusal;
use super::relay::Relay;
use super::valkey::Valkey;
use super::verdicts::Verdicts;
use crate::dafny::Checker;

/// What every request shares.
pub(super) struct App {
    pub(super) checkers: Vec<Checker>,
    pub(super) relay: Option<Relay>,
    pub(super) assets: Assets,
    pub(super) course: Option<Course>,
    pub(super) access: Access,
    pub(super) policy: HeaderValue,
    pub(super) limits: Limits,
    pub(super) clients: Clients,
    pub(super) token_rates: Rates,
    pub(super) check_rates: Rates,
    pub(super) verdicts: Option<Verdicts>,
    pub(super) valkey: Option<Valkey>,
    pub(super) queue: Queue,
    pub(super) metrics: Metrics,
}

impl App {
    pub(super) fn allow_search(&self) -> Result<(), Refusal> {
        match &self.course {
            Some(Course { assessed: true, .. }) => Err(Refusal::forbidden(
                "This server is for assessed work, and searches for no hints.",
            )),
            _ => Ok(()),
        }
    }
}

/// Exercises to offer. Whatever is in here, any student can read.
pub struct Course {
    pub json: Bytes,
    /// Whether to withhold the search: its code, and its checks.
    pub assessed: bool,
}
