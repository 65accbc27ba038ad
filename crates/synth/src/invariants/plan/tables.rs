//! Evaluates facets at every position, or at every pair of positions, of the screen's states.

use std::collections::HashMap;
use std::rc::Rc;

use laurel_eval::{Point, Stepper, Value};
use laurel_syntax::{Expr, ExprKind, Op};

use super::facets::Facets;
use super::shapes::SIDE;

/// For each state, the value in each cell that is needed.
type Table = Vec<Vec<Option<Value>>>;

pub(super) struct Tables<'a, 'p> {
    stepper: &'a mut Stepper<'p>,
    points: Vec<Point>,
    facets: &'a Facets,
    /// For each state, the cells that some region has.
    needed: Vec<u64>,
    is_of_pairs: bool,
    /// Many facets compare the same few terms.
    known: HashMap<Expr, Rc<Table>>,
}

impl<'a, 'p> Tables<'a, 'p> {
    pub(super) fn new(
        stepper: &'a mut Stepper<'p>,
        points: &[Point],
        facets: &'a Facets,
        needed: Vec<u64>,
        is_of_pairs: bool,
    ) -> Self {
        Self {
            stepper,
            points: points.to_vec(),
            facets,
            needed,
            is_of_pairs,
            known: HashMap::new(),
        }
    }

    /// For each state, the cells in which the claim is true.
    pub(super) fn truths(&mut self, claim: &Expr) -> Vec<u64> {
        if let ExprKind::Binary(
            op @ (Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge),
            left,
            right,
        ) = claim.kind()
        {
            let (left, right) = (self.table(left), self.table(right));
            let is_number = |value: &Value| matches!(value, Value::Int(_));
            if left.iter().chain(right.iter()).flatten().flatten().all(is_number) {
                return self.cells_where(|state, cell| {
                    let (Some(left), Some(right)) = (&left[state][cell], &right[state][cell])
                    else {
                        return false;
                    };
                    match op {
                        Op::Eq => left == right,
                        Op::Ne => left != right,
                        Op::Lt => left < right,
                        Op::Le => left <= right,
                        Op::Gt => left > right,
                        _ => left >= right,
                    }
                });
            }
        }
        let table = self.table(claim);
        self.cells_where(|state, cell| table[state][cell] == Some(Value::Bool(true)))
    }

    /// `holds` is given the index of a state, and an index among that state's needed cells.
    fn cells_where(&self, holds: impl Fn(usize, usize) -> bool) -> Vec<u64> {
        let in_state = |(state, needed): (usize, &u64)| {
            let held = cells(*needed).enumerate().filter(|(index, _)| holds(state, *index));
            held.fold(0, |all, (_, cell)| all | 1 << cell)
        };
        self.needed.iter().enumerate().map(in_state).collect()
    }

    fn table(&mut self, term: &Expr) -> Rc<Table> {
        if let Some(table) = self.known.get(term) {
            return Rc::clone(table);
        }
        let (first, second) = (&self.facets.first.name, &self.facets.second.name);
        let is_fixed = !term.mentions(first) && !term.mentions(second);
        let mut table = Vec::new();
        for (point, needed) in self.points.iter_mut().zip(&self.needed) {
            if is_fixed {
                table.push(vec![self.stepper.value(point, term).ok(); cells(*needed).count()]);
                continue;
            }
            let values = cells(*needed).map(|cell| {
                let (k, l) =
                    if self.is_of_pairs { (cell / SIDE, cell % SIDE) } else { (cell, cell) };
                point.declare(first, Value::Int(k as i128 - 1));
                point.declare(second, Value::Int(l as i128 - 1));
                let value = self.stepper.value(point, term).ok();
                point.forget(second);
                point.forget(first);
                value
            });
            table.push(values.collect());
        }
        Rc::clone(self.known.entry(term.clone()).or_insert(Rc::new(table)))
    }
}

fn cells(set: u64) -> impl Iterator<Item = usize> {
    (0..SIDE * SIDE).filter(move |cell| set >> cell & 1 == 1)
}
