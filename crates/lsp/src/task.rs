//! The jobs of `workspace`, run on an editor's buffers.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use laurel_core::repair::Settings;
use laurel_core::verify::Options;
use laurel_project::{Hunk, Project, Unsaved, hunks};
use laurel_proxy::dafny::Checker;
use laurel_proxy::install::Installation;
use laurel_proxy::model;
use laurel_syntax::{FileId, Snapshot, SourceFile};
use laurel_synth::Synthesiser;
use laurel_terminal::clock::Stopwatch;
use laurel_terminal::projects::{Checkers, OnDisk};
use laurel_workspace::fix::{FileOutcome, Search};
use laurel_workspace::{Job, Selection, Workspace};
use lsp_types::Url;

use crate::client::Client;
use crate::document::{Finding, Sources};
use crate::progress::Progress;
use crate::rewrite::{Rewrite, Rewritten};

/// How long a repair waits for the check of what its proof uses. After that it is offered as
/// conditional on whatever is left.
const ESTABLISHING: Duration = Duration::from_secs(10);

#[derive(Clone, PartialEq)]
pub(crate) struct Task {
    pub(crate) uri: Url,
    pub(crate) aim: Aim,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Aim {
    /// Find the members that fail.
    Survey,
    Repair {
        member: String,
        with_model: bool,
    },
    Rewrite {
        member: String,
        rewrite: Rewrite,
    },
}

/// The text that a task works on.
pub(crate) enum Buffers {
    Untitled(String),
    File(PathBuf, Unsaved),
}

pub(crate) struct Done {
    pub(crate) sources: Sources,
    pub(crate) result: Result<Found>,
}

pub(crate) enum Found {
    Failing(Vec<String>),
    Member(String, Box<Finding>),
    Rewritten(Rewritten),
}

pub(crate) struct Tools<'a> {
    client: &'a Client,
    checkers: RefCell<Checkers>,
    flags: Vec<String>,
    model: Option<model::Client>,
}

/// A job, with the file that it is to work on.
pub(crate) struct Work<'a> {
    pub(crate) job: Job<'a, Checker, Stopwatch>,
    pub(crate) workspace: Workspace<'a>,
    pub(crate) target: FileId,
}

impl<'a> Tools<'a> {
    pub(crate) fn new(
        client: &'a Client,
        installation: Installation,
        flags: Vec<String>,
        model: Option<model::Client>,
    ) -> Self {
        Self { client, checkers: Checkers::kept_warm(installation).into(), flags, model }
    }

    pub(crate) async fn perform(&self, task: Task, buffers: Buffers) -> Done {
        let project = match buffers {
            Buffers::File(path, unsaved) => {
                laurel_project::load_unsaved(&path, &self.flags, &unsaved)
            }
            Buffers::Untitled(text) => {
                let files = vec![SourceFile::new("untitled.dfy", text)];
                let mut project = Project::in_memory(Path::new(""), files);
                project.flags.clone_from(&self.flags);
                Ok(project)
            }
        };
        match project {
            Ok(project) => {
                let paths = (0..project.files.len()).map(|file| project.path(file).to_owned());
                let sources = Sources { paths: paths.collect(), stamps: project.stamps.clone() };
                Done { sources, result: self.work_on(&project, task.aim).await }
            }
            Err(error) => Done { sources: Sources::default(), result: Err(error) },
        }
    }

    async fn work_on(&self, project: &Project, aim: Aim) -> Result<Found> {
        let verifier = &self.checkers.borrow_mut().of(project)?;
        let selection = &match &aim {
            Aim::Survey => Selection::everything(),
            Aim::Repair { member, .. } | Aim::Rewrite { member, .. } => {
                Selection::of([member.clone()])
            }
        };
        let (layout, clock, mut progress) =
            (OnDisk(project), Stopwatch::start(), Progress::new(self.client));
        let mut work = Work {
            job: Job {
                verifier,
                clock: &clock,
                limit: None,
                options: Options::default(),
                selection,
                has_more_files: false,
                observer: &mut progress,
            },
            workspace: Workspace::new(Snapshot::new(project.files.clone()), &layout),
            target: project.index(&project.targets[0])?,
        };
        Ok(match aim {
            Aim::Survey => {
                Found::Failing(work.job.failing_members(&mut work.workspace, work.target).await?)
            }
            Aim::Repair { member, with_model } => {
                let finding =
                    work.repair(&member, self.model.as_ref().filter(|_| with_model)).await?;
                Found::Member(member, Box::new(finding))
            }
            Aim::Rewrite { member, rewrite } => {
                Found::Rewritten(rewrite.perform(&mut work, &member, self.model.as_ref()).await?)
            }
        })
    }
}

impl Work<'_> {
    async fn repair(mut self, member: &str, model: Option<&model::Client>) -> Result<Finding> {
        let search = Search { proposer: &Synthesiser, model, settings: &Settings::default };
        let mut file = FileOutcome { path: "the file".to_owned(), ..FileOutcome::default() };
        self.job.repair_file(&mut self.workspace, self.target, &search, &mut file).await?;
        if let Some(problem) = file.problems.last() {
            anyhow::bail!("{}", problem.message);
        }
        let (repair, withheld) = match self.checked_change().await? {
            Ok(repair) => (repair, None),
            Err(why) => (Vec::new(), Some(why)),
        };
        if !repair.is_empty() {
            let Job { verifier, options, selection, has_more_files, observer, .. } = self.job;
            let (clock, limit) = (&Stopwatch::start(), Some(ESTABLISHING));
            let mut job =
                Job { verifier, clock, limit, options, selection, has_more_files, observer };
            job.establish_repairs(&mut self.workspace, self.target, &mut file).await?;
        }
        let outcome = file.members.into_iter().find(|outcome| outcome.name == member);
        Ok(Finding { outcome, repair, withheld, asked_model: model.is_some() })
    }

    /// Ends the job. Gives the change to the target, or else why it failed the final check.
    pub(crate) async fn checked_change(&mut self) -> Result<Result<Vec<Hunk>, String>> {
        let changes = self.job.final_check(&self.workspace).await?;
        let own = changes.into_iter().find(|change| change.file == self.target);
        Ok(match own.map(|change| change.verdict) {
            None => Ok(Vec::new()),
            Some(Ok(checked)) => Ok(hunks(checked.old_text(), checked.new_text())),
            Some(Err(why)) => Err(why.to_string()),
        })
    }
}
