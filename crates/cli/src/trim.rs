//! `laurel trim`: removes the assertions that proofs do not need.
//!
//! As with `fix`, standard output has the diff or the JSON alone, and files are written last.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};
use laurel_core::diagnostic::Diagnostic;
use laurel_core::source::SourceFile;
use laurel_core::trim::{Outcome, trim};
use laurel_core::verify::{Options, Query, Report, Scope, Verdict};
use laurel_project::{Project, save, shown};
use laurel_proxy::dafny::{Checker, Config, Trust};
use laurel_syntax::LineIndex;
use serde::Serialize;

use crate::fix::selection::Selection;
use crate::fix::terminal::plain;
use crate::{BAD_INPUT, diff, installation, signal};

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

#[derive(Default, Serialize)]
struct File {
    path: String,
    /// Why the file could not be read, resolved or written.
    problem: Option<String>,
    /// The members that do not verify.
    unproved: Vec<String>,
    members: Vec<Member>,
    diff: diff::Diff,
    written: bool,
    /// The file, with its text before and after.
    #[serde(skip)]
    change: Option<(PathBuf, String, String)>,
}

#[derive(Serialize)]
struct Member {
    name: String,
    /// The lines of the assertions that went, in the file as it was read.
    removed: Vec<usize>,
    resources_before: Option<u64>,
    resources_after: Option<u64>,
}

pub(crate) async fn run(arguments: Arguments) -> Result<ExitCode> {
    let projects = laurel_project::load(&arguments.paths, &arguments.flags)?;
    let selection = Selection::new(&projects, &arguments.member)?;
    let installation = installation::find(arguments.dafny.clone()).await?;
    let mut run = Run { format: 1, dafny: installation.version.to_string(), files: Vec::new() };
    let work = async {
        for project in &projects {
            let trust =
                Trust::Trusted { flags: project.flags.clone(), project: project.config.clone() };
            let checker =
                Checker::new(installation.clone(), Config { trust, ..Config::trusted() })?;
            for target in &project.targets {
                let mut file = File { path: shown(target), ..File::default() };
                let trimmed = trim_file(&checker, project, target, &selection, &mut file).await;
                file.problem = trimmed.err().map(|error| format!("{error:#}"));
                run.files.push(file);
            }
        }
        anyhow::Ok(())
    };
    let stopped = tokio::select! {
        done = work => done.map(|()| None)?,
        code = signal::stop()? => Some(code),
    };
    for file in &mut run.files {
        if let Some((path, old, new)) =
            file.change.as_ref().filter(|_| arguments.write && stopped.is_none())
        {
            let saved = save::replace(path, old, new)
                .with_context(|| format!("{} was not written", file.path));
            (file.written, file.problem) = (saved.is_ok(), saved.err().map(|it| format!("{it:#}")));
        }
    }
    let output = match arguments.json {
        true => (serde_json::to_string_pretty(&run)? + "\n").into_bytes(),
        false => run.files.iter().flat_map(|file| diff::printable(&file.diff)).collect(),
    };
    crate::stdout::print(output)?;
    print_summary(&run);
    let code = |file: &File| {
        if file.problem.is_some() { BAD_INPUT } else { u8::from(!file.unproved.is_empty()) }
    };
    Ok(ExitCode::from(stopped.or(run.files.iter().map(code).max()).unwrap_or_default()))
}

async fn trim_file(
    checker: &Checker,
    project: &Project,
    target: &Path,
    selection: &Selection,
    file: &mut File,
) -> Result<()> {
    let original: Vec<SourceFile> =
        project.program(target)?.into_iter().map(|it| project.files[it].clone()).collect();
    eprintln!("Checking {}", plain(&file.path));
    let before = check(checker, &original).await?;
    if let Some(error) = before.diagnostics.iter().find(|it| it.is_error() && !before.resolved) {
        return Err(unresolved(&file.path, &original, error));
    }
    let (mut files, mut members) = (original.clone(), Vec::new());
    // Last first, so that each member's lines are still those of the file as it was read.
    for name in selection.members_of(&original[0].text).into_iter().rev().map(|it| it.name) {
        let outcome = match before.member(&name).map(|it| it.verdict) {
            Some(Verdict::Proved) => trim(checker, &files, &name, &Options::default()).await?,
            Some(_) => Outcome::NotProved,
            None => continue,
        };
        match outcome {
            Outcome::Trimmed(trimmed) => {
                let lines = LineIndex::new(&original[0].text);
                let removed = trimmed.removed().iter().map(|it| lines.line(it.start) + 1).collect();
                let (resources_before, resources_after) = trimmed.effort().unzip();
                let member = Member { name, removed, resources_before, resources_after };
                eprintln!("{}", plain(&member.describe()));
                members.insert(0, member);
                files = trimmed.files().to_vec();
            }
            Outcome::NotProved => file.unproved.insert(0, name),
            Outcome::Unchanged => {}
        }
    }
    if !members.is_empty() {
        // A function's body is part of the proofs that use it.
        let after = check(checker, &files).await?;
        for old in before.members.iter().filter(|it| it.verdict == Verdict::Proved) {
            let holds = after.member(&old.name).is_some_and(|it| it.verdict == Verdict::Proved);
            ensure!(
                holds,
                "{} is left as it is, since {} fails once it is trimmed",
                file.path,
                old.name
            );
        }
        let (old, new) = (original[0].text.clone(), files.swap_remove(0).text);
        (file.members, file.diff) = (members, diff::unified(target, &old, &new));
        file.change = Some((target.to_owned(), old, new));
    }
    Ok(())
}

/// The error for a file at `path` whose program Dafny cannot read.
pub(crate) fn unresolved(path: &str, files: &[SourceFile], error: &Diagnostic) -> anyhow::Error {
    let at = error.location.map(|at| {
        let SourceFile { name, text } = &files[at.file];
        format!("{name}:{}: ", LineIndex::new(text).line(at.span.start) + 1)
    });
    anyhow!("Dafny cannot parse or resolve {path}: {}{}", at.unwrap_or_default(), error.message)
}

/// Dafny's verdicts on the members of the first file.
async fn check(checker: &Checker, files: &[SourceFile]) -> Result<Report> {
    let names =
        laurel_syntax::outline(&laurel_syntax::parse(&files[0].text)).into_iter().map(|it| it.name);
    let (options, budget, priority) = Default::default();
    let query = Query {
        files: files.to_vec(),
        scope: Scope::Members(names.collect()),
        options,
        budget,
        priority,
    };
    Ok(checker.run(&query, |_| {}).await?)
}

impl Member {
    fn describe(&self) -> String {
        let effort = self.resources_before.zip(self.resources_after);
        let effort = effort
            .map(|(before, after)| format!("; {before} resource units before, {after} after"));
        format!(
            "{}: {} not needed{}",
            self.name,
            assertions(self.removed.len()),
            effort.unwrap_or_default()
        )
    }
}

fn assertions(count: usize) -> String {
    format!("{count} assertion{}", if count == 1 { "" } else { "s" })
}

fn print_summary(run: &Run) {
    for file in &run.files {
        file.unproved
            .iter()
            .for_each(|name| eprintln!("{}: not proved, so left as it is", plain(name)));
        file.problem.iter().for_each(|problem| eprintln!("error: {}", plain(problem)));
    }
    let members = run.files.iter().flat_map(|file| &file.members);
    let removed = members.map(|member| member.removed.len()).sum();
    eprintln!("Dafny {}: {} can go.", run.dafny, assertions(removed));
    run.files.iter().filter(|it| it.written).for_each(|it| eprintln!("Wrote {}.", plain(&it.path)));
    if removed > 0 && run.files.iter().all(|file| !file.written) {
        eprintln!("No file was changed.");
    }
}
