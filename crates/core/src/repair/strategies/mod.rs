//! The ways to get on from a state. Each is one file, with a function that offers its moves.

mod hints;
mod loops;
mod proofs;
mod termination;
mod time_outs;

use std::rc::Rc;

use super::scheduler::{Move, Search};
use super::state::SearchState;
use crate::verify::Verifier;

pub(super) fn moves<'a, V: Verifier>(
    search: Search<'a, '_, V>,
    state: &Rc<SearchState>,
) -> Vec<Move<'a>> {
    let mut moves = termination::moves(search, state);
    moves.extend(loops::moves(search, state));
    moves.extend(time_outs::moves(search, state));
    moves.extend(hints::moves(search, state));
    moves.extend(proofs::moves(search, state));
    moves
}
