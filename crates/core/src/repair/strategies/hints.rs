//! Single lines: those that hold as they are, and then one that holds only with the help of others.

use std::rc::Rc;

use crate::repair::scheduler::{Move, Moved, Progress, Rank, Reach, Search};
use crate::repair::screen::Screening;
use crate::repair::session::Stop;
use crate::repair::state::{Breadth, SearchState};
use crate::verify::Verifier;

/// How many more checks are spent on alternatives, once there is a repair.
const CHECKS_FOR_ALTERNATIVES: usize = 16;

pub(super) fn moves<'a, V: Verifier>(
    search: Search<'a, '_, V>,
    state: &Rc<SearchState>,
) -> Vec<Move<'a>> {
    let with = |rank, breadth| start(search, Rc::clone(state), rank, breadth);
    match (search.reach, state.invariants) {
        (Reach::OpenCase, _) => vec![with(Rank::LikelyHints, Breadth::Likeliest)],
        // The invariants may be too few, which is cheaper to find out than that no hint helps.
        (_, Some(Breadth::Likeliest)) => {
            vec![with(Rank::LikelyHints, Breadth::Likeliest), with(Rank::OtherHints, Breadth::All)]
        }
        _ => vec![with(Rank::LikelyHints, Breadth::AllAfterPause)],
    }
}

fn start<'a, V: Verifier>(
    search: Search<'a, '_, V>,
    state: Rc<SearchState>,
    rank: Rank,
    breadth: Breadth,
) -> Move<'a> {
    let work = async move {
        let screening = Screening::new(search.session, search.proposer, &state, None, breadth);
        go_on(search, state, screening, breadth).await
    };
    Move::new(rank, work)
}

fn resume<'a, 's, V: Verifier>(
    search: Search<'a, 's, V>,
    state: Rc<SearchState>,
    screening: Screening<'a, 's, V>,
) -> Move<'a> {
    Move::new(Rank::OtherHints, go_on(search, state, screening, Breadth::All))
}

async fn go_on<'a, 's, V: Verifier>(
    search: Search<'a, 's, V>,
    state: Rc<SearchState>,
    mut screening: Screening<'a, 's, V>,
    breadth: Breadth,
) -> Result<Moved<'a>, Stop> {
    let Search { session, proposer, .. } = search;
    let mut progress = screen(search, &mut screening, &state).await?;
    let is_stuck =
        |progress: &Progress| matches!(progress, Progress::Unfinished) && !session.is_repaired();
    if is_stuck(&progress) && screening.resume() {
        return Ok(Moved::Later(vec![resume(search, state, screening)]));
    }
    let wants_subgoal = is_stuck(&progress) && breadth != Breadth::Likeliest;
    let subgoal = if wants_subgoal { screening.find_subgoal().await? } else { None };
    screening.finish();
    if subgoal.is_some() {
        let mut screening = Screening::new(session, proposer, &state, subgoal, Breadth::Likeliest);
        progress = screen(search, &mut screening, &state).await?;
        screening.finish();
    }
    // The hint may need a definition that the probes left out. If they did, try again.
    if is_stuck(&progress) && session.probe_settings.restore_deep_definitions() {
        let rank = if breadth == Breadth::Likeliest { Rank::LikelyHints } else { Rank::OtherHints };
        return Ok(Moved::Later(vec![start(search, state, rank, breadth)]));
    }
    Ok(progress.into())
}

/// Confirms what `screening` finds, until that is progress or it finds no more for now.
async fn screen<V: Verifier>(
    search: Search<'_, '_, V>,
    screening: &mut Screening<'_, '_, V>,
    state: &SearchState,
) -> Result<Progress, Stop> {
    while let Some(found) = screening.next_hints().await? {
        match search.try_hints(state, &found).await? {
            Progress::Unfinished => {}
            finished => return Ok(finished),
        }
        if search.session.is_repaired() {
            screening.limit_checks(CHECKS_FOR_ALTERNATIVES);
        }
    }
    Ok(Progress::Unfinished)
}
