//! The `laurel` binary as users run it, against a real Dafny.

mod fix;
mod repair;
mod serve;
mod serve_model;
mod support;
