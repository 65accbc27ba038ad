//! The goals with up to two of their parts changed, and the other claims that only runs can thin out.

use laurel_symbolic::assignments::assignments;
use laurel_symbolic::make::{
    add, as_int, display, equal, implies, multiset, not, old, quantified, size, slice, sub,
};
use laurel_symbolic::tidy::unused;
use laurel_syntax::{BindingKind, Collection, Expr, ExprKind, Op, Type, Variable};

use super::vocabulary::{Vocabulary, atoms, distinct, reads};
use crate::invariants::effects::Loop;
use crate::invariants::ideas::{EACH_PASS, RELATION, SO_FAR};

const HOLDS_VALUE: &str =
    "This says what the variable stands for, at the point that the loop has reached.";
const SETTLED: &str = "A pass that changes this flag never comes back to the start of the loop.";
const ONE_OF: &str = "Each pass gives this variable one of these values.";
const HELD_OUT: &str = "One element is held in a variable, and its place has a copy of another. Apart from that, none is lost.";

const MAX_CHANGES: u32 = 2;
const MAX_COST: u32 = 4;
const MAX_VARIANTS: usize = 700;
const MAX_GOALS: usize = 8;
const MAX_TERMS: usize = 6;

/// An expression with some parts changed.
#[derive(Clone)]
struct Variant<T> {
    made: T,
    changes: u32,
    cost: u32,
}

pub(super) fn offer(found: &mut Loop<'_, '_>, vocabulary: &Vocabulary, goals: &[(Expr, u32)]) {
    let maker = Maker { found, positions: vocabulary.positions(), ideas: Vec::new() };
    for (cost, claim, explanation) in maker.all(vocabulary, goals) {
        found.ideas.offer(cost, claim, explanation);
    }
}

struct Maker<'a, 'p> {
    found: &'a Loop<'a, 'p>,
    positions: Vec<(Expr, u32)>,
    ideas: Vec<(u32, Expr, &'static str)>,
}

impl Maker<'_, '_> {
    fn all(
        mut self,
        vocabulary: &Vocabulary,
        goals: &[(Expr, u32)],
    ) -> Vec<(u32, Expr, &'static str)> {
        let terms = self.found.terms;
        let closed = || goals.iter().filter(|(goal, _)| terms.is_closed(goal));
        let quantifies = |goal: &Expr| {
            goal.descendants().any(|part| matches!(part.kind(), ExprKind::Binding(_)))
        };
        for (goal, cost) in
            closed().filter(|(goal, _)| !quantifies(goal) && reads(goal)).take(MAX_GOALS)
        {
            for variant in self.variants(goal) {
                self.ideas.push((cost + variant.cost, variant.made, SO_FAR));
            }
        }
        for (goal, cost) in closed().take(2 * MAX_GOALS) {
            self.renamed(goal, *cost);
        }
        let parts = goals.iter().flat_map(|(goal, _)| goal.descendants());
        let computed = parts.filter(|part| match part.kind() {
            ExprKind::Index(base, _) => matches!(base.kind(), ExprKind::Builtin(..)),
            kind => matches!(kind, ExprKind::Call(..)) && terms.is_closed(part),
        });
        for term in distinct(computed.cloned().collect(), MAX_TERMS) {
            self.values(&term);
        }
        self.flags(vocabulary);
        self.choices();
        self.members(vocabulary);
        self.held_out();
        self.ideas
    }

    /// `expr` itself, and `expr` with one or two arguments or ends of slices moved.
    fn variants(&self, expr: &Expr) -> Vec<Variant<Expr>> {
        let context = &self.found.terms.context;
        let mut all = vec![Variant { made: expr.clone(), changes: 0, cost: 0 }];
        let changed = |made, cost| Variant { made, changes: 1, cost };
        match expr.kind() {
            ExprKind::Slice(base, from, to) => {
                for (at, cost) in self.moving() {
                    all.push(changed(slice(base, from.as_ref(), Some(at)), *cost));
                    all.push(changed(slice(base, Some(at), to.as_ref()), cost + 1));
                }
            }
            ExprKind::Name(_) if context.type_of(expr).is("seq") && !self.found.varies(expr) => {
                for (at, cost) in self.moving() {
                    all.push(changed(slice(expr, None, Some(at)), *cost));
                    all.push(changed(slice(expr, Some(at), None), cost + 1));
                }
            }
            ExprKind::Call(..)
            | ExprKind::Builtin(..)
            | ExprKind::Binary(..)
            | ExprKind::Not(_)
            | ExprKind::Size(_) => {
                return self.combined(expr);
            }
            ExprKind::Index(base, _) if base.as_name().is_none() => return self.combined(expr),
            _ => {}
        }
        all
    }

    /// The positions that depend on a counter.
    fn moving(&self) -> impl Iterator<Item = &(Expr, u32)> {
        let is_fixed = |at: &Expr| {
            as_int(at).is_some()
                || (!self.found.varies(at)
                    && at
                        .descendants()
                        .any(|part| matches!(part.kind(), ExprKind::Size(_) | ExprKind::Field(..))))
        };
        self.positions.iter().filter(move |(at, _)| !is_fixed(at))
    }

    fn combined(&self, expr: &Expr) -> Vec<Variant<Expr>> {
        let is_call = matches!(expr.kind(), ExprKind::Call(..));
        let mut partial: Vec<Variant<Vec<Expr>>> =
            vec![Variant { made: Vec::new(), changes: 0, cost: 0 }];
        for (index, child) in expr.children().into_iter().enumerate() {
            let options = match index {
                0 if is_call => vec![Variant { made: child.clone(), changes: 0, cost: 0 }],
                _ if is_call && self.found.terms.context.type_of(child).is("int") => {
                    self.arguments(child)
                }
                _ => self.variants(child),
            };
            let mut longer = Vec::new();
            for before in &partial {
                for option in &options {
                    let changes = before.changes + option.changes;
                    let both = u32::from(before.changes > 0 && option.changes > 0);
                    let cost = before.cost + option.cost + both;
                    if changes <= MAX_CHANGES && cost <= MAX_COST {
                        longer.push((cost, changes, before, option));
                    }
                }
            }
            longer.sort_by_cached_key(|(cost, ..)| *cost);
            let cheapest =
                longer.into_iter().take(MAX_VARIANTS).map(|(cost, changes, before, option)| {
                    let made = [&before.made[..], std::slice::from_ref(&option.made)].concat();
                    Variant { made, changes, cost }
                });
            partial = cheapest.collect();
        }
        let rebuilt = |Variant { made, changes, cost }: Variant<Vec<Expr>>| {
            let mut children = made.into_iter();
            let made = expr.map(|child| children.next().unwrap_or_else(|| child.clone()));
            Variant { made, changes, cost }
        };
        partial.into_iter().map(rebuilt).collect()
    }

    /// What may stand for an integer argument.
    fn arguments(&self, argument: &Expr) -> Vec<Variant<Expr>> {
        let changed = self.integers().map(|variable| (variable.clone(), 0));
        let mut all = vec![Variant { made: argument.clone(), changes: 0, cost: 0 }];
        for (made, cost) in self.positions.iter().cloned().chain(changed) {
            if all.iter().all(|known| known.made != made) {
                all.push(Variant { made, changes: 1, cost });
            }
        }
        all
    }

    fn integers(&self) -> impl Iterator<Item = &Expr> {
        let integers = self.found.changed.iter().filter(|(_, ty)| ty.is("int"));
        integers.map(|(variable, _)| variable).take(MAX_TERMS)
    }

    /// The goal with a variable for a number that the variable will equal in the end.
    fn renamed(&mut self, goal: &Expr, cost: u32) {
        let terms = self.found.terms;
        let parts = goal.descendants().filter(|part| {
            as_int(part).is_none() && terms.is_closed(part) && terms.context.type_of(part).is("int")
        });
        let variables: Vec<Expr> = self.integers().cloned().collect();
        for part in distinct(parts.cloned().collect(), MAX_TERMS) {
            for variable in variables.iter().filter(|variable| **variable != part) {
                self.ideas.push((cost + 2, goal.replace(&part, variable), SO_FAR));
            }
        }
    }

    /// Each variable as the value of a term of the goal, at some other place.
    fn values(&mut self, term: &Expr) {
        let ty = self.found.terms.context.type_of(term);
        for Variant { made, cost, .. } in self.variants(term) {
            for (variable, own) in &self.found.changed {
                if own.fits(&ty) {
                    self.ideas.push((cost + 1, equal(variable, &made), HOLDS_VALUE));
                } else if own.is("int") && ty.collection().is_some() {
                    self.ideas.push((cost + 2, equal(variable, &size(&made)), HOLDS_VALUE));
                }
            }
            if ty.is("bool") {
                self.ideas.push((cost + 2, made, SO_FAR));
            }
        }
    }

    /// A flag may be constant here, or mirror another flag, or a test.
    fn flags(&mut self, vocabulary: &Vocabulary) {
        let flags = self.found.changed.iter().filter(|(_, ty)| ty.is("bool")).map(|(flag, _)| flag);
        for flag in flags.clone() {
            self.ideas.extend([(0, flag.clone(), SETTLED), (0, not(flag), SETTLED)]);
        }
        let tests = vocabulary.tests.iter().flat_map(atoms).chain(flags.clone().cloned());
        for test in tests.filter(|test| self.found.terms.is_closed(test)) {
            for flag in flags.clone().filter(|flag| **flag != test) {
                self.ideas.push((2, Expr::binary(Op::Iff, flag, &test), RELATION));
            }
        }
    }

    /// A variable that is only ever given a copy of one of two others.
    fn choices(&mut self) {
        let assigned: Vec<_> = self.found.statement.descendants().flat_map(assignments).collect();
        for (variable, _) in &self.found.changed {
            let values = assigned.iter().filter(|(target, _)| target == variable);
            let values = distinct(values.map(|(_, value)| *value).collect(), 3);
            if let [one, other] = values[..] {
                let either = Expr::binary(Op::Or, &equal(variable, one), &equal(variable, other));
                self.ideas.push((2, either, ONE_OF));
            }
        }
    }

    /// What the loop keeps or collects comes from the part of a sequence that it has read.
    fn members(&mut self, vocabulary: &Vocabulary) {
        let context = &self.found.terms.context;
        let Some(name) = unused(context, |_| false) else { return };
        let member = Expr::name(name);
        for source in &vocabulary.sequences {
            let element = context.type_of(source).argument(0);
            let parts: Vec<Variant<Expr>> = self.variants(&slice(source, None, None));
            for (variable, ty) in
                self.found.changed.iter().filter(|(variable, _)| variable != source)
            {
                for Variant { made, cost, .. } in parts.iter().filter(|part| part.cost <= 1) {
                    let is_in = |whole: &Expr| Expr::binary(Op::In, &member, whole);
                    if *ty == element && !vocabulary.counters.contains(variable) {
                        self.ideas.push((
                            cost + 2,
                            Expr::binary(Op::In, variable, made),
                            HOLDS_VALUE,
                        ));
                    } else if ty.collection().is_some() && ty.argument(0).fits(&element) {
                        let bound = vec![Variable { name: name.to_owned(), ty: Type::Unknown }];
                        let body = implies(&is_in(variable), &is_in(made));
                        self.ideas.push((
                            cost + 2,
                            quantified(BindingKind::Forall, bound, body),
                            EACH_PASS,
                        ));
                    }
                }
            }
        }
    }

    /// A loop that shifts elements keeps them all, but for the one that is written back after it.
    fn held_out(&mut self) {
        let context = &self.found.terms.context;
        let callable = context.program[context.owner].callable();
        let statements = callable.into_iter().flat_map(|callable| callable.statements());
        let later =
            statements.filter(|statement| statement.span.start >= self.found.statement.span.end);
        for (place, held) in later.take(MAX_GOALS).flat_map(assignments) {
            if let ExprKind::Index(array, _) = place.kind()
                && self.found.written.contains(array)
            {
                let elements = multiset(&slice(array, None, None));
                let one = |element| display(Collection::Multiset, [element]);
                let restored = add(&sub(&elements, &one(&place)), &one(held));
                self.ideas.push((1, equal(&restored, &old(&elements)), HELD_OUT));
            }
        }
    }
}
