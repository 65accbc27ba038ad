//! What the teacher reads on the terminal.

use std::collections::HashSet;

use laurel_terminal::plain;

use super::rows::{Graded, Status, Total};

/// One student's total, and each reason once.
pub(super) fn of_student(prefix: &str, student: &Graded) {
    let late = if student.is_late() { " (late)" } else { "" };
    let label = plain(&student.submission.label).replace('\n', " ");
    eprintln!("{prefix}{label}: {}{late}", points(student.total()));
    let mut told = HashSet::new();
    for row in &student.rows {
        let reasons = row.reason.lines().map(|line| ("", line));
        for (kind, line) in reasons.chain(row.review.lines().map(|line| ("to read: ", line))) {
            let line = format!("  {kind}{}", format!("{} {line}", row.exercise).trim_start());
            if told.insert(line.clone()) {
                eprintln!("{}", plain(&line));
            }
        }
    }
}

pub(super) fn of_class(class: &[&Graded]) {
    eprintln!("{}", standing(class));
}

/// How many submissions have each status, and how much waits for the teacher.
pub(super) fn standing(class: &[&Graded]) -> String {
    let count = |status| class.iter().filter(|student| student.status() == status).count();
    let [passed, failed, refused, waiting] =
        [Status::Pass, Status::Fail, Status::Refused, Status::NeedsReview].map(count);
    let mut text = format!(
        "Submissions: {}. Pass: {passed}. Fail: {failed}. Refused: {refused}. Need review: {waiting}.",
        class.len()
    );
    if waiting > 0 {
        let rows = || class.iter().flat_map(|student| &student.rows);
        let tasks = rows().filter(|row| row.status == Status::NeedsReview).count();
        text += &format!(" Tasks to read: {tasks}. Points pending: {}.", Total::of(rows()).pending);
    }
    text
}

pub(super) fn points(Total { earned, pending, most }: Total) -> String {
    if pending > 0.0 {
        format!("{earned} of {most}, with {pending} pending")
    } else {
        format!("{earned} of {most}")
    }
}
