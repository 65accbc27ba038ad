//! The local variables of a declaration, and where each is in scope.

use std::collections::HashMap;

use crate::ast::{Block, Callable, CallableKind, ClauseKind, Guard, LoopHead, Stmt, StmtKind};
use crate::{DeclId, Expr, ExprKind, Pattern, Program, Span, Type, Variable};

pub(crate) struct Locals<'p> {
    by_name: HashMap<&'p str, Local<'p>>,
}

#[derive(Default)]
struct Local<'p> {
    /// How many times the name is bound, by the declaration and by those that it refines.
    bindings: usize,
    /// Where it is certainly in scope. The tree leaves out a few places that can bind a name, such
    /// as default values, so it may be in scope elsewhere too.
    scopes: Vec<Span>,
    ty: Option<&'p Type>,
}

/// Whether a name at some place is a local variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum IsLocal {
    No,
    Perhaps,
    Yes,
}

impl<'p> Locals<'p> {
    pub(crate) fn of(program: &'p Program, id: DeclId) -> Self {
        let mut locals = Self { by_name: HashMap::new() };
        for owner in [id].into_iter().chain(program.refined(id)) {
            locals.count_bindings(program, owner, owner == id);
        }
        if let Some(callable) = program[id].callable() {
            locals.enter_callable(callable, program[id].item.span);
        }
        locals
    }

    pub(crate) fn is_local(&self, name: &str, offset: usize) -> IsLocal {
        match self.by_name.get(name) {
            None => IsLocal::No,
            Some(local) if local.scopes.iter().any(|scope| scope.contains(offset)) => IsLocal::Yes,
            Some(_) => IsLocal::Perhaps,
        }
    }

    /// The type that a variable is declared with, if no other variable has its name.
    pub(crate) fn declared_type(&self, name: &str) -> Option<&'p Type> {
        self.by_name.get(name).filter(|local| local.bindings == 1)?.ty
    }

    fn count_bindings(&mut self, program: &'p Program, owner: DeclId, is_own_text: bool) {
        let decl = &program[owner];
        let binders = &program.files()[decl.file].binders;
        let first = binders.partition_point(|binder| binder.start < decl.own_span.start);
        for &binder in binders[first..].iter().take_while(|binder| decl.own_span.covers(**binder)) {
            let local = self.by_name.entry(&program.text(owner)[binder]).or_default();
            local.bindings += 1;
            if is_own_text {
                local.scopes.push(binder);
            }
        }
        // A type parameter hides a module or a type of its name, much as a variable does.
        for name in
            decl.item.type_parameters.iter().chain(&program[decl.parent].item.type_parameters)
        {
            self.by_name.entry(name).or_default().bindings += 1;
        }
    }

    fn enter_callable(&mut self, callable: &'p Callable, whole: Span) {
        self.bind(&callable.parameters, whole);
        // A result is not in scope in a precondition, nor in a function's body.
        for clause in callable.clauses.iter().filter(|clause| clause.kind == ClauseKind::Ensures) {
            self.bind(&callable.results, clause.span);
        }
        if let Some(body) = &callable.body {
            if callable.kind != CallableKind::Function {
                self.bind(&callable.results, body.span);
            }
            self.enter_block(body);
        }
        for expr in callable.expressions() {
            self.enter_expression(expr);
        }
        for statement in callable.statements() {
            self.enter_statement(statement);
        }
    }

    /// A variable is in scope from the end of its declaration to the end of its block.
    fn enter_block(&mut self, block: &'p Block) {
        for statement in &block.statements {
            let StmtKind::Var { patterns, values, .. } = &statement.kind else { continue };
            let rest = Span::new(statement.span.end, block.span.end.max(statement.span.end));
            self.bind(patterns.iter().flat_map(Pattern::variables), rest);
            if let ([Pattern::Name(variable)], [value]) = (&patterns[..], &values[..])
                && let (Type::Unknown, ExprKind::As(_, ty)) = (&variable.ty, value.kind())
                && matches!(statement.kind, StmtKind::Var { assign: crate::Assign::Value, .. })
            {
                self.by_name.entry(&variable.name).or_default().ty = Some(ty);
            }
        }
    }

    fn enter_statement(&mut self, statement: &'p Stmt) {
        match &statement.kind {
            StmtKind::If { guard, then, .. } => self.enter_guard(guard, then),
            StmtKind::Alternatives(arms) => {
                for (guard, block) in arms {
                    self.enter_guard(guard, block);
                }
            }
            StmtKind::Match { arms, .. } => {
                for (pattern, block) in arms {
                    self.bind(pattern.variables(), block.span);
                }
            }
            StmtKind::Loop { head: LoopHead::For { variable, .. }, body: Some(body), .. } => {
                self.bind([variable], body.span);
            }
            StmtKind::Forall { guard, body: Some(body), .. } => {
                self.bind(&guard.variables, body.span)
            }
            _ => {}
        }
        for block in statement.blocks() {
            self.enter_block(block);
        }
        for expr in statement.expressions() {
            self.enter_expression(expr);
        }
    }

    fn enter_guard(&mut self, guard: &'p Guard, block: &Block) {
        self.bind(&guard.variables, block.span);
        if let Some(condition) = &guard.condition {
            self.bind(&guard.variables, condition.span);
        }
    }

    /// The range of a quantifier is left out, since in `x <- s` the variable is not yet in scope.
    fn enter_expression(&mut self, outermost: &'p Expr) {
        for expr in outermost.descendants() {
            match expr.kind() {
                ExprKind::Binding(binding) => {
                    for term in &binding.terms {
                        self.bind(&binding.variables, term.span);
                    }
                }
                ExprKind::Match(_, arms) => {
                    for (pattern, value) in arms {
                        self.bind(pattern.variables(), value.span);
                    }
                }
                ExprKind::Let(patterns, _, _, body) => {
                    self.bind(patterns.iter().flat_map(Pattern::variables), body.span);
                }
                _ => {}
            }
        }
    }

    fn bind(&mut self, variables: impl IntoIterator<Item = &'p Variable>, scope: Span) {
        for variable in variables {
            let local = self.by_name.entry(&variable.name).or_default();
            local.scopes.push(scope);
            local.ty = Some(&variable.ty);
        }
    }
}
