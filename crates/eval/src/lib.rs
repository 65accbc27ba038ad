//! Runs Dafny code on small concrete values, which is far cheaper than asking Dafny. No I/O.
//!
//! - [`Samples`] are states that can arise at one place in a member, in which to try claims.
//! - A [`Runner`] makes whole runs of a member, and outcomes that differ a little from theirs.
//! - A [`Stepper`] runs single statements, from states that its caller chooses.
//! - A [`Calculator`] evaluates single expressions, on values that it can make up.
//! - [`suspect`] looks for inputs on which a member breaks one of its own claims, and
//!   [`failing_run`] gives the steps of one such run.
//! - [`Trials`] are those runs, kept for trying changes to the member.
//!
//! The evaluator understands only part of Dafny, and says so by getting [`Stuck`]. Its answers order
//! and thin out candidates; nothing is ever called true or false on their strength. Inputs come from
//! a fixed sequence and effort is counted, not timed, so the same call always gives the same answer.

mod arbitrary;
mod assignments;
mod audit;
mod calculator;
mod detours;
mod disturb;
mod establish;
mod expressions;
mod facts;
mod inputs;
mod loops;
mod machine;
mod members;
mod methods;
mod needs;
mod notation;
mod numbers;
mod objects;
mod ordered;
mod origins;
mod quantifiers;
mod random;
mod record;
mod runs;
mod samples;
mod shrink;
mod state;
mod statements;
mod stepper;
mod suspect;
mod termination;
mod trials;
mod types;
mod value;
mod witness;

pub use calculator::{Calculator, printed};
pub use methods::constructor_of;
pub use numbers::Ratio;
pub use runs::{Code, Moment, RESULT, Runner, result_name};
pub use samples::Samples;
pub use stepper::{Point, Stepper};
pub use suspect::{failing_run, suspect};
pub use trials::Trials;
pub use value::{Outcome, Stuck, Value};
