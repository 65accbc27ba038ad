//! Runs statements. `None` for a state means that no run goes on from there.

use super::Walk;
use super::state::{State, Value};
use crate::ast::Stmt;
use crate::expr::{Expr, Kind};

impl Walk<'_, '_> {
    pub(super) fn block(&mut self, state: State, statements: &[Stmt]) -> Option<State> {
        let scope = self.checker.variables.len();
        let end = statements.iter().try_fold(state, |state, it| self.statement(state, it));
        self.checker.variables.truncate(scope);
        end
    }

    fn statement(&mut self, mut state: State, statement: &Stmt) -> Option<State> {
        let value = statement.expression().map_or(Value::UNKNOWN, |it| self.value(&mut state, it));
        match statement {
            Stmt::Local(variable, initial) => {
                self.checker.declare(variable);
                let value = initial
                    .as_ref()
                    .map(|it| self.converted(value, it, &Expr::name(&variable.name)));
                state.locals.insert(variable.name.clone(), value.unwrap_or(Value::UNKNOWN));
            }
            Stmt::Expr(_) => {}
            Stmt::Block(statements) => return self.block(state, statements),
            Stmt::If(_, then, otherwise) => return self.branches(state, &value, [then, otherwise]),
            Stmt::Return(_) => {
                self.found.exits.push((state, value));
                return None;
            }
            Stmt::Throw => {
                // The last test on the way here is the guard.
                let guard = state.conditions.pop();
                self.need(&state, guard.map(|it| it.negated()));
                return None;
            }
            Stmt::Jump => return None,
            Stmt::Each(variable, _, body) => {
                self.dereference(&state, &value);
                self.checker.declare(variable);
                state.locals.insert(variable.name.clone(), Value::UNKNOWN);
                self.tangle(&mut state, std::slice::from_ref(body));
                self.checker.variables.pop();
            }
            Stmt::Tangle(_, parts) => self.tangle(&mut state, parts),
            Stmt::Unknown => {
                self.found.writes += 1;
                state.forget_heap();
                self.found.exits.push((state, Value::UNKNOWN));
                return None;
            }
        }
        Some(state)
    }

    fn branches(&mut self, state: State, test: &Value, branches: [&Stmt; 2]) -> Option<State> {
        let exits = self.found.exits.len();
        let then = self.statement(state.assuming(test, true), branches[0]);
        let otherwise = self.statement(state.assuming(test, false), branches[1]);
        let has_returned = self.found.exits.len() > exits;
        let mut end = match (then, otherwise) {
            (Some(then), Some(otherwise)) => {
                let joined = state.joined(test, &then, &otherwise);
                return Some(State { is_exact: joined.is_exact && !has_returned, ..joined });
            }
            (then, otherwise) => then.or(otherwise)?,
        };
        if !has_returned {
            // The other branch throws, so there is no other way to end normally.
            (end.conditions, end.is_exact) = (state.conditions, state.is_exact);
        }
        Some(end)
    }

    /// Each part is run once, from a state that any number of rounds could have left.
    fn tangle(&mut self, state: &mut State, parts: &[Stmt]) {
        let statements = parts.iter().flat_map(Stmt::descendants);
        for part in statements.filter_map(Stmt::expression).flat_map(Expr::descendants) {
            let target = part
                .operands
                .first()
                .and_then(Expr::as_name)
                .filter(|_| matches!(part.kind, Kind::Assign(_)));
            if let Some(value) = target.and_then(|name| state.locals.get_mut(name)) {
                *value = Value::UNKNOWN;
            }
        }
        let (exits, writes, scope) =
            (self.found.exits.len(), self.found.writes, self.checker.variables.len());
        let mut inner = State { is_exact: false, ..state.clone() };
        inner.forget_heap();
        for part in parts {
            self.statement(inner.clone(), part);
            if let Stmt::Local(variable, _) = part {
                inner.locals.insert(variable.name.clone(), Value::UNKNOWN);
            }
        }
        self.checker.variables.truncate(scope);
        // A `finally` may still come after a `return`.
        self.found.exits[exits..].iter_mut().for_each(|(exit, _)| exit.forget_heap());
        state.is_exact &= self.found.exits.len() == exits;
        if self.found.writes > writes {
            state.forget_heap();
        }
    }
}
