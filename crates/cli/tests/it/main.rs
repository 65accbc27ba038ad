//! The `laurel` binary as users run it, against a real Dafny.

mod bench;
mod contracts;
mod export;
mod fix;
mod folder;
mod grade;
mod java;
mod links;
mod repair;
mod serve;
mod serve_model;
mod support;
mod trim;
