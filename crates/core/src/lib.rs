//! The technique: from Dafny's error to a verified hint.
//!
//! Nothing here does I/O, reads a clock or draws a random number. The outside world comes in
//! through [`verify::Verifier`] and [`model::Model`].
//!
//! The crates that the page is built from sort with `sort_by_cached_key` where they can, even if the
//! key is cheap. Its uses with one type of key share one compiled sort, which keeps the WebAssembly small.

pub mod cause;
pub mod diagnostic;
pub mod event;
pub mod examples;
pub mod gate;
pub mod mend;
pub mod model;
pub mod place;
pub mod prompt;
pub mod proof;
pub mod propose;
pub mod repair;
mod reply;
pub mod similarity;
pub mod source;
pub mod suspicion;
pub mod trim;
pub mod trust;
pub mod verify;
