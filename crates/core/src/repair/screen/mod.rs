//! Finds the few candidates among many that remove one error, in few checks.
//!
//! Most hints work because their terms reach the solver, not because they are proved. So a batch
//! is first only *mentioned*, which a false candidate cannot spoil. Failing that, its candidates
//! are proved one by one within a single check, and those that hold are asserted together. Either
//! way, a batch that removes the error is bisected. Before any of that, the very best candidate
//! is tried alone.

mod batch;
mod bisect;
mod goal;
mod schedule;
mod supply;

use self::batch::{Batch, Entry, Mode};
use self::goal::Goal;
use self::schedule::{FIRST_BATCH_SIZE, Schedule};
use self::supply::Supply;
use super::draft::Finding;
use super::session::{Attempt, Session, Stop};
use super::state::{Breadth, SearchState};
use crate::diagnostic::Kind;
use crate::event::Judgement;
use crate::propose::Proposer;
use crate::verify::{Verdict, Verifier};

/// A batch on which the solver gives up is halved, down to this size.
const SMALLEST_SPLIT: usize = 4;
/// How many unprovable candidates are tried as a subgoal.
const MAX_SUBGOALS: usize = 6;

/// The search for hints that remove one error.
pub(super) struct Screening<'a, 's, V> {
    session: &'a Session<'s, V>,
    goal: Goal<'a, 's, V>,
    schedule: Schedule<'a>,
    /// Whether the very best candidate is still to be tried alone.
    tries_best_alone: bool,
    /// Whether the solver gave up on that, so that it is worth another try with a larger budget.
    gave_up_on_best: bool,
    /// The candidates that are well formed but that Dafny could not prove, likeliest first.
    unprovable: Vec<Entry>,
    /// The last small batch on which the solver gave up.
    last_given_up: Option<Batch>,
    /// Whether the member alone is known to fit the probes' budget, or to fit none.
    budget_is_settled: bool,
    /// Once there is a repair, screening ends when the session is down to this many checks.
    stop_at_checks: Option<usize>,
}

impl<'a, 's: 'a, V: Verifier> Screening<'a, 's, V> {
    /// A `subgoal` is an assertion that would remove the state's error. If one is given, the search
    /// is for hints with which Dafny can prove it.
    pub(super) fn new(
        session: &'a Session<'s, V>,
        proposer: &'a dyn Proposer,
        state: &SearchState,
        subgoal: Option<Attempt>,
        breadth: Breadth,
    ) -> Self {
        let mut located = state.locate(session);
        if let Some(subgoal) = &subgoal {
            located.places.retain(|place| place.slot == subgoal.slot);
        }
        let is_time_out = state.error.kind() == Kind::OutOfResources;
        if is_time_out {
            session.probe_settings.raise_budget_if_lowest();
        }
        let supply = Supply::new(session, proposer, state, &located.places, subgoal.as_ref());
        Self {
            session,
            goal: Goal::new(session, state, &located, subgoal),
            schedule: Schedule::new(supply, breadth),
            // A check is too dear for a guess in a large program, and narrower searches mostly fail.
            tries_best_alone: breadth == Breadth::AllAfterPause
                && !session.probe_settings.is_large
                && !is_time_out,
            gave_up_on_best: false,
            unprovable: Vec::new(),
            last_given_up: None,
            budget_is_settled: is_time_out,
            stop_at_checks: None,
        }
    }

    /// The next candidates that hold, and that together remove the error. `None` when there are no
    /// more, and at the pause that [`Breadth::AllAfterPause`] asks for.
    pub(super) async fn next_hints(&mut self) -> Result<Option<Vec<Attempt>>, Stop> {
        while let Some(mut batch) = self.next_batch() {
            if let Some(hint) = self.take_best_if_enough(&mut batch).await? {
                self.schedule.push_front(batch);
                return Ok(Some(vec![hint]));
            }
            let Some(finding) = self.drop_faulty(&mut batch).await? else { continue };
            if finding.verdict == Some(Verdict::OutOfResources) {
                self.retry_after_time_out(batch).await?;
            } else if batch.mode == Mode::Isolate {
                // What is left of the batch holds, so it can be asserted.
                self.schedule.push_front(Batch { mode: Mode::Assert, ..batch });
            } else if !finding.clears(&self.goal.error) {
                self.set_aside(batch);
            } else {
                let is_best = self.schedule.is_at_first_batch();
                let found = bisect::take_needed(&self.goal, &mut batch, is_best).await?;
                // The rest of the batch may hold another repair.
                self.schedule.push_front(batch);
                if let Some(mut hints) = found {
                    hints.extend(self.goal.subgoal.clone());
                    return Ok(Some(hints));
                }
            }
        }
        Ok(None)
    }

    /// Goes on past the pause that [`Breadth::AllAfterPause`] asks for. Returns whether there
    /// was such a pause to end.
    pub(super) fn resume(&mut self) -> bool {
        self.schedule.resume()
    }

    /// Allows only so many more checks, now that there is a repair. The first limit given stands.
    pub(super) fn limit_checks(&mut self, checks: usize) {
        self.stop_at_checks.get_or_insert(self.session.checks_left().saturating_sub(checks));
    }

    /// The likeliest candidate that Dafny could not prove, but that would remove the error.
    pub(super) async fn find_subgoal(&self) -> Result<Option<Attempt>, Stop> {
        for entry in self.unprovable.iter().take(MAX_SUBGOALS) {
            if self.goal.is_met_by([entry.line(Mode::Assume)]).await? {
                return Ok(Some(entry.attempt.clone()));
            }
        }
        Ok(None)
    }

    /// Accounts for the candidates that the search did not come to.
    pub(super) fn finish(self) {
        let why = Judgement::Screened("The search ended before its turn.".to_owned());
        self.session.judge_all(self.schedule.waiting().flat_map(Batch::attempts), &why);
    }

    fn next_batch(&mut self) -> Option<Batch> {
        if !self.session.is_repaired() {
            return self.schedule.next_batch(self.session);
        }
        // Alternatives are looked for only among the batches that are already waiting.
        let checks_left = self.session.checks_left();
        let stop_at = *self.stop_at_checks.get_or_insert(checks_left);
        if checks_left > stop_at { self.schedule.pop_waiting() } else { None }
    }

    /// The very best candidate is right so often that a check of its own saves more than it costs.
    async fn take_best_if_enough(&mut self, batch: &mut Batch) -> Result<Option<Attempt>, Stop> {
        if !std::mem::take(&mut self.tries_best_alone) {
            return Ok(None);
        }
        let finding = self.goal.probe([batch.entries[0].attempt.line()]).await?;
        self.gave_up_on_best = finding.verdict == Some(Verdict::OutOfResources);
        if !finding.is_conclusive() || !finding.faults.is_empty() {
            return Ok(None);
        }
        if finding.clears(&self.goal.error) {
            return Ok(Some(batch.entries.remove(0).attempt));
        }
        batch.entries[0].fails_alone = true;
        Ok(None)
    }

    /// Probes a batch and drops the candidates that Dafny complains of, until the finding can be
    /// trusted for the rest. `None` if nothing of use is left.
    async fn drop_faulty(&mut self, batch: &mut Batch) -> Result<Option<Finding>, Stop> {
        loop {
            let finding = self.goal.probe(batch.lines()).await?;
            let mut judgements = Vec::new();
            for (line, fault) in &finding.faults {
                let entry = &batch.entries[*line];
                judgements.push((entry.attempt.index, Judgement::Failed(fault.message.clone())));
                if fault.kind() == Kind::Assertion {
                    self.unprovable.push(entry.clone());
                }
            }
            self.session.judge(judgements);
            self.unprovable.sort_by_cached_key(|entry| entry.attempt.index);
            self.unprovable.dedup_by_key(|entry| entry.attempt.index);
            for (line, entry) in std::mem::take(&mut batch.entries).into_iter().enumerate() {
                if finding.faults.iter().all(|(faulty, _)| *faulty != line) {
                    batch.entries.push(entry);
                }
            }
            if batch.entries.is_empty() {
                return Ok(None);
            }
            // The program does not resolve, and Dafny does not say which candidate is to blame.
            if finding.verdict.is_none() && finding.faults.is_empty() {
                let why = Judgement::Screened(finding.why_unproved());
                self.session.judge_all(batch.attempts(), &why);
                return Ok(None);
            }
            // Dafny takes whatever it complained of as true from then on, which may be all that
            // removed the error.
            let may_mislead = batch.mode != Mode::Isolate
                && !finding.faults.is_empty()
                && finding.clears(&self.goal.error);
            if finding.verdict.is_some() && !may_mislead {
                return Ok(Some(finding));
            }
        }
    }

    /// The solver gave up on `batch`. It goes back on the schedule, with a larger budget or in
    /// halves, unless it is too small to split.
    async fn retry_after_time_out(&mut self, mut batch: Batch) -> Result<(), Stop> {
        let settings = &self.session.probe_settings;
        if !self.budget_is_settled {
            let without_hints = self.goal.probe([]).await?;
            if without_hints.verdict == Some(Verdict::OutOfResources) && settings.raise_budget() {
                self.tries_best_alone = self.gave_up_on_best;
                self.schedule.push_front(batch);
                return Ok(());
            }
            self.budget_is_settled = true;
        }
        // If the member alone is too much for the solver, every useless batch times out as well,
        // and splitting it finely would show nothing.
        let is_time_out = self.goal.error.kind() == Kind::OutOfResources;
        let smallest = if is_time_out { FIRST_BATCH_SIZE } else { SMALLEST_SPLIT };
        if batch.entries.len() > smallest {
            let second_half = batch.entries.split_off(batch.entries.len() / 2);
            self.schedule.push_front(Batch { mode: batch.mode, entries: second_half });
            self.schedule.push_front(batch);
            return Ok(());
        }
        let why = Judgement::Screened("The solver gave up on the batch that held it.".to_owned());
        self.session.judge_all(batch.attempts(), &why);
        // When one small batch after another is too much, it is the member that nearly fills the
        // budget. Both get another try with a larger one.
        if let Some(earlier) = self.last_given_up.replace(batch.clone())
            && settings.raise_budget_if_lowest()
        {
            self.tries_best_alone = self.gave_up_on_best;
            self.schedule.push_front(batch);
            self.schedule.push_front(earlier);
        }
        Ok(())
    }

    /// `batch` leaves the error in place. If it was only mentioned, it may yet help once proved.
    fn set_aside(&mut self, batch: Batch) {
        if batch.mode == Mode::Mention {
            let others = batch.entries.len() - 1;
            let why = format!("Mentioned with {others} others, it left the error in place.");
            self.session.judge_all(batch.attempts(), &Judgement::Screened(why));
            self.schedule.prove_later(batch.entries);
        } else {
            let why = "It holds, but the error stays.".to_owned();
            self.session.judge_all(batch.attempts(), &Judgement::Screened(why));
        }
    }
}
