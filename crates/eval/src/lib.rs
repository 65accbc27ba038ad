//! Runs Dafny code on small concrete values, which is far cheaper than asking Dafny. No I/O.
//!
//! - [`Samples`] are states that can arise at one place in a member, in which to try claims.
//! - A [`Runner`] makes whole runs of a member, and outcomes that differ a little from theirs.
//! - A [`Stepper`] runs single statements, from states that its caller chooses.
//! - A [`Calculator`] evaluates single expressions, on values that it can make up.
//! - [`suspect`] looks for inputs on which a member breaks one of its own claims.
//!
//! The evaluator understands only part of Dafny, and says so by getting [`Stuck`]. Its answers order
//! and thin out candidates; nothing is ever called true or false on their strength. Inputs come from
//! a fixed sequence and effort is counted, not timed, so the same call always gives the same answer.

mod arbitrary;
mod audit;
mod calculator;
mod disturb;
mod expressions;
mod machine;
mod members;
mod quantifiers;
mod random;
mod runs;
mod samples;
mod state;
mod statements;
mod stepper;
mod suspect;
mod value;

pub use calculator::Calculator;
pub use runs::{Code, Moment, RESULT, Runner, result_name};
pub use samples::Samples;
pub use stepper::{Point, Stepper};
pub use suspect::suspect;
pub use value::{Outcome, Stuck, Value};
