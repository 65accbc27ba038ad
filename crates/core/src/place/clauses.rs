//! The places for one more clause of a specification.

use laurel_syntax::ast::{Clause, ClauseKind, StmtKind};
use laurel_syntax::{DeclId, Program};

use super::placeholder::Place;
use super::slot::Slot;
use crate::diagnostic::{Diagnostic, Kind};

/// After the last clause of a member that has a body.
pub(crate) fn header(program: &Program, member: DeclId) -> Option<Slot> {
    let (decl, text) = (&program[member], program.text(member));
    let brace = program.body(member)?.start;
    Some(Slot::last_clause(text, decl.item.span.start, &decl.callable()?.clauses, brace))
}

/// Where a `decreases` clause could remove an error. One that the user wrote is theirs to change.
pub(crate) fn measure_for(program: &Program, member: DeclId, error: &Diagnostic) -> Option<Place> {
    let callable = program[member].callable()?;
    let location = error.location?;
    if location.file != program[member].file || error.kind() != Kind::Termination {
        return None;
    }
    let innermost = callable
        .statements()
        .filter(|statement| statement.span.contains(location.span.start))
        .last();
    match innermost.map(|statement| (statement.span.start, &statement.kind)) {
        Some((start, StmtKind::Loop { clauses, body: Some(body), .. }))
            if has_no_measure(clauses) =>
        {
            let slot = Slot::last_clause(program.text(member), start, clauses, body.span.start);
            Some(place_of_measure(slot, "pass"))
        }
        Some((_, StmtKind::Loop { .. })) => None,
        _ => measure_of(program, member),
    }
}

/// Where a member that has no `decreases` clause would have it.
pub(crate) fn measure_of(program: &Program, member: DeclId) -> Option<Place> {
    let slot = header(program, member)?;
    has_no_measure(&program[member].callable()?.clauses)
        .then(|| place_of_measure(slot, "recursive call"))
}

fn has_no_measure(clauses: &[Clause]) -> bool {
    clauses.iter().all(|clause| clause.kind != ClauseKind::Decreases)
}

fn place_of_measure(slot: Slot, step: &str) -> Place {
    Place { slot, reason: format!("Dafny cannot guess what gets smaller with each {step}.") }
}
