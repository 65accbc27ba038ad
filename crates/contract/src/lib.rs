//! Contracts for Dafny's methods and functions: proposing, proving, scoring and comparing them.
//! No I/O.
//!
//! Clauses from any source pass this crate's gate (`clause`), which is not the repair gate. The
//! hints and invariants that their proof needs come from the repair loop, and so pass that one.

mod ask;
mod clause;
mod compare;
mod logic;
mod propose;
mod sketch;
mod strength;
mod subject;

pub use clause::{Contract, Flaw, FlawKind};
pub use compare::{Answer, Comparison, Judgement, Relation, compare, compare_clauses};
pub use propose::{Outcome, Proposal, propose};
pub use strength::{Strength, Survivor, strength};
pub use subject::{Member, Subject, members, without_contracts};
