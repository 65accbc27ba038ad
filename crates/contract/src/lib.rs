//! Contracts for Dafny's methods and functions: proposing, proving, scoring and comparing them.
//! No I/O.
//!
//! Clauses from any source pass this crate's gate (`clause`), which is not the repair gate. The
//! hints and invariants that their proof needs come from the repair loop, and so pass that one.

mod agreement;
mod ask;
mod assess;
mod clause;
mod compare;
mod contract;
mod counterexample;
mod decide;
mod facts;
mod implication;
mod logic;
mod merge;
mod propose;
mod scratch;
mod signature;
mod sketch;
mod strength;
mod subject;

pub use assess::{Aspect, Assessment, Versions, assess, has_an_input, has_no_input};
pub use clause::{Flaw, FlawKind};
pub use compare::{Comparison, Judgement, Relation, compare, compare_clauses, compare_members};
pub use contract::Contract;
pub use implication::Answer;
pub use propose::{Outcome, Proposal, propose, propose_until};
pub use strength::{Strength, Survivor, strength};
pub use subject::{Member, Subject, members, without_contracts};
