//! Exercises: what a student may change, and the grade that a submission gets. No I/O.
//!
//! A teacher's files become an [`Exercise`], which says what is open and holds no answer that it
//! was not told to. [`grade`] puts a submission through this crate's own gate, and then to Dafny.

pub mod carve;
mod exercise;
mod gate;
mod grade;
mod import;
pub mod ladder;
mod markers;
pub mod pairing;
pub mod progress;
mod regions;
mod specification;

pub use exercise::{Course, Exercise, Freedom, Rung, Settings, Task};
pub use gate::{Remark, inspect};
pub use grade::{Grade, Grading, Mark, Status, grade};
pub use import::BadStarter;
pub use markers::check_markers;
pub use regions::{has_regions, marks_answers};
