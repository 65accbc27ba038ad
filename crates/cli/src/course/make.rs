//! `laurel course make`: turns a verified program into an exercise, by leaving out its hints.

use std::fs;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Error, Result, ensure};
use laurel_core::source::SourceFile;
use laurel_core::verify::{Options, Query, Scope};
use laurel_course::Settings;
use laurel_course::carve::{self, Carving, Hint, Name};
use laurel_project::shown;
use laurel_proxy::dafny::Checker;
use laurel_syntax::{LineIndex, Span, outline, parse};
use laurel_terminal::plain;
use laurel_workspace::check::Label;

use super::grader::{GraderArguments, Share};
use super::manifest::Entry;
use super::material::read_starter;

/// Turn a verified program into an exercise, by leaving out the hints that its proofs need
///
/// Writes a new folder with the starter, the solution and a course.toml. Exits with 1 if no proof
/// would fail, and with 2 on bad input or set-up.
#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The verified program
    file: PathBuf,
    /// The exercise's name, under which students' answers are stored [default: asked for]
    #[arg(long)]
    name: Option<String>,
    /// The folder to write [default: the name]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Keep the hints that start on these lines, although they are needed
    #[arg(long, value_name = "LINE", value_delimiter = ',')]
    keep: Vec<usize>,
    /// Leave out the hints that start on these lines too
    #[arg(long, value_name = "LINE", value_delimiter = ',')]
    leave_out: Vec<usize>,
    #[command(flatten)]
    grader: GraderArguments,
}

impl Arguments {
    pub(super) fn ask_for_name(&mut self) -> Result<()> {
        self.file.metadata().with_context(|| format!("cannot read {}", self.file.display()))?;
        if self.name.is_none() {
            if io::stdin().is_terminal() {
                eprint!("Name of the exercise: ");
            }
            let answer = io::stdin().lines().next().transpose()?;
            self.name = Some(answer.context("the exercise needs a name; give it with --name")?);
        }
        Ok(())
    }

    fn leaves_out(&self, hint: &Hint, line: usize) -> bool {
        self.leave_out.contains(&line) || (hint.needed && !self.keep.contains(&line))
    }
}

pub(super) async fn run(arguments: Arguments) -> Result<ExitCode> {
    let name = Name::new(arguments.name.as_deref().unwrap_or_default()).map_err(Error::msg)?;
    let folder = arguments.out.clone().unwrap_or_else(|| name.stem().into());
    let is_free =
        !folder.exists() || fs::read_dir(&folder).is_ok_and(|mut entries| entries.next().is_none());
    ensure!(is_free, "{} is there already; choose another --name or --out", folder.display());

    let (file, libraries, _) = read_starter(&arguments.file, Entry::default())?;
    let solved: Vec<SourceFile> = [file].into_iter().chain(libraries).collect();
    let projects = laurel_project::load_self_contained(std::slice::from_ref(&arguments.file))?;
    let options = &crate::share::options(&projects[0], &[])?;
    let checker = arguments.grader.checker(&[], Share::default()).await?;
    let failing = failing_members(&checker, &solved, options).await?;
    ensure!(
        failing.is_empty(),
        "{} must verify first, and these do not: {}",
        shown(&arguments.file),
        plain(&failing.join(", "))
    );

    let left_out = choose_hints(&checker, &solved, options, &arguments).await?;
    let tasks = failing_members(&checker, &carve::without(&solved, &left_out), options).await?;
    if tasks.is_empty() {
        eprintln!(
            "The starter would have no failing proof. Name hints to leave out with --leave-out."
        );
        return Ok(ExitCode::FAILURE);
    }
    let tasks: Vec<&str> = tasks.iter().map(String::as_str).collect();
    let dafny = checker.version();
    let carving = Carving { solved: &solved, left_out: &left_out, tasks: &tasks, dafny, options };
    write_folder(&folder, &carving.course(&name).map_err(Error::msg)?)?;
    println!("Students are left with {}.", plain(&tasks.join(", ")));
    eprintln!("Wrote {0}. `laurel serve --course {0}` serves it.", folder.display());
    Ok(ExitCode::SUCCESS)
}

/// Prints each hint as it is tried, and returns those to leave out.
async fn choose_hints(
    checker: &Checker,
    solved: &[SourceFile],
    options: &Options,
    arguments: &Arguments,
) -> Result<Vec<Span>> {
    let text = &solved[0].text;
    let index = LineIndex::new(text);
    let (mut lines, mut left_out) = (Vec::new(), Vec::new());
    let mut on_hint = |hint: Hint| {
        let line = index.line(hint.span.start) + 1;
        let is_left_out = arguments.leaves_out(&hint, line);
        println!(
            "{:8}  line {line:<4} {:16}  {}",
            if is_left_out { "left out" } else { "kept" },
            if hint.needed { "needed" } else { "not needed alone" },
            plain(text[hint.span].lines().next().unwrap_or_default())
        );
        lines.push(line);
        if is_left_out {
            left_out.push(hint.span);
        }
    };
    carve::find_hints(checker, solved, options, &mut on_hint).await?;
    for line in arguments.keep.iter().chain(&arguments.leave_out) {
        ensure!(lines.contains(line), "no hint starts on line {line}");
    }
    Ok(left_out)
}

/// The members of the first file that Dafny does not prove.
async fn failing_members(
    checker: &Checker,
    files: &[SourceFile],
    options: &Options,
) -> Result<Vec<String>> {
    let members = outline(&parse(&files[0].text)).into_iter().map(|member| member.name);
    let query = Query {
        files: files.to_vec(),
        scope: Scope::Members(members.collect()),
        options: options.clone(),
        budget: Settings::default().budget,
        priority: Default::default(),
    };
    let report = checker.run(&query, |_| {}).await?;
    let error = report.diagnostics.iter().find(|diagnostic| diagnostic.is_error());
    let reason = error.map_or("", |error| &error.message);
    ensure!(report.resolved, "Dafny cannot read {}: {}", files[0].name, plain(reason));
    let failing = report.members.into_iter().filter(|member| Label::of_failure(member).is_some());
    Ok(failing.map(|member| member.name).collect())
}

fn write_folder(folder: &Path, files: &[SourceFile]) -> Result<()> {
    for file in files {
        let path = folder.join(&file.name);
        let parent = path.parent().unwrap_or(folder);
        fs::create_dir_all(parent).with_context(|| format!("cannot make {}", parent.display()))?;
        laurel_project::write(&path, &file.text)?;
    }
    Ok(())
}
