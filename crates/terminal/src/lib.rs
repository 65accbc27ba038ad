//! What the commands that run in a terminal share: their common flags, the Dafny that they run,
//! the clock, signals, and printing.

#![allow(clippy::print_stderr, reason = "this crate speaks to the terminal")]

pub mod clock;
pub mod installation;
pub mod model;
pub mod projects;
pub mod signal;
pub mod stdout;
pub mod units;

/// Text from a file or a model, with nothing left in it that a terminal would act on.
pub fn plain(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "")
}
