//! Draws candidates from a proposer for each place, and puts them through the gate.

use std::collections::HashSet;

use super::batch::Entry;
use crate::gate::Candidate;
use crate::place::{Place, Slot};
use crate::propose::{Proposer, Site, Suggestion};
use crate::repair::session::{Attempt, Session, proposal_for};
use crate::repair::state::SearchState;
use crate::verify::Verifier;

/// How many candidates are taken for the best place, for each one that another place gets.
const SHARE_OF_BEST_PLACE: usize = 5;

/// The candidates for one place.
struct Source<'a> {
    slot: Slot,
    placeholder: usize,
    suggestions: Box<dyn Iterator<Item = Suggestion> + 'a>,
}

pub(super) struct Supply<'a> {
    /// The best place first.
    sources: Vec<Source<'a>>,
    /// The hints drawn so far, each with the index of its source.
    seen: HashSet<(usize, String)>,
}

impl<'a> Supply<'a> {
    /// The proposer is asked for hints that prove `subgoal` or, without one, remove the error.
    pub(super) fn new<'s: 'a, V: Verifier>(
        session: &Session<'s, V>,
        proposer: &'a dyn Proposer,
        state: &SearchState,
        places: &[Place],
        subgoal: Option<&Attempt>,
    ) -> Self {
        let (goal, failure) = match subgoal {
            Some(subgoal) => (subgoal.candidate.claim(), Vec::new()),
            None => (None, state.failure()),
        };
        let mut sources = Vec::new();
        for (place, placeholder) in places.iter().zip(session.announce(places)) {
            let site =
                Site { goal: goal.clone(), ..session.site(place, failure.clone(), state.claims()) };
            let suggestions = proposer.suggest(site);
            sources.push(Source { slot: place.slot.clone(), placeholder, suggestions });
        }
        Self { sources, seen: HashSet::new() }
    }

    /// Takes up to `size` new candidates from the places in turn, and announces them.
    pub(super) fn draw<V: Verifier>(
        &mut self,
        session: &Session<'_, V>,
        size: usize,
    ) -> Vec<Entry> {
        let scopes: Vec<_> =
            self.sources.iter().map(|source| session.scope(&source.slot)).collect();
        let mut drawn: Vec<(usize, Candidate, Suggestion)> = Vec::new();
        let mut may_have_more = true;
        while may_have_more && drawn.len() < size {
            may_have_more = false;
            for (rank, source) in self.sources.iter_mut().enumerate() {
                let share = if rank == 0 { SHARE_OF_BEST_PLACE } else { 1 };
                for suggestion in source.suggestions.by_ref().take(share.min(size - drawn.len())) {
                    may_have_more = true;
                    if let Ok(candidate) = Candidate::admit(&scopes[rank].context, &suggestion.hint)
                        && self.seen.insert((rank, suggestion.hint.clone()))
                    {
                        drawn.push((rank, candidate, suggestion));
                    }
                }
            }
        }
        let proposals = drawn
            .iter()
            .map(|(rank, _, suggestion)| proposal_for(suggestion, self.sources[*rank].placeholder));
        let first = session.propose(proposals.collect());
        let mut entries = Vec::new();
        for ((rank, candidate, suggestion), index) in drawn.into_iter().zip(first..) {
            let slot = self.sources[rank].slot.clone();
            let attempt = Attempt { index, slot, candidate };
            entries.push(Entry { attempt, suggestion, fails_alone: false });
        }
        entries
    }
}
