//! `laurel course check`: every starter must fail, and every solution pass.

use std::path::Path;
use std::process::ExitCode;
use std::slice;

use anyhow::Result;
use futures_util::{StreamExt, stream};
use laurel_course::{Exercise, Remark, Settings, grade};
use laurel_proxy::dafny::Checker;
use laurel_syntax::LineIndex;
use laurel_terminal::plain;

use super::grader::{GraderArguments, Share};
use super::material::{Material, Source};
use super::secrecy::doubtful_markers;

#[derive(Default)]
struct Findings {
    problems: Vec<String>,
    /// What else the exercise's author should know.
    notes: Vec<String>,
}

pub(super) async fn run(folder: &Path, grader: &GraderArguments) -> Result<ExitCode> {
    let mut material = Material::of_folder(folder)?;
    material.check_secrecy()?;
    let checker = grader.checker(&material.course.exercises, Share::default()).await?;
    eprintln!("Finding the tasks…");
    material.finish(slice::from_ref(&checker)).await?;

    let (course, all) = (&material.course, material.sources.len());
    let exercises = course.exercises.iter().zip(&material.sources).zip(1..);
    let checks = exercises.map(async |((exercise, source), number)| {
        eprintln!("[{number}/{all}] Checking {}…", plain(&exercise.starter.name));
        (exercise, try_out(&checker, exercise, source, course.assessed).await)
    });
    let mut checks = stream::iter(checks).buffered(checker.config().workers);
    let mut failures = 0;
    while let Some((exercise, findings)) = checks.next().await {
        let Findings { problems, notes } = findings?;
        let verdict = if problems.is_empty() { "ok" } else { "FAILED" };
        let tasks: Vec<&str> = exercise.tasks.iter().map(|task| &*task.name).collect();
        println!("{verdict:6} {}: {}", plain(&exercise.starter.name), plain(&tasks.join(", ")));
        for line in &problems {
            println!("         {}", plain(line));
        }
        for line in &notes {
            println!("         note: {}", plain(line));
        }
        failures += usize::from(!problems.is_empty());
    }
    eprintln!("Dafny {}: {} of {all} exercises are in order.", checker.version(), all - failures);
    Ok(ExitCode::from(u8::from(failures > 0)))
}

async fn try_out(
    checker: &Checker,
    exercise: &Exercise,
    source: &Source,
    is_assessed: bool,
) -> Result<Findings> {
    let mut findings = Findings::default();
    let starter = grade(checker, exercise, &exercise.starter.text).await?;
    let free: Vec<&str> = starter.free_tasks().collect();
    if free.len() == exercise.tasks.len() {
        findings
            .problems
            .push("The starter has nothing left to do: any edit would pass.".to_owned());
        findings.notes.push(
            "if this file holds answers, name it as the `solution` of its starter in course.toml"
                .to_owned(),
        );
    } else if !free.is_empty() {
        // The server of an assessed course refuses to start with these.
        let list = if is_assessed { &mut findings.problems } else { &mut findings.notes };
        list.push(format!(
            "these tasks need no work of their own: {}; leave them out of `points` in course.toml",
            free.join(", ")
        ));
    }
    match &exercise.solution {
        Some(text) => {
            let solution = grade(checker, exercise, text).await?;
            let faults: Vec<&Remark> = solution.remarks.iter().filter(|remark| remark.is_fault()).collect();
            for fault in &faults {
                findings.problems.push(format!("The solution fails. {}", sentence(text, fault)));
            }
            if faults.is_empty() && !solution.passes() {
                findings.problems.push("The solution itself would wait for your review.".to_owned());
                findings.notes.push("`any_contract` in course.toml lets any true contract earn a task".to_owned());
            }
            let messages: Vec<&str> = faults.iter().map(|fault| &*fault.diagnostic.message).collect();
            for setting in settings_for(&messages.join("\n"), &exercise.settings) {
                findings.notes.push(format!("it may help to set `{setting}` in course.toml"));
            }
        }
        None => findings.notes.push(
            "there is no solution, so nothing shows that it can be done; `solution` in course.toml names one".to_owned(),
        ),
    }
    let open = exercise.open_specifications();
    if !open.is_empty() {
        findings
            .notes
            .push(format!("students may write part of the specification of {}", open.join(", ")));
    }
    for doubt in doubtful_markers(exercise, source) {
        findings
            .notes
            .push(format!("students may see an answer, and --assessed would refuse it: {doubt}"));
    }
    Ok(findings)
}

/// The lines of `course.toml` that answer these messages of Dafny's.
fn settings_for(messages: &str, settings: &Settings) -> Vec<String> {
    let messages = messages.to_lowercase();
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| messages.contains(phrase));
    let (budget, options) = (settings.budget, &settings.options);
    let mut lines = Vec::new();
    if mentions(&["out of resource"]) {
        lines.push(format!(
            "resources = {}",
            budget.resources.unwrap_or_default().saturating_mul(5)
        ));
    }
    if mentions(&["timed out", "time out"]) {
        lines.push(format!("seconds = {}", budget.seconds.unwrap_or_default().saturating_mul(4)));
    }
    if mentions(&["function method", "predicate method", "functionsyntax", "function-syntax"]) {
        lines.push(format!("options.function_syntax_3 = {}", !options.function_syntax_3));
    }
    if mentions(&["module std "]) && !options.standard_libraries {
        lines.push("options.standard_libraries = true".to_owned());
    }
    if mentions(&["definite-assignment"]) && !options.relax_definite_assignment {
        lines.push("options.relax_definite_assignment = true".to_owned());
    }
    if mentions(&["unicode-char", "unicode char"]) {
        lines.push(format!("options.unicode_char = {}", options.unicode_char == Some(false)));
    }
    lines
}

/// A remark with its line in `text`.
pub(crate) fn sentence(text: &str, remark: &Remark) -> String {
    let message = &remark.diagnostic.message;
    match remark.diagnostic.location {
        Some(at) if at.file == 0 => {
            format!("Line {}: {message}", LineIndex::new(text).line(at.span.start) + 1)
        }
        _ => message.clone(),
    }
}
