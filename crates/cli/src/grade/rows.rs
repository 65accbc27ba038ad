//! A student's grades as rows, which every output is made from.

use laurel_course::{Course, Exercise, Grade, Mark, Remark};
use laurel_proxy::dafny::Checker;
use laurel_submissions::{Handed, Submission};
use serde::Serialize;

use crate::course::sentence;

/// The task of a row whose faults cost no task its points.
const REST_OF_THE_FILE: &str = "(rest of the file)";

pub(super) struct Graded {
    pub(super) submission: Submission,
    /// One for each exercise.
    pub(super) grades: Vec<Grade>,
    pub(super) rows: Vec<Row>,
}

/// The fields are the CSV's columns, so a new one goes last.
#[derive(Clone, Default, Serialize)]
pub(super) struct Row {
    pub(super) submission: String,
    pub(super) exercise: String,
    pub(super) task: String,
    pub(super) points: f64,
    pub(super) max_points: f64,
    pub(super) status: Status,
    /// Fit for the student to read.
    pub(super) reason: String,
    /// For the teacher alone, since it may quote the solution.
    pub(super) review: String,
    pub(super) hints_shown: Option<u32>,
    pub(super) dafny: String,
    pub(super) pending_points: f64,
    pub(super) file: String,
    pub(super) late: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Status {
    Pass,
    Fail,
    /// The points wait for the teacher.
    NeedsReview,
    /// Dafny never saw it.
    #[default]
    Refused,
    /// A file beside those that were graded.
    Ignored,
}

/// Points added up over some rows.
#[derive(Clone, Copy, Default)]
pub(super) struct Total {
    pub(super) earned: f64,
    pub(super) pending: f64,
    pub(super) most: f64,
}

impl Total {
    pub(super) fn of<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Self {
        // Rounding keeps 0.1 + 0.2 from being printed with seventeen digits.
        let add = |sum: f64, points: f64| ((sum + points) * 1e6).round() / 1e6;
        rows.into_iter().fold(Self::default(), |total, row| Self {
            earned: add(total.earned, row.points),
            pending: add(total.pending, row.pending_points),
            most: add(total.most, row.max_points),
        })
    }
}

/// The text to grade, or the reason that there is none. The limits come before any parsing.
pub(super) fn admitted<'a>(
    checker: &Checker,
    exercise: &Exercise,
    file: Option<&'a Handed>,
) -> Result<&'a str, String> {
    let text = text_of(file)?;
    let limits = &checker.config().limits;
    limits.admit(&exercise.files_with(text)).map_err(|refusal| refusal.to_string())?;
    Ok(text)
}

fn text_of(file: Option<&Handed>) -> Result<&str, &str> {
    file.ok_or("Nothing was handed in.")?.text.as_deref().map_err(String::as_str)
}

impl Graded {
    pub(super) fn new(course: &Course, submission: Submission, grades: Vec<Grade>) -> Self {
        let rows = rows(course, &submission, &grades);
        Self { submission, grades, rows }
    }

    pub(super) fn total(&self) -> Total {
        Total::of(&self.rows)
    }

    pub(super) fn is_late(&self) -> bool {
        self.rows.iter().any(|row| row.late)
    }

    /// Pending points come first, since the total is not final until they are settled.
    pub(super) fn status(&self) -> Status {
        let has = |status| self.rows.iter().any(|row| row.status == status);
        if has(Status::NeedsReview) {
            Status::NeedsReview
        } else if has(Status::Fail) || (has(Status::Refused) && has(Status::Pass)) {
            Status::Fail
        } else if has(Status::Refused) {
            Status::Refused
        } else {
            Status::Pass
        }
    }
}

pub(super) fn rows(course: &Course, submission: &Submission, grades: &[Grade]) -> Vec<Row> {
    let mut rows = Vec::new();
    for ((exercise, file), grade) in course.exercises.iter().zip(&submission.work).zip(grades) {
        rows.extend(of_exercise(&submission.label, exercise, file.as_ref(), grade));
    }
    for file in &submission.ignored {
        rows.push(Row {
            submission: submission.label.clone(),
            status: Status::Ignored,
            reason: format!("{} was not graded. {}", file.name, file.reason),
            file: file.name.clone(),
            ..Row::default()
        });
    }
    rows
}

/// A row for each task, and one more for any faults that cost no task its points.
fn of_exercise(
    student: &str,
    exercise: &Exercise,
    file: Option<&Handed>,
    grade: &Grade,
) -> Vec<Row> {
    let text = text_of(file).unwrap_or_default();
    let failed = Row {
        submission: student.to_owned(),
        exercise: exercise.starter.name.clone(),
        status: if grade.dafny.is_some() { Status::Fail } else { Status::Refused },
        hints_shown: file.and_then(|file| file.hints),
        dafny: grade.dafny.map(|version| version.to_string()).unwrap_or_default(),
        file: file.map(|file| file.name.clone()).unwrap_or_default(),
        late: file.is_some_and(|file| file.is_late),
        ..Row::default()
    };
    let listed =
        |indices: &[usize]| sentences(text, indices.iter().map(|&index| &grade.remarks[index]));
    let row = |mark: &Mark| {
        let (status, reason) = match mark.status() {
            laurel_course::Status::Pass => (Status::Pass, reliances(mark)),
            laurel_course::Status::Fail => (failed.status, listed(&mark.faults)),
            laurel_course::Status::NeedsReview | laurel_course::Status::MarkedLater => {
                (Status::NeedsReview, reliances(mark))
            }
        };
        Row {
            task: mark.task.clone(),
            points: mark.earned(),
            max_points: mark.points,
            pending_points: mark.pending(),
            status,
            reason,
            review: listed(&mark.reviews),
            ..failed.clone()
        }
    };
    let mut rows: Vec<Row> = grade.marks.iter().map(row).collect();
    let elsewhere = sentences(text, grade.other_faults());
    if !elsewhere.is_empty() {
        rows.push(Row { task: REST_OF_THE_FILE.to_owned(), reason: elsewhere, ..failed });
    }
    rows
}

fn sentences<'a>(text: &str, remarks: impl Iterator<Item = &'a Remark>) -> String {
    remarks.map(|remark| sentence(text, remark)).collect::<Vec<_>>().join("\n")
}

fn reliances(mark: &Mark) -> String {
    let lines =
        mark.leans_on.iter().map(|task| format!("It relies on `{task}`, which is not proved."));
    lines.collect::<Vec<_>>().join("\n")
}
