//! A `decreases` clause, where Dafny cannot see that a loop or a recursion ends.

use std::rc::Rc;

use crate::repair::measures;
use crate::repair::scheduler::{Move, Moved, Rank, Search};
use crate::repair::state::SearchState;
use crate::verify::Verifier;

pub(super) fn moves<'a, V: Verifier>(
    search: Search<'a, '_, V>,
    state: &Rc<SearchState>,
) -> Vec<Move<'a>> {
    let state = Rc::clone(state);
    vec![Move::new(Rank::Evident, async move {
        let Some(measure) = measures::find(search.session, search.proposer, &state).await? else {
            return Ok(Moved::NOTHING);
        };
        Ok(search.try_hints(&state, &[measure]).await?.into())
    })]
}
