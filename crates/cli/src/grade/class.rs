//! Grades a class on all cores, and saves each result as it comes.

use anyhow::Result;
use futures_util::{StreamExt, stream};
use laurel_course::{Course, Exercise, Grade};
use laurel_proxy::dafny::Checker;
use laurel_submissions::{Handed, Submission};

use super::journal::Journal;
use super::outputs::Outputs;
use super::rows::{Graded, admitted};
use super::summary;

/// Fills `graded`, which has a place for each submission, so that it outlives a run that is stopped.
pub(super) async fn grade(
    checker: &Checker,
    course: &Course,
    submissions: Vec<Submission>,
    outputs: &Outputs,
    graded: &mut Vec<Option<Graded>>,
) -> Result<()> {
    let (students, exercises) = (submissions.len(), course.exercises.len());
    let workers = checker.config().workers;
    let journal = &Journal::open(outputs.journal(), checker.version());
    if journal.has_earlier_grades() {
        eprintln!("Going on from a run that was stopped.");
    }
    if students > 1 {
        eprintln!("Grading {students} submissions, {workers} at a time.");
    }

    let files =
        (0..students).flat_map(|student| (0..exercises).map(move |exercise| (student, exercise)));
    let checks = files.map(async |(student, exercise)| {
        let file = submissions[student].work[exercise].as_ref();
        (student, exercise, grade_file(checker, journal, &course.exercises[exercise], file).await)
    });
    // In any order, so that one slow proof does not leave the other cores idle.
    let mut checks = stream::iter(checks).buffer_unordered(workers);

    graded.resize_with(students, || None);
    let mut grades = vec![vec![None; exercises]; students];
    let mut has_warned = false;
    while let Some((student, exercise, grade)) = checks.next().await {
        grades[student][exercise] = Some(grade?);
        if grades[student].iter().any(Option::is_none) {
            continue;
        }
        let own = grades[student].drain(..).flatten().collect();
        let result = Graded::new(course, submissions[student].clone(), own);
        let number = graded.iter().flatten().count() + 1;
        summary::of_student(&format!("[{number}/{students}] "), &result);
        graded[student] = Some(result);

        let finished: Vec<&Graded> = graded.iter().flatten().collect();
        if let Err(error) = outputs.save_partial(&finished)
            && !has_warned
        {
            eprintln!("note: {error:#}. Grading goes on.");
            has_warned = true;
        }
    }
    Ok(())
}

async fn grade_file(
    checker: &Checker,
    journal: &Journal,
    exercise: &Exercise,
    file: Option<&Handed>,
) -> Result<Grade> {
    let text = match admitted(checker, exercise, file) {
        Ok(text) => text,
        Err(reason) => return Ok(Grade::refused(exercise, &reason)),
    };
    let key = journal.key(exercise, text);
    if let Some(grade) = journal.earlier(&key) {
        return Ok(grade.clone());
    }
    let grade = laurel_course::grade(checker, exercise, text).await?;
    // On a full disk this costs only a second check, and saving the rows reports the disk.
    journal.record(&key, &grade).ok();
    Ok(grade)
}
