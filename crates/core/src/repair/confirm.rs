//! The only source of a [`VerifiedPatch`]: Dafny's verdict on the exact text, with the user's own
//! limits and nothing cut from a file.

use std::cell::{Ref, RefCell};
use std::collections::BTreeSet;

use laurel_syntax::{Edit, Snapshot, Span};

use super::draft::{Draft, Finding};
use super::invariants::joined;
use super::minimise::minimise;
use super::session::{Attempt, Session, Stop};
use super::side_effects::{affected_members, new_warning, only_adds};
use crate::event::{Event, Hint, Judgement, Repair};
use crate::gate::Form;
use crate::source::{Location, SourceFile};
use crate::trust::{Evidence, Reliance};
use crate::verify::{Budget, Report, Scope, Verdict, Verifier};

/// Hints with which Dafny proved the whole member, in this run. It cannot be built or read from
/// outside; [`Repair`] is the plain data that can.
#[derive(Clone, Debug)]
pub struct VerifiedPatch {
    repair: Repair,
    edit: Edit,
    new_lemmas: Vec<String>,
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

    /// The qualified names of the lemmas that it adds.
    pub fn new_lemmas(&self) -> &[String] {
        &self.new_lemmas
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

/// Holds a repair from the moment that Dafny confirms it, for a caller that may drop the search.
#[derive(Default)]
pub struct FirstRepair(RefCell<Option<VerifiedPatch>>);

impl FirstRepair {
    pub fn take(self) -> Option<VerifiedPatch> {
        self.0.into_inner()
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

/// Confirms hints, and holds the repairs that have come of that.
pub(super) struct Confirmer<'a, 's, V> {
    pub(super) session: &'a Session<'s, V>,
    /// Dafny's report on the user's text.
    before: &'a Report,
    patches: RefCell<Vec<VerifiedPatch>>,
    first: &'a FirstRepair,
}

impl<'a, 's, V: Verifier> Confirmer<'a, 's, V> {
    pub(super) fn new(
        session: &'a Session<'s, V>,
        before: &'a Report,
        first: &'a FirstRepair,
    ) -> Self {
        Self { session, before, patches: RefCell::default(), first }
    }

    pub(super) fn patches(&self) -> Ref<'_, Vec<VerifiedPatch>> {
        self.patches.borrow()
    }

    /// Makes the patch with this index the first.
    pub(super) fn prefer(&self, index: usize) {
        self.patches.borrow_mut().swap(0, index);
    }

    pub(super) fn into_best_patch(self) -> Option<VerifiedPatch> {
        self.patches.into_inner().into_iter().next()
    }

    /// Has Dafny check the member with `hints` in it, and every other member that they affect.
    pub(super) async fn confirm(&self, hints: &[Attempt]) -> Result<Confirmation, Stop> {
        let session = self.session;
        let name = session.job.member;
        let reject = |reason: &str| Ok(Confirmation::Rejected(reason.to_owned()));

        let draft = session.draft(&hints.iter().map(Attempt::line).collect::<Vec<_>>());
        let patched = draft.apply_to_snapshot(session.program);
        let member = match patched.find(name) {
            Some(member) if only_adds(session, &patched, &draft) => member,
            _ => return reject("It changes how the text around it is read."),
        };
        let affected = affected_members(session, &patched, member, hints);
        let checked = [&[name.to_owned()], &affected[..]].concat();
        let report =
            session.ask(patched.sources().to_vec(), checked.clone(), Budget::default()).await?;

        let finding = draft.finding(&report, name);
        if let Some((_, fault)) = finding.faults.first() {
            return reject(&fault.message);
        }
        if finding.verdict.is_none() {
            let first_error = finding.errors.first();
            return reject(first_error.map_or("Dafny gave no verdict.", |error| &error.message));
        }
        if let Some(warning) = new_warning(session, self.before, &report, &draft) {
            return reject(&format!("It causes a warning: {}", warning.message));
        }
        for other in &affected {
            if report.member(other).is_none_or(|result| result.verdict != Verdict::Proved) {
                return reject(&format!("It needs `{other}`, which Dafny does not prove."));
            }
        }
        if finding.verdict != Some(Verdict::Proved) || !finding.errors.is_empty() {
            return Ok(Confirmation::Incomplete(finding));
        }
        Ok(Confirmation::Proved(Proof { hints: hints.to_vec(), draft, patched, checked, report }))
    }

    /// Drops the hints that the proof does not need, and announces the repair.
    pub(super) async fn accept(&self, mut proof: Proof) -> Result<(), Stop> {
        let session = self.session;
        // Shortening a proof can take longer than finding it, and the caller's time may end first.
        if self.patches().is_empty() {
            self.first.0.replace(Some(self.patch(&proof)));
        }
        let needed = joined(session, minimise(session, &proof.hints).await?);
        if needed.len() < proof.hints.len()
            && let Confirmation::Proved(smaller) = self.confirm(&needed).await?
        {
            // The hints that stay are judged again below.
            let why = Judgement::Screened("The proof does not need it.".to_owned());
            session.judge_all(&proof.hints, &why);
            proof = smaller;
        }
        let patch = self.patch(&proof);
        let repair = &patch.repair;
        let is_known = |known: &VerifiedPatch| known.repair.insertions == repair.insertions;
        let has_same_hints = |known: &VerifiedPatch| texts(&known.repair) == texts(repair);
        if self.patches().iter().any(|known| has_same_hints(known) && !is_known(known)) {
            let why =
                Judgement::Screened("It works here as well as in its other place.".to_owned());
            let is_shown = |hint: &&Attempt| {
                let patches = self.patches();
                patches
                    .iter()
                    .flat_map(|known| &known.repair.hints)
                    .any(|shown| shown.index == hint.index)
            };
            session.judge_all(proof.hints.iter().filter(|hint| !is_shown(hint)), &why);
            return Ok(());
        }
        session.judge_all(&proof.hints, &Judgement::Verified);
        if self.patches().iter().any(is_known) {
            return Ok(());
        }
        if !session.job.settings.establish {
            self.publish(patch);
            return Ok(());
        }
        let evidence = patch.evidence().clone();
        self.establish(patch, evidence).await
    }

    fn patch(&self, proof: &Proof) -> VerifiedPatch {
        let session = self.session;
        let hint = |attempt: &Attempt| Hint {
            index: attempt.index,
            proposal: session.proposal(attempt.index),
            location: Location {
                file: session.program[session.member].file,
                span: Span::empty(attempt.slot.offset),
            },
        };
        let repair = Repair {
            member: session.job.member.to_owned(),
            dafny: proof.report.dafny,
            hints: proof.hints.iter().map(hint).collect(),
            insertions: proof.draft.insertions.clone(),
            leans_on: Vec::new(),
        };
        let new_lemma = |hint: &Attempt| match hint.candidate.form() {
            Form::Lemma { name, .. } => Some(name.clone()),
            _ => None,
        };
        let new_lemmas = proof.hints.iter().filter_map(new_lemma).collect();
        let mut evidence =
            session.evidence.borrow().after_new_proof(session.job.member, &proof.patched);
        evidence.note(&Scope::Members(proof.checked.clone()), &proof.report);
        let patch = VerifiedPatch {
            repair,
            edit: proof.draft.edit.clone(),
            new_lemmas,
            evidence: Box::new(evidence.clone()),
        };
        patch.with_evidence(evidence)
    }

    /// Tests the new proof for vacuity and verifies what it uses. The repair is announced, as
    /// conditional, even if Dafny fails on the way.
    async fn establish(&self, patch: VerifiedPatch, mut evidence: Evidence) -> Result<(), Stop> {
        let Session { job, program, verifier, .. } = *self.session;
        let member = [job.member.to_owned()];
        let mut asked = evidence.probe_for_vacuity(verifier, &member).await;
        let is_proof =
            |name: &String| program.find(name).is_some_and(|id| program[id].callable().is_some());
        if evidence.unchecked_dependencies(&member).iter().any(is_proof) {
            // Checking other proofs can take minutes, and the hints need not wait for that.
            self.publish(patch.clone().with_evidence(evidence.clone()));
        }
        if asked.is_ok() {
            asked = evidence.complete(verifier, &member).await;
        }
        self.session.evidence.replace(evidence.clone());
        self.publish(patch.with_evidence(evidence));
        asked.map_err(Stop::Failed)
    }

    /// Announces a repair, or more about one that is known.
    fn publish(&self, patch: VerifiedPatch) {
        self.session.emit(Event::Repaired(patch.repair.clone()));
        self.session.note_repair();
        if self.patches().is_empty() {
            self.first.0.replace(Some(patch.clone()));
        }
        let mut patches = self.patches.borrow_mut();
        match patches.iter_mut().find(|known| known.edit == patch.edit) {
            Some(known) => *known = patch,
            None => patches.push(patch),
        }
    }
}

/// What a repair adds, wherever it stands.
fn texts(repair: &Repair) -> BTreeSet<&str> {
    repair.hints.iter().map(|hint| hint.proposal.text.as_str()).collect()
}
