//! A program in the forms that people pass on: a link, a recording file and a bug report.
//!
//! Links and files hold the same JSON, a [`Snapshot`], and must open in every later release. That
//! JSON has the serde shapes of `laurel_core`'s types. The files in `samples/` use every one of
//! them and never change: if core's shapes do, format 1 needs types of its own here.
//!
//! A run becomes a [`Recording`] only in `privacy`, which keeps other files' text out of it.
//!
//! Anyone can write a link, so whatever is decoded has been checked to be in bounds, and a
//! [`Recording`] is evidence of nothing. Nothing here does I/O or reads a clock.

mod address;
mod bounds;
mod error;
mod json;
mod language;
pub mod link;
pub mod markdown;
mod privacy;
mod recording;
mod snapshot;

pub use address::{Address, BadAddress};
pub use error::Error;
pub use language::Language;
pub use privacy::{Examples, NotRecorded};
pub use recording::{Moment, Recording};
pub use snapshot::Snapshot;
