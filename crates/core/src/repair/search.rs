//! Takes a member's errors one at a time, and keeps each hint that removes one.

use super::confirm::Confirmation;
use super::draft::Finding;
use super::screen::Hunt;
use super::session::{Attempt, Session, Stop};
use crate::diagnostic::{Diagnostic, Kind, Severity};
use crate::event::Judgement;
use crate::place::locate;
use crate::propose::Proposer;
use crate::verify::{MemberVerdict, Report, Verdict, Verifier};

/// A proof that needs more hints than this is beyond the search.
const MAX_HINTS: usize = 12;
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

pub(super) async fn run<V: Verifier>(
    session: &Session<'_, V>,
    proposer: &dyn Proposer,
    start: &Start<'_>,
) -> Result<(), Stop> {
    let mut state = start.clone();
    while state.hints.len() < MAX_HINTS && !session.is_repaired() {
        match remove_error(session, proposer, &state).await? {
            Some(next) => state = next,
            None => break,
        }
    }
    Ok(())
}

/// Gives the next state, unless the member is now repaired or the error could not be removed.
async fn remove_error<'a, V: Verifier>(
    session: &Session<'_, V>,
    proposer: &dyn Proposer,
    state: &Start<'a>,
) -> Result<Option<Start<'a>>, Stop> {
    let mut hunt = Hunt::new(session, proposer, state);
    let mut outcome = None;
    while let Some(found) = hunt.next().await? {
        let hints = [state.hints.clone(), found.clone()].concat();
        let judge = |judgement: Judgement| {
            session.judge(found.iter().map(|it| (it.index, judgement.clone())))
        };
        match session.confirm(state.before, &hints).await? {
            Confirmation::Proved(proof) => {
                session.accept(state.before, proof).await?;
                if session.patches.borrow().len() > session.job.settings.alternatives {
                    break;
                }
                hunt.wind_down(CHECKS_FOR_ALTERNATIVES);
            }
            Confirmation::Incomplete(finding)
                if finding.clears(&state.error) && !session.is_repaired() =>
            {
                judge(Judgement::Progress);
                outcome = Some(state.after(session, hints, &finding));
                break;
            }
            Confirmation::Incomplete(finding) => judge(Judgement::Failed(reason(&finding))),
            Confirmation::Rejected(reason) => judge(Judgement::Failed(reason)),
        }
    }
    hunt.finish();
    Ok(outcome)
}
