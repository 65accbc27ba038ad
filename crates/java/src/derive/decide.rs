//! A small prover for linear arithmetic, by cases and Fourier–Motzkin elimination.
//!
//! It only chooses which clauses are worth writing. Nothing rests on it, since Dafny proves them.

use std::collections::{BTreeMap, VecDeque};

use super::make::{
    abs, add, and, binary, choice, eq, fits, int, le, lt, mul, not, or, plus, sub, within,
};
use super::polynomial::Polynomial;
use super::term::{Binder, Op, Term};
use crate::plain::Ty;

const MOST_CASES: usize = 150;
const MOST_ROWS: usize = 200;

pub(super) fn proves(facts: &[Term], claim: &Term) -> bool {
    if claim.is(true) || facts.contains(claim) {
        return true;
    }
    // The latest facts are the likeliest to matter, so their cases are tried first.
    let pending = facts.iter().cloned().chain([not(claim)]).collect();
    let mut cases_left = MOST_CASES;
    Case::default().refute(pending, &mut cases_left)
}

/// The bounds that follow from types alone.
pub(super) fn interval(term: &Term) -> Option<(i128, i128)> {
    if let Some(value) = term.constant() {
        return Some((value, value));
    }
    match term.view() {
        (Op::Length, _) => Some((0, i32::MAX.into())),
        (Op::Widen, _) => Ty::Int.range(),
        (op @ (Op::Add | Op::Sub | Op::Mul), [left, right]) => {
            let operation = match op {
                Op::Add => i128::checked_add,
                Op::Sub => i128::checked_sub,
                _ => i128::checked_mul,
            };
            let ((a, b), (c, d)) = (interval(left)?, interval(right)?);
            let ends = [operation(a, c)?, operation(a, d)?, operation(b, c)?, operation(b, d)?];
            Some((*ends.iter().min()?, *ends.iter().max()?))
        }
        (Op::If, [_, then, otherwise]) => {
            let (own, other) = (interval(then)?, interval(otherwise)?);
            Some((own.0.min(other.0), own.1.max(other.1)))
        }
        _ => term.ty()?.range(),
    }
}

/// Coefficients by unknown, and a constant. Their sum is not negative.
type Row = (Vec<(usize, i128)>, i128);

#[derive(Clone, Default)]
struct Case {
    /// Each is a product.
    unknowns: Vec<Vec<Term>>,
    rows: Vec<Row>,
    /// What is known to be true, and what to be false.
    held: Vec<Term>,
    denied: Vec<Term>,
    /// The disjunctions that have not been split yet.
    splits: VecDeque<Vec<Term>>,
}

impl Case {
    /// Tells whether the case cannot hold together with the pending facts.
    fn refute(mut self, mut pending: Vec<Term>, cases_left: &mut usize) -> bool {
        let rows_before = self.rows.len();
        while let Some(fact) = pending.pop() {
            if fact.is(false) || self.denied.contains(&fact) {
                return true;
            }
            self.suppose(&fact, &mut pending);
        }
        if self.rows.len() > rows_before && has_no_solution(&self.rows, self.unknowns.len()) {
            return true;
        }
        self.splits.retain(|split| !split.iter().any(|case| self.held.contains(case)));
        for split in &mut self.splits {
            split.retain(|case| !self.denied.contains(case));
        }
        let forced = self.splits.iter().position(|split| split.len() <= 1);
        let Some(split) = self.splits.remove(forced.unwrap_or(0)) else { return false };
        split.into_iter().all(|case| {
            *cases_left = cases_left.saturating_sub(1);
            *cases_left > 0 && self.clone().refute(vec![case], cases_left)
        })
    }

    fn suppose(&mut self, fact: &Term, pending: &mut Vec<Term>) {
        if self.held.contains(fact) {
            return;
        }
        self.held.push(fact.clone());
        let is_number = |term: &Term| term.ty().is_none_or(|ty| ty.range().is_some());
        let mut split = |cases: Vec<Term>| self.splits.push_back(cases);
        match fact.view() {
            (Op::And, parts) => return pending.extend(parts.iter().cloned()),
            (Op::Or, parts) => return split(parts.to_vec()),
            (Op::Implies, [premise, claim]) => return split(vec![not(premise), claim.clone()]),
            (Op::If, [test, then, otherwise]) => {
                let otherwise = and([not(test), otherwise.clone()]);
                return split(vec![and([test.clone(), then.clone()]), otherwise]);
            }
            (Op::Le, [left, right]) => self.not_negative(&sub(right, left), pending),
            (Op::Lt, [left, right]) => self.not_negative(&sub(right, &add(left, &int(1))), pending),
            (Op::Eq, [left, right]) if left.is_boolean() => {
                pending.push(choice(left, right, &not(right)));
            }
            (Op::Eq, [left, right]) if is_number(left) => {
                self.not_negative(&sub(right, left), pending);
                self.not_negative(&sub(left, right), pending);
            }
            (Op::Not, [inner]) => {
                if let (Op::Eq, [left, right]) = inner.view()
                    && !left.is_boolean()
                    && is_number(left)
                {
                    split(vec![lt(left, right), lt(right, left)]);
                }
            }
            (Op::Over(Binder::Any, _), [low, end, _]) => pending.push(lt(low, end)),
            _ => {}
        }
        self.denied.push(not(fact));
    }

    fn not_negative(&mut self, term: &Term, pending: &mut Vec<Term>) {
        let mut row: Row = (Vec::new(), 0);
        for (factors, times) in Polynomial::of(term).0 {
            if factors.is_empty() {
                row.1 = times;
                continue;
            }
            let known = self.unknowns.iter().position(|own| *own == factors);
            row.0.push((known.unwrap_or(self.unknowns.len()), times));
            if known.is_none() {
                pending.extend(axioms(&factors));
                self.unknowns.push(factors);
            }
        }
        self.rows.push(row);
    }
}

/// What is true of a product that the rows take for an unknown. Little is said of a true product,
/// since a clause that is left out on such grounds would be hard for Dafny to do without.
fn axioms(factors: &[Term]) -> Vec<Term> {
    let term = &Polynomial(vec![(factors.to_vec(), 1)]).term();
    let (zero, is) = (&int(0), |value: &Term| eq(term, value));
    let either = |test: Term, then: Term, otherwise: Term| {
        or([and([test.clone(), then]), and([not(&test), otherwise])])
    };
    let mut known = Vec::from_iter(interval(term).map(|range| fits(term, range)));
    known.extend(match term.view() {
        (Op::If, [test, then, otherwise]) => vec![either(test.clone(), is(then), is(otherwise))],
        (Op::Min, [a, b]) => vec![le(term, a), le(term, b), or([le(a, term), le(b, term)])],
        (Op::Max, [a, b]) => vec![le(a, term), le(b, term), or([le(term, a), le(term, b)])],
        (Op::Abs, [a]) => vec![le(zero, term), either(le(zero, a), is(a), is(&sub(zero, a)))],
        (Op::Mul, [a, b]) if a == b => vec![le(a, term), le(&sub(zero, a), term)],
        (Op::Div, [a, b]) if b.constant().is_some_and(|divisor| divisor > 0) => {
            let rest = &sub(a, &mul(b, term));
            vec![either(le(zero, a), within(zero, rest, b), within(zero, &sub(zero, rest), b))]
        }
        (Op::Div, [a, b]) => vec![
            le(&abs(term), &abs(a)),
            or([lt(a, zero), le(b, zero), le(zero, term)]),
            or([le(a, zero), le(b, &int(1)), lt(term, a)]),
        ],
        (Op::Rem, [a, b]) if b.constant().is_some_and(|divisor| divisor > 0) => {
            vec![is(&sub(a, &mul(b, &binary(Op::Div, a, b))))]
        }
        (Op::Rem, [a, b]) => vec![
            within(&plus(&sub(zero, &abs(b)), 1), term, &abs(b)),
            either(
                le(zero, a),
                and([le(zero, term), le(term, a)]),
                and([le(a, term), le(term, zero)]),
            ),
        ],
        (Op::Bits(">>", _), [a, b]) if b.constant().is_some_and(|by| (0..31).contains(&by)) => {
            let power = &int(1 << b.constant().unwrap_or_default());
            vec![within(zero, &sub(a, &mul(power, term)), power)]
        }
        (Op::Bits("&", _), [_, b]) if b.constant().is_some_and(|mask| mask >= 0) => {
            vec![le(zero, term), le(term, b)]
        }
        (Op::Over(Binder::Count, _), [low, end, _]) => {
            vec![le(zero, term), or([le(term, &sub(end, low)), le(term, zero)])]
        }
        (Op::Over(Binder::First | Binder::Last, _), [low, end, _]) => {
            vec![or([within(low, term, end), le(end, low)])]
        }
        (Op::Over(Binder::Greatest, _), [.., first]) => vec![le(first, term)],
        (Op::Over(Binder::Least, _), [.., first]) => vec![le(term, first)],
        _ => Vec::new(),
    });
    known
}

/// By its coefficients, the constant of the tightest row.
type System = BTreeMap<Vec<i128>, i128>;

fn has_no_solution(rows: &[Row], unknowns: usize) -> bool {
    let mut system = System::new();
    for (sparse, constant) in rows {
        let mut coefficients = vec![0; unknowns];
        sparse.iter().for_each(|&(unknown, times)| coefficients[unknown] = times);
        if !admit(&mut system, coefficients, *constant) {
            return true;
        }
    }
    while let Some(unknown) = cheapest(&system, unknowns).filter(|_| system.len() < MOST_ROWS) {
        let (with, without): (System, System) =
            system.into_iter().partition(|(row, _)| row[unknown] != 0);
        system = without;
        let (lower, upper): (Vec<_>, Vec<_>) = with.iter().partition(|(row, _)| row[unknown] > 0);
        for &(first, own) in &lower {
            for &(second, other) in &upper {
                let sum = |a: &i128, b: &i128| {
                    a.checked_mul(-second[unknown])?.checked_add(b.checked_mul(first[unknown])?)
                };
                let row = first.iter().zip(second).map(|(a, b)| sum(a, b)).collect();
                if let (Some(row), Some(constant)) = (row, sum(own, other))
                    && !admit(&mut system, row, constant)
                {
                    return true;
                }
            }
        }
    }
    false
}

/// The unknown whose elimination makes the fewest rows.
fn cheapest(system: &System, unknowns: usize) -> Option<usize> {
    let mut bounds = vec![(0, 0); unknowns];
    for row in system.keys() {
        for (times, (lower, upper)) in row.iter().zip(&mut bounds) {
            *lower += usize::from(*times > 0);
            *upper += usize::from(*times < 0);
        }
    }
    let present = (0..unknowns).filter(|&unknown| bounds[unknown] != (0, 0));
    present.min_by_key(|&unknown| bounds[unknown].0 * bounds[unknown].1)
}

/// Adds a row, rounded as integers allow. Tells whether it can hold at all.
fn admit(system: &mut System, mut row: Vec<i128>, constant: i128) -> bool {
    let mut divisor = 0;
    for times in &row {
        let mut other = times.saturating_abs();
        while other != 0 {
            (divisor, other) = (other, divisor % other);
        }
    }
    if divisor == 0 {
        return constant >= 0;
    }
    if divisor > 1 {
        row.iter_mut().for_each(|times| *times /= divisor);
    }
    let constant = constant.div_euclid(divisor);
    system.entry(row).and_modify(|own| *own = constant.min(*own)).or_insert(constant);
    true
}
