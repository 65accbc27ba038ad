//! `laurel trim`: removes the assertions that proofs do not need.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use laurel_core::trim::Reach;
use laurel_core::verify::DafnyVersion;
use laurel_proxy::dafny::Checker;
use laurel_syntax::FileId;
use laurel_terminal::clock::Stopwatch;
use laurel_terminal::installation;
use laurel_terminal::plain;
use laurel_workspace::trim::FileOutcome;
use laurel_workspace::{FileError, Job, Workspace};
use serde::Serialize;

use crate::batch::selection::select;
use crate::batch::{Batch, Ending, FileChange, Work, WorkedFile};
use crate::diff;
use crate::exit::BAD_INPUT;

/// Remove the assertions that proofs do not need, and print the change as a diff
///
/// Exits with 0 if everything asked for verifies; with 1 if something does not, and so was left as
/// it is; and with 2 on bad input or set-up.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Dafny files, folders or dfyconfig.toml files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Change the files
    #[arg(long)]
    write: bool,
    /// Exit with 1 if a file would change
    #[arg(long, conflicts_with = "write")]
    check: bool,
    /// Also remove the lemma calls and loop invariants that are not needed
    #[arg(long)]
    all: bool,
    /// Print the result as JSON instead of a diff
    #[arg(long)]
    json: bool,
    /// Only this lemma, method or function; may be repeated
    #[arg(long, value_name = "NAME")]
    member: Vec<String>,
    /// The Dafny to run, if not LAUREL_DAFNY or the one that is installed
    #[arg(long, value_name = "PATH")]
    dafny: Option<PathBuf>,
    /// Flags for Dafny, as they would follow `dafny verify`
    #[arg(last = true, value_name = "DAFNY FLAGS")]
    flags: Vec<String>,
}

#[derive(Serialize)]
struct Run {
    /// Raised when a field changes its meaning or goes away.
    format: u32,
    dafny: String,
    files: Vec<File>,
}

#[derive(Serialize)]
struct File {
    path: String,
    /// Why the file could not be read, resolved or written.
    problem: Option<String>,
    #[serde(flatten)]
    outcome: FileOutcome,
    #[serde(flatten)]
    change: FileChange,
}

pub(crate) async fn run(arguments: Arguments) -> Result<ExitCode> {
    let projects = laurel_project::load(&arguments.paths, &arguments.flags)?;
    let selection = select(&projects, &arguments.member)?;
    let installation = installation::find(arguments.dafny.clone()).await?;
    let batch = Batch {
        projects: &projects,
        selection: &selection,
        installation: &installation,
        limit: None,
        write: arguments.write,
        link: None,
    };
    let trim = Trim(if arguments.all { Reach::All } else { Reach::Assertions });
    let Ending { files, stopped, error } = batch.run(&trim).await?;
    if let Some(error) = error {
        return Err(error);
    }
    let files = files.into_iter().map(File::new).collect();
    let run = Run { format: 1, dafny: installation.version.to_string(), files };
    diff::print_result(&run, arguments.json, run.files.iter().map(|file| &file.change.diff))?;
    print_summary(&run, &trim);
    let worst = run.files.iter().map(|file| file.exit_code(arguments.check)).max();
    Ok(ExitCode::from(stopped.or(worst).unwrap_or_default()))
}

struct Trim(Reach);

impl Trim {
    fn count(&self, removed: usize) -> String {
        let what = if self.0 == Reach::All { "hint" } else { "assertion" };
        format!("{removed} {what}{}", if removed == 1 { "" } else { "s" })
    }
}

impl Work for Trim {
    type Outcome = FileOutcome;

    fn new_outcome(&self, _: &str) -> FileOutcome {
        FileOutcome::default()
    }

    async fn run(
        &self,
        job: &mut Job<'_, Checker, Stopwatch>,
        workspace: &mut Workspace<'_>,
        target: FileId,
        outcome: &mut FileOutcome,
    ) -> Result<(), FileError> {
        job.trim_file(workspace, target, self.0, outcome).await
    }

    fn print(&self, outcome: &FileOutcome, _: DafnyVersion) {
        for member in &outcome.members {
            let effort = match (member.resources_before, member.resources_after) {
                (Some(before), Some(after)) => {
                    format!("; {before} resource units before, {after} after")
                }
                _ => String::new(),
            };
            eprintln!(
                "{}: {} not needed{effort}",
                plain(&member.name),
                self.count(member.removed.len())
            );
        }
        for name in &outcome.unproved {
            eprintln!("{}: not proved, so left as it is", plain(name));
        }
    }
}

impl File {
    /// A change that failed the final check is of no use to anyone, so it is not even shown.
    fn new(
        WorkedFile { path, mut outcome, mut problem, mut change }: WorkedFile<FileOutcome>,
    ) -> Self {
        if let Some(why) = change.withheld.take() {
            problem = Some(format!("{path} is left as it is: once it is trimmed, {why}"));
            (outcome.members, change) = (Vec::new(), FileChange::default());
        }
        Self { path, problem, outcome, change }
    }

    fn exit_code(&self, must_stay: bool) -> u8 {
        let fails =
            !self.outcome.unproved.is_empty() || (must_stay && !self.change.diff.is_empty());
        if self.problem.is_some() { BAD_INPUT } else { u8::from(fails) }
    }
}

fn print_summary(run: &Run, trim: &Trim) {
    for problem in run.files.iter().flat_map(|file| &file.problem) {
        eprintln!("error: {}", plain(problem));
    }
    let members = run.files.iter().flat_map(|file| &file.outcome.members);
    let removed = members.map(|member| member.removed.len()).sum();
    eprintln!("Dafny {}: {} can go.", run.dafny, trim.count(removed));
    for file in &run.files {
        file.change.print(&file.path);
    }
    if removed > 0 && run.files.iter().all(|file| !file.change.written) {
        eprintln!("No file was changed.");
    }
}
