//! Statements, on concrete values.

use super::{Frame, Outcome, Stop, Ty, Value};
use crate::ast::Variable;
use crate::code::{Arm, Form, Labels, Statement};
use crate::expr::Expr;

/// How a statement ends.
enum End {
    Onward,
    Break(Option<String>),
    Continue(Option<String>),
    Return(Value),
}

impl End {
    /// How a loop with this label ends if a pass ends so. `None` if it goes on.
    fn of_loop(self, label: Option<&String>) -> Option<Self> {
        match self {
            Self::Onward | Self::Continue(None) => None,
            Self::Continue(own) if own.as_ref() == label => None,
            Self::Break(None) => Some(Self::Onward),
            other => Some(other),
        }
    }
}

impl Frame<'_> {
    pub(super) fn body(&mut self) -> Outcome<Value> {
        let method = self.project.method(self.id);
        let ty = method.result.as_ref().and_then(Ty::of);
        match self.statements(method.code.as_ref().ok_or(Stop::Unknown)?)? {
            End::Return(value) => Ok(value.held_as(ty.unwrap_or(Ty::Long))),
            _ => Ok(Value::Nothing),
        }
    }

    fn statements(&mut self, all: &[Statement]) -> Outcome<End> {
        for statement in all {
            match self.statement(statement, None)? {
                End::Onward => {}
                other => return Ok(other),
            }
        }
        Ok(End::Onward)
    }

    fn declare(&mut self, variable: &Variable, value: Value) -> Outcome<()> {
        let ty = if variable.ty.name == "var" { Some(value.ty()) } else { Ty::of(&variable.ty) };
        self.variables.push((variable.name.clone(), value.held_as(ty.ok_or(Stop::Unknown)?)));
        Ok(())
    }

    fn statement(&mut self, statement: &Statement, label: Option<&String>) -> Outcome<End> {
        self.step()?;
        let in_scope = self.variables.len();
        let end = match &statement.form {
            Form::Local(variable, value) => {
                // One that has no value yet holds a number, so that it has its type.
                let value =
                    value.as_ref().map_or(Ok(Value::Integer(0, Ty::Int)), |own| self.value(own))?;
                return self.declare(variable, value).map(|()| End::Onward);
            }
            Form::Empty => End::Onward,
            Form::Expr(expr) => self.value(expr).map(|_| End::Onward)?,
            Form::Block(all) => self.statements(all)?,
            Form::If(test, then, otherwise) => {
                let branch = if self.condition(test)? { Some(then) } else { otherwise.as_ref() };
                branch.map_or(Ok(End::Onward), |branch| self.statement(branch, None))?
            }
            Form::While(test, body) => self.repeat(Some(test), body, &[], label)?,
            Form::Do(body, test) => match self.statement(body, None)?.of_loop(label) {
                Some(end) => end,
                None => self.repeat(Some(test), body, &[], label)?,
            },
            Form::For { start, test, steps, body } => {
                self.statements(start)?;
                self.repeat(test.as_ref(), body, steps, label)?
            }
            Form::Each(variable, array, body) => self.each(variable, array, body, label)?,
            Form::Switch(subject, arms) => self.switch(subject, arms)?,
            Form::Labelled(own, inner) => match self.statement(inner, Some(own))? {
                End::Break(Some(target)) if target == *own => End::Onward,
                other => other,
            },
            Form::Return(value) => {
                End::Return(value.as_ref().map_or(Ok(Value::Nothing), |own| self.value(own))?)
            }
            Form::Break(label) => End::Break(label.clone()),
            Form::Continue(label) => End::Continue(label.clone()),
            Form::Assert(test, _) if self.condition(test)? => End::Onward,
            Form::Assert(..) | Form::Throw(_) => return Err(Stop::Fault),
            _ => return Err(Stop::Unknown),
        };
        self.variables.truncate(in_scope);
        Ok(end)
    }

    fn repeat(
        &mut self,
        test: Option<&Expr>,
        body: &Statement,
        steps: &[Expr],
        label: Option<&String>,
    ) -> Outcome<End> {
        while test.map_or(Ok(true), |test| self.condition(test))? {
            if let Some(end) = self.statement(body, None)?.of_loop(label) {
                return Ok(end);
            }
            self.values(steps)?;
        }
        Ok(End::Onward)
    }

    fn each(
        &mut self,
        variable: &Variable,
        array: &Expr,
        body: &Statement,
        label: Option<&String>,
    ) -> Outcome<End> {
        let Value::Array(_, elements) = self.value(array)? else { return Err(Stop::Unknown) };
        let length = elements.borrow().len();
        for position in 0..length {
            let element = elements.borrow()[position].clone();
            self.declare(variable, element)?;
            if let Some(end) = self.statement(body, None)?.of_loop(label) {
                return Ok(end);
            }
            self.variables.pop();
        }
        Ok(End::Onward)
    }

    fn switch(&mut self, subject: &Expr, arms: &[Arm]) -> Outcome<End> {
        let subject = self.value(subject)?;
        let mut first = arms.iter().position(|arm| matches!(arm.labels, Labels::Default));
        for (position, arm) in arms.iter().enumerate() {
            match &arm.labels {
                Labels::Values(all)
                    if self.values(all)?.iter().any(|own| own.is_same(&subject)) =>
                {
                    first = Some(position);
                }
                Labels::Values(_) | Labels::Default => {}
                Labels::Pattern | Labels::Unread => return Err(Stop::Unknown),
            }
        }
        for arm in &arms[first.unwrap_or(arms.len())..] {
            match self.statements(&arm.body)? {
                End::Onward if !arm.has_arrow => {}
                End::Onward | End::Break(None) => break,
                other => return Ok(other),
            }
        }
        Ok(End::Onward)
    }
}
