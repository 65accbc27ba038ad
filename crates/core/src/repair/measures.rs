//! Finds a `decreases` clause for a loop or a recursive member that has none, or clauses for
//! a whole cycle of members.

use laurel_syntax::Context;

use super::session::{Attempt, Session, Stop, proposal_for};
use super::state::SearchState;
use crate::diagnostic::Diagnostic;
use crate::event::Judgement;
use crate::gate::Candidate;
use crate::place::{measure_for, measure_of};
use crate::propose::Proposer;
use crate::verify::Verifier;

/// A place takes one clause, so each candidate costs a check.
const MAX_MEASURES: usize = 24;

/// A clause with which Dafny sees that the loop or the member of the state's error terminates.
pub(super) async fn find<V: Verifier>(
    session: &Session<'_, V>,
    proposer: &dyn Proposer,
    state: &SearchState,
) -> Result<Option<Attempt>, Stop> {
    let place_for = |error: &Diagnostic| measure_for(session.program, session.member, error);
    let Some(place) = place_for(&state.error) else { return Ok(None) };
    if state.hints.iter().any(|hint| hint.slot == place.slot && hint.candidate.is_measure()) {
        return Ok(None);
    }
    let needs_same_measure =
        |error: &&Diagnostic| place_for(error).is_some_and(|other| other.slot == place.slot);
    let placeholder = session.announce_one(&place);
    let suggestions = proposer.suggest_measures(&session.site(&place, Vec::new(), state.claims()));
    for suggestion in suggestions.into_iter().take(MAX_MEASURES) {
        let Ok(candidate) = Candidate::admit_measure(&suggestion.hint) else { continue };
        let index = session.propose(vec![proposal_for(&suggestion, placeholder)]);
        let attempt = Attempt { index, slot: place.slot.clone(), candidate };
        let lines: Vec<_> = state.hints.iter().chain([&attempt]).map(Attempt::line).collect();
        let finding = session.probe(&lines, &[], session.probe_settings.budget()).await?;
        let why = if let Some((_, fault)) = finding.faults.first() {
            fault.message.clone()
        } else if let Some(error) = finding.errors.iter().find(needs_same_measure) {
            error.message.clone()
        } else if finding.is_conclusive() {
            return Ok(Some(attempt));
        } else {
            finding.why_unproved()
        };
        session.judge([(index, Judgement::Failed(why))]);
    }
    Ok(None)
}

/// Sets of clauses for all the members that call each other with this one, the likeliest first.
/// Each is announced when it is taken. A probe sees one member only, so none has been checked.
pub(super) fn for_cycle<V: Verifier>(
    session: &Session<'_, V>,
    proposer: &dyn Proposer,
    state: &SearchState,
) -> impl Iterator<Item = Vec<Attempt>> {
    let (program, member) = (session.program, session.member);
    let own = measure_of(program, member).map(|place| place.slot);
    let is_wanted = own.is_some()
        && measure_for(program, member, &state.error).map(|place| place.slot) == own
        && state
            .hints
            .iter()
            .all(|hint| Some(&hint.slot) != own.as_ref() || !hint.candidate.is_measure());
    let plans = match is_wanted {
        true => proposer.plan_measures(&Context::new(program, member)),
        false => Vec::new(),
    };
    plans.into_iter().filter_map(move |plan| {
        let mut admitted = Vec::new();
        for (id, suggestion) in plan {
            let place =
                measure_of(program, id).filter(|_| program[id].file == program[member].file)?;
            admitted.push((place, Candidate::admit_measure(&suggestion.hint).ok()?, suggestion));
        }
        let announced = admitted.into_iter().map(|(place, candidate, suggestion)| {
            let index =
                session.propose(vec![proposal_for(&suggestion, session.announce_one(&place))]);
            Attempt { index, slot: place.slot, candidate }
        });
        Some(announced.collect())
    })
}
