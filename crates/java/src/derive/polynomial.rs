//! Integer terms as sums of products, in which like terms cancel.

use super::make::{add, int, mul, sub};
use super::term::{Op, Symbol, Term};

/// Each product's factors, sorted, with its coefficient. The constant has no factors.
#[derive(Clone, Default)]
pub(super) struct Polynomial(pub(super) Vec<(Vec<Term>, i128)>);

/// The term with like terms gathered.
pub(super) fn gathered(term: &Term) -> Term {
    Polynomial::of(term).term()
}

impl Polynomial {
    pub(super) fn of(term: &Term) -> Self {
        Self::expanded(term).unwrap_or_else(|| Self(vec![(vec![term.clone()], 1)]))
    }

    /// `None` for a term that is a factor of its own.
    fn expanded(term: &Term) -> Option<Self> {
        if let Some(value) = term.constant() {
            return Self::default().with(&[], value);
        }
        match term.view() {
            (Op::Widen, [inner]) => Some(Self::of(inner)),
            (op @ (Op::Add | Op::Sub), [left, right]) => {
                let sign = if *op == Op::Add { 1 } else { -1 };
                Self::of(right).0.iter().try_fold(Self::of(left), |sum, (factors, times)| {
                    sum.with(factors, times.checked_mul(sign)?)
                })
            }
            (Op::Mul, [left, right]) => Self::of(left).times(&Self::of(right)),
            _ => None,
        }
    }

    /// A product of two sums is left whole, since more is known of it than of its pieces.
    fn times(&self, other: &Self) -> Option<Self> {
        if self.0.len() > 1 && other.0.len() > 1 {
            return None;
        }
        let mut product = Self::default();
        for (own, first) in &self.0 {
            for (more, second) in &other.0 {
                let mut factors = [own.clone(), more.clone()].concat();
                factors.sort();
                product = product.with(&factors, first.checked_mul(*second)?)?;
            }
        }
        Some(product)
    }

    fn with(mut self, factors: &[Term], times: i128) -> Option<Self> {
        match self.0.iter_mut().find(|(own, _)| own == factors) {
            Some((_, own)) => *own = own.checked_add(times)?,
            None => self.0.push((factors.to_vec(), times)),
        }
        self.0.retain(|(_, times)| *times != 0);
        Some(self)
    }

    /// What is added comes first, and the constant last.
    pub(super) fn term(&self) -> Term {
        let mut ordered = self.0.clone();
        ordered.sort_by_key(|(factors, times)| (*times < 0, factors.is_empty()));
        if ordered.first().is_some_and(|(factors, _)| !factors.is_empty()) {
            ordered.sort_by_key(|(factors, _)| factors.is_empty());
        }
        ordered.iter().fold(int(0), |sum, (factors, times)| {
            let product = factors.iter().fold(int(times.abs()), |so_far, own| mul(&so_far, own));
            if *times < 0 { sub(&sum, &product) } else { add(&sum, &product) }
        })
    }

    /// `(c, rest)` if it is `c * symbol + rest`.
    pub(super) fn linear_in(&self, symbol: &Symbol) -> Option<(i128, Term)> {
        let (own, rest): (Vec<_>, Vec<_>) =
            self.0.iter().cloned().partition(|(factors, _)| *factors == [symbol.term()]);
        let rest = Self(rest).term();
        (!rest.mentions(symbol)).then_some((own.first()?.1, rest))
    }
}
