//! `laurel fix --watch`: a run after every save, on a Dafny that stays warm.
//!
//! The files are polled, which also sees a save by renaming, and one on a shared drive.

use std::path::{Path, PathBuf};
use std::pin::pin;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use laurel_project::{Project, Stamps, files_under, has_extension};
use laurel_terminal::projects::Checkers;
use laurel_terminal::signal;
use tokio::time::sleep;

use super::link::Link;
use super::{Arguments, Fix, report};
use crate::batch::selection::select;

const PAUSE: Duration = Duration::from_millis(100);
/// In a large folder, the pause is this many times as long as looking takes.
const IDLE_SHARE: u32 = 20;

pub(super) async fn run(arguments: &Arguments) -> Result<ExitCode> {
    ensure!(Link::among(arguments)?.is_none(), "--watch takes files, and not a link");
    let mut watched =
        Watched { paths: &arguments.paths, listed: Vec::new(), stamps: Stamps::default() };
    // A mistake in the command ends it. Later ones are in the files, and the next save may mend them.
    let mut loaded = Ok(watched.load(&arguments.flags)?);
    let fix = Fix::new(arguments).await?;
    let mut checkers = Checkers::kept_warm(fix.installation.clone());
    let mut stop = pin!(signal::stop()?);
    loop {
        let answer = async {
            let ending = async {
                let projects = loaded?;
                let selection = select(&projects, &arguments.member)?;
                fix.batch(&projects, &selection).run_with(&mut checkers, &fix).await
            };
            report(arguments, Some(fix.installation.version), ending.await)?;
            eprintln!("Waiting for a save. Ctrl-C stops.");
            std::future::pending::<Result<()>>().await
        };
        tokio::select! {
            biased;
            code = &mut stop => return Ok(code.into()),
            () = watched.change() => {}
            failure = answer => failure?,
        }
        loaded = watched.load(&arguments.flags);
    }
}

struct Watched<'a> {
    paths: &'a [PathBuf],
    /// The files under the folders and projects that were named, so that a new one is noticed.
    listed: Vec<PathBuf>,
    stamps: Stamps,
}

impl Watched<'_> {
    fn load(&mut self, flags: &[String]) -> Result<Vec<Project>> {
        // These stay if the files cannot be loaded.
        (self.listed, self.stamps) = (self.list(), self.stamps.renewed());
        self.listed.iter().for_each(|file| self.stamps.note(file));
        let projects = laurel_project::load(self.paths, flags)?;
        for project in &projects {
            self.stamps.absorb(&project.stamps);
        }
        Ok(projects)
    }

    async fn change(&self) {
        loop {
            let started = Instant::now();
            if self.stamps.are_outdated() || self.list() != self.listed {
                // An editor may still be writing, or have more files to save.
                return sleep(PAUSE).await;
            }
            sleep(PAUSE.max(started.elapsed() * IDLE_SHARE)).await;
        }
    }

    fn list(&self) -> Vec<PathBuf> {
        let folder_of = |path: &Path| match has_extension(path, "toml") {
            true => Path::new(".").join(path).with_file_name(""),
            false => path.to_owned(),
        };
        let folders = self.paths.iter().map(|path| folder_of(path));
        folders.flat_map(|folder| files_under(&folder, "dfy").unwrap_or_default()).collect()
    }
}
