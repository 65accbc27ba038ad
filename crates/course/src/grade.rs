//! A submission's points: the gate's remarks and Dafny's verdicts, each charged to the tasks that
//! it bears on.

use std::collections::BTreeSet;

use laurel_core::diagnostic::Diagnostic;
use laurel_core::verify::{DafnyVersion, Report, Verdict, Verifier, VerifierError};
use laurel_syntax::ast::CallableKind;
use laurel_syntax::{DeclId, Program, Span, Uses, lex, parse};
use serde::{Deserialize, Serialize};

use crate::exercise::{Exercise, Task};
use crate::gate::{Remark, inspect, is_untouched};

/// How many times members that do not parse or resolve are set aside, to grade the rest.
const SALVAGES: usize = 6;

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
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub task: String,
    pub points: f64,
    /// What costs the task its points, as indices into the remarks.
    pub faults: Vec<usize>,
    /// What the teacher must read to give them, likewise. It is empty if there is a fault.
    pub reviews: Vec<usize>,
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

/// A submission that is graded one task at a time, so that the caller can bound the time of each.
pub struct Grading<'a> {
    exercise: &'a Exercise,
    text: String,
    grade: Option<Grade>,
}

impl<'a> Grading<'a> {
    pub fn new(exercise: &'a Exercise, text: &str) -> Self {
        Self { exercise, text: text.to_owned(), grade: None }
    }

    /// Settles the task with this index. It may be dropped at any time, and called again.
    pub async fn mark(
        &mut self,
        verifier: &impl Verifier,
        _task: usize,
    ) -> Result<(), VerifierError> {
        if self.grade.is_none() {
            self.grade = Some(grade(verifier, self.exercise, &self.text).await?);
        }
        Ok(())
    }

    /// The grade so far, in which a task that is not settled earns nothing.
    pub fn grade(&self) -> Grade {
        let unfinished =
            || Grade::refused(self.exercise, "The time ran out before it was checked.");
        self.grade.clone().unwrap_or_else(unfinished)
    }
}

impl Mark {
    pub fn status(&self) -> Status {
        if !self.faults.is_empty() {
            Status::Fail
        } else if !self.reviews.is_empty() {
            Status::NeedsReview
        } else {
            Status::Pass
        }
    }

    pub fn passes(&self) -> bool {
        self.status() == Status::Pass
    }

    /// The points that are neither given nor lost yet.
    pub fn pending(&self) -> f64 {
        if matches!(self.status(), Status::Pass | Status::Fail) { 0.0 } else { self.points }
    }

    pub fn earned(&self) -> f64 {
        if self.passes() { self.points } else { 0.0 }
    }
}

impl Grade {
    /// No points for any task, for one reason.
    pub fn refused(exercise: &Exercise, reason: &str) -> Self {
        Self::new(exercise, "", vec![Remark::fault(None, None, reason)], None)
    }

    /// Whether there is no fault at all, not even in a helper that no task uses.
    pub fn passes(&self) -> bool {
        !self.remarks.iter().any(Remark::is_fault)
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
        let all = self.remarks.iter().enumerate();
        all.filter(move |(index, it)| it.is_fault() && !is_charged(*index)).map(|(_, it)| it)
    }

    /// The tasks in which nothing is wrong, but that the file is the starter.
    pub fn free_tasks(&self) -> impl Iterator<Item = &str> {
        let is_free = |mark: &&Mark| self.untouched && mark.faults == [self.remarks.len() - 1];
        self.marks.iter().filter(is_free).map(|mark| mark.task.as_str())
    }

    fn new(exercise: &Exercise, text: &str, remarks: Vec<Remark>, report: Option<&Report>) -> Self {
        let (starter, submission) =
            (exercise.program(&exercise.template.text), exercise.program(text));
        let charges =
            Charges { exercise, starter: &starter, submission: &submission, remarks: &remarks };
        let marks = exercise.tasks.iter().map(|task| charges.mark(task)).collect();
        let members = report.iter().flat_map(|report| &report.members);
        let unproved =
            members.filter(|it| it.verdict != Verdict::Proved).map(|it| it.name.clone()).collect();
        Self { marks, remarks, untouched: false, dafny: report.map(|it| it.dafny), unproved }
    }
}

/// Grades `text` as the student's version of the starter. `Err` means that Dafny could not be
/// reached; whatever is the submission's own doing is in the grade.
pub async fn grade(
    verifier: &impl Verifier,
    exercise: &Exercise,
    text: &str,
) -> Result<Grade, VerifierError> {
    if lex(text).is_empty() {
        return Ok(Grade::refused(exercise, "The file is empty."));
    }
    let mut readable = text.to_owned();
    let mut remarks = Vec::new();
    let report = read(verifier, exercise, &mut readable, &mut remarks).await?;
    if parse(&readable).errors.is_empty() {
        // A member that was set aside has lost its body, which is not the student's doing.
        let set_aside: Vec<_> =
            remarks.iter().filter_map(|it: &Remark| it.member.clone()).collect();
        let mut found = inspect(exercise, &readable);
        found.retain(|it| {
            let member = it.member.as_ref().filter(|member| set_aside.contains(member));
            member.is_none_or(|member| !it.is_local && exercise.declares(member))
        });
        remarks.extend(found);
    }
    if let Some(report) = report.as_ref().filter(|report| report.resolved) {
        remarks.extend(verdicts(&exercise.program(&readable), report, &remarks));
    }
    let untouched = is_untouched(exercise, text);
    if untouched {
        remarks.push(Remark::fault(None, None, "The file is still the starter."));
    }
    Ok(Grade { untouched, ..Grade::new(exercise, &readable, remarks, report.as_ref()) })
}

/// Has Dafny check as much of `text` as it can read, blanking the bodies that it cannot.
async fn read(
    verifier: &impl Verifier,
    exercise: &Exercise,
    text: &mut String,
    remarks: &mut Vec<Remark>,
) -> Result<Option<Report>, VerifierError> {
    for round in 0..=SALVAGES {
        let report = match verifier.check(&exercise.query(text), &mut |_| {}).await {
            Err(VerifierError::Refused(why) | VerifierError::Crashed(why)) => {
                remarks.push(Remark::fault(None, None, why));
                return Ok(None);
            }
            other => other?,
        };
        let program = Program::new([text.as_str()]);
        if report.resolved {
            // What the gate cannot parse, it cannot vouch for.
            remarks.extend(program.files()[0].errors.first().map(|error| {
                Remark::fault(
                    None,
                    Some(error.span),
                    format!("The grader cannot read this: {}.", error.message),
                )
            }));
            return Ok(Some(report));
        }
        let errors: Vec<&Diagnostic> =
            report.diagnostics.iter().filter(|it| it.is_error()).collect();
        let in_bodies: Vec<_> = errors
            .iter()
            .filter_map(|error| {
                let at = error.location.filter(|at| at.file == 0)?.span.start;
                let (id, body) = body_at(&program, at)?;
                Some((*error, program[id].name.as_str(), body))
            })
            .collect();
        if in_bodies.is_empty() || round == SALVAGES {
            remarks.extend(errors.iter().map(|error| from_dafny(None, error)));
            remarks.extend(
                errors.is_empty().then(|| Remark::fault(None, None, "Dafny cannot read the file.")),
            );
            return Ok(Some(report));
        }
        for (error, member, body) in in_bodies {
            remarks.push(from_dafny(Some(member), error));
            blank(text, body);
        }
    }
    unreachable!("the last round returns")
}

/// The body to blame for an error: the one that holds it, or one before it that is never closed.
fn body_at(program: &Program, offset: usize) -> Option<(DeclId, Span)> {
    let is_unclosed = |body: Span| {
        let words = program.tokens(0, body).iter().map(|it| &program.files()[0].text[it.span]);
        words.map(|it| i32::from(matches!(it, "{" | "{:")) - i32::from(it == "}")).sum::<i32>() > 0
    };
    let mut bodies = program.decls().filter_map(|(id, _)| Some((id, program.body(id)?)));
    bodies.find(|(_, body)| body.contains(offset) || (body.start < offset && is_unclosed(*body)))
}

/// Every other byte keeps its offset.
fn blank(text: &mut String, span: Span) {
    let spaces: String =
        text[span].bytes().map(|it| if it == b'\n' { '\n' } else { ' ' }).collect();
    text.replace_range(span.range(), &spaces);
}

fn from_dafny(member: Option<&str>, error: &Diagnostic) -> Remark {
    Remark { member: member.map(str::to_owned), diagnostic: error.clone(), is_local: true }
}

/// A fault for everything that Dafny did not positively prove, where none is `known` yet.
fn verdicts(program: &Program, report: &Report, known: &[Remark]) -> Vec<Remark> {
    let mut faults = Vec::new();
    let has_fault =
        |name: &str| known.iter().any(|it| it.is_fault() && it.member.as_deref() == Some(name));
    let own = || program.decls().filter(|(_, decl)| decl.file == 0);
    for (id, decl) in own() {
        let fault = |message: String| {
            Remark::fault(Some(&decl.name), Some(decl.item.name_span), message).local()
        };
        match report.member(&decl.name) {
            Some(member) if member.verdict == Verdict::Proved => {}
            Some(member) if !member.errors.is_empty() => {
                faults
                    .extend(member.errors.iter().map(|error| from_dafny(Some(&decl.name), error)));
            }
            None if program.body(id).is_none()
                || has_fault(&decl.name)
                || is_switched_off(program, id) => {}
            _ => faults.push(fault(format!("Dafny did not verify `{}`.", decl.name))),
        }
    }
    // The warning finds a bodiless statement even where the gate's tree does not reach.
    for problem in
        report.diagnostics.iter().filter(|it| it.is_error() || it.message.contains("has no body"))
    {
        let at = problem.location.filter(|at| at.file == 0).map(|at| at.span);
        let member = own()
            .filter(|(_, it)| {
                !it.is_module() && at.is_some_and(|at| it.item.span.contains(at.start))
            })
            .last();
        let member = member.map(|(_, decl)| decl.name.as_str());
        if problem.is_error() || member.is_some_and(|name| !has_fault(name)) {
            faults.push(Remark::fault(member, at, problem.message.clone()));
        }
    }
    faults
}

/// For a member with no fault, such an attribute is the teacher's.
fn is_switched_off(program: &Program, id: DeclId) -> bool {
    program[id].item.attribute("verify").is_some()
}

struct Charges<'a> {
    exercise: &'a Exercise,
    starter: &'a Program,
    submission: &'a Program,
    remarks: &'a [Remark],
}

impl Charges<'_> {
    fn mark(&self, task: &Task) -> Mark {
        let mut mark = Mark {
            task: task.name.clone(),
            points: task.points,
            faults: Vec::new(),
            reviews: Vec::new(),
            leans_on: Vec::new(),
        };
        let is_whole_file = self.starter.find(&task.name).is_none();
        let used = reach(self.submission, &task.name);
        for (index, remark) in self.remarks.iter().enumerate().filter(|(_, it)| it.is_fault()) {
            let member = remark
                .member
                .as_deref()
                .filter(|member| !is_whole_file && !is_within(member, &task.name));
            let Some(member) = member else {
                mark.faults.push(index);
                continue;
            };
            if used.contains(member) && remark.is_local && self.is_teachers_promise(member) {
                if !mark.leans_on.iter().any(|it| it == member) {
                    mark.leans_on.push(member.to_owned());
                }
            } else if used.contains(member)
                || self.is_frame(member, &used)
                || self.is_test_of(member, &task.name)
            {
                mark.faults.push(index);
            }
        }
        mark
    }

    /// A lemma or a method is used only through its contract. A function's body is used too.
    fn is_teachers_promise(&self, member: &str) -> bool {
        let callable = self.starter.find(member).and_then(|id| self.starter[id].callable());
        callable.is_some_and(|it| it.kind != CallableKind::Function)
    }

    /// Whether `member` is a module, type or import that something `used` is declared in or beside.
    fn is_frame(&self, member: &str, used: &BTreeSet<&str>) -> bool {
        let program =
            [self.submission, self.starter].into_iter().find(|it| it.find(member).is_some());
        let Some((program, id)) = program.and_then(|it| Some((it, it.find(member)?))) else {
            return true;
        };
        let is_import =
            matches!(program[id].item.kind, laurel_syntax::ast::ItemKind::Import { .. });
        is_import || used.iter().any(|name| is_within(name, member))
    }

    /// Whether `member` is the teacher's own check of the `task`, and earns no points itself.
    fn is_test_of(&self, member: &str, task: &str) -> bool {
        let tasks = &self.exercise.tasks;
        let gives_meaning = !self.is_teachers_promise(task)
            || self.remarks.iter().any(|it| !it.is_fault() && it.member.as_deref() == Some(task));
        gives_meaning
            && tasks.iter().all(|it| !is_within(member, &it.name))
            && reach(self.starter, member).contains(task)
    }
}

fn is_within(member: &str, owner: &str) -> bool {
    member.strip_prefix(owner).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// A declaration, its members, and everything that they use.
fn reach<'a>(program: &'a Program, name: &str) -> BTreeSet<&'a str> {
    let uses = Uses::new(program);
    let own = program.decls().filter(|(_, decl)| is_within(&decl.name, name));
    let all = own.flat_map(|(id, _)| uses.all(id).into_iter().chain([id]));
    all.map(|id| program[id].name.as_str()).collect()
}
