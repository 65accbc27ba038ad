//! The only source of a [`VerifiedPatch`]: Dafny's verdict on the exact text, with the user's own
//! limits and nothing cut from a file.

use std::collections::{BTreeSet, HashSet};

use laurel_syntax::{DeclId, Edit, Program, Snapshot, Span};

use super::draft::{Draft, Finding};
use super::session::{Attempt, Session, Stop};
use crate::diagnostic::Diagnostic;
use crate::event::{Event, Hint, Judgement, Repair};
use crate::gate::Form;
use crate::source::{Location, SourceFile};
use crate::trust::{Evidence, Reliance, has_obligations};
use crate::verify::{Budget, Report, Scope, Verdict, Verifier};

/// Hints with which Dafny proved the whole member, in this run. It cannot be built or read from
/// outside; [`Repair`] is the plain data that can.
#[derive(Clone, Debug)]
pub struct VerifiedPatch {
    repair: Repair,
    edit: Edit,
    evidence: Box<Evidence>,
}

impl VerifiedPatch {
    pub fn repair(&self) -> &Repair {
        &self.repair
    }

    /// The change to the job's files.
    pub fn edit(&self) -> &Edit {
        &self.edit
    }

    /// The job's files with the hints in them.
    pub fn files(&self) -> &[SourceFile] {
        self.evidence.snapshot().sources()
    }

    /// What Dafny has said of those files.
    pub fn evidence(&self) -> &Evidence {
        &self.evidence
    }

    /// Brings `leans_on` up to date, with its places in the text as it was before the hints.
    fn with_evidence(mut self, evidence: Evidence) -> Self {
        let standing = evidence.standing(&self.repair.member);
        let restored = standing.leans_on().iter().map(|Reliance { location, what }| Reliance {
            location: self.edit.back(*location),
            what: what.clone(),
        });
        self.repair.leans_on = restored.collect();
        Self { evidence: Box::new(evidence), ..self }
    }
}

pub(super) enum Confirmation {
    Proved(Proof),
    /// The hints hold, but these errors are left.
    Incomplete(Finding),
    /// The hints cannot be kept, for this reason.
    Rejected(String),
}

/// The member verifies with these hints; what it uses has still to be looked at.
pub(super) struct Proof {
    hints: Vec<Attempt>,
    draft: Draft,
    patched: Snapshot,
    /// The members that `report` is on.
    checked: Vec<String>,
    report: Report,
}

impl<V: Verifier> Session<'_, V> {
    pub(super) async fn confirm(
        &self,
        before: &Report,
        hints: &[Attempt],
    ) -> Result<Confirmation, Stop> {
        let draft = self.draft(&hints.iter().map(Attempt::line).collect::<Vec<_>>());
        let patched = draft.apply_to_snapshot(self.program);
        let Some(member) =
            patched.find(self.job.member).filter(|_| self.only_adds(&patched, &draft))
        else {
            return Ok(Confirmation::Rejected(
                "It changes how the text around it is read.".to_owned(),
            ));
        };
        let affected = self.affected(&patched, member, hints);
        let checked = [&[self.job.member.to_owned()], &affected[..]].concat();
        let report =
            self.ask(patched.sources().to_vec(), checked.clone(), Budget::default()).await?;
        let finding = draft.finding(&report, self.job.member);
        let is_proved =
            |name: &String| report.member(name).is_some_and(|it| it.verdict == Verdict::Proved);
        Ok(if let Some((_, fault)) = finding.faults.first() {
            Confirmation::Rejected(fault.message.clone())
        } else if finding.verdict.is_none() {
            Confirmation::Rejected(
                finding
                    .errors
                    .first()
                    .map_or("Dafny gave no verdict.", |it| &it.message)
                    .to_owned(),
            )
        } else if let Some(warning) = self.new_warning(before, &report, &draft) {
            Confirmation::Rejected(format!("It causes a warning: {}", warning.message))
        } else if let Some(name) = affected.iter().find(|name| !is_proved(name)) {
            Confirmation::Rejected(format!("It needs `{name}`, which Dafny does not prove."))
        } else if finding.verdict == Some(Verdict::Proved) && finding.errors.is_empty() {
            Confirmation::Proved(Proof { hints: hints.to_vec(), draft, patched, checked, report })
        } else {
            Confirmation::Incomplete(finding)
        })
    }

    /// Whether every token of the user's is still there, and the file parses as well as it did.
    fn only_adds(&self, patched: &Program, draft: &Draft) -> bool {
        let file = self.program[self.member].file;
        let (old, new) = (&self.program.files()[file], &patched.files()[file]);
        let restored = new
            .tokens
            .iter()
            .map(|token| draft.edit.back(Location { file, span: token.span }).span);
        let kept = restored.filter(|span| !span.is_empty());
        kept.eq(old.tokens.iter().map(|token| token.span)) && new.errors.len() <= old.errors.len()
    }

    /// The other members that must verify too: the lemmas that the hints call with all that those
    /// use, and the members of a cycle that the hints close, whose termination is now in question.
    fn affected(&self, patched: &Program, member: DeclId, hints: &[Attempt]) -> Vec<String> {
        let uses = patched.uses();
        let mut affected = BTreeSet::new();
        for hint in hints {
            if let Form::LemmaCall(lemma) = *hint.candidate.form()
                && lemma != self.member
            {
                let lemma = patched.find(&self.program[lemma].name).into_iter();
                affected.extend(lemma.flat_map(|lemma| uses.all(lemma).into_iter().chain([lemma])));
            }
        }
        let before: HashSet<&str> = self
            .program
            .uses()
            .direct(self.member)
            .into_iter()
            .map(|id| self.program[id].name.as_str())
            .collect();
        // Every call of the member within its cycle is measured against a new `decreases` clause.
        let remeasured = hints.iter().any(|hint| hint.candidate.is_measure());
        let cycle = uses.cycle(member);
        let is_new = |id: &DeclId| remeasured || !before.contains(patched[*id].name.as_str());
        if uses.direct(member).iter().any(|id| is_new(id) && cycle.contains(id)) {
            affected.extend(cycle);
        }
        let others =
            affected.into_iter().filter(|&id| id != member && has_obligations(patched, id));
        others.map(|id| patched[id].name.clone()).collect()
    }

    fn new_warning<'r>(
        &self,
        before: &Report,
        after: &'r Report,
        draft: &Draft,
    ) -> Option<&'r Diagnostic> {
        let member = &self.program[self.member];
        let start = |it: &Diagnostic| it.location.map(|at| (at.file, at.span.start));
        after.diagnostics.iter().filter(|it| !it.is_error()).find(|warning| {
            let restored = draft.restore(warning);
            let here = start(&restored)
                .is_some_and(|(file, at)| file == member.file && member.item.span.contains(at));
            // Reaching Dafny's limit on errors is a warning too, and those errors speak for themselves.
            let is_proved =
                after.member(self.job.member).is_some_and(|it| it.verdict == Verdict::Proved);
            let known = before.diagnostics.iter().any(|old| start(old) == start(&restored));
            here && is_proved && !known
        })
    }

    /// Drops the hints that the proof does not need, and announces the repair.
    pub(super) async fn accept(&self, before: &Report, mut proof: Proof) -> Result<(), Stop> {
        let needed = self.minimise(&proof.hints).await?;
        if needed.len() < proof.hints.len()
            && let Confirmation::Proved(smaller) = self.confirm(before, &needed).await?
        {
            let why = Judgement::Screened("The proof does not need it.".to_owned());
            self.judge(proof.hints.iter().map(|hint| (hint.index, why.clone())));
            proof = smaller;
        }
        let hint = |attempt: &Attempt| Hint {
            index: attempt.index,
            proposal: self.proposal(attempt.index),
            location: Location {
                file: self.program[self.member].file,
                span: Span::empty(attempt.slot.offset),
            },
        };
        let repair = Repair {
            member: self.job.member.to_owned(),
            dafny: proof.report.dafny,
            hints: proof.hints.iter().map(hint).collect(),
            insertions: proof.draft.insertions,
            leans_on: Vec::new(),
        };
        self.judge(repair.hints.iter().map(|hint| (hint.index, Judgement::Verified)));
        if self.patches.borrow().iter().any(|known| known.repair.insertions == repair.insertions) {
            return Ok(());
        }
        let mut evidence = self.evidence.borrow().after_new_proof(self.job.member, &proof.patched);
        evidence.note(&Scope::Members(proof.checked), &proof.report);
        let patch =
            VerifiedPatch { repair, edit: proof.draft.edit, evidence: Box::new(evidence.clone()) };
        if !self.job.settings.establish {
            self.publish(patch.with_evidence(evidence));
            return Ok(());
        }
        // The repair stands, as conditional, even if Dafny fails from here on.
        let member = [self.job.member.to_owned()];
        let mut asked = evidence.probe_for_vacuity(self.verifier, &member).await;
        let is_proof = |name: &String| {
            self.program.find(name).is_some_and(|id| self.program[id].callable().is_some())
        };
        if evidence.unchecked_dependencies(&member).iter().any(is_proof) {
            // Checking other proofs can take minutes, and the hints need not wait for that.
            self.publish(patch.clone().with_evidence(evidence.clone()));
        }
        if asked.is_ok() {
            asked = evidence.complete(self.verifier, &member).await;
        }
        self.evidence.replace(evidence.clone());
        self.publish(patch.with_evidence(evidence));
        asked.map_err(Stop::Failed)
    }

    /// Announces a repair, or more about one that is known.
    fn publish(&self, patch: VerifiedPatch) {
        self.emit(Event::Repaired(patch.repair.clone()));
        let mut patches = self.patches.borrow_mut();
        match patches.iter_mut().find(|known| known.edit == patch.edit) {
            Some(known) => *known = patch,
            None => patches.push(patch),
        }
    }

    /// Tries to do without ever smaller runs of hints, the last first. One check is left over.
    async fn minimise(&self, hints: &[Attempt]) -> Result<Vec<Attempt>, Stop> {
        let mut kept = hints.to_vec();
        let mut run = kept.len() / 2;
        while run > 0 {
            let mut end = kept.len();
            while end > 0 && kept.len() > 1 && self.checks_left() > 1 {
                let start = end.saturating_sub(run);
                let fewer = [&kept[..start], &kept[end..]].concat();
                let finding = self
                    .probe(
                        &fewer.iter().map(Attempt::line).collect::<Vec<_>>(),
                        &[],
                        self.probing.budget(),
                    )
                    .await?;
                if finding.verdict == Some(Verdict::Proved) {
                    kept = fewer;
                }
                end = start;
            }
            run = (run / 2).min(kept.len() / 2).max(usize::from(run > 1));
        }
        Ok(kept)
    }
}
