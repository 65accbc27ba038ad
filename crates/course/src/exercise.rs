//! A course and its exercises, as plain data.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use laurel_core::trust::Evidence;
use laurel_core::verify::{
    Budget, DafnyVersion, Options, Priority, Query, Report, Scope, Verifier, VerifierError,
};
use laurel_syntax::{Program, Snapshot, SourceFile};
use serde::{Deserialize, Serialize};

use crate::template::Template;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Course {
    /// What students' progress is kept under.
    pub id: String,
    pub title: String,
    /// No hint, repair or solution is served.
    pub assessed: bool,
    pub exercises: Vec<Exercise>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exercise {
    pub title: String,
    /// The file that the student is given. Its name identifies the exercise.
    pub starter: SourceFile,
    /// What the starter includes. These are taken on trust, and never come from the student.
    pub libraries: Vec<SourceFile>,
    pub solution: Option<String>,
    pub tasks: Vec<Task>,
    pub settings: Settings,
    pub(crate) template: Template,
    #[serde(skip)]
    pub(crate) vacuous_in_solution: Memo,
}

/// A declaration of the starter that earns points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Task {
    /// The qualified name.
    pub name: String,
    pub points: f64,
    /// The teacher's own words, for when the search finds nothing.
    pub hints: Vec<String>,
    /// Any true contract or definition earns the points, whatever the solution's is.
    pub any_contract: bool,
}

impl Task {
    pub fn new(name: impl Into<String>, points: f64) -> Self {
        Self { name: name.into(), points, hints: Vec::new(), any_contract: false }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    pub may_change: Vec<Freedom>,
    /// The last rung of the ladder of hints that is offered.
    pub ladder: Rung,
    pub dafny: Option<DafnyVersion>,
    pub options: Options,
    pub budget: Budget,
}

/// A kind of change that is allowed anywhere in the starter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Freedom {
    /// Assertions, invariants, `decreases` clauses, calls of lemmas and the like.
    Proofs,
    /// The bodies that the starter leaves out or leaves empty.
    Bodies,
    /// New declarations.
    Helpers,
    /// The statements of methods, other than the teacher's assertions.
    Code,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rung {
    None,
    Where,
    Why,
    Example,
    Answer,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            may_change: vec![Freedom::Proofs, Freedom::Bodies, Freedom::Helpers],
            ladder: Rung::Answer,
            dafny: None,
            options: Options::default(),
            // The count of resources should end a search first, since it is the same on any machine.
            budget: Budget { resources: Some(20_000_000), seconds: Some(30), ..Budget::default() },
        }
    }
}

impl Course {
    /// The course without anything that its ladders do not lead to.
    #[must_use]
    pub fn for_students(mut self) -> Self {
        for exercise in &mut self.exercises {
            if self.assessed {
                exercise.settings.ladder = Rung::None;
            }
            if exercise.settings.ladder < Rung::Answer {
                exercise.solution = None;
            }
            if exercise.settings.ladder == Rung::None {
                exercise.tasks.iter_mut().for_each(|task| task.hints.clear());
            }
        }
        self
    }
}

impl Exercise {
    pub fn points(&self) -> f64 {
        self.tasks.iter().map(|task| task.points).sum()
    }

    /// The program in which `text` stands for the starter. It is the first file.
    pub fn files_with(&self, text: &str) -> Vec<SourceFile> {
        let own = SourceFile::new(&self.starter.name, text);
        [own].into_iter().chain(self.libraries.iter().cloned()).collect()
    }

    /// The teacher's text for a task, after that of the helpers which it needs.
    pub(crate) fn solution_of(&self, task: &str) -> Option<String> {
        let text = self.solution.as_deref()?;
        let (solution, starter) = (self.snapshot(text), self.snapshot(&self.template.text));
        let id = solution.find(task)?;
        let span = solution[id].item.span;
        let helpers = solution.uses().all(id).into_iter().filter(|&used| {
            starter.find(&solution[used].name).is_none() && !span.covers(solution[used].item.span)
        });
        let parts: Vec<&str> =
            helpers.chain([id]).map(|part| &text[solution[part].item.span]).collect();
        Some(parts.join("\n\n"))
    }

    /// The task that a declaration is, or is a part of.
    pub(crate) fn task_of(&self, member: &str) -> Option<&Task> {
        let is_whole_file = |task: &Task| task.name == self.starter.name;
        self.tasks.iter().find(|task| is_within(member, &task.name) || is_whole_file(task))
    }

    /// Whether there is a solution, which this copy of the exercise has not been given.
    pub(crate) fn is_withheld(&self) -> bool {
        self.template.is_solved && self.solution.is_none()
    }

    pub(crate) fn snapshot(&self, text: &str) -> Snapshot {
        Snapshot::new(self.files_with(text))
    }

    /// An assessed course serves no other priority.
    pub(crate) fn evidence(&self, snapshot: &Snapshot) -> Evidence {
        Evidence::new(snapshot, &self.settings.options, Priority::Interactive)
    }

    /// Adds Dafny's verdicts on `members`, under the exercise's own limits, to the evidence.
    pub(crate) async fn check(
        &self,
        verifier: &impl Verifier,
        evidence: &mut Evidence,
        members: &[String],
    ) -> Result<Report, VerifierError> {
        let query = Query {
            files: evidence.snapshot().sources().to_vec(),
            scope: Scope::Members(members.to_vec()),
            options: self.settings.options.clone(),
            budget: self.settings.budget,
            priority: Priority::Interactive,
        };
        let report = verifier.check(&query, &mut |_| {}).await?;
        evidence.note(&query.scope, &report);
        Ok(report)
    }
}

/// Whether `member` is `owner`, or is declared in it.
pub(crate) fn is_within(member: &str, owner: &str) -> bool {
    member.strip_prefix(owner).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// A declaration, its members, and everything that they may use.
pub(crate) fn reach<'a>(program: &'a Program, name: &str) -> BTreeSet<&'a str> {
    let own = program.decls().filter(|(_, decl)| is_within(&decl.name, name));
    let all = own.flat_map(|(id, _)| program.uses().all(id).into_iter().chain([id]));
    all.map(|id| program[id].name.as_str()).collect()
}

/// Answers about the solution, by member, which the gradings of a class share. They are no part of
/// the exercise's value.
#[derive(Clone, Debug, Default)]
pub(crate) struct Memo(Arc<Mutex<BTreeMap<String, bool>>>);

impl Memo {
    pub(crate) fn get(&self, member: &str) -> Option<bool> {
        self.0.lock().ok()?.get(member).copied()
    }

    pub(crate) fn insert(&self, member: &str, answer: bool) {
        if let Ok(mut answers) = self.0.lock() {
            answers.insert(member.to_owned(), answer);
        }
    }
}

impl PartialEq for Memo {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
