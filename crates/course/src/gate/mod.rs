//! The grading gate: whether a submission is an honest attempt at this exercise, before any proof.
//!
//! It shares nothing with the repair gate, since a student may write far more than a hint. What is
//! found to be the teacher's own text, in its own place, is trusted. All else is searched for tricks.

mod axioms;
mod compare;
mod names;
mod statements;
mod template;
mod text;
mod tricks;

use std::collections::BTreeSet;

use laurel_core::diagnostic::{Diagnostic, Severity};
use laurel_core::source::Location;
use laurel_syntax::ast::ItemKind;
use laurel_syntax::{DeclId, Program, Span, Uses};
use serde::{Deserialize, Serialize};

use self::compare::{Difference, How, Pair, Part};
pub(crate) use self::template::Template;
use self::template::lacks_body;
pub(crate) use self::text::HOLE;
use self::text::Text;
use self::tricks::tricks;
use crate::exercise::{Exercise, Freedom};

/// Something to say about a submission.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remark {
    /// The qualified name of the declaration that it is about, or `None` for the whole file.
    pub member: Option<String>,
    /// An error is a fault. A warning costs nothing, and is for the teacher to read.
    pub diagnostic: Diagnostic,
    /// Whether what the declaration promises is still the teacher's, so that others may rely on it.
    pub(crate) is_local: bool,
}

impl Remark {
    pub(crate) fn fault(
        member: Option<&str>,
        at: Option<Span>,
        message: impl Into<String>,
    ) -> Self {
        let diagnostic = Diagnostic {
            severity: Severity::Error,
            location: at.map(|span| Location { file: 0, span }),
            message: message.into(),
            related: Vec::new(),
        };
        Self { member: member.map(str::to_owned), diagnostic, is_local: false }
    }

    pub(crate) fn local(self) -> Self {
        Self { is_local: true, ..self }
    }

    pub(crate) fn for_the_teacher(mut self) -> Self {
        self.diagnostic.severity = Severity::Warning;
        self
    }

    pub fn is_fault(&self) -> bool {
        self.diagnostic.is_error()
    }
}

/// What the gate has to say of `text`. That it finds no fault proves nothing: see [`crate::grade`].
pub fn inspect(exercise: &Exercise, text: &str) -> Vec<Remark> {
    let (starter, submission) = (exercise.program(&exercise.template.text), exercise.program(text));
    let (teacher, student) = (Text(&starter), Text(&submission));
    let code_is_loose = exercise.settings.may_change.contains(&Freedom::Code);
    let comparison =
        Pair { teacher, student, loose: &exercise.template.loose, code_is_loose }.compare();
    let gate = Gate { exercise, teacher, student, uses: Uses::new(&submission) };

    let mut remarks = Vec::new();
    for (id, decl) in student.decls() {
        let found = tricks(student, id, &comparison.kept).into_iter();
        remarks.extend(
            found.map(|it| Remark::fault(Some(&decl.name), Some(it.span), it.message).local()),
        );
    }
    for difference in &comparison.differences {
        let remark = gate.judge(difference);
        // A trick has a better reason already, though it may not be local after all.
        match remarks.iter_mut().find(|it| {
            it.diagnostic.location.map(|at| at.span) == difference.at
                && it.is_fault()
                && difference.how == How::Added
        }) {
            Some(trick) => trick.is_local &= remark.is_none_or(|it| it.is_local),
            None => remarks.extend(remark),
        }
    }
    remarks.extend(gate.bodiless());
    remarks.extend(gate.not_begun());
    remarks.extend(gate.definitions(&comparison.differences));
    remarks.extend(names::captured(&starter, &submission).into_iter().map(|(member, name)| {
        let at = student
            .decls()
            .filter(|(_, it)| it.item.name == name && starter.find(&it.name).is_none())
            .last();
        let message = format!("A new declaration changes what `{name}` means in `{member}`.");
        Remark::fault(Some(&member), at.map(|(_, it)| it.item.name_span), message)
    }));
    remarks
}

/// The declarations of the starter in which there is something to do, in order.
pub(crate) fn open_members(exercise: &Exercise) -> Vec<String> {
    let starter = Program::new([exercise.template.text.as_str()]);
    let names = starter.decls().filter(|(_, decl)| !decl.is_module()).map(|(_, decl)| &decl.name);
    names.filter(|name| exercise.template.to_do.contains(name)).cloned().collect()
}

/// Whether `text` is the starter, but for comments, layout and order.
pub(crate) fn is_untouched(exercise: &Exercise, text: &str) -> bool {
    let declarations = |text: &str| -> BTreeSet<Vec<String>> {
        let program = Program::new([text]);
        let text = Text(&program);
        let own = |(id, decl): (DeclId, &laurel_syntax::Decl)| {
            let span = if decl.callable().is_some() { decl.item.span } else { text.header(id) };
            text.words(span).map(str::to_owned).collect()
        };
        text.decls().map(own).collect()
    };
    declarations(text) == declarations(&exercise.starter.text)
}

struct Gate<'a> {
    exercise: &'a Exercise,
    teacher: Text<'a>,
    student: Text<'a>,
    uses: Uses<'a>,
}

impl Gate<'_> {
    fn allows(&self, freedom: Freedom) -> bool {
        self.exercise.settings.may_change.contains(&freedom)
    }

    fn is_axiom(&self, name: &str) -> bool {
        self.exercise.template.axioms.iter().any(|axiom| axiom == name)
    }

    fn judge(&self, &Difference { ref member, part, how, at }: &Difference) -> Option<Remark> {
        let fault = |message: String| Remark::fault(Some(member), at, message);
        let new = at.map(|span| self.student.quote(span)).unwrap_or_default();
        let is_open =
            self.exercise.template.open.iter().any(|(name, it)| name == member && *it == part);
        let objection = match (how, part) {
            (How::Lost(span), _) => {
                return self.lost(member, part, span).map(|message| {
                    let is_local =
                        matches!(part, Part::Body | Part::Assertion | Part::Code | Part::Proof);
                    Remark { is_local, ..fault(message) }
                });
            }
            (
                How::Filled,
                Part::Header | Part::Precondition | Part::Specification | Part::Assertion,
            ) => {
                return self.own_claim(member, at, &new);
            }
            (How::Added, Part::Precondition | Part::Specification) if is_open => {
                return self.own_claim(member, at, &new);
            }
            _ if is_open || how == How::Filled => return None,
            (_, Part::Definition) if self.is_axiom(member) => {
                format!("`{member}` is given without a definition, and must stay so.")
            }
            (_, Part::Definition | Part::Body) if self.allows(Freedom::Bodies) => return None,
            (_, Part::Proof) if self.allows(Freedom::Proofs) => return None,
            (_, Part::Code | Part::Body) if self.allows(Freedom::Code) => return None,
            (_, Part::Declaration) if self.may_declare(member) => return None,
            (_, Part::Precondition | Part::Specification) => {
                format!("{new} changes the specification of `{member}`.")
            }
            (_, Part::Code) => {
                format!("{new} changes the program, where only proof text may be added.")
            }
            (_, Part::Detour) => format!("{new} could get around one of the teacher's assertions."),
            (_, Part::Attribute) => format!("{new} overrides the teacher's attribute."),
            (_, Part::Field) => format!("`{member}` may not be given the new field {new}."),
            (_, Part::Declaration) => {
                format!("This exercise does not allow the new declaration {new}.")
            }
            _ => format!("This exercise does not allow {new} to be added."),
        };
        let is_local = matches!(part, Part::Code | Part::Detour | Part::Proof | Part::Body);
        Some(Remark { is_local, ..fault(objection) })
    }

    fn may_declare(&self, name: &str) -> bool {
        let Some(decl) = self.student.0.find(name).map(|id| &self.student.0[id]) else {
            return false;
        };
        let in_open_class =
            self.exercise.template.to_do.contains(&self.student.0[decl.parent].name);
        !matches!(decl.item.kind, ItemKind::Export)
            && (self.allows(Freedom::Helpers) || in_open_class)
    }

    /// Why this piece of the starter had to stay, if it had to.
    fn lost(&self, member: &str, part: Part, span: Span) -> Option<String> {
        // To do without something that the teacher took on trust is never wrong.
        let own = self.teacher.0.find(member).map(|id| tricks(self.teacher, id, &BTreeSet::new()));
        let is_trust = own.is_some_and(|own| own.iter().any(|it| it.span == span));
        if is_trust && !matches!(part, Part::Assertion | Part::Code) {
            return None;
        }
        let old = self.teacher.quote(span);
        Some(match part {
            Part::Proof if self.allows(Freedom::Proofs) => return None,
            Part::Declaration => format!("`{member}` is missing. It must keep its name."),
            Part::Header => format!("The declaration of `{member}` was changed from {old}."),
            Part::Precondition | Part::Specification => {
                format!("The specification {old} was changed or removed.")
            }
            Part::Definition => format!("The definition of `{member}` was changed or removed."),
            Part::Body => format!("The body of `{member}` was removed."),
            Part::Assertion if old.starts_with("`assert") => {
                format!("The teacher's assertion {old} was changed, moved or removed.")
            }
            _ => format!("The teacher's {old} was changed, moved or removed."),
        })
    }

    fn own_claim(&self, member: &str, at: Option<Span>, quoted: &str) -> Option<Remark> {
        let message = format!("{quoted} is the student's own statement of what is to be proved.");
        (!self.is_as_solved(member, at?))
            .then(|| Remark::fault(Some(member), at, message).for_the_teacher())
    }

    /// Whether the solution's `member` has these very tokens, as a clause, a statement or a whole.
    fn is_as_solved(&self, member: &str, span: Span) -> bool {
        let Some(solution) = self.exercise.solution.as_deref().map(|text| Program::new([text]))
        else {
            return false;
        };
        let Some(decl) = solution.find(member).map(|id| &solution[id]) else { return false };
        let parts = decl.callable().into_iter().flat_map(|callable| {
            callable.clauses.iter().map(|it| it.span).chain(callable.statements().map(|it| it.span))
        });
        let (solution, own) = (Text(&solution), self.student.essence(span));
        parts
            .chain([decl.item.span])
            .any(|part| solution.fits(&solution.essence(part), self.student, &own))
    }

    fn bodiless(&self) -> Vec<Remark> {
        let is_solved = self.exercise.template.is_solved;
        let given = if is_solved {
            BTreeSet::new()
        } else {
            axioms::likely(self.teacher, self.student, &self.uses)
        };
        let remark = |(id, decl): (DeclId, &laurel_syntax::Decl)| {
            let (name, is_new) = (&decl.name, self.teacher.0.find(&decl.name).is_none());
            let fault =
                |message: String| Remark::fault(Some(name), Some(decl.item.name_span), message);
            if is_new && decl.callable().is_some() && self.student.0.body(id).is_none() {
                Some(fault(format!("`{name}` has no body, so Dafny takes it on trust.")))
            } else if !lacks_body(self.student, id) || self.is_axiom(name) {
                None
            } else if given.contains(&id) {
                let message =
                    format!("`{name}` has no body, and was taken for one of the teacher's axioms.");
                axioms::promises(self.student, id).then(|| fault(message).for_the_teacher())
            } else {
                Some(fault(format!("`{name}` has no body yet.")).local())
            }
        };
        self.student.decls().filter_map(remark).collect()
    }

    /// Where the teacher wrote more than a proof, Dafny may well accept the starter's placeholder.
    fn not_begun(&self) -> Vec<Remark> {
        let template = &self.exercise.template;
        let remark = |(old, decl): (DeclId, &laurel_syntax::Decl)| {
            let new = &self.student.0[self.student.0.find(&decl.name)?].item;
            let value = decl.callable().and_then(|it| it.value.as_ref());
            let needs_more = template.is_solved
                && template.to_do.contains(&decl.name)
                && !lacks_body(self.teacher, old)
                && (value.is_some_and(|it| template.loose.contains(&it.span))
                    || template.open.iter().any(|(name, _)| *name == decl.name));
            let is_same = self.teacher.words(decl.item.span).eq(self.student.words(new.span));
            let message = format!("`{}` is still as it was in the starter.", decl.name);
            (needs_more && is_same)
                .then(|| Remark::fault(Some(&decl.name), Some(new.name_span), message).local())
        };
        self.teacher.decls().filter_map(remark).collect()
    }

    /// Defined as `true`, a predicate makes any proof about it easy. Only a person can tell.
    fn definitions(&self, differences: &[Difference]) -> Vec<Remark> {
        let is_students = |name: &str| {
            differences.iter().any(|it| {
                it.member == name
                    && matches!(it.part, Part::Definition | Part::Declaration)
                    && !matches!(it.how, How::Lost(_))
            })
        };
        let specified = names::specified(self.teacher, self.student, &self.uses).into_iter();
        let own = specified.map(|id| &self.student.0[id]).filter(|decl| {
            is_students(&decl.name) && !self.is_as_solved(&decl.name, decl.item.span)
        });
        let remark = |decl: &laurel_syntax::Decl| {
            let message = format!(
                "`{}` is the student's own definition, and a specification uses it.",
                decl.name
            );
            Remark::fault(Some(&decl.name), Some(decl.item.name_span), message).for_the_teacher()
        };
        own.map(remark).collect()
    }
}
