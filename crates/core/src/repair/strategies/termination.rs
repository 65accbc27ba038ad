//! A `decreases` clause, where Dafny cannot see that a loop or a recursion ends.

use std::rc::Rc;

use crate::repair::measures;
use crate::repair::scheduler::{Move, Moved, Progress, Rank, Search};
use crate::repair::session::Stop;
use crate::repair::state::SearchState;
use crate::verify::Verifier;

pub(super) fn moves<'a, V: Verifier>(
    search: Search<'a, '_, V>,
    state: &Rc<SearchState>,
) -> Vec<Move<'a>> {
    vec![Move::new(Rank::Evident, try_measures(search, Rc::clone(state)))]
}

/// One clause is the smaller change, so the whole cycle is looked at only if that fails.
async fn try_measures<'a, V: Verifier>(
    search: Search<'a, '_, V>,
    state: Rc<SearchState>,
) -> Result<Moved<'a>, Stop> {
    let Search { session, proposer, .. } = search;
    let is_over =
        |progress: &Progress| session.is_repaired() || !matches!(progress, Progress::Unfinished);
    if let Some(measure) = measures::find(session, proposer, &state).await? {
        let progress = search.try_hints(&state, &[measure]).await?;
        if is_over(&progress) {
            return Ok(progress.into());
        }
    }
    for clauses in measures::for_cycle(session, proposer, &state) {
        let progress = search.try_hints(&state, &clauses).await?;
        if is_over(&progress) {
            return Ok(progress.into());
        }
    }
    Ok(Moved::NOTHING)
}
