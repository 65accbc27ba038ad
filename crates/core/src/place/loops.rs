//! The places that belong to a loop.

use laurel_syntax::ast::{ClauseKind, StmtKind};
use laurel_syntax::{DeclId, Program};

use super::branches::end_of;
use super::placeholder::Place;
use super::slot::Slot;

pub(crate) struct Loop {
    pub(crate) start: usize,
    pub(crate) has_invariant: bool,
    /// Where one more invariant goes.
    pub(crate) head: Place,
    /// The end of a pass.
    pub(crate) end: Option<Place>,
}

/// The loops of a member that have a body, outer ones first.
pub(crate) fn loops(program: &Program, member: DeclId) -> Vec<Loop> {
    let text = program.text(member);
    let statements =
        program[member].callable().into_iter().flat_map(|callable| callable.statements());
    let found = statements.filter_map(|statement| {
        let StmtKind::Loop { clauses, body: Some(body), .. } = &statement.kind else { return None };
        let place = |slot, reason: &str| Place { slot, reason: reason.to_owned() };
        Some(Loop {
            start: statement.span.start,
            has_invariant: clauses.iter().any(|clause| clause.kind == ClauseKind::Invariant),
            head: place(
                Slot::last_clause(text, statement.span.start, clauses, body.span.start),
                "Of what a loop changes, Dafny knows only what its invariants say.",
            ),
            end: end_of(text, body).map(|slot| {
                place(slot, "The invariants must hold again here, at the end of each pass.")
            }),
        })
    });
    found.collect()
}
