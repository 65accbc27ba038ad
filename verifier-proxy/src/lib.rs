//! The outside world: Dafny processes, their sandbox, model clients and HTTP.
//!
//! The proxy decides nothing about a proof. It runs what it is asked to, within limits.

pub mod dafny;
pub mod http;
pub mod install;
pub mod model;
mod sync;
