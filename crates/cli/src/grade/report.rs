//! The class as one web page. It has no script and loads nothing, and all text in it is escaped.

use std::collections::{BTreeMap, BTreeSet};

use laurel_course::{Course, Grade};
use laurel_syntax::LineIndex;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::rows::{Graded, Row, Status};
use super::summary::{points, standing};

/// How the class did on one task.
struct Difficulty<'a> {
    exercise: &'a str,
    task: &'a str,
    passed: usize,
    waiting: usize,
    /// The reason that cost most students the task, and how many.
    commonest: Option<(&'a str, usize)>,
}

pub(super) fn page(course: &Course, class: &[&Graded]) -> String {
    let title = format!("Marks for {}", course.title);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (title) }
                style { (PreEscaped(include_str!("report.css"))) }
            }
            body { main {
                h1 { (title) }
                p { (standing(class)) }
                p.muted { "This page is for staff. It holds every student's work, and its notes may quote the solution." }
                (to_review(class))
                (hard_tasks(course, class))
                (students(class))
                h2 { "Submissions" }
                @for (number, student) in class.iter().enumerate() { (submission(number, student)) }
            } }
        }
    };
    page.into_string()
}

fn to_review(class: &[&Graded]) -> Markup {
    let mut waiting = Vec::new();
    for (number, student) in class.iter().enumerate() {
        waiting.extend(
            student
                .rows
                .iter()
                .filter(|row| row.status == Status::NeedsReview)
                .map(|row| (number, row)),
        );
    }
    html! {
        @if !waiting.is_empty() {
            h2 { "To review" }
            table {
                thead { tr { th { "Submission" } th { "Task" } th { "Pending" } th { "What to read" } } }
                tbody { @for (number, row) in waiting { tr {
                    td { (link(number, &row.submission)) }
                    td { (task(&row.exercise, &row.task)) }
                    td.number { (row.pending_points) }
                    td.lines { (prose(&row.review)) }
                } } }
            }
        }
    }
}

fn hard_tasks(course: &Course, class: &[&Graded]) -> Markup {
    html! {
        h2 { "Tasks, hardest first" }
        table {
            thead { tr { th { "Task" } th { "Passed" } th { "Commonest reason for failing" } } }
            tbody { @for found in difficulties(course, class) { tr {
                td { (task(found.exercise, found.task)) }
                td.number {
                    meter max=(class.len()) value=(found.passed) aria-hidden="true" {}
                    (found.passed) " of " (class.len())
                    @if found.waiting > 0 { span.muted { ", " (found.waiting) " to review" } }
                }
                td { @if let Some((reason, count)) = found.commonest { (prose(reason)) span.muted { " (" (count) ")" } } }
            } } }
        }
    }
}

fn difficulties<'a>(course: &'a Course, class: &[&'a Graded]) -> Vec<Difficulty<'a>> {
    let mut all = Vec::new();
    for (index, exercise) in course.exercises.iter().enumerate() {
        for (task, name) in exercise.tasks.iter().map(|task| &task.name).enumerate() {
            let (mut passed, mut waiting) = (0, 0);
            let mut reasons = BTreeMap::<&str, usize>::new();
            for grade in class.iter().map(|student| &student.grades[index]) {
                let mark = &grade.marks[task];
                match mark.status() {
                    laurel_course::Status::Pass => passed += 1,
                    laurel_course::Status::Fail => {}
                    _ => waiting += 1,
                }
                if let Some(&fault) = mark.faults.first() {
                    *reasons.entry(&grade.remarks[fault].diagnostic.message).or_default() += 1;
                }
            }
            let commonest = reasons.into_iter().max_by_key(|(_, count)| *count);
            all.push(Difficulty {
                exercise: &exercise.starter.name,
                task: name,
                passed,
                waiting,
                commonest,
            });
        }
    }
    all.sort_by_key(|task| (task.passed + task.waiting, task.passed));
    all
}

fn students(class: &[&Graded]) -> Markup {
    html! {
        h2 { "Students" }
        table {
            thead { tr { th { "Submission" } th { "Points" } th { "Status" } } }
            tbody { @for (number, student) in class.iter().enumerate() { tr {
                td { (link(number, &student.submission.label)) }
                td.number { (points(student.total())) }
                td { (badge(student.status())) @if student.is_late() { " " span.badge { "Late" } } }
            } } }
        }
    }
}

fn submission(number: usize, student: &Graded) -> Markup {
    html! {
        section id={ "submission-" (number) } {
            h3 { (student.submission.label) " " span.muted { (points(student.total())) } }
            table {
                thead { tr { th { "Task" } th { "Points" } th { "Status" } th { "Why" } } }
                tbody { @for row in &student.rows { (verdict(row)) } }
            }
            @for (file, grade) in student.submission.work.iter().zip(&student.grades) {
                @if let Some(file) = file {
                    @if let Ok(text) = &file.text {
                        details open[!grade.passes()] {
                            summary {
                                code { (file.name) }
                                @if let Some(hints) = file.hints { span.muted { " Hints shown: " (hints) } }
                            }
                            (source(text, grade))
                        }
                    }
                }
            }
        }
    }
}

fn verdict(row: &Row) -> Markup {
    html! { tr {
        td { (task(&row.exercise, &row.task)) }
        td.number { @if row.max_points > 0.0 { (row.points) " of " (row.max_points) } }
        td { (badge(row.status)) }
        td.lines { (prose(format!("{}\n{}", row.reason, row.review).trim())) }
    } }
}

/// The text with its lines numbered, and those that a remark is about marked.
fn source(text: &str, grade: &Grade) -> Markup {
    let index = LineIndex::new(text);
    let places = grade.remarks.iter().filter_map(|remark| remark.diagnostic.location);
    let marked: BTreeSet<usize> =
        places.filter(|at| at.file == 0).map(|at| index.line(at.span.start)).collect();
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    html! { pre { @for (number, line) in text.lines().enumerate() {
        span.marked[marked.contains(&number)] { (line) "\n" }
    } } }
}

fn link(number: usize, label: &str) -> Markup {
    html! { a href={ "#submission-" (number) } { (label) } }
}

fn task(exercise: &str, task: &str) -> Markup {
    html! { code { (task) } " " span.muted { (exercise) } }
}

fn badge(status: Status) -> Markup {
    let (class, label) = match status {
        Status::Pass => ("pass", "Pass"),
        Status::Fail => ("fail", "Fail"),
        Status::NeedsReview => ("review", "Needs review"),
        Status::Refused => ("fail", "Refused"),
        Status::Ignored => ("ignored", "Ignored"),
    };
    html! { span.badge.(class) { (label) } }
}

/// A sentence in which `backticks` mark code.
fn prose(text: &str) -> Markup {
    html! { @for (index, part) in text.split('`').enumerate() {
        @if index % 2 == 1 { code { (part) } } @else { (part) }
    } }
}
