//! Grades as rows, and rows as a spreadsheet or as Gradescope's results.

use anyhow::Result;
use laurel_course::{Exercise, Grade, Remark};
use laurel_syntax::LineIndex;
use serde::Serialize;
use serde_json::json;

use super::submissions::{Handed, is_named};
use crate::fix::terminal::plain;

#[derive(Clone, Default, Serialize)]
pub(super) struct Row {
    pub(super) submission: String,
    pub(super) exercise: String,
    pub(super) task: String,
    pub(super) points: f64,
    pub(super) max_points: f64,
    pub(super) status: Status,
    pub(super) reason: String,
    /// What the teacher should read.
    pub(super) review: String,
    hints_shown: Option<u32>,
    dafny: String,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Status {
    Pass,
    Fail,
    /// Dafny never saw it.
    #[default]
    Refused,
    /// A file beside those that were graded.
    Ignored,
}

impl Row {
    /// Adds a line for the teacher to read.
    pub(super) fn note(&mut self, line: &str) {
        self.review += if self.review.is_empty() { "" } else { "\n" };
        self.review += line;
    }
}

/// A remark with its line in `text`.
pub(crate) fn sentence(text: &str, remark: &Remark) -> String {
    let at = remark.diagnostic.location.filter(|at| at.file == 0);
    let line = at.map(|at| format!("Line {}: ", LineIndex::new(text).line(at.span.start) + 1));
    format!("{}{}", line.unwrap_or_default(), remark.diagnostic.message)
}

/// A row for each task, and one more for any faults that cost no task its points.
pub(super) fn of_grade(
    student: &str,
    exercise: &Exercise,
    file: Option<&Handed>,
    grade: &Grade,
    expects_name: bool,
) -> Vec<Row> {
    let text = file.and_then(|it| it.text.as_deref().ok()).unwrap_or_default();
    let say = |remarks: &mut dyn Iterator<Item = &Remark>| {
        remarks.map(|it| sentence(text, it)).collect::<Vec<_>>().join("\n")
    };
    let failed = if grade.dafny.is_some() { Status::Fail } else { Status::Refused };
    let common = Row {
        submission: student.to_owned(),
        exercise: exercise.starter.name.clone(),
        status: failed,
        hints_shown: file.and_then(|it| it.hints),
        dafny: grade.dafny.map(|it| it.to_string()).unwrap_or_default(),
        ..Row::default()
    };
    let mut rows = Vec::new();
    for mark in &grade.marks {
        let leans_on =
            mark.leans_on.iter().map(|it| format!("It relies on `{it}`, which is not proved."));
        rows.push(Row {
            task: mark.task.clone(),
            points: mark.earned(),
            max_points: mark.points,
            status: if mark.passes() { Status::Pass } else { failed },
            reason: match mark.passes() {
                true => leans_on.collect::<Vec<_>>().join("\n"),
                false => say(&mut mark.faults.iter().map(|&index| &grade.remarks[index])),
            },
            ..common.clone()
        });
    }
    let elsewhere = say(&mut grade.other_faults());
    if !elsewhere.is_empty() {
        rows.push(Row { task: "(rest of the file)".into(), reason: elsewhere, ..common });
    }
    let misnamed = file.filter(|it| expects_name && !is_named(exercise, &it.name));
    let misnamed = misnamed.map(|it| (None, format!("It was handed in as {}.", it.name)));
    let notes = grade.remarks.iter().filter(|it| !it.is_fault());
    for (member, note) in
        misnamed.into_iter().chain(notes.map(|it| (it.member.as_ref(), sentence(text, it))))
    {
        let row = rows.iter().position(|row| Some(&row.task) == member).unwrap_or(0);
        rows[row].note(&note);
    }
    rows
}

pub(super) fn of_stray(student: &str, file: &Handed) -> Row {
    let why = file
        .text
        .as_ref()
        .err()
        .map_or("It is no exercise's file, or another was graded in its place.", |it| it);
    Row {
        submission: student.to_owned(),
        status: Status::Ignored,
        reason: format!("{} was not graded. {why}", file.name),
        ..Row::default()
    }
}

pub(super) fn csv(rows: &[Row]) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for mut row in rows.iter().cloned() {
        let Row { submission, exercise, task, reason, review, .. } = &mut row;
        for cell in [submission, exercise, task, reason, review] {
            *cell = inert(cell);
        }
        writer.serialize(row)?;
    }
    Ok(writer.into_inner()?)
}

/// A cell that no spreadsheet takes for a formula, even one that splits at `;` or at line breaks.
fn inert(cell: &str) -> String {
    let cell = plain(cell).replace(['\n', '\t'], " ");
    let guard = |part: &str| {
        let is_formula = part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']);
        format!("{}{part}", if is_formula { "'" } else { "" })
    };
    cell.split_inclusive(';').map(guard).collect()
}

pub(super) fn gradescope(rows: &[Row]) -> Result<Vec<u8>> {
    let test = |row: &Row| {
        let name = if row.task.is_empty() {
            "Other files".to_owned()
        } else {
            format!("{}: {}", row.exercise, row.task)
        };
        json!({
            "name": name,
            "score": row.points,
            "max_score": row.max_points,
            "status": if matches!(row.status, Status::Pass | Status::Ignored) { "passed" } else { "failed" },
            "output": format!("{}\n{}", row.reason, row.review).trim(),
            "output_format": "text",
        })
    };
    let score = rows.iter().fold(0.0, |sum, row| sum + row.points);
    let results = json!({ "score": score, "tests": rows.iter().map(test).collect::<Vec<_>>() });
    Ok((serde_json::to_string_pretty(&results)? + "\n").into_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_part_of_a_cell_is_a_formula() {
        assert_eq!(inert("=HYPERLINK(1)"), "'=HYPERLINK(1)");
        assert_eq!(inert("\t@a;-b\r\n+c"), "' @a;'-b +c");
        assert_eq!(inert("é - 1"), "é - 1");
    }
}
