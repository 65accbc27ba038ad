//! Changing variables, elements and fields.

use std::rc::Rc;

use laurel_syntax::ast::{Block, Guard, StmtKind};
use laurel_syntax::{Assign, Expr, ExprKind, Pattern, Variable};

use crate::machine::Machine;
use crate::state::{Cell, State, position};
use crate::types::constraints;
use crate::value::{Outcome, Stuck, Value};

/// What an assignment changes. An array or an object is given by its place in the heap.
pub(crate) enum Place<'e> {
    Variable(&'e str),
    Element(usize, usize),
    Field(usize, &'e str),
}

impl Machine<'_> {
    pub(crate) fn declare(
        &mut self,
        state: &mut State,
        patterns: &[Pattern],
        exprs: &[Expr],
    ) -> Outcome<()> {
        let mut values = self.right_sides(state, exprs)?;
        values.resize(patterns.len(), None);
        for (index, (pattern, value)) in patterns.iter().zip(&mut values).enumerate() {
            let Pattern::Name(Variable { name, ty }) = pattern else { continue };
            let written = exprs.get(index).filter(|_| exprs.len() == patterns.len());
            if exprs.is_empty() || written.is_some_and(is_star) {
                *value = self.any_value(state, &Expr::name(name), ty);
            } else if let (Some(value), Some(written)) = (&value, written)
                && self.conform(state, value.clone(), ty, state.owner) == Err(Stuck::IllFormed)
            {
                let needs = constraints(self.program, state.owner, ty, written);
                return self.fault(state, written.span, needs);
            }
        }
        for (pattern, value) in patterns.iter().zip(values) {
            state.declare_unknown(pattern.variables());
            if let Some(value) = value {
                self.bind(state, pattern, &value)?;
            }
        }
        self.fill_new_arrays(state, exprs, |index| match patterns.get(index)? {
            Pattern::Name(variable) => Some(Expr::name(&variable.name)),
            _ => None,
        });
        Ok(())
    }

    pub(crate) fn assign(
        &mut self,
        state: &mut State,
        targets: &[Expr],
        exprs: &[Expr],
    ) -> Outcome<()> {
        let mut values = self.right_sides(state, exprs)?;
        // In `i, a[i] := …`, the index is the one from before the statement.
        let mut places = Vec::new();
        for (index, (target, value)) in targets.iter().zip(&mut values).enumerate() {
            let place = self.place(state, target)?;
            if let Some((ty, owner)) = self.declared_type(state, &place, target) {
                let written = exprs.get(index).filter(|_| exprs.len() == targets.len());
                if written.is_some_and(is_star) {
                    *value = self.any_value(state, target, &ty);
                }
                *value = match (value.take().map(|it| self.conform(state, it, &ty, owner)), written)
                {
                    (Some(Err(Stuck::IllFormed)), Some(written)) => {
                        let needs = constraints(self.program, owner, &ty, written);
                        return self.fault(state, written.span, needs);
                    }
                    (conformed, _) => conformed.transpose()?,
                };
            }
            places.push(place);
        }
        for (place, value) in places.iter().zip(values) {
            put(state, place, value)?;
        }
        self.fill_new_arrays(state, exprs, |index| targets.get(index).cloned());
        Ok(())
    }

    pub(crate) fn assign_such_that(
        &mut self,
        state: &mut State,
        targets: &[Expr],
        condition: &Expr,
    ) -> Outcome<()> {
        let mut variables = Vec::new();
        for target in targets {
            let name = target.as_name().ok_or(Stuck::Unknown)?;
            let declared = self.declared_type(state, &Place::Variable(name), target);
            let ty = declared.map(|(ty, _)| ty).unwrap_or_default();
            variables.push(Variable { name: name.to_owned(), ty });
        }
        for (variable, value) in variables.iter().zip(self.choose(state, &variables, condition)?) {
            self.note_given(Expr::name(&variable.name), &value);
            put(state, &Place::Variable(&variable.name), Some(value))?;
        }
        Ok(())
    }

    /// A `forall` statement that assigns. Every value is worked out before any is stored.
    pub(crate) fn assign_all(
        &mut self,
        state: &mut State,
        guard: &Guard,
        body: &Block,
    ) -> Outcome<()> {
        let (target, value) = match body.statements.first().map(|first| &first.kind) {
            Some(StmtKind::Assign { targets, assign: Assign::Value, values }) => {
                (&targets[0], &values[0])
            }
            Some(StmtKind::Call(_)) | None => return Ok(()),
            _ => return Err(Stuck::Unknown),
        };
        let condition = guard.condition.as_ref().ok_or(Stuck::Unknown)?;
        let mut changes = Vec::new();
        let (_, is_exhaustive) = self.aside(|machine| {
            machine.search(
                state,
                &guard.variables,
                &condition.conjuncts(),
                &mut |machine, state| {
                    if machine.holds(state, condition)? {
                        changes
                            .push((machine.place(state, target)?, machine.evaluate(state, value)?));
                    }
                    Ok(false)
                },
            )
        })?;
        if !is_exhaustive {
            return Err(Stuck::Unknown);
        }
        changes.into_iter().try_for_each(|(place, value)| put(state, &place, Some(value)))
    }

    pub(crate) fn choose(
        &mut self,
        state: &mut State,
        variables: &[Variable],
        condition: &Expr,
    ) -> Outcome<Vec<Value>> {
        let mut choices = self.aside(|machine| machine.solutions(state, variables, condition))?;
        if choices.is_empty() {
            Err(Stuck::Unknown)
        } else {
            Ok(choices.swap_remove(self.random.below(choices.len())))
        }
    }

    pub(crate) fn place<'e>(&mut self, state: &mut State, target: &'e Expr) -> Outcome<Place<'e>> {
        self.charge(1 + 2 * state.lookup_work());
        let place = match target.kind() {
            ExprKind::Name(name) if state.variable(name).is_some() => Ok(Place::Variable(name)),
            ExprKind::Name(name) => {
                self.address(state, &Expr::name("this")).map(|this| Place::Field(this, name))
            }
            ExprKind::Field(object, name) => {
                self.address(state, object).map(|object| Place::Field(object, name))
            }
            ExprKind::Index(array, indices) => self.element(state, array, indices),
            _ => Err(Stuck::Unknown),
        };
        self.observe(state, target, place.as_ref().err().copied());
        place
    }

    fn element<'e>(&mut self, state: &mut State, array: &Expr, at: &[Expr]) -> Outcome<Place<'e>> {
        let (address, at) = (self.address(state, array)?, self.all(state, at)?);
        let position = match state.heap.get(address) {
            Some(Cell::Array(elements)) => position(&[elements.len()], &at)?,
            Some(Cell::Grid(lengths, _)) => position(lengths, &at)?,
            _ => return Err(Stuck::Unknown),
        };
        Ok(Place::Element(address, position))
    }

    fn address(&mut self, state: &mut State, object: &Expr) -> Outcome<usize> {
        match self.evaluate(state, object)? {
            Value::Reference(address) => Ok(address),
            Value::Null => Err(Stuck::IllFormed),
            _ => Err(Stuck::Unknown),
        }
    }
}

pub(crate) fn put(state: &mut State, place: &Place<'_>, value: Option<Value>) -> Outcome<()> {
    match *place {
        Place::Variable(name) => *state.variable(name).ok_or(Stuck::Unknown)? = value,
        Place::Element(address, at) => match Rc::make_mut(&mut state.heap).get_mut(address) {
            Some(Cell::Array(elements) | Cell::Grid(_, elements)) => elements[at] = value,
            _ => return Err(Stuck::Unknown),
        },
        Place::Field(address, name) => {
            let cell = Rc::make_mut(&mut state.heap).get_mut(address);
            let Some(Cell::Object(_, fields)) = cell else { return Err(Stuck::Unknown) };
            fields.insert(name.to_owned(), value.ok_or(Stuck::Unknown)?);
        }
    }
    Ok(())
}

fn is_star(expr: &Expr) -> bool {
    matches!(expr.kind(), ExprKind::Other(parts) if parts.is_empty())
}
