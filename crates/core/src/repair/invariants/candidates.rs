//! Asks the proposer for invariants and for assertions that keep them, and announces those that
//! pass the gate.

use laurel_syntax::Expr;

use super::Inference;
use crate::gate::Candidate;
use crate::place::{Loop, Place};
use crate::propose::{Invariants, Suggestion};
use crate::repair::session::{Attempt, pause, proposal_for};
use crate::repair::state::Breadth;
use crate::verify::Verifier;

/// How many candidates a member's loops share, and the least that each gets.
const INVARIANTS: usize = 48;
const INVARIANTS_PER_LOOP: usize = 18;
/// A right invariant may need a hint to be maintained, so the likeliest go in with the candidates.
const SUPPORTING_HINTS: usize = 3;
/// For the few invariants of a plan that were not seen to be kept.
const HINTS_FOR_PLAN: usize = 6;

/// A candidate that has passed the gate, and is yet to be announced.
struct Admitted<'p> {
    place: &'p Place,
    candidate: Candidate,
    suggestion: Suggestion,
}

/// The proposer's plan for all the loops, in the order in which to write it.
pub(super) async fn planned<V: Verifier>(
    inference: &Inference<'_, '_, V>,
    refused: &[(usize, Expr)],
) -> Vec<Attempt> {
    let Inference { session, proposer, state, loops } = inference;
    pause().await;
    let sites: Vec<_> =
        loops.iter().map(|found| session.site(&found.head, Vec::new(), state.claims())).collect();
    let plan = loops.iter().zip(proposer.plan_invariants(&sites, refused));
    announce(inference, plan.flat_map(|(found, own)| invariants(inference, found, own)).collect())
}

/// Assertions at the end of a pass that may show these invariants to be kept.
pub(super) async fn supporting<V: Verifier>(
    inference: &Inference<'_, '_, V>,
    faulty: &[Attempt],
) -> Vec<Attempt> {
    let mut admitted = Vec::new();
    for found in &inference.loops {
        admitted.extend(assertions(inference, found, claims(faulty, found), HINTS_FOR_PLAN).await);
    }
    announce(inference, admitted)
}

/// `plan`, and after it many more invariants for every loop, with assertions that may help.
pub(super) async fn wide<V: Verifier>(
    inference: &Inference<'_, '_, V>,
    plan: &[Attempt],
    breadth: Breadth,
) -> Vec<Attempt> {
    let Inference { session, proposer, state, loops } = inference;
    let share = INVARIANTS_PER_LOOP.max(INVARIANTS / loops.len().max(1));
    // Each comes with its position among the candidates for the same loop.
    let mut ranked: Vec<(usize, Admitted<'_>)> = Vec::new();
    // What the proposer may take as true: the hints so far, and the earlier loops' candidates.
    let mut known: Vec<Expr> = state.claims();
    for found in loops {
        pause().await;
        let site = session.site(&found.head, Vec::new(), known.clone());
        let Invariants { likely: mut suggestions, others } = proposer.suggest_invariants(&site);
        if breadth == Breadth::All {
            suggestions.extend(others);
        }
        let mut own = invariants(inference, found, suggestions);
        own.truncate(share);
        let mut claims = claims(plan, found);
        claims.extend(own.iter().filter_map(|entry| entry.candidate.claim()));
        known.extend(claims.iter().take(INVARIANTS_PER_LOOP).cloned());
        ranked.extend(own.into_iter().enumerate());
        // The assertions are spread evenly among the invariants.
        let ranks = (1..).map(|position| share * position / SUPPORTING_HINTS);
        ranked.extend(ranks.zip(assertions(inference, found, claims, SUPPORTING_HINTS).await));
    }
    ranked.retain(|(_, new)| {
        !plan.iter().any(|old| old.slot == new.place.slot && old.candidate == new.candidate)
    });
    ranked.sort_by_cached_key(|(rank, _)| *rank);
    let needs_guard: Vec<bool> =
        ranked.iter().map(|(_, entry)| entry.suggestion.guard.is_some()).collect();
    let attempts = announce(inference, ranked.into_iter().map(|(_, entry)| entry).collect());
    // An invariant can rely only on those above it to be well formed, so the ones that need a
    // guard go last, and the plan stands between the two.
    let with_guard = |wanted: bool| {
        let all = attempts.iter().zip(&needs_guard);
        all.filter(move |(_, needs)| **needs == wanted).map(|(attempt, _)| attempt)
    };
    with_guard(false).chain(plan).chain(with_guard(true)).cloned().collect()
}

/// What those of `hints` that stand at the loop's head say.
fn claims(hints: &[Attempt], found: &Loop) -> Vec<Expr> {
    let own = hints.iter().filter(|hint| hint.slot == found.head.slot);
    own.filter_map(|hint| hint.candidate.claim()).collect()
}

fn invariants<'p, V>(
    inference: &Inference<'_, '_, V>,
    found: &'p Loop,
    suggestions: Vec<Suggestion>,
) -> Vec<Admitted<'p>> {
    let mut admitted: Vec<Admitted<'p>> = Vec::new();
    for suggestion in suggestions {
        if let Ok(candidate) = Candidate::admit_invariant(&suggestion.hint)
            && !inference.state.has_hint(&found.head.slot, &candidate)
            && admitted.iter().all(|earlier| earlier.candidate != candidate)
        {
            admitted.push(Admitted { place: &found.head, candidate, suggestion });
        }
    }
    admitted
}

/// The likeliest assertions for the end of a pass, where `claims` have to hold again.
async fn assertions<'p, V: Verifier>(
    inference: &Inference<'_, '_, V>,
    found: &'p Loop,
    claims: Vec<Expr>,
    count: usize,
) -> Vec<Admitted<'p>> {
    let Inference { session, proposer, state, .. } = inference;
    let Some(end) = found.end.as_ref().filter(|_| !claims.is_empty()) else { return Vec::new() };
    pause().await;
    let file = session.program[session.member].file;
    let site = session.site(end, vec![(file, found.start)], claims);
    let context = site.scope.context.clone();
    let admitted = proposer.suggest(site).filter_map(|suggestion| {
        let candidate = Candidate::admit(&context, &suggestion.hint).ok()?;
        let is_wanted = candidate.claim().is_some() && !state.has_hint(&end.slot, &candidate);
        is_wanted.then_some(Admitted { place: end, candidate, suggestion })
    });
    admitted.take(count).collect()
}

fn announce<V: Verifier>(
    inference: &Inference<'_, '_, V>,
    admitted: Vec<Admitted<'_>>,
) -> Vec<Attempt> {
    let session = inference.session;
    let proposals = admitted
        .iter()
        .map(|entry| proposal_for(&entry.suggestion, session.announce_one(entry.place)));
    let first = session.propose(proposals.collect());
    let attempt = |(entry, index): (Admitted<'_>, usize)| Attempt {
        index,
        slot: entry.place.slot.clone(),
        candidate: entry.candidate,
    };
    admitted.into_iter().zip(first..).map(attempt).collect()
}
