//! Quantifiers, comprehensions and such-that, by trying the values that their ranges allow.

use laurel_syntax::{Binding, BindingKind, Collection, Expr, ExprKind, Op, Type, Variable};

use crate::machine::Machine;
use crate::state::State;
use crate::value::{Outcome, Stuck, Value};

/// What is tried for an integer on a side where nothing bounds it.
const UNBOUNDED: (i128, i128) = (-8, 16);
const MAX_RANGE: i128 = 64;

impl Machine<'_> {
    pub(crate) fn quantify(&mut self, state: &mut State, binding: &Binding) -> Outcome<Value> {
        let mut conditions: Vec<Expr> = binding.range.iter().flat_map(Expr::conjuncts).collect();
        let body = binding.terms.first();
        match (binding.kind, body.map(Expr::kind)) {
            (BindingKind::Forall, Some(ExprKind::Binary(Op::Implies, premise, _))) => {
                conditions.extend(premise.conjuncts())
            }
            (BindingKind::Exists, _) => {
                conditions.extend(body.into_iter().flat_map(Expr::conjuncts))
            }
            (BindingKind::Comprehension(Collection::ISet | Collection::IMap), _) => {
                return Err(Stuck::Unknown);
            }
            _ => {}
        }
        let mut results = Vec::new();
        let settling = Value::Bool(binding.kind == BindingKind::Exists);
        let (settled, exhaustive) =
            self.search(state, &binding.variables, &conditions, &mut |machine, state| {
                if let Some(range) = &binding.range
                    && !machine.holds(state, range)?
                {
                    return Ok(false);
                }
                let BindingKind::Comprehension(collection) = binding.kind else {
                    return Ok(machine.all(state, &binding.terms)?.first() == Some(&settling));
                };
                if binding.terms.len() < 1 + usize::from(collection == Collection::Map) {
                    results.push(machine.evaluate(state, &Expr::name(&binding.variables[0].name))?);
                }
                results.extend(machine.all(state, &binding.terms)?);
                Ok(false)
            })?;
        match binding.kind {
            BindingKind::Comprehension(collection) if exhaustive => {
                Ok(Value::collect(collection, results))
            }
            // A `forall` that survives the small values probably holds, but a witness may well be large.
            BindingKind::Forall => Ok(Value::Bool(!settled)),
            BindingKind::Exists if settled || exhaustive => Ok(Value::Bool(settled)),
            _ => Err(Stuck::Unknown),
        }
    }

    /// Calls `visit` with the variables set in every way that `conditions` might allow, until it
    /// returns true. Tells whether it did, and whether no way was left out.
    pub(crate) fn search(
        &mut self,
        state: &mut State,
        variables: &[Variable],
        conditions: &[Expr],
        visit: &mut dyn FnMut(&mut Self, &mut State) -> Outcome<bool>,
    ) -> Outcome<(bool, bool)> {
        let Some((variable, rest)) = variables.split_first() else {
            return Ok((visit(self, state)?, true));
        };
        self.charge(variables.len() + 2 * conditions.len());
        let (values, mut exhaustive) = state.scoped(|state| {
            state.declare_unknown(variables);
            self.domain(state, variable, conditions)
        })?;
        for value in values {
            let (found, complete) = state.scoped(|state| {
                state.set(&variable.name, value);
                self.step(|machine| machine.search(state, rest, conditions, visit))
            })?;
            exhaustive &= complete;
            if found {
                return Ok((true, exhaustive));
            }
        }
        Ok((false, exhaustive))
    }

    fn domain(
        &mut self,
        state: &mut State,
        variable: &Variable,
        conditions: &[Expr],
    ) -> Outcome<(Vec<Value>, bool)> {
        let (mut low, mut high) = (variable.ty.is("nat").then_some(0), None);
        let is_variable = |expr: &Expr| expr.as_name() == Some(&variable.name);
        for condition in conditions {
            let ExprKind::Binary(op, left, right) = condition.kind() else { continue };
            let other = if is_variable(left) { right } else { left };
            if is_variable(left) == is_variable(right) {
                continue;
            }
            let Ok(value) = self.evaluate(state, other) else { continue };
            match (op, is_variable(left), &value) {
                (Op::In, true, _) => return Ok((value.members()?, true)),
                (Op::Eq, ..) => return Ok((vec![value], true)),
                (Op::Le | Op::Lt, true, Value::Int(bound))
                | (Op::Ge | Op::Gt, false, Value::Int(bound)) => high = Some(*bound),
                (Op::Le | Op::Lt, false, Value::Int(bound))
                | (Op::Ge | Op::Gt, true, Value::Int(bound)) => low = Some(*bound),
                _ => {}
            }
        }
        if variable.ty.is("bool") {
            return Ok((vec![Value::Bool(false), Value::Bool(true)], true));
        }
        let is_integer =
            variable.ty == Type::Unknown || variable.ty.is("int") || variable.ty.is("nat");
        let (from, to) = (low.unwrap_or(UNBOUNDED.0), high.unwrap_or(UNBOUNDED.1));
        if !is_integer || to.saturating_sub(from) > MAX_RANGE {
            return Err(Stuck::Unknown);
        }
        Ok(((from..=to).map(Value::Int).collect(), low.is_some() && high.is_some()))
    }
}
