//! The linear invariants and the measure of a loop that has no summary.

use super::decide::proves;
use super::loops::Pass;
use super::make::{abs, and, implies, int, le, lt, ne, not, or, plus, sub};
use super::polynomial::gathered;
use super::run::Need;
use super::term::{Op, Term};

/// More variables than this would make too many candidates.
const MOST_VARIABLES: usize = 9;

pub(super) struct Bounds {
    pub(super) invariants: Vec<Term>,
    pub(super) measure: Term,
    /// What a pass needs, and the invariants do not give.
    pub(super) open: Vec<Need>,
}

/// One pass, as a step from the values of some symbols to others.
pub(super) struct Step<'a> {
    pub(super) pass: &'a Pass,
    /// The integer variables that it reads, and those of them that it changes.
    pub(super) variables: Vec<Term>,
    pub(super) changed: Vec<Term>,
    /// Each symbol with its value after the pass.
    pub(super) next: &'a [(Term, Term)],
    /// What is known of the results of model methods.
    pub(super) lemmas: Vec<Term>,
}

impl Step<'_> {
    /// `None` if no measure is found. `holds_first` tells what holds when the loop is entered.
    pub(super) fn bounds(&self, holds_first: &dyn Fn(&Term) -> bool) -> Option<Bounds> {
        (self.variables.len() <= MOST_VARIABLES).then_some(())?;
        let mut invariants: Vec<Term> = self.candidates().into_iter().filter(holds_first).collect();
        loop {
            let (facts, count) = (self.after_a_pass(&invariants), invariants.len());
            invariants.retain(|claim| self.is_kept(claim, &facts));
            if invariants.len() == count {
                break;
            }
        }
        for position in (0..invariants.len()).rev() {
            let own = invariants.remove(position);
            if !proves(&invariants, &own) {
                invariants.insert(position, own);
            }
        }
        let measure = self.measures().into_iter().find(|own| self.descends(own, &invariants))?;
        let (met, open): (Vec<usize>, Vec<usize>) =
            (0..self.pass.needs.len()).partition(|&need| self.meets(need, &invariants));
        for position in (0..invariants.len()).rev() {
            let own = invariants.remove(position);
            let facts = self.after_a_pass(&invariants);
            let is_spare = self.descends(&measure, &invariants)
                && met.iter().all(|&need| self.meets(need, &invariants))
                && invariants.iter().all(|claim| self.is_kept(claim, &facts));
            if !is_spare {
                invariants.insert(position, own);
            }
        }
        let open = open.into_iter().map(|need| self.pass.needs[need].clone()).collect();
        Some(Bounds { invariants, measure, open })
    }

    /// The plainest first, since of two that say the same the first is kept.
    fn candidates(&self) -> Vec<Term> {
        let claims = self.pass.needs.iter().map(|need| &need.claim).chain(&self.pass.tests);
        let lengths = claims.flat_map(Term::descendants).filter(|part| *part.op() == Op::Length);
        let mut others: Vec<Term> = lengths.filter(|length| length.is_total()).cloned().collect();
        others.extend(self.variables.iter().cloned());
        others.sort();
        others.dedup();
        let (mut all, mut conditional) = (Vec::new(), Vec::new());
        for own in &self.variables {
            all.extend([0, 1, -1].map(|least| le(&int(least), own)));
            all.push(ne(own, &int(0)));
        }
        let guard = self.pass.tests.first().filter(|test| test.is_total());
        for own in &self.variables {
            for other in others.iter().filter(|other| *other != own) {
                let orders = [le(own, other), lt(own, other)];
                if self.changed.contains(own) || self.changed.contains(other) {
                    all.push(le(own, &plus(other, 1)));
                    // Such as a midpoint, which lies between two ends only while they are apart.
                    let is_apart = |test: &&Term| {
                        !test.contains(&|part| part == own) || !test.contains(&|part| part == other)
                    };
                    if let Some(test) = guard.filter(is_apart).filter(|_| self.changed.len() > 2) {
                        conditional
                            .extend(orders.iter().map(|order| or([not(test), order.clone()])));
                    }
                }
                all.extend(orders);
            }
        }
        [all, conditional].concat()
    }

    fn measures(&self) -> Vec<Term> {
        let tests = self.pass.next.path.iter().flat_map(Term::conjuncts);
        let distance = |test: Term| match test.view() {
            (Op::Le | Op::Lt, [low, high]) if test.is_total() => Some(gathered(&sub(high, low))),
            _ => None,
        };
        let mut all: Vec<Term> = tests.filter_map(distance).collect();
        all.extend(self.changed.iter().flat_map(|own| [own.clone(), abs(own)]));
        for own in &self.changed {
            all.extend(
                self.variables.iter().filter(|other| *other != own).map(|other| sub(other, own)),
            );
        }
        all
    }

    /// What is known on this path, if the first needs of the pass are met.
    fn facts(&self, invariants: &[Term], path: &[Term], needs: usize) -> Vec<Term> {
        let applies = |need: &&Need| need.conditions.iter().all(|own| path.contains(own));
        let met = self.pass.needs[..needs].iter().filter(applies).map(|need| need.claim.clone());
        self.lemmas
            .iter()
            .cloned()
            .chain(met)
            .chain(invariants.iter().chain(path).cloned())
            .collect()
    }

    fn after_a_pass(&self, invariants: &[Term]) -> Vec<Term> {
        self.facts(invariants, &self.pass.next.path, self.pass.needs.len())
    }

    fn is_kept(&self, claim: &Term, facts: &[Term]) -> bool {
        proves(facts, &claim.replaced(self.next))
    }

    /// JML does not let a measure be negative even in the last pass.
    fn descends(&self, measure: &Term, invariants: &[Term]) -> bool {
        proves(&self.after_a_pass(invariants), &lt(&measure.replaced(self.next), measure))
            && proves(&[invariants, &self.pass.tests].concat(), &le(&int(0), measure))
    }

    fn meets(&self, position: usize, invariants: &[Term]) -> bool {
        let Need { conditions, claim, .. } = &self.pass.needs[position];
        let facts = self.facts(invariants, conditions, position);
        claim.conjuncts().iter().all(|part| proves(&facts, part))
    }
}

impl Need {
    pub(super) fn formula(&self) -> Term {
        implies(&and(self.conditions.clone()), &self.claim)
    }
}
