//! A `decreases` clause, where Dafny cannot see that a loop or a recursion ends.

use std::rc::Rc;

use crate::repair::measures;
use crate::repair::scheduler::{Move, Moved, Progress, Rank, Search};
use crate::repair::state::SearchState;
use crate::verify::Verifier;

pub(super) fn moves<'a, V: Verifier>(
    search: Search<'a, '_, V>,
    state: &Rc<SearchState>,
) -> Vec<Move<'a>> {
    let state = Rc::clone(state);
    vec![Move::new(Rank::Evident, async move {
        let Search { session, proposer, .. } = search;
        let own = measures::find(session, proposer, &state).await?.map(|measure| vec![measure]);
        // One clause is the smaller change, so the whole cycle is looked at only if that fails.
        let cycle =
            std::iter::once(()).flat_map(|()| measures::for_cycle(session, proposer, &state));
        for clauses in own.into_iter().chain(cycle) {
            let progress = search.try_hints(&state, &clauses).await?;
            if session.is_repaired() || !matches!(progress, Progress::Unfinished) {
                return Ok(progress.into());
            }
        }
        Ok(Moved::NOTHING)
    })]
}
