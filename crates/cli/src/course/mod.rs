//! `laurel course`: makes a course, checks it, and packs it for Gradescope.

mod autograder;
mod check;
mod discover;
mod grader;
mod make;
mod manifest;
mod material;
mod secrecy;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::slice;

use anyhow::{Result, ensure};
use laurel_terminal::signal;

pub(crate) use self::check::sentence;
pub(crate) use self::grader::{GraderArguments, Share};
pub(crate) use self::material::Material;

/// Make a course or an exercise, check a course, or pack it for Gradescope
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
    Make(make::Arguments),
    Gradescope(autograder::Arguments),
}

#[derive(clap::Args)]
struct Folder {
    /// The course's folder
    #[arg(value_name = "DIR")]
    path: PathBuf,
    #[command(flatten)]
    grader: GraderArguments,
}

pub(crate) async fn run(Arguments { mut command }: Arguments) -> Result<ExitCode> {
    // Ctrl-C must still end the program while it waits for the answer.
    if let Command::Make(arguments) = &mut command {
        arguments.ask_for_name()?;
    }
    let work = async {
        match command {
            Command::Init(Folder { path, grader }) => init(&path, &grader).await,
            Command::Check(Folder { path, grader }) => check::run(&path, &grader).await,
            Command::Make(arguments) => make::run(arguments).await,
            Command::Gradescope(arguments) => autograder::run(arguments).await,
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
    let mut material = Material::of_folder(folder)?;
    let checker = grader.checker(&material.course.exercises, Share::default()).await?;
    material.finish(slice::from_ref(&checker)).await?;
    laurel_project::write(&path, material.pinned_manifest(checker.version())?)?;
    eprintln!("Wrote {}. `laurel course check` tries its exercises.", path.display());
    Ok(ExitCode::SUCCESS)
}
