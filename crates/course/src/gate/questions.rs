//! Finds what the student has specified. Dafny can prove it true, but not that it is enough.

use laurel_contract::Aspect;
use laurel_syntax::ast::{Callable, CallableKind, ClauseKind, StmtKind};
use laurel_syntax::{DeclId, Program, Span};

use super::names;
use crate::exercise::{Exercise, reach};
use crate::template::{Difference, How, Part, Text, is_proved_in_full};

/// Something of the student's that has to be compared with the solution.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Question {
    pub(crate) member: String,
    pub(crate) topic: Topic,
    pub(crate) at: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Topic {
    /// It must be at least as good as the solution's.
    Contract(Aspect),
    /// Nothing proves this contract, so it must also be no better than the solution's.
    Axiom(Aspect),
    /// It must be equivalent to the solution's.
    Definition,
    /// A function that meets the teacher's postcondition, which any may, but ignores a parameter.
    Implementation,
    /// A header, a type or an assertion that is not worded as in the solution.
    Wording,
}

pub(super) struct Questions<'a> {
    pub(super) exercise: &'a Exercise,
    pub(super) teacher: Text<'a>,
    pub(super) student: Text<'a>,
    pub(super) differences: &'a [Difference],
}

impl Questions<'_> {
    pub(super) fn all(&self) -> Vec<Question> {
        let solution = self.exercise.solution.as_deref().map(|text| self.exercise.snapshot(text));
        let mut all = Vec::new();
        for (old, decl) in self.teacher.decls() {
            let Some(new) = self.student.0.find(&decl.name) else { continue };
            let mut topics = self.of_contract(old, new);
            topics.extend(self.of_definition(old, new));
            topics.extend(self.of_wording(old, new));
            all.extend(topics.into_iter().map(|(topic, at)| Question {
                member: decl.name.clone(),
                topic,
                at,
            }));
        }
        for id in names::supplied(self.teacher, self.student) {
            let decl = &self.student.0[id];
            let (topic, at) = match decl.callable().map(|callable| callable.kind) {
                Some(CallableKind::Function) => (Topic::Definition, decl.item.name_span),
                // What the teacher's code needs of a lemma or a method, Dafny checks at the call.
                Some(_) => continue,
                None => (Topic::Wording, decl.item.span),
            };
            all.push(Question { member: decl.name.clone(), topic, at });
            if topic == Topic::Definition && self.exercise.template.is_solved {
                let topic = Topic::Contract(Aspect::Precondition);
                all.push(Question { member: decl.name.clone(), topic, at });
            }
        }
        all.retain(|question| {
            let is_as_solved = |solution: &Program| self.is_as_solved(solution, question);
            !self.accepts_any(&question.member) && !solution.as_deref().is_some_and(is_as_solved)
        });
        all
    }

    /// Whether each task that the member bears on takes any true contract.
    fn accepts_any(&self, member: &str) -> bool {
        if let Some(task) = self.exercise.task_of(member) {
            return task.any_contract;
        }
        let tasks = self.exercise.tasks.iter();
        tasks
            .filter(|task| reach(self.student.0, &task.name).contains(member))
            .all(|task| task.any_contract)
    }

    /// Where the student has written this part of a member.
    fn written(&self, member: DeclId, part: Part) -> impl Iterator<Item = Span> {
        let own = self.differences.iter().filter(move |difference| {
            difference.member == self.student.0[member].name
                && difference.part == part
                && !matches!(difference.how, How::Lost(_))
        });
        own.filter_map(|difference| difference.at)
    }

    fn of_contract(&self, old: DeclId, new: DeclId) -> Vec<(Topic, Span)> {
        let (template, decl) = (&self.exercise.template, &self.student.0[new]);
        let is_task = self.exercise.task_of(&decl.name).is_some();
        let is_trusted = !is_proved_in_full(self.student.0, new);
        let mut topics = Vec::new();
        for (part, aspect) in [
            (Part::Precondition, Aspect::Precondition),
            (Part::Frame, Aspect::Frame),
            (Part::Postcondition, Aspect::Postcondition),
        ] {
            let written = self.written(new, part).next();
            let is_asked = match part {
                Part::Postcondition => {
                    let is_goal = is_task && template.specified.contains(&decl.name);
                    (is_goal && (template.is_solved || written.is_some()))
                        || !self.keeps_promises(old, new)
                }
                _ => written.is_some(),
            };
            let at = written.unwrap_or(decl.item.name_span);
            if is_asked {
                topics.push((Topic::Contract(aspect), at));
            }
            let is_open = written.is_some() || template.opens(&decl.name, part);
            if is_trusted && template.is_solved && is_open {
                topics.push((Topic::Axiom(aspect), at));
            }
        }
        topics
    }

    /// Whether each postcondition of the starter is still there, word for word.
    fn keeps_promises(&self, old: DeclId, new: DeclId) -> bool {
        let own = promises(self.student, new);
        promises(self.teacher, old).iter().all(|promise| own.contains(promise))
    }

    fn of_definition(&self, old: DeclId, new: DeclId) -> Option<(Topic, Span)> {
        self.written(new, Part::Definition).next()?;
        let (decl, at) = (&self.student.0[new], self.student.0[new].item.name_span);
        // What the teacher's postcondition specifies, the student only has to implement.
        if promises(self.teacher, old).is_empty()
            || !self.keeps_promises(old, new)
            || names::is_spoken_of(self.teacher, old)
        {
            return Some((Topic::Definition, at));
        }
        let callable = decl.callable()?;
        let value = callable.value.as_ref()?;
        let ignores_one =
            callable.parameters.iter().any(|parameter| !value.mentions(&parameter.name));
        (ignores_one && self.exercise.template.is_solved).then_some((Topic::Implementation, at))
    }

    fn of_wording(&self, old: DeclId, new: DeclId) -> Vec<(Topic, Span)> {
        let mut spans = Vec::new();
        let callable = self.teacher.0[old].callable();
        // A constant or a type that the solution changes is a placeholder, though it is kept.
        let is_placeholder = self.exercise.template.loose.contains(&self.teacher.header(old));
        if self.written(new, Part::Header).next().is_some()
            || (callable.is_none() && is_placeholder)
        {
            spans.push(self.student.header(new));
        }
        if callable.is_some_and(|callable| self.ends_in_an_open_assertion(callable)) {
            spans.extend(self.written(new, Part::Assertion));
        }
        spans.into_iter().map(|span| (Topic::Wording, span)).collect()
    }

    /// An assertion with a hole is only a hint if a claim of the teacher's comes after it.
    fn ends_in_an_open_assertion(&self, member: &Callable) -> bool {
        let assertions = member.statements().filter(|one| matches!(one.kind, StmtKind::Assert(_)));
        let last = assertions.max_by_key(|assertion| assertion.span.start);
        member.clauses.iter().all(|clause| clause.kind != ClauseKind::Ensures)
            && last.is_some_and(|last| self.teacher.has_hole(self.teacher.tokens(last.span)))
    }

    /// Whether the solution has this very text, and the same helpers behind it.
    fn is_as_solved(&self, solution: &Program, question: &Question) -> bool {
        let (Topic::Wording, Some(id)) = (question.topic, solution.find(&question.member)) else {
            return false;
        };
        let (solved, own) = (Text(solution), self.student.essence(question.at));
        let statements = solution[id].callable().into_iter().flat_map(Callable::statements);
        let mut parts =
            statements.map(|one| one.span).chain([solved.header(id), solution[id].item.span]);
        let named = self.student.words(question.at).flat_map(|word| self.student.0.named(word));
        let mut helpers =
            named.flat_map(|&id| self.student.0.uses().all(id).into_iter().chain([id]));
        let is_alike = |helper: DeclId| {
            let decl = &self.student.0[helper];
            let counterpart = solution.find(&decl.name).map(|id| solution[id].item.span);
            self.teacher.0.find(&decl.name).is_some()
                || counterpart
                    .is_some_and(|span| solved.words(span).eq(self.student.words(decl.item.span)))
        };
        parts.any(|part| solved.fits(&solved.essence(part), self.student, &own))
            && helpers.all(is_alike)
    }
}

/// The words of each postcondition of a member.
fn promises(text: Text<'_>, member: DeclId) -> Vec<Vec<&str>> {
    let clauses = text.0[member].callable().into_iter().flat_map(|callable| &callable.clauses);
    let promises = clauses.filter(|clause| clause.kind == ClauseKind::Ensures);
    let words = |span| text.essence(span).iter().map(|token| text.of(token.span)).collect();
    promises.map(|clause| words(clause.span)).collect()
}
