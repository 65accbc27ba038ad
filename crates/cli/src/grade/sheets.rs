//! The two spreadsheets: a row for each task, and a row for each student.

use anyhow::Result;
use laurel_course::Course;
use laurel_terminal::plain;

use super::rows::{Graded, Row, Total};

pub(super) fn tasks(class: &[&Graded]) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for mut row in class.iter().flat_map(|student| &student.rows).cloned() {
        let Row { submission, exercise, task, reason, review, file, .. } = &mut row;
        for cell in [submission, exercise, task, reason, review, file] {
            *cell = inert(cell);
        }
        writer.serialize(row)?;
    }
    Ok(writer.into_inner()?)
}

/// Each member of a group gets a row. The points for each exercise come last.
pub(super) fn totals(course: &Course, class: &[&Graded]) -> Result<Vec<u8>> {
    const COLUMNS: [&str; 8] =
        ["submission", "student", "id", "points", "pending_points", "max_points", "status", "late"];
    let exercises = || course.exercises.iter().map(|exercise| &exercise.starter.name);
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    writer.serialize((COLUMNS, exercises().map(|name| inert(name)).collect::<Vec<_>>()))?;
    for student in class {
        let earned_in = |name: &String| {
            Total::of(student.rows.iter().filter(|row| row.exercise == *name)).earned
        };
        let by_exercise: Vec<f64> = exercises().map(earned_in).collect();
        let Total { earned, pending, most } = student.total();
        for person in &student.submission.people {
            let names =
                [&student.submission.label, &person.name, &person.id].map(|cell| inert(cell));
            writer.serialize((
                names,
                earned,
                pending,
                most,
                student.status(),
                student.is_late(),
                &by_exercise,
            ))?;
        }
    }
    Ok(writer.into_inner()?)
}

/// A cell that no spreadsheet takes for a formula, even one that splits at `;` or at line breaks.
fn inert(cell: &str) -> String {
    let cell = plain(cell).replace(['\n', '\t'], " ");
    let guard = |part: &str| {
        let start = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        // Excel's East Asian editions start a formula with the full-width signs too.
        let is_formula = start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        format!("{}{part}", if is_formula { "'" } else { "" })
    };
    cell.split_inclusive(';').map(guard).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_part_of_a_cell_is_a_formula() {
        assert_eq!(inert("=HYPERLINK(1)"), "'=HYPERLINK(1)");
        assert_eq!(inert("\t@a;-b\r\n+c"), "' @a;'-b +c");
        assert_eq!(inert("\u{a0}＝1"), "'\u{a0}＝1");
        assert_eq!(inert("é - 1"), "é - 1");
    }
}
