//! From a sketch, through the gate, to candidates: one for each statement at the top, and one for
//! each new lemma.

use super::Workbench;
use crate::event::Proposal;
use crate::gate::{Addition, Candidate, Refusal};
use crate::place::Slot;
use crate::proof::{rows, text_of};
use crate::repair::draft::Line;
use crate::repair::session::Attempt;
use crate::verify::Verifier;

/// A candidate with its place, and its sentence for a student.
pub(super) struct Admitted {
    slot: Slot,
    candidate: Candidate,
    explanation: String,
}

impl<V: Verifier> Workbench<'_, '_, V> {
    pub(super) fn admit(&self) -> Result<Vec<Admitted>, Refusal> {
        let (session, sketch) = (self.search.session, &self.sketch);
        let statements: Vec<String> =
            sketch.body.steps.chunks(1).map(|step| text_of(&rows(step))).collect();
        let lemmas: Vec<String> =
            sketch.lemmas.iter().map(|lemma| text_of(&lemma.rows())).collect();
        let (slot, lemma_slot) = (&self.place.slot, self.lemma_slot());

        let mut lines: Vec<Line> = self.state.hints.iter().map(Attempt::line).collect();
        let first = lines.len();
        lines.extend(statements.iter().map(|text| Line { slot: slot.clone(), text: text.clone() }));
        lines.extend(
            lemmas.iter().map(|text| Line { slot: lemma_slot.clone(), text: text.clone() }),
        );
        let draft = session.draft(&lines);
        let after = draft.apply_to_snapshot(session.program);
        let addition =
            Addition { before: session.program, after: &after, member: session.job.member };
        let mut offsets = draft.spans[first..].iter().map(|span| span.start);

        let mut admitted = Vec::new();
        for ((step, text), offset) in sketch.body.steps.iter().zip(&statements).zip(&mut offsets) {
            let candidate = addition.admit_statement(text, offset)?;
            let own = Some(&step.explanation).filter(|own| !own.is_empty());
            let explanation = own.unwrap_or(&sketch.approach).clone();
            admitted.push(Admitted { slot: slot.clone(), candidate, explanation });
        }
        for ((lemma, text), offset) in sketch.lemmas.iter().zip(&lemmas).zip(&mut offsets) {
            let candidate = addition.admit_lemma(text, offset)?;
            let explanation = lemma.explanation.clone();
            admitted.push(Admitted { slot: lemma_slot.clone(), candidate, explanation });
        }
        if let Some(Line { slot, text }) = self.measure_line(sketch) {
            let explanation = "This gets smaller with each use of the induction hypothesis.".into();
            admitted.push(Admitted {
                slot,
                candidate: Candidate::admit_measure(&text)?,
                explanation,
            });
        }
        Ok(admitted)
    }

    pub(super) fn propose(&self, admitted: Vec<Admitted>) -> Vec<Attempt> {
        let session = self.search.session;
        let placeholder = session.announce_one(&self.place);
        let proposal = |Admitted { candidate, explanation, .. }: &Admitted| Proposal {
            text: candidate.text().to_owned(),
            placeholder,
            origin: self.sketch.origin.clone(),
            explanation: explanation.clone(),
        };
        let first = session.propose(admitted.iter().map(proposal).collect());
        let attempt =
            |(index, Admitted { slot, candidate, .. })| Attempt { index, slot, candidate };
        (first..).zip(admitted).map(attempt).collect()
    }
}
