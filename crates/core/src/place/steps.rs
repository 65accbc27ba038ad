//! A member's body as a row of steps, for finding the one on which the solver gives up.

use laurel_syntax::ast::Stmt;
use laurel_syntax::{DeclId, LineIndex, Program};

use super::branches::end_of;
use super::finder::{Located, MAX_PLACES, is_bare_forall, locate};
use super::placeholder::Place;
use super::slot::Slot;
use crate::diagnostic::Diagnostic;

/// What Dafny has to prove between one gap and the next.
pub(crate) struct Step {
    /// The gap before a statement, or at the end of a block.
    pub(crate) slot: Slot,
    /// The start of that statement, or of the one that the block belongs to. `None` at the end of
    /// the body, where the postconditions are proved.
    pub(crate) statement: Option<usize>,
}

/// In the order of the text.
pub(crate) fn steps(program: &Program, member: DeclId) -> Vec<Step> {
    let (text, Some(callable)) = (program.text(member), program[member].callable()) else {
        return Vec::new();
    };
    let mut steps = Vec::new();
    let body = callable.body.iter().map(|block| (block, None));
    let inner = callable
        .statements()
        .flat_map(|owner| owner.blocks().into_iter().map(|block| (block, Some(owner.span.start))));
    for (block, owner) in body.chain(inner) {
        for statement in &block.statements {
            let start = statement.span.start;
            steps.push(Step { slot: Slot::before(text, start), statement: Some(start) });
        }
        steps.extend(end_of(text, block).map(|slot| Step { slot, statement: owner }));
    }
    let foralls = callable.statements().filter(|statement| is_bare_forall(statement));
    for body in foralls.flat_map(Stmt::blocks) {
        steps.retain(|step| !body.span.contains(step.slot.scope));
    }
    steps.sort_by_key(|step| step.slot.scope);
    steps.dedup_by_key(|step| step.slot.scope);
    steps
}

/// The places for the time-out `error`, which is known to arise in the step `hard`. The `later`
/// steps have no bearing on it.
pub(crate) fn locate_step(
    program: &Program,
    member: DeclId,
    error: &Diagnostic,
    hard: &Step,
    later: &[Step],
) -> Located {
    let slot = hard.slot.clone();
    let line = LineIndex::new(program.text(member)).line(slot.scope) + 1;
    let reason = format!("The solver gets as far as line {line}, and gives up there.");
    let mut places = locate(program, member, error).places;
    places.retain(|place| place.slot != slot);
    places.insert(0, Place { slot, reason });
    places.truncate(MAX_PLACES);
    let elsewhere = later.iter().map(|step| step.slot.clone()).collect();
    Located { places, elsewhere, skipped: Vec::new() }
}
