//! Invariants that come from the loop itself: what it counts, and what each pass does.

use std::collections::HashSet;

use laurel_symbolic::assignments::assignments;
use laurel_symbolic::make::{
    as_int, equal, index, int, multiset, not, old, quantified, size, slice, within,
};
use laurel_symbolic::simplify::{length, simplify};
use laurel_symbolic::size::is_within;
use laurel_symbolic::sum::{minus, plus, shifted};
use laurel_symbolic::tidy::{denied, unused};
use laurel_syntax::ast::{LoopHead, Stmt, StmtKind};
use laurel_syntax::{BindingKind, Collection, Expr, ExprKind, Op, Type, Variable};

use super::effects::Loop;
use super::ideas::{BOUND, EACH_PASS, MAX_CLAIM_NODES, PERMUTATION, RELATION, UNTOUCHED};

/// The assignments of a block are combined in pairs.
const MAX_PAIRED: usize = 48;
const MAX_EFFECTS: usize = 400;

impl Loop<'_, '_> {
    /// Bounds and equations among the numbers and collections in sight.
    pub(super) fn relations(&mut self) {
        let (terms, context) = (self.terms, &self.terms.context);
        let integer = Type::simple("int");
        let is_plain = |expr: &Expr| {
            expr.height() <= 3
                && !expr
                    .descendants()
                    .any(|part| matches!(part.kind(), ExprKind::Call(..) | ExprKind::Index(..)))
        };
        let mut numbers: Vec<(Expr, u32)> = vec![(int(0), 0)];
        for term in terms
            .of_type(&integer, 80)
            .filter(|term| term.depth == 0 && is_plain(&term.expr) && as_int(&term.expr) != Some(0))
        {
            if term.expr.as_name().is_some() || !self.varies(&term.expr) {
                numbers.push((
                    term.expr.clone(),
                    if self.in_head(&term.expr) { 0 } else { 2 + term.cost / 2 },
                ));
            }
        }
        numbers
            .extend(self.counters().iter().filter_map(|counter| Some((self.start(counter)?, 1))));
        numbers.sort_by_cached_key(|(_, cost)| *cost);
        let mut seen = HashSet::new();
        numbers.retain(|(number, _)| seen.insert(number.clone()));
        numbers.truncate(12);
        for (variable, ty) in self.changed.clone() {
            if self.ideas.is_full() {
                return;
            }
            let counted = matches!(
                ty.collection(),
                Some(Collection::Seq | Collection::Set | Collection::Multiset)
            );
            if counted {
                for other in terms.of_type(&ty, 4).filter(|other| other.expr != variable) {
                    self.ideas.offer(2, Expr::binary(Op::Le, &variable, &other.expr), RELATION);
                }
            }
            let number = if counted {
                size(&variable)
            } else if ty.is("int") {
                variable.clone()
            } else {
                continue;
            };
            let base = 2 * u32::from(!self.in_head(&variable));
            for (a, cost) in numbers.iter().filter(|(a, _)| *a != number) {
                if counted || self.varies(a) {
                    self.ideas.offer(*cost, equal(&number, a), RELATION);
                }
                for (op, low, high, extra) in [
                    (Op::Le, a, &number, 0),
                    (Op::Le, &number, a, 0),
                    (Op::Lt, &number, a, 1),
                    (Op::Lt, a, &number, 2),
                ] {
                    self.ideas.offer(
                        base + cost + extra + u32::from(counted),
                        Expr::binary(op, low, high),
                        BOUND,
                    );
                }
                // Small inputs would make a small constant look like a bound.
                if as_int(a).is_none() || self.in_head(a) {
                    self.ideas.offer(
                        base + cost + 2,
                        Expr::binary(Op::Le, &number, &shifted(a, 1)),
                        BOUND,
                    );
                }
                self.ideas.offer(
                    base + cost + 2,
                    Expr::binary(Op::Le, &shifted(a, -1), &number),
                    BOUND,
                );
                for (b, other) in numbers
                    .iter()
                    .filter(|(b, _)| *b != number && as_int(b) != Some(0) && as_int(a) != Some(0))
                {
                    for op in [Op::Add, Op::Sub, Op::Mul] {
                        self.ideas.offer(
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
            for (variable, step) in steps.iter().filter(|(variable, _)| variable != counter) {
                let Some(start) = self.start(variable) else { continue };
                let moved = match step.kind() {
                    ExprKind::Negate(step) => minus(&scaled(pace, &start), &times(step, &distance)),
                    _ => plus(&scaled(pace, &start), &times(step, &distance)),
                };
                let cost = 1 + u32::from(pace.abs() > 1);
                self.ideas.offer(cost, equal(&scaled(pace, variable), &moved), RELATION);
            }
        }
    }

    /// What the body's assignments make true, and leave true.
    pub(super) fn assigned(&mut self) {
        for (variable, ty) in self.changed.clone() {
            if ty.is("bool") {
                self.ideas.offer(3, not(&variable), RELATION);
                self.ideas.offer(3, variable, RELATION);
            }
        }
        for block in self.statement.descendants().flat_map(Stmt::blocks) {
            let assigned: Vec<_> = block
                .statements
                .iter()
                .flat_map(assignments)
                .filter(|(_, value)| is_within(value, MAX_CLAIM_NODES))
                .take(MAX_PAIRED)
                .collect();
            for (target, value) in assigned.iter().filter(|(target, _)| target.as_name().is_some())
            {
                if self.ideas.is_full() {
                    return;
                }
                self.ideas.offer(2, equal(target, value), RELATION);
                for (other, copied) in assigned.iter().filter(|(other, _)| other != target) {
                    self.ideas.offer(1, equal(target, &value.replace(copied, other)), RELATION);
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
                let all = effects.iter().map(|effect| (BindingKind::Forall, effect));
                for (kind, claim) in
                    all.chain(choices.iter().map(|choice| (BindingKind::Exists, choice)))
                {
                    if self.ideas.is_full() {
                        return;
                    }
                    if let Some(summary) = self.over(kind, &counter, (from, to), claim) {
                        self.ideas.offer(cost, summary, EACH_PASS);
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
                        if let ExprKind::Display(Collection::Seq, added) = back.kind()
                            && let Some(element) = added.first()
                        {
                            for counter in self.counters() {
                                effects.push(equal(&index(&target, &counter), element));
                            }
                        }
                    }
                    (_, ExprKind::Index(..)) => choices.push(equal(&target, value)),
                    _ => {}
                }
            }
            match &inner.kind {
                StmtKind::If { guard, .. } => {
                    if let Some(condition) = &guard.condition {
                        effects.extend([denied(&self.terms.context, condition), condition.clone()]);
                    }
                }
                StmtKind::Loop { head: LoopHead::While(Some(guard)), .. } => {
                    let reads = |conjunct: &Expr| {
                        conjunct.descendants().any(|part| {
                            matches!(part.kind(), ExprKind::Index(..) | ExprKind::Call(..))
                        })
                    };
                    effects.extend(guard.conjuncts().into_iter().filter(reads))
                }
                _ => {}
            }
        }
        for claims in [&mut effects, &mut choices] {
            claims.retain(|claim| is_within(claim, MAX_CLAIM_NODES));
            claims.truncate(MAX_EFFECTS);
        }
        (effects, choices)
    }

    /// The parts of a written array that are as they were.
    pub(super) fn untouched(&mut self) {
        let (context, counters) = (&self.terms.context, self.counters());
        let arrays: Vec<Expr> =
            self.written.iter().filter(|array| !self.is_made_here(array)).cloned().collect();
        for array in arrays {
            let elements = multiset(&slice(&array, None, None));
            self.ideas.offer(4, equal(&elements, &old(&elements)), PERMUTATION);
            let end = length(context, &array);
            for counter in &counters {
                let same = equal(&index(&array, counter), &old(&index(&array, counter)));
                let mut ranges = vec![
                    (counter.clone(), end.clone(), 1),
                    (int(0), counter.clone(), 3),
                    (int(0), shifted(counter, 1), 3),
                    (counter.clone(), minus(&end, counter), 3),
                ];
                let others = counters.iter().filter(|other| *other != counter);
                ranges.extend(others.map(|other| (counter.clone(), shifted(other, 1), 3)));
                for (from, to, cost) in ranges {
                    if let Some(claim) =
                        self.over(BindingKind::Forall, counter, (&from, &to), &same)
                    {
                        self.ideas.offer(cost, claim, UNTOUCHED);
                    }
                }
            }
        }
    }

    pub(super) fn counters(&self) -> Vec<Expr> {
        let integers = self.changed.iter().filter(|(_, ty)| ty.is("int"));
        integers.map(|(variable, _)| variable.clone()).take(3).collect()
    }

    /// `claim` for all, or for some, values of `counter` in a half-open range.
    pub(super) fn over(
        &self,
        kind: BindingKind,
        counter: &Expr,
        (from, to): (&Expr, &Expr),
        claim: &Expr,
    ) -> Option<Expr> {
        let context = &self.terms.context;
        let name =
            unused(context, |name| claim.descendants().any(|part| part.as_name() == Some(name)))?;
        let k = Expr::name(name);
        let general = Some(claim.replace(counter, &k)).filter(|general| general != claim)?;
        let op = if kind == BindingKind::Forall { Op::Implies } else { Op::And };
        let variable = Variable { name: name.to_owned(), ty: Type::Unknown };
        Some(quantified(kind, vec![variable], Expr::binary(op, &within(from, &k, to), &general)))
    }
}

fn times(factor: &Expr, term: &Expr) -> Expr {
    if as_int(factor) == Some(1) { term.clone() } else { Expr::binary(Op::Mul, factor, term) }
}

/// `term` times the size of `pace`.
fn scaled(pace: i128, term: &Expr) -> Expr {
    if as_int(term) == Some(0) { term.clone() } else { times(&int(pace.abs()), term) }
}
