//! Repairing one file: each failing member in turn, as soon as its verdict is in.

mod brittle;
mod explanation;
mod member;
mod outcome;
mod partial;

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::future::poll_fn;
use std::task::Poll;
use std::time::Duration;

use laurel_core::model::Model;
use laurel_core::trust::Standing;
use laurel_core::verify::{MemberVerdict, Report, Scope, Verdict, Verifier, VerifierError};
use laurel_syntax::{FileId, Location};

pub use self::brittle::{Brittleness, Trial};
pub use self::member::Search;
pub use self::outcome::{
    CauseOutcome, EditOutcome, FileOutcome, HintOutcome, MemberOutcome, Status, SuggestionOutcome,
};
use crate::clock::{Clock, unless, until};
use crate::files::{TARGET, View, Workspace};
use crate::job::{FileError, Job, Step};
use crate::remark::Remark;

/// How long a check goes on after a member has failed. Most end by then. One that does not is broken
/// off for the search, and is taken up again on the repaired text.
const PATIENCE: Duration = Duration::from_secs(2);

/// What one check has brought.
struct Verdicts {
    members: Vec<MemberVerdict>,
    /// `None` if the check was broken off.
    report: Option<Report>,
}

impl<V: Verifier, C: Clock> Job<'_, V, C> {
    /// Repairs the chosen members of `target`, and checks them all on the text that results. Their
    /// proofs are then conditional on what [`Self::establish_repairs`] has yet to check.
    pub async fn repair_file<M: Model>(
        &mut self,
        workspace: &mut Workspace<'_>,
        target: FileId,
        search: &Search<'_, M>,
        outcome: &mut FileOutcome,
    ) -> Result<(), FileError> {
        let mut view = self.open(workspace, target)?;
        self.repair_members(&mut view, search, outcome).await?;
        Ok(self.recheck(&mut view, outcome).await?)
    }

    /// Finds out what the proofs of a repaired file rest on.
    pub async fn establish_repairs(
        &mut self,
        workspace: &mut Workspace<'_>,
        target: FileId,
        outcome: &mut FileOutcome,
    ) -> Result<(), FileError> {
        let Some(claims) = workspace.claims.get(&target) else { return Ok(()) };
        let (members, evidence) = (claims.members.clone(), claims.evidence.clone());
        let mut view = View { evidence, ..self.open(workspace, target)? };
        let established = self.establish(&mut view, &members).await;
        update_standings(&mut view, outcome);
        Ok(established?)
    }

    async fn repair_members<M: Model>(
        &mut self,
        view: &mut View<'_, '_>,
        search: &Search<'_, M>,
        outcome: &mut FileOutcome,
    ) -> Result<(), VerifierError> {
        let wanted = self.selection.names_in(view.snapshot(), TARGET);
        let mut unheard = wanted.clone();
        // Errors that belong to no member come only when Dafny is asked about everything.
        let is_whole_program = view.files.len() == 1 && self.selection.is_everything();
        let mut scope =
            if is_whole_program { Scope::Everything } else { Scope::Members(wanted.clone()) };
        self.observer.step(Step::Checking(&outcome.path));
        loop {
            let Verdicts { members, report } = self.next_verdicts(view, scope, &unheard).await?;
            if let Some(report) = &report {
                record_diagnostics(view, report, outcome);
                if !report.resolved {
                    return Ok(());
                }
            }
            let first_new = outcome.members.len();
            let verdicts: HashMap<&str, &MemberVerdict> =
                members.iter().map(|member| (member.name.as_str(), member)).collect();
            let (heard, rest): (Vec<String>, Vec<String>) = unheard
                .into_iter()
                .partition(|name| report.is_some() || verdicts.contains_key(name.as_str()));
            for name in &heard {
                outcome.members.extend(self.first_outcome(
                    view,
                    name,
                    verdicts.get(name.as_str()).copied(),
                ));
            }
            let failing: Vec<String> = outcome.members[first_new..]
                .iter()
                .filter(|member| member.status == Status::Unproved)
                .map(|member| member.name.clone())
                .collect();
            outcome.members.sort_by_key(|member| (member.place.line, member.place.column));
            outcome.checked = report.is_some();
            update_standings(view, outcome);

            // The report is on the text as it is now, and so serves only until the first repair.
            let mut fitting_report = report.as_ref();
            for (index, name) in failing.iter().enumerate() {
                let is_last = index + 1 == failing.len() && report.is_some();
                let Some(member) = outcome.members.iter_mut().find(|member| member.name == *name)
                else {
                    continue;
                };
                self.repair_member(view, search, fitting_report, self.end_of_turn(is_last), member)
                    .await?;
                if member.status == Status::Repaired {
                    fitting_report = None;
                }
                update_standings(view, outcome);
            }
            if report.is_some() || failing.is_empty() {
                return Ok(());
            }
            (scope, unheard) = (Scope::Members(rest.clone()), rest);
        }
    }

    /// Checks until all of the verdicts are in, or the time is up, or a failure has waited long enough.
    async fn next_verdicts(
        &mut self,
        view: &mut View<'_, '_>,
        scope: Scope,
        unheard: &[String],
    ) -> Result<Verdicts, VerifierError> {
        let (clock, limit, snapshot) = (self.clock, self.limit, view.snapshot().clone());
        let has_proof =
            |name: &&str| snapshot.find(name).is_some_and(|id| snapshot.body(id).is_some());
        let mut awaited: HashSet<&str> =
            unheard.iter().map(String::as_str).filter(has_proof).collect();
        let (mut members, break_off_at) = (Vec::new(), Cell::new(None));
        let mut listen = |member: &MemberVerdict| {
            let has_failed =
                awaited.remove(member.name.as_str()) && member.verdict != Verdict::Proved;
            if awaited.is_empty() {
                break_off_at.set(None);
            } else if has_failed && break_off_at.get().is_none() {
                break_off_at.set(Some(clock.now() + PATIENCE));
            }
            members.push(member.clone());
        };
        // It is polled right after the check, which is what sets the moment.
        let moment = || poll_fn(|_| break_off_at.get().map_or(Poll::Pending, Poll::Ready));
        let patience = async {
            clock.sleep_until(moment().await).await;
            // If the last verdict has come meanwhile, the report is about to.
            moment().await;
        };
        let checking = unless(self.check(&mut view.evidence, scope, &mut listen), patience);
        let report = until(clock, limit, checking).await.flatten().transpose()?;
        let members = report.as_ref().map_or(members, |report| report.members.clone());
        Ok(Verdicts { members, report })
    }

    /// What Dafny says of a member before any repair. `None` if it has nothing to prove, and was not
    /// asked for by name.
    fn first_outcome(
        &self,
        view: &View<'_, '_>,
        name: &str,
        verdict: Option<&MemberVerdict>,
    ) -> Option<MemberOutcome> {
        let snapshot = view.snapshot();
        let id = snapshot.find(name)?;
        let (is_callable, has_body) =
            (snapshot[id].callable().is_some(), snapshot.body(id).is_some());
        let status = match view.evidence.is_proved(name) {
            false if verdict.is_some() => Status::Unproved,
            _ if !has_body && self.selection.is_everything() => return None,
            // Dafny calls a lemma without a body correct, having proved nothing of its claim.
            _ if is_callable && !has_body => Status::Skipped,
            false => Status::Skipped,
            true => Status::Verified,
        };
        let errors = verdict.into_iter().flat_map(|verdict| &verdict.errors);
        Some(MemberOutcome {
            name: name.to_owned(),
            place: view.place(Location { file: TARGET, span: snapshot[id].item.name_span }),
            status,
            leans_on: Vec::new(),
            vacuous: false,
            hints: Vec::new(),
            stability: None,
            brittle: None,
            progress: Vec::new(),
            cause: None,
            suggestions: Vec::new(),
            learnt: Vec::new(),
            errors: errors.map(|error| view.diagnostic(error)).collect(),
            reason: None,
            model_failure: None,
        })
    }

    /// Gives Dafny the text with every hint in it, since most verdicts so far were on an earlier one.
    async fn recheck(
        &mut self,
        view: &mut View<'_, '_>,
        outcome: &mut FileOutcome,
    ) -> Result<(), VerifierError> {
        let mut members = holding(outcome);
        members.extend(view.workspace.members_within_reach(&view.files, view.snapshot()));
        if !view.evidence.unasked(&members).is_empty() {
            self.observer.step(Step::Rechecking(&outcome.path));
        }
        let is_complete =
            self.check_until(self.end_of_grace(), &mut view.evidence, &members).await?;
        for member in outcome.members.iter_mut().filter(|member| member.holds()) {
            match view.evidence.is_proved(&member.name) {
                true => {}
                false if is_complete => member.status = Status::Unstable,
                false => outcome.checked = false,
            }
        }
        update_standings(view, outcome);
        Ok(())
    }
}

/// Takes down the errors that belong to no member, and the warnings.
fn record_diagnostics(view: &View<'_, '_>, report: &Report, outcome: &mut FileOutcome) {
    for diagnostic in &report.diagnostics {
        let list = match diagnostic.location {
            _ if diagnostic.is_error() && report.resolved => &mut outcome.errors,
            _ if diagnostic.is_error() => &mut outcome.problems,
            Some(Location { file: TARGET, .. }) if report.resolved => &mut outcome.warnings,
            _ => continue,
        };
        list.push(view.diagnostic(diagnostic));
    }
    if !report.resolved {
        let message = format!("Dafny cannot parse or resolve {}", outcome.path);
        outcome.problems.push(Remark::new(None, message));
    }
}

/// Says of each member no more than the evidence on the present text supports.
fn update_standings(view: &mut View<'_, '_>, outcome: &mut FileOutcome) {
    for member in &mut outcome.members {
        let standing = view.evidence.standing(&member.name);
        member.vacuous = member.holds() && matches!(standing, Standing::Vacuous(_));
        member.leans_on = match standing {
            _ if !member.holds() => Vec::new(),
            _ if standing.is_proved() => view.reliances(standing.leans_on()),
            _ => {
                let what = "the text with all of the hints in it, which Dafny has not checked";
                vec![Remark::new(Some(member.place.clone()), what)]
            }
        };
    }
    let unstable = outcome.members.iter().filter(|member| member.status == Status::Unstable);
    view.claim(
        holding(outcome).into_iter().chain(unstable.map(|member| member.name.clone())).collect(),
    );
}

fn holding(outcome: &FileOutcome) -> Vec<String> {
    outcome
        .members
        .iter()
        .filter(|member| member.holds())
        .map(|member| member.name.clone())
        .collect()
}
