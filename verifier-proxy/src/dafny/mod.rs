//! Running Dafny.
//!
//! A query passes through `admission`, the `cache` and the `pool`, which gives it to a language
//! server (`worker`, `document`) or to a process of its own (`cold`). Both write what they hear
//! into a `ledger`, the only place where a member is called proved.

mod admission;
mod audience;
mod cache;
mod checker;
mod cold;
mod config;
mod document;
mod footprint;
mod launch;
mod ledger;
mod legacy;
mod lsp;
mod members;
pub mod output;
mod pool;
mod process;
mod project;
mod sandbox;
mod scratch;
mod settings;
mod stats;
mod tree;
mod worker;

use std::fmt::Display;
use std::sync::{Mutex, MutexGuard, PoisonError};

use laurel_core::verify::{DafnyVersion, Query, VerifierError};
use tokio::time::Instant;

pub(crate) use cache::is_repeatable;
pub use checker::Checker;
pub use config::{Backend, Config, Limits, Trust};
pub use sandbox::sandbox_available;
pub use stats::Stats;

/// A query that has its turn, with all that either back end needs to run it.
struct Job<'a> {
    query: &'a Query,
    settings: &'a settings::Settings,
    limits: &'a Limits,
    deadline: Instant,
    audience: &'a audience::Audience,
}

fn since(version: DafnyVersion, major: u32, minor: u32) -> bool {
    (version.major, version.minor) >= (major, minor)
}

fn unavailable(cause: impl Display) -> VerifierError {
    VerifierError::Unavailable(format!("Dafny cannot be run: {cause}"))
}

/// Nothing under these locks is left half changed by a panic.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
