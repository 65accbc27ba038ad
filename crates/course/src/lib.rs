//! Exercises: what a student may change, and the grade that a submission gets. No I/O.
//!
//! A teacher's files become an [`Exercise`], which says what is open and holds no answer that it
//! was not told to. [`grade`] puts a submission through this crate's own gate, and then to Dafny.

mod bad_starter;
pub mod carve;
mod charges;
mod exercise;
mod gate;
mod grade;
mod import;
mod induction;
pub mod ladder;
mod mark;
mod markers;
pub mod pairing;
pub mod progress;
mod regions;
mod remark;
mod salvage;
mod specification;
mod tasks;
mod template;
mod vacuity;
mod verdicts;

pub use bad_starter::BadStarter;
pub use exercise::{Course, Exercise, Freedom, Rung, Settings, Task};
pub use gate::inspect;
pub use grade::{Grading, grade};
pub use mark::{Grade, Mark, Status};
pub use markers::check_markers;
pub use regions::{has_regions, into_region, marks_answers};
pub use remark::Remark;
