//! Finds a `decreases` clause for a loop or a recursive member that has none.

use super::session::{Attempt, Session, Stop, proposal_for};
use super::state::SearchState;
use crate::diagnostic::Diagnostic;
use crate::event::Judgement;
use crate::gate::Candidate;
use crate::place::measure_for;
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
