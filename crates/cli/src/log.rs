//! The log, on standard error.

use std::env;
use std::io::{self, IsTerminal};

use anyhow::{Context, Result};
use tracing::level_filters::LevelFilter;

pub(crate) const VARIABLE: &str = "LAUREL_LOG";

/// Lines for people on a terminal, and JSON anywhere else.
pub(crate) fn start(level: LevelFilter) {
    let log = tracing_subscriber::fmt().with_max_level(level).with_writer(io::stderr);
    if io::stderr().is_terminal() {
        log.with_target(false).init();
    } else {
        log.json().flatten_event(true).init();
    }
}

/// For a command that keeps no log unless [`VARIABLE`] asks for one.
pub(crate) fn start_if_asked() -> Result<()> {
    if let Ok(level) = env::var(VARIABLE) {
        start(level.parse().with_context(|| format!("{VARIABLE} is {level:?}"))?);
    }
    Ok(())
}
