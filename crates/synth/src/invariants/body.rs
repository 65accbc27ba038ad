//! Invariants that come from the loop itself: what it counts, and what each pass does.

use std::collections::HashSet;

use laurel_syntax::ast::{LoopHead, Stmt, StmtKind};
use laurel_syntax::{BindingKind, Collection, Expr, ExprKind, Op, Step, Type, Variable};

use super::effects::assignments;
use super::tidy::{denied, unused};
use super::{BOUND, EACH_PASS, Loop, RELATION};
use crate::make::{
    as_int, equal, index, int, minus, not, plus, quantified, shifted, size, slice, within,
};
use crate::simplify::{length, simplify};

const UNTOUCHED: &str =
    "Dafny forgets all of an array that a loop writes to, even the part that it has not reached.";

impl Loop<'_, '_> {
    /// Bounds and equations among the numbers and collections in sight.
    pub(super) fn relations(&mut self) {
        let (terms, context) = (self.terms, &self.terms.context);
        let integer = Type::simple("int");
        let is_plain = |expr: &Expr| {
            expr.height() <= 3
                && !expr
                    .descendants()
                    .any(|it| matches!(it.kind(), ExprKind::Call(..) | ExprKind::Index(..)))
        };
        let mut numbers: Vec<(Expr, u32)> = vec![(int(0), 0)];
        for term in terms
            .of_type(&integer, 80)
            .filter(|it| it.depth == 0 && is_plain(&it.expr) && as_int(&it.expr) != Some(0))
        {
            if term.expr.as_name().is_some() || !self.varies(&term.expr) {
                numbers.push((
                    term.expr.clone(),
                    if self.in_head(&term.expr) { 0 } else { 2 + term.cost / 2 },
                ));
            }
        }
        numbers.extend(self.counters().iter().filter_map(|it| Some((self.start(it)?, 1))));
        numbers.sort_by_cached_key(|(_, cost)| *cost);
        let mut seen = HashSet::new();
        numbers.retain(|(number, _)| seen.insert(number.clone()));
        numbers.truncate(12);
        for (variable, ty) in self.changed.clone() {
            let counted = matches!(
                ty.collection(),
                Some(Collection::Seq | Collection::Set | Collection::Multiset)
            );
            for other in terms.of_type(&ty, 4).filter(|it| counted && it.expr != variable) {
                self.offer(2, Expr::binary(Op::Le, &variable, &other.expr), RELATION);
            }
            let Some(number) =
                (counted.then(|| size(&variable))).or(ty.is("int").then(|| variable.clone()))
            else {
                continue;
            };
            let base = 2 * u32::from(!self.in_head(&variable));
            for (a, cost) in numbers.iter().filter(|(it, _)| *it != number) {
                if counted || self.varies(a) {
                    self.offer(*cost, equal(&number, a), RELATION);
                }
                for (op, low, high, extra) in [
                    (Op::Le, a, &number, 0),
                    (Op::Le, &number, a, 0),
                    (Op::Lt, &number, a, 1),
                    (Op::Lt, a, &number, 2),
                ] {
                    self.offer(
                        base + cost + extra + u32::from(counted),
                        Expr::binary(op, low, high),
                        BOUND,
                    );
                }
                // Small inputs would make a small constant look like a bound.
                if as_int(a).is_none() || self.in_head(a) {
                    self.offer(
                        base + cost + 2,
                        Expr::binary(Op::Le, &number, &shifted(a, 1)),
                        BOUND,
                    );
                }
                self.offer(base + cost + 2, Expr::binary(Op::Le, &shifted(a, -1), &number), BOUND);
                for (b, other) in numbers.iter().filter(|(it, _)| {
                    *it != number && as_int(it) != Some(0) && as_int(a) != Some(0)
                }) {
                    for op in [Op::Add, Op::Sub, Op::Mul] {
                        self.offer(
                            2 + cost.min(other),
                            equal(&number, &simplify(context, &Expr::binary(op, a, b))),
                            RELATION,
                        );
                    }
                }
            }
        }
    }

    /// Two variables that move by fixed steps keep their distance, or their ratio.
    pub(super) fn lockstep(&mut self) {
        let steps = self.steps();
        for (counter, pace) in &steps {
            let (Some(first), Some(pace)) = (self.start(counter), as_int(pace)) else { continue };
            let distance = if pace > 0 { minus(counter, &first) } else { minus(&first, counter) };
            for (variable, step) in steps.iter().filter(|(it, _)| it != counter) {
                let Some(start) = self.start(variable) else { continue };
                let moved = match step.kind() {
                    ExprKind::Negate(step) => minus(&scaled(pace, &start), &times(step, &distance)),
                    _ => plus(&scaled(pace, &start), &times(step, &distance)),
                };
                self.offer(1, equal(&scaled(pace, variable), &moved), RELATION);
            }
        }
    }

    /// What the body's assignments make true, and leave true.
    pub(super) fn assigned(&mut self) {
        for (variable, ty) in self.changed.clone() {
            if ty.is("bool") {
                self.offer(3, not(&variable), RELATION);
                self.offer(3, variable, RELATION);
            }
        }
        for block in self.statement.descendants().flat_map(Stmt::blocks) {
            let assigned: Vec<_> = block.statements.iter().flat_map(assignments).collect();
            for (target, value) in assigned.iter().filter(|(it, _)| it.as_name().is_some()) {
                self.offer(2, equal(target, value), RELATION);
                for (other, copied) in assigned.iter().filter(|(it, _)| it != target) {
                    self.offer(1, equal(target, &value.replace(copied, other)), RELATION);
                }
            }
        }
    }

    /// What the body does at position `i` has been done at every position before it.
    pub(super) fn passes(&mut self) {
        let (effects, choices) = self.effects();
        for counter in self.counters() {
            let start = self.start(&counter).unwrap_or_else(|| int(0));
            let (next, zero) = (shifted(&counter, 1), int(0));
            let ranges = [
                (&start, &counter, 2),
                (&zero, &counter, 3),
                (&next, &shifted(&start, 1), 3),
                (&counter, &start, 3),
                (&shifted(&start, -1), &counter, 4),
            ];
            for (from, to, cost) in ranges {
                let all = effects.iter().map(|it| (BindingKind::Forall, it));
                for (kind, claim) in all.chain(choices.iter().map(|it| (BindingKind::Exists, it))) {
                    if let Some(summary) = self.over(kind, &counter, (from, to), claim) {
                        self.offer(cost, summary, EACH_PASS);
                    }
                }
            }
        }
    }

    /// What may hold of the position of every pass, and what may hold of some pass.
    fn effects(&self) -> (Vec<Expr>, Vec<Expr>) {
        let (mut effects, mut choices) = (Vec::new(), Vec::new());
        for inner in self.statement.descendants() {
            for (target, value) in assignments(inner) {
                match (target.kind(), value.kind()) {
                    (ExprKind::Index(..), _) => {
                        effects.extend([equal(&target, value), equal(&target, &old(value))])
                    }
                    (_, ExprKind::Binary(Op::Add, front, back)) if *front == target => {
                        if let ExprKind::Display(Collection::Seq, added) = back.kind() {
                            for counter in self.counters() {
                                effects.extend(
                                    added.first().map(|it| equal(&index(&target, &counter), it)),
                                );
                            }
                        }
                    }
                    (_, ExprKind::Index(..)) => choices.push(equal(&target, value)),
                    _ => {}
                }
            }
            match &inner.kind {
                StmtKind::If { guard, .. } => effects.extend(
                    guard
                        .condition
                        .iter()
                        .flat_map(|it| [denied(&self.terms.context, it), it.clone()]),
                ),
                StmtKind::Loop { head: LoopHead::While(Some(guard)), .. } => {
                    let reads = |it: &Expr| {
                        it.descendants()
                            .any(|it| matches!(it.kind(), ExprKind::Index(..) | ExprKind::Call(..)))
                    };
                    effects.extend(guard.conjuncts().into_iter().filter(reads))
                }
                _ => {}
            }
        }
        (effects, choices)
    }

    /// The parts of a written array that are as they were.
    pub(super) fn untouched(&mut self) {
        let (context, counters) = (&self.terms.context, self.counters());
        let results = context.program[context.owner].callable().map(|it| &it.results);
        // `old` cannot look into an array that the member has made.
        let is_made_here = |array: &Expr| {
            let declared = self.before.iter().flat_map(|step| match step {
                Step::Passed(statement) => assignments(statement),
                _ => Vec::new(),
            });
            declared
                .into_iter()
                .any(|(target, value)| target == *array && matches!(value.kind(), ExprKind::As(..)))
                || results.into_iter().flatten().any(|it| array.as_name() == Some(&it.name))
        };
        let arrays: Vec<Expr> =
            self.written.iter().filter(|it| !is_made_here(it)).cloned().collect();
        for array in arrays {
            let elements: Expr =
                ExprKind::Builtin("multiset".to_owned(), vec![slice(&array, None, None)]).into();
            self.offer(
                4,
                equal(&elements, &old(&elements)),
                "The loop only moves the elements about.",
            );
            let end = length(context, &array);
            for counter in &counters {
                let same = equal(&index(&array, counter), &old(&index(&array, counter)));
                let mut ranges = vec![
                    (counter.clone(), end.clone(), 1),
                    (int(0), counter.clone(), 3),
                    (int(0), shifted(counter, 1), 3),
                    (counter.clone(), minus(&end, counter), 3),
                ];
                let others = counters.iter().filter(|it| *it != counter);
                ranges.extend(others.map(|other| (counter.clone(), shifted(other, 1), 3)));
                for (from, to, cost) in ranges {
                    if let Some(claim) =
                        self.over(BindingKind::Forall, counter, (&from, &to), &same)
                    {
                        self.offer(cost, claim, UNTOUCHED);
                    }
                }
            }
        }
    }

    fn counters(&self) -> Vec<Expr> {
        let integers = self.changed.iter().filter(|(_, ty)| ty.is("int"));
        integers.map(|(variable, _)| variable.clone()).take(3).collect()
    }

    /// `claim` for all, or for some, values of `counter` in a half-open range.
    fn over(
        &self,
        kind: BindingKind,
        counter: &Expr,
        (from, to): (&Expr, &Expr),
        claim: &Expr,
    ) -> Option<Expr> {
        let context = &self.terms.context;
        let name =
            unused(context, |name| claim.descendants().any(|it| it.as_name() == Some(name)))?;
        let k = Expr::name(name);
        let general = Some(claim.replace(counter, &k)).filter(|it| it != claim)?;
        let op = if kind == BindingKind::Forall { Op::Implies } else { Op::And };
        let variable = Variable { name: name.to_owned(), ty: Type::Unknown };
        Some(quantified(kind, vec![variable], Expr::binary(op, &within(from, &k, to), &general)))
    }
}

fn old(expr: &Expr) -> Expr {
    ExprKind::Builtin("old".to_owned(), vec![expr.clone()]).into()
}

fn times(factor: &Expr, term: &Expr) -> Expr {
    if as_int(factor) == Some(1) { term.clone() } else { Expr::binary(Op::Mul, factor, term) }
}

/// `term` times the size of `pace`.
fn scaled(pace: i128, term: &Expr) -> Expr {
    if as_int(term) == Some(0) { term.clone() } else { times(&int(pace.abs()), term) }
}
