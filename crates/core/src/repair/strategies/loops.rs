//! Loop invariants: first the likeliest, and then all that the proposer has.

use std::rc::Rc;

use laurel_syntax::Context;

use crate::place::loops;
use crate::repair::confirm::Confirmation;
use crate::repair::invariants;
use crate::repair::scheduler::{Move, Moved, Rank, Search};
use crate::repair::session::{Stop, pause};
use crate::repair::state::{Breadth, SearchState};
use crate::suspicion::{Detours, Inquiry};
use crate::verify::Verifier;

pub(super) fn moves<'a, V: Verifier>(
    search: Search<'a, '_, V>,
    state: &Rc<SearchState>,
) -> Vec<Move<'a>> {
    let loops = loops(search.session.program, search.session.member);
    let state = Rc::clone(state);
    match state.invariants {
        _ if loops.is_empty() => Vec::new(),
        None if loops.iter().all(|found| found.has_invariant) => {
            vec![Move::new(Rank::Lacking, add_if_too_weak(search, state))]
        }
        // A loop with no invariant at all is a likelier cause than any missing assertion.
        None => vec![Move::new(Rank::Lacking, add_likeliest(search, state))],
        Some(Breadth::Likeliest) => vec![Move::new(Rank::MoreInvariants, add_all(search, state))],
        Some(_) => Vec::new(),
    }
}

async fn add_likeliest<'a, V: Verifier>(
    search: Search<'a, '_, V>,
    state: Rc<SearchState>,
) -> Result<Moved<'a>, Stop> {
    let next = add(search, &state, Breadth::Likeliest).await?;
    let unchanged = || SearchState { invariants: Some(Breadth::Likeliest), ..(*state).clone() };
    Ok(Moved::Advanced(next.unwrap_or_else(unchanged)))
}

/// No assertion helps if some state meets the user's invariants and still leads to the error. A run
/// from such a state costs no check to find, so it decides whether invariants are tried first.
async fn add_if_too_weak<'a, V: Verifier>(
    search: Search<'a, '_, V>,
    state: Rc<SearchState>,
) -> Result<Moved<'a>, Stop> {
    let Search { session, proposer, .. } = search;
    let own_file = session.program[session.member].file;
    let places = state.failure().into_iter().filter(|(file, _)| *file == own_file);
    let errors = places.map(|(_, offset)| offset).collect();
    let inquiry = Inquiry { detours: Detours::AtLoops, errors, ..Inquiry::default() };
    pause().await;
    let survey = proposer.suspect(&Context::new(session.program, session.member), &inquiry);
    if survey.suspicions.is_empty() {
        return Ok(Moved::Later(vec![Move::new(Rank::MoreInvariants, add_to_own(search, state))]));
    }
    add_likeliest(search, state).await
}

/// Where the user has written invariants, more of them are kept at once only if they finish the
/// proof. If not, an assertion may still do without them.
async fn add_to_own<'a, V: Verifier>(
    search: Search<'a, '_, V>,
    state: Rc<SearchState>,
) -> Result<Moved<'a>, Stop> {
    let last_resort = match add(search, &state, Breadth::Likeliest).await? {
        Some(next) => Move::new(Rank::LastResort, async { Ok(Moved::Advanced(next)) }),
        None => Move::new(Rank::LastResort, add_all(search, state)),
    };
    Ok(Moved::Later(vec![last_resort]))
}

async fn add_all<'a, V: Verifier>(
    search: Search<'a, '_, V>,
    state: Rc<SearchState>,
) -> Result<Moved<'a>, Stop> {
    Ok(add(search, &state, Breadth::All).await?.map_or(Moved::NOTHING, Moved::Advanced))
}

/// Gives the next state, unless the member is now repaired or no invariant was found.
async fn add<V: Verifier>(
    search: Search<'_, '_, V>,
    state: &SearchState,
    breadth: Breadth,
) -> Result<Option<SearchState>, Stop> {
    let Search { session, confirmer, proposer, .. } = search;
    let found = invariants::infer(session, proposer, state, breadth).await?;
    if found.is_empty() {
        return Ok(None);
    }
    let hints = [state.hints.clone(), found].concat();
    match confirmer.confirm(&hints).await? {
        Confirmation::Proved(proof) => {
            confirmer.accept(proof).await?;
            Ok(None)
        }
        Confirmation::Incomplete(finding) => {
            let next = SearchState::new(session, hints, &finding);
            Ok(Some(SearchState { invariants: Some(breadth), ..next }))
        }
        Confirmation::Rejected(_) => Ok(None),
    }
}
