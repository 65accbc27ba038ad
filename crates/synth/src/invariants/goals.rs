//! What a loop has to establish or keep, in terms of the variables that exist at its head.

use std::collections::VecDeque;

use laurel_core::propose::Site;
use laurel_syntax::ast::{Callable, ClauseKind, Stmt, StmtKind, clauses_of};
use laurel_syntax::{Binding, BindingKind, Expr, ExprKind, Op, Step, Substitution};

use super::Loop;
use super::effects::assignments;
use super::tidy::{apart, folded};
use crate::make::{implies, not, plus, slice};
use crate::unfold::Call;

const MAX_GOALS: usize = 60;

impl<'p> Loop<'_, 'p> {
    /// Each with its cost.
    pub(super) fn goals(&self, site: &Site<'p>) -> Vec<(Expr, u32)> {
        let context = &self.terms.context;
        let Some(callable) = context.program[context.owner].callable() else { return Vec::new() };
        let is_later = |it: &&Stmt| it.span.start >= self.statement.span.end;
        let later: Vec<&Stmt> = callable.statements().filter(is_later).collect();
        let asserted = later.iter().filter(|it| matches!(it.kind, StmtKind::Assert(_)));
        let stated = clauses_of(&callable.clauses, ClauseKind::Ensures)
            .chain(asserted.flat_map(|it| it.expressions()));
        let mut pending: VecDeque<(Expr, u32)> = stated.map(|goal| (goal.clone(), 0)).collect();
        pending.extend(self.inherited(site));
        let renamings = self.renamings(callable, &later);
        let mut goals: Vec<(Expr, u32)> = Vec::new();
        while let Some((goal, cost)) = pending.pop_front().filter(|_| goals.len() < MAX_GOALS) {
            let goal = apart(context, &folded(&goal));
            let conjuncts = goal.conjuncts();
            if conjuncts.len() > 1 {
                conjuncts.into_iter().rev().for_each(|part| pending.push_front((part, cost)));
            } else if goals.iter().all(|(known, _)| *known != goal) {
                let renamed = renamings.iter().map(|(with, extra)| (goal.substitute(with), *extra));
                let next = renamed.chain(self.parts(&goal)).filter(|(it, _)| *it != goal);
                pending.extend(next.map(|(it, extra)| (it, cost + extra)));
                pending.make_contiguous().sort_by_cached_key(|(_, cost)| *cost);
                goals.push((goal, cost));
            }
        }
        goals
    }

    /// What was known before the loop and may be lost in it, and what an outer loop needs for its
    /// next pass.
    fn inherited(&self, site: &Site<'p>) -> Vec<(Expr, u32)> {
        let assumed = self.before.iter().filter_map(|step| match step {
            Step::Assumed(fact) => Some(fact),
            _ => None,
        });
        let steps = Self::innermost(self.terms, self.before).map(|outer| outer.steps());
        let next_pass: Substitution = (steps.unwrap_or_default().iter())
            .filter(|(variable, _)| !self.varies(variable))
            .filter_map(|(variable, step)| {
                Some((variable.as_name()?.to_owned(), plus(variable, step)))
            })
            .collect();
        let mut found = Vec::new();
        for fact in assumed.chain(&site.added).flat_map(Expr::conjuncts) {
            let is_rich = fact
                .descendants()
                .any(|it| matches!(it.kind(), ExprKind::Binding(_) | ExprKind::Call(..)));
            let advanced = fact.substitute(&next_pass);
            found.extend((is_rich && advanced != fact).then_some((advanced, 2)));
            if self.varies(&fact) {
                found.push((fact, 1));
            } else if is_rich {
                found.push((fact, 4));
            }
        }
        found
    }

    /// Ways to put the loop's variables for those that get their values after it.
    fn renamings(&self, callable: &Callable, later: &[&Stmt]) -> Vec<(Substitution, u32)> {
        let context = &self.terms.context;
        let results = || callable.results.iter().map(|it| Expr::name(&it.name));
        let mut found = Vec::new();
        for statement in later {
            let pairs = match &statement.kind {
                StmtKind::Return(values) => results().zip(values).collect(),
                _ => assignments(statement),
            };
            let pairs = pairs.into_iter().filter_map(|(target, value)| {
                let name = target.as_name().filter(|it| !value.mentions(it))?;
                Some((name.to_owned(), value.clone()))
            });
            found.push((pairs.collect(), 0));
        }
        for result in callable.results.iter().filter(|it| !self.varies(&Expr::name(&it.name))) {
            let ty = context.type_of(&Expr::name(&result.name));
            let arrays =
                self.written.iter().flat_map(|array| [array.clone(), slice(array, None, None)]);
            let stand_ins = self.changed.iter().map(|(it, _)| it.clone()).chain(arrays);
            let stand_ins = stand_ins.filter(|it| context.type_of(it).fits(&ty));
            found.extend(stand_ins.map(|it| (Substitution::from([(result.name.clone(), it)]), 3)));
        }
        found
    }

    /// The conditions that a goal is made of. Any of them, or its negation, may be what is kept.
    fn parts(&self, goal: &Expr) -> Vec<(Expr, u32)> {
        let context = &self.terms.context;
        let mut parts = Vec::new();
        match goal.kind() {
            ExprKind::Binary(Op::Implies | Op::Explies | Op::Or | Op::Iff | Op::Eq, ..)
            | ExprKind::If(..)
            | ExprKind::Not(_) => {
                let sides = goal.children().into_iter();
                let sides =
                    sides.filter(|side| context.type_of(side).is("bool") && side.height() > 1);
                parts.extend(sides.flat_map(|side| [(side.clone(), 1), (not(side), 1)]));
            }
            ExprKind::Binding(binding) if binding.kind == BindingKind::Forall => {
                parts.extend(halves(binding).into_iter().map(|half| (half, 2)));
            }
            _ => {}
        }
        if let ExprKind::Binary(Op::Implies, premise, conclusion) = goal.kind() {
            let each = conclusion.conjuncts().into_iter().map(|it| implies(premise, &it));
            parts.extend(each.map(|it| (it, 1)));
        }
        parts.push((self.inlined(goal), 1));
        parts
    }

    /// `expr` with its outermost calls of functions that do not recurse replaced by their bodies.
    fn inlined(&self, expr: &Expr) -> Expr {
        let context = &self.terms.context;
        let body = Call::of(context, expr).and_then(|call| {
            let body =
                call.callable.value.as_ref().filter(|it| !it.mentions(&call.decl.item.name))?;
            Some(call.instantiate(context, body))
        });
        match body.filter(|body| !matches!(body.kind(), ExprKind::Match(..))) {
            Some(body) => body,
            None if matches!(expr.kind(), ExprKind::Binding(_)) => expr.clone(),
            None => expr.map(|child| self.inlined(child)),
        }
    }
}

/// A `forall` of a conjunction or an equivalence, as one `forall` for each half.
fn halves(binding: &Binding) -> Vec<Expr> {
    let Some(body) = binding.terms.first() else { return Vec::new() };
    let bodies = match body.kind() {
        ExprKind::Binary(Op::Iff, left, right) => vec![implies(left, right), implies(right, left)],
        ExprKind::Binary(Op::Implies, premise, conclusion) => {
            conclusion.conjuncts().iter().map(|it| implies(premise, it)).collect()
        }
        _ => body.conjuncts(),
    };
    let with = |body| ExprKind::Binding(Binding { terms: vec![body], ..binding.clone() }).into();
    bodies.into_iter().map(with).collect()
}
