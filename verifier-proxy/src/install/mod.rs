//! Finding and installing Dafny.
//!
//! Everything here blocks: call it before the async runtime starts, or from a blocking task.

mod checksum;
mod installation;
mod locate;
mod probe;
mod release;
mod report;
mod runtime;
mod setup;
mod store;

pub use installation::Installation;
pub use locate::locate;
pub use release::Release;
pub use report::{InstallError, Progress};
pub use setup::{ensure, install, install_best, install_last_resort};
pub use store::{Installed, installed};
