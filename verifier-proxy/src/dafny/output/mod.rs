//! Reading what Dafny prints, whichever version it is, into diagnostics.
//!
//! [`TextReader`] reads the command line's output and [`published`] the language server's.

mod lsp;
mod places;
mod solver;
#[cfg(test)]
mod tests;
mod text;

pub use lsp::{Range, published};
pub use places::{Places, name_on_disk};
pub use solver::{is_no_answer, is_out_of_resource, is_solver_lost};
pub use text::{Item, TextReader};
