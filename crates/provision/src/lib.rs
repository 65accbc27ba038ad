//! Installs outside programs, for `laurel setup` and `cargo xtask`.
//!
//! This crate knows nothing of Dafny. It is compiled before a first build can show any progress,
//! so it keeps to the standard library and `anyhow`.

mod command;
mod folder;
pub mod packages;
mod routes;

pub use command::{find_program, find_programs, output, run};
pub use folder::{data_folder, install_once, is_installed};
pub use routes::{Route, first_route};
