//! Finds the few candidates among many that remove one error, in few checks.
//!
//! Most hints work because their terms reach the solver, not because they are proved. So a batch
//! is first only *mentioned*, which a false candidate cannot spoil. Failing that, its candidates
//! are proved one by one within a single check, and those that hold are asserted together. Either
//! way, a batch that removes the error is bisected.

use std::collections::VecDeque;

use laurel_syntax::Span;

use super::draft::{Finding, Line};
use super::search::{Breadth, Start, reason};
use super::session::{Attempt, Session, Stop};
use super::supply::{Entry, Mode, Supply};
use crate::diagnostic::Kind;
use crate::event::{Judgement, Proposal};
use crate::gate::{Candidate, Form};
use crate::place::locate;
use crate::propose::Proposer;
use crate::verify::{Verdict, Verifier};

/// The sizes of the batches. The best candidates go first, in a batch that is quick to bisect.
const BATCHES: [usize; 6] = [16, 48, 144, 144, 144, 144];
/// Proving costs a solver call for each false candidate, so only so many get that far.
const MAX_PROVED: usize = 256;
const PROVED_AT_ONCE: usize = 32;
/// A batch on which the solver gives up is halved, down to this size.
const SMALLEST_SPLIT: usize = 4;
/// How many unprovable candidates are asked whether they would help.
const MAX_ASSUMED: usize = 6;
const NARROW_BATCHES: usize = 2;

pub(super) struct Hunt<'a, 's, V> {
    session: &'a Session<'s, V>,
    state: &'a Start<'a>,
    /// The hints so far, and the lines that close off the code where the error is not.
    fixed: Vec<Line>,
    /// That code, where it can be left out altogether.
    skipped: Vec<Span>,
    /// A hint that would remove the error. If there is one, the hunt is for what proves it.
    step: Option<Attempt>,
    supply: Supply<'a>,
    batches: &'static [usize],
    batches_drawn: usize,
    /// While this is set, only the first batches are mentioned, and then the hunt pauses.
    is_glancing: bool,
    queue: VecDeque<(Mode, Vec<Entry>)>,
    /// Those that mentioning did not single out.
    unproved: VecDeque<Entry>,
    /// Those that are well formed, but that Dafny could not prove.
    unprovable: Vec<Entry>,
    /// The last small batch on which the solver gave up.
    given_up: Option<(Mode, Vec<Entry>)>,
    /// Whether the member alone is known to fit the session's budget, or to fit none.
    budget_fits: bool,
    /// The search ends when the session has this many checks left.
    floor: Option<usize>,
}

impl<'a, 's: 'a, V: Verifier> Hunt<'a, 's, V> {
    pub(super) fn new(
        session: &'a Session<'s, V>,
        proposer: &'a dyn Proposer,
        state: &'a Start<'a>,
        step: Option<Attempt>,
        breadth: Breadth,
    ) -> Self {
        let mut located = locate(session.program, session.member, &state.error);
        located.places.retain(|place| step.as_ref().is_none_or(|step| step.slot == place.slot));
        // Other errors can hide this one: Dafny reports a postcondition for one path only, and does
        // not say so if it gives up after a first error.
        let closed = located
            .elsewhere
            .iter()
            .map(|slot| Line { slot: slot.clone(), text: "assume {:axiom} false;".to_owned() });
        let is_kept = |Line { slot, .. }: &Line| {
            located.skipped.iter().all(|span| slot.scope <= span.start || span.end < slot.scope)
        };
        let gave_up = state.error.kind() == Kind::OutOfResources;
        if gave_up {
            session.probing.leave_least_budget();
        }
        Self {
            session,
            state,
            fixed: closed.chain(state.hints.iter().map(Attempt::line)).filter(is_kept).collect(),
            skipped: [located.skipped.as_slice(), &session.spare_clauses(&state.error)].concat(),
            supply: Supply::new(session, proposer, state, &located.places, step.as_ref()),
            step,
            batches: if breadth == Breadth::Narrow { &BATCHES[..NARROW_BATCHES] } else { &BATCHES },
            batches_drawn: 0,
            is_glancing: breadth == Breadth::WideInLoops,
            queue: VecDeque::new(),
            unproved: VecDeque::new(),
            unprovable: Vec::new(),
            given_up: None,
            budget_fits: gave_up,
            floor: None,
        }
    }

    /// Lets a hunt that has paused after its first batches go on. False if it has ended instead.
    pub(super) fn resume(&mut self) -> bool {
        std::mem::take(&mut self.is_glancing)
    }

    /// Allows only so many more checks, and no new batch.
    pub(super) fn wind_down(&mut self, checks: usize) {
        self.floor.get_or_insert(self.session.checks_left().saturating_sub(checks));
    }

    /// The next candidates that together remove the error, and hold themselves.
    pub(super) async fn next(&mut self) -> Result<Option<Vec<Attempt>>, Stop> {
        while let Some((mode, batch)) = self.next_batch() {
            let Some((mut batch, finding)) = self.sift(mode, batch).await? else { continue };
            if finding.verdict == Some(Verdict::OutOfResources) {
                self.too_hard(mode, batch).await?;
            } else if mode == Mode::Isolate {
                self.queue.push_front((Mode::Assert, batch));
            } else if !finding.clears(&self.state.error) {
                self.set_aside(mode, batch);
            } else {
                let found = self.narrow(mode, &mut batch).await?;
                self.queue.push_front((mode, batch));
                if let Some(found) = found {
                    return Ok(Some(found.into_iter().chain(self.step.clone()).collect()));
                }
            }
        }
        Ok(None)
    }

    /// The likeliest candidate that Dafny could not prove, but that would remove the error.
    pub(super) async fn useful_but_unproved(&self) -> Result<Option<Attempt>, Stop> {
        for entry in self.unprovable.iter().take(MAX_ASSUMED) {
            if self.probe([entry.line(Mode::Assume)]).await?.clears(&self.state.error) {
                return Ok(Some(entry.attempt.clone()));
            }
        }
        Ok(None)
    }

    /// Accounts for the candidates that the search did not come to.
    pub(super) fn finish(self) {
        let waiting = self.queue.iter().flat_map(|(_, batch)| batch);
        self.session.judge(waiting.map(|it| {
            (it.attempt.index, Judgement::Screened("The search ended before its turn.".to_owned()))
        }));
    }

    fn next_batch(&mut self) -> Option<(Mode, Vec<Entry>)> {
        self.queue.retain(|(_, batch)| !batch.is_empty());
        if self.session.is_repaired() {
            let floor = *self.floor.get_or_insert(self.session.checks_left());
            return (self.session.checks_left() > floor).then(|| self.queue.pop_front())?;
        }
        if let Some(next) = self.queue.pop_front() {
            return Some(next);
        }
        if self.is_glancing && self.batches_drawn >= NARROW_BATCHES {
            return None;
        }
        let drawn = self
            .batches
            .get(self.batches_drawn)
            .map(|&size| self.supply.draw(self.session, size))
            .unwrap_or_default();
        self.batches_drawn += 1;
        if !drawn.is_empty() {
            // In a large program, what a lemma or a `reveal` brings in is apt to swamp the rest.
            let is_light = |it: &Entry| {
                !self.session.probing.is_large || it.attempt.candidate.claim().is_some()
            };
            let (light, heavy) = drawn.into_iter().partition(is_light);
            self.queue.extend([(Mode::Mention, light), (Mode::Mention, heavy)]);
            return self.next_batch();
        }
        if self.is_glancing {
            return None;
        }
        self.unproved.truncate(MAX_PROVED);
        let count = self.unproved.len().min(PROVED_AT_ONCE);
        (count > 0).then(|| (Mode::Isolate, self.unproved.drain(..count).collect()))
    }

    /// The faults of the finding are numbered as `lines` are.
    async fn probe(&self, lines: impl IntoIterator<Item = Line>) -> Result<Finding, Stop> {
        let step = self.step.iter().map(Attempt::line);
        let lines: Vec<Line> = self.fixed.iter().cloned().chain(lines).chain(step).collect();
        let mut finding =
            self.session.probe(&lines, &self.skipped, self.session.probing.budget()).await?;
        let is_step = |(line, _): &(usize, _)| self.step.is_some() && line + 1 == lines.len();
        if finding.faults.iter().any(is_step) {
            // Until the step is proved, the error that it would remove stands.
            finding.faults.retain(|fault| !is_step(fault));
            finding.errors.push(self.state.error.clone());
        }
        finding.faults.retain_mut(|(line, _)| {
            line.checked_sub(self.fixed.len()).map(|own| *line = own).is_some()
        });
        Ok(finding)
    }

    /// Checks a batch, dropping the candidates that Dafny complains of until it complains of none.
    async fn sift(
        &mut self,
        mode: Mode,
        mut batch: Vec<Entry>,
    ) -> Result<Option<(Vec<Entry>, Finding)>, Stop> {
        loop {
            let finding = self.probe(batch.iter().map(|entry| entry.line(mode))).await?;
            let failed = finding.faults.iter().map(|(line, fault)| {
                (batch[*line].attempt.index, Judgement::Failed(fault.message.clone()))
            });
            self.session.judge(failed);
            let unprovable =
                finding.faults.iter().filter(|(_, fault)| fault.kind() == Kind::Assertion);
            self.unprovable.extend(unprovable.map(|(line, _)| batch[*line].clone()));
            self.unprovable.sort_by_cached_key(|entry| entry.attempt.index);
            self.unprovable.dedup_by_key(|entry| entry.attempt.index);
            let mut lines = 0..;
            batch.retain(|_| {
                lines
                    .next()
                    .is_some_and(|line| finding.faults.iter().all(|(faulty, _)| *faulty != line))
            });
            // Dafny takes whatever it complained of as true from then on, which may be all that removed the error.
            let misled = mode != Mode::Isolate
                && !finding.faults.is_empty()
                && finding.clears(&self.state.error);
            if batch.is_empty() {
                return Ok(None);
            } else if finding.verdict.is_none() && finding.faults.is_empty() {
                self.session.judge(
                    batch
                        .iter()
                        .map(|it| (it.attempt.index, Judgement::Screened(reason(&finding)))),
                );
                return Ok(None);
            } else if finding.verdict.is_some() && !misled {
                return Ok(Some((batch, finding)));
            }
        }
    }

    async fn too_hard(&mut self, mode: Mode, mut batch: Vec<Entry>) -> Result<(), Stop> {
        if !self.budget_fits {
            let gave_up = self.probe([]).await?.verdict == Some(Verdict::OutOfResources);
            if gave_up && self.session.probing.raise_budget() {
                self.queue.push_front((mode, batch));
                return Ok(());
            }
            self.budget_fits = true;
        }
        // Where the member alone is too much for the solver, that is all that a useless batch shows.
        if batch.len() <= SMALLEST_SPLIT
            || (self.state.error.kind() == Kind::OutOfResources && batch.len() <= BATCHES[0])
        {
            let why =
                Judgement::Screened("The solver gave up on the batch that held it.".to_owned());
            self.session.judge(batch.iter().map(|entry| (entry.attempt.index, why.clone())));
            // When one small batch after another is too much, it is the member that nearly fills the budget.
            if let Some(earlier) = self.given_up.replace((mode, batch.clone()))
                && self.session.probing.leave_least_budget()
            {
                self.queue.push_front((mode, batch));
                self.queue.push_front(earlier);
            }
        } else {
            self.queue.push_front((mode, batch.split_off(batch.len() / 2)));
            self.queue.push_front((mode, batch));
        }
        Ok(())
    }

    fn set_aside(&mut self, mode: Mode, batch: Vec<Entry>) {
        let why = match mode {
            Mode::Mention => {
                format!("Mentioned with {} others, it left the error in place.", batch.len() - 1)
            }
            _ => "It holds, but the error stays.".to_owned(),
        };
        self.session.judge(
            batch.iter().map(|entry| (entry.attempt.index, Judgement::Screened(why.clone()))),
        );
        if mode == Mode::Mention {
            self.unproved.extend(
                batch
                    .into_iter()
                    .filter(|it| matches!(it.attempt.candidate.form(), Form::Assertion(_))),
            );
        }
    }

    /// Takes out of a batch that removes the error the few candidates that do it.
    ///
    /// The last candidate of the shortest prefix that works is needed. If it is not enough alone,
    /// it is pinned and the search repeats on what comes before it.
    async fn narrow(
        &self,
        mode: Mode,
        batch: &mut Vec<Entry>,
    ) -> Result<Option<Vec<Attempt>>, Stop> {
        let mut pinned: Vec<Entry> = Vec::new();
        let mut end = batch.len();
        while end > 0 && pinned.len() < 4 {
            let mut low = 0;
            while end - low > 1 {
                // In the best batch, the very best candidates are likelier than a half.
                let middle = if self.batches_drawn == 1 {
                    (2 * low + 1).min((low + end) / 2)
                } else {
                    (low + end) / 2
                };
                let lines = batch[..middle].iter().chain(&pinned).map(|entry| entry.line(mode));
                *(if self.probe(lines).await?.clears(&self.state.error) {
                    &mut end
                } else {
                    &mut low
                }) = middle;
            }
            end -= 1;
            pinned.insert(0, batch.remove(end));
            let finding = self.probe(pinned.iter().map(|entry| entry.attempt.line())).await?;
            if finding.faults.is_empty() && finding.clears(&self.state.error) {
                return Ok(Some(pinned.into_iter().map(|entry| entry.attempt).collect()));
            }
            let mentioned = pinned.iter().map(|entry| entry.line(mode));
            if !finding.faults.is_empty()
                && (end == 0 || self.probe(mentioned).await?.clears(&self.state.error))
            {
                return self.reword(pinned, finding).await;
            }
        }
        self.session.judge(
            pinned
                .iter()
                .map(|it| (it.attempt.index, Judgement::Failed(self.state.error.message.clone()))),
        );
        Ok(None)
    }

    /// The terms of `entries` remove the error, but some of their claims cannot be proved.
    async fn reword(
        &self,
        mut entries: Vec<Entry>,
        mut finding: Finding,
    ) -> Result<Option<Vec<Attempt>>, Stop> {
        while let Some((line, fault)) = finding.faults.first() {
            let entry = &mut entries[*line];
            self.session.judge([(entry.attempt.index, Judgement::Failed(fault.message.clone()))]);
            let context = self.session.scope(&entry.attempt.slot).context;
            let mut fallbacks = std::mem::take(&mut entry.suggestion.fallbacks).into_iter();
            let Some(candidate) = fallbacks.find_map(|text| Candidate::admit(&context, &text).ok())
            else {
                return Ok(None);
            };
            let proposal = Proposal {
                text: candidate.text().to_owned(),
                ..self.session.proposal(entry.attempt.index)
            };
            entry.suggestion.fallbacks = fallbacks.collect();
            entry.attempt = Attempt {
                index: self.session.propose(vec![proposal]),
                slot: entry.attempt.slot.clone(),
                candidate,
            };
            finding = self.probe(entries.iter().map(|entry| entry.attempt.line())).await?;
        }
        if !finding.clears(&self.state.error) {
            self.session.judge(
                entries.iter().map(|it| (it.attempt.index, Judgement::Failed(reason(&finding)))),
            );
            return Ok(None);
        }
        Ok(Some(entries.into_iter().map(|entry| entry.attempt).collect()))
    }
}
