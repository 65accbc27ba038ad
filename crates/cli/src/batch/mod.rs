//! Running a job over the files on a command line, as `fix`, `trim` and `contracts` do.
//!
//! Standard output has the diff or the JSON and nothing else. Files are written last, in one step
//! that no signal interrupts, and only with text that has passed the job's final check.

mod progress;
mod saving;
pub(crate) mod selection;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use laurel_core::verify::{DafnyVersion, Options, VerifierError};
use laurel_project::{Project, shown};
use laurel_proxy::dafny::{Checker, Config};
use laurel_proxy::install::Installation;
use laurel_syntax::{FileId, Snapshot};
use laurel_terminal::clock::Stopwatch;
use laurel_terminal::projects::{Checkers, OnDisk};
use laurel_terminal::signal;
use laurel_workspace::{Change, FileError, Job, Selection, Workspace};

use self::progress::Progress;
pub(crate) use self::saving::FileChange;

/// What one command does to a file.
pub(crate) trait Work {
    type Outcome;

    fn new_outcome(&self, path: &str) -> Self::Outcome;

    async fn run(
        &self,
        job: &mut Job<'_, Checker, Stopwatch>,
        workspace: &mut Workspace<'_>,
        target: FileId,
        outcome: &mut Self::Outcome,
    ) -> Result<(), FileError>;

    /// Tells a person what became of the file.
    fn print(&self, outcome: &Self::Outcome, dafny: DafnyVersion);
}

pub(crate) struct Batch<'a> {
    pub(crate) projects: &'a [Project],
    pub(crate) selection: &'a Selection,
    pub(crate) installation: &'a Installation,
    pub(crate) limit: Option<Duration>,
    pub(crate) write: bool,
    /// The options and the sandbox of a link. Files on disk are trusted, and have their project's.
    pub(crate) link: Option<(Options, Config)>,
}

pub(crate) struct Ending<Outcome> {
    pub(crate) files: Vec<WorkedFile<Outcome>>,
    /// The exit code, if a signal stopped the run.
    pub(crate) stopped: Option<u8>,
    /// What stopped the whole run.
    pub(crate) error: Option<anyhow::Error>,
}

pub(crate) struct WorkedFile<Outcome> {
    pub(crate) path: String,
    pub(crate) outcome: Outcome,
    /// Why the file could not be read, resolved or written.
    pub(crate) problem: Option<String>,
    pub(crate) change: FileChange,
}

/// One project, with all that the run has found in it so far.
struct Sitting<'a, Outcome> {
    project: &'a Project,
    workspace: Workspace<'a>,
    files: Vec<(PathBuf, WorkedFile<Outcome>)>,
    /// How many of `files` have been worked through.
    finished: usize,
    /// Empty until the final check has ended.
    changes: Vec<Change>,
}

impl Batch<'_> {
    pub(crate) async fn run<W: Work>(&self, work: &W) -> Result<Ending<W::Outcome>> {
        self.run_with(&mut Checkers::for_one_run(self.installation.clone()), work).await
    }

    /// As [`Self::run`], with Dafnys that may be warm already.
    pub(crate) async fn run_with<W: Work>(
        &self,
        checkers: &mut Checkers,
        work: &W,
    ) -> Result<Ending<W::Outcome>> {
        let (clock, stop) = (Stopwatch::start(), signal::stop()?);
        let layouts: Vec<OnDisk<'_>> = self.projects.iter().map(OnDisk).collect();
        let mut sittings: Vec<_> = layouts.iter().map(|layout| self.plan(work, layout)).collect();
        let (stopped, error) = tokio::select! {
            biased;
            code = stop => (Some(code), None),
            result = self.work_through(checkers, work, &clock, &mut sittings) => (None, result.err()),
        };
        let interrupted = sittings.iter().find_map(|sitting| sitting.files.get(sitting.finished));
        if let (Some(_), Some((_, file))) = (stopped, interrupted) {
            work.print(&file.outcome, self.installation.version);
        }
        let may_write = self.write && stopped.is_none() && error.is_none();
        let files = sittings.into_iter().flat_map(|sitting| saving::conclude(sitting, may_write));
        Ok(Ending { files: files.collect(), stopped, error: error.map(Into::into) })
    }

    /// Lists a project's files. Each comes after those that it needs, so that it sees their changes.
    fn plan<'a, W: Work>(&self, work: &W, layout: &'a OnDisk<'a>) -> Sitting<'a, W::Outcome> {
        let project = layout.0;
        let snapshot = Snapshot::new(project.files.clone());
        let has_members = |file| !self.selection.members_of(&snapshot, file).is_empty();
        let mut targets = project.targets.clone();
        targets.retain(|target| {
            self.selection.is_everything() || project.index(target).is_ok_and(has_members)
        });
        targets.sort_by_cached_key(|target| project.program(target).map_or(0, |files| files.len()));
        let files = targets.into_iter().map(|target| {
            let path = shown(&target);
            let outcome = work.new_outcome(&path);
            (target, WorkedFile { path, outcome, problem: None, change: FileChange::default() })
        });
        Sitting {
            project,
            files: files.collect(),
            workspace: Workspace::new(snapshot, layout),
            finished: 0,
            changes: Vec::new(),
        }
    }

    async fn work_through<W: Work>(
        &self,
        checkers: &mut Checkers,
        work: &W,
        clock: &Stopwatch,
        sittings: &mut [Sitting<'_, W::Outcome>],
    ) -> Result<(), VerifierError> {
        let mut files_left: usize = sittings.iter().map(|sitting| sitting.files.len()).sum();
        let mut progress = Progress::new(files_left);
        let bar = progress.bar();
        for Sitting { project, workspace, files, finished, changes } in sittings {
            let (options, verifier) = match self.link.clone() {
                Some((options, config)) => {
                    (options, &Checker::new(self.installation.clone(), config)?)
                }
                None => (Options::default(), &checkers.of(project)?),
            };
            let (limit, selection, observer) = (self.limit, self.selection, &mut progress);
            let mut job =
                Job { verifier, clock, limit, options, selection, has_more_files: true, observer };
            for (target, file) in files {
                files_left -= 1;
                job.has_more_files = files_left > 0;
                let result = match project.index(target) {
                    Ok(target) => work.run(&mut job, workspace, target, &mut file.outcome).await,
                    Err(unreadable) => Err(FileError::Input(format!("{unreadable:#}"))),
                };
                file.problem = match result {
                    Ok(()) => None,
                    Err(FileError::Verifier(error @ VerifierError::Unavailable(_))) => {
                        return Err(error);
                    }
                    Err(FileError::Verifier(error)) => Some(format!("{}: {error}", file.path)),
                    Err(FileError::Input(message)) => Some(message),
                };
                bar.suspend(|| work.print(&file.outcome, verifier.version()));
                bar.inc(1);
                *finished += 1;
            }
            *changes = job.final_check(workspace).await?;
        }
        Ok(())
    }
}
