//! From candidate clauses to a contract that Dafny has proved.

use std::future::pending;
use std::pin::pin;

use futures_util::future::{Either, select};
use laurel_core::diagnostic::{Diagnostic, Kind};
use laurel_core::event::Reliance;
use laurel_core::model::Model;
use laurel_core::repair::Outcome as Repair;
use laurel_core::source::{Insertion, Location, SourceFile, insert};
use laurel_core::trust::establish;
use laurel_core::verify::{DafnyVersion, Report, Verdict, Verifier, VerifierError};
use laurel_syntax::ast::StmtKind;
use laurel_syntax::{Edit, Snapshot, Span};
use serde::{Deserialize, Serialize};

use crate::ask::prompt;
use crate::clause::{Flaw, FlawKind, admit};
use crate::contract::Contract;
use crate::logic::{Claim, Logic};
use crate::sketch::{Sketch, sketch};
use crate::strength::{Strength, strength};
use crate::subject::{Subject, Written};

const SAMPLES: usize = 5;
/// Of each kind. More would make every check slow.
const MOST_CLAUSES: usize = 24;
/// The checks that the repair loop gets for all the clauses together, and then for each.
const CHECKS: [usize; 2] = [50, 20];
const RESOURCES: u32 = 10_000_000;
const NOT_PROVED_AT_LAST: &str =
    "The contract that was found could not be proved on the final text.";

/// Clauses with which Dafny proved the member, in exactly these files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proposal {
    /// What is added to the clauses that the member had.
    pub added: Contract,
    /// The invariants and other hints that their proof needs.
    pub hints: Vec<String>,
    /// The program with those clauses and hints.
    pub files: Vec<SourceFile>,
    pub dafny: DafnyVersion,
    /// Unless this is empty, the proof is conditional.
    pub leans_on: Vec<Reliance>,
    /// The members that verified, and that the new precondition or frame makes fail.
    pub broken_callers: Vec<String>,
    pub strength: Option<Strength>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    /// `Err` says why there is none.
    pub proposal: Result<Proposal, String>,
    /// What was wrong with the model's clauses.
    pub flaws: Vec<Flaw>,
    pub model_failure: Option<String>,
}

/// Searches for the best contract that can be proved. Dropping the future cancels the search.
pub async fn propose(
    verifier: &impl Verifier,
    model: Option<&impl Model>,
    subject: &Subject,
) -> Result<Outcome, VerifierError> {
    propose_until(verifier, model, subject, pending()).await
}

/// The same, but when `hurry` comes it makes do with the clauses that have been proved so far.
pub async fn propose_until(
    verifier: &impl Verifier,
    model: Option<&impl Model>,
    subject: &Subject,
    hurry: impl Future<Output = ()>,
) -> Result<Outcome, VerifierError> {
    let logic = Logic { verifier, subject };
    let (mut flaws, mut model_failure) = (Vec::new(), None);
    let before = logic.check(&subject.files, callers(subject), None).await?;
    if let Some(error) =
        before.diagnostics.iter().find(|diagnostic| diagnostic.is_error() && !before.resolved)
    {
        return Err(VerifierError::Refused(format!(
            "Dafny cannot parse or resolve the program: {}.",
            error.message
        )));
    }
    let mut offered = Contract::default();
    if let Some(model) = model {
        match model.sample(&prompt(subject), SAMPLES).await {
            Ok(replies) => (offered, flaws) = Contract::read(subject, &replies.join("\n\n")),
            Err(error) => model_failure = Some(error.to_string()),
        }
        logic.keep_resolving(&mut offered, &mut flaws).await?;
    }
    let mut search = Search {
        verifier,
        hinted: subject.in_text(subject.text().to_owned()),
        contract: candidates(subject, &offered),
        hints: Vec::new(),
        proved: None,
    };
    let ended = match select(pin!(search.prove(&offered)), pin!(hurry)).await {
        Either::Left((ended, _)) => Some(ended?),
        Either::Right(_) => None,
    };
    let ended = match (ended, search.proved.take()) {
        (Some(ended), _) => ended,
        (None, Some(proved)) => {
            search.contract = proved;
            Ok(())
        }
        // With nothing to keep, one check for each clause is all that there may be time for.
        (None, None) => search.prove_unaided().await?,
    };
    let proposal = match ended {
        Ok(()) => search.conclude(&before).await?,
        Err(why) => Err(why),
    };
    Ok(Outcome { proposal, flaws, model_failure })
}

fn candidates(subject: &Subject, offered: &Contract) -> Contract {
    let (requires, ensures) =
        (subject.all_inward(&offered.requires), subject.all_inward(&offered.ensures));
    let found = sketch(&subject.context(), &Sketch { requires, frame: Vec::new(), ensures });
    let gated = |all: &[laurel_syntax::Expr], is_postcondition| -> Vec<String> {
        let admitted = all.iter().filter_map(|clause| {
            admit(subject, is_postcondition, &subject.outward(clause), &mut Vec::new())
        });
        admitted.take(MOST_CLAUSES).collect()
    };
    let frame = found.frame.iter().map(ToString::to_string).collect();
    Contract {
        requires: gated(&found.requires, false),
        frame,
        ensures: gated(&found.ensures, true),
    }
}

fn callers(subject: &Subject) -> Vec<String> {
    let uses = subject.program.uses();
    let callers = subject
        .program
        .decls()
        .filter(|(id, _)| *id != subject.id && uses.direct(*id).contains(&subject.id));
    callers.map(|(_, decl)| decl.name.clone()).collect()
}

impl<V: Verifier> Logic<'_, V> {
    /// Drops each clause that Dafny cannot resolve, with Dafny's reason.
    async fn keep_resolving(
        &self,
        contract: &mut Contract,
        flaws: &mut Vec<Flaw>,
    ) -> Result<(), VerifierError> {
        for (list, is_postcondition) in
            [(&mut contract.requires, false), (&mut contract.ensures, true)]
        {
            for clause in std::mem::take(list).into_iter().take(MOST_CLAUSES) {
                let own = std::slice::from_ref(&clause);
                let (requires, ensures) =
                    if is_postcondition { (&[][..], own) } else { (own, &[][..]) };
                let Some(why) = self.objection(requires, ensures).await? else {
                    list.push(clause);
                    continue;
                };
                let is_name =
                    why.contains("unresolved identifier") || why.contains("does not exist");
                let kind = if is_name { FlawKind::InventedName } else { FlawKind::MismatchedTypes };
                flaws.push(Flaw {
                    kind,
                    clause,
                    explanation: format!("Dafny says: {why}."),
                    mended: None,
                });
            }
        }
        Ok(())
    }
}

struct Search<'a, V> {
    verifier: &'a V,
    /// The member with the hints that have been found, and none of the new clauses.
    hinted: Subject,
    hints: Vec<String>,
    contract: Contract,
    /// The latest contract that the hinted member was proved to keep.
    proved: Option<Contract>,
}

impl<V: Verifier> Search<'_, V> {
    fn logic(&self) -> Logic<'_, V> {
        Logic { verifier: self.verifier, subject: &self.hinted }
    }

    /// Leaves a contract that the hinted member is proved to keep.
    async fn prove(&mut self, offered: &Contract) -> Result<Result<(), String>, VerifierError> {
        self.keep_satisfiable().await?;
        if self.prune().await? || self.repair(CHECKS[0]).await?.is_ok() {
            return Ok(Ok(()));
        }
        let wanted = std::mem::take(&mut self.contract.ensures);
        if self.repair(CHECKS[0]).await?.is_err() {
            // The model's preconditions come last, since they may ask more than is needed.
            self.contract.requires.extend(offered.requires.iter().cloned());
            self.keep_satisfiable().await?;
            self.prune().await?;
            if let Err(why) = self.repair(CHECKS[0]).await? {
                return Ok(Err(why));
            }
        }
        for clause in wanted {
            self.proved = Some(self.contract.clone());
            self.contract.ensures.push(clause);
            if self.repair(CHECKS[1]).await?.is_err() {
                self.contract.ensures.pop();
            }
        }
        Ok(Ok(()))
    }

    /// Keeps the postconditions that need no hint.
    async fn prove_unaided(&mut self) -> Result<Result<(), String>, VerifierError> {
        let wanted = std::mem::take(&mut self.contract.ensures);
        if !self.verifies(&self.contract).await? {
            return Ok(Err("The time ran out before the body was proved safe.".to_owned()));
        }
        for clause in wanted {
            self.contract.ensures.push(clause);
            if !self.verifies(&self.contract).await? {
                self.contract.ensures.pop();
            }
        }
        Ok(Ok(()))
    }

    /// Drops each precondition that contradicts those before it.
    async fn keep_satisfiable(&mut self) -> Result<(), VerifierError> {
        let (own, added) =
            (self.hinted.contract().requires, std::mem::take(&mut self.contract.requires));
        let logic = Logic { verifier: self.verifier, subject: &self.hinted };
        let is_empty = async |more: &[String]| {
            logic
                .proves(Claim {
                    requires: &[&own, more].concat(),
                    given: None,
                    goal: &["false".to_owned()],
                })
                .await
        };
        let all_fit = added.is_empty() || !is_empty(&added).await?;
        for clause in added {
            self.contract.requires.push(clause);
            if !all_fit && is_empty(&self.contract.requires).await? {
                self.contract.requires.pop();
            }
        }
        Ok(())
    }

    /// Drops the clauses that are ill formed and, where no invariant could help, those that fail.
    /// Tells whether the member is then proved.
    async fn prune(&mut self) -> Result<bool, VerifierError> {
        let has_loop = self
            .hinted
            .callable()
            .statements()
            .any(|statement| matches!(statement.kind, StmtKind::Loop { .. }));
        loop {
            let (written, report) = self.check(&self.contract).await?;
            let member = report.member(self.hinted.name());
            if member.is_some_and(|member| member.verdict == Verdict::Proved) {
                return Ok(true);
            }
            let errors = report
                .diagnostics
                .iter()
                .filter(|diagnostic| diagnostic.is_error())
                .chain(member.into_iter().flat_map(|member| &member.errors));
            let blame = |error: &Diagnostic| {
                let mut places = Vec::new();
                if error.kind() == Kind::Postcondition {
                    // With a loop, the postcondition may only lack an invariant.
                    if has_loop {
                        return None;
                    }
                    places.extend(error.related.iter().filter_map(|related| related.location));
                }
                places.extend(error.location);
                places.retain(|at| at.file == self.hinted.decl().file);
                let clause_at = |at: &Location| {
                    written.clauses.iter().position(|clause| clause.contains(at.span.start))
                };
                places.iter().find_map(clause_at)
            };
            // A later clause may be ill formed only for want of an earlier one, so one goes at a time.
            let Some(index) = errors.filter_map(blame).min() else { return Ok(false) };
            match index.checked_sub(self.contract.requires.len()) {
                Some(index) => self.contract.ensures.remove(index),
                None => self.contract.requires.remove(index),
            };
        }
    }

    async fn check(&self, contract: &Contract) -> Result<(Written, Report), VerifierError> {
        let written = self.hinted.with(contract);
        let report = self
            .logic()
            .check(&written.files, vec![self.hinted.name().to_owned()], Some(RESOURCES))
            .await?;
        Ok((written, report))
    }

    async fn verifies(&self, contract: &Contract) -> Result<bool, VerifierError> {
        let (_, report) = self.check(contract).await?;
        Ok(report
            .member(self.hinted.name())
            .is_some_and(|member| member.verdict == Verdict::Proved))
    }

    /// Has the repair loop prove the contract, and keeps the hints that it takes.
    async fn repair(&mut self, checks: usize) -> Result<Result<(), String>, VerifierError> {
        let Written { files, .. } = self.hinted.with(&self.contract);
        let patch = match self.logic().repair(&files, self.hinted.name(), checks).await? {
            Repair::Repaired(patch) => patch,
            Repair::AlreadyProved(_) => return Ok(Ok(())),
            Repair::Explained(cause) => {
                return Ok(Err(format!("{} {}", cause.kind.headline(), cause.message)));
            }
            Repair::CannotStart(why) => return Ok(Err(why)),
            Repair::NoHint => {
                return Ok(Err(
                    "The body was not proved safe under any precondition that was found."
                        .to_owned(),
                ));
            }
        };
        let file = self.hinted.decl().file;
        let clauses = Edit::between(&self.hinted.files, &files);
        let moved = |insertion: &Insertion| {
            let at = Location { file, span: Span::empty(insertion.offset) };
            Insertion { offset: clauses.back(at).span.start, ..insertion.clone() }
        };
        let insertions: Vec<Insertion> = patch.repair().insertions.iter().map(moved).collect();
        if let Ok(mut files) = insert(&self.hinted.files, &insertions) {
            self.hinted = self.hinted.in_text(files.swap_remove(file).text);
            self.note(patch.repair());
        }
        Ok(Ok(()))
    }

    fn note(&mut self, repair: &laurel_core::event::Repair) {
        self.hints.extend(repair.hints.iter().map(|hint| hint.proposal.text.clone()));
    }

    /// Drops what says nothing, and then has Dafny prove the exact text.
    async fn conclude(
        &mut self,
        before: &Report,
    ) -> Result<Result<Proposal, String>, VerifierError> {
        self.drop_implied().await?;
        self.drop_unneeded().await?;
        if self.contract.is_empty() {
            return Ok(Err("No clause was found that says more than the signature and the contract already do.".to_owned()));
        }
        let files = self.hinted.with(&self.contract).files;
        let files = match self.logic().repair(&files, self.hinted.name(), CHECKS[1]).await? {
            Repair::AlreadyProved(_) => files,
            Repair::Repaired(patch) => {
                self.note(patch.repair());
                patch.files().to_vec()
            }
            _ => return Ok(Err(NOT_PROVED_AT_LAST.to_owned())),
        };
        let (name, snapshot) = ([self.hinted.name().to_owned()], Snapshot::new(files.clone()));
        let evidence = establish(self.verifier, &snapshot, &self.hinted.options, &name).await?;
        let standing = evidence.standing(&name[0]);
        if !standing.is_proved() {
            return Ok(Err(NOT_PROVED_AT_LAST.to_owned()));
        }
        let verified: Vec<String> = before
            .members
            .iter()
            .filter(|member| member.verdict == Verdict::Proved)
            .map(|member| member.name.clone())
            .collect();
        let after = self.logic().check(&files, verified.clone(), None).await?;
        let broken = verified.into_iter().filter(|name| {
            after.member(name).is_none_or(|member| member.verdict != Verdict::Proved)
        });
        Ok(Ok(Proposal {
            added: self.contract.clone(),
            hints: self.hints.clone(),
            strength: strength(&self.hinted.in_text(files[self.hinted.decl().file].text.clone())),
            broken_callers: broken.collect(),
            dafny: after.dafny,
            leans_on: standing.leans_on().to_vec(),
            files,
        }))
    }

    /// Drops each postcondition that follows from the others, as a tautology does.
    async fn drop_implied(&mut self) -> Result<(), VerifierError> {
        let framed = self
            .hinted
            .with(&Contract { frame: self.contract.frame.clone(), ..Contract::default() });
        let framed = self.hinted.in_text(framed.files[self.hinted.decl().file].text.clone());
        let (logic, own) =
            (Logic { verifier: self.verifier, subject: &framed }, self.hinted.contract());
        let requires = [&own.requires[..], &self.contract.requires].concat();
        for index in (0..self.contract.ensures.len()).rev() {
            let mut fewer = self.contract.clone();
            let goal = [fewer.ensures.remove(index)];
            let given = [&own.ensures[..], &fewer.ensures].concat();
            if logic.proves(Claim { requires: &requires, given: Some(&given), goal: &goal }).await?
            {
                self.contract = fewer;
            }
        }
        Ok(())
    }

    /// Drops each precondition that the proof does without, and so leaves the weakest that works.
    async fn drop_unneeded(&mut self) -> Result<(), VerifierError> {
        for index in (0..self.contract.requires.len()).rev() {
            let mut fewer = self.contract.clone();
            fewer.requires.remove(index);
            if self.verifies(&fewer).await? {
                self.contract = fewer;
            }
        }
        Ok(())
    }
}
