//! Which tasks each remark costs.

use std::collections::BTreeSet;

use laurel_syntax::Program;
use laurel_syntax::ast::CallableKind;

use crate::exercise::{Exercise, Task, is_within, reach};
use crate::mark::Mark;
use crate::remark::{Concern, Remark};

#[derive(Clone, Copy)]
pub(crate) struct Charges<'a> {
    pub(crate) exercise: &'a Exercise,
    pub(crate) starter: &'a Program,
    pub(crate) submission: &'a Program,
    /// The teacher's members whose contracts are partly the student's.
    pub(crate) own_contracts: &'a BTreeSet<String>,
}

/// How something wrong with a member bears on a task.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Bearing {
    Charged,
    /// The task relies on the member's promise, which is the teacher's, and keeps its points.
    LeanedOn,
    None,
}

/// One task, with all that it may use.
pub(crate) struct Account<'a> {
    charges: Charges<'a>,
    task: &'a Task,
    used: BTreeSet<&'a str>,
}

impl<'a> Charges<'a> {
    pub(crate) fn of(self, task: &'a Task) -> Account<'a> {
        Account { charges: self, task, used: reach(self.submission, &task.name) }
    }

    /// A lemma or a method is used only through its contract. A function's body is used too.
    fn is_teachers_promise(self, member: &str) -> bool {
        let callable = self.starter.find(member).and_then(|id| self.starter[id].callable());
        callable.is_some_and(|callable| callable.kind != CallableKind::Function)
            && !self.own_contracts.contains(member)
    }
}

impl Account<'_> {
    pub(crate) fn mark(&self, remarks: &[Remark]) -> Mark {
        let mut mark = Mark::clean(self.task);
        for (index, remark) in remarks.iter().enumerate() {
            match (self.bearing_of(remark), &remark.member) {
                (Bearing::Charged, _) if remark.is_fault() => mark.add_fault(index),
                (Bearing::Charged, _) if !mark.faults.is_empty() => {}
                (Bearing::Charged, _) if remark.awaits_solution => mark.deferred.push(index),
                (Bearing::Charged, _) => mark.reviews.push(index),
                (Bearing::LeanedOn, Some(member)) if !mark.leans_on.contains(member) => {
                    mark.leans_on.push(member.clone());
                }
                _ => {}
            }
        }
        mark
    }

    fn bearing_of(&self, remark: &Remark) -> Bearing {
        let Some(member) = &remark.member else { return Bearing::Charged };
        // What is proved of a function with no definition holds for any that it may be given.
        let is_undefined = !remark.is_fault() && remark.concerns == Concern::Proof;
        let body =
            self.charges.submission.find(member).and_then(|id| self.charges.submission.body(id));
        match self.bearing(member, remark.concerns) {
            Bearing::Charged if is_undefined && body.is_none() && !self.owns(member) => {
                Bearing::LeanedOn
            }
            bearing => bearing,
        }
    }

    pub(crate) fn bearing(&self, member: &str, concern: Concern) -> Bearing {
        let Charges { exercise, submission, .. } = self.charges;
        if self.owns(member) {
            return Bearing::Charged;
        } else if concern == Concern::Merit && exercise.task_of(member).is_some() {
            return Bearing::None;
        }
        if !self.used.contains(member) {
            let is_charged = self.is_surrounding(member) || self.is_test(member);
            return if is_charged { Bearing::Charged } else { Bearing::None };
        }
        // Two proofs that rely on each other prove nothing, whichever of them Dafny objects to.
        let is_circular = || reach(submission, member).iter().any(|name| self.owns(name));
        if concern == Concern::Proof && self.charges.is_teachers_promise(member) && !is_circular() {
            Bearing::LeanedOn
        } else {
            Bearing::Charged
        }
    }

    /// Whether `member` is the task or a part of it. A task that is no declaration is the file.
    pub(crate) fn owns(&self, member: &str) -> bool {
        is_within(member, &self.task.name) || self.charges.starter.find(&self.task.name).is_none()
    }

    /// Whether `member` is an import, or a module or type around something that the task uses.
    fn is_surrounding(&self, member: &str) -> bool {
        let programs = [self.charges.submission, self.charges.starter];
        let declared = programs.iter().find_map(|program| Some(&program[program.find(member)?]));
        declared.is_none_or(|decl| decl.is_import())
            || self.used.iter().any(|name| is_within(name, member))
    }

    /// Whether `member` is the teacher's own check of what the student specifies in this task, and
    /// earns no points itself.
    fn is_test(&self, member: &str) -> bool {
        !self.charges.is_teachers_promise(&self.task.name)
            && self.charges.exercise.task_of(member).is_none()
            && reach(self.charges.starter, member).contains(self.task.name.as_str())
    }
}
