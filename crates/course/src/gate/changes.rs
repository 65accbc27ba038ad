//! Which differences from the starter an exercise allows.

use laurel_core::trust::assumptions;
use laurel_syntax::Span;
use laurel_syntax::ast::{CallableKind, ItemKind};

use crate::exercise::{Exercise, Freedom};
use crate::remark::{Concern, Remark};
use crate::template::{
    Difference, How, Part, Text, claims_something, has_postcondition, is_proved_in_full,
};

pub(super) struct Rules<'a> {
    pub(super) exercise: &'a Exercise,
    pub(super) teacher: Text<'a>,
    pub(super) student: Text<'a>,
}

impl Rules<'_> {
    fn allows(&self, freedom: Freedom) -> bool {
        self.exercise.settings.may_change.contains(&freedom)
    }

    /// The fault that a difference is, if it is one.
    pub(super) fn judge(&self, difference: &Difference) -> Option<Remark> {
        let Difference { member, part, how, at } = difference;
        let objection = match how {
            How::Filled => return None,
            How::Lost(span) => self.objection_to_losing(member, *part, *span)?,
            How::Added => {
                let quoted = at.map(|span| self.student.quote(span)).unwrap_or_default();
                self.objection_to_adding(member, *part, &quoted)?
            }
        };
        let is_in_body =
            matches!(part, Part::Body | Part::Assertion | Part::Code | Part::Detour | Part::Proof);
        let concern = if is_in_body { Concern::Proof } else { Concern::Meaning };
        Some(Remark::fault(Some(member), *at, objection).about(concern))
    }

    fn objection_to_adding(&self, member: &str, part: Part, new: &str) -> Option<String> {
        let template = &self.exercise.template;
        let is_proved =
            || self.student.0.find(member).is_some_and(|id| is_proved_in_full(self.student.0, id));
        Some(match part {
            _ if template.opens(member, part) => return None,
            Part::Definition if template.axioms.iter().any(|axiom| axiom == member) => {
                format!("`{member}` is given without a definition, and must stay so.")
            }
            Part::Definition | Part::Body if self.allows(Freedom::Bodies) => return None,
            Part::Proof if self.allows(Freedom::Proofs) => return None,
            Part::Postcondition if self.allows(Freedom::Proofs) && is_proved() => return None,
            Part::Code | Part::Body if self.allows(Freedom::Code) => return None,
            Part::Declaration if self.may_declare(member) => return None,
            Part::Precondition | Part::Frame | Part::Postcondition => {
                format!("{new} changes the specification of `{member}`.")
            }
            Part::Code => format!("{new} changes the program, where only proof text may be added."),
            Part::Detour => format!("{new} could get around one of the teacher's assertions."),
            Part::Attribute => format!("{new} overrides the teacher's attribute."),
            Part::Field => format!("`{member}` may not be given the new field {new}."),
            Part::Declaration => format!("This exercise does not allow the new declaration {new}."),
            _ => format!("This exercise does not allow {new} to be added."),
        })
    }

    fn may_declare(&self, name: &str) -> bool {
        let Some(decl) = self.student.0.find(name).map(|id| &self.student.0[id]) else {
            return false;
        };
        let is_in_open_class =
            self.exercise.template.left_open.contains(&self.student.0[decl.parent].name);
        !matches!(decl.item.kind, ItemKind::Export)
            && (self.allows(Freedom::Helpers) || is_in_open_class)
    }

    /// Why this piece of the starter had to stay, if it had to.
    fn objection_to_losing(&self, member: &str, part: Part, span: Span) -> Option<String> {
        let old = self.teacher.quote(span);
        Some(match part {
            Part::Proof if self.allows(Freedom::Proofs) => return None,
            Part::Proof | Part::Attribute if self.is_trust(member, span) => return None,
            Part::Declaration => format!("`{member}` is missing. It must keep its name."),
            Part::Header => format!("The declaration of `{member}` was changed from {old}."),
            Part::Precondition | Part::Frame | Part::Postcondition => {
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

    /// To do without something that the teacher took on trust is never wrong.
    fn is_trust(&self, member: &str, span: Span) -> bool {
        let assumed = self.teacher.0.find(member).map(|id| assumptions(self.teacher.0, id));
        let attributes = self.teacher.attributes(span);
        assumed.iter().flatten().any(|assumption| span.covers(assumption.location.span))
            || attributes.iter().any(|one| one.span == span && !one.is_harmless())
    }

    /// The tasks that Dafny accepts only because nothing has been written in them.
    pub(super) fn not_begun(&self) -> Vec<Remark> {
        let template = &self.exercise.template;
        let changed = self.student.changed_from(self.teacher);
        let mut remarks = Vec::new();
        for (old, decl) in self.teacher.decls() {
            let (name, task) = (&decl.name, self.exercise.task_of(&decl.name));
            let (Some(new), Some(_)) = (self.student.0.find(name), task) else { continue };
            let is_method = decl.callable().is_some_and(|own| own.kind == CallableKind::Method);
            let is_unchanged = self.teacher.own_words(old) == self.student.own_words(new);
            let wants_a_contract = template.is_solved && template.specified.contains(name);
            // With no solution, a method that gives a result may be there to be specified.
            let has_results = decl.callable().is_some_and(|own| !own.results.is_empty());
            let is_to_be_written = template.left_open.contains(name)
                || (!template.is_solved && has_results && !changed.is_empty());
            let is_inert = || {
                self.student.0.body(new).is_some()
                    && self.student.0.uses().all(new).is_disjoint(&changed)
            };
            let message = if wants_a_contract && !has_postcondition(&self.student.0[new]) {
                format!("`{name}` has no postcondition yet.")
            } else if is_method
                && is_to_be_written
                && is_unchanged
                && !claims_something(decl)
                && is_inert()
            {
                format!("`{name}` is still as it was in the starter.")
            } else {
                continue;
            };
            let at = self.student.0[new].item.name_span;
            remarks.push(Remark::fault(Some(name), Some(at), message).about(Concern::Merit));
        }
        remarks
    }
}
