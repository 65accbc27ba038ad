//! Invariants that come from the loop itself: what it counts, and what each pass does.

use super::{BOUND, EACH_PASS, Loop, RELATION};
use crate::make::{as_int, equal, implies, index, int, not, quantified, shifted, size, within};
use crate::simplify::{length, simplify};
use laurel_syntax::ast::{LoopHead, StmtKind};
use laurel_syntax::{BindingKind, Collection, Expr, ExprKind, Op, Type, Variable};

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
                    if Self::in_head(self.statement, &term.expr) { 0 } else { 2 + term.cost / 2 },
                ));
            }
        }
        numbers.sort_by_cached_key(|(_, cost)| *cost);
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
            let base = 2 * u32::from(!Self::in_head(self.statement, &variable));
            for (a, cost) in numbers.iter().filter(|(it, _)| *it != number) {
                self.offer(*cost, equal(&number, a), RELATION);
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
                self.offer(base + cost + 2, Expr::binary(Op::Le, &number, &shifted(a, 1)), BOUND);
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

    /// What the body does at position `i` has been done at every position before it.
    pub(super) fn passes(&mut self) {
        let context = &self.terms.context;
        let Some((counter, _)) = self.changed.iter().find(|(_, ty)| ty.is("int")).cloned() else {
            return;
        };
        let Some(name) =
            ["k", "j", "m", "k'"].into_iter().find(|it| context.variable(it).is_none())
        else {
            return;
        };
        let k = Expr::name(name);
        let for_all = |from: &Expr, to: &Expr, claim: &Expr| {
            let variable = Variable { name: name.to_owned(), ty: Type::Unknown };
            quantified(
                BindingKind::Forall,
                vec![variable],
                implies(&within(from, &k, to), &claim.replace(&counter, &k)),
            )
        };
        let old = |expr: &Expr| Expr::from(ExprKind::Builtin("old".to_owned(), vec![expr.clone()]));
        let mut effects = Vec::new();
        for inner in self.statement.descendants() {
            match &inner.kind {
                StmtKind::Assign { targets, values, .. } => {
                    for (target, value) in targets.iter().zip(values) {
                        if matches!(target.kind(), ExprKind::Index(..)) {
                            effects.extend([equal(target, value), equal(target, &old(value))]);
                        } else if let ExprKind::Binary(Op::Add, front, back) = value.kind()
                            && let (true, ExprKind::Display(Collection::Seq, added)) =
                                (front == target, back.kind())
                        {
                            effects.extend(
                                added
                                    .first()
                                    .map(|element| equal(&index(target, &counter), element)),
                            );
                        }
                    }
                }
                StmtKind::If { guard, .. } => {
                    effects.extend(guard.condition.iter().flat_map(|it| [not(it), it.clone()]))
                }
                StmtKind::Loop { head: LoopHead::While(Some(guard)), .. } => {
                    effects.extend(guard.conjuncts().into_iter().skip(1))
                }
                _ => {}
            }
        }
        let starts: Vec<Expr> = [int(0)]
            .into_iter()
            .chain(
                self.terms
                    .of_type(&Type::simple("int"), 12)
                    .map(|it| it.expr.clone())
                    .filter(|it| !self.varies(it) && as_int(it) != Some(0))
                    .take(3),
            )
            .collect();
        for effect in effects.iter().filter(|it| it.descendants().any(|part| *part == counter)) {
            for (start, cost) in starts.iter().zip([2, 4, 4, 4]) {
                self.offer(cost, for_all(start, &counter, effect), EACH_PASS);
                self.offer(cost + 2, for_all(&shifted(&counter, 1), start, effect), EACH_PASS);
            }
        }
        for array in self.written.clone() {
            let untouched = equal(&index(&array, &counter), &old(&index(&array, &counter)));
            let explanation = "Dafny forgets all of an array that a loop writes to, even the part that it has not reached.";
            self.offer(1, for_all(&counter, &length(context, &array), &untouched), explanation);
            self.offer(3, for_all(&int(0), &counter, &untouched), explanation);
            for (other, _) in self
                .changed
                .clone()
                .iter()
                .filter(|(it, ty)| ty.is("int") && *it != counter)
                .take(2)
            {
                self.offer(3, for_all(&counter, &shifted(other, 1), &untouched), explanation);
            }
        }
    }
}
