//! Declarations that a submission leaves without a body.
//!
//! A solution tells the teacher's axioms from the tasks. Without one, teachers often write the two
//! alike. So a declaration that finished work relies on is put before the teacher, not guessed at.

use std::collections::BTreeSet;

use laurel_core::trust::assumptions;
use laurel_syntax::DeclId;
use laurel_syntax::ast::CallableKind;

use crate::exercise::Exercise;
use crate::remark::{Concern, Remark};
use crate::template::{Text, lacks_body};

pub(super) fn remarks(exercise: &Exercise, teacher: Text<'_>, student: Text<'_>) -> Vec<Remark> {
    let template = &exercise.template;
    let needed = if template.is_solved { BTreeSet::new() } else { relied_on(exercise, student) };
    let mut remarks = Vec::new();
    for (id, decl) in student.decls().filter(|(id, _)| lacks_body(student, *id)) {
        let (name, at) = (&decl.name, decl.item.name_span);
        let is_given = template.axioms.contains(name)
            || (!template.is_solved && exercise.task_of(name).is_none());
        if teacher.0.find(name).is_none() {
            // One that promises something is refused already, as an assumption.
            if assumptions(student.0, id).is_empty() {
                remarks.push(Remark::fault(Some(name), Some(at), format!("`{name}` has no body.")));
            }
        } else if is_given {
            continue;
        } else if needed.contains(&id) || is_law_of(student, id, &needed) {
            let message = format!(
                "Decide whether `{name}` is one of your axioms, or a task that was left undone. It has \
                 no body, and there is no solution to tell."
            );
            remarks.push(Remark::review(name, at, message).about(Concern::Proof));
        } else {
            let message = format!("`{name}` has no body yet.");
            remarks.push(Remark::fault(Some(name), Some(at), message).about(Concern::Proof));
        }
    }
    remarks
}

/// What the tasks that have a body may use.
fn relied_on(exercise: &Exercise, student: Text<'_>) -> BTreeSet<DeclId> {
    let done = student.decls().filter(|(id, decl)| {
        student.0.body(*id).is_some() && exercise.task_of(&decl.name).is_some()
    });
    done.flat_map(|(id, _)| student.0.uses().all(id)).collect()
}

/// Whether `id` is a lemma about one of the `needed` functions that has no definition. Such a lemma
/// can be an axiom though no proof calls it.
fn is_law_of(student: Text<'_>, id: DeclId, needed: &BTreeSet<DeclId>) -> bool {
    let is_of_kind =
        |id: DeclId, kind| student.0[id].callable().is_some_and(|own| own.kind == kind);
    let is_undefined =
        |&id: &DeclId| is_of_kind(id, CallableKind::Function) && lacks_body(student, id);
    is_of_kind(id, CallableKind::Lemma)
        && student.0.uses().all(id).intersection(needed).any(is_undefined)
}
