//! The variable that a loop moves by one in each pass, towards a bound.

use super::make::{binary, eq, int, le, or, over, plus, sub, within};
use super::polynomial::{Polynomial, gathered};
use super::term::{Binder, Op, Symbol, Term};

#[derive(Clone)]
pub(super) struct Counter {
    /// Its value at the start of some pass. Whatever holds then is a term in this.
    pub(super) symbol: Symbol,
    pub(super) start: Term,
    pub(super) is_rising: bool,
    /// The first value that fails the guard.
    pub(super) stop: Term,
}

impl Counter {
    /// The first value that fails a test, if that is a bound in the counter's way.
    pub(super) fn stop_of(&self, test: &Term) -> Option<Term> {
        let room = match test.view() {
            (Op::Lt, [left, right]) => sub(right, left),
            (Op::Le, [left, right]) => plus(&sub(right, left), 1),
            (Op::Not, [inner]) if *inner.op() == Op::Eq => {
                let difference = sub(&inner.parts()[0], &inner.parts()[1]);
                return match Polynomial::of(&difference).linear_in(&self.symbol)? {
                    (1, rest) => Some(gathered(&sub(&int(0), &rest))),
                    (-1, rest) => Some(rest),
                    _ => None,
                };
            }
            _ => return None,
        };
        match (Polynomial::of(&room).linear_in(&self.symbol)?, self.is_rising) {
            ((times, rest), true) if times < 0 => {
                Some(binary(Op::Div, &gathered(&plus(&rest, -times - 1)), &int(-times)))
            }
            ((1, rest), false) => Some(gathered(&sub(&int(0), &rest))),
            _ => None,
        }
    }

    /// That the counter has the first value before it has the second, or that they are the same.
    pub(super) fn is_in_order(&self, first: &Term, second: &Term) -> Term {
        if self.is_rising { le(first, second) } else { le(second, first) }
    }

    /// That a value has not gone past the stop, unless it began there.
    pub(super) fn is_not_past(&self, value: &Term) -> Term {
        let is_short = self.is_in_order(value, &self.stop);
        or([is_short, eq(value, &self.start)])
    }

    /// Its value when the guard fails.
    pub(super) fn end(&self) -> Term {
        binary(if self.is_rising { Op::Max } else { Op::Min }, &self.start, &self.stop)
    }

    /// Its value in the pass before the one in which it has this.
    pub(super) fn previous(&self, value: &Term) -> Term {
        plus(value, if self.is_rising { -1 } else { 1 })
    }

    /// The passes that take it from one value to another.
    pub(super) fn distance(&self, from: &Term, to: &Term) -> Term {
        gathered(&if self.is_rising { sub(to, from) } else { sub(from, to) })
    }

    /// The least value that it has had before it has this one, and one more than the greatest.
    pub(super) fn before(&self, value: &Term) -> (Term, Term) {
        if self.is_rising {
            (self.start.clone(), value.clone())
        } else {
            (plus(value, 1), plus(&self.start, 1))
        }
    }

    /// That it had `earlier` in some pass before it has `value`.
    pub(super) fn has_had(&self, earlier: &Term, value: &Term) -> Term {
        let (low, end) = self.before(value);
        within(&low, earlier, &end)
    }

    /// Over the passes before it has this value.
    pub(super) fn over(&self, binder: Binder, value: &Term, body: &Term) -> Term {
        let (low, end) = self.before(value);
        over(binder, &self.symbol, &low, &end, body)
    }

    /// Its value in the earliest or in the latest of those passes in which `test` holds.
    pub(super) fn pick(&self, is_earliest: bool, value: &Term, test: &Term) -> Term {
        self.over(
            if is_earliest == self.is_rising { Binder::First } else { Binder::Last },
            value,
            test,
        )
    }
}
