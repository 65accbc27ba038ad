//! `laurel grade`: points for each task of each submission.
//!
//! Standard output has the CSV or the JSON alone.

mod class;
mod gradescope;
mod journal;
mod outputs;
mod report;
mod rows;
mod sheets;
mod summary;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::slice;
use std::time::Duration;

use anyhow::{Result, ensure};
use laurel_proxy::dafny::Checker;
use laurel_submissions::{Folders, read_class, read_student};
use laurel_terminal::plain;
use laurel_terminal::signal;

use self::gradescope::Container;
use self::outputs::Outputs;
use self::rows::{Graded, Status};
use crate::course::{GraderArguments, Material, Share};

/// Grade students' submissions, and print their points as CSV
///
/// Exits with 0 if all pass, with 1 if any fails, is refused or needs your review, and with 2 on a
/// bad starter, course or set-up. A run that writes to a file and is stopped goes on from there
/// when it is started again.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("material").required(true))]
pub(crate) struct Arguments {
    /// A student's file, folder, zip or hand-in from the page; a folder or zip with one of those for
    /// each; or a download from Canvas, Moodle or Gradescope
    #[arg(required = true, value_name = "SUBMISSION")]
    submissions: Vec<PathBuf>,
    /// The course's folder
    #[arg(long, value_name = "DIR", group = "material")]
    course: Option<PathBuf>,
    /// The file that the students were given
    #[arg(long, value_name = "FILE", group = "material")]
    starter: Option<PathBuf>,
    /// Your solution, which tells your axioms from their tasks [default: NAME_solution.dfy, if any]
    #[arg(long, value_name = "FILE", conflicts_with = "course")]
    solution: Option<PathBuf>,
    /// Gradescope's results.json is for one student
    #[arg(long, value_enum, default_value_t = Format::Csv)]
    format: Format,
    #[command(flatten)]
    outputs: Outputs,
    /// How many checks run at once [default: one for each core; for Gradescope, 1]
    #[arg(long, value_name = "COUNT")]
    jobs: Option<NonZeroUsize>,
    /// With --format gradescope, the time that the container has in all [default: 600]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    time_limit: Option<u32>,
    /// With --format gradescope, the memory that the container has [default: 768]
    #[arg(long, value_name = "MB", value_parser = clap::value_parser!(u32).range(512..))]
    memory: Option<u32>,
    #[command(flatten)]
    grader: GraderArguments,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Csv,
    Gradescope,
}

pub(crate) async fn run(arguments: Arguments) -> Result<ExitCode> {
    arguments.outputs.check()?;
    let material = match (&arguments.course, &arguments.starter) {
        (Some(folder), _) => Material::of_folder(folder)?,
        (_, Some(starter)) => Material::of_starter(starter, arguments.solution.as_deref())?,
        (None, None) => unreachable!("clap asks for one"),
    };
    // Before Dafny starts, or is even installed.
    for path in &arguments.submissions {
        ensure!(
            path.try_exists().unwrap_or(true),
            "cannot read {}: there is no such file or folder",
            path.display()
        );
    }
    match arguments.format {
        Format::Csv => run_for_class(&arguments, material).await,
        Format::Gradescope => run_for_gradescope(&arguments, material).await,
    }
}

async fn run_for_class(arguments: &Arguments, mut material: Material) -> Result<ExitCode> {
    ensure!(
        arguments.time_limit.is_none() && arguments.memory.is_none(),
        "--time-limit and --memory are for --format gradescope; a class has the `resources` and `seconds` of course.toml"
    );
    let outputs = &arguments.outputs;
    let mut graded = Vec::new();
    let work = async {
        let share = Share { jobs: arguments.jobs, memory_bytes: None };
        let checker = prepare(arguments, &mut material, share).await?;
        let folders =
            if arguments.course.is_some() { Folders::ByTheirFiles } else { Folders::AlwaysClasses };
        let class = read_class(&material.course, &arguments.submissions, folders)?;
        for note in &class.notes {
            eprintln!("note: {}", plain(note));
        }
        class::grade(&checker, &material.course, class.submissions, outputs, &mut graded).await
    };
    let stopped = tokio::select! {
        ended = work => ended.map(|()| None),
        code = signal::stop()? => Ok(Some(code)),
    };
    let graded: Vec<&Graded> = graded.iter().flatten().collect();
    if !matches!(stopped, Ok(None)) {
        outputs.keep_unfinished(&graded);
    }
    if let Some(code) = stopped? {
        return Ok(code.into());
    }
    outputs.save(&material.course, &graded, sheets::tasks(&graded)?)?;
    summary::of_class(&graded);
    Ok(exit_code(&graded))
}

async fn run_for_gradescope(arguments: &Arguments, mut material: Material) -> Result<ExitCode> {
    ensure!(arguments.submissions.len() == 1, "Gradescope's results are for one submission");
    let container = Container::new(
        Duration::from_secs(arguments.time_limit.unwrap_or(600).into()),
        arguments.memory.unwrap_or(768),
    );
    let outputs = &arguments.outputs;
    let work = async {
        let checker = prepare(arguments, &mut material, container.share(arguments.jobs)).await?;
        let submission = read_student(&material.course, &arguments.submissions[0])?;
        container.grade(&checker, &material.course, submission, outputs.file()).await
    };
    let graded = tokio::select! {
        graded = work => graded?,
        code = signal::stop()? => return Ok(code.into()),
    };
    summary::of_student("", &graded);
    outputs.save(&material.course, &[&graded], gradescope::results(&graded.rows)?)?;
    Ok(exit_code(&[&graded]))
}

async fn prepare(arguments: &Arguments, material: &mut Material, share: Share) -> Result<Checker> {
    let checker = arguments.grader.checker(&material.course.exercises, share).await?;
    material.finish(slice::from_ref(&checker)).await?;
    Ok(checker)
}

fn exit_code(graded: &[&Graded]) -> ExitCode {
    ExitCode::from(u8::from(graded.iter().any(|student| student.status() != Status::Pass)))
}
