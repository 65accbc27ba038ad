//! Finds loop invariants in Houdini's way: put in every candidate, take out those that Dafny
//! complains of, and repeat until it complains of none. What is left is inductive.

use laurel_syntax::Expr;

use super::draft::Line;
use super::session::{Attempt, Session, Stop, pause, proposal_for};
use super::state::{Breadth, SearchState};
use crate::event::Judgement;
use crate::gate::Candidate;
use crate::place::{Place, loops};
use crate::propose::{Invariants, Proposer, Suggestion};
use crate::verify::{Budget, Verifier};

/// How many candidates a member's loops share, and the least that each gets.
const INVARIANTS: usize = 48;
const INVARIANTS_PER_LOOP: usize = 18;
/// A right invariant may need a hint to be maintained, so the likeliest go in with the candidates.
const SUPPORTING_HINTS: usize = 3;
const BUDGET: Budget =
    Budget { resources: Some(4_000_000), seconds: Some(10), every_error: true, seed: None };

/// Invariants that hold together, with any assertions that they need. They may be more than the
/// proof needs, or not enough.
pub(super) async fn infer<V: Verifier>(
    session: &Session<'_, V>,
    proposer: &dyn Proposer,
    state: &SearchState,
    breadth: Breadth,
) -> Result<Vec<Attempt>, Stop> {
    let mut survivors = candidates(session, proposer, state, breadth).await;
    while !survivors.is_empty() {
        let lines: Vec<Line> = state.hints.iter().chain(&survivors).map(Attempt::line).collect();
        let finding = session.probe(&lines, &[], BUDGET).await?;
        let mut dropped = Vec::new();
        for (line, fault) in &finding.faults {
            // The first lines are the hints so far, which stay.
            if let Some(position) = line.checked_sub(state.hints.len()) {
                dropped.push((survivors[position].index, Judgement::Failed(fault.message.clone())));
            }
        }
        if dropped.is_empty() {
            if finding.is_conclusive() {
                break;
            }
            dropped = least_likely_third(&survivors);
        }
        survivors.retain(|attempt| dropped.iter().all(|(index, _)| *index != attempt.index));
        session.judge(dropped);
    }
    let why = Judgement::Screened("It holds, but may not be enough.".to_owned());
    session.judge_all(&survivors, &why);
    Ok(survivors)
}

/// What to drop when the solver gives up. Candidates are numbered from the likeliest on.
fn least_likely_third(attempts: &[Attempt]) -> Vec<(usize, Judgement)> {
    let mut indices: Vec<usize> = attempts.iter().map(|attempt| attempt.index).collect();
    indices.sort_by_cached_key(|index| *index);
    let why = Judgement::Screened("The solver gave up on the batch that held it.".to_owned());
    indices[indices.len() * 2 / 3..].iter().map(|&index| (index, why.clone())).collect()
}

/// A candidate that has passed the gate, and is yet to be announced.
struct Ranked<'p> {
    /// Its position among the candidates for the same loop.
    rank: usize,
    place: &'p Place,
    candidate: Candidate,
    suggestion: Suggestion,
}

/// The candidate invariants of every loop, and assertions that may help to maintain them.
async fn candidates<V: Verifier>(
    session: &Session<'_, V>,
    proposer: &dyn Proposer,
    state: &SearchState,
    breadth: Breadth,
) -> Vec<Attempt> {
    let loops = loops(session.program, session.member);
    let share = INVARIANTS_PER_LOOP.max(INVARIANTS / loops.len().max(1));
    let file = session.program[session.member].file;
    let mut ranked = Vec::new();
    // What the proposer may take as true: the hints so far, and the earlier loops' candidates.
    let mut known: Vec<Expr> = state.claims();
    for found in &loops {
        pause().await;
        let site = session.site(&found.head, Vec::new(), known.clone());
        let Invariants { likely: mut suggestions, others } = proposer.suggest_invariants(&site);
        if breadth == Breadth::All {
            suggestions.extend(others);
        }
        let invariants = suggestions.into_iter().filter_map(|suggestion| {
            let candidate = Candidate::admit_invariant(&suggestion.hint).ok()?;
            let is_new = !state.has_hint(&found.head.slot, &candidate);
            is_new.then_some((candidate, suggestion))
        });
        let mut claims = Vec::new();
        for (rank, (candidate, suggestion)) in invariants.take(share).enumerate() {
            claims.extend(candidate.claim());
            ranked.push(Ranked { rank, place: &found.head, candidate, suggestion });
        }
        known.extend(claims.iter().take(INVARIANTS_PER_LOOP).cloned());

        let Some(end) = &found.end else { continue };
        if claims.is_empty() {
            continue;
        }
        pause().await;
        let site = session.site(end, vec![(file, found.start)], claims);
        let context = site.scope.context.clone();
        let assertions = proposer.suggest(site).filter_map(|suggestion| {
            let candidate = Candidate::admit(&context, &suggestion.hint).ok()?;
            let is_wanted = candidate.claim().is_some() && !state.has_hint(&end.slot, &candidate);
            is_wanted.then_some((candidate, suggestion))
        });
        for (position, (candidate, suggestion)) in assertions.take(SUPPORTING_HINTS).enumerate() {
            // They are spread evenly among the invariants.
            let rank = share * (position + 1) / SUPPORTING_HINTS;
            ranked.push(Ranked { rank, place: end, candidate, suggestion });
        }
    }
    announce(session, ranked)
}

/// Numbers the candidates by rank, and gives them in the order in which to write them.
fn announce<V: Verifier>(session: &Session<'_, V>, mut ranked: Vec<Ranked<'_>>) -> Vec<Attempt> {
    ranked.sort_by_cached_key(|entry| entry.rank);
    let mut proposals = Vec::new();
    for Ranked { place, suggestion, .. } in &ranked {
        proposals.push(proposal_for(suggestion, session.announce_one(place)));
    }
    let first = session.propose(proposals);
    // An invariant can rely only on those above it to be well formed, so the ones that need a
    // guard go last.
    let (mut attempts, mut guarded) = (Vec::new(), Vec::new());
    for (Ranked { place, candidate, suggestion, .. }, index) in ranked.into_iter().zip(first..) {
        let attempt = Attempt { index, slot: place.slot.clone(), candidate };
        if suggestion.guard.is_some() {
            guarded.push(attempt);
        } else {
            attempts.push(attempt);
        }
    }
    attempts.append(&mut guarded);
    attempts
}
