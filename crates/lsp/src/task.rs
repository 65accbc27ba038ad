//! The jobs of `workspace`, run on an editor's buffers.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use anyhow::Result;
use laurel_core::verify::Options;
use laurel_project::{Project, Unsaved};
use laurel_proxy::install::Installation;
use laurel_proxy::model;
use laurel_syntax::{Snapshot, SourceFile};
use laurel_terminal::clock::Stopwatch;
use laurel_terminal::projects::{Checkers, OnDisk};
use laurel_workspace::{Job, Selection, Workspace};
use lsp_types::Url;

use crate::client::Client;
use crate::document::{Finding, Sources};
use crate::progress::Progress;
use crate::rewrite::{Rewrite, Rewritten};
use crate::work::Work;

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
