//! The words that a loop's invariants are made of: what it tests, and the positions that it keeps.

use std::collections::HashSet;

use laurel_symbolic::assignments::{assignments, targets};
use laurel_symbolic::make::{as_int, equal, field, int, not};
use laurel_symbolic::simplify::length;
use laurel_symbolic::size::is_within;
use laurel_symbolic::sum::shifted;
use laurel_symbolic::tidy::denied;
use laurel_syntax::ast::{LoopHead, Stmt, StmtKind};
use laurel_syntax::{Context, Expr, ExprKind, Op, Pattern, Step, Substitution};

use crate::invariants::callees::promises;
use crate::invariants::effects::Loop;

const MAX_STATEMENTS: usize = 120;
const MAX_TEST_NODES: usize = 80;
const MAX_TESTS: usize = 24;
const MAX_COUNTERS: usize = 6;
const MAX_LANDMARKS: usize = 12;
const MAX_CASES: usize = 12;

pub(super) struct Vocabulary {
    /// The comparisons and predicates in the loop's conditions, with its local variables put in.
    pub(super) tests: Vec<Expr>,
    /// The elements that it assigns, each with its value.
    pub(super) writes: Vec<(Expr, Expr)>,
    /// The integer variables of this loop and of those around it that hold positions, not data.
    pub(super) counters: Vec<Expr>,
    /// The counters that some loop tests, that are used as positions, or that the goals bound.
    pub(super) cursors: Vec<Expr>,
    /// The counters, the ends of sequences and of the goals' ranges, and what the loop indexes with.
    /// Each has its cost.
    pub(super) landmarks: Vec<(Expr, u32)>,
    /// The arrays and sequences that the loop or its goals look into.
    pub(super) sequences: Vec<Expr>,
    /// Conditions under which alone a claim may hold, such as that a flag is set.
    pub(super) cases: Vec<Expr>,
}

impl Vocabulary {
    pub(super) fn new(found: &Loop<'_, '_>, goals: &[(Expr, u32)]) -> Self {
        let context = &found.terms.context;
        let statements: Vec<&Stmt> = found.statement.descendants().take(MAX_STATEMENTS).collect();
        let locals = definitions(context, &statements);
        let (mut tests, mut writes) = (Vec::new(), Vec::new());
        for statement in &statements {
            for condition in conditions(context, statement) {
                tests.extend(atoms(&condition.substitute(&locals)));
            }
            for (target, value) in assignments(statement) {
                if matches!(target.kind(), ExprKind::Index(..)) {
                    writes.push((target.substitute(&locals), value.substitute(&locals)));
                }
            }
        }
        tests.retain(|test| is_within(test, MAX_TEST_NODES));
        writes.retain(|(target, value)| is_within(&equal(target, value), MAX_TEST_NODES));
        let mut vocabulary = Self {
            tests: distinct(tests, MAX_TESTS),
            writes: distinct(writes, MAX_TESTS),
            counters: counters(found, &statements),
            cursors: Vec::new(),
            landmarks: Vec::new(),
            sequences: Vec::new(),
            cases: Vec::new(),
        };
        let own = statements.iter().flat_map(|statement| statement.expressions());
        let mut spoken: Vec<Expr> = own.map(|expr| expr.substitute(&locals)).collect();
        spoken.retain(|expr| is_within(expr, MAX_TEST_NODES));
        let in_loop = spoken.len();
        spoken.extend(goals.iter().map(|(goal, _)| goal.clone()));
        vocabulary.sequences = sequences(found, &spoken);
        vocabulary.cursors = vocabulary.find_cursors(found, &spoken);
        vocabulary.landmarks = vocabulary.find_landmarks(found, &spoken[..in_loop], goals);
        vocabulary.cases = vocabulary.find_cases(found);
        vocabulary
    }

    /// The landmarks and their neighbours, cheapest first.
    pub(super) fn positions(&self) -> Vec<(Expr, u32)> {
        let near = self.landmarks.iter().flat_map(|(landmark, cost)| {
            [(0, 0), (1, 1), (-1, 2)].map(|(step, extra)| (shifted(landmark, step), cost + extra))
        });
        let mut positions: Vec<(Expr, u32)> = near.collect();
        positions.sort_by_cached_key(|(_, cost)| *cost);
        let mut seen = HashSet::new();
        positions.retain(|(position, _)| seen.insert(position.clone()));
        positions
    }

    fn find_cursors(&self, found: &Loop<'_, '_>, spoken: &[Expr]) -> Vec<Expr> {
        let context = &found.terms.context;
        let callable = context.program[context.owner].callable();
        let statements = callable.into_iter().flat_map(|callable| callable.statements());
        let statements: Vec<&Stmt> = statements.take(MAX_STATEMENTS).collect();
        let mut placing: Vec<Expr> = Vec::new();
        for statement in &statements {
            match &statement.kind {
                StmtKind::Loop { head: LoopHead::For { variable, .. }, .. } => {
                    placing.push(Expr::name(&variable.name));
                }
                StmtKind::Loop { head: LoopHead::While(guard), .. } => {
                    placing.extend(guard.clone())
                }
                _ => {}
            }
        }
        let written = statements.iter().flat_map(|statement| statement.expressions());
        for part in written.chain(spoken).flat_map(Expr::descendants) {
            if let ExprKind::Index(..)
            | ExprKind::Slice(..)
            | ExprKind::Call(..)
            | ExprKind::Chain(..) = part.kind()
            {
                placing.extend(part.children().into_iter().cloned());
            }
        }
        let mut used: HashSet<&Expr> = placing.iter().flat_map(Expr::descendants).collect();
        // What is copied into a cursor is one too, and so is a copy of one.
        let copies: Vec<_> =
            statements.iter().flat_map(|statement| assignments(statement)).collect();
        for (target, value) in copies.iter().filter(|(_, value)| value.as_name().is_some()) {
            if used.contains(target) || used.contains(value) {
                used.extend([target, *value]);
            }
        }
        self.counters.iter().filter(|counter| used.contains(counter)).cloned().collect()
    }

    fn find_landmarks(
        &self,
        found: &Loop<'_, '_>,
        in_loop: &[Expr],
        goals: &[(Expr, u32)],
    ) -> Vec<(Expr, u32)> {
        let context = &found.terms.context;
        let mut all = vec![(int(0), 0)];
        all.extend(self.counters.iter().map(|counter| (counter.clone(), 0)));
        for part in goals.iter().flat_map(|(goal, _)| goal.descendants()) {
            match part.kind() {
                ExprKind::Binding(binding) => {
                    let is_bound = |side: &&Expr| {
                        binding
                            .variables
                            .iter()
                            .any(|variable| side.as_name() == Some(&variable.name))
                    };
                    let ranges = part.descendants().filter(|range| {
                        matches!(
                            range.kind(),
                            ExprKind::Chain(..) | ExprKind::Binary(Op::Lt | Op::Le, ..)
                        ) && range.children().iter().any(is_bound)
                    });
                    let ends = ranges.flat_map(Expr::children).filter(|side| !is_bound(side));
                    all.extend(ends.map(|end| (end.clone(), 0)));
                }
                ExprKind::Slice(_, from, to) => {
                    all.extend(from.iter().chain(to).map(|end| (end.clone(), 1)));
                }
                _ => {}
            }
        }
        for sequence in &self.sequences {
            let is_matrix = context.type_of(sequence).is("array2");
            all.push((
                if is_matrix { field(sequence, "Length0") } else { length(context, sequence) },
                0,
            ));
        }
        for expr in found.statement.expressions().into_iter().flat_map(atoms) {
            all.extend(expr.children().into_iter().map(|side| (side.clone(), 0)));
        }
        if let StmtKind::Loop { head: LoopHead::For { from, to, .. }, .. } = &found.statement.kind {
            all.extend([(from.clone(), 0), (to.clone(), 0)]);
        }
        all.extend(self.counters.iter().filter_map(|counter| Some((found.start(counter)?, 1))));
        for at in in_loop.iter().flat_map(indices) {
            all.push((at.clone(), 1));
            let names = at.descendants().filter(|part| part.as_name().is_some());
            all.extend(names.map(|name| (name.clone(), 1)));
        }
        let is_position = |expr: &Expr| {
            let is_linear = !expr.descendants().any(|part| {
                matches!(part.kind(), ExprKind::Binary(Op::Mul | Op::Div | Op::Mod, ..))
            });
            is_linear
                && !reads(expr)
                && found.terms.is_closed(expr)
                && context.type_of(expr).is("int")
        };
        all.retain(|(expr, _)| is_position(expr));
        all.sort_by_cached_key(|(_, cost)| *cost);
        // A neighbour of one that is there is among the positions anyway.
        let mut landmarks: Vec<(Expr, u32)> = Vec::new();
        for (expr, cost) in all {
            if landmarks.len() == MAX_LANDMARKS {
                break;
            }
            let near = [-1, 0, 1].map(|step| shifted(&expr, step));
            if landmarks.iter().all(|(known, _)| !near.contains(known)) {
                landmarks.push((near[1].clone(), cost));
            }
        }
        landmarks
    }

    fn find_cases(&self, found: &Loop<'_, '_>) -> Vec<Expr> {
        let context = &found.terms.context;
        let mut cases = Vec::new();
        for (variable, ty) in &found.changed {
            if ty.is("bool") {
                cases.extend([variable.clone(), not(variable)]);
            }
            // A negative number stands for "not found yet".
            if let Some(start) =
                found.start(variable).filter(|start| as_int(start).is_some_and(|value| value < 0))
            {
                let is_unset = equal(variable, &start);
                cases.extend([not(&is_unset), is_unset]);
            }
        }
        for test in self.tests.iter().filter(|test| !reads(test)) {
            match test.kind() {
                ExprKind::Binary(Op::Eq | Op::Ne, _, value) if as_int(value).is_some() => {
                    cases.extend([test.clone(), not(test)]);
                }
                ExprKind::Binary(Op::Eq, ..) => cases.push(denied(context, test)),
                _ => cases.push(test.clone()),
            }
        }
        cases.retain(|case| found.terms.is_closed(case) && found.varies(case));
        distinct(cases, MAX_CASES)
    }
}

/// The first `limit` different items.
pub(super) fn distinct<T: Clone + Eq + std::hash::Hash>(items: Vec<T>, limit: usize) -> Vec<T> {
    let mut seen = HashSet::new();
    items.into_iter().filter(|item| seen.insert(item.clone())).take(limit).collect()
}

/// Whether `expr` looks at data, and not only at numbers and lengths.
pub(super) fn reads(expr: &Expr) -> bool {
    expr.descendants().any(|part| {
        matches!(
            part.kind(),
            ExprKind::Index(..)
                | ExprKind::Slice(..)
                | ExprKind::Call(..)
                | ExprKind::Binary(Op::In | Op::NotIn, ..)
        )
    })
}

/// What `expr` indexes with, other than numbers.
pub(super) fn indices(expr: &Expr) -> Vec<Expr> {
    let all = expr.descendants().flat_map(|part| match part.kind() {
        ExprKind::Index(_, at) => at.as_slice(),
        _ => &[],
    });
    distinct(all.filter(|at| as_int(at).is_none()).cloned().collect(), MAX_COUNTERS)
}

/// The parts of a condition that have no connective.
pub(super) fn atoms(condition: &Expr) -> Vec<Expr> {
    match condition.kind() {
        ExprKind::Not(inner) => atoms(inner),
        ExprKind::Binary(op, left, right) if op.is_connective() => {
            [atoms(left), atoms(right)].concat()
        }
        ExprKind::Chain(..) => condition.conjuncts(),
        _ => vec![condition.clone()],
    }
}

/// What a statement branches on, or keeps in a flag.
fn conditions(context: &Context<'_>, statement: &Stmt) -> Vec<Expr> {
    match &statement.kind {
        StmtKind::If { guard, .. } => guard.condition.iter().cloned().collect(),
        StmtKind::Loop { head: LoopHead::While(guard), .. } => guard.iter().cloned().collect(),
        StmtKind::Alternatives(arms) => {
            arms.iter().filter_map(|(guard, _)| guard.condition.clone()).collect()
        }
        StmtKind::Match { subject, arms } => {
            let test = |(pattern, _): &(Pattern, _)| match pattern {
                Pattern::Name(constant) => Some(equal(subject, &Expr::name(&constant.name))),
                Pattern::Constructor(name, _) => Some(field(subject, format!("{name}?"))),
                Pattern::Literal(literal) => Some(equal(subject, literal)),
                Pattern::Either(_) => None,
            };
            arms.iter().filter_map(test).collect()
        }
        _ => {
            let values = assignments(statement).into_iter();
            let flags = values
                .filter(|(target, value)| value.height() > 1 && context.type_of(target).is("bool"));
            flags.map(|(_, value)| value.clone()).collect()
        }
    }
}

/// The value of each variable that the loop declares and never assigns again.
fn definitions(context: &Context<'_>, statements: &[&Stmt]) -> Substitution {
    let is_declaration = |statement: &&&Stmt| matches!(statement.kind, StmtKind::Var { .. });
    let others = statements.iter().filter(|statement| !is_declaration(statement));
    let reassigned: HashSet<Expr> = others.flat_map(|statement| targets(statement)).collect();
    let mut values = Substitution::new();
    for statement in statements.iter().filter(is_declaration) {
        // A method's result is what its postcondition says that it is.
        let promised = promises(context, statement);
        let promised = promised.iter().flat_map(|promise| match promise.kind() {
            ExprKind::Binary(Op::Eq | Op::Iff, left, right) => {
                vec![(left.clone(), right), (right.clone(), left)]
            }
            _ => Vec::new(),
        });
        let declared = targets(statement);
        for (target, value) in assignments(statement).into_iter().chain(promised) {
            let value = value.substitute(&values);
            if let Some(name) = target.as_name()
                && declared.contains(&target)
                && !reassigned.contains(&target)
                && is_within(&value, MAX_TEST_NODES)
            {
                values.insert(name.to_owned(), value);
            }
        }
    }
    values
}

fn counters(found: &Loop<'_, '_>, statements: &[&Stmt]) -> Vec<Expr> {
    let context = &found.terms.context;
    let outermost = found.before.iter().find_map(|step| match step {
        Step::Looping(statement) => Some(*statement),
        _ => None,
    });
    let around = outermost.into_iter().flat_map(Stmt::descendants).take(MAX_STATEMENTS);
    let statements: Vec<&Stmt> = statements.iter().copied().chain(around).collect();
    let mut variables: Vec<Expr> =
        found.changed.iter().map(|(variable, _)| variable.clone()).collect();
    let mut data: HashSet<Expr> = HashSet::new();
    for statement in statements {
        if let StmtKind::Loop { head: LoopHead::For { variable, .. }, .. } = &statement.kind {
            variables.push(Expr::name(&variable.name));
        }
        for (target, value) in assignments(statement) {
            if reads(value) || value.descendants().any(|part| data.contains(part)) {
                data.insert(target.clone());
            }
            variables.push(target);
        }
    }
    variables.retain(|variable| {
        !data.contains(variable)
            && !reads(variable)
            && found.terms.is_closed(variable)
            && context.type_of(variable).is("int")
    });
    distinct(variables, MAX_COUNTERS)
}

fn sequences(found: &Loop<'_, '_>, spoken: &[Expr]) -> Vec<Expr> {
    let context = &found.terms.context;
    let parts = spoken.iter().flat_map(Expr::descendants);
    let names = parts.filter(|part| matches!(part.kind(), ExprKind::Name(_) | ExprKind::Field(..)));
    let mut all = distinct(names.cloned().collect(), MAX_STATEMENTS);
    all.retain(|name| {
        let ty = context.type_of(name);
        ["seq", "array", "array2"].iter().any(|kind| ty.is(kind)) && found.terms.is_closed(name)
    });
    all.truncate(MAX_COUNTERS);
    all
}
