//! What a loop has to establish or keep, in terms of the variables that exist at its head.

use std::collections::VecDeque;

use laurel_core::propose::Site;
use laurel_symbolic::assignments::assignments;
use laurel_symbolic::make::{implies, not, slice};
use laurel_symbolic::size::{MAX_NODES, is_within};
use laurel_symbolic::sum::plus;
use laurel_symbolic::tidy::{apart, folded};
use laurel_symbolic::unfold::Call;
use laurel_syntax::ast::{Callable, ClauseKind, Stmt, StmtKind, clauses_of};
use laurel_syntax::{Binding, BindingKind, Expr, ExprKind, Op, Step, Substitution};

use super::effects::Loop;
use super::ideas::MAX_CLAIM_NODES;

const MAX_GOALS: usize = 60;
/// How many possible goals are looked at to find those.
const MAX_EXAMINED: usize = 4000;
const MAX_RENAMINGS: usize = 100;

impl<'p> Loop<'_, 'p> {
    /// Each with its cost.
    pub(super) fn goals(&self, site: &Site<'p>) -> Vec<(Expr, u32)> {
        let context = &self.terms.context;
        let Some(callable) = context.program[context.owner].callable() else { return Vec::new() };
        let is_later = |statement: &&Stmt| statement.span.start >= self.statement.span.end;
        let later: Vec<&Stmt> = callable.statements().filter(is_later).collect();
        let asserted =
            later.iter().filter(|statement| matches!(statement.kind, StmtKind::Assert(_)));
        let stated = clauses_of(&callable.clauses, ClauseKind::Ensures)
            .chain(asserted.flat_map(|statement| statement.expressions()));
        let mut pending: VecDeque<(Expr, u32)> = stated.map(|goal| (goal.clone(), 0)).collect();
        pending.extend(self.inherited(site));
        let renamings = self.renamings(callable, &later);
        let mut goals: Vec<(Expr, u32)> = Vec::new();
        for _ in 0..MAX_EXAMINED {
            let Some((goal, cost)) = pending.pop_front() else { break };
            if goals.len() == MAX_GOALS {
                break;
            } else if !is_within(&goal, MAX_NODES) {
                continue;
            }
            let goal = apart(context, &folded(&goal));
            let conjuncts = goal.conjuncts();
            if conjuncts.len() > 1 {
                for part in conjuncts.into_iter().rev() {
                    pending.push_front((part, cost));
                }
            } else if is_within(&goal, MAX_CLAIM_NODES)
                && goals.iter().all(|(known, _)| *known != goal)
            {
                let renamed = renamings.iter().map(|(with, extra)| (goal.substitute(with), *extra));
                let next = renamed.chain(self.parts(&goal)).filter(|(other, _)| *other != goal);
                pending.extend(next.map(|(other, extra)| (other, cost + extra)));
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
                .any(|part| matches!(part.kind(), ExprKind::Binding(_) | ExprKind::Call(..)));
            let advanced = fact.substitute(&next_pass);
            if is_rich && advanced != fact {
                found.push((advanced, 2));
            }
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
        let results = || callable.results.iter().map(|result| Expr::name(&result.name));
        let mut found = Vec::new();
        for statement in later {
            let pairs = match &statement.kind {
                StmtKind::Return(values) => results().zip(values).collect(),
                _ => assignments(statement),
            };
            let pairs = pairs.into_iter().filter_map(|(target, value)| {
                let name = target.as_name().filter(|name| !value.mentions(name))?;
                Some((name.to_owned(), value.clone()))
            });
            let renaming: Substitution = pairs.collect();
            if !renaming.is_empty() && found.len() < MAX_RENAMINGS {
                found.push((renaming, 0));
            }
        }
        for result in
            callable.results.iter().filter(|result| !self.varies(&Expr::name(&result.name)))
        {
            let ty = context.type_of(&Expr::name(&result.name));
            let arrays =
                self.written.iter().flat_map(|array| [array.clone(), slice(array, None, None)]);
            let stand_ins = self.changed.iter().map(|(variable, _)| variable.clone()).chain(arrays);
            let stand_ins = stand_ins.filter(|stand_in| context.type_of(stand_in).fits(&ty));
            found.extend(
                stand_ins
                    .map(|stand_in| (Substitution::from([(result.name.clone(), stand_in)]), 3)),
            );
        }
        found.truncate(2 * MAX_RENAMINGS);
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
            let each =
                conclusion.conjuncts().into_iter().map(|conjunct| implies(premise, &conjunct));
            parts.extend(each.map(|part| (part, 1)));
        }
        parts.push((self.inlined(goal), 1));
        parts
    }

    /// `expr` with its outermost calls of functions that do not recurse replaced by their bodies.
    fn inlined(&self, expr: &Expr) -> Expr {
        let context = &self.terms.context;
        let body = Call::of(context, expr).and_then(|call| {
            let body =
                call.callable.value.as_ref().filter(|body| !body.mentions(&call.decl.item.name))?;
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
            conclusion.conjuncts().iter().map(|conjunct| implies(premise, conjunct)).collect()
        }
        _ => body.conjuncts(),
    };
    let with = |body| ExprKind::Binding(Binding { terms: vec![body], ..binding.clone() }).into();
    bodies.into_iter().map(with).collect()
}
