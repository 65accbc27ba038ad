//! Finding, or judging, the contracts of one file's methods and functions.

use std::collections::BTreeSet;
use std::time::Duration;

use laurel_contract::{
    Comparison, Contract, Flaw, Member, Outcome, Strength, Subject, compare_members, members,
    propose_until, strength,
};
use laurel_core::model::Model;
use laurel_core::verify::{Scope, Verifier, VerifierError};
use laurel_syntax::{DeclId, Edit, FileId, Snapshot, SourceFile};
use serde::Serialize;

use crate::clock::{Clock, until};
use crate::files::{Part, TARGET, View, Workspace};
use crate::job::{FileError, Job, Step, ensure_resolved};

/// What was found for a member. It is also the format of `laurel contracts --json`.
#[derive(Debug, Default, Serialize)]
pub struct Finding {
    pub name: String,
    pub status: Status,
    pub added: Contract,
    /// Unless this is empty, a proof is conditional.
    pub leans_on: Vec<String>,
    pub broken_callers: Vec<String>,
    pub strength: Option<Strength>,
    pub comparison: Option<Comparison>,
    pub flaws: Vec<Flaw>,
    pub reason: Option<String>,
    pub model_failure: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Proposed,
    /// It has a contract, which Dafny proves.
    Verified,
    /// It has a contract, which Dafny does not prove.
    Unproved,
    NoContract,
    #[default]
    OutOfTime,
}

/// What to do besides proposing from the code.
pub struct Request<'a, M> {
    pub model: Option<&'a M>,
    /// The text of a file with contracts to compare with.
    pub reference: Option<&'a str>,
}

impl Finding {
    pub fn is_proved(&self) -> bool {
        matches!(self.status, Status::Proposed | Status::Verified)
    }

    pub fn is_settled(&self) -> bool {
        self.is_proved() && self.broken_callers.is_empty()
    }
}

impl<V: Verifier, C: Clock> Job<'_, V, C> {
    /// Adds a finding for each chosen member, in source order.
    pub async fn find_contracts<M: Model>(
        &mut self,
        workspace: &mut Workspace<'_>,
        target: FileId,
        request: &Request<'_, M>,
        findings: &mut Vec<Finding>,
    ) -> Result<(), FileError> {
        let mut view = self.open(workspace, target)?;
        let report = self.check(&mut view.evidence, Scope::Resolve, &mut |_| {}).await?;
        ensure_resolved(&view, &report)?;
        let chosen = self.members_for_contracts(view.snapshot())?;
        let order = callees_first(view.snapshot(), &chosen);
        let mut done = Vec::new();
        for &index in &order {
            let member = &chosen[index];
            self.observer.step(Step::Working(&member.name));
            let mut finding = Finding { name: member.name.clone(), ..Finding::default() };
            let end = self.end_of_turn(done.len() + 1 == order.len());
            let work = self.find_contract(&mut view, request, member, end, &mut finding);
            until(self.clock, Some(end), work).await.transpose()?;
            let position = done.partition_point(|&earlier| earlier < index);
            done.insert(position, index);
            findings.insert(position, finding);
            update_standings(&view, findings);
        }
        self.recheck_contracts(&mut view, findings).await
    }

    fn members_for_contracts(&self, snapshot: &Snapshot) -> Result<Vec<Member>, FileError> {
        let asked = self.selection.names_in(snapshot, TARGET);
        let mut possible = members(&snapshot.sources()[TARGET].text);
        if self.selection.is_everything() {
            possible.retain(|member| member.has_interface);
            return Ok(possible);
        }
        possible.retain(|member| asked.contains(&member.name));
        match asked.iter().find(|name| possible.iter().all(|member| member.name != **name)) {
            Some(other) => {
                Err(FileError::Input(format!("{other} is not a method or a function with a body")))
            }
            None => Ok(possible),
        }
    }

    async fn find_contract<M: Model>(
        &self,
        view: &mut View<'_, '_>,
        request: &Request<'_, M>,
        member: &Member,
        end: Duration,
        finding: &mut Finding,
    ) -> Result<(), FileError> {
        let subject_in = |files: &[SourceFile]| Subject::new(files, &member.name, &self.options);
        let mut subject = subject_in(view.snapshot().sources()).map_err(FileError::Input)?;
        // A contract that is being compared stays as it is.
        let may_add = !self.selection.is_everything() && request.reference.is_none();
        if !member.has_postcondition || may_add {
            self.propose_contract(view, request.model, &subject, end, finding).await?;
            subject = subject_in(view.snapshot().sources()).map_err(FileError::Input)?;
        }
        if finding.status != Status::Proposed && member.has_postcondition {
            let unasked = view.evidence.unasked(std::slice::from_ref(&member.name));
            view.evidence.check_some(self.verifier, unasked, &mut |_| {}).await?;
            let is_proved = view.evidence.is_proved(&member.name);
            finding.status = if is_proved { Status::Verified } else { Status::Unproved };
            finding.strength = strength(&subject);
        }
        let Some(text) = request.reference else { return Ok(()) };
        let in_reference = |why: String| FileError::Input(format!("in the reference: {why}"));
        let reference =
            subject_in(&[SourceFile::new("reference.dfy", text)]).map_err(in_reference)?;
        if !subject.has_signature_of(&reference) {
            let name = &member.name;
            return Err(FileError::Input(format!(
                "in the reference, {name} has other parameters or results"
            )));
        }
        finding.comparison = Some(compare_members(self.verifier, &subject, &reference).await?);
        Ok(())
    }

    async fn propose_contract(
        &self,
        view: &mut View<'_, '_>,
        model: Option<&impl Model>,
        subject: &Subject,
        end: Duration,
        finding: &mut Finding,
    ) -> Result<(), VerifierError> {
        // The last quarter of the time is for confirming what has been found by then.
        let hurry = self.clock.sleep_until(end - end.saturating_sub(self.clock.now()) / 4);
        let Outcome { proposal, flaws, model_failure } =
            match propose_until(self.verifier, model, subject, hurry).await {
                Err(VerifierError::Crashed(why)) => {
                    Outcome { proposal: Err(why), flaws: Vec::new(), model_failure: None }
                }
                other => other?,
            };
        (finding.flaws, finding.model_failure) = (flaws, model_failure);
        match proposal {
            Err(why) => (finding.status, finding.reason) = (Status::NoContract, Some(why)),
            Ok(proposal) => {
                let edit = Edit::between(view.snapshot().sources(), &proposal.files);
                let snapshot = view.snapshot().edited(&edit).expect("it was made from this text");
                view.apply(&finding.name, Part::Specification, &edit, self.no_evidence(&snapshot));
                (finding.status, finding.added) = (Status::Proposed, proposal.added);
                (finding.strength, finding.broken_callers) =
                    (proposal.strength, proposal.broken_callers);
            }
        }
        Ok(())
    }

    /// Gives Dafny the text with every contract in it. A caller that got a contract of its own may
    /// have been mended by it.
    async fn recheck_contracts(
        &mut self,
        view: &mut View<'_, '_>,
        findings: &mut [Finding],
    ) -> Result<(), FileError> {
        let mut proved: Vec<String> = findings
            .iter()
            .filter(|finding| finding.is_proved())
            .map(|finding| finding.name.clone())
            .collect();
        let callers = findings.iter().flat_map(|finding| finding.broken_callers.iter().cloned());
        let members: Vec<String> = proved.iter().cloned().chain(callers).collect();
        if self.check_until(self.end_of_grace(), &mut view.evidence, &members).await? {
            for finding in &mut *findings {
                finding.broken_callers.retain(|caller| !view.evidence.is_proved(caller));
                if finding.is_proved() && !view.evidence.is_proved(&finding.name) {
                    finding.status = Status::Unproved;
                }
            }
            proved.retain(|name| view.evidence.is_proved(name));
        }
        let established = self.establish(view, &proved).await;
        update_standings(view, findings);
        view.claim(proved);
        Ok(established?)
    }
}

/// Says of each member no more than the evidence on the present text supports.
fn update_standings(view: &View<'_, '_>, findings: &mut [Finding]) {
    for finding in findings {
        let standing = view.evidence.standing(&finding.name);
        finding.leans_on = match standing.is_proved() {
            _ if !finding.is_proved() => Vec::new(),
            true => standing.leans_on().iter().map(|reliance| reliance.what.clone()).collect(),
            false => vec![
                "the text with all of the contracts in it, which Dafny has not checked".to_owned(),
            ],
        };
    }
}

/// Indices into `members`, each after those that it calls. A caller's contract is then found with
/// theirs in place, and is not broken by them later.
fn callees_first(snapshot: &Snapshot, members: &[Member]) -> Vec<usize> {
    // A caller reaches all that its callee does, and the callee too.
    let reach = |member: &Member| -> BTreeSet<DeclId> {
        let id = snapshot.find(&member.name);
        id.into_iter().flat_map(|id| snapshot.uses().all(id).into_iter().chain([id])).collect()
    };
    let mut order: Vec<usize> = (0..members.len()).collect();
    order.sort_by_cached_key(|&index| reach(&members[index]).len());
    order
}
