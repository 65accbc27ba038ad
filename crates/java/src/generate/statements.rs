//! Runs statements.

use super::state::{Local, Outcome};
use super::term::Term;
use super::walk::{VOID, Walk};
use crate::ast::{Stmt, Variable};
use crate::expr::{Expr, Kind};
use crate::types::{BOOLEAN, Type};

impl Walk<'_> {
    pub(super) fn block(&mut self, statements: &[Stmt]) {
        let scope = self.state.locals.len();
        for statement in statements {
            self.statement(statement);
        }
        self.state.locals.truncate(scope);
    }

    /// Returns from the frame.
    pub(super) fn exit(&mut self, value: Term) {
        if self.state.is_reachable {
            self.frame.exits.push(Outcome { state: self.state.clone(), value });
        }
        self.state.is_reachable = false;
    }

    fn statement(&mut self, statement: &Stmt) {
        if !self.state.is_reachable {
            return;
        }
        self.nesting += 1;
        match statement {
            Stmt::Local(variable, initial) => self.declare(variable, initial.as_ref()),
            Stmt::Expr(expr) => drop(self.value(expr)),
            Stmt::Block(statements) => self.block(statements),
            Stmt::If(test, then, otherwise) => {
                let test = self.value_as(test, &BOOLEAN);
                self.fork(&test, |walk, holds| {
                    walk.statement(if holds { then } else { otherwise });
                    Term::null()
                });
            }
            Stmt::Return(Some(expr)) => {
                let value = self.value_as(expr, &self.frame.result.clone());
                self.exit(value);
            }
            Stmt::Return(None) => self.exit(self.symbols.unknown(&VOID)),
            Stmt::Throw(thrown) => self.throw(thrown),
            Stmt::Assert(test) => {
                // Assertions may be switched off, so nothing is learnt from one.
                let before = self.state.clone();
                let test = self.value_as(test, &BOOLEAN);
                self.need(&test);
                self.state = before;
            }
            Stmt::Jump => self.state.is_reachable = false,
            Stmt::Each(variable, collection, body) => self.each(variable, collection, body),
            Stmt::Region(first, parts) => {
                if let Some(first) = first {
                    self.value(first);
                }
                self.region(parts);
            }
            Stmt::Unknown => {
                self.forget_heap();
                self.exit(self.symbols.unknown(&self.frame.result));
            }
        }
        self.nesting -= 1;
    }

    fn declare(&mut self, variable: &Variable, initial: Option<&Expr>) {
        let (name, ty) = (variable.name.clone(), self.resolve(&variable.ty));
        // A variable is in scope in its own initialiser.
        let index = self.state.locals.len();
        self.state.locals.push(Local { name, value: self.symbols.unknown(&ty), ty });
        let Some(initial) = initial else { return };
        let value = self.value(initial);
        if variable.ty.name == "var" {
            self.state.locals[index].ty = value.ty.clone();
        }
        let ty = self.state.locals[index].ty.clone();
        self.state.locals[index].value = self.convert(&value, &ty);
    }

    fn throw(&mut self, thrown: &Expr) {
        self.need_not_to_come_here();
        // Making the exception may have effects, which a `catch` would let live on.
        self.forget_conditions();
        self.value(thrown);
        self.state.is_reachable = false;
    }

    fn each(&mut self, variable: &Variable, collection: &Expr, body: &Stmt) {
        let collection = self.value(collection);
        self.need(&collection.term.not_null());
        if !matches!(collection.ty, Type::Array(_)) {
            // An iterator is code that may do anything.
            self.forget_heap();
        }
        let scope = self.state.locals.len();
        self.declare(variable, None);
        self.region(std::slice::from_ref(body));
        self.state.locals.truncate(scope);
    }

    /// A loop, a `switch` or a `try`. Each part is run once, from a state that any number of runs of
    /// any of the parts could have left.
    fn region(&mut self, parts: &[Stmt]) {
        self.forget_assigned_locals(parts);
        let before = self.state.clone();
        let (exits, changes) = (self.frame.exits.len(), self.changes);
        self.state.heap.forget(self.project);
        self.forget_conditions();
        let mut start = self.state.clone();
        for part in parts {
            self.statement(part);
            self.state = start.clone();
            // In a `switch`, a variable is in scope in the cases after its own.
            if let Stmt::Local(variable, _) = part {
                self.declare(variable, None);
                start = self.state.clone();
            }
        }
        self.state = before;
        if self.changes > changes {
            self.forget_heap();
        }
        // A `finally` may still come after a `return`.
        for exit in &mut self.frame.exits[exits..] {
            exit.state.heap = self.state.heap.clone();
        }
        if self.frame.exits.len() > exits {
            self.forget_conditions();
        }
    }

    fn forget_assigned_locals(&mut self, parts: &[Stmt]) {
        let statements = parts.iter().flat_map(Stmt::descendants);
        for expr in statements.filter_map(Stmt::expression).flat_map(Expr::descendants) {
            for local in &mut self.state.locals {
                let is_assigned = match expr.kind {
                    Kind::Assign(_) | Kind::Postfix(_) => {
                        expr.operands[0].as_name() == Some(&local.name)
                    }
                    Kind::Opaque(_) => true,
                    _ => false,
                };
                if is_assigned {
                    local.value = self.symbols.unknown(&local.ty);
                }
            }
        }
    }
}
