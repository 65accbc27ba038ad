//! The places for one more clause of a specification.

use laurel_syntax::ast::{Clause, ClauseKind, StmtKind};
use laurel_syntax::{DeclId, Program};

use super::{Place, Slot};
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
    let at = error
        .location
        .filter(|at| at.file == program[member].file && error.kind() == Kind::Termination)?
        .span
        .start;
    let has_none = |clauses: &[Clause]| clauses.iter().all(|it| it.kind != ClauseKind::Decreases);
    let innermost = callable.statements().filter(|it| it.span.contains(at)).last();
    let (slot, what) = match innermost.map(|it| (it.span.start, &it.kind)) {
        Some((start, StmtKind::Loop { clauses, body: Some(body), .. })) if has_none(clauses) => {
            (Slot::last_clause(program.text(member), start, clauses, body.span.start), "pass")
        }
        Some((_, StmtKind::Loop { .. })) => return None,
        _ => (header(program, member).filter(|_| has_none(&callable.clauses))?, "recursive call"),
    };
    Some(Place { slot, reason: format!("Dafny cannot guess what gets smaller with each {what}.") })
}
