//! The hints that helped, read off the events of a search that may never reach its end.

use laurel_core::event::{Event, Hint, Judgement, Proposal};
use laurel_core::source::Location;

#[derive(Default)]
pub(super) struct Partial {
    places: Vec<Location>,
    /// Each with whether it has removed an error.
    proposals: Vec<(Proposal, bool)>,
}

impl Partial {
    pub(super) fn note(&mut self, event: Event) {
        match event {
            Event::Placed(places) => self.places.extend(places.iter().map(|place| place.location)),
            Event::Proposed(proposals) => {
                self.proposals.extend(proposals.into_iter().map(|proposal| (proposal, false)));
            }
            Event::Judged(judgements) => {
                for (index, judgement) in judgements {
                    self.proposals[index].1 = judgement == Judgement::Progress;
                }
            }
            _ => {}
        }
    }

    pub(super) fn hints(&self) -> impl Iterator<Item = Hint> {
        let helpful = self.proposals.iter().enumerate().filter(|(_, (_, helped))| *helped);
        helpful.map(|(index, (proposal, _))| Hint {
            index,
            proposal: proposal.clone(),
            location: self.places[proposal.placeholder],
        })
    }
}
