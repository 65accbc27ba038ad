//! Whole proofs from the proposer: induction, case splits, new lemmas and their kin.

use std::rc::Rc;

use crate::propose::ProofKind;
use crate::repair::scheduler::{Move, Moved, Progress, Rank, Reach, Search};
use crate::repair::session::{Stop, pause};
use crate::repair::sketch::{Tried, Workbench, has_no_proof};
use crate::repair::state::SearchState;
use crate::verify::Verifier;

/// Hints for its open cases are looked for in so many sketches of each kind.
const MAX_UNFINISHED: usize = 3;

pub(super) fn moves<'a, V: Verifier>(
    search: Search<'a, '_, V>,
    state: &Rc<SearchState>,
) -> Vec<Move<'a>> {
    let session = search.session;
    let [plans, skeletons] = match search.reach {
        Reach::OpenCase => return Vec::new(),
        _ if has_no_proof(session, state) => [Rank::Lacking, Rank::WholeProof],
        // In a large program each check is dear, and a single line is by far the likelier cure.
        _ if session.probe_settings.is_large => [Rank::LastResort, Rank::LastResort],
        _ => [Rank::WholeProof, Rank::LastResort],
    };
    vec![
        Move::new(plans, try_all(search, Rc::clone(state), ProofKind::Plan)),
        Move::new(skeletons, try_all(search, Rc::clone(state), ProofKind::Skeleton)),
    ]
}

async fn try_all<'a, V: Verifier>(
    search: Search<'a, '_, V>,
    state: Rc<SearchState>,
    kind: ProofKind,
) -> Result<Moved<'a>, Stop> {
    let session = search.session;
    let places = state.locate(session).places;
    let Some(place) = places.first() else { return Ok(Moved::NOTHING) };
    let site = session.site(place, state.failure(), state.claims());
    let mut later = Vec::new();
    for round in search.proposer.suggest_proofs(site, kind) {
        pause().await;
        for sketch in round {
            let mut workbench = Workbench::new(search, Rc::clone(&state), place, sketch);
            match workbench.try_as_it_is(kind).await? {
                Tried::Confirmed(Progress::Unfinished) if !session.is_repaired() => {}
                Tried::Confirmed(progress) => return Ok(progress.into()),
                Tried::HasOpenCases if later.len() < MAX_UNFINISHED => {
                    let is_first = later.is_empty() || kind == ProofKind::Plan;
                    let rank = match (has_no_proof(session, &state), is_first) {
                        (true, true) => Rank::Promising,
                        (true, false) => Rank::OtherHints,
                        // A proof that someone has written is more likely to lack one line.
                        (false, _) => Rank::LastResort,
                    };
                    let work = async move { Ok(workbench.close_open_cases().await?.into()) };
                    later.push(Move::new(rank, work));
                }
                Tried::HasOpenCases | Tried::Useless => {}
            }
        }
    }
    Ok(Moved::Later(later))
}
