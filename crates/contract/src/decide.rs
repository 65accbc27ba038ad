//! Decides implications. Each step is one check of all those that the steps before have left open.

use laurel_core::repair::Outcome;
use laurel_core::verify::{Verifier, VerifierError};

use crate::agreement::add_agreements;
use crate::counterexample::{Confirmation, describe, suspects};
use crate::facts::{helping, reveals};
use crate::implication::{Answer, Implication};
use crate::logic::Logic;
use crate::scratch::{Extras, Scratch};

/// What the search for hints may spend on an implication that nothing else has decided.
const SEARCH_CHECKS: usize = 8;

/// An answer for each of `all`, whose subjects are in one program.
pub(crate) async fn decide(
    verifier: &impl Verifier,
    all: &[Implication<'_>],
) -> Result<Vec<Answer>, VerifierError> {
    if let Some(answers) = decide_together(verifier, all).await? {
        return Ok(answers);
    }
    // A clause that Dafny cannot read must not cost the others their answers.
    let mut answers = vec![Answer::Unknown; all.len()];
    if all.len() > 1 {
        for (implication, answer) in all.iter().zip(&mut answers) {
            let alone = decide_together(verifier, std::slice::from_ref(implication)).await?;
            *answer = alone.and_then(|mut alone| alone.pop()).unwrap_or(Answer::Unknown);
        }
    }
    Ok(answers)
}

/// Whether it has a counterexample. Dafny is not asked unless the evaluator suggests one.
pub(crate) async fn is_refuted(
    verifier: &impl Verifier,
    implication: Implication<'_>,
) -> Result<bool, VerifierError> {
    let base = Scratch::of(implication.subject);
    let mut state = Deciding { verifier, all: &[implication], answers: vec![None], base };
    state.refute().await?;
    Ok(state.open().is_empty())
}

/// `None` if Dafny cannot read them.
async fn decide_together(
    verifier: &impl Verifier,
    all: &[Implication<'_>],
) -> Result<Option<Vec<Answer>>, VerifierError> {
    let Some(first) = all.first() else { return Ok(Some(Vec::new())) };
    let answers = all.iter().map(|one| one.is_restatement().then_some(Answer::Proved)).collect();
    let mut state = Deciding { verifier, all, answers, base: Scratch::of(first.subject) };

    let open: Vec<&Implication<'_>> = state.open().into_iter().map(|index| &all[index]).collect();
    add_agreements(verifier, &mut state.base, &open).await?;
    let unaided = |_: &mut Scratch, one: &Implication<'_>| Extras {
        before: reveals(one),
        ..Extras::default()
    };
    if !state.prove(unaided).await? {
        return Ok(None);
    }
    let suspected = state.refute().await?;
    state.prove(helping).await?;
    for index in state.open() {
        if !suspected.contains(&index) {
            state.search(index).await?;
        }
    }
    Ok(Some(state.answers.into_iter().map(|answer| answer.unwrap_or(Answer::Unknown)).collect()))
}

struct Deciding<'a, V> {
    verifier: &'a V,
    all: &'a [Implication<'a>],
    answers: Vec<Option<Answer>>,
    /// The program, with what has been proved of its functions.
    base: Scratch,
}

impl<V: Verifier> Deciding<'_, V> {
    fn open(&self) -> Vec<usize> {
        (0..self.all.len()).filter(|&index| self.answers[index].is_none()).collect()
    }

    /// Tries the open implications with this proof text. `false` if Dafny cannot read them.
    async fn prove(
        &mut self,
        extras: impl Fn(&mut Scratch, &Implication<'_>) -> Extras,
    ) -> Result<bool, VerifierError> {
        let (open, mut scratch, mut goals) = (self.open(), self.base.clone(), Vec::new());
        for &index in &open {
            let implication = &self.all[index];
            let extras = extras(&mut scratch, implication);
            goals.push(scratch.pose(implication.subject, implication.claim(), &extras).goal);
        }
        let Some(proved) = scratch.proved(self.verifier, goals.clone()).await? else {
            return Ok(false);
        };
        for (index, goal) in open.into_iter().zip(goals) {
            if proved.contains(&goal) {
                self.answers[index] = Some(Answer::Proved);
            }
        }
        Ok(true)
    }

    /// Gives the implications that the evaluator suspects, whether or not Dafny confirms it.
    async fn refute(&mut self) -> Result<Vec<usize>, VerifierError> {
        let mut cases: Vec<_> =
            self.open().into_iter().map(|index| (index, suspects(&self.all[index]))).collect();
        cases.retain(|(_, cases)| !cases.is_empty());
        let suspected = cases.iter().map(|(index, _)| *index).collect();
        // The simplest case is nearly always confirmed, so the others wait for a second check.
        for ranks in [0..1, 1..usize::MAX] {
            let (mut scratch, mut attempts) = (self.base.clone(), Vec::new());
            for (index, cases) in cases.iter().filter(|(index, _)| self.answers[*index].is_none()) {
                for case in cases.iter().take(ranks.end).skip(ranks.start) {
                    let confirmation = Confirmation::pose(&mut scratch, &self.all[*index], case);
                    attempts.push((*index, case, confirmation));
                }
            }
            let members = attempts.iter().flat_map(|(_, _, attempt)| attempt.members()).collect();
            let proved = scratch.proved(self.verifier, members).await?.unwrap_or_default();
            for (index, case, confirmation) in attempts {
                if confirmation.holds(&proved) {
                    let values = describe(self.all[index].subject, case);
                    self.answers[index].get_or_insert(Answer::Refuted(values));
                }
            }
        }
        Ok(suspected)
    }

    async fn search(&mut self, index: usize) -> Result<(), VerifierError> {
        let (implication, mut scratch) = (&self.all[index], self.base.clone());
        let extras = Extras { before: reveals(implication), ..Extras::default() };
        let goal = scratch.pose(implication.subject, implication.claim(), &extras).goal;
        let logic = Logic { verifier: self.verifier, subject: implication.subject };
        let outcome = logic.repair(&scratch.files(), &goal, SEARCH_CHECKS).await?;
        if matches!(outcome, Outcome::Repaired(_)) {
            self.answers[index] = Some(Answer::Proved);
        }
        Ok(())
    }
}
