//! Building and running the `laurel` binary.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use laurel_provision::{output, run};

use crate::page::{self, Finish};
use crate::workspace::{archives, cargo, side_by_side, step, target};

const BUILD: [&str; 4] = ["build", "--locked", "--package", "laurel"];

pub(crate) struct Laurel {
    pub(crate) path: PathBuf,
}

impl Laurel {
    /// Builds the page, and the optimised binary with the page in it.
    pub(crate) fn build_release() -> Result<Self> {
        let page = page::build(Finish::Final)?;
        step("Building laurel");
        run(cargo().args(BUILD).arg("--release").env("LAUREL_PAGE", page))?;
        Ok(Self { path: target()?.join("release/laurel") })
    }

    /// Builds a binary that holds no page, and so does not wait for one.
    fn build_draft() -> Result<Self> {
        step("Building laurel");
        let mut build = cargo();
        // Incremental compiling makes a first build slower, and the page's build has the progress bar.
        build.env("CARGO_INCREMENTAL", "0").env("CARGO_TERM_PROGRESS_WHEN", "never");
        run(build.args(BUILD).env("LAUREL_PAGE", "none"))?;
        Ok(Self { path: target()?.join("debug/laurel") })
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
}

/// `cargo xtask serve`. A newcomer waits for this, so it builds drafts, and both at once.
///
/// The process becomes `laurel serve`, so that signals and the exit code are the server's own.
pub(crate) fn serve(arguments: &[&str]) -> Result<()> {
    let has = |flag| arguments.iter().any(|argument| argument.split('=').next() == Some(flag));
    let prepare_server = || {
        let laurel = Laurel::build_draft()?;
        if !has("--dafny") {
            laurel.set_up_dafny()?;
        }
        Ok(laurel)
    };
    let prepare_page = || (!has("--page")).then(|| page::build(Finish::Draft)).transpose();
    let (laurel, page) = side_by_side(prepare_server, prepare_page)?;

    step("Starting the playground");
    let mut server = Command::new(&laurel.path);
    server.arg("serve").args(arguments);
    if let Some(page) = page {
        server.arg("--page").arg(page);
    }
    Err(server.exec()).context("cannot start laurel")
}
