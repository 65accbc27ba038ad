//! Building and running the `laurel` binary.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use laurel_provision::{output, run};

use crate::page::{self, Finish};
use crate::workspace::{archives, cargo, command, step, target};

#[derive(Clone, Copy)]
pub(crate) enum Profile {
    /// Enough for `serve`: the search runs in the page, which is always optimised.
    Dev,
    Release,
}

pub(crate) struct Laurel {
    pub(crate) path: PathBuf,
}

impl Laurel {
    /// Builds the page, and the binary with the page in it.
    pub(crate) fn build(profile: Profile) -> Result<Self> {
        let (name, folder) = match profile {
            Profile::Dev => ("dev", "debug"),
            Profile::Release => ("release", "release"),
        };
        let path = target()?.join(folder).join("laurel");
        let arguments = ["build", "--locked", "--package", "laurel", "--profile", name];
        let page = page::build_beside(Finish::Final, || {
            if matches!(profile, Profile::Dev) && !path.exists() {
                build_ahead(&arguments);
            }
        })?;
        step("Building laurel");
        run(cargo().args(arguments).env("LAUREL_PAGE", page))?;
        Ok(Self { path })
    }

    /// Installs a Dafny, unless the user has one.
    pub(crate) fn set_up_dafny(&self) -> Result<()> {
        step("Setting up Dafny");
        self.set_up_from_archives(&["--if-needed"]).map(drop)
    }

    /// Runs `laurel setup` with the folder of archives, if there is one.
    pub(crate) fn set_up_from_archives(&self, arguments: &[&str]) -> Result<PathBuf> {
        let folder = archives().map(|folder| format!("--archives={}", folder.display()));
        self.set_up(&arguments.iter().copied().chain(folder.as_deref()).collect::<Vec<_>>())
    }

    /// Runs `laurel setup`, and returns the executable of the Dafny that it installed.
    pub(crate) fn set_up(&self, arguments: &[&str]) -> Result<PathBuf> {
        Ok(output(Command::new(&self.path).arg("setup").args(arguments).stderr(Stdio::inherit()))?
            .into())
    }

    /// Becomes `laurel serve`, so that signals and the exit code are the server's own.
    pub(crate) fn serve(&self, arguments: &[&str]) -> Result<()> {
        if !arguments.iter().any(|argument| argument.split('=').next() == Some("--dafny")) {
            self.set_up_dafny()?;
        }
        step("Starting the playground");
        Err(Command::new(&self.path).arg("serve").args(arguments).exec())
            .context("cannot start laurel")
    }
}

/// Compiles the binary without the page, on whatever cores the page's build leaves idle. Any
/// failure shows again in the build that follows.
fn build_ahead(arguments: &[&str]) {
    let mut nice = command("nice");
    nice.arg(cargo().get_program()).args(arguments);
    let _ = run(nice.env("LAUREL_PAGE", "none").env("CARGO_TERM_PROGRESS_WHEN", "never"));
}
