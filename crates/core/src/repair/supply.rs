//! Draws candidates from a proposer for each place, and words them for screening.

use super::draft::Line;
use super::search::Start;
use super::session::{Attempt, Session};
use crate::event::Proposal;
use crate::gate::{Candidate, Form};
use crate::place::Place;
use crate::place::Slot;
use crate::propose::{Proposer, Site, Suggestion};
use crate::verify::Verifier;
use std::collections::HashSet;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Mention,
    /// Each candidate is proved on its own, and nothing after it learns of it.
    Isolate,
    Assert,
    /// To learn whether a candidate would help, if it could be proved.
    Assume,
}

#[derive(Clone)]
pub(super) struct Entry {
    pub(super) attempt: Attempt,
    pub(super) suggestion: Suggestion,
}

/// The candidates for one place.
struct Source<'a> {
    slot: Slot,
    placeholder: usize,
    suggestions: Box<dyn Iterator<Item = Suggestion> + 'a>,
}

pub(super) struct Supply<'a> {
    sources: Vec<Source<'a>>,
    seen: HashSet<(usize, String)>,
}

impl<'a> Supply<'a> {
    pub(super) fn new<'s: 'a, V: Verifier>(
        session: &Session<'s, V>,
        proposer: &'a dyn Proposer,
        state: &Start<'_>,
        places: &[Place],
        goal: Option<&Attempt>,
    ) -> Self {
        let related = state.error.related.iter().map(|related| related.location);
        let failure = std::iter::once(state.error.location).chain(related).flatten();
        let failure: Vec<(usize, usize)> =
            failure.filter(|_| goal.is_none()).map(|at| (at.file, at.span.start)).collect();
        let sources = places.iter().zip(session.announce(places)).map(|(place, placeholder)| {
            let goal = goal.and_then(|goal| goal.candidate.claim());
            let site = Site { goal, ..session.site(place, failure.clone(), state.claims()) };
            Source { slot: place.slot.clone(), placeholder, suggestions: proposer.suggest(site) }
        });
        Self { sources: sources.collect(), seen: HashSet::new() }
    }

    /// Takes candidates from the places in turn, three from the best for each from the others.
    pub(super) fn draw<V: Verifier>(
        &mut self,
        session: &Session<'_, V>,
        size: usize,
    ) -> Vec<Entry> {
        let mut drawn: Vec<(usize, Candidate, Suggestion)> = Vec::new();
        let scopes: Vec<_> =
            self.sources.iter().map(|source| session.scope(&source.slot)).collect();
        let mut exhausted = false;
        while drawn.len() < size && !std::mem::replace(&mut exhausted, true) {
            for (rank, source) in self.sources.iter_mut().enumerate() {
                for suggestion in source
                    .suggestions
                    .by_ref()
                    .take(if rank == 0 { 3 } else { 1 })
                    .take(size - drawn.len())
                {
                    exhausted = false;
                    let admitted = Candidate::admit(&scopes[rank].context, &suggestion.hint);
                    if let Ok(candidate) = admitted
                        && self.seen.insert((rank, suggestion.hint.clone()))
                    {
                        drawn.push((rank, candidate, suggestion));
                    }
                }
            }
        }
        let proposal = |(rank, _, suggestion): &(usize, Candidate, Suggestion)| Proposal {
            text: suggestion.hint.clone(),
            placeholder: self.sources[*rank].placeholder,
            origin: suggestion.origin.clone(),
            explanation: suggestion.explanation.clone(),
        };
        let first = session.propose(drawn.iter().map(proposal).collect());
        let entry =
            |((rank, candidate, suggestion), index): ((usize, Candidate, Suggestion), usize)| {
                Entry {
                    attempt: Attempt { index, slot: self.sources[rank].slot.clone(), candidate },
                    suggestion,
                }
            };
        drawn.into_iter().zip(first..).map(entry).collect()
    }
}

impl Entry {
    pub(super) fn line(&self, mode: Mode) -> Line {
        let (Attempt { index, slot, candidate }, guard) = (&self.attempt, &self.suggestion.guard);
        let text = match (candidate.form(), mode, guard) {
            (Form::Assertion(claim), Mode::Mention, None) => {
                format!("ghost var laurel'{index}: bool := {claim};")
            }
            (Form::Assertion(claim), Mode::Mention, Some(guard)) => {
                format!("ghost var laurel'{index}: bool := ({guard}) && ({claim});")
            }
            (Form::Assertion(claim), Mode::Isolate, _) => {
                format!("assert true by {{ assert {claim}; }}")
            }
            (Form::Assertion(claim), Mode::Assume, _) => format!("assume {{:axiom}} {claim};"),
            (Form::LemmaCall(_), _, Some(guard)) if !slot.in_expression => {
                format!("if {guard} {{ {} }}", candidate.text())
            }
            _ => candidate.text().to_owned(),
        };
        Line { slot: slot.clone(), text }
    }
}
