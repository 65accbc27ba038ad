//! The events of a repair, folded into what the three panes draw.

use std::rc::Rc;

use laurel_core::event::{
    Cause, Ending, Event, Judgement, Origin, Outline, Placeholder, Proposal, Repair,
    SelectedExample, Stability, SuggestedChange,
};
use laurel_core::model::{Prompt, Variant};
use laurel_core::verify::{DafnyVersion, MemberVerdict};

/// Cheap to clone. Events may come from anyone, so no index or span in here can be relied on.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Trace {
    pub(crate) diagnosis: Option<Rc<Diagnosis>>,
    pub(crate) placeholders: Vec<Rc<Placeholder>>,
    pub(crate) selection: Option<Rc<Selection>>,
    pub(crate) prompts: Vec<Rc<Prompted>>,
    pub(crate) model_failure: Option<Rc<str>>,
    pub(crate) candidates: Vec<Rc<Candidate>>,
    pub(crate) outline: Option<Rc<Outline>>,
    pub(crate) repairs: Vec<Rc<Repair>>,
    /// Each with the index of its repair.
    pub(crate) stabilities: Vec<(usize, Stability)>,
    pub(crate) cause: Option<Rc<Cause>>,
    pub(crate) suggestions: Vec<Rc<SuggestedChange>>,
    pub(crate) learnt: Vec<String>,
    pub(crate) ending: Option<Ending>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Diagnosis {
    pub(crate) dafny: DafnyVersion,
    pub(crate) member: MemberVerdict,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Selection {
    pub(crate) target: Rc<str>,
    pub(crate) examples: Vec<Rc<SelectedExample>>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Prompted {
    pub(crate) variant: Variant,
    pub(crate) prompt: Prompt,
    pub(crate) sent: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Candidate {
    pub(crate) proposal: Proposal,
    /// `None` until it has been tried.
    pub(crate) judgement: Option<Judgement>,
}

impl Trace {
    pub(crate) fn push(&mut self, event: Event) {
        match event {
            Event::Diagnosed { dafny, member } => {
                self.diagnosis = Some(Rc::new(Diagnosis { dafny, member }));
            }
            Event::Placed(places) => self.placeholders.extend(places.into_iter().map(Rc::new)),
            Event::Selected { target, examples } => {
                let examples = examples.into_iter().map(Rc::new).collect();
                self.selection = Some(Rc::new(Selection { target: target.into(), examples }));
            }
            Event::Prompted { variant, prompt, sent } => {
                self.prompts.push(Rc::new(Prompted { variant, prompt, sent }));
            }
            Event::ModelFailed(reason) => self.model_failure = Some(reason.into()),
            Event::Proposed(proposals) => {
                let untried = |proposal| Rc::new(Candidate { proposal, judgement: None });
                self.candidates.extend(proposals.into_iter().map(untried));
            }
            Event::Judged(judgements) => {
                for (index, judgement) in judgements {
                    if let Some(candidate) = self.candidates.get_mut(index) {
                        Rc::make_mut(candidate).judgement = Some(judgement);
                    }
                }
            }
            Event::Sketched(outline) => self.outline = Some(Rc::new(outline)),
            Event::Repaired(repair) => {
                match self.repairs.iter_mut().find(|known| known.insertions == repair.insertions) {
                    Some(known) => *known = Rc::new(repair),
                    None => self.repairs.push(Rc::new(repair)),
                }
            }
            Event::Rechecked(repair, stability) => self.stabilities.push((repair, stability)),
            Event::Explained(cause) => self.cause = Some(Rc::new(cause)),
            Event::Suggested(change) => self.suggestions.push(Rc::new(change)),
            Event::Learnt(notes) => self.learnt = notes,
            Event::Finished(ending) => self.ending = Some(ending),
        }
    }

    pub(crate) fn stability(&self, repair: usize) -> Option<Stability> {
        self.stabilities.iter().find(|(index, _)| *index == repair).map(|(_, stability)| *stability)
    }

    /// The index of the repair to offer first.
    pub(crate) fn best(&self) -> usize {
        let known = self.stabilities.iter().filter(|(index, _)| *index < self.repairs.len());
        known.min_by_key(|(_, stability)| stability.cost()).map_or(0, |(index, _)| *index)
    }

    /// The tree of goals, unless another way has led to a repair or a cause while it was open.
    pub(crate) fn goals(&self) -> Option<&Outline> {
        let outline = self.outline.as_deref()?;
        let is_settled = !self.repairs.is_empty() || self.cause().is_some();
        let is_stale = is_settled && outline.goals.iter().any(|goal| goal.is_open);
        (!is_stale && !outline.goals.is_empty()).then_some(outline)
    }

    /// Why no hint can help. It may be known before the search ends, and a repair supersedes it.
    pub(crate) fn cause(&self) -> Option<&Cause> {
        match &self.ending {
            Some(Ending::Explained(cause)) => Some(cause),
            _ => self.cause.as_deref().filter(|_| self.repairs.is_empty()),
        }
    }

    pub(crate) fn has_result(&self) -> bool {
        !self.repairs.is_empty() || self.cause.is_some() || self.ending.is_some()
    }

    pub(crate) fn is_about(&self, member: &str) -> bool {
        self.diagnosis.as_ref().is_some_and(|diagnosis| diagnosis.member.name == member)
    }

    /// The candidates that are in no repair, and whose judgement passes `keep`. The model's come
    /// first, being few.
    pub(crate) fn others(&self, keep: fn(Option<&Judgement>) -> bool) -> Vec<Rc<Candidate>> {
        let hints = || self.repairs.iter().flat_map(|repair| &repair.hints);
        let (model, synthesiser): (Vec<_>, Vec<_>) = (self.candidates.iter().enumerate())
            .filter(|(index, _)| hints().all(|hint| hint.index != *index))
            .filter(|(_, candidate)| keep(candidate.judgement.as_ref()))
            .map(|(_, candidate)| candidate.clone())
            .partition(|candidate| matches!(candidate.proposal.origin, Origin::Model(_)));
        [model, synthesiser].concat()
    }
}

impl FromIterator<Event> for Trace {
    fn from_iter<I: IntoIterator<Item = Event>>(events: I) -> Self {
        let mut trace = Self::default();
        for event in events {
            trace.push(event);
        }
        trace
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn proposed(text: &str) -> Event {
        let (origin, explanation) = (Origin::Model(1), String::new());
        Event::Proposed(vec![Proposal { text: text.into(), placeholder: 0, origin, explanation }])
    }

    #[test]
    fn a_later_judgement_replaces_an_earlier_one_and_a_stray_one_is_dropped() {
        let trace = Trace::from_iter([
            proposed("assert a;"),
            proposed("assert b;"),
            Event::Judged(vec![(1, Judgement::Progress), (7, Judgement::Verified)]),
            Event::Judged(vec![(1, Judgement::Failed("no".into()))]),
        ]);
        let judgements: Vec<_> = trace.candidates.iter().map(|c| c.judgement.clone()).collect();
        assert_eq!(judgements, [None, Some(Judgement::Failed("no".into()))]);
    }
}
