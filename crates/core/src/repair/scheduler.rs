//! The one scheduler. Each strategy offers moves from a state, and the best move that is waiting is
//! made next, until the member is repaired or the moves or the checks run out.

use std::rc::Rc;

use futures_util::future::LocalBoxFuture;

use super::confirm::{Confirmation, Confirmer};
use super::session::{Attempt, Session, Stop};
use super::state::SearchState;
use super::strategies;
use crate::event::Judgement;
use crate::propose::Proposer;
use crate::verify::Verifier;

/// A proof that has not come out after so many steps forward is beyond the search.
const MAX_STATES: usize = 24;

/// What every strategy works with.
pub(super) struct Search<'a, 's, V> {
    pub(super) session: &'a Session<'s, V>,
    pub(super) confirmer: &'a Confirmer<'a, 's, V>,
    pub(super) proposer: &'a dyn Proposer,
    pub(super) reach: Reach,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    Everything,
    /// The likeliest hints alone, for an open case of a proof that is only one among several.
    OpenCase,
}

/// How soon a move is made. It weighs the chance of a repair against the checks that it takes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    /// The error itself names what is missing.
    Evident,
    /// The member lacks a whole kind of thing, such as a proof, or any invariant on a loop.
    Lacking,
    LikelyHints,
    /// Each candidate takes one check, and there are few.
    WholeProof,
    MoreInvariants,
    /// A few checks that stand a fair chance.
    Promising,
    OtherHints,
    LastResort,
}

/// Work that has not begun. It costs nothing until the scheduler comes to it.
pub(super) struct Move<'a> {
    rank: Rank,
    work: LocalBoxFuture<'a, Result<Moved<'a>, Stop>>,
}

pub(super) enum Moved<'a> {
    /// What was added holds and is kept, so the moves from the state before are no longer needed.
    Advanced(SearchState),
    /// The state stays as it is, and the strategy has these further moves from it.
    Later(Vec<Move<'a>>),
}

impl<'a> Move<'a> {
    pub(super) fn new(
        rank: Rank,
        work: impl Future<Output = Result<Moved<'a>, Stop>> + 'a,
    ) -> Self {
        Self { rank, work: Box::pin(work) }
    }
}

impl Moved<'_> {
    pub(super) const NOTHING: Self = Self::Later(Vec::new());
}

impl<V> Clone for Search<'_, '_, V> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<V> Copy for Search<'_, '_, V> {}

/// What came of confirming hints.
pub(super) enum Progress {
    /// The error has gone, and others are left.
    Advanced(SearchState),
    /// There are as many repairs as the job asks for.
    EnoughRepairs,
    /// The error stays, or more repairs are wanted.
    Unfinished,
}

impl<'a> From<Progress> for Moved<'a> {
    fn from(progress: Progress) -> Self {
        match progress {
            Progress::Advanced(state) => Self::Advanced(state),
            Progress::EnoughRepairs | Progress::Unfinished => Self::NOTHING,
        }
    }
}

impl<'a, 's, V: Verifier> Search<'a, 's, V> {
    pub(super) fn new(confirmer: &'a Confirmer<'a, 's, V>, proposer: &'a dyn Proposer) -> Self {
        Self { session: confirmer.session, confirmer, proposer, reach: Reach::Everything }
    }

    /// Searches on from `start`. The repairs that it finds are left with the confirmer.
    pub(super) async fn run(self, start: &SearchState) -> Result<(), Stop> {
        let mut agenda = strategies::moves(self, &Rc::new(start.clone()));
        let mut states = 0;
        while states < MAX_STATES && !self.session.is_repaired() {
            // Of two moves of one rank, the one that has waited longer is made.
            let Some(best) = (0..agenda.len()).min_by_key(|&index| agenda[index].rank) else {
                break;
            };
            match agenda.remove(best).work.await? {
                Moved::Advanced(next) => {
                    agenda = strategies::moves(self, &Rc::new(next));
                    states += 1;
                }
                Moved::Later(moves) => agenda.extend(moves),
            }
        }
        Ok(())
    }

    /// Confirms, on the exact text, hints that probes have found to remove the state's error.
    pub(super) async fn try_hints(
        self,
        state: &SearchState,
        found: &[Attempt],
    ) -> Result<Progress, Stop> {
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
                let next = SearchState::new(session, hints, &finding);
                return Ok(Progress::Advanced(SearchState {
                    invariants: state.invariants,
                    ..next
                }));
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
