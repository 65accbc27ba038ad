//! The normal form of integer terms: a sum of products.

use std::collections::BTreeMap;

use super::{Head, Term};

/// Products are not multiplied out beyond this many terms.
const MAX_MONOMIALS: usize = 64;

/// Each product of factors, in order, with its coefficient, which is never 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Polynomial(BTreeMap<Vec<Term>, i64>);

impl Polynomial {
    pub(crate) fn of(term: &Term) -> Self {
        let parts = term.arguments().iter().map(Self::of);
        let atom = || Self::monomial(vec![term.clone()], 1);
        match term.head() {
            Head::Int(value) => Self::constant(value),
            Head::Add => parts.fold(Self::default(), |sum, part| sum.plus(&part, 1)),
            Head::Multiply => {
                let mut parts = parts;
                parts
                    .try_fold(Self::constant(1), |product, part| product.times(&part))
                    .unwrap_or_else(atom)
            }
            _ => atom(),
        }
    }

    pub(crate) fn constant(value: i64) -> Self {
        Self::monomial(Vec::new(), value)
    }

    pub(super) fn monomial(factors: Vec<Term>, coefficient: i64) -> Self {
        Self((coefficient != 0).then_some((factors, coefficient)).into_iter().collect())
    }

    pub(crate) fn difference(left: &Term, right: &Term) -> Self {
        Self::of(left).plus(&Self::of(right), -1)
    }

    /// `self + times * other`
    pub(crate) fn plus(mut self, other: &Self, times: i64) -> Self {
        for (factors, coefficient) in &other.0 {
            let sum = self.0.entry(factors.clone()).or_default();
            *sum = sum.saturating_add(coefficient.saturating_mul(times));
        }
        self.0.retain(|_, coefficient| *coefficient != 0);
        self
    }

    pub(crate) fn shifted(self, by: i64) -> Self {
        self.plus(&Self::constant(by), 1)
    }

    pub(crate) fn negated(&self) -> Self {
        Self::default().plus(self, -1)
    }

    fn times(&self, other: &Self) -> Option<Self> {
        if self.0.len() * other.0.len() > MAX_MONOMIALS {
            return None;
        }
        let mut product = Self::default();
        for (left, a) in &self.0 {
            for (right, b) in &other.0 {
                let mut factors = [&left[..], right].concat();
                factors.sort();
                product = product.plus(&Self::monomial(factors, a.checked_mul(*b)?), 1);
            }
        }
        Some(product)
    }

    pub(super) fn coefficient(&self, factors: &[Term]) -> i64 {
        self.0.get(factors).copied().unwrap_or(0)
    }

    pub(crate) fn constant_part(&self) -> i64 {
        self.coefficient(&[])
    }

    /// The least polynomial that is not negative for the same integers: `n - 1` for `2 * n - 1`.
    pub(super) fn tightened(mut self) -> Self {
        let mut divisor = 0;
        for (_, coefficient) in self.monomials().filter(|(factors, _)| !factors.is_empty()) {
            let mut rest = coefficient.saturating_abs();
            while rest != 0 {
                (divisor, rest) = (rest, divisor % rest);
            }
        }
        if divisor > 1 {
            self.0
                .values_mut()
                .for_each(|coefficient| *coefficient = coefficient.div_euclid(divisor));
            self.0.retain(|_, coefficient| *coefficient != 0);
        }
        self
    }

    pub(crate) fn as_constant(&self) -> Option<i64> {
        self.0.keys().all(Vec::is_empty).then(|| self.constant_part())
    }

    /// Each product with its coefficient. The constant comes last.
    pub(crate) fn monomials(&self) -> impl Iterator<Item = (&[Term], i64)> {
        let all = || self.0.iter().map(|(factors, coefficient)| (&factors[..], *coefficient));
        all()
            .filter(|(factors, _)| !factors.is_empty())
            .chain(all().filter(|(factors, _)| factors.is_empty()))
    }

    /// Whether it is plainly not negative, given which factors are not.
    pub(crate) fn is_natural(&self, is_natural: impl Fn(&Term) -> bool) -> bool {
        self.monomials()
            .all(|(factors, coefficient)| coefficient > 0 && factors.iter().all(&is_natural))
    }

    /// Two sums without a minus sign, of which this is the first less the second.
    pub(crate) fn sides(&self) -> (Term, Term) {
        let mut positive = self.clone();
        positive.0.retain(|_, coefficient| *coefficient > 0);
        (positive.term(), positive.plus(self, -1).term())
    }

    /// The value of `unknown` at which this is zero, if it stands alone and that divides out.
    pub(crate) fn solve(&self, unknown: &Term) -> Option<Term> {
        let mut rest = self.clone();
        let divisor = rest.0.remove(std::slice::from_ref(unknown))?;
        for (factors, coefficient) in &mut rest.0 {
            if coefficient.checked_rem(divisor)? != 0
                || factors.iter().any(|factor| factor.contains(unknown))
            {
                return None;
            }
            *coefficient = (*coefficient / divisor).checked_neg()?;
        }
        Some(rest.term())
    }

    pub(crate) fn term(&self) -> Term {
        let product = |(factors, coefficient): (&[Term], i64)| match (factors, coefficient) {
            ([], _) => Term::int(coefficient),
            ([only], 1) => only.clone(),
            (_, 1) => Term::new(Head::Multiply, factors),
            _ => Term::new(Head::Multiply, [&[Term::int(coefficient)], factors].concat()),
        };
        let mut products: Vec<Term> = self.monomials().map(product).collect();
        match products.len() {
            0 => Term::int(0),
            1 => products.remove(0),
            _ => Term::new(Head::Add, products),
        }
    }
}
