//! Invariants that come from what must hold after the loop.

use super::{Loop, REMAINING, SO_FAR};
use crate::make::{add, as_int, equal, not, slice, sub};
use crate::unfold::Call;
use laurel_core::propose::Site;
use laurel_syntax::ast::{ClauseKind, Stmt, StmtKind, clauses_of};
use laurel_syntax::{Binding, Expr, ExprKind, Op, Step, Substitution};
use std::collections::HashSet;

impl<'p> Loop<'_, 'p> {
    /// What must hold after the loop, in terms of the variables that exist at its head.
    pub(super) fn goals(&self, site: &Site<'p>) -> Vec<(Expr, u32)> {
        let context = &self.terms.context;
        let Some(callable) = context.program[context.owner].callable() else { return Vec::new() };
        let later = callable.statements().filter(|it| {
            it.span.start >= self.statement.span.end && matches!(it.kind, StmtKind::Assert(_))
        });
        let stated = clauses_of(&callable.clauses, ClauseKind::Ensures)
            .chain(later.flat_map(Stmt::expressions));
        let outer = site
            .scope
            .path
            .iter()
            .filter_map(|step| if let Step::Assumed(fact) = step { Some(fact) } else { None });
        let outer =
            outer.chain(&site.added).filter(|fact| self.varies(fact)).map(|fact| (fact.clone(), 1));
        let mut pending: Vec<(Expr, u32)> =
            stated.map(|goal| (goal.clone(), 0)).chain(outer).collect();
        let mut goals: Vec<(Expr, u32)> = Vec::new();
        while !pending.is_empty() && goals.len() < 40 {
            let (goal, cost) = pending.remove(0);
            if goals.iter().any(|(known, _)| *known == goal) {
                continue;
            }
            pending.extend(self.parts(&goal).into_iter().map(|(part, extra)| (part, cost + extra)));
            for result in callable
                .results
                .iter()
                .filter(|it| goal.mentions(&it.name) && !self.varies(&Expr::name(&it.name)))
            {
                let ty = context.type_of(&Expr::name(&result.name));
                let arrays =
                    self.written.iter().flat_map(|array| [array.clone(), slice(array, None, None)]);
                let stand_ins = self
                    .changed
                    .iter()
                    .map(|(it, _)| it.clone())
                    .chain(arrays)
                    .filter(|it| context.type_of(it).fits(&ty));
                pending.extend(stand_ins.map(|it| {
                    (goal.substitute(&Substitution::from([(result.name.clone(), it)])), cost + 1)
                }));
            }
            goals.push((goal, cost));
        }
        goals.retain(|(goal, _)| !matches!(goal.kind(), ExprKind::Binary(Op::And, ..)));
        goals
    }

    /// The conditions that a goal is made of. Any of them, or its negation, may be what is kept.
    fn parts(&self, goal: &Expr) -> Vec<(Expr, u32)> {
        let context = &self.terms.context;
        match goal.kind() {
            ExprKind::Binary(Op::And, left, right) => vec![(left.clone(), 0), (right.clone(), 0)],
            ExprKind::Binary(Op::Implies | Op::Or | Op::Iff | Op::Eq, ..)
            | ExprKind::If(..)
            | ExprKind::Not(_) => {
                let sides = goal
                    .children()
                    .into_iter()
                    .filter(|side| context.type_of(side).is("bool") && side.height() > 1);
                sides.flat_map(|side| [(side.clone(), 1), (not(side), 1)]).collect()
            }
            _ => {
                let body = Call::of(context, goal).and_then(|call| {
                    Some(call.instantiate(context, call.callable.value.as_ref()?))
                });
                body.filter(|body| !matches!(body.kind(), ExprKind::If(..) | ExprKind::Match(..)))
                    .map(|body| (body, 2))
                    .into_iter()
                    .collect()
            }
        }
    }

    pub(super) fn so_far(&mut self, goal: &Expr, cost: u32) {
        self.offer(cost, goal.clone(), "The loop must not lose what has to hold in the end.");
        let (terms, context) = (self.terms, &self.terms.context);
        let mut seen = HashSet::new();
        let parts: Vec<&Expr> =
            goal.descendants().filter(|it| terms.is_closed(it) && seen.insert(*it)).collect();
        for (at, extra) in self.positions() {
            for &part in &parts {
                let ty = context.type_of(part);
                let cuts = match part.kind() {
                    ExprKind::Slice(base, None, None) => {
                        vec![slice(base, None, Some(&at)), slice(base, Some(&at), None)]
                    }
                    ExprKind::Name(_) | ExprKind::Builtin(..)
                        if ty.is("seq") && !self.varies(part) =>
                    {
                        vec![slice(part, None, Some(&at)), slice(part, Some(&at), None)]
                    }
                    ExprKind::Call(..) | ExprKind::Index(..) => Vec::new(),
                    _ if ty.is("int") && !self.varies(part) => vec![at.clone()],
                    _ => Vec::new(),
                };
                let unlikely = u32::from(as_int(part).is_some());
                for cut in cuts {
                    self.offer(cost + extra + unlikely, goal.replace(part, &cut), SO_FAR);
                    each_occurrence(goal, part, &cut)
                        .into_iter()
                        .take(4)
                        .for_each(|it| self.offer(cost + extra + unlikely + 2, it, SO_FAR));
                }
            }
            for (quantifier, binding) in goal.descendants().filter_map(|it| {
                if let ExprKind::Binding(binding) = it.kind() { Some((it, binding)) } else { None }
            }) {
                for variable in binding.variables.iter().filter(|it| !at.mentions(&it.name)) {
                    for op in [Op::Lt, Op::Ge] {
                        let limit = Expr::binary(op, &Expr::name(&variable.name), &at);
                        let range = Expr::all(binding.range.iter().cloned().chain([limit]));
                        let limited =
                            ExprKind::Binding(Binding { range, ..binding.clone() }).into();
                        self.offer(cost + extra + 3, goal.replace(quantifier, &limited), SO_FAR);
                    }
                }
            }
        }
        for (variable, ty) in self.changed.clone().into_iter().filter(|(_, ty)| !ty.is("int")) {
            for &part in parts.iter().filter(|it| {
                it.as_name().is_some() && ***it != variable && context.type_of(it) == ty
            }) {
                self.offer(cost + 1, goal.replace(part, &variable), SO_FAR);
                if ty.is("set") || ty.is("multiset") {
                    self.offer(cost + 1, goal.replace(part, &sub(part, &variable)), SO_FAR);
                }
            }
        }
    }

    /// For a call in the goal, the same call on what the loop has left.
    pub(super) fn remaining(&mut self, goal: &Expr, cost: u32) {
        let (terms, context) = (self.terms, &self.terms.context);
        let calls = goal.descendants().filter(|it| {
            matches!(it.kind(), ExprKind::Call(..)) && terms.is_closed(it) && !self.varies(it)
        });
        for whole in calls.collect::<Vec<_>>() {
            let ExprKind::Call(callee, arguments) = whole.kind() else { continue };
            let options = |argument: &Expr| {
                let ty = context.type_of(argument);
                let variables = self
                    .changed
                    .iter()
                    .filter(|(_, own)| own.fits(&ty))
                    .map(|(it, _)| (it.clone(), 0));
                let base = if let ExprKind::Slice(base, None, None) = argument.kind() {
                    base
                } else {
                    argument
                };
                let cuts = self.positions().into_iter().flat_map(|(at, cost)| match &ty {
                    ty if ty.is("seq") => vec![
                        (slice(base, Some(&at), None), cost),
                        (slice(base, None, Some(&at)), cost),
                    ],
                    ty if ty.is("int") => {
                        vec![(crate::make::minus(argument, &at), cost + 1), (at, cost)]
                    }
                    _ => Vec::new(),
                });
                [(argument.clone(), 0)].into_iter().chain(variables).chain(cuts).collect::<Vec<_>>()
            };
            let ty = context.type_of(whole);
            for (arguments, extra) in crate::generators::combinations(
                &arguments.iter().map(options).collect::<Vec<_>>(),
                40,
            ) {
                let rest: Expr = ExprKind::Call(callee.clone(), arguments).into();
                if rest == *whole {
                    continue;
                }
                self.offer(cost + extra + 1, equal(&rest, whole), REMAINING);
                for (done, _) in self.changed.clone().into_iter().filter(|(_, own)| own.fits(&ty)) {
                    self.offer(cost + extra + 1, equal(&done, &rest), SO_FAR);
                    let mut joined = vec![add(&done, &rest)];
                    joined.push(if ty.is("seq") {
                        add(&rest, &done)
                    } else {
                        Expr::binary(Op::Mul, &done, &rest)
                    });
                    joined
                        .into_iter()
                        .for_each(|it| self.offer(cost + extra + 1, equal(&it, whole), REMAINING));
                }
            }
        }
    }
}

/// `whole` with one occurrence of `old` replaced, for each of several. Empty if there is only one.
fn each_occurrence(whole: &Expr, old: &Expr, new: &Expr) -> Vec<Expr> {
    fn replace_nth(expr: &Expr, old: &Expr, new: &Expr, left: &mut isize) -> Expr {
        if expr != old {
            return expr.map(|child| replace_nth(child, old, new, left));
        }
        *left -= 1;
        if *left == -1 { new.clone() } else { expr.clone() }
    }
    let count = whole.descendants().filter(|part| *part == old).count() as isize;
    (0..count).filter(|_| count > 1).map(|mut nth| replace_nth(whole, old, new, &mut nth)).collect()
}
