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
mod convert;
mod document;
mod exercise;
mod footprint;
mod jit;
mod job;
mod launch;
mod ledger;
mod legacy;
mod lsp;
mod members;
pub mod output;
mod overtime;
mod pool;
mod process;
mod project;
mod sandbox;
mod scratch;
mod settings;
mod stall;
mod stats;
mod symbol;
mod tree;
mod version;
mod worker;

pub(crate) use cache::is_repeatable;
pub use checker::Checker;
pub use config::{Backend, Config, Limits, Trust};
pub use exercise::record_jit_profiles;
pub use sandbox::sandbox_available;
pub use stats::Stats;
