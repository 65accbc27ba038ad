//! A repair's events with their times, and the shorter form that goes in a link.

use laurel_core::event::{Event, Judgement, Repair, SelectedExample};
use laurel_core::similarity::align;
use laurel_core::verify::{DafnyVersion, MemberVerdict};
use serde::{Deserialize, Serialize};

/// How many of the candidates that failed, and of those never tried alone, a link keeps.
const KEPT_OF_EACH: usize = 8;
/// Alignments are worked out again on opening only up to these sizes, which bound that work.
const MOST_EXAMPLES: usize = 6;
const MOST_ALIGNED_BYTES: usize = 4000;

/// What someone says a repair did. It is never a verdict: its hints must be verified again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    /// They end with [`Event::Finished`].
    pub moments: Vec<Moment>,
    /// How many candidates were left out.
    pub omitted: usize,
    /// Whether the search read private files, so that whatever may quote them was left out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub withheld: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    /// Milliseconds since the repair began.
    pub at: u32,
    pub event: Event,
}

impl Recording {
    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.moments.iter().map(|moment| &moment.event)
    }

    /// The Dafny that was used, and what it said of the member before any hint.
    pub fn diagnosis(&self) -> Option<(DafnyVersion, &MemberVerdict)> {
        self.events().find_map(|event| match event {
            Event::Diagnosed { dafny, member } => Some((*dafny, member)),
            _ => None,
        })
    }

    /// Each repair as it was last announced, in the order in which they were found.
    pub fn repairs(&self) -> impl Iterator<Item = &Repair> {
        let mut repairs: Vec<&Repair> = Vec::new();
        for repair in self.announced_repairs() {
            match repairs.iter_mut().find(|known| known.insertions == repair.insertions) {
                Some(known) => *known = repair,
                None => repairs.push(repair),
            }
        }
        repairs.into_iter()
    }

    /// A repair is announced again once more is known of what it leans on.
    pub(crate) fn announced_repairs(&self) -> impl Iterator<Item = &Repair> {
        self.events().filter_map(|event| match event {
            Event::Repaired(repair) => Some(repair),
            _ => None,
        })
    }

    pub(crate) fn is_finished(&self) -> bool {
        matches!(self.events().last(), Some(Event::Finished(_)))
    }

    /// Drops the bulk of the candidates that led nowhere, and what [`Self::restore`] can work out.
    /// The recording must be in bounds.
    pub(crate) fn abridge(&mut self) {
        let numbers = self.renumbering();
        self.omitted += numbers.iter().filter(|number| number.is_none()).count();
        let mut kept = numbers.iter().map(Option::is_some);
        self.moments.retain_mut(|moment| match &mut moment.event {
            Event::Proposed(proposals) => {
                proposals.retain(|_| kept.next() == Some(true));
                !proposals.is_empty()
            }
            Event::Judged(judgements) => {
                judgements.retain_mut(|(index, _)| {
                    let Some(new) = numbers[*index] else { return false };
                    *index = new;
                    true
                });
                !judgements.is_empty()
            }
            Event::Repaired(repair) => {
                for hint in &mut repair.hints {
                    hint.index = numbers[hint.index].expect("the hints of a repair are kept");
                }
                true
            }
            _ => true,
        });
        self.each_small_example(|_, example| example.alignment.lines.clear());
    }

    pub(crate) fn restore(&mut self) {
        self.each_small_example(|target, example| {
            if example.alignment.lines.is_empty() {
                example.alignment = align(target, &example.context);
            }
        });
    }

    /// For each candidate, its index in the abridged recording if it has one.
    fn renumbering(&self) -> Vec<Option<usize>> {
        let mut judgements: Vec<Option<&Judgement>> = Vec::new();
        for event in self.events() {
            match event {
                Event::Proposed(more) => judgements.extend(more.iter().map(|_| None)),
                Event::Judged(all) => {
                    for (index, judgement) in all {
                        judgements[*index] = Some(judgement);
                    }
                }
                _ => {}
            }
        }
        for hint in self.announced_repairs().flat_map(|repair| &repair.hints) {
            judgements[hint.index] = Some(&Judgement::Verified);
        }
        let (mut failed, mut others, mut kept) = (0, 0, 0);
        let mut numbers = Vec::new();
        for judgement in judgements {
            let is_kept = match judgement {
                Some(Judgement::Verified | Judgement::Progress) => true,
                Some(Judgement::Failed(_) | Judgement::Refused(_)) => {
                    failed += 1;
                    failed <= KEPT_OF_EACH
                }
                Some(Judgement::Screened(_)) | None => {
                    others += 1;
                    others <= KEPT_OF_EACH
                }
            };
            numbers.push(is_kept.then_some(kept));
            kept += usize::from(is_kept);
        }
        numbers
    }

    fn each_small_example(&mut self, visit: impl Fn(&str, &mut SelectedExample)) {
        let first = self.moments.iter_mut().find_map(|moment| match &mut moment.event {
            Event::Selected { target, examples } => Some((target, examples)),
            _ => None,
        });
        let Some((target, examples)) = first else { return };
        for example in examples.iter_mut().take(MOST_EXAMPLES) {
            if target.len().max(example.context.len()) <= MOST_ALIGNED_BYTES {
                visit(target, example);
            }
        }
    }
}
