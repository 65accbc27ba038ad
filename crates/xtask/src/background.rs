//! A server that runs for the length of a check.

use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result};
use laurel_provision::output;

/// Stops its process when dropped.
pub(crate) struct Background(Child);

impl Background {
    pub(crate) fn start(command: &mut Command) -> Result<Self> {
        let child = command.stdin(Stdio::null()).spawn();
        Ok(Self(
            child.with_context(|| format!("cannot start {}", command.get_program().display()))?,
        ))
    }

    pub(crate) fn is_running(&mut self) -> bool {
        matches!(self.0.try_wait(), Ok(None))
    }

    pub(crate) fn take_stdout(&mut self) -> Option<ChildStdout> {
        self.0.stdout.take()
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        // SIGTERM, unlike `Child::kill`, lets a server stop its own children.
        let terminate = format!("kill {}", self.0.id());
        if self.is_running() && output(Command::new("sh").args(["-c", &terminate])).is_err() {
            let _ = self.0.kill();
        }
        let _ = self.0.wait();
    }
}
