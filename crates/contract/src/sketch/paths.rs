//! Runs a body on symbols, to learn what each path through it needs and what it leaves behind.
//!
//! A value is written in terms of the state on entry. Past a loop or a call, a variable stands for
//! itself, and what is said of it is only a guess.

use laurel_eval::result_name;
use laurel_symbolic::make::{as_int, equal, index, int};
use laurel_symbolic::size::bounded;
use laurel_symbolic::tidy::denied;
use laurel_symbolic::unfold::{Call, destructure};
use laurel_syntax::ast::{Block, CallableKind, ClauseKind, Stmt, StmtKind, clauses_of};
use laurel_syntax::{
    Assign, BindingKind, Context, Expr, ExprKind, Op, Pattern, Scope, Type, Variable,
};

use super::member::place;
use super::state::{End, Explorer, Path, UNKNOWN, Write};

const MAX_PATHS: usize = 24;

impl Explorer<'_, '_> {
    pub(super) fn block(&mut self, path: Path, block: &Block) -> Vec<Path> {
        let mut paths = vec![path];
        for statement in &block.statements {
            let step = |path: Path| {
                if path.end.is_some() { vec![path] } else { self.statement(path, statement) }
            };
            paths = paths.into_iter().flat_map(step).take(MAX_PATHS).collect();
        }
        paths
    }

    fn statement(&mut self, mut path: Path, statement: &Stmt) -> Vec<Path> {
        if self.statements_left == 0 {
            return vec![Path { is_guess: true, ..path }];
        }
        self.statements_left -= 1;
        let context =
            Scope::at(self.context.program, self.context.owner, statement.span.start).context;
        if !matches!(statement.kind, StmtKind::Loop { .. }) {
            for expr in statement.expressions() {
                self.need_safe(&path, &context, expr);
            }
        }
        match &statement.kind {
            StmtKind::Block(block) => return self.block(path, block),
            StmtKind::If { guard, then, otherwise } => {
                let condition = guard
                    .condition
                    .as_ref()
                    .map_or(Expr::name(UNKNOWN), |test| self.value(&path, test));
                let other = self.assuming(&path, denied(&context, &condition));
                let own = self.assuming(&path, condition);
                let mut paths = self.block(own, then);
                match otherwise {
                    Some(otherwise) => paths.extend(self.statement(other, otherwise)),
                    None => paths.push(other),
                }
                return paths;
            }
            StmtKind::Alternatives(arms) => {
                let arms =
                    arms.iter().filter_map(|(guard, body)| Some((guard.condition.as_ref()?, body)));
                let take = |(guard, body)| {
                    let inside = self.assuming(&path, self.value(&path, guard));
                    self.block(inside, body)
                };
                return arms.flat_map(take).collect();
            }
            StmtKind::Match { subject, arms } => {
                let subject = self.value(&path, subject);
                let arms = self.arms(&path, &subject, arms);
                return arms
                    .into_iter()
                    .flat_map(|(inside, body)| self.block(inside, body))
                    .collect();
            }
            StmtKind::Loop { .. } => return self.summarise(path, &context, statement),
            StmtKind::Var { patterns, assign, values } => {
                let variables = patterns.iter().flat_map(Pattern::variables);
                let targets: Vec<Expr> =
                    variables.map(|variable| Expr::name(&variable.name)).collect();
                self.assign(&mut path, &context, &targets, *assign, values);
            }
            StmtKind::Assign { targets, assign, values } => {
                self.assign(&mut path, &context, targets, *assign, values)
            }
            StmtKind::Call(call) => {
                self.assign(&mut path, &context, &[], Assign::Value, std::slice::from_ref(call))
            }
            StmtKind::Return(values) => {
                let results = context.program[context.owner]
                    .callable()
                    .into_iter()
                    .flat_map(|callable| &callable.results);
                if !values.is_empty() {
                    let targets: Vec<Expr> =
                        results.map(|result| Expr::name(&result.name)).collect();
                    self.assign(&mut path, &context, &targets, Assign::Value, values);
                }
                path.end = Some(End::Return);
            }
            StmtKind::Break { .. } => path.end = Some(End::Break),
            StmtKind::Continue { .. } => path.end = Some(End::Continue),
            StmtKind::Assert(claim) => self.need(&path, &self.value(&path, claim)),
            _ => {}
        }
        vec![path]
    }

    /// The paths through a function's body, each with `result` set.
    pub(super) fn expression(&mut self, mut path: Path, body: &Expr, result: &str) -> Vec<Path> {
        match body.kind() {
            ExprKind::If(condition, then, otherwise) => {
                self.need_safe(&path, self.context, condition);
                let condition = self.value(&path, condition);
                let branches = [(denied(self.context, &condition), otherwise), (condition, then)];
                let follow = |(condition, body)| {
                    let inside = self.assuming(&path, condition);
                    self.expression(inside, body, result)
                };
                branches.into_iter().rev().flat_map(follow).take(MAX_PATHS).collect()
            }
            ExprKind::Match(subject, arms) => {
                let arms = self.arms(&path, &self.value(&path, subject), arms);
                arms.into_iter()
                    .flat_map(|(inside, body)| self.expression(inside, body, result))
                    .collect()
            }
            ExprKind::Let(patterns, assign, values, rest) => {
                for value in values {
                    self.need_safe(&path, self.context, value);
                }
                let targets: Vec<Expr> = patterns
                    .iter()
                    .flat_map(Pattern::variables)
                    .map(|variable| Expr::name(&variable.name))
                    .collect();
                self.assign(&mut path, self.context, &targets, *assign, values);
                self.expression(path, rest, result)
            }
            ExprKind::Proof(_, rest) => self.expression(path, rest, result),
            _ => {
                self.need_safe(&path, self.context, body);
                self.assign(
                    &mut path,
                    self.context,
                    &[Expr::name(result)],
                    Assign::Value,
                    std::slice::from_ref(body),
                );
                vec![path]
            }
        }
    }

    /// The path into each arm of a `match`.
    fn arms<'b, T>(
        &mut self,
        path: &Path,
        subject: &Expr,
        arms: &'b [(Pattern, T)],
    ) -> Vec<(Path, &'b T)> {
        let (mut rest, mut found) = (path.clone(), Vec::new());
        for (pattern, body) in arms {
            let Some((conditions, bound)) = destructure(self.context, subject, pattern) else {
                continue;
            };
            let mut inside = if conditions.is_empty() { rest.clone() } else { path.clone() };
            inside.conditions.extend(conditions.iter().cloned());
            inside.values.extend(bound);
            if let Some(matches) = Expr::all(conditions) {
                rest.conditions.push(denied(self.context, &matches));
            }
            found.push((inside, body));
        }
        found
    }

    fn assuming(&mut self, path: &Path, condition: Expr) -> Path {
        if !path.ranges.is_empty() {
            self.notes.tests.push((path.ranges.clone(), condition.clone()));
        }
        let mut path = path.clone();
        path.conditions.push(condition);
        path
    }

    fn assign(
        &mut self,
        path: &mut Path,
        context: &Context<'_>,
        targets: &[Expr],
        assign: Assign,
        values: &[Expr],
    ) {
        let call = values
            .first()
            .and_then(|value| Call::of(context, value))
            .filter(|call| call.callable.kind != CallableKind::Function);
        if call.is_some() || assign != Assign::Value || targets.len() != values.len() {
            let condition = if assign == Assign::SuchThat { values.first() } else { None };
            return self.leave_open(path, context, targets, call, condition);
        }
        let before = path.clone();
        for (target, source) in targets.iter().zip(values) {
            let value = bounded(self.value(&before, source));
            match (target.kind(), place(target)) {
                (ExprKind::Index(array, at), _) => {
                    let at = at.iter().map(|index| self.value(&before, index)).collect();
                    path.writes.push(Write { array: self.value(&before, array), at, value });
                }
                (_, Some(name)) => {
                    let results = context.program[context.owner]
                        .callable()
                        .into_iter()
                        .flat_map(|callable| &callable.results);
                    let is_nat =
                        |result: &Variable| result_name(result) == name && result.ty.is("nat");
                    if results.into_iter().any(is_nat) && as_int(&value).is_none() {
                        self.need(&before, &Expr::binary(Op::Le, &int(0), &value));
                    }
                    let value =
                        if self.allocate(path, name, source) { Expr::name(name) } else { value };
                    path.values.insert(name.to_owned(), value);
                }
                _ => {}
            }
        }
    }

    /// Each target stands for itself, with what the callee promises or the `condition` says.
    fn leave_open(
        &mut self,
        path: &mut Path,
        context: &Context<'_>,
        targets: &[Expr],
        call: Option<Call<'_>>,
        condition: Option<&Expr>,
    ) {
        let before = path.clone();
        path.values.extend(
            targets.iter().filter_map(place).map(|name| (name.to_owned(), Expr::name(name))),
        );
        if let Some(condition) = condition {
            self.notes.claims.push(self.value(path, condition));
        }
        let Some(mut call) = call.filter(|call| call.callable.kind == CallableKind::Method) else {
            return;
        };
        path.is_guess = true;
        for argument in call.bindings.values_mut() {
            *argument = self.value(&before, argument);
        }
        call.bindings.extend(
            call.callable
                .results
                .iter()
                .map(|result| result.name.clone())
                .zip(targets.iter().cloned()),
        );
        let promises = clauses_of(&call.callable.clauses, ClauseKind::Ensures);
        self.notes.claims.extend(promises.map(|promise| call.instantiate(context, promise)));
    }

    /// Notes a new array, if `source` makes one.
    fn allocate(&mut self, path: &mut Path, name: &str, source: &Expr) -> bool {
        let ExprKind::As(inner, Type::Named(..)) = source.kind() else { return false };
        let ExprKind::Builtin(word, parts) = inner.kind() else { return false };
        if word != "new[]" {
            return false;
        }
        let lengths: Vec<Expr> =
            parts[0].children().into_iter().map(|length| self.value(path, length)).collect();
        for length in &lengths {
            self.need(path, &Expr::binary(Op::Le, &int(0), length));
        }
        if let ([length], Some(ExprKind::Binding(lambda))) =
            (&lengths[..], parts.get(1).map(Expr::kind))
            && let (BindingKind::Lambda, [variable], [element]) =
                (lambda.kind, &lambda.variables[..], &lambda.terms[..])
        {
            let range = self.range(path, int(0), length.clone());
            let mut inside = path.clone();
            inside.values.insert(variable.name.clone(), range.counter());
            let cell = index(&Expr::name(name), &range.counter());
            self.notes.claims.push(range.all(&equal(&cell, &self.value(&inside, element))));
        }
        path.arrays.push((name.to_owned(), lengths));
        true
    }
}
