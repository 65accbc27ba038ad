//! Verifiers for the tests of any crate.
//!
//! [`SharedDafny`] is the real Dafny, started once for a whole test binary. Use it for everything
//! about trust, the gates and cheating. [`Replay`] gives the answers that Dafny gave before. Use it
//! for tests of what a search asks, and in which order. [`warm_launcher`] shares real servers
//! among the `laurel` processes that tests start. [`Editor`] is a client for `laurel lsp`.

mod counted;
mod editor;
mod lending;
mod replay;
mod shared;

use std::env;
use std::path::Path;

use laurel_proxy::install::{Installation, locate};

pub use crate::counted::Counted;
pub use crate::editor::Editor;
pub use crate::lending::warm_launcher;
pub use crate::replay::Replay;
pub use crate::shared::SharedDafny;

/// The value of one of the variables by which `cargo xtask test` says where a program is.
pub fn from_xtask(variable: &str) -> String {
    env::var(variable).unwrap_or_else(|_| {
        panic!(
            "{variable} is not set: run `cargo xtask test`, and see that this test's name says \
             what it needs (docs/contributing.md)"
        )
    })
}

/// The Dafny that one of those variables names.
pub fn installation(variable: &str) -> Installation {
    locate(Some(Path::new(&from_xtask(variable)))).unwrap()
}
