//! Candidates for a loop's invariants: bounds, the postcondition cut down to the part done so far,
//! what is left to do, and what each pass does. Most are false, and concrete runs show it.

use std::collections::HashSet;

use laurel_core::propose::{Site, Suggestion};
use laurel_syntax::ast::{ClauseKind, LoopHead, Stmt, StmtKind, clauses_of};
use laurel_syntax::{
    Binding, BindingKind, Collection, Expr, ExprKind, Op, Step, Substitution, Type, Variable,
};

use crate::eval::{Samples, Stuck, Value};
use crate::make::{
    add, as_int, equal, implies, index, int, not, quantified, shifted, size, slice, sub, within,
};
use crate::simplify::{length, simplify};
use crate::terms::Terms;
use crate::unfold::Call;
use crate::well_formed::{guards, is_well_typed};

const MAX_IDEAS: usize = 4000;
const MAX_BOUNDS: usize = 10;

const BOUND: &str =
    "Dafny forgets the range of whatever a loop changes, unless an invariant states it.";
const SO_FAR: &str = "This is the goal, for the part that the loop has done so far.";
const REMAINING: &str = "What is done and what remains to be done always add up to the whole.";
const EACH_PASS: &str = "This sums up what the passes so far have done.";
const RELATION: &str = "The loop changes these together, so this stays true.";

struct Loop<'a, 'p> {
    terms: &'a Terms<'p>,
    statement: &'p Stmt,
    /// The variables that it assigns, with their types.
    changed: Vec<(Expr, Type)>,
    /// The arrays whose elements it assigns.
    written: Vec<Expr>,
    ideas: Vec<(u32, Expr, &'static str)>,
}

pub(crate) fn suggest(site: &Site<'_>) -> Vec<Suggestion> {
    let Some(Step::Looping(statement)) =
        site.scope.path.iter().rfind(|step| matches!(step, Step::Looping(_)))
    else {
        return Vec::new();
    };
    let terms = Terms::at(site);
    let mut found = Loop::new(&terms, statement);
    found.relations();
    found.passes();
    for (goal, cost) in found.goals(site) {
        found.so_far(&goal, cost);
        found.remaining(&goal, cost);
    }
    found.select(&mut Samples::at_loop_head(&site.scope))
}

impl<'a, 'p> Loop<'a, 'p> {
    fn new(terms: &'a Terms<'p>, statement: &'p Stmt) -> Self {
        let mut found =
            Self { terms, statement, changed: Vec::new(), written: Vec::new(), ideas: Vec::new() };
        for inner in statement.descendants() {
            let targets = match &inner.kind {
                StmtKind::Assign { targets, .. } => targets.clone(),
                StmtKind::Loop { head: LoopHead::For { variable, .. }, .. } => {
                    vec![Expr::name(&variable.name)]
                }
                _ => Vec::new(),
            };
            for target in targets {
                match target.kind() {
                    ExprKind::Index(array, _) if !found.written.contains(array) => {
                        found.written.push(array.clone())
                    }
                    ExprKind::Name(_)
                        if terms.is_closed(&target)
                            && found.changed.iter().all(|(it, _)| *it != target) =>
                    {
                        found.changed.push((target.clone(), terms.context.type_of(&target)));
                    }
                    _ => {}
                }
            }
        }
        // The variables of the guard count the passes, and are the likeliest to mark progress.
        found.changed.sort_by_key(|(variable, _)| !Self::in_head(statement, variable));
        found
    }

    fn in_head(statement: &Stmt, expr: &Expr) -> bool {
        matches!(&statement.kind, StmtKind::Loop { head: LoopHead::For { variable, .. }, .. } if expr.as_name() == Some(&variable.name))
            || statement
                .expressions()
                .into_iter()
                .flat_map(Expr::descendants)
                .any(|part| part == expr)
    }

    fn offer(&mut self, cost: u32, claim: Expr, explanation: &'static str) {
        if self.ideas.len() < MAX_IDEAS {
            self.ideas.push((cost, claim, explanation));
        }
    }

    fn varies(&self, expr: &Expr) -> bool {
        let is_written = |part: &Expr| self.written.contains(part);
        let only_length =
            |array: &Expr| expr.replace(&crate::make::field(array, "Length"), &int(0));
        self.changed
            .iter()
            .any(|(variable, _)| variable.as_name().is_some_and(|name| expr.mentions(name)))
            || self.written.iter().any(|array| only_length(array).descendants().any(is_written))
    }

    /// Each integer variable that changes, and its two neighbours, with what using it costs.
    fn positions(&self) -> Vec<(Expr, u32)> {
        let integers = self.changed.iter().filter(|(_, ty)| ty.is("int")).take(4);
        let near = integers.flat_map(|(variable, _)| {
            let cost = if Self::in_head(self.statement, variable) { 0 } else { 2 };
            [
                (variable.clone(), cost),
                (shifted(variable, 1), cost + 1),
                (shifted(variable, -1), cost + 3),
            ]
        });
        near.collect()
    }

    /// What must hold after the loop, in terms of the variables that exist at its head.
    fn goals(&self, site: &Site<'p>) -> Vec<(Expr, u32)> {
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

    fn so_far(&mut self, goal: &Expr, cost: u32) {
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
    fn remaining(&mut self, goal: &Expr, cost: u32) {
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

    /// Bounds and equations among the numbers and collections in sight.
    fn relations(&mut self) {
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
        numbers.sort_by_key(|(_, cost)| *cost);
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
    fn passes(&mut self) {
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

    /// The ideas that no run refutes, cheapest first.
    fn select(mut self, samples: &mut Samples<'_>) -> Vec<Suggestion> {
        let (terms, context) = (self.terms, &self.terms.context);
        let existing: Vec<Expr> =
            self.statement.expressions().into_iter().flat_map(Expr::conjuncts).collect();
        let mut ideas = std::mem::take(&mut self.ideas);
        ideas.sort_by_key(|(cost, ..)| *cost);
        let (mut seen, mut kept) = (HashSet::new(), Vec::new());
        for (cost, claim, explanation) in ideas {
            let claim = simplify(context, &claim);
            let is_stated = explanation != BOUND && existing.contains(&claim);
            if !seen.insert(claim.clone())
                || is_stated
                || !self.varies(&claim)
                || !terms.is_closed(&claim)
                || !is_well_typed(context, &claim)
            {
                continue;
            }
            let first_doubt = samples.values(&claim).find(|value| *value != Ok(Value::Bool(true)));
            match first_doubt {
                None if !samples.is_empty() => kept.push((cost, claim, explanation)),
                None | Some(Err(Stuck::Unknown)) if explanation != RELATION || cost == 0 => {
                    kept.push((2 * cost + 2, claim, explanation))
                }
                _ => {}
            }
        }
        kept.sort_by_key(|(cost, ..)| *cost);
        let mut bounds = 0;
        kept.retain(|(.., explanation)| {
            bounds += usize::from(*explanation == BOUND);
            *explanation != BOUND || bounds <= MAX_BOUNDS
        });
        let suggestion = |(_, claim, explanation): (u32, Expr, &str)| {
            let quantifies = claim
                .descendants()
                .any(|it| matches!(it.kind(), ExprKind::Binding(_)))
                .then(|| "true".to_owned());
            let guard =
                Expr::all(guards(context, &claim)).map(|guard| guard.to_string()).or(quantifies);
            Suggestion {
                guard,
                ..Suggestion::new(format!("invariant {claim}"), "invariants", explanation)
            }
        };
        kept.into_iter().map(suggestion).collect()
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
