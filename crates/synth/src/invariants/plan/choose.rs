//! Chooses invariants by need.
//!
//! A *threat* is a state at a loop's head that the invariants chosen so far allow, and from which a
//! run fails or breaks one of them. Dafny would find it too. So the claim that rules out the most
//! threats for its cost is chosen, which may bring new threats, and so on until none is found. An
//! invariant is given up if it is broken from a state that no claim rules out.

use laurel_core::propose::Suggestion;
use laurel_eval::{Point, Stuck};
use laurel_syntax::{Expr, ExprKind};

use super::head::Head;
use crate::invariants::ideas::Idea;
use crate::runs::{Run, Runs};

const CHOOSING_WORK: usize = 20_000_000;
/// For one search for threats, and for one choice among the claims.
const HUNTING_WORK: usize = 1_200_000;
const COMPARING_WORK: usize = 1_000_000;
const PRUNING_WORK: usize = 6_000_000;
/// How many threats a choice rests on, and how many states are tried to find them.
const THREATS: usize = 16;
const TRIES: usize = 1500;
/// With one threat in hand, the search for more is shorter.
const TRIES_FOR_MORE: usize = 500;
const TRIES_FOR_BOUNDS: usize = 600;
const MAX_STEPS: usize = 80;
/// After so many invariants that could not be kept, the plan would be a poor guess.
const MAX_GIVEN_UP: usize = 6;
const MAX_CHOSEN: usize = 14;
/// Added to each claim's cost, so that a cheap claim does not win over a much stronger one.
const BASE_COST: usize = 5;
const NODES_PER_COST: usize = 28;

struct Threat {
    start: Point,
    run: Run,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Harm {
    /// The member fails, or one of the user's invariants does.
    Failure,
    /// The chosen invariant with this index, of the loop with that one, is false or ill formed.
    Breach { head: usize, index: usize },
}

/// What has been settled for one loop.
#[derive(Default)]
struct Choice {
    bounds: Vec<Idea>,
    chosen: Vec<Idea>,
    /// The threats that are still to be ruled out, and those that have been.
    open: Vec<Threat>,
    closed: Vec<Threat>,
    /// Whether some failure is beyond every claim, so that more choices would be guesses.
    is_hopeless: bool,
}

pub(super) struct Chooser<'a, 'p> {
    runs: Runs<'p>,
    heads: Vec<Head<'a, 'p>>,
    choices: Vec<Choice>,
    steps_left: usize,
    given_up: usize,
}

impl<'a, 'p> Chooser<'a, 'p> {
    pub(super) fn new(runs: Runs<'p>, heads: Vec<Head<'a, 'p>>) -> Self {
        let choices = heads.iter().map(|_| Choice::default()).collect();
        Self { runs, heads, choices, steps_left: MAX_STEPS, given_up: 0 }
    }

    pub(super) fn choose(mut self) -> Vec<Vec<Suggestion>> {
        self.runs.stepper.allow(CHOOSING_WORK);
        self.settle_bounds();
        self.settle();
        if self.given_up >= MAX_GIVEN_UP {
            return Vec::new();
        }
        self.runs.stepper.allow(PRUNING_WORK);
        if self.prune() {
            self.settle();
        }
        self.runs.stepper.allow(PRUNING_WORK);
        (0..self.heads.len()).map(|head| self.written(head)).collect()
    }

    /// Keeps the bounds that need nothing but each other. The rest may still be chosen.
    fn settle_bounds(&mut self) {
        for _ in 0..TRIES_FOR_BOUNDS {
            for head in 0..self.heads.len() {
                let mut start = self.disturbed(head, &[]);
                let (own, stepper) = (&self.heads[head], &mut self.runs.stepper);
                let is_given =
                    own.given.iter().all(|claim| stepper.truth(&mut start, claim) != Ok(false));
                if !is_given || !own.bounds.hold(stepper, &mut start) {
                    continue;
                }
                if let Some(next) = self.runs.resumed(head, start).visits.first_mut() {
                    let reached = &mut self.heads[next.head];
                    let broken =
                        reached.bounds.take_broken(&mut self.runs.stepper, &mut next.point);
                    reached.pool.splice(..0, broken);
                }
            }
        }
        for (head, choice) in self.heads.iter_mut().zip(&mut self.choices) {
            let essential = head.bounds.essential().into_iter();
            choice.bounds = essential
                .filter_map(|bound| head.admitted(&mut self.runs.stepper, bound))
                .collect();
        }
    }

    /// Goes round the loops until none has a threat.
    fn settle(&mut self) {
        let (mut head, mut calm) = (0, 0);
        while calm < self.heads.len()
            && self.steps_left > 0
            && self.given_up < MAX_GIVEN_UP
            && !self.runs.stepper.is_exhausted()
        {
            self.hunt(head);
            if self.choices[head].open.is_empty() {
                (head, calm) = ((head + 1) % self.heads.len(), calm + 1);
            } else {
                (self.steps_left, calm) = (self.steps_left - 1, 0);
                self.answer(head);
            }
        }
    }

    /// A real state or one of `allowed`, with a few changes.
    fn disturbed(&mut self, head: usize, allowed: &[Point]) -> Point {
        let (own, stepper) = (&mut self.heads[head], &mut self.runs.stepper);
        let from = match stepper.below(3) {
            0 if !allowed.is_empty() => allowed,
            1 => &own.rare_states,
            _ => &own.states,
        };
        let mut point = from[stepper.below(from.len())].clone();
        let mut changes = [1, 1, 1, 2, 2, 3][stepper.below(6)];
        if stepper.below(5) == 0
            && let Some(astray) = self.runs.astray(head, point.clone())
        {
            (point, changes) = (astray, changes - 1);
        }
        for _ in 0..changes {
            own.disturb(&mut self.runs.stepper, &mut point);
        }
        for idea in &self.choices[head].chosen {
            own.restore(&mut self.runs.stepper, &mut point, &idea.claim);
        }
        point
    }

    /// Looks for threats at one loop, by a random walk among the states that its invariants allow.
    fn hunt(&mut self, head: usize) {
        let mut allowed = Vec::new();
        let reserve = self.runs.stepper.work_left().saturating_sub(HUNTING_WORK);
        for tried in 0..TRIES {
            let found = self.choices[head].open.len();
            let has_enough = found >= THREATS || (found > 0 && tried >= TRIES_FOR_MORE);
            if has_enough || self.runs.stepper.work_left() <= reserve {
                break;
            }
            let mut start = self.disturbed(head, &allowed);
            if self.is_ruled_out(head, &mut start).is_none_or(|is_out| is_out) {
                continue;
            }
            let mut threat = Threat { run: self.runs.resumed(head, start.clone()), start };
            match self.harm(head, &mut threat) {
                None => allowed.push(threat.start),
                Some(Harm::Failure) if self.choices[head].is_hopeless => {}
                Some(_) => self.choices[head].open.push(threat),
            }
        }
    }

    /// Whether some invariant is false in the state. `None` if that cannot be told.
    fn is_ruled_out(&mut self, head: usize, point: &mut Point) -> Option<bool> {
        let (choice, stepper) = (&self.choices[head], &mut self.runs.stepper);
        let fixed =
            self.heads[head].given.iter().chain(choice.bounds.iter().map(|idea| &idea.claim));
        for claim in fixed {
            if matches!(stepper.truth(point, claim), Ok(false) | Err(Stuck::IllFormed)) {
                return Some(true);
            }
        }
        let mut is_sure = true;
        for idea in &choice.chosen {
            match stepper.truth(point, &idea.claim) {
                Ok(false) => return Some(true),
                truth => is_sure &= truth != Err(Stuck::Unknown),
            }
        }
        is_sure.then_some(false)
    }

    /// What goes wrong first from a state that is not ruled out.
    fn harm(&mut self, head: usize, threat: &mut Threat) -> Option<Harm> {
        let stepper = &mut self.runs.stepper;
        let mut is_broken = |point: &mut Point, claim: &Expr| {
            matches!(stepper.truth(point, claim), Ok(false) | Err(Stuck::IllFormed))
        };
        let visits = threat.run.visits.iter_mut().map(|visit| (visit.head, &mut visit.point));
        for (head, point) in [(head, &mut threat.start)].into_iter().chain(visits) {
            if self.heads[head].given.iter().any(|claim| is_broken(point, claim)) {
                return Some(Harm::Failure);
            }
            let mut chosen = self.choices[head].chosen.iter();
            if let Some(index) = chosen.position(|idea| is_broken(point, &idea.claim)) {
                return Some(Harm::Breach { head, index });
            }
        }
        threat.run.fails.then_some(Harm::Failure)
    }

    /// Chooses a claim against the open threats or, if there is none, gives something up.
    fn answer(&mut self, head: usize) {
        let has_room = self.choices[head].chosen.len() < MAX_CHOSEN;
        if let Some(idea) = self.best_claim(head).filter(|_| has_room) {
            // The other loops may have to carry it along, and are best off with the same words.
            for (_, other) in self.heads.iter_mut().enumerate().filter(|(other, _)| *other != head)
            {
                other.pool.insert(0, Idea { cost: idea.cost.min(1), ..idea.clone() });
            }
            let (choice, stepper) = (&mut self.choices[head], &mut self.runs.stepper);
            let is_out =
                |threat: &mut Threat| stepper.truth(&mut threat.start, &idea.claim) == Ok(false);
            choice.closed.extend(choice.open.extract_if(.., is_out));
            choice.chosen.push(idea);
            return;
        }
        let mut threats = std::mem::take(&mut self.choices[head].open);
        let harms: Vec<Harm> =
            threats.iter_mut().filter_map(|threat| self.harm(head, threat)).collect();
        match harms.iter().find(|harm| **harm != Harm::Failure) {
            Some(&Harm::Breach { head, index }) => {
                let given_up = self.choices[head].chosen.remove(index);
                self.heads[head].refuse(given_up.claim);
                self.given_up += 1;
            }
            _ => self.choices[head].is_hopeless |= !harms.is_empty(),
        }
    }

    /// Takes from the pool the claim that rules out the most open threats for its cost.
    fn best_claim(&mut self, head: usize) -> Option<Idea> {
        let (own, stepper) = (&mut self.heads[head], &mut self.runs.stepper);
        let threats = &mut self.choices[head].open;
        let mut best: Option<(usize, usize, Idea)> = None;
        let mut index = 0;
        let reserve = stepper.work_left().saturating_sub(COMPARING_WORK);
        while let Some(idea) = own.pool.get(index) {
            // The pool has the cheapest first, so the best is seldom near its end.
            if best.is_some() && stepper.work_left() <= reserve {
                break;
            }
            let to_beat = best.as_ref().map_or(0, |(worth, ..)| *worth);
            let price = (BASE_COST + idea.cost as usize) * NODES_PER_COST
                + idea.claim.descendants().count();
            let worth = |hits: usize| hits * 100_000 / price;
            let mut possible = threats.len();
            for threat in threats.iter_mut() {
                if worth(possible) <= to_beat {
                    break;
                }
                possible -= usize::from(stepper.truth(&mut threat.start, &idea.claim) != Ok(false));
            }
            let worth = worth(possible);
            if worth > to_beat {
                let Some(idea) = own.admitted(stepper, idea.clone()) else {
                    own.pool.remove(index);
                    continue;
                };
                best = Some((worth, index, idea));
            }
            index += 1;
        }
        let (_, index, idea) = best?;
        own.pool.remove(index);
        Some(idea)
    }

    /// Takes back the choices that later ones have made needless, and tells whether there were any.
    /// It builds up from none, so that two which only need each other both go.
    fn prune(&mut self) -> bool {
        let mut spare: Vec<Vec<Idea>> = Vec::new();
        for choice in &mut self.choices {
            choice.open.clear();
            choice.chosen.sort_by_cached_key(|idea| idea.cost);
            spare.push(std::mem::take(&mut choice.chosen));
        }
        loop {
            let needs = (0..self.heads.len())
                .filter_map(|head| Some((head, self.need(head, &spare[head])?)));
            let Some((head, answers)) = needs.min_by_key(|(_, answers)| answers.len()) else {
                break;
            };
            self.choices[head].chosen.push(spare[head].remove(answers[0]));
        }
        let is_cut_short = self.runs.stepper.is_exhausted();
        let has_pruned = !is_cut_short && spare.iter().any(|own| !own.is_empty());
        for (head, own) in spare.into_iter().enumerate() {
            if is_cut_short { &mut self.choices[head].chosen } else { &mut self.heads[head].pool }
                .extend(own);
        }
        has_pruned
    }

    /// Of the old threats that are open again, the one that the fewest of `spare` rule out. Gives the
    /// indices of those.
    fn need(&mut self, head: usize, spare: &[Idea]) -> Option<Vec<usize>> {
        let mut closed = std::mem::take(&mut self.choices[head].closed);
        let mut fewest: Option<Vec<usize>> = None;
        for threat in &mut closed {
            if self.is_ruled_out(head, &mut threat.start) != Some(false)
                || self.harm(head, threat).is_none()
            {
                continue;
            }
            let rules_out = |index: &usize| {
                self.runs.stepper.truth(&mut threat.start, &spare[*index].claim) == Ok(false)
            };
            let answers: Vec<usize> = (0..spare.len()).filter(rules_out).collect();
            if !answers.is_empty()
                && fewest.as_ref().is_none_or(|known| answers.len() < known.len())
            {
                fewest = Some(answers);
            }
            if fewest.as_ref().is_some_and(|known| known.len() == 1) {
                break;
            }
        }
        self.choices[head].closed = closed;
        fewest
    }

    /// One loop's invariants. Each comes after those that it needs in order to be well formed.
    fn written(&mut self, head: usize) -> Vec<Suggestion> {
        let Choice { bounds, mut chosen, closed, .. } = std::mem::take(&mut self.choices[head]);
        let quantifies = |idea: &Idea| {
            idea.claim.descendants().any(|part| matches!(part.kind(), ExprKind::Binding(_)))
        };
        let (last, mut ordered): (Vec<Idea>, Vec<Idea>) =
            std::mem::take(&mut self.heads[head].unconditional).into_iter().partition(quantifies);
        ordered.extend(bounds);
        chosen.sort_by_cached_key(|idea| (quantifies(idea), super::vocabulary::reads(&idea.claim)));
        let stepper = &mut self.runs.stepper;
        let mut allowed: Vec<Point> = closed.into_iter().map(|threat| threat.start).collect();
        while !chosen.is_empty() {
            let is_well_formed = |idea: &Idea| {
                allowed
                    .iter_mut()
                    .all(|point| stepper.truth(point, &idea.claim) != Err(Stuck::IllFormed))
            };
            let next = chosen.remove(chosen.iter().position(is_well_formed).unwrap_or(0));
            allowed.retain_mut(|point| stepper.truth(point, &next.claim) == Ok(true));
            if ordered.iter().all(|known| known.claim != next.claim) {
                ordered.push(next);
            }
        }
        ordered.iter().chain(&last).map(|idea| self.heads[head].found.suggestion(idea)).collect()
    }
}
