//! The order in which the ways to close a goal are tried.

use laurel_core::proof::Step;

use super::goal::Goal;
use super::rewriting::{Rewritten, Sources};
use super::{MAX_SPLITS, Planner, WORK, cases};
use crate::logic::{Head, Term, Tested, Theory};

/// The work that a further split may take, where it has to do without lemmas.
const WORK_FOR_SPLITS: usize = 30_000;
/// How many conditions are split on along one branch.
const MAX_CONDITIONS: usize = 7;

impl Planner<'_> {
    /// Proves `goal` with `more` facts. A new lemma may need others in turn, `lemmas` deep.
    pub(super) fn prove(
        &mut self,
        mut goal: Goal,
        more: Vec<Term>,
        lemmas: usize,
    ) -> Option<Vec<Step>> {
        let notes = goal.assume(&self.theory, more);
        goal.unwritten.extend(notes);
        let notes = goal.take_new_notes();
        let rest = self.attempt(|planner| planner.close(&goal, lemmas))?;
        Some([goal.assertions(&self.theory, &notes), rest].concat())
    }

    /// If `work` fails, the uses that it made of the induction hypothesis are forgotten.
    pub(super) fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.is_out_of_work() {
            return None;
        }
        let uses = self.inductions.last().map_or(0, |induction| induction.descents.len());
        let result = work(self);
        if let (None, Some(induction)) = (&result, self.inductions.last_mut()) {
            induction.descents.truncate(uses);
        }
        result
    }

    /// Gives up on `work` after so many steps, if not sooner.
    fn within<T>(&mut self, steps: usize, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let deadline = self.deadline;
        self.deadline = deadline.min(self.theory.work() + steps);
        let result = self.attempt(work);
        self.deadline = deadline;
        result
    }

    /// `goal` is in normal form.
    fn close(&mut self, goal: &Goal, lemmas: usize) -> Option<Vec<Step>> {
        if goal.is_evident(&self.theory) {
            return Some(Vec::new());
        }
        let claims = goal.claim.conjuncts();
        if claims.len() > 1 && (goal.splits > 0 || !goal.has_hypothesis) {
            let each = claims
                .into_iter()
                .map(|claim| self.prove(Goal { claim, ..goal.clone() }, Vec::new(), lemmas));
            return Some(each.collect::<Option<Vec<_>>>()?.concat());
        }
        if let Some(condition) = open_condition(&self.theory, goal) {
            return self.split_on_condition(goal, &condition, lemmas);
        }
        let rewritten = match self.rewrite(goal, Sources::Known) {
            Ok(closed) => return Some(self.steps_to(goal, &closed, lemmas)?.with(Vec::new())),
            Err(rewritten) => rewritten,
        };
        let is_start = goal.splits == 0 && goal.has_hypothesis;
        let found = if is_start {
            self.avoid_induction(goal, lemmas).or_else(|| self.split_on_obstacle(goal, lemmas))
        } else {
            // Splitting further is cheap while it needs no lemma, and a last resort if it does.
            self.within(WORK_FOR_SPLITS, |planner| planner.split_on_obstacle(goal, 0))
        };
        let found = found
            .or_else(|| self.within(WORK_FOR_SPLITS, |planner| planner.assume_hypothesis(goal, 0)));
        if found.is_some() || lemmas == 0 {
            return found;
        }
        let mut found = self.use_new_lemma(goal, &rewritten, lemmas - 1);
        if found.is_none() && !is_start && goal.splits + 1 < MAX_SPLITS {
            found = self.split_on_obstacle(goal, lemmas);
        }
        found.or_else(|| self.assume_hypothesis(goal, lemmas))
    }

    /// The member's own proof, where lemmas alone make a clearer one than an induction would.
    fn avoid_induction(&mut self, goal: &Goal, lemmas: usize) -> Option<Vec<Step>> {
        if self.inductions.len() != 1 {
            return None;
        }
        // That a case cannot arise has nothing to do with the claim.
        if goal.conditions > 0
            && self.theory.test(goal.facts.all(), &goal.claim) == Tested::Vacuous
            && let Some(steps) = self.use_general_lemma(goal, lemmas.saturating_sub(1))
        {
            return Some(steps);
        }
        // Where it takes several lemmas, general equations are better ones than stuck steps are.
        if lemmas < 2 || goal.claim.head() != Head::Equal {
            return None;
        }
        self.within(WORK[lemmas] / 2, |planner| planner.rewrite_with_conjectures(goal, lemmas - 1))
    }

    /// `rewritten` is what the induction hypothesis has made of the goal.
    fn use_new_lemma(
        &mut self,
        goal: &Goal,
        rewritten: &[Rewritten],
        lemmas: usize,
    ) -> Option<Vec<Step>> {
        if let Some(stuck) = rewritten.first()
            && let Some(steps) = self.attempt(|planner| {
                let around = planner.steps_to(goal, stuck, lemmas)?;
                Some(around.with(planner.carry_premises_over(&stuck.goal, lemmas)?))
            })
        {
            return Some(steps);
        }
        let unchanged = Rewritten::start(goal);
        for stuck in rewritten.iter().chain([&unchanged]) {
            let found = self.attempt(|planner| {
                let around = planner.steps_to(goal, stuck, lemmas)?;
                Some(around.with(match stuck.goal.claim.first_condition() {
                    Some(_) if !stuck.is_start() => planner.close(&stuck.goal, lemmas + 1)?,
                    _ => planner.use_general_lemma(&stuck.goal, lemmas)?,
                }))
            });
            if found.is_some() {
                return found;
            }
        }
        self.attempt(|planner| planner.identify_variables(goal, lemmas))
            .or_else(|| self.rewrite_with_conjectures(goal, lemmas))
    }
}

/// A condition on which the goal's own form depends, so that there is no choice but to split on it.
fn open_condition(theory: &Theory<'_>, goal: &Goal) -> Option<Term> {
    if goal.conditions >= MAX_CONDITIONS {
        return None;
    }
    // A conjunction is written with `if` too, and its parts are to be proved, not supposed.
    let claims = goal.claim.conjuncts();
    let condition = claims.iter().chain(goal.facts.all()).find_map(Term::first_condition);
    let condition = condition.filter(|condition| claims.len() == 1 || !claims.contains(condition));
    condition.cloned().or_else(|| cases::which_part(theory, goal))
}
