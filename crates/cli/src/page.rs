//! The built page, as `build.rs` embedded it.

/// Each file's path, relative and with `/`, and its bytes. Empty in a build without the page.
pub(crate) const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/page.rs"));

/// What to tell the user when [`FILES`] is empty.
pub(crate) const MISSING: &str = "this binary was built without the page; in the repository, `cargo xtask build` makes one that has it";
