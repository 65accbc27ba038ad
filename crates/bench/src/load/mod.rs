//! `laurel bench load`: a class at work on a running server. `docs/deploying.md` has the method.

mod browser;
mod student;
mod tally;
mod typing;

use std::num::NonZeroU16;
use std::path::PathBuf;
use std::process::{ExitCode, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use laurel_course::{Course, Exercise};
use laurel_proxy::install::Installation;
use laurel_terminal::{installation, stdout, units};
use reqwest::Url;

use self::browser::Browser;
use self::student::{Lesson, Student};
use self::tally::{Summary, Tally};

/// Have a simulated class work through the course of a running `laurel serve --course`
///
/// Exits with 0 if no request failed, with 1 if one did, and with 2 on bad input or set-up.
#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The playground's address
    url: Url,
    /// The size of the class
    #[arg(long, value_name = "COUNT", default_value = "60")]
    students: NonZeroU16,
    /// How long the class goes on starting new work
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = units::seconds)]
    seconds: Duration,
    /// The file name of the exercise that everyone opens [default: the first]
    #[arg(long, value_name = "NAME")]
    exercise: Option<String>,
    /// Think and type this many times as fast
    #[arg(long, value_name = "FACTOR", default_value = "1")]
    pace: NonZeroU16,
    /// Decides what each student does
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How often to time a plain `dafny verify` on this machine, before the class and again after
    #[arg(long, value_name = "COUNT", default_value_t = 3)]
    cold_runs: usize,
    /// The Dafny for those runs
    #[arg(long, value_name = "PATH")]
    dafny: Option<PathBuf>,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
}

pub(super) async fn run(arguments: Arguments, page_files: Vec<&'static str>) -> Result<ExitCode> {
    let Arguments { url, students, seconds, exercise, pace, seed, cold_runs, dafny, json } =
        arguments;
    let course = Browser::new(&url)?.course().await;
    let course = course.with_context(|| format!("cannot read the course at {url}"))?;
    let exercises = syllabus(course, exercise.as_deref())?;
    let dafny = if cold_runs > 0 { Some(installation::find(dafny).await?) } else { None };
    let opening = exercises[0].clone();
    let cold = async || match &dafny {
        Some(dafny) => cold_time(dafny, &opening, cold_runs).await.map(Some),
        None => Ok(None),
    };

    let before = cold().await?;
    let browsers = (0..students.get()).map(|_| Browser::new(&url)).collect::<Result<Vec<_>>>()?;
    eprintln!("{students} students open {}.", opening.starter.name);
    let lesson = Lesson {
        page_files: page_files.into(),
        exercises: exercises.into(),
        pace,
        end: Instant::now() + seconds,
    };
    let mut seeds = fastrand::Rng::with_seed(seed);
    let seated = browsers
        .into_iter()
        .map(|browser| Student::new(browser, lesson.clone(), seeds.fork()).start());
    let mut tally = Tally::default();
    for student in seated.collect::<Result<Vec<_>>>()? {
        tally.add(student.await.context("a student stopped short")?);
    }
    // The lower figure is the harder one to beat, and the likelier to be that of an idle machine.
    let summary = Summary::new(students.get(), tally, before.min(cold().await?));
    stdout::print(if json {
        serde_json::to_string(&summary)? + "\n"
    } else {
        summary.to_string()
    })?;
    Ok(ExitCode::from(u8::from(summary.has_failures())))
}

/// The exercises that have a solution to type, going round from the one called `first`.
fn syllabus(course: Course, first: Option<&str>) -> Result<Vec<Exercise>> {
    let mut exercises = course.exercises;
    exercises.retain(|exercise| {
        exercise.solution.as_ref().is_some_and(|text| *text != exercise.starter.text)
    });
    ensure!(!exercises.is_empty(), "the server gives out no solution for the students to type");
    if let Some(first) = first {
        let found = exercises.iter().position(|exercise| exercise.starter.name == first);
        let index =
            found.with_context(|| format!("no exercise with a solution is called {first}"))?;
        exercises.rotate_left(index);
    }
    Ok(exercises)
}

/// The median time that Dafny takes by itself over the exercise's solution.
async fn cold_time(dafny: &Installation, exercise: &Exercise, runs: usize) -> Result<Duration> {
    let folder = tempfile::tempdir()?;
    let files = exercise.files_with(exercise.solution.as_deref().unwrap_or_default());
    // The names are the server's, so they are not used as paths here.
    ensure!(files.len() == 1, "cold runs need an exercise of one file; pass --cold-runs 0");
    let path = folder.path().join("exercise.dfy");
    std::fs::write(&path, &files[0].text)?;
    let mut times = Vec::new();
    for _ in 0..runs {
        let mut command = tokio::process::Command::from(dafny.verify_command(&path));
        let started = Instant::now();
        let status = command.stdout(Stdio::null()).kill_on_drop(true).status().await?;
        ensure!(status.success(), "`dafny verify` fails on {} ({status})", exercise.starter.name);
        times.push(started.elapsed());
    }
    times.sort();
    Ok(times[runs / 2])
}
