//! The first check of a file's members. It is broken off when its verdicts give other work to do,
//! or when one member holds up the rest.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::future::{pending, poll_fn};
use std::task::Poll;
use std::time::Duration;

use laurel_core::model::Model;
use laurel_core::propose::Proposer;
use laurel_core::repair::Settings;
use laurel_core::suspicion::Inquiry;
use laurel_core::verify::{
    Budget, MemberVerdict, Priority, Query, Report, Scope, Verdict, Verifier, VerifierError,
};
use laurel_syntax::{Context, Snapshot};

use super::member::Search;
use super::outcome::{MemberOutcome, Status};
use crate::clock::{Clock, unless, until};
use crate::files::View;
use crate::job::Job;

/// How long a check goes on after a member has failed. Most end by then. One that does not is broken
/// off for the search, and is taken up again on the repaired text.
const PATIENCE: Duration = Duration::from_secs(2);
/// No member counts as slow sooner than this, which is enough for Dafny to start.
const LEAST_WAIT: Duration = Duration::from_secs(5);
/// A cautious figure for how fast Dafny resolves a program.
const BYTES_A_SECOND: usize = 10_000;
/// For a check that is only to give a slow member a verdict of some kind.
const GLANCE: Budget = Budget::of_probe(500_000, 1);

/// What one check has brought.
pub(super) struct Verdicts {
    pub(super) members: Vec<MemberVerdict>,
    /// `None` if the check was broken off.
    pub(super) report: Option<Report>,
    /// The member that it had then been waiting on for too long, if any.
    pub(super) slow: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Waiting {
    /// A member may take a quarter of the time that is left.
    InTurn,
    /// All other members have had their turn.
    ToTheEnd,
}

impl<V: Verifier, C: Clock> Job<'_, V, C> {
    /// Checks until all of the verdicts are in, or the time is up, or a failure has waited long
    /// enough, or a slow member has.
    pub(super) async fn next_verdicts(
        &mut self,
        view: &mut View<'_, '_>,
        proposer: &dyn Proposer,
        scope: Scope,
        unheard: &[String],
        waiting: Waiting,
    ) -> Result<Verdicts, VerifierError> {
        let (clock, limit, snapshot) = (self.clock, self.limit, view.snapshot().clone());
        let has_proof =
            |name: &&str| snapshot.find(name).is_some_and(|id| snapshot.body(id).is_some());
        let awaited: RefCell<HashSet<&str>> =
            RefCell::new(unheard.iter().map(String::as_str).filter(has_proof).collect());
        // With no limit, each member has its own time, and Dafny's limit ends a slow check.
        let end_of_wait = |least: Duration| {
            let (now, limit) = (clock.now(), limit.filter(|_| waiting == Waiting::InTurn)?);
            Some(now + least.max(limit.saturating_sub(now) / 4))
        };
        let slow_at = Cell::new(end_of_wait(LEAST_WAIT + time_to_read(&snapshot)));
        let (mut members, break_off_at) = (Vec::new(), Cell::new(None));
        let mut listen = |member: &MemberVerdict| {
            let mut awaited = awaited.borrow_mut();
            let has_failed =
                awaited.remove(member.name.as_str()) && member.verdict != Verdict::Proved;
            if awaited.is_empty() {
                break_off_at.set(None);
            } else if has_failed && break_off_at.get().is_none() {
                break_off_at.set(Some(clock.now() + PATIENCE));
            }
            slow_at.set(end_of_wait(LEAST_WAIT));
            members.push(member.clone());
        };
        // It is polled right after the check, which is what sets the moment.
        let moment = || poll_fn(|_| break_off_at.get().map_or(Poll::Pending, Poll::Ready));
        let patience = async {
            clock.sleep_until(moment().await).await;
            // If the last verdict has come meanwhile, the report is about to.
            moment().await;
        };
        let (slow, has_more_files) = (Cell::new(None), self.has_more_files);
        let hold_up = async {
            sleep_until_unmoved(clock, &slow_at).await;
            // Dafny takes the members in order, so the first has been at it longest.
            slow.set(unheard.iter().find(|name| awaited.borrow().contains(name.as_str())));
            let is_in_the_way = has_more_files || awaited.borrow().len() > 1;
            if !slow.get().is_some_and(|it| is_in_the_way || fails_a_test(proposer, &snapshot, it))
            {
                pending::<()>().await;
            }
        };
        let end = limit.map(|limit| match waiting {
            Waiting::InTurn => limit,
            Waiting::ToTheEnd => self.end_of_turn(true),
        });
        let checking = unless(self.check(&mut view.evidence, scope, &mut listen), patience);
        let checked = until(clock, end, unless(checking, hold_up)).await;
        let report = checked.flatten().flatten().transpose()?;
        let is_unheard =
            |name: &&String| report.is_none() && awaited.borrow().contains(name.as_str());
        let slow = slow.get().filter(is_unheard).cloned();
        let members = report.as_ref().map_or(members, |report| report.members.clone());
        Ok(Verdicts { members, report, slow })
    }

    /// Names a member that has no verdict yet. If it is wrong, a cause can be had without one.
    pub(super) async fn slow_outcome<M: Model>(
        &mut self,
        view: &mut View<'_, '_>,
        search: &Search<'_, M>,
        name: &str,
    ) -> Result<Option<MemberOutcome>, VerifierError> {
        let Some(mut member) = self.first_outcome(view, name, None) else { return Ok(None) };
        let end = self.end_of_turn(false);
        if end > self.clock.now() && fails_a_test(search.proposer, view.snapshot(), name) {
            let query = Query {
                files: view.snapshot().sources().to_vec(),
                scope: Scope::Members(vec![name.to_owned()]),
                options: self.options.clone(),
                budget: GLANCE,
                priority: Priority::Search,
            };
            let glance =
                until(self.clock, Some(end), self.verifier.check(&query, &mut |_| {})).await;
            if let Some(report) = glance.transpose()? {
                // It may yet verify as it stands, so no hints are looked for.
                let settings = || Settings { max_checks: 0, ..(search.settings)() };
                let causes_only =
                    Search { proposer: search.proposer, model: None::<&M>, settings: &settings };
                self.repair_member(view, &causes_only, Some(&report), end, &mut member).await?;
            }
        }
        if member.cause.is_none() {
            member.status = Status::OutOfTime;
            member.reason = Some("Dafny's first check of it did not end in time.".to_owned());
        }
        Ok(Some(member))
    }
}

fn time_to_read(snapshot: &Snapshot) -> Duration {
    let bytes: usize = snapshot.sources().iter().map(|file| file.text.len()).sum();
    Duration::from_secs((bytes / BYTES_A_SECOND) as u64)
}

/// Sleeps until a moment that may be put back meanwhile, or for ever if there is none.
async fn sleep_until_unmoved(clock: &impl Clock, moment: &Cell<Option<Duration>>) {
    while let Some(planned) = moment.get() {
        clock.sleep_until(planned).await;
        if moment.get() <= Some(planned) {
            return;
        }
    }
    pending().await
}

pub(super) fn fails_a_test(proposer: &dyn Proposer, snapshot: &Snapshot, name: &str) -> bool {
    snapshot.find(name).is_some_and(|member| {
        !proposer
            .suspect(&Context::new(snapshot, member), &Inquiry::default())
            .suspicions
            .is_empty()
    })
}
