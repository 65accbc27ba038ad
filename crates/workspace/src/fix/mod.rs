//! Repairing one file: each failing member in turn, as soon as its verdict is in.

mod brittle;
mod explanation;
mod member;
mod outcome;
mod partial;
mod verdicts;

use std::collections::HashMap;

use laurel_core::model::Model;
use laurel_core::trust::Standing;
use laurel_core::verify::{MemberVerdict, Report, Scope, Verifier, VerifierError};
use laurel_syntax::{FileId, Location};

pub use self::brittle::Trial;
pub use self::member::Search;
pub use self::outcome::{
    Brittleness, CauseOutcome, EditOutcome, FileOutcome, HintOutcome, MemberOutcome, Status,
    SuggestionOutcome,
};
use self::verdicts::{Verdicts, Waiting, fails_a_test};
use crate::clock::Clock;
use crate::files::{TARGET, View, Workspace};
use crate::job::{FileError, Job, Step};
use crate::remark::Remark;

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
        // The members whose check took so long that the others were given their turn first.
        let (mut put_off, mut waiting) = (Vec::new(), Waiting::InTurn);
        loop {
            let Verdicts { members, report, slow } =
                self.next_verdicts(view, search.proposer, scope, &unheard, waiting).await?;
            if let Some(report) = &report {
                record_diagnostics(view, report, outcome);
                if !report.resolved {
                    return Ok(());
                }
            }
            let verdicts: HashMap<&str, &MemberVerdict> =
                members.iter().map(|member| (member.name.as_str(), member)).collect();
            let (heard, mut rest): (Vec<String>, Vec<String>) = unheard
                .into_iter()
                .partition(|name| report.is_some() || verdicts.contains_key(name.as_str()));
            if waiting == Waiting::ToTheEnd {
                outcome.members.retain(|member| !heard.contains(&member.name));
            }
            let first_new = outcome.members.len();
            for name in &heard {
                outcome.members.extend(self.first_outcome(
                    view,
                    name,
                    verdicts.get(name.as_str()).copied(),
                ));
            }
            let mut failing: Vec<String> = outcome.members[first_new..]
                .iter()
                .filter(|member| member.status == Status::Unproved)
                .map(|member| member.name.clone())
                .collect();
            if let Some(name) = &slow {
                rest.retain(|other| other != name);
                let member = self.slow_outcome(view, search, name).await?;
                if member.as_ref().is_none_or(|member| member.cause.is_none()) {
                    put_off.push(name.clone());
                }
                outcome.members.extend(member);
            }
            outcome.members.sort_by_key(|member| (member.place.line, member.place.column));
            let is_all_heard = report.is_some() && put_off.is_empty();
            outcome.checked = is_all_heard;
            update_standings(view, outcome);

            // A wrong member is soon explained, and leaves its time to those that need a search.
            if self.limit.is_some() && failing.len() > 2 {
                let snapshot = view.snapshot();
                let end = self.end_of_share(failing.len(), false);
                failing.sort_by_cached_key(|name| {
                    self.clock.now() >= end || !fails_a_test(search.proposer, snapshot, name)
                });
            }
            // The report is on the text as it is now, and so serves only until the first repair.
            let mut fitting_report = report.as_ref();
            for (index, name) in failing.iter().enumerate() {
                let is_last = index + 1 == failing.len() && is_all_heard;
                let Some(member) = outcome.members.iter_mut().find(|member| member.name == *name)
                else {
                    continue;
                };
                let end = self.end_of_share(failing.len() - index, is_last);
                self.repair_member(view, search, fitting_report, end, member).await?;
                if member.status == Status::Repaired {
                    fitting_report = None;
                }
                update_standings(view, outcome);
            }
            let is_out_of_time = report.is_none() && failing.is_empty() && slow.is_none();
            if is_all_heard || is_out_of_time {
                return Ok(());
            }
            if report.is_some() || (rest.is_empty() && !put_off.is_empty()) {
                (rest, waiting) = (std::mem::take(&mut put_off), Waiting::ToTheEnd);
            }
            (scope, unheard) = (Scope::Members(rest.clone()), rest);
        }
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
