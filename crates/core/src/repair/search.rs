//! Takes a member's errors one at a time, and keeps each hint that removes one.

use super::confirm::Confirmation;
use super::draft::Finding;
use super::screen::Hunt;
use super::session::{Attempt, Session, Stop};
use crate::diagnostic::{Diagnostic, Severity};
use crate::event::Judgement;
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
        Self { before, hints: Vec::new(), error: first_error(&finding) }
    }

    pub(super) fn after(&self, hints: Vec<Attempt>, finding: &Finding) -> Self {
        Self { before: self.before, hints, error: first_error(finding) }
    }
}

/// An error that names a place is worth more than a time-out beside it.
fn first_error(finding: &Finding) -> Diagnostic {
    let rank = |error: &&Diagnostic| {
        (
            error.kind() == crate::diagnostic::Kind::OutOfResources,
            error.location.map(|at| at.span.start),
        )
    };
    finding.errors.iter().min_by_key(rank).cloned().unwrap_or_else(|| {
        let gave_up = finding.verdict == Some(Verdict::OutOfResources);
        let message =
            if gave_up { "Verification out of resource" } else { "Dafny did not prove the member" };
        Diagnostic {
            severity: Severity::Error,
            location: None,
            message: message.to_owned(),
            related: Vec::new(),
        }
    })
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
                outcome = Some(state.after(hints, &finding));
                break;
            }
            Confirmation::Incomplete(finding) => {
                judge(Judgement::Failed(first_error(&finding).message))
            }
            Confirmation::Rejected(reason) => judge(Judgement::Failed(reason)),
        }
    }
    hunt.finish();
    Ok(outcome)
}

pub(super) fn reason(finding: &Finding) -> String {
    first_error(finding).message
}
