//! What can be seen, and what has happened, at a point inside a member.

use crate::ast::{Block, ClauseKind, Guard, LoopHead, Stmt, StmtKind, clauses_of};
use crate::{Assign, Context, DeclId, Expr, ExprKind, Pattern, Program, Type};

#[derive(Clone, Debug)]
pub struct Scope<'p> {
    pub context: Context<'p>,
    /// What was passed on the way here, in order. Later assignments may have made any of it untrue.
    pub path: Vec<Step<'p>>,
}

#[derive(Clone, Debug)]
pub enum Step<'p> {
    /// A precondition, an invariant, or the condition of the branch taken.
    Assumed(Expr),
    /// The `case` taken, or a `var` in an expression.
    Matched(Expr, &'p Pattern),
    /// A loop that holds this point, and has made some number of passes.
    Looping(&'p Stmt),
    /// A statement that lies wholly before this point.
    Passed(&'p Stmt),
}

impl<'p> Scope<'p> {
    /// The scope of text inserted at `offset` into `member`.
    pub fn at(program: &'p Program, member: DeclId, offset: usize) -> Self {
        let mut scope = Self { context: Context::new(program, member), path: Vec::new() };
        let Some(callable) = program[member].callable() else { return scope };
        let earlier = clauses_of(&callable.clauses, ClauseKind::Requires)
            .filter(|expr| expr.span.end <= offset);
        scope.path.extend(earlier.cloned().map(Step::Assumed));
        if let Some(body) = callable.body.as_ref().filter(|body| holds(body, offset)) {
            scope.block(body, offset);
        } else if let Some(expr) = callable.expressions().find(|expr| expr.span.contains(offset)) {
            // A function's named result cannot be used in its body.
            let in_body = callable.value.as_ref().is_some_and(|value| value.span.contains(offset));
            if in_body {
                scope.context.variables.retain(|variable| {
                    callable.results.iter().all(|result| result.name != variable.name)
                });
            }
            scope.expression(expr, offset);
        }
        scope
    }

    fn block(&mut self, block: &'p Block, offset: usize) {
        for statement in
            block.statements.iter().take_while(|statement| statement.span.start < offset)
        {
            let open_case = statement.blocks().last().is_some_and(|last| holds(last, offset));
            if offset < statement.span.end || open_case {
                return self.statement(statement, offset);
            }
            if let StmtKind::Var { patterns, assign, values } = &statement.kind {
                self.context.declare_assigned(patterns, *assign, values);
            }
            self.path.push(Step::Passed(statement));
        }
    }

    fn statement(&mut self, statement: &'p Stmt, offset: usize) {
        match &statement.kind {
            StmtKind::If { guard, then, .. } if holds(then, offset) => self.guard(guard),
            StmtKind::If { guard, otherwise: Some(otherwise), .. }
                if otherwise.span.contains(offset) =>
            {
                if let Some(condition) = &guard.condition
                    && guard.variables.is_empty()
                {
                    self.path.push(Step::Assumed(ExprKind::Not(condition.clone()).into()));
                }
                return self.statement(otherwise, offset);
            }
            StmtKind::Match { subject, arms } => {
                for (pattern, body) in arms {
                    if holds(body, offset) {
                        self.matched(subject, pattern);
                    }
                }
            }
            StmtKind::Alternatives(arms) => {
                for (guard, body) in arms {
                    if holds(body, offset) {
                        self.guard(guard);
                    }
                }
            }
            StmtKind::Loop { head, clauses, body } => {
                self.path.push(Step::Looping(statement));
                self.path
                    .extend(clauses_of(clauses, ClauseKind::Invariant).cloned().map(Step::Assumed));
                match head {
                    LoopHead::For { variable, .. } => {
                        self.context.declare(variable, Type::simple("int"))
                    }
                    LoopHead::While(guard)
                        if body.as_ref().is_some_and(|body| holds(body, offset)) =>
                    {
                        self.path.extend(guard.clone().map(Step::Assumed));
                    }
                    LoopHead::While(_) => {}
                }
            }
            StmtKind::Forall { guard, clauses, .. } => {
                let uses =
                    guard.condition.iter().chain(clauses.iter().flat_map(|clause| &clause.exprs));
                self.context.declare_bound(&guard.variables, uses);
                self.path.extend(guard.condition.clone().map(Step::Assumed));
            }
            StmtKind::Calc(lines) => {
                let mut hints = lines.iter().flat_map(|line| &line.hints);
                if let Some(hint) =
                    hints.find(|hint| hint.span.start < offset && offset < hint.span.end)
                {
                    return self.statement(hint, offset);
                }
            }
            _ => {}
        }
        if let Some(block) = statement.blocks().into_iter().find(|block| holds(block, offset)) {
            self.block(block, offset);
        } else if let Some(expr) =
            statement.expressions().into_iter().find(|expr| expr.span.contains(offset))
        {
            self.expression(expr, offset);
        }
    }

    fn guard(&mut self, guard: &Guard) {
        self.context.declare_bound(&guard.variables, guard.condition.iter());
        self.path.extend(guard.condition.clone().map(Step::Assumed));
    }

    fn matched(&mut self, subject: &Expr, pattern: &'p Pattern) {
        self.context.declare_pattern(pattern, &self.context.type_of(subject));
        self.path.push(Step::Matched(subject.clone(), pattern));
    }

    /// Text inserted at the start of an expression stands outside it.
    fn expression(&mut self, expr: &'p Expr, offset: usize) {
        let children = expr.children();
        let inner = children.iter().position(|child| child.span.contains(offset));
        if let ExprKind::Proof(aside, _) = expr.kind()
            && aside.0.span.start < offset
        {
            if offset < aside.0.span.end {
                return self.statement(&aside.0, offset);
            }
            self.path.push(Step::Passed(&aside.0));
        }
        let Some(index) = inner else { return };
        if offset <= expr.span.start {
            return;
        }
        match expr.kind() {
            ExprKind::If(condition, ..) if index == 1 => {
                self.path.push(Step::Assumed(condition.clone()))
            }
            ExprKind::If(condition, ..) if index == 2 => {
                self.path.push(Step::Assumed(ExprKind::Not(condition.clone()).into()));
            }
            ExprKind::Match(subject, arms) if index > 0 => {
                self.matched(subject, &arms[index - 1].0)
            }
            ExprKind::Let(patterns, assign, values, _) if index == values.len() => {
                self.context.declare_assigned(patterns, *assign, values);
                self.path.extend(values.iter().zip(patterns).map(
                    |(value, pattern)| match assign {
                        Assign::Value => Step::Matched(value.clone(), pattern),
                        _ => Step::Assumed(value.clone()),
                    },
                ));
            }
            ExprKind::Binding(binding) => {
                self.context = self.context.inside(binding);
                if let Some(range) = &binding.range
                    && range.span.end <= offset
                {
                    self.path.push(Step::Assumed(range.clone()));
                }
            }
            _ => {}
        }
        self.expression(children[index], offset);
    }
}

/// Whether a statement inserted at `offset` would belong to the block.
fn holds(block: &Block, offset: usize) -> bool {
    block.span.start < offset
        && (offset < block.span.end || (!block.braced && offset == block.span.end))
}
