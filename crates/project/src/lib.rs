//! The user's files on disk.
//!
//! [`load`] turns paths on a command line into Dafny programs. [`read`] and [`decode`] are the one
//! way from a source file to its text. [`save::replace`] puts changed text back, and [`write()`]
//! saves a whole output file.

mod arguments;
mod config;
mod encode;
mod hunks;
pub mod java;
mod libraries;
mod needs;
mod paths;
mod project;
pub mod save;
mod source;
mod stamps;

pub use arguments::{load, load_self_contained, load_unsaved};
pub use hunks::{Hunk, hunks};
pub use paths::{absolute, files_under, has_extension, shown};
pub use project::{Project, Unsaved};
pub use save::{check_writable, write};
pub use source::{decode, read};
pub use stamps::Stamps;

#[cfg(test)]
mod tests;
