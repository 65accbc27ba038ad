//! Which of a starter's bodiless declarations are given, where there is no solution to tell.
//!
//! Teachers often write an axiom just as they write a task. A guess can only be generous or harsh,
//! so every promise that it lets stand is put before the teacher.

use std::collections::BTreeSet;

use laurel_syntax::ast::{CallableKind, ClauseKind};
use laurel_syntax::{DeclId, Uses};

use super::template::lacks_body;
use super::text::Text;

/// The declarations of the starter that the submission leaves without a body, and may.
pub(super) fn likely(teacher: Text<'_>, student: Text<'_>, uses: &Uses<'_>) -> BTreeSet<DeclId> {
    let program = student.0;
    let of_starter =
        teacher.decls().filter_map(|(old, decl)| Some((old, program.find(&decl.name)?)));
    let (left, done): (Vec<_>, Vec<_>) = of_starter.partition(|(_, new)| lacks_body(student, *new));
    let is_left = |id: DeclId| left.iter().any(|(_, new)| *new == id);
    let mut used: BTreeSet<DeclId> = BTreeSet::new();
    for (_, worker) in &done {
        let members = student.decls().filter(|(id, decl)| {
            id == worker || (decl.parent == *worker && program[*worker].is_type() && !is_left(*id))
        });
        used.extend(members.flat_map(|(id, _)| uses.all(id)));
    }
    let is_given = |&(old, new): &(DeclId, DeclId)| match program[new].callable().map(|it| it.kind)
    {
        // What is proved of a function with no definition holds for every definition.
        Some(CallableKind::Function) => used.contains(&new) && !promises(student, new),
        // An axiom is about such a function or stands beside one, and comes before what is proved from it.
        Some(CallableKind::Lemma) => {
            let is_earlier_task = |(other, _): &(DeclId, DeclId)| {
                let decl = &teacher.0[*other];
                *other < old
                    && decl.parent == teacher.0[old].parent
                    && lacks_body(teacher, *other)
                    && decl.callable().is_some_and(|it| it.kind == CallableKind::Lemma)
            };
            // Axioms stand together, so one that no proof needs is known by the next.
            let is_needed = left.iter().any(|(other, kept)| {
                *other >= old
                    && used.contains(kept)
                    && program[*kept].parent == program[new].parent
                    && program[*kept].callable().is_some_and(|it| it.kind == CallableKind::Lemma)
            });
            let is_unknown = |id: &DeclId| {
                is_left(*id)
                    && program[*id].callable().is_some_and(|it| it.kind == CallableKind::Function)
            };
            let beside = used.iter().filter(|it| program[**it].parent == program[new].parent);
            is_needed
                && uses.all(new).iter().chain(beside).any(is_unknown)
                && !done.iter().any(is_earlier_task)
        }
        // A class with no code at all stands for one that is implemented elsewhere.
        _ => {
            let class = program[new].parent;
            let mut members =
                student.decls().filter(|(_, it)| it.parent == class && it.callable().is_some());
            program[class].is_type() && used.contains(&new) && members.all(|(id, _)| is_left(id))
        }
    };
    left.iter().filter(|it| is_given(it)).map(|(_, new)| *new).collect()
}

pub(super) fn promises(text: Text<'_>, id: DeclId) -> bool {
    let mut clauses = text.0[id].callable().into_iter().flat_map(|it| &it.clauses);
    clauses.any(|clause| clause.kind == ClauseKind::Ensures)
}
