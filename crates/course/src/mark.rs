//! A submission's points, as plain data.

use laurel_core::verify::DafnyVersion;
use serde::{Deserialize, Serialize};

use crate::exercise::{Exercise, Task};
use crate::remark::Remark;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grade {
    /// One for each of the exercise's tasks.
    pub marks: Vec<Mark>,
    pub remarks: Vec<Remark>,
    /// It is the starter, and so earns nothing whatever Dafny says.
    pub untouched: bool,
    /// `None` if it never came to Dafny.
    pub dafny: Option<DafnyVersion>,
    /// The members that Dafny tried and could not prove.
    pub unproved: Vec<String>,
    /// The tasks that would pass, were the file not the starter.
    pub(crate) free: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub task: String,
    pub points: f64,
    /// What costs the task its points, as indices into the remarks.
    pub faults: Vec<usize>,
    /// What the teacher must read to give them, likewise. It is empty if there is a fault.
    pub reviews: Vec<usize>,
    /// What has to wait for the solution, likewise. Only the page is without it.
    pub deferred: Vec<usize>,
    /// The other tasks that it relies on, and that are not done. They cost it nothing.
    pub leans_on: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Pass,
    Fail,
    /// Only a person can decide, so its points are pending.
    NeedsReview,
    /// It takes the solution to decide, which the page was not given.
    MarkedLater,
}

impl Mark {
    pub(crate) fn clean(task: &Task) -> Self {
        let (faults, reviews, deferred, leans_on) = Default::default();
        Self { task: task.name.clone(), points: task.points, faults, reviews, deferred, leans_on }
    }

    pub(crate) fn add_fault(&mut self, remark: usize) {
        self.faults.push(remark);
        self.reviews.clear();
        self.deferred.clear();
    }

    pub fn status(&self) -> Status {
        if !self.faults.is_empty() {
            Status::Fail
        } else if !self.reviews.is_empty() {
            Status::NeedsReview
        } else if !self.deferred.is_empty() {
            Status::MarkedLater
        } else {
            Status::Pass
        }
    }

    pub fn passes(&self) -> bool {
        self.status() == Status::Pass
    }

    pub fn earned(&self) -> f64 {
        if self.passes() { self.points } else { 0.0 }
    }

    /// The points that are neither given nor lost yet.
    pub fn pending(&self) -> f64 {
        if matches!(self.status(), Status::Pass | Status::Fail) { 0.0 } else { self.points }
    }
}

impl Grade {
    /// No points for any task, for one reason.
    pub fn refused(exercise: &Exercise, reason: &str) -> Self {
        let failed = |task| Mark { faults: vec![0], ..Mark::clean(task) };
        Self {
            marks: exercise.tasks.iter().map(failed).collect(),
            remarks: vec![Remark::fault(None, None, reason)],
            untouched: false,
            dafny: None,
            unproved: Vec::new(),
            free: Vec::new(),
        }
    }

    /// Whether every task passes, and there is no fault even in a helper that no task uses.
    pub fn passes(&self) -> bool {
        self.marks.iter().all(Mark::passes) && !self.remarks.iter().any(Remark::is_fault)
    }

    pub fn earned(&self) -> f64 {
        self.marks.iter().fold(0.0, |sum, mark| sum + mark.earned())
    }

    pub fn pending(&self) -> f64 {
        self.marks.iter().fold(0.0, |sum, mark| sum + mark.pending())
    }

    /// The first member that Dafny fails on, of those that a task depends on.
    pub fn member_to_repair(&self, task: usize) -> Option<&str> {
        let faults = self.marks[task].faults.iter();
        let mut members = faults.filter_map(|&fault| self.remarks[fault].member.as_ref());
        members.find(|member| self.unproved.contains(member)).map(String::as_str)
    }

    /// The faults that cost no task its points.
    pub fn other_faults(&self) -> impl Iterator<Item = &Remark> {
        let is_charged = |index| self.marks.iter().any(|mark| mark.faults.contains(&index));
        let uncharged = (0..self.remarks.len()).filter(move |&index| !is_charged(index));
        uncharged.map(|index| &self.remarks[index]).filter(|remark| remark.is_fault())
    }

    /// The tasks in which nothing is wrong, but that the file is the starter.
    pub fn free_tasks(&self) -> impl Iterator<Item = &str> {
        self.free.iter().map(String::as_str)
    }
}
