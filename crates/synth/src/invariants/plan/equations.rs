//! Finds the polynomial equations that a loop's numbers satisfy in every state, by linear algebra:
//! a term's values are a column, and a column that is a combination of earlier ones is an equation.

use laurel_eval::{Point, Stepper};
use laurel_symbolic::make::{add, equal, int, size, sub};
use laurel_symbolic::simplify::length;
use laurel_syntax::{Expr, ExprKind, Op};

use crate::invariants::effects::Loop;
use crate::invariants::ideas::RELATION;

/// The arithmetic is modulo this prime, so that nothing overflows.
const PRIME: i64 = 2_147_483_647;
const MAX_ROWS: usize = 120;
const MAX_FIXED: usize = 6;
const MAX_CHANGED: usize = 6;
/// An equation with larger numbers or more terms is taken for a coincidence.
const MAX_COEFFICIENT: i64 = 1000;
const MAX_TERMS: usize = 4;
const MAX_TERMS_SCALED: usize = 3;

#[derive(Clone)]
struct Column {
    term: Expr,
    values: Vec<i64>,
}

impl Column {
    fn times(&self, other: &Self) -> Self {
        let values = self.values.iter().zip(&other.values).map(|(a, b)| a * b % PRIME).collect();
        Self { term: Expr::binary(Op::Mul, &self.term, &other.term), values }
    }
}

pub(super) fn offer(stepper: &mut Stepper<'_>, found: &mut Loop<'_, '_>, states: &mut [Point]) {
    let rows = states.len().min(MAX_ROWS);
    let mut basis = Basis::default();
    basis.add(Column { term: int(1), values: vec![1; rows] });
    let mut factors: Vec<Column> = Vec::new();
    for term in numbers(found) {
        let values = states[..rows].iter_mut().map(|point| {
            stepper.integer(point, &term).map(|value| value.rem_euclid(PRIME.into()) as i64)
        });
        let Ok(values) = values.collect() else { continue };
        let column = Column { term, values };
        if let Some(equation) = basis.add(column.clone()) {
            if let Some(equation) = equation {
                found.ideas.offer(1, equation, RELATION);
            }
            continue;
        }
        factors.push(column.clone());
        let products = factors.iter().map(|factor| factor.times(&column));
        let products = products.chain([column.times(&column).times(&column)]);
        let equations: Vec<Expr> = products.filter_map(|product| basis.add(product)?).collect();
        // One that gives no variable's value is hard to read, and hard for the solver.
        if let Some(equation) = equations.into_iter().next() {
            found.ideas.offer(4, equation, RELATION);
        }
    }
}

/// The integers and lengths in scope. Those that the loop changes come last, so that equations are
/// solved for them.
fn numbers(found: &Loop<'_, '_>) -> Vec<Expr> {
    let context = &found.terms.context;
    let in_scope =
        context.variables.iter().filter_map(|variable| match Expr::name(&variable.name) {
            name if variable.ty.is("int") => Some(name),
            name => {
                (variable.ty.is("seq") || variable.ty.is("array")).then(|| length(context, &name))
            }
        });
    let fixed = in_scope.filter(|number| !found.varies(number) && found.terms.is_closed(number));
    let mut changed: Vec<Expr> = (found.changed.iter())
        .filter_map(|(variable, ty)| match ty.collection() {
            Some(_) => Some(size(variable)),
            None => ty.is("int").then(|| variable.clone()),
        })
        .collect();
    changed.truncate(MAX_CHANGED);
    fixed.take(MAX_FIXED).chain(changed).collect()
}

/// Independent columns, in echelon form.
#[derive(Default)]
struct Basis {
    terms: Vec<Expr>,
    reduced: Vec<Reduced>,
}

struct Reduced {
    /// The first row that is not zero. Its value is 1.
    pivot: usize,
    values: Vec<i64>,
    /// How it is made of the terms so far.
    weights: Vec<i64>,
}

impl Basis {
    /// Takes in an independent column, and gives `None`. For any other it gives the equation, if
    /// that is a simple one.
    fn add(&mut self, Column { term, mut values }: Column) -> Option<Option<Expr>> {
        let mut weights = vec![0; self.terms.len()];
        weights.push(1);
        for earlier in &self.reduced {
            let factor = values[earlier.pivot];
            subtract(&mut values, factor, &earlier.values);
            subtract(&mut weights, factor, &earlier.weights);
        }
        let Some(pivot) = values.iter().position(|value| *value != 0) else {
            return Some((1..=6).find_map(|scale| self.equation(&term, &weights, scale)));
        };
        let scale = inverse(values[pivot]);
        for number in values.iter_mut().chain(&mut weights) {
            *number = *number * scale % PRIME;
        }
        self.terms.push(term);
        self.reduced.push(Reduced { pivot, values, weights });
        None
    }

    /// `scale * term == …`, if that scale makes every weight a small whole number.
    fn equation(&self, term: &Expr, weights: &[i64], scale: i64) -> Option<Expr> {
        let mut parts = Vec::new();
        for (other, weight) in self.terms.iter().zip(weights).rev() {
            let residue = (-weight * scale).rem_euclid(PRIME);
            let coefficient = if residue > PRIME / 2 { residue - PRIME } else { residue };
            if coefficient.abs() > MAX_COEFFICIENT {
                return None;
            } else if coefficient != 0 {
                parts.push((coefficient, multiple(coefficient.abs(), other)));
            }
        }
        if parts.len() > MAX_TERMS || (scale > 2 && parts.len() > MAX_TERMS_SCALED) {
            return None;
        }
        let (added, taken): (Vec<_>, Vec<_>) =
            parts.into_iter().partition(|(coefficient, _)| *coefficient > 0);
        let total =
            added.into_iter().map(|(_, part)| part).reduce(|total, part| add(&total, &part));
        let taken = taken.into_iter().map(|(_, part)| part);
        let term = multiple(scale, term);
        Some(match total {
            Some(total) => equal(&term, &taken.fold(total, |total, part| sub(&total, &part))),
            None => equal(&taken.fold(term, |total, part| add(&total, &part)), &int(0)),
        })
    }
}

fn multiple(times: i64, term: &Expr) -> Expr {
    match term.kind() {
        _ if times == 1 => term.clone(),
        _ if *term == int(1) => int(times.into()),
        // `3 * n * n` needs no brackets.
        ExprKind::Binary(Op::Mul, left, right) => {
            Expr::binary(Op::Mul, &multiple(times, left), right)
        }
        _ => Expr::binary(Op::Mul, &int(times.into()), term),
    }
}

fn subtract(numbers: &mut [i64], times: i64, others: &[i64]) {
    for (number, other) in numbers.iter_mut().zip(others) {
        *number = (*number - times * other).rem_euclid(PRIME);
    }
}

/// By Fermat's little theorem.
fn inverse(number: i64) -> i64 {
    let (mut result, mut power, mut exponent) = (1, number, PRIME - 2);
    while exponent > 0 {
        if exponent % 2 == 1 {
            result = result * power % PRIME;
        }
        (power, exponent) = (power * power % PRIME, exponent / 2);
    }
    result
}
