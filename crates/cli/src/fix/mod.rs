//! `laurel fix`: repairs proofs from the terminal.
//!
//! Standard output has the diff or the JSON and nothing else. Files are written last, in one step
//! that no signal interrupts.

pub(crate) mod driver;
mod link;
pub(crate) mod outcome;
mod partial;
pub(crate) mod selection;
pub(crate) mod terminal;
pub(crate) mod workspace;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use laurel_project::{save, shown};

use laurel_core::model::Variant;
use laurel_core::repair::Settings;
use laurel_proxy::dafny::{Checker, Config, Trust};
use tokio::time::Instant;

use crate::model::{ModelArguments, variants};
use crate::{BAD_INPUT, diff, installation, signal, units};
use driver::Driver;
use link::Link;
use outcome::{FileOutcome, Remark, Run, Standing, Status};
use selection::Selection;
use terminal::Progress;
use workspace::Workspace;

/// Find the hints that failing proofs need, and print them as a diff
///
/// Exits with 0 if everything asked for verifies, already or with the hints; with 1 if something is
/// left unproved; and with 2 on bad input or set-up.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Dafny files, folders or dfyconfig.toml files; or one playground link
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Put the hints into the files; a link's files are first saved in a new folder
    #[arg(long)]
    write: bool,
    /// Check a link's program even if there is no sandbox for it
    #[arg(long)]
    no_sandbox: bool,
    /// Print the result as JSON instead of a diff
    #[arg(long)]
    json: bool,
    /// Only this lemma, method or function; may be repeated
    #[arg(long, value_name = "NAME")]
    member: Vec<String>,
    /// The time for the whole run [default: 120 seconds for each failing member]
    #[arg(long, value_name = "SECONDS", value_parser = units::seconds)]
    time_limit: Option<Duration>,
    /// Check up to three repairs under this many solver seeds, and keep the most stable and cheapest
    #[arg(long, value_name = "COUNT", default_value_t = 0)]
    seeds: u32,
    /// The Dafny to run, if not LAUREL_DAFNY or the one that is installed
    #[arg(long, value_name = "PATH")]
    dafny: Option<PathBuf>,
    /// Flags for Dafny, as they would follow `dafny verify`
    #[arg(last = true, value_name = "DAFNY FLAGS")]
    flags: Vec<String>,
    #[command(flatten)]
    model: ModelArguments,
    /// What the prompt holds besides the failing member; several are sent in turn until one works
    #[arg(long, value_name = "NAME,…", value_delimiter = ',', value_parser = variants())]
    #[arg(default_value = Variant::default().name())]
    variant: Vec<&'static [Variant]>,
    /// How many times to ask the model again, with the reasons for its failures
    #[arg(long, value_name = "COUNT", default_value_t = Settings::default().follow_ups)]
    follow_ups: usize,
    /// How many replies to draw for each prompt
    #[arg(long, value_name = "COUNT", default_value_t = 10)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..))]
    samples: u8,
}

impl Arguments {
    fn settings(&self) -> Settings {
        // `all` starts with the variant that did best in the paper.
        let mut variants = self.variant.iter().flat_map(|named| named.iter().rev().copied());
        Settings {
            variant: variants.next().unwrap_or_default(),
            more_variants: variants.collect(),
            follow_ups: self.follow_ups,
            seeds: self.seeds,
            alternatives: if self.seeds > 0 { 2 } else { 0 },
            samples: self.samples.into(),
            ..Settings::default()
        }
    }
}

/// All that a run has found so far.
#[derive(Default)]
struct Findings {
    workspaces: Vec<Workspace>,
    /// For each file to repair: its workspace, its path, and what became of it.
    files: Vec<(usize, PathBuf, FileOutcome)>,
    dafny: Option<String>,
    /// The exit code, if a signal stopped the run.
    stopped: Option<u8>,
}

pub(crate) async fn run(arguments: Arguments) -> Result<ExitCode> {
    let mut findings = Findings::default();
    let error = findings.gather(&arguments).await.err().map(|error| format!("{error:#}"));
    let stopped = findings.stopped;
    let mut run = findings.conclude(arguments.write && stopped.is_none() && error.is_none(), error);
    if stopped.is_some() {
        run.outcome = Standing::Interrupted;
    }
    let output = match arguments.json {
        true => (serde_json::to_string_pretty(&run)? + "\n").into_bytes(),
        false => run.files.iter().flat_map(|file| diff::printable(&file.diff)).collect(),
    };
    crate::stdout::print(output)?;
    terminal::print_summary(&run, arguments.write);
    Ok(ExitCode::from(stopped.unwrap_or(match run.outcome {
        Standing::Verified => 0,
        Standing::Unproved => 1,
        Standing::Error | Standing::Interrupted => BAD_INPUT,
    })))
}

impl Findings {
    async fn gather(&mut self, arguments: &Arguments) -> Result<()> {
        let link = Link::among(arguments)?;
        let (projects, members) = match &link {
            Some(link) => (vec![link.project(arguments.write)?], link.members(&arguments.member)),
            None => (
                laurel_project::load(&arguments.paths, &arguments.flags)?,
                arguments.member.clone(),
            ),
        };
        let selection = Selection::new(&projects, &members)?;
        let model = arguments.model.client()?;
        let installation = installation::find(arguments.dafny.clone()).await?;
        let deadline = arguments.time_limit.map(|limit| Instant::now() + limit);

        let options = link.as_ref().map(|link| link.options_for(installation.version));
        let settings = Settings { options: options.unwrap_or_default(), ..arguments.settings() };
        self.dafny = Some(installation.version.to_string());
        self.plan(projects, &selection);

        let mut stop = std::pin::pin!(signal::stop()?);
        let mut left = self.files.len();
        let mut progress = Progress::new(left);
        for files in self.files.chunk_by_mut(|one, next| one.0 == next.0) {
            let workspace = &mut self.workspaces[files[0].0];
            let (flags, project) =
                (workspace.project.flags.clone(), workspace.project.config.clone());
            let config = Config { trust: Trust::Trusted { flags, project }, ..Config::trusted() };
            let config = link.as_ref().map_or(config, Link::config);
            let checker = &Checker::new(installation.clone(), config)?;
            for (_, target, outcome) in files {
                left -= 1;
                let (model, settings, selection) = (model.as_ref(), &settings, &selection);
                let observer = &mut progress;
                let mut driver = Driver { checker, model, settings, selection, deadline, observer };
                tokio::select! {
                    biased;
                    code = &mut stop => self.stopped = Some(code),
                    result = driver.file(workspace, target, left == 0, outcome) => result?,
                }
                progress.file_done(outcome, checker.version());
                if self.stopped.is_some() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// Lists the files to repair. A file comes after those that it needs, so that it does not lean
    /// on a proof which is about to be repaired.
    fn plan(&mut self, projects: Vec<laurel_project::Project>, selection: &Selection) {
        for project in projects {
            let has_members =
                |file: usize| !selection.members_of(&project.files[file].text).is_empty();
            let mut targets = project.targets.clone();
            targets
                .retain(|t| selection.is_everything() || project.index(t).is_ok_and(has_members));
            targets.sort_by_cached_key(|target| project.program(target).map_or(0, |p| p.len()));
            for target in targets {
                let outcome = FileOutcome { path: shown(&target), ..FileOutcome::default() };
                self.files.push((self.workspaces.len(), target, outcome));
            }
            self.workspaces.push(Workspace::new(project));
        }
    }

    fn conclude(self, write: bool, error: Option<String>) -> Run {
        let files = self.files.into_iter().map(|(workspace, target, mut outcome)| {
            let Workspace { project, files, .. } = &self.workspaces[workspace];
            let Ok(file) = project.index(&target) else { return outcome };
            let (old, new) = (&project.files[file].text, &files[file].text);
            outcome.diff = diff::unified(&target, old, new);
            let is_stable = outcome.members.iter().all(|member| member.status != Status::Unstable);
            if write && old != new && is_stable {
                match save::replace(&target, old, new) {
                    Ok(()) => outcome.written = true,
                    Err(cause) => {
                        let message = format!("{} was not written: {cause:#}", outcome.path);
                        outcome.problems.push(Remark::new(None, message));
                        terminal::print_problems(&outcome);
                    }
                }
            }
            outcome
        });
        Run::new(self.dafny, error, files.collect())
    }
}
