//! The `laurel` binary as users run it, against a real Dafny.

mod serve;
mod serve_model;
mod support;
