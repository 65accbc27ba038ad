//! The search for one member's hints, within its share of the time.

use std::time::Duration;

use laurel_core::event::{Event, Hint, Origin};
use laurel_core::model::Model;
use laurel_core::propose::Proposer;
use laurel_core::repair::{self, FirstRepair, Outcome, Settings, Tools};
use laurel_core::verify::{Report, Verifier, VerifierError};

use super::explanation::Explanation;
use super::outcome::{HintOutcome, MemberOutcome, Status};
use super::partial::Partial;
use crate::clock::{Clock, until};
use crate::files::{Part, View};
use crate::job::{Job, Step};

/// Where the candidates come from.
pub struct Search<'a, M> {
    pub proposer: &'a dyn Proposer,
    pub model: Option<&'a M>,
    /// Is called for each member, so that a budget of checks can be shared among them.
    pub settings: &'a dyn Fn() -> Settings,
}

impl<V: Verifier, C: Clock> Job<'_, V, C> {
    /// `report` is on the view's present text, if there is one.
    pub(super) async fn repair_member<M: Model>(
        &mut self,
        view: &mut View<'_, '_>,
        search: &Search<'_, M>,
        report: Option<&Report>,
        end: Duration,
        member: &mut MemberOutcome,
    ) -> Result<(), VerifierError> {
        if end <= self.clock.now() {
            member.status = Status::OutOfTime;
            return Ok(());
        }
        self.observer.step(Step::Searching(&member.name));
        // What the proof rests on is checked later, where running out of time cannot lose the repair.
        let settings =
            Settings { options: self.options.clone(), establish: false, ..(search.settings)() };
        let job = repair::Job {
            snapshot: view.snapshot(),
            member: &member.name,
            report,
            examples: view.examples(),
            settings,
        };
        let tools =
            Tools { verifier: self.verifier, model: search.model, proposer: search.proposer };
        let mut partial = Partial::default();
        let mut explanation = Explanation::default();
        let mut on_event = |event| {
            self.observer.event(&event);
            explanation.note(&event);
            match event {
                Event::ModelFailed(reason) => member.model_failure = Some(reason),
                Event::Rechecked(_, stability) => {
                    let both = member.stability.into_iter().chain([stability]);
                    member.stability = both.min_by_key(|stability| stability.cost());
                }
                other => partial.note(other),
            }
        };
        let first = FirstRepair::default();
        let searching = repair::repair_keeping(job, tools, &first, &mut on_event);
        let result = until(self.clock, Some(end), searching).await;
        let result = result.or_else(|| first.take().map(|patch| Ok(Outcome::Repaired(patch))));
        if let Some(fault) = search.model.and_then(Model::take_fault) {
            member.model_failure.get_or_insert(fault.0);
        }
        if !matches!(result, Some(Ok(Outcome::Repaired(_)))) {
            member.progress = partial.hints().map(|hint| hint_outcome(view, &hint)).collect();
        }
        match result {
            Some(Ok(Outcome::Repaired(patch))) => {
                member.status = Status::Repaired;
                member.hints =
                    patch.repair().hints.iter().map(|hint| hint_outcome(view, hint)).collect();
                let mut evidence =
                    view.evidence.after_new_proof(&member.name, patch.evidence().snapshot());
                evidence.absorb(patch.evidence());
                view.apply(&member.name, Part::Proof, patch.edit(), evidence);
                view.note_new_lemmas(patch.new_lemmas());
            }
            // It failed on an earlier text, or only just.
            Some(Ok(Outcome::AlreadyProved(_))) => member.status = Status::Verified,
            Some(Ok(Outcome::NoHint)) => member.status = Status::NoHint,
            Some(Ok(Outcome::Explained(_))) => member.status = Status::Explained,
            Some(Ok(Outcome::CannotStart(reason))) => member.reason = Some(reason),
            Some(Err(error @ VerifierError::Unavailable(_))) => return Err(error),
            Some(Err(error)) => member.reason = Some(error.to_string()),
            None => member.status = Status::OutOfTime,
        }
        explanation.tell(view, member);
        Ok(())
    }
}

fn hint_outcome(view: &View<'_, '_>, hint: &Hint) -> HintOutcome {
    HintOutcome {
        text: hint.proposal.text.clone(),
        place: view.place(hint.location),
        origin: match hint.proposal.origin {
            Origin::Synthesiser(_) => "synthesiser",
            Origin::Model(_) => "model",
        },
        explanation: hint.proposal.explanation.clone(),
    }
}
