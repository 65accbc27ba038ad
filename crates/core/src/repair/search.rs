//! Takes a member's errors one at a time, and keeps each hint that removes one.

use std::ops::ControlFlow;

use laurel_syntax::Expr;

use super::confirm::Confirmation;
use super::draft::Finding;
use super::screen::Hunt;
use super::session::{Attempt, Session, Stop};
use super::{invariants, measures};
use crate::diagnostic::{Diagnostic, Kind, Severity};
use crate::event::Judgement;
use crate::place::{locate, loops};
use crate::propose::Proposer;
use crate::verify::{MemberVerdict, Report, Verdict, Verifier};

/// A proof with more errors than this is beyond the search.
const MAX_ROUNDS: usize = 12;
/// How many more checks are spent on alternatives, once there is a repair.
const CHECKS_FOR_ALTERNATIVES: usize = 16;

/// A state to search on from.
#[derive(Clone)]
pub(super) struct Start<'a> {
    /// Dafny's report on the user's text.
    pub(super) before: &'a Report,
    pub(super) hints: Vec<Attempt>,
    /// The first error that is left with those hints.
    pub(super) error: Diagnostic,
}

impl<'a> Start<'a> {
    pub(super) fn new<V: Verifier>(
        session: &Session<'_, V>,
        before: &'a Report,
        verdict: &MemberVerdict,
    ) -> Self {
        let finding = session.draft(&[]).finding(before, &verdict.name);
        Self { before, hints: Vec::new(), error: first_met(session, &finding) }
    }

    pub(super) fn claims(&self) -> Vec<Expr> {
        self.hints.iter().filter_map(|hint| hint.candidate.claim()).collect()
    }

    pub(super) fn after<V>(
        &self,
        session: &Session<'_, V>,
        hints: Vec<Attempt>,
        finding: &Finding,
    ) -> Self {
        Self { before: self.before, hints, error: first_met(session, finding) }
    }
}

/// The error that a run of the member meets first. One that names a place is worth more than a
/// time-out beside it.
fn first_met<V>(session: &Session<'_, V>, finding: &Finding) -> Diagnostic {
    let rank = |error: &&Diagnostic| {
        let places = locate(session.program, session.member, error).places;
        (error.kind() == Kind::OutOfResources, places.first().map(|place| place.slot.offset))
    };
    finding.errors.iter().min_by_key(rank).cloned().unwrap_or_else(|| Diagnostic {
        severity: Severity::Error,
        location: None,
        message: reason(finding),
        related: Vec::new(),
    })
}

pub(super) fn reason(finding: &Finding) -> String {
    let gave_up = finding.verdict == Some(Verdict::OutOfResources);
    let unexplained =
        if gave_up { "Verification out of resource" } else { "Dafny did not prove the member" };
    finding.errors.first().map_or(unexplained, |error| &error.message).to_owned()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Breadth {
    /// Only the likeliest candidates.
    Narrow,
    Wide,
    /// As `Wide`, but once the likeliest have been mentioned in vain, the loops' invariants are
    /// suspected. Ruling out every other assertion costs far more than trying that.
    WideInLoops,
}

pub(super) async fn run<V: Verifier>(
    session: &Session<'_, V>,
    proposer: &dyn Proposer,
    start: &Start<'_>,
) -> Result<(), Stop> {
    let loops = loops(session.program, session.member);
    let mut state = start.clone();
    // A loop with no invariant at all is a likelier cause than any missing assertion.
    let mut is_searched = loops.iter().all(|found| found.has_invariant);
    if is_searched {
        let breadth = if loops.is_empty() { Breadth::Wide } else { Breadth::WideInLoops };
        remove_errors(session, proposer, &mut state, breadth).await?;
    }
    for breadth in [Breadth::Narrow, Breadth::Wide] {
        if loops.is_empty() || session.is_repaired() {
            break;
        }
        if let Some(next) = add_invariants(session, proposer, &state, breadth).await? {
            (state, is_searched) = (next, false);
        }
        if !is_searched {
            remove_errors(session, proposer, &mut state, breadth).await?;
        }
    }
    Ok(())
}

/// Goes on until the member is repaired, or an error stays.
async fn remove_errors<V: Verifier>(
    session: &Session<'_, V>,
    proposer: &dyn Proposer,
    state: &mut Start<'_>,
    breadth: Breadth,
) -> Result<(), Stop> {
    for _ in 0..MAX_ROUNDS {
        if session.is_repaired() {
            break;
        }
        match remove_error(session, proposer, state, breadth).await? {
            Some(next) => *state = next,
            // The hint may need a definition that the probes left out.
            None if session.probing.deepen() => {}
            None => break,
        }
    }
    Ok(())
}

/// Gives the next state, unless the member is now repaired or no invariant was found.
async fn add_invariants<'a, V: Verifier>(
    session: &Session<'_, V>,
    proposer: &dyn Proposer,
    state: &Start<'a>,
    breadth: Breadth,
) -> Result<Option<Start<'a>>, Stop> {
    let found = invariants::infer(session, proposer, state, breadth).await?;
    if found.is_empty() {
        return Ok(None);
    }
    let hints = [state.hints.clone(), found].concat();
    match session.confirm(state.before, &hints).await? {
        Confirmation::Proved(proof) => session.accept(state.before, proof).await.map(|()| None),
        Confirmation::Incomplete(finding) => Ok(Some(state.after(session, hints, &finding))),
        Confirmation::Rejected(_) => Ok(None),
    }
}

/// Gives the next state, unless the member is now repaired or the error could not be removed.
async fn remove_error<'a, V: Verifier>(
    session: &Session<'_, V>,
    proposer: &dyn Proposer,
    state: &Start<'a>,
    breadth: Breadth,
) -> Result<Option<Start<'a>>, Stop> {
    if let Some(measure) = measures::find(session, proposer, state).await?
        && let ControlFlow::Break(next) = keep(session, state, &[measure]).await?
    {
        return Ok(next);
    } else if session.is_repaired() {
        return Ok(None);
    }
    let mut step = None;
    loop {
        let is_last = step.is_some() || breadth == Breadth::Narrow;
        let breadth = if is_last { Breadth::Narrow } else { breadth };
        let mut hunt = Hunt::new(session, proposer, state, step, breadth);
        loop {
            let Some(found) = hunt.next().await? else {
                if !hunt.resume() || session.is_repaired() {
                    break;
                }
                // Invariants that do not finish the proof are dropped, and the hunt goes on.
                add_invariants(session, proposer, state, Breadth::Narrow).await?;
                if session.is_repaired() {
                    break;
                }
                continue;
            };
            if let ControlFlow::Break(next) = keep(session, state, &found).await? {
                hunt.finish();
                return Ok(next);
            } else if session.is_repaired() {
                hunt.wind_down(CHECKS_FOR_ALTERNATIVES);
            }
        }
        step = if is_last || session.is_repaired() {
            None
        } else {
            hunt.useful_but_unproved().await?
        };
        hunt.finish();
        if step.is_none() {
            return Ok(None);
        }
    }
}

/// Confirms hints that probes have found to remove the error. Breaks with the next state, or with
/// none when there are repairs enough.
async fn keep<'a, V: Verifier>(
    session: &Session<'_, V>,
    state: &Start<'a>,
    found: &[Attempt],
) -> Result<ControlFlow<Option<Start<'a>>>, Stop> {
    let hints = [&state.hints, found].concat();
    let judge =
        |judgement: Judgement| session.judge(found.iter().map(|it| (it.index, judgement.clone())));
    match session.confirm(state.before, &hints).await? {
        Confirmation::Proved(proof) => {
            session.accept(state.before, proof).await?;
            if session.patches.borrow().len() > session.job.settings.alternatives {
                return Ok(ControlFlow::Break(None));
            }
        }
        Confirmation::Incomplete(finding)
            if finding.clears(&state.error) && !session.is_repaired() =>
        {
            judge(Judgement::Progress);
            return Ok(ControlFlow::Break(Some(state.after(session, hints, &finding))));
        }
        Confirmation::Incomplete(finding) => {
            // The probes were misled.
            session.probing.deepen();
            judge(Judgement::Failed(reason(&finding)));
        }
        Confirmation::Rejected(reason) => judge(Judgement::Failed(reason)),
    }
    Ok(ControlFlow::Continue(()))
}
