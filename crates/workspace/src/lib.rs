//! Jobs on whole files, written once for the terminal, the page and the benchmark.
//!
//! A [`Workspace`] holds the user's files with the changes made so far. A [`Job`] works through the
//! members of one file after another, shares the time among them, and ends in
//! [`Job::final_check`]. Only that makes a [`Checked`], which is the one thing that may be saved.
//!
//! Nothing here does I/O. Dafny comes in as a `Verifier`, and time as a [`Clock`]. Every outcome is
//! kept up to date as the job goes, so a job that is dropped loses nothing that it has found.

pub mod check;
mod clock;
pub mod contracts;
mod files;
mod final_check;
pub mod fix;
mod job;
mod remark;
mod selection;
mod survey;
pub mod trim;

pub use clock::{Clock, until};
pub use files::{Layout, OneProgram, Workspace};
pub use final_check::{Change, Checked, Withheld};
pub use job::{FileError, Job, MEMBER_TIME, Observer, Step};
pub use remark::{Place, Remark};
pub use selection::Selection;
