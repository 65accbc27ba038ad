//! Finding and installing Dafny.
//!
//! Everything here blocks: call it before the async runtime starts, or from a blocking task.

mod locate;
mod probe;
mod release;
mod runtime;
mod setup;
mod store;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use laurel_core::verify::DafnyVersion;

pub use locate::locate;
pub use release::Release;
pub use setup::{ensure, install, install_best, install_last_resort};
pub use store::{Installed, installed};

/// Takes a line for the user as each step of an installation begins.
pub type Progress<'a> = &'a dyn Fn(&str);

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
    /// The folders that hold the program, its runtime and Z3, as far as they are known. Empty for
    /// a Dafny that someone else installed.
    pub folders: Vec<PathBuf>,
}

impl Installation {
    /// What to tell the user when this is the last resort, a Dafny older than 4.
    pub fn notice(&self) -> Option<String> {
        self.is_last_resort().then(|| {
            format!(
                "This is Dafny {}, a last resort: programs written for Dafny 4 may not parse or verify. \
                 Run `laurel setup` to install Dafny 4 once its release can be downloaded.",
                self.version
            )
        })
    }

    /// A plain `dafny verify FILE`, with none of Laurel's tuning: what benchmarks compare against.
    pub fn verify_command(&self, file: &Path) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).envs(self.environment.iter().cloned());
        let (verify, solver) = if self.is_last_resort() {
            ("/compile:0", "/z3exe:")
        } else {
            ("verify", "--solver-path=")
        };
        command.arg(verify).arg(file);
        command.args(self.z3.iter().map(|z3| format!("{solver}{}", z3.display())));
        command
    }

    fn is_last_resort(&self) -> bool {
        self.version.major < 4
    }
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum InstallError {
    #[error(
        "no Dafny was found; run `laurel setup` to install one, or name yours with --dafny or LAUREL_DAFNY"
    )]
    NotFound,
    #[error("cannot use {} as Dafny: {reason}", path.display())]
    Unusable { path: PathBuf, reason: String },
    /// The message lists each route that was tried, and what to do.
    #[error("{0}")]
    Failed(String),
}

impl From<anyhow::Error> for InstallError {
    fn from(error: anyhow::Error) -> Self {
        Self::Failed(format!("{error:#}"))
    }
}
