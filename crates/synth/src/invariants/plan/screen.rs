//! A few real states, which are enough to refute nearly every false claim.

use std::collections::BTreeMap;

use laurel_eval::{Point, Stepper, Stuck};
use laurel_symbolic::make::implies;
use laurel_syntax::Expr;

use crate::invariants::ideas::Idea;

/// A set of the screen's states is one bit for each.
pub(super) type States = u64;

const SIZE: usize = 48;
/// A case that arises less often than this says too little.
const MIN_STATES: u32 = 3;
/// What it costs to make a claim under a condition, and the dearest claim for which that is tried.
pub(super) const CONDITIONAL: u32 = 3;
const MAX_CONDITIONAL: u32 = 3;

pub(super) const IN_THAT_CASE: &str =
    "The condition records how the search stands, and this says what is known in that case.";

pub(super) struct Screen {
    pub(super) points: Vec<Point>,
    /// Conditions that hold in some of the states but not in all.
    pub(super) cases: Vec<(Expr, States)>,
}

impl Screen {
    /// Takes the states in turn from each combination of cases, so that a rare case has its share.
    pub(super) fn new(stepper: &mut Stepper<'_>, states: &[Point], cases: &[Expr]) -> Self {
        let mut seen: BTreeMap<Vec<bool>, usize> = BTreeMap::new();
        let mut ranked = Vec::new();
        for mut point in states.iter().cloned() {
            let truths: Vec<bool> =
                cases.iter().map(|case| stepper.truth(&mut point, case) == Ok(true)).collect();
            let count = seen.entry(truths.clone()).or_default();
            *count += 1;
            ranked.push((*count, truths, point));
        }
        ranked.sort_by_cached_key(|(count, ..)| *count);
        ranked.truncate(SIZE);

        let mut distinct: Vec<(Expr, States)> = Vec::new();
        for (index, case) in cases.iter().enumerate() {
            let holds = set_of(ranked.iter().map(|(_, truths, _)| truths[index]));
            let is_useful = (MIN_STATES..ranked.len() as u32).contains(&holds.count_ones());
            if is_useful && distinct.iter().all(|(_, other)| *other != holds) {
                distinct.push((case.clone(), holds));
            }
        }
        Self { points: ranked.into_iter().map(|(.., point)| point).collect(), cases: distinct }
    }

    /// The idea if it holds in every state, or else the idea under each case in which it does.
    pub(super) fn survivors(&mut self, stepper: &mut Stepper<'_>, idea: Idea) -> Vec<Idea> {
        let cases = if idea.cost <= MAX_CONDITIONAL { &self.cases[..] } else { &[] };
        let (mut failed, mut held): (States, States) = (0, 0);
        let mut watched = States::MAX;
        for (index, point) in self.points.iter_mut().enumerate() {
            if watched >> index & 1 == 0 {
                continue;
            }
            match stepper.truth(point, &idea.claim) {
                Ok(true) => held |= 1 << index,
                // A large state may be too much for the evaluator, but not all of the first few.
                Err(Stuck::Unknown) if held != 0 || index < 2 => {}
                Err(Stuck::Unknown) => return Vec::new(),
                Ok(false) | Err(Stuck::IllFormed) => {
                    failed |= 1 << index;
                    let open = cases.iter().filter(|(_, holds)| holds & failed == 0);
                    watched = open.fold(0, |all, (_, holds)| all | holds);
                }
            }
        }
        if failed == 0 {
            return vec![idea];
        }
        let open = cases.iter().filter(|(case, holds)| holds & failed == 0 && *case != idea.claim);
        open.map(|(case, _)| conditional(case, &idea)).collect()
    }
}

pub(super) fn conditional(case: &Expr, idea: &Idea) -> Idea {
    Idea {
        cost: idea.cost + CONDITIONAL,
        claim: implies(case, &idea.claim),
        explanation: IN_THAT_CASE,
    }
}

pub(super) fn set_of(members: impl Iterator<Item = bool>) -> States {
    members.enumerate().fold(0, |set, (index, is_in)| set | States::from(is_in) << index)
}
