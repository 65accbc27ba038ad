//! Grading in Gradescope's container, which is killed when its time or memory runs out.
//!
//! So tasks are marked one at a time, each within its share of the time, and `results.json` is
//! whole after each of them.

use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use laurel_course::{Course, Grade, Grading};
use laurel_proxy::dafny::Checker;
use laurel_submissions::Submission;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout};

use super::rows::{self, Graded, Row, Status, Total, admitted};
use crate::course::Share;

/// For Laurel itself, Gradescope's harness, and what a solver takes between two measurements.
const RESERVED_MEGABYTES: u32 = 168;

/// On a long sheet an equal share could be too short for any task at all.
const LEAST_SHARE: Duration = Duration::from_secs(20);

pub(super) struct Container {
    deadline: Instant,
    megabytes: u32,
}

impl Container {
    /// A tenth of the time is left for starting the container and collecting the results.
    pub(super) fn new(time: Duration, megabytes: u32) -> Self {
        Self { deadline: Instant::now() + time.mul_f64(0.9), megabytes }
    }

    pub(super) fn share(&self, jobs: Option<NonZeroUsize>) -> Share {
        let jobs = jobs.unwrap_or(NonZeroUsize::MIN);
        let bytes = ((self.megabytes - RESERVED_MEGABYTES) as usize) << 20;
        Share { jobs: Some(jobs), memory_bytes: Some(bytes / jobs) }
    }

    pub(super) async fn grade(
        &self,
        checker: &Checker,
        course: &Course,
        submission: Submission,
        out: Option<&Path>,
    ) -> Result<Graded> {
        let mut grades = Vec::new();
        let mut gradings = Vec::new();
        let mut waiting = Vec::new();
        for (index, (exercise, file)) in course.exercises.iter().zip(&submission.work).enumerate() {
            match admitted(checker, exercise, file.as_ref()) {
                Ok(text) => {
                    let grading = Grading::new(exercise, text);
                    grades.push(grading.grade());
                    waiting.extend(
                        (0..exercise.tasks.len()).map(|task| (index, gradings.len(), task)),
                    );
                    gradings.push(grading);
                }
                Err(reason) => grades.push(Grade::refused(exercise, &reason)),
            }
        }
        let save = |grades: &[Grade]| match out {
            Some(path) => {
                laurel_project::write(path, results(&rows::rows(course, &submission, grades))?)
            }
            None => Ok(()),
        };
        save(&grades)?;

        // A task that runs past its share goes to the next round, which has the time that others left.
        while !waiting.is_empty() && Instant::now() < self.deadline {
            let round = std::mem::take(&mut waiting);
            for (done, &(exercise, grading, task)) in round.iter().enumerate() {
                let time_left = self.deadline.saturating_duration_since(Instant::now());
                let equal_share = time_left.div_f64((round.len() - done) as f64);
                let share = equal_share.max(LEAST_SHARE.min(time_left / 4));
                match timeout(share, gradings[grading].mark(checker, task)).await {
                    Ok(marked) => marked?,
                    Err(_) => waiting.push((exercise, grading, task)),
                }
                grades[exercise] = gradings[grading].grade();
                save(&grades)?;
            }
        }
        drop(gradings);
        Ok(Graded::new(course, submission, grades))
    }
}

pub(super) fn results(rows: &[Row]) -> Result<Vec<u8>> {
    let mut tests: Vec<Value> = rows.iter().map(test).collect();
    for row in rows.iter().filter(|row| !row.review.is_empty()) {
        // A hidden test that is worth nothing does not hide the total from the student.
        tests.push(json!({
            "name": format!("To review: {}", name(row)),
            "name_format": "text",
            "score": 0.0,
            "max_score": 0.0,
            "output": row.review,
            "output_format": "text",
            "visibility": "hidden",
        }));
    }
    let total = Total::of(rows);
    let mut results = json!({
        "score": total.earned,
        "tests": tests,
        "stdout_visibility": "hidden",
        "extra_data": { "pending_points": total.pending },
    });
    if total.pending > 0.0 {
        results["output"] = json!(format!("Points that wait for your teacher: {}.", total.pending));
        results["output_format"] = json!("text");
    }
    Ok((serde_json::to_string_pretty(&results)? + "\n").into_bytes())
}

fn name(row: &Row) -> String {
    if row.task.is_empty() {
        "Other files".to_owned()
    } else {
        format!("{}: {}", row.exercise, row.task)
    }
}

fn test(row: &Row) -> Value {
    let mut test = json!({
        "name": name(row),
        "name_format": "text",
        "score": row.points,
        "max_score": row.max_points,
        "output": row.reason,
        "output_format": "text",
        "extra_data": { "status": row.status, "pending_points": row.pending_points },
    });
    match row.status {
        Status::Pass | Status::Ignored => test["status"] = json!("passed"),
        Status::Fail | Status::Refused => test["status"] = json!("failed"),
        // Gradescope knows no third status.
        Status::NeedsReview => {
            let output = format!(
                "Your teacher will mark this task. Its points are pending.\n{}",
                row.reason
            );
            test["output"] = json!(output.trim_end());
        }
    }
    test
}
