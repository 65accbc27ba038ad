//! `laurel course`: makes a course of a folder, and checks it.

mod folder;
mod grader;
mod manifest;

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use futures_util::{StreamExt, stream};
use laurel_course::{Exercise, grade};
use laurel_proxy::dafny::Checker;

pub(crate) use self::folder::{Material, check_secrecy};
pub(crate) use self::grader::GraderArguments;
use crate::fix::terminal::plain;
use crate::grade::sentence;
use crate::signal;

/// Make a course of a folder of exercises, or check one
#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Write a course.toml that lists the folder's exercises and their tasks, for you to edit
    Init(Folder),
    /// See that every starter fails and every solution passes
    ///
    /// Exits with 0 if so, with 1 if not, and with 2 on bad input or set-up.
    Check(Folder),
}

#[derive(clap::Args)]
struct Folder {
    /// The course's folder
    #[arg(value_name = "DIR")]
    path: PathBuf,
    #[command(flatten)]
    grader: GraderArguments,
}

pub(crate) async fn run(Arguments { command }: Arguments) -> Result<ExitCode> {
    let work = async {
        match command {
            Command::Init(Folder { path, grader }) => init(&path, &grader).await,
            Command::Check(Folder { path, grader }) => check(&path, &grader).await,
        }
    };
    tokio::select! {
        done = work => done,
        code = signal::stop()? => Ok(code.into()),
    }
}

async fn init(folder: &Path, grader: &GraderArguments) -> Result<ExitCode> {
    let path = folder.join(manifest::NAME);
    ensure!(!path.exists(), "{} is there already", path.display());
    let material = Material::of_folder(folder)?;
    let checker = grader.checker(&material.course).await?;
    let mut manifest = folder::discover(folder)?;
    manifest.dafny = Some(checker.version().to_string());
    let course = material.finish(&[checker]).await?;
    for (entry, exercise) in manifest.exercises.iter_mut().zip(&course.exercises) {
        entry.points = Some(exercise.tasks.iter().map(|it| (it.name.clone(), it.points)).collect());
    }
    let text = toml::to_string(&manifest)?;
    File::create_new(&path)
        .and_then(|mut file| file.write_all(text.as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))?;
    eprintln!("Wrote {}. `laurel course check` tries its exercises.", path.display());
    Ok(ExitCode::SUCCESS)
}

async fn check(folder: &Path, grader: &GraderArguments) -> Result<ExitCode> {
    let material = Material::of_folder(folder)?;
    check_secrecy(&material.course)?;
    let checker = grader.checker(&material.course).await?;
    let course = material.finish(std::slice::from_ref(&checker)).await?;
    let checks = course.exercises.iter().map(async |it| (it, try_out(&checker, it).await));
    let mut checks = stream::iter(checks).buffered(checker.config().workers);
    let mut failures = 0;
    while let Some((exercise, findings)) = checks.next().await {
        let (problems, notes) = findings?;
        let verdict = if problems.is_empty() { "ok" } else { "FAILED" };
        let tasks: Vec<&str> = exercise.tasks.iter().map(|it| &*it.name).collect();
        println!("{verdict:6} {}: {}", plain(&exercise.starter.name), plain(&tasks.join(", ")));
        problems.iter().for_each(|line| println!("         {}", plain(line)));
        notes.iter().for_each(|line| println!("         note: {}", plain(line)));
        failures += usize::from(!problems.is_empty());
    }
    let all = course.exercises.len();
    eprintln!("Dafny {}: {} of {all} exercises are in order.", checker.version(), all - failures);
    Ok(ExitCode::from(u8::from(failures > 0)))
}

/// What is wrong with an exercise, and what else its author should know.
async fn try_out(checker: &Checker, exercise: &Exercise) -> Result<(Vec<String>, Vec<String>)> {
    let (mut problems, mut notes) = (Vec::new(), Vec::new());
    let starter = grade(checker, exercise, &exercise.starter.text).await?;
    let free: Vec<&str> = starter.free_tasks().collect();
    if free.len() == exercise.tasks.len() {
        problems.push("The starter has nothing left to do: any edit would pass.".to_owned());
    } else if !free.is_empty() {
        notes.push(format!("these tasks need no work of their own: {}", free.join(", ")));
    }
    match &exercise.solution {
        Some(text) => {
            let solution = grade(checker, exercise, text).await?;
            let faults = solution.remarks.iter().filter(|it| it.is_fault());
            problems.extend(faults.map(|it| format!("The solution fails. {}", sentence(text, it))));
        }
        None => notes.push("there is no solution, so nothing shows that it can be done".to_owned()),
    }
    let open = exercise.open_specifications();
    if !open.is_empty() {
        notes.push(format!("students may write part of the specification of {}", open.join(", ")));
    }
    Ok((problems, notes))
}
