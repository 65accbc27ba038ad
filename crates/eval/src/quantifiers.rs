//! Quantifiers, comprehensions and such-that, by trying the values that their ranges allow.

use std::collections::BTreeSet;

use laurel_syntax::{Binding, BindingKind, Collection, DeclId, Expr, ExprKind, Op, Type, Variable};

use crate::machine::Machine;
use crate::state::State;
use crate::value::{Outcome, Stuck, Value};

/// What is tried for an integer on a side where nothing bounds it.
const UNBOUNDED: (i128, i128) = (-8, 16);
const MAX_RANGE: i128 = 128;
const MAX_CHAIN: usize = 3;
/// How many values are made up for a variable of a datatype that has too many to try.
const SAMPLES: u64 = 16;

impl Machine<'_> {
    pub(crate) fn quantify(&mut self, state: &mut State, binding: &Binding) -> Outcome<Value> {
        if let BindingKind::Comprehension(Collection::ISet | Collection::IMap) = binding.kind {
            return Err(Stuck::Unknown);
        }
        let conditions = conditions(binding);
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

    /// Values of `variables` that make `condition` true.
    pub(crate) fn solutions(
        &mut self,
        state: &mut State,
        variables: &[Variable],
        condition: &Expr,
    ) -> Outcome<Vec<Vec<Value>>> {
        let names: Vec<Expr> =
            variables.iter().map(|variable| Expr::name(&variable.name)).collect();
        let mut found = Vec::new();
        self.search(state, variables, &condition.conjuncts(), &mut |machine, state| {
            if machine.holds(state, condition)? {
                found.push(machine.all(state, &names)?);
            }
            Ok(false)
        })?;
        Ok(found)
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

    /// The values to try for `variable`, and whether they are all that it can have.
    fn domain(
        &mut self,
        state: &mut State,
        variable: &Variable,
        conditions: &[Expr],
    ) -> Outcome<(Vec<Value>, bool)> {
        let is_variable = |expr: &Expr| expr.as_name() == Some(&variable.name);
        for condition in conditions {
            let ExprKind::Binary(op @ (Op::In | Op::Eq), left, right) = condition.kind() else {
                continue;
            };
            if is_variable(left) == is_variable(right) {
                continue;
            }
            let other = if is_variable(left) { right } else { left };
            match (op, self.evaluate(state, other)) {
                (Op::In, Ok(value)) if is_variable(left) => return Ok((value.members()?, true)),
                (Op::Eq, Ok(value)) => return Ok((vec![value], true)),
                _ => {}
            }
        }
        if variable.ty.is("bool") {
            return Ok((vec![Value::Bool(false), Value::Bool(true)], true));
        }
        let low = self.bound(state, &variable.name, conditions, Side::Low, MAX_CHAIN);
        let low = if variable.ty.is("nat") { low.max(Some(0)) } else { low };
        let high = self.bound(state, &variable.name, conditions, Side::High, MAX_CHAIN);
        if low.is_none() && high.is_none() {
            let named = self.named_members(state, variable, conditions);
            if named.iter().any(|value| value.as_int().is_err()) {
                return Ok((named, false));
            }
            if self.is_strict
                && let Some(domain) = self.datatype_domain(state, variable, conditions)
            {
                return Ok(domain);
            }
        }
        let is_integer =
            variable.ty == Type::Unknown || variable.ty.is("int") || variable.ty.is("nat");
        let (from, to) = (low.unwrap_or(UNBOUNDED.0), high.unwrap_or(UNBOUNDED.1));
        if !is_integer || to.saturating_sub(from) > MAX_RANGE {
            return Err(Stuck::Unknown);
        }
        Ok(((from..=to).map(Value::Int).collect(), low.is_some() && high.is_some()))
    }

    /// For a variable of a datatype: each constructor that has no fields, and some other values.
    fn datatype_domain(
        &mut self,
        state: &mut State,
        variable: &Variable,
        conditions: &[Expr],
    ) -> Option<(Vec<Value>, bool)> {
        let (ty, owner) = match &variable.ty {
            Type::Unknown => self.type_as_argument(state, &variable.name, conditions)?,
            written => (written.clone(), state.owner),
        };
        let Type::Named(name, _) = &ty else { return None };
        let id = self.program.lookup_type(owner, name)?;
        let constructors = self.program[id].constructors();
        let plain = (0..constructors.len()).filter(|index| constructors[*index].fields.is_empty());
        let mut values: BTreeSet<Value> =
            plain.map(|index| Value::Data(id, index, Vec::new().into())).collect();
        let is_exhaustive = values.len() == constructors.len();
        for key in (0..SAMPLES).filter(|_| !is_exhaustive) {
            values.extend(self.aside(|machine| machine.arbitrary_result(state, key, &ty, owner)));
        }
        (!constructors.is_empty()).then(|| (values.into_iter().collect(), is_exhaustive))
    }

    /// The type of a parameter for which `conditions` give the variable, and where that is written.
    fn type_as_argument(
        &mut self,
        state: &mut State,
        name: &str,
        conditions: &[Expr],
    ) -> Option<(Type, DeclId)> {
        conditions.iter().flat_map(Expr::descendants).find_map(|part| {
            self.charge(1);
            let ExprKind::Call(callee, arguments) = part.kind() else { return None };
            let position = arguments.iter().position(|it| it.as_name() == Some(name))?;
            let id = self.path(state, callee)?.decl()?;
            Some((self.program[id].callable()?.parameters.get(position)?.ty.clone(), id))
        })
    }

    /// The least or the greatest value that `conditions` leave to a variable. In `0 <= i < j < n`,
    /// `i` is bounded by way of `j`, and up to `links` such variables are gone through.
    fn bound(
        &mut self,
        state: &mut State,
        name: &str,
        conditions: &[Expr],
        side: Side,
        links: usize,
    ) -> Option<i128> {
        let mut bounds = Vec::new();
        for condition in conditions {
            self.charge(1);
            let (below, above, gap) = match condition.kind() {
                ExprKind::Binary(op @ (Op::Le | Op::Lt), below, above)
                | ExprKind::Binary(op @ (Op::Ge | Op::Gt), above, below) => {
                    (below, above, i128::from(matches!(op, Op::Lt | Op::Gt)))
                }
                _ => continue,
            };
            let (own, other, gap) =
                if side == Side::High { (below, above, -gap) } else { (above, below, gap) };
            let Some(offset) = self.offset_from(state, own, name) else { continue };
            let limit = match (self.evaluate(state, other), other.as_name()) {
                (Ok(value), _) => value.as_int().ok(),
                (_, Some(next)) if links > 0 => {
                    self.bound(state, next, conditions, side, links - 1)
                }
                _ => None,
            };
            bounds.extend(limit.and_then(|limit| limit.checked_add(gap)?.checked_sub(offset)));
        }
        if side == Side::High { bounds.into_iter().min() } else { bounds.into_iter().max() }
    }

    /// By how much `expr` exceeds the variable, if it is such as `k`, `k + 1` or `k - first`.
    fn offset_from(&mut self, state: &mut State, expr: &Expr, name: &str) -> Option<i128> {
        let is_variable = |part: &Expr| part.as_name() == Some(name);
        let (amount, sign) = match expr.kind() {
            _ if self.is_exhausted() => return None,
            _ if is_variable(expr) => return Some(0),
            ExprKind::Binary(Op::Add, left, amount) if is_variable(left) => (amount, 1),
            ExprKind::Binary(Op::Add, amount, right) if is_variable(right) => (amount, 1),
            ExprKind::Binary(Op::Sub, left, amount) if is_variable(left) => (amount, -1),
            _ => return None,
        };
        self.evaluate(state, amount).ok()?.as_int().ok()?.checked_mul(sign)
    }

    /// The members of the collections in which `variable` is looked for.
    fn named_members(
        &mut self,
        state: &mut State,
        variable: &Variable,
        conditions: &[Expr],
    ) -> Vec<Value> {
        let mut found = BTreeSet::new();
        for part in conditions.iter().flat_map(Expr::descendants) {
            self.charge(1);
            if let ExprKind::Binary(Op::In | Op::NotIn, member, collection) = part.kind()
                && member.as_name() == Some(&variable.name)
                && let Ok(members) = self.evaluate(state, collection).and_then(|it| it.members())
            {
                found.extend(members);
            }
        }
        found.into_iter().collect()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Low,
    High,
}

/// What restricts the variables of a quantifier or a comprehension. The last entry restricts
/// nothing, and holds the terms, for the collections that they name.
pub(crate) fn conditions(binding: &Binding) -> Vec<Expr> {
    let mut conditions: Vec<Expr> = binding.range.iter().flat_map(Expr::conjuncts).collect();
    let mut body = binding.terms.first();
    if binding.kind == BindingKind::Exists {
        conditions.extend(body.into_iter().flat_map(Expr::conjuncts));
    }
    while binding.kind == BindingKind::Forall
        && let Some(ExprKind::Binary(Op::Implies, premise, rest)) = body.map(Expr::kind)
    {
        conditions.extend(premise.conjuncts());
        body = Some(rest);
    }
    conditions.push(ExprKind::Other(binding.terms.clone()).into());
    conditions
}
