//! Invariants made from a goal: its part that is done so far, and its part that remains.

use std::collections::HashSet;

use laurel_symbolic::make::{add, as_int, equal, slice, sub};
use laurel_symbolic::sum::{minus, shifted};
use laurel_symbolic::unfold::Call;
use laurel_syntax::{Binding, Expr, ExprKind, Op, Substitution};

use super::effects::Loop;
use super::ideas::{REMAINING, SO_FAR};
use crate::combinations::combinations;

const KEPT: &str = "The loop must not lose what has to hold in the end.";

impl Loop<'_, '_> {
    /// Each integer variable that changes, and its two neighbours, with what using it costs.
    fn positions(&self) -> Vec<(Expr, u32)> {
        let integers = self.changed.iter().filter(|(_, ty)| ty.is("int")).take(4);
        let near = integers.flat_map(|(variable, _)| {
            let cost = if self.in_head(variable) { 0 } else { 2 };
            [
                (variable.clone(), cost),
                (shifted(variable, 1), cost + 1),
                (shifted(variable, -1), cost + 2),
            ]
        });
        near.collect()
    }

    pub(super) fn so_far(&mut self, goal: &Expr, cost: u32) {
        self.ideas.offer(cost, goal.clone(), KEPT);
        let (terms, context) = (self.terms, &self.terms.context);
        let mut seen = HashSet::new();
        let parts: Vec<&Expr> =
            goal.descendants().filter(|part| terms.is_closed(part) && seen.insert(*part)).collect();
        for (at, extra) in self.positions() {
            for &part in &parts {
                if self.ideas.is_full() {
                    return;
                }
                for (cut, doubt) in self.cuts(part, &at) {
                    let cost = cost + extra + doubt;
                    self.ideas.offer(cost, goal.replace(part, &cut), SO_FAR);
                    for one in each_occurrence(goal, part, &cut) {
                        self.ideas.offer(cost + 1, one, SO_FAR);
                    }
                }
            }
            self.narrowed(goal, &at, cost + extra + 3);
        }
        for (variable, ty) in self.changed.clone().into_iter().filter(|(_, ty)| !ty.is("int")) {
            let is_alike = |part: &&&Expr| {
                part.as_name().is_some() && ***part != variable && context.type_of(part) == ty
            };
            for &part in parts.iter().filter(is_alike) {
                if self.ideas.is_full() {
                    return;
                }
                self.ideas.offer(cost + 1, goal.replace(part, &variable), SO_FAR);
                if ty.is("set") || ty.is("multiset") {
                    self.ideas.offer(cost + 1, goal.replace(part, &sub(part, &variable)), SO_FAR);
                }
            }
        }
    }

    /// What may stand for a part of the goal when the loop has come as far as `at`.
    fn cuts(&self, part: &Expr, at: &Expr) -> Vec<(Expr, u32)> {
        let ty = self.terms.context.type_of(part);
        let halves =
            |whole| vec![(slice(whole, None, Some(at)), 0), (slice(whole, Some(at), None), 1)];
        match part.kind() {
            ExprKind::Slice(base, None, None) => halves(base),
            ExprKind::Name(_) | ExprKind::Builtin(..) if ty.is("seq") && !self.varies(part) => {
                halves(part)
            }
            ExprKind::Call(..) | ExprKind::Index(..) => Vec::new(),
            // A lone 1 is nearly always a step or a flag, and no end of a range.
            _ if !ty.is("int") || matches!(as_int(part), Some(1 | -1)) => Vec::new(),
            _ if !self.varies(part) => vec![(at.clone(), u32::from(as_int(part).is_some()))],
            // A counter may be one past the position that the goal speaks of.
            ExprKind::Name(name) if at.mentions(name) => vec![(at.clone(), 1)],
            _ => Vec::new(),
        }
    }

    /// The goal with one bound variable kept below `at`, from `at` on, or away from it.
    fn narrowed(&mut self, goal: &Expr, at: &Expr, cost: u32) {
        for quantifier in goal.descendants() {
            let ExprKind::Binding(binding) = quantifier.kind() else { continue };
            for variable in binding.variables.iter().filter(|variable| !at.mentions(&variable.name))
            {
                if self.ideas.is_full() {
                    return;
                }
                for op in [Op::Lt, Op::Ge, Op::Ne] {
                    let limit = Expr::binary(op, &Expr::name(&variable.name), at);
                    let range = Expr::all(binding.range.iter().cloned().chain([limit]));
                    let limited = ExprKind::Binding(Binding { range, ..binding.clone() }).into();
                    self.ideas.offer(cost, goal.replace(quantifier, &limited), SO_FAR);
                }
            }
        }
    }

    /// For a call in the goal, the same call on what the loop has left.
    pub(super) fn remaining(&mut self, goal: &Expr, cost: u32) {
        let (terms, context) = (self.terms, &self.terms.context);
        let calls = goal.descendants().filter(|part| {
            matches!(part.kind(), ExprKind::Call(..)) && terms.is_closed(part) && !self.varies(part)
        });
        for whole in calls.collect::<Vec<_>>() {
            if self.ideas.is_full() {
                return;
            }
            let ExprKind::Call(callee, written) = whole.kind() else { continue };
            // The argument that moves may be one that the goal leaves at its default.
            let arguments = Call::of(context, whole).map_or(written.clone(), |call| call.arguments);
            let options = |argument: &Expr| {
                let ty = context.type_of(argument);
                let variables = self
                    .changed
                    .iter()
                    .filter(|(_, own)| own.fits(&ty))
                    .map(|(variable, _)| (variable.clone(), 0));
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
                        vec![(minus(argument, &at), cost + 1), (at, cost)]
                    }
                    _ => Vec::new(),
                });
                [(argument.clone(), 0)].into_iter().chain(variables).chain(cuts).collect::<Vec<_>>()
            };
            let options: Vec<_> = arguments.iter().map(options).collect();
            let defaults = arguments.strip_prefix(written.as_slice()).unwrap_or_default();
            for (moved, extra) in combinations(&options, 40) {
                // With its defaults written out, a claim that Dafny has refused would be tried again.
                let moved = moved.strip_suffix(defaults).unwrap_or(&moved);
                let rest = ExprKind::Call(callee.clone(), moved.to_vec()).into();
                self.splits(whole, &rest, cost + extra + 1);
            }
        }
        // A variable that starts as a copy of an input stands for what is left of it.
        let copies = self.changed.iter().filter_map(|(variable, _)| {
            Some((self.start(variable)?.as_name()?.to_owned(), variable.clone()))
        });
        let copies: Substitution = copies.collect();
        self.ideas.offer(cost + 1, goal.substitute(&copies), KEPT);
        if let ExprKind::Binary(Op::Eq, left, right) = goal.kind() {
            for whole in [left, right] {
                if !self.varies(whole) {
                    self.splits(whole, &whole.substitute(&copies), cost + 1);
                }
            }
        }
    }

    /// The ways in which `rest`, and a variable that holds what is done, may make up `whole`.
    fn splits(&mut self, whole: &Expr, rest: &Expr, cost: u32) {
        if rest == whole || self.ideas.is_full() {
            return;
        }
        let ty = self.terms.context.type_of(whole);
        self.ideas.offer(cost, equal(rest, whole), REMAINING);
        for (done, _) in self.changed.clone().into_iter().filter(|(_, own)| own.fits(&ty)) {
            self.ideas.offer(cost, equal(&done, rest), SO_FAR);
            let other =
                if ty.is("seq") { add(rest, &done) } else { Expr::binary(Op::Mul, &done, rest) };
            for joined in [add(&done, rest), other] {
                self.ideas.offer(cost, equal(&joined, whole), REMAINING);
            }
        }
    }
}

/// `whole` with one occurrence of `old` replaced, for each of the first few. Empty if there is only one.
fn each_occurrence(whole: &Expr, old: &Expr, new: &Expr) -> Vec<Expr> {
    fn replace_nth(expr: &Expr, old: &Expr, new: &Expr, left: &mut isize) -> Expr {
        if expr != old {
            return expr.map(|child| replace_nth(child, old, new, left));
        }
        *left -= 1;
        if *left == -1 { new.clone() } else { expr.clone() }
    }
    let count = whole.descendants().filter(|part| *part == old).count() as isize;
    if count == 1 {
        return Vec::new();
    }
    (0..count.min(4)).map(|mut nth| replace_nth(whole, old, new, &mut nth)).collect()
}
