//! Finds loop invariants in Houdini's way: put in every candidate, take out those that Dafny
//! complains of, and repeat until it complains of none. What is left is inductive.

use laurel_syntax::Expr;

use super::draft::Line;
use super::search::{Breadth, Start};
use super::session::{Attempt, Session, Stop, pause};
use crate::event::{Judgement, Proposal};
use crate::gate::Candidate;
use crate::place::{Place, loops};
use crate::propose::{Invariants, Proposer, Suggestion};
use crate::verify::{Budget, Verdict, Verifier};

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
    state: &Start<'_>,
    breadth: Breadth,
) -> Result<Vec<Attempt>, Stop> {
    let mut standing = candidates(session, proposer, state, breadth).await;
    while !standing.is_empty() {
        let lines: Vec<Line> = state.hints.iter().chain(&standing).map(Attempt::line).collect();
        let finding = session.probe(&lines, &[], BUDGET).await?;
        let faults = finding.faults.iter().filter_map(|(line, fault)| {
            Some((
                standing.get(line.checked_sub(state.hints.len())?)?.index,
                Judgement::Failed(fault.message.clone()),
            ))
        });
        let mut dropped: Vec<(usize, Judgement)> = faults.collect();
        if dropped.is_empty() {
            if matches!(finding.verdict, Some(Verdict::Proved | Verdict::NotProved)) {
                break;
            }
            // Later candidates are the less likely ones.
            let mut indices: Vec<usize> = standing.iter().map(|attempt| attempt.index).collect();
            indices.sort_by_cached_key(|index| *index);
            let why =
                Judgement::Screened("The solver gave up on the batch that held it.".to_owned());
            dropped.extend(
                indices
                    .split_off(indices.len() * 2 / 3)
                    .into_iter()
                    .map(|index| (index, why.clone())),
            );
        }
        standing.retain(|attempt| dropped.iter().all(|(index, _)| *index != attempt.index));
        session.judge(dropped);
    }
    session.judge(
        standing.iter().map(|it| {
            (it.index, Judgement::Screened("It holds, but may not be enough.".to_owned()))
        }),
    );
    Ok(standing)
}

async fn candidates<V: Verifier>(
    session: &Session<'_, V>,
    proposer: &dyn Proposer,
    state: &Start<'_>,
    breadth: Breadth,
) -> Vec<Attempt> {
    let loops = loops(session.program, session.member);
    let share = INVARIANTS_PER_LOOP.max(INVARIANTS / loops.len().max(1));
    let file = session.program[session.member].file;
    let mut ranked: Vec<(usize, &Place, Candidate, Suggestion)> = Vec::new();
    let mut known: Vec<Expr> = state.claims();
    let is_new = |place: &Place, candidate: &Candidate| {
        !state
            .hints
            .iter()
            .any(|it| it.slot == place.slot && it.candidate.text() == candidate.text())
    };
    for found in &loops {
        pause().await;
        let site = session.site(&found.head, Vec::new(), known.clone());
        let Invariants { likely, others } = proposer.suggest_invariants(&site);
        let others = others.into_iter().filter(|_| breadth == Breadth::Wide);
        let admitted = (likely.into_iter().chain(others))
            .filter_map(|it| Some((Candidate::admit_invariant(&it.hint).ok()?, it)));
        let invariants: Vec<(Candidate, Suggestion)> =
            admitted.filter(|(it, _)| is_new(&found.head, it)).take(share).collect();
        let claims: Vec<Expr> =
            invariants.iter().filter_map(|(candidate, _)| candidate.claim()).collect();
        known.extend(claims.iter().take(INVARIANTS_PER_LOOP).cloned());
        ranked.extend(
            invariants
                .into_iter()
                .enumerate()
                .map(|(rank, (candidate, it))| (rank, &found.head, candidate, it)),
        );
        let Some(end) = found.end.as_ref().filter(|_| !claims.is_empty()) else { continue };
        pause().await;
        let site = session.site(end, vec![(file, found.start)], claims);
        let context = site.scope.context.clone();
        let admitted = proposer
            .suggest(site)
            .filter_map(|it| Some((Candidate::admit(&context, &it.hint).ok()?, it)));
        let assertions = admitted
            .filter(|(it, _)| it.claim().is_some() && is_new(end, it))
            .take(SUPPORTING_HINTS);
        ranked.extend(
            assertions
                .enumerate()
                .map(|(rank, (candidate, it))| (share * (rank + 1) / 3, end, candidate, it)),
        );
    }
    ranked.sort_by_cached_key(|(rank, ..)| *rank);
    let proposal = |(_, place, _, suggestion): &(usize, &Place, Candidate, Suggestion)| Proposal {
        text: suggestion.hint.clone(),
        placeholder: session.announce(std::slice::from_ref(*place))[0],
        origin: suggestion.origin.clone(),
        explanation: suggestion.explanation.clone(),
    };
    let first = session.propose(ranked.iter().map(proposal).collect());
    let numbered = ranked.into_iter().zip(first..);
    let mut attempts: Vec<(bool, Attempt)> = numbered
        .map(|((_, place, candidate, it), index)| {
            (it.guard.is_some(), Attempt { index, slot: place.slot.clone(), candidate })
        })
        .collect();
    // An invariant can rely only on those above it to be well formed.
    attempts.sort_by_cached_key(|(needs_others, _)| usize::from(*needs_others));
    attempts.into_iter().map(|(_, attempt)| attempt).collect()
}
