//! `laurel grade`: points for each task of each submission.
//!
//! Standard output has the CSV or the JSON alone.

mod rows;
mod submissions;

use std::path::PathBuf;
use std::process::ExitCode;
use std::slice;

use anyhow::{Result, ensure};
use futures_util::{StreamExt, stream};
use laurel_course::{Exercise, Grade, grade};
use laurel_proxy::dafny::Checker;

pub(crate) use self::rows::sentence;
use self::rows::{Row, Status};
use self::submissions::Submission;
use crate::course::{GraderArguments, Material};
use crate::fix::terminal::plain;
use crate::signal;

/// Grade students' submissions, and print their points as CSV
///
/// Exits with 0 if all pass, with 1 if any fails or is refused, and with 2 on a bad starter, course
/// or set-up.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("material").required(true))]
pub(crate) struct Arguments {
    /// A student's file, folder or hand-in from the page, or a folder with one of those for each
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
    /// Write to this file instead of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    grader: GraderArguments,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Csv,
    Gradescope,
}

pub(crate) async fn run(arguments: Arguments) -> Result<ExitCode> {
    let Arguments { submissions: paths, format, out, .. } = &arguments;
    ensure!(
        *format == Format::Csv || paths.len() == 1,
        "Gradescope's results are for one submission"
    );
    let folder = out.as_ref().and_then(|it| it.parent()).filter(|it| !it.as_os_str().is_empty());
    if let Some(folder) = folder {
        ensure!(folder.is_dir(), "there is no folder {} to write in", folder.display());
    }
    let rows = tokio::select! {
        rows = grade_all(&arguments) => rows?,
        code = signal::stop()? => return Ok(code.into()),
    };
    let output = if *format == Format::Csv { rows::csv(&rows)? } else { rows::gradescope(&rows)? };
    crate::stdout::print_or_save(output, out.as_deref())?;
    Ok(ExitCode::from(u8::from(
        rows.iter().any(|row| matches!(row.status, Status::Fail | Status::Refused)),
    )))
}

async fn grade_all(arguments: &Arguments) -> Result<Vec<Row>> {
    let material = match (&arguments.course, &arguments.starter) {
        (Some(folder), _) => Material::of_folder(folder)?,
        (_, Some(starter)) => Material::of_starter(starter, arguments.solution.as_deref())?,
        (None, None) => unreachable!("clap asks for one"),
    };
    let checker = arguments.grader.checker(&material.course).await?;
    let course = material.finish(slice::from_ref(&checker)).await?;
    let (named, is_course) = (&arguments.submissions, arguments.course.is_some());
    let students = match arguments.format {
        Format::Csv => submissions::students(&course, named, is_course),
        Format::Gradescope => named.clone(),
    };
    let exercises: Vec<_> = course.exercises.iter().map(|it| (it, it.specifications())).collect();
    let graded = students.iter().map(async |path| {
        grade_one(&checker, &exercises, submissions::read(&course, path, named), is_course).await
    });
    let mut graded = stream::iter(graded).buffered(checker.config().workers);
    let mut all = Vec::new();
    while let Some(rows) = graded.next().await.transpose()? {
        print_summary(&rows);
        all.extend(rows);
    }
    Ok(all)
}

/// Each exercise comes with the tasks whose contracts are compared with the solution's.
async fn grade_one(
    checker: &Checker,
    exercises: &[(&Exercise, Vec<String>)],
    submission: Submission,
    is_course: bool,
) -> Result<Vec<Row>> {
    let Submission { student, work, strays } = submission;
    let mut rows = Vec::new();
    for ((exercise, specifications), file) in exercises.iter().zip(&work) {
        let grade = match file.as_ref().map(|it| &it.text) {
            Some(Ok(text)) => grade(checker, exercise, text).await?,
            Some(Err(why)) => Grade::refused(exercise, why),
            None => Grade::refused(exercise, "Nothing was handed in."),
        };
        let mut own = rows::of_grade(&student, exercise, file.as_ref(), &grade, is_course);
        let text = file.as_ref().and_then(|it| it.text.as_deref().ok());
        for task in specifications {
            let row = own.iter_mut().find(|row| row.task == *task);
            let Some((row, text)) = row.zip(text).filter(|_| !grade.untouched) else { continue };
            match exercise.compare_specification(checker, text, task).await {
                Ok(comparison) => row.note(&comparison.describe("the solution").join(" ")),
                Err(why) => row.note(&format!("The contract was not compared. {why}")),
            }
        }
        rows.extend(own);
    }
    rows.extend(strays.iter().map(|file| rows::of_stray(&student, file)));
    Ok(rows)
}

/// One student's total, and each reason once.
fn print_summary(rows: &[Row]) {
    let sum = |of: fn(&Row) -> f64| rows.iter().fold(0.0, |sum, row| sum + of(row));
    eprintln!(
        "{}: {} of {}",
        plain(&rows[0].submission),
        sum(|it| it.points),
        sum(|it| it.max_points)
    );
    let mut told = Vec::new();
    for row in rows {
        let reasons = row.reason.lines().map(|line| ("", line));
        for (kind, line) in reasons.chain(row.review.lines().map(|line| ("to read: ", line))) {
            let line = format!("  {kind}{} {line}", row.exercise);
            if !told.contains(&line) {
                eprintln!("{}", plain(&line));
                told.push(line);
            }
        }
    }
}
