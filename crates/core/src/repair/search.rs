//! Takes a member's errors one at a time, and keeps each hint that removes one.

use super::confirm::{Confirmation, Confirmer};
use super::screen::Screening;
use super::session::{Attempt, Session, Stop};
use super::state::{Breadth, SearchState};
use super::{invariants, measures};
use crate::event::Judgement;
use crate::place::loops;
use crate::propose::Proposer;
use crate::verify::Verifier;

/// A proof with more errors than this is beyond the search.
const MAX_ROUNDS: usize = 12;
/// How many more checks are spent on alternatives, once there is a repair.
const CHECKS_FOR_ALTERNATIVES: usize = 16;

/// Searches on from `start`. The repairs that it finds are left with `confirmer`.
pub(super) async fn run<V: Verifier>(
    confirmer: &Confirmer<'_, '_, V>,
    proposer: &dyn Proposer,
    start: &SearchState,
) -> Result<(), Stop> {
    let session = confirmer.session;
    let search = Search { session, confirmer, proposer };
    let loops = loops(session.program, session.member);
    let mut state = start.clone();
    if loops.is_empty() {
        return search.remove_errors(&mut state, Breadth::All).await;
    }
    // A loop with no invariant at all is a likelier cause than any missing assertion, so then
    // invariants are looked for first.
    let mut has_tried_assertions = false;
    if loops.iter().all(|found| found.has_invariant) {
        search.remove_errors(&mut state, Breadth::AllAfterInvariants).await?;
        has_tried_assertions = true;
    }
    for breadth in [Breadth::Likeliest, Breadth::All] {
        if session.is_repaired() {
            break;
        }
        if let Some(next) = search.add_invariants(&state, breadth).await? {
            state = next;
            has_tried_assertions = false;
        }
        if !has_tried_assertions {
            search.remove_errors(&mut state, breadth).await?;
        }
    }
    Ok(())
}

struct Search<'a, 's, V> {
    session: &'a Session<'s, V>,
    confirmer: &'a Confirmer<'a, 's, V>,
    proposer: &'a dyn Proposer,
}

/// What came of working on one error.
enum Progress {
    /// The error has gone, and others are left.
    Advanced(SearchState),
    /// There are as many repairs as the job asks for.
    EnoughRepairs,
    /// The error stays, or more repairs are wanted.
    Unfinished,
}

impl<V: Verifier> Search<'_, '_, V> {
    /// Goes on until the member is repaired, or an error stays.
    async fn remove_errors(&self, state: &mut SearchState, breadth: Breadth) -> Result<(), Stop> {
        for _ in 0..MAX_ROUNDS {
            if self.session.is_repaired() {
                break;
            }
            if let Progress::Advanced(next) = self.remove_error(state, breadth).await? {
                *state = next;
                continue;
            }
            // The hint may need a definition that the probes left out. If they did, try again.
            if !self.session.probe_settings.restore_deep_definitions() {
                break;
            }
        }
        Ok(())
    }

    /// Gives the next state, unless the member is now repaired or no invariant was found.
    async fn add_invariants(
        &self,
        state: &SearchState,
        breadth: Breadth,
    ) -> Result<Option<SearchState>, Stop> {
        let found = invariants::infer(self.session, self.proposer, state, breadth).await?;
        if found.is_empty() {
            return Ok(None);
        }
        let hints = [state.hints.clone(), found].concat();
        match self.confirmer.confirm(&hints).await? {
            Confirmation::Proved(proof) => {
                self.confirmer.accept(proof).await?;
                Ok(None)
            }
            Confirmation::Incomplete(finding) => {
                Ok(Some(SearchState::new(self.session, hints, &finding)))
            }
            Confirmation::Rejected(_) => Ok(None),
        }
    }

    /// Tries a `decreases` clause, then hints that hold as they are, and then a hint that holds
    /// only with the help of others.
    async fn remove_error(&self, state: &SearchState, breadth: Breadth) -> Result<Progress, Stop> {
        let Self { session, proposer, .. } = *self;
        if let Some(measure) = measures::find(session, proposer, state).await? {
            match self.try_hints(state, &[measure]).await? {
                Progress::Unfinished => {}
                finished => return Ok(finished),
            }
        }
        if session.is_repaired() {
            return Ok(Progress::Unfinished);
        }

        let mut screening = Screening::new(session, proposer, state, None, breadth);
        let progress = self.screen(&mut screening, state).await?;
        let wants_subgoal = matches!(progress, Progress::Unfinished)
            && breadth != Breadth::Likeliest
            && !session.is_repaired();
        let subgoal = if wants_subgoal { screening.find_subgoal().await? } else { None };
        screening.finish();
        if subgoal.is_none() {
            return Ok(progress);
        }

        let mut screening = Screening::new(session, proposer, state, subgoal, Breadth::Likeliest);
        let progress = self.screen(&mut screening, state).await?;
        screening.finish();
        Ok(progress)
    }

    /// Confirms what `screening` finds, until that is progress or it finds no more.
    async fn screen(
        &self,
        screening: &mut Screening<'_, '_, V>,
        state: &SearchState,
    ) -> Result<Progress, Stop> {
        loop {
            while let Some(found) = screening.next_hints().await? {
                match self.try_hints(state, &found).await? {
                    Progress::Unfinished => {}
                    finished => return Ok(finished),
                }
                if self.session.is_repaired() {
                    screening.limit_checks(CHECKS_FOR_ALTERNATIVES);
                }
            }
            let was_paused = screening.resume();
            if !was_paused || self.session.is_repaired() {
                return Ok(Progress::Unfinished);
            }
            // Invariants that do not finish the proof are dropped, and the screening goes on.
            self.add_invariants(state, Breadth::Likeliest).await?;
            if self.session.is_repaired() {
                return Ok(Progress::Unfinished);
            }
        }
    }

    /// Confirms, on the exact text, hints that probes have found to remove the error.
    async fn try_hints(&self, state: &SearchState, found: &[Attempt]) -> Result<Progress, Stop> {
        let session = self.session;
        let hints = [&state.hints, found].concat();
        match self.confirmer.confirm(&hints).await? {
            Confirmation::Proved(proof) => {
                self.confirmer.accept(proof).await?;
                if self.confirmer.patches().len() > session.job.settings.alternatives {
                    return Ok(Progress::EnoughRepairs);
                }
            }
            Confirmation::Incomplete(finding)
                if finding.clears(&state.error) && !session.is_repaired() =>
            {
                session.judge_all(found, &Judgement::Progress);
                return Ok(Progress::Advanced(SearchState::new(session, hints, &finding)));
            }
            Confirmation::Incomplete(finding) => {
                // The probes promised more than the whole program gives, so let them see more of it.
                session.probe_settings.restore_deep_definitions();
                session.judge_all(found, &Judgement::Failed(finding.why_unproved()));
            }
            Confirmation::Rejected(reason) => session.judge_all(found, &Judgement::Failed(reason)),
        }
        Ok(Progress::Unfinished)
    }
}
