//! Tasks under `{:induction false}`, in which Dafny must not do the induction in a helper instead.
//!
//! The helpers are checked again with automatic induction switched off. A postcondition on a
//! recursive function is proved by an induction too, so the proof is also tried without those.

use std::collections::BTreeSet;

use laurel_core::verify::{Verifier, VerifierError};
use laurel_syntax::ast::{CallableKind, ClauseKind};
use laurel_syntax::{
    DeclId, Edit, Program, Replacement, Snapshot, Span, WrittenAttribute, written_attributes,
};

use crate::exercise::Exercise;
use crate::gate::Inspection;
use crate::remark::{Concern, Remark};

/// A member that the teacher has put under `{:induction false}`, with the student's helpers.
struct Proof {
    member: DeclId,
    /// The member, and the lemmas that it uses and that the student states.
    lemmas: Vec<DeclId>,
    /// The student's postconditions on the recursive functions that it uses.
    postconditions: Vec<(DeclId, Span)>,
}

pub(crate) struct Induction<'a> {
    pub(crate) exercise: &'a Exercise,
    pub(crate) starter: &'a Program,
    pub(crate) submission: &'a Snapshot,
    pub(crate) inspection: &'a Inspection,
}

impl Induction<'_> {
    /// A remark on each of the proved `members` that needs an induction which it may not have.
    pub(crate) async fn remarks(
        &self,
        verifier: &impl Verifier,
        members: &[String],
    ) -> Result<Vec<Remark>, VerifierError> {
        let mut proofs: Vec<Proof> = members.iter().filter_map(|name| self.proof(name)).collect();
        proofs.retain(|proof| !self.edit([proof], true).replacements().is_empty());
        let by_hand = self.unproved(verifier, &proofs, true).await?;
        proofs.retain(|proof| proof.lemmas.iter().any(|id| by_hand.contains(id)));
        let with_postconditions = match proofs.iter().all(|proof| proof.postconditions.is_empty()) {
            true => by_hand,
            false => self.unproved(verifier, &proofs, false).await?,
        };
        Ok(proofs.iter().map(|proof| self.remark(proof, &with_postconditions)).collect())
    }

    fn remark(&self, proof: &Proof, unproved: &BTreeSet<DeclId>) -> Remark {
        let (program, task) = (self.submission, &self.submission[proof.member].name);
        let culprit = proof.lemmas.iter().find(|id| unproved.contains(id));
        let remark = match (culprit, proof.postconditions.first()) {
            (None, Some(&(function, at))) => {
                let message = format!(
                    "Read the postcondition of `{}`. `{task}` is under `{{:induction false}}`, and \
                     relies on this, which Dafny proves by an induction of its own.",
                    program[function].name
                );
                Remark::review(task, at, message)
            }
            (culprit, _) => {
                let lemma = &program[*culprit.unwrap_or(&proof.member)];
                let message = format!(
                    "`{task}` is to be proved without automatic induction, and `{}` needs it.",
                    lemma.name
                );
                Remark::fault(Some(task), Some(lemma.item.name_span), message)
            }
        };
        remark.about(Concern::Merit)
    }

    fn proof(&self, name: &str) -> Option<Proof> {
        let (program, original) = (self.submission, self.starter.find(name)?);
        let header_end = self.starter[original].item.name_span.start;
        let in_header = |attribute: &WrittenAttribute<'_>| attribute.span.end <= header_end;
        let attributes = induction_attributes(self.starter, original);
        attributes.iter().find(|attribute| in_header(attribute) && is_off(attribute))?;

        let member = program.find(name)?;
        let mut proof = Proof { member, lemmas: vec![member], postconditions: Vec::new() };
        let (mut pending, mut seen) = (vec![member], BTreeSet::from([member]));
        while let Some(user) = pending.pop() {
            for id in program.uses().direct(user) {
                let decl = &program[id];
                if decl.file != 0 || !seen.insert(id) {
                    continue;
                }
                let added = self.students_postconditions(id);
                match decl.callable().map(|callable| callable.kind) {
                    Some(CallableKind::Function) if !program.uses().cycle(id).is_empty() => {
                        proof.postconditions.extend(added.into_iter().map(|span| (id, span)));
                    }
                    Some(CallableKind::Function) | None => {}
                    // How the teacher's own lemma is proved is a matter for its own task.
                    Some(_) if added.is_empty() => continue,
                    Some(_) => proof.lemmas.push(id),
                }
                pending.push(id);
            }
        }
        Some(proof)
    }

    fn students_postconditions(&self, id: DeclId) -> Vec<Span> {
        let decl = &self.submission[id];
        if self.exercise.template.opens_postcondition(&decl.name) {
            return Vec::new();
        }
        let clauses = decl.callable().into_iter().flat_map(|callable| &callable.clauses);
        let promises = clauses.filter(|clause| clause.kind == ClauseKind::Ensures);
        promises
            .map(|clause| clause.span)
            .filter(|span| !self.inspection.is_teachers(*span))
            .collect()
    }

    /// Switches automatic induction off in these proofs.
    fn edit<'p>(&self, proofs: impl IntoIterator<Item = &'p Proof>, is_strict: bool) -> Edit {
        let program: &Program = self.submission;
        let (mut lemmas, mut deleted) = (BTreeSet::new(), Vec::new());
        for proof in proofs {
            lemmas.extend(&proof.lemmas);
            if is_strict {
                deleted.extend(proof.postconditions.iter().map(|(_, span)| *span));
            }
        }
        let mut replacements = Vec::new();
        for &id in &lemmas {
            let (item, attributes) = (&program[id].item, induction_attributes(program, id));
            let (off, on): (Vec<_>, Vec<_>) = attributes.iter().partition(|one| is_off(one));
            deleted.extend(on.iter().map(|attribute| attribute.span));
            let is_lemma = item.callable().is_some_and(|own| own.kind == CallableKind::Lemma);
            if is_lemma && off.iter().all(|attribute| attribute.span.start > item.name_span.start) {
                replacements.push(Replacement::insert(
                    0,
                    item.name_span.start,
                    " {:induction false} ",
                ));
            }
        }
        deleted.sort_by_key(|span| span.start);
        deleted.dedup();
        replacements.extend(deleted.into_iter().map(|span| Replacement::delete(0, span)));
        replacements.into_iter().collect()
    }

    /// The lemmas of these proofs that Dafny no longer proves.
    async fn unproved(
        &self,
        verifier: &impl Verifier,
        proofs: &[Proof],
        is_strict: bool,
    ) -> Result<BTreeSet<DeclId>, VerifierError> {
        let mut lemmas: BTreeSet<DeclId> =
            proofs.iter().flat_map(|one| one.lemmas.clone()).collect();
        let edited = self.submission.edited(&self.edit(proofs, is_strict));
        if let (Ok(edited), false) = (edited, lemmas.is_empty()) {
            let names: Vec<String> =
                lemmas.iter().map(|&id| self.submission[id].name.clone()).collect();
            let mut evidence = self.exercise.evidence(&edited);
            self.exercise.check(verifier, &mut evidence, &names).await?;
            lemmas.retain(|&id| !evidence.is_proved(&self.submission[id].name));
        }
        Ok(lemmas)
    }
}

/// Those on the declaration itself, and on the quantifiers in it.
fn induction_attributes(program: &Program, id: DeclId) -> Vec<WrittenAttribute<'_>> {
    let mut all = written_attributes(program.text(id), program.own_tokens(id));
    all.retain(|attribute| matches!(attribute.name, "induction" | "Induction"));
    all
}

fn is_off(attribute: &WrittenAttribute<'_>) -> bool {
    attribute.arguments == ["false"]
}
