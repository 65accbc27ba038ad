//! What a variable holds after some passes, from what one pass does to it.

use super::counter::Counter;
use super::decide::proves;
use super::make::{add, and, binary, build, choice, eq, int, mul, ne, not, or, sub, truth};
use super::polynomial::gathered;
use super::term::{Binder, Op, Symbol, Term};

/// A variable that holds `first` before the loop, and in which a pass turns `own` into `next`.
pub(super) struct Recurrence<'a> {
    pub(super) counter: &'a Counter,
    pub(super) own: &'a Symbol,
    pub(super) first: &'a Term,
    pub(super) next: &'a Term,
}

/// What is added to `own` to give `next`, unless that depends on it.
pub(super) fn increment(next: &Term, own: &Symbol) -> Option<Term> {
    by_branch(next, own, &|branch| Some(gathered(&sub(branch, &own.term()))))
}

/// What `own` is multiplied by to give `next`, unless that depends on it.
fn factor(next: &Term, own: &Symbol) -> Option<Term> {
    by_branch(next, own, &|branch| match branch.view() {
        _ if *branch == own.term() => Some(int(1)),
        (Op::Mul, [left, right]) if *left == own.term() => Some(right.clone()),
        (Op::Mul, [left, right]) if *right == own.term() => Some(left.clone()),
        _ => None,
    })
}

fn by_branch(next: &Term, own: &Symbol, change: &dyn Fn(&Term) -> Option<Term>) -> Option<Term> {
    let changed = match next.view() {
        (Op::If, [test, then, otherwise]) => {
            choice(test, &by_branch(then, own, change)?, &by_branch(otherwise, own, change)?)
        }
        _ => change(next)?,
    };
    Some(changed).filter(|changed| !changed.mentions(own))
}

/// The values among which a term chooses, each with the tests that lead to it.
fn branches(term: &Term) -> Vec<(Vec<Term>, Term)> {
    let (Op::If, [test, then, otherwise]) = term.view() else {
        return vec![(Vec::new(), term.clone())];
    };
    let under = |test: Term, branch: &Term| {
        branches(branch)
            .into_iter()
            .map(move |(more, value)| ([test.conjuncts(), more].concat(), value))
    };
    under(test.clone(), then).chain(under(not(test), otherwise)).collect()
}

impl Recurrence<'_> {
    /// Its value at the start of a pass, as a term in the counter.
    pub(super) fn solved(&self) -> Option<Term> {
        if self.next.is_boolean() {
            return self.flag().or_else(|| self.latest());
        }
        self.sum().or_else(|| self.product()).or_else(|| self.extreme()).or_else(|| self.latest())
    }

    fn so_far(&self, binder: Binder, body: &Term) -> Term {
        self.counter.over(binder, &self.counter.symbol.term(), body)
    }

    /// One that can only be set, or only be cleared.
    fn flag(&self) -> Option<Term> {
        let [if_set, if_clear] = [true, false].map(|value| self.next.at(self.own, &truth(value)));
        if if_clear.is(false) {
            Some(and([self.first.clone(), self.so_far(Binder::All, &if_set)]))
        } else {
            if_set.is(true).then(|| or([self.first.clone(), self.so_far(Binder::Any, &if_clear)]))
        }
    }

    fn sum(&self) -> Option<Term> {
        let Counter { symbol, start, is_rising, .. } = self.counter;
        let step = increment(self.next, self.own)?;
        if !step.mentions(symbol) {
            let passes = self.counter.distance(start, &symbol.term());
            return Some(gathered(&add(self.first, &mul(&passes, &step))));
        }
        // Dafny unfolds a sum at its upper end, so one that grows downwards would take a lemma.
        is_rising.then_some(())?;
        let mut amounts: Vec<Term> =
            branches(&step).into_iter().map(|(_, amount)| amount).collect();
        amounts.retain(|amount| *amount != int(0));
        amounts.dedup();
        Some(match &amounts[..] {
            [amount] if amount.constant().is_some() => {
                let count = self.so_far(Binder::Count, &ne(&step, &int(0)));
                gathered(&add(self.first, &mul(amount, &count)))
            }
            _ => add(self.first, &self.so_far(Binder::Sum, &step)),
        })
    }

    fn product(&self) -> Option<Term> {
        let factor = factor(self.next, self.own).filter(|_| self.counter.is_rising)?;
        Some(mul(self.first, &self.so_far(Binder::Product, &factor)))
    }

    /// The greatest or the least of the values that pass a test.
    fn extreme(&self) -> Option<Term> {
        let own = self.own.term();
        let (mut tests, taken) =
            branches(self.next).into_iter().find(|(_, value)| *value != own)?;
        tests.retain(|test| !test.mentions(self.own));
        let rival = match taken.view() {
            (Op::Min | Op::Max, [left, right]) if *left == own => right,
            (Op::Min | Op::Max, [left, right]) if *right == own => left,
            _ => &taken,
        };
        let test = and(tests);
        let is_kept = |op: &Op| {
            let kept = choice(&test, &binary(op.clone(), &own, rival), &own);
            !rival.mentions(self.own) && proves(&[], &eq(self.next, &kept))
        };
        let kinds = [(Op::Max, Binder::Greatest), (Op::Min, Binder::Least)];
        let (_, binder) = kinds.into_iter().find(|(op, _)| is_kept(op))?;
        let (low, end) = self.counter.before(&self.counter.symbol.term());
        let parts = vec![low, end, choice(&test, rival, self.first), self.first.clone()];
        Some(build(Op::Over(binder, self.counter.symbol.clone()), parts))
    }

    /// One that is overwritten, in every pass or in those that pass a test.
    fn latest(&self) -> Option<Term> {
        let (own, counter) = (self.own.term(), self.counter);
        let now = counter.symbol.term();
        let (test, value) = match self.next.view() {
            (Op::If, [test, value, kept]) if *kept == own => (test.clone(), value),
            (Op::If, [test, kept, value]) if *kept == own => (not(test), value),
            _ => (truth(true), self.next),
        };
        if test.mentions(self.own) || value.mentions(self.own) {
            return None;
        }
        let (happened, when) = match test.is(true) {
            true => (not(&counter.is_in_order(&now, &counter.start)), counter.previous(&now)),
            false => (self.so_far(Binder::Any, &test), counter.pick(false, &now, &test)),
        };
        Some(choice(&happened, &value.at(&counter.symbol, &when), self.first))
    }
}
