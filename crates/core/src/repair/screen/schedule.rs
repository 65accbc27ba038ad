//! The order in which batches are checked: those that are waiting, then new candidates to mention,
//! and last the assertions that mentioning did not single out, to prove.

use std::collections::VecDeque;

use super::batch::{Batch, Entry, Mode};
use super::supply::Supply;
use crate::gate::Form;
use crate::repair::session::Session;
use crate::repair::state::Breadth;
use crate::verify::Verifier;

/// The best candidates go first, in a batch that is quick to bisect.
pub(super) const FIRST_BATCH_SIZE: usize = 16;
const BATCH_SIZES: [usize; 6] = [FIRST_BATCH_SIZE, 48, 144, 144, 144, 144];
/// How many of those batches count as the likeliest.
const LIKELIEST_BATCHES: usize = 2;
/// Proving costs a solver call for each false candidate, so only so many get that far.
const MAX_PROVED: usize = 256;
const PROVED_AT_ONCE: usize = 32;

pub(super) struct Schedule<'a> {
    supply: Supply<'a>,
    /// The sizes of the batches to draw from the supply.
    sizes: &'static [usize],
    draws: usize,
    /// While this is set, the schedule ends once the likeliest batches have been mentioned.
    pauses_after_likeliest: bool,
    waiting: VecDeque<Batch>,
    /// The assertions that were mentioned in vain.
    to_prove: VecDeque<Entry>,
}

impl<'a> Schedule<'a> {
    pub(super) fn new(supply: Supply<'a>, breadth: Breadth) -> Self {
        Self {
            supply,
            sizes: match breadth {
                Breadth::Likeliest => &BATCH_SIZES[..LIKELIEST_BATCHES],
                Breadth::All | Breadth::AllAfterPause => &BATCH_SIZES,
            },
            draws: 0,
            pauses_after_likeliest: breadth == Breadth::AllAfterPause,
            waiting: VecDeque::new(),
            to_prove: VecDeque::new(),
        }
    }

    pub(super) fn next_batch<V: Verifier>(&mut self, session: &Session<'_, V>) -> Option<Batch> {
        if let Some(batch) = self.pop_waiting() {
            return Some(batch);
        }
        if self.pauses_after_likeliest && self.draws >= LIKELIEST_BATCHES {
            return None;
        }
        self.draw(session);
        if let Some(batch) = self.pop_waiting() {
            return Some(batch);
        }
        if self.pauses_after_likeliest || self.to_prove.is_empty() {
            return None;
        }
        self.to_prove.truncate(MAX_PROVED);
        let count = self.to_prove.len().min(PROVED_AT_ONCE);
        Some(Batch { mode: Mode::Isolate, entries: self.to_prove.drain(..count).collect() })
    }

    /// Adds the supply's next candidates, if it has any, to the batches that are waiting.
    fn draw<V: Verifier>(&mut self, session: &Session<'_, V>) {
        let drawn = match self.sizes.get(self.draws) {
            Some(&size) => self.supply.draw(session, size),
            None => Vec::new(),
        };
        self.draws += 1;
        // In a large program, what a lemma or a `reveal` brings in is apt to swamp the rest, so
        // those go in a batch of their own.
        let is_light = |entry: &Entry| {
            !session.probe_settings.is_large || entry.attempt.candidate.claim().is_some()
        };
        let (light, heavy) = drawn.into_iter().partition(is_light);
        self.waiting.push_back(Batch { mode: Mode::Mention, entries: light });
        self.waiting.push_back(Batch { mode: Mode::Mention, entries: heavy });
    }

    /// The next batch that needs no new candidates.
    pub(super) fn pop_waiting(&mut self) -> Option<Batch> {
        self.waiting.retain(|batch| !batch.entries.is_empty());
        self.waiting.pop_front()
    }

    pub(super) fn waiting(&self) -> impl Iterator<Item = &Batch> {
        self.waiting.iter()
    }

    /// Makes `batch` the next one.
    pub(super) fn push_front(&mut self, batch: Batch) {
        self.waiting.push_front(batch);
    }

    /// Keeps the assertions among `entries`. Any other hint had its full effect when mentioned.
    pub(super) fn prove_later(&mut self, entries: Vec<Entry>) {
        let is_assertion =
            |entry: &Entry| matches!(entry.attempt.candidate.form(), Form::Assertion(_));
        self.to_prove.extend(entries.into_iter().filter(is_assertion));
    }

    pub(super) fn is_at_first_batch(&self) -> bool {
        self.draws == 1
    }

    /// Lifts the pause after the likeliest batches. Returns whether there was one.
    pub(super) fn resume(&mut self) -> bool {
        std::mem::replace(&mut self.pauses_after_likeliest, false)
    }
}
