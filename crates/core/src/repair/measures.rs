//! Finds a `decreases` clause for a loop or a recursive member that has none.

use super::search::{Start, reason};
use super::session::{Attempt, Session, Stop};
use crate::diagnostic::Diagnostic;
use crate::event::{Judgement, Proposal};
use crate::gate::Candidate;
use crate::place::{Place, measure_for};
use crate::propose::Proposer;
use crate::verify::{Verdict, Verifier};

/// A place takes one clause, so each candidate costs a check.
const MAX_MEASURES: usize = 24;

/// A clause with which Dafny sees that the loop or the member of the state's error terminates.
pub(super) async fn find<V: Verifier>(
    session: &Session<'_, V>,
    proposer: &dyn Proposer,
    state: &Start<'_>,
) -> Result<Option<Attempt>, Stop> {
    let place_for = |error: &Diagnostic| measure_for(session.program, session.member, error);
    let is_free = |place: &Place| {
        !state.hints.iter().any(|it| it.slot == place.slot && it.candidate.is_measure())
    };
    let Some(place) = place_for(&state.error).filter(is_free) else { return Ok(None) };
    let placeholder = session.announce(std::slice::from_ref(&place))[0];
    let suggestions = proposer.suggest_measures(&session.site(&place, Vec::new(), state.claims()));
    for suggestion in suggestions.into_iter().take(MAX_MEASURES) {
        let Ok(candidate) = Candidate::admit_measure(&suggestion.hint) else { continue };
        let (text, origin, explanation) =
            (suggestion.hint, suggestion.origin, suggestion.explanation);
        let index = session.propose(vec![Proposal { text, placeholder, origin, explanation }]);
        let attempt = Attempt { index, slot: place.slot.clone(), candidate };
        let lines: Vec<_> = state.hints.iter().chain([&attempt]).map(Attempt::line).collect();
        let finding = session.probe(&lines, &[], session.probing.budget()).await?;
        let left = finding
            .errors
            .iter()
            .filter(|it| place_for(it).is_some_and(|it| it.slot == place.slot));
        let why = match finding.faults.iter().map(|(_, fault)| fault).chain(left).next() {
            Some(error) => error.message.clone(),
            None if matches!(finding.verdict, Some(Verdict::Proved | Verdict::NotProved)) => {
                return Ok(Some(attempt));
            }
            None => reason(&finding),
        };
        session.judge([(index, Judgement::Failed(why))]);
    }
    Ok(None)
}
