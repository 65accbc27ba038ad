//! A Dafny that can be run.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use laurel_core::verify::DafnyVersion;

/// A Dafny that was found and answered with its version.
#[derive(Clone, Debug)]
pub struct Installation {
    pub version: DafnyVersion,
    /// The executable: Dafny itself, a wrapper script, or the .NET runtime.
    pub program: PathBuf,
    /// Arguments that come before Dafny's own, such as the path of `Dafny.dll`.
    pub arguments: Vec<OsString>,
    /// Variables that the program needs.
    pub environment: Vec<(OsString, OsString)>,
    /// The Z3 to name on the command line, or `None` if Dafny finds its own.
    pub z3: Option<PathBuf>,
    /// The folders that hold the program, its runtime and Z3, as far as they are known, with
    /// Dafny's own first. Empty for a Dafny that someone else installed.
    pub folders: Vec<PathBuf>,
}

impl Installation {
    /// What to tell the user when this is the last resort, a Dafny older than 4.
    pub fn notice(&self) -> Option<String> {
        if !self.is_last_resort() {
            return None;
        }
        Some(format!(
            "This is Dafny {}, a last resort: programs written for Dafny 4 may not parse or verify. \
             Run `laurel setup` to install Dafny 4 once its release can be downloaded.",
            self.version
        ))
    }

    /// A plain `dafny verify FILE`, with none of Laurel's tuning: what benchmarks compare against.
    pub fn verify_command(&self, file: &Path) -> Command {
        let mut command = self.command();
        let (verify, solver) = if self.is_last_resort() {
            ("/compile:0", "/z3exe:")
        } else {
            ("verify", "--solver-path=")
        };
        command.arg(verify).arg(file);
        if let Some(z3) = &self.z3 {
            command.arg(format!("{solver}{}", z3.display()));
        }
        command
    }

    pub(super) fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).envs(self.environment.iter().cloned());
        command
    }

    pub(super) fn is_last_resort(&self) -> bool {
        self.version.major < 4
    }
}
