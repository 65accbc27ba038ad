//! Changes a state a little, so that conditions come to hold: it sorts an array, gives two the same
//! length, or brings an object's ghost fields into line with its `Valid()`.

use std::rc::Rc;

use laurel_syntax::{Assign, BindingKind, Collection, Expr, ExprKind, Op, Symbol};

use crate::assignments::{Place, put};
use crate::machine::Machine;
use crate::quantifiers::conditions;
use crate::state::{Cell, State};
use crate::value::{Outcome, Stuck, Value};

/// A change for one condition may break another.
const ROUNDS: usize = 4;
const MAX_LENGTH: i128 = 32;

/// The variables, fields and arrays that may be changed. `None` allows any.
type Free<'a> = Option<&'a [Expr]>;

impl Machine<'_> {
    /// Tells whether every one of `claims` holds afterwards.
    pub(crate) fn establish(
        &mut self,
        state: &mut State,
        claims: &[&Expr],
        free: Free<'_>,
    ) -> bool {
        self.aside(|machine| {
            for round in 0..=ROUNDS {
                let mut all_hold = true;
                for claim in claims {
                    match machine.holds(state, claim) {
                        Ok(true) => continue,
                        Err(Stuck::Unknown) if all_hold => return false,
                        _ if round == ROUNDS => return false,
                        _ => all_hold = false,
                    }
                    let _ = machine.mend(state, claim, free);
                }
                if all_hold {
                    break;
                }
            }
            true
        })
    }

    /// Makes as many of `claims` true as it can. One may make room for another, such as a length
    /// for an element, so they are gone through twice.
    pub(crate) fn impose(&mut self, state: &mut State, claims: &[Expr]) {
        for claim in claims.iter().chain(claims) {
            let _ = self.aside(|machine| machine.mend(state, claim, None));
        }
    }

    /// Tries to make a claim true, if it is not.
    fn mend(&mut self, state: &mut State, claim: &Expr, free: Free<'_>) -> Outcome<()> {
        self.step(|machine| match claim.kind() {
            ExprKind::Binary(Op::And, ..) | ExprKind::Chain(..) => {
                for part in claim.conjuncts() {
                    let _ = machine.mend(state, &part, free);
                }
                Ok(())
            }
            _ if machine.holds(state, claim) == Ok(true) => Ok(()),
            ExprKind::Binary(Op::Implies, _, conclusion) => machine.mend(state, conclusion, free),
            ExprKind::Binary(Op::Or, left, right) => {
                let side = if machine.random.below(2) == 0 { left } else { right };
                machine.mend(state, side, free)
            }
            ExprKind::Binary(op, left, right) => machine.relate(state, *op, left, right, free),
            ExprKind::If(condition, then, otherwise) => {
                let taken = if machine.holds(state, condition)? { then } else { otherwise };
                machine.mend(state, taken, free)
            }
            ExprKind::Let(patterns, Assign::Value, values, body) => state.scoped(|state| {
                for (pattern, value) in patterns.iter().zip(machine.all(state, values)?) {
                    machine.bind(state, pattern, &value)?;
                }
                machine.mend(state, body, free)
            }),
            ExprKind::Binding(binding) if binding.kind == BindingKind::Forall => {
                let mut instance = |machine: &mut Self, state: &mut State| {
                    if binding.range.iter().all(|range| machine.holds(state, range) == Ok(true)) {
                        machine.mend(state, &binding.terms[0], free)?;
                    }
                    Ok(false)
                };
                machine
                    .search(state, &binding.variables, &conditions(binding), &mut instance)
                    .map(drop)
            }
            ExprKind::Call(callee, arguments) => machine.mend_call(state, callee, arguments, free),
            ExprKind::Not(inner) => machine.store(state, inner, Value::Bool(false), free),
            _ => machine.store(state, claim, Value::Bool(true), free),
        })
    }

    /// Mends a predicate's body, and carries what became of its parameters back to the arguments.
    fn mend_call(
        &mut self,
        state: &mut State,
        callee: &Expr,
        written: &[Expr],
        free: Free<'_>,
    ) -> Outcome<()> {
        let (id, this) = self.callee(state, callee)?.ok_or(Stuck::Unknown)?;
        let callable = self.program[id].callable().ok_or(Stuck::Unknown)?;
        let written = self.in_order(state, Symbol::Decl(id), callee, written)?;
        let arguments = self.all(state, &written)?;
        let mut inner = self.enter(state, id, this, &arguments)?;
        let pairs = || callable.parameters.iter().zip(written.iter());
        let free_inside: Vec<Expr> = pairs()
            .filter(|(_, argument)| is_free(argument, free))
            .map(|(parameter, _)| Expr::name(&parameter.name))
            .collect();
        let body = callable.value.as_ref().ok_or(Stuck::Unknown)?;
        self.mend(&mut inner, body, free.map(|_| free_inside.as_slice()))?;
        state.heap = inner.heap.clone();
        for ((parameter, argument), before) in pairs().zip(&arguments) {
            if let Some(after) = inner.value(&parameter.name).filter(|after| *after != before) {
                self.store(state, argument, after.clone(), free)?;
            }
        }
        Ok(())
    }

    /// Changes one side of a comparison.
    fn relate(
        &mut self,
        state: &mut State,
        op: Op,
        left: &Expr,
        right: &Expr,
        free: Free<'_>,
    ) -> Outcome<()> {
        let (a, b) = (self.evaluate(state, left), self.evaluate(state, right));
        let mut changes = match (op, a, b) {
            (Op::Gt, ..) => return self.relate(state, Op::Lt, right, left, free),
            (Op::Ge, ..) => return self.relate(state, Op::Le, right, left, free),
            (Op::Eq | Op::Iff, a, b) => [(left, b.ok()), (right, a.ok())],
            (Op::Le | Op::Lt, Ok(a @ Value::Set(_)), Ok(b)) => {
                [(right, Value::apply(Op::Add, &a, &b).ok()), (left, Some(b))]
            }
            (Op::Le | Op::Lt, Ok(a), Ok(b)) => {
                let gap = i128::from(op == Op::Lt) + self.random.below(3) as i128;
                [(left, shifted(&b, -gap)), (right, shifted(&a, gap))]
            }
            (Op::Ne, Ok(a), Ok(b)) => [(left, self.near(&a)), (right, self.near(&b))],
            (Op::In, Ok(member), Ok(collection)) => {
                let members = collection.members()?;
                let other = members.get(self.random.below(members.len().max(1))).cloned();
                let other = other.filter(|_| !member.has_reference());
                [(right, with_member(&collection, member)), (left, other)]
            }
            (Op::NotIn, Ok(member), Ok(collection)) => {
                let alone = Value::collect(Collection::Set, vec![member.clone()]);
                [
                    (right, Value::apply(Op::Sub, &collection, &alone).ok()),
                    (left, self.near(&member)),
                ]
            }
            _ => return Err(Stuck::Unknown),
        };
        if self.random.below(if op == Op::Eq { 4 } else { 2 }) == 0 {
            changes.reverse();
        }
        for (target, value) in changes {
            if value.is_some_and(|value| self.store(state, target, value, free).is_ok()) {
                return Ok(());
            }
        }
        Err(Stuck::Unknown)
    }

    /// Makes `target` have `value`, by changing the one variable, field or array that it looks into.
    pub(crate) fn store(
        &mut self,
        state: &mut State,
        target: &Expr,
        value: Value,
        free: Free<'_>,
    ) -> Outcome<()> {
        if !is_free(target, free) {
            return Err(Stuck::Unknown);
        }
        let base = target.children().first().map(|base| (*base, self.evaluate(state, base)));
        match (target.kind(), base) {
            (ExprKind::Size(_), Some((base, Ok(Value::Seq(elements))))) => {
                let resized = self.resized(&elements, value.as_int()?)?;
                self.store(state, base, Value::Seq(resized.into()), free)
            }
            (ExprKind::Index(_, at), Some((base, Ok(Value::Seq(mut elements))))) => {
                let at = crate::state::position(&[elements.len()], &self.all(state, at)?)?;
                Rc::make_mut(&mut elements)[at] = value;
                self.store(state, base, Value::Seq(elements), free)
            }
            (ExprKind::Index(_, key), Some((base, Ok(Value::Map(mut map))))) if self.is_strict => {
                Rc::make_mut(&mut map).insert(self.evaluate(state, &key[0])?, value);
                self.store(state, base, Value::Map(map), free)
            }
            (ExprKind::Field(_, name), Some((base, Ok(Value::Data(id, index, mut values)))))
                if self.is_strict =>
            {
                let fields = &self.program[id].constructors()[index].fields;
                let at = fields.iter().position(|it| it.name == *name).ok_or(Stuck::Unknown)?;
                Rc::make_mut(&mut values)[at] = self.conform(state, value, &fields[at].ty, id)?;
                self.store(state, base, Value::Data(id, index, values), free)
            }
            (ExprKind::Field(_, name), Some((base, Ok(Value::Reference(address)))))
                if name == "Length" =>
            {
                let whole = laurel_symbolic::make::slice(base, None, None);
                let elements = self.evaluate(state, &whole)?.members()?;
                let resized = self.resized(&elements, value.as_int()?)?;
                Rc::make_mut(&mut state.heap)[address] =
                    Cell::Array(resized.into_iter().map(Some).collect());
                Ok(())
            }
            (ExprKind::Slice(_, None, _), Some((_, Ok(Value::Reference(address))))) => {
                let wanted = value.members()?;
                let has_room = self.evaluate(state, target)?.members()?.len() == wanted.len();
                let cell = Rc::make_mut(&mut state.heap).get_mut(address);
                let (true, Some(Cell::Array(elements))) = (has_room, cell) else {
                    return Err(Stuck::Unknown);
                };
                elements.splice(..wanted.len(), wanted.into_iter().map(Some));
                Ok(())
            }
            _ => {
                let place = self.place(state, target)?;
                // A name may also be that of a constant, which cannot be changed.
                if let Place::Field(address, name) = place
                    && !matches!(&state.heap[address], Cell::Object(_, it) if it.contains_key(name))
                {
                    return Err(Stuck::Unknown);
                }
                let value = match self.declared_type(state, &place, target) {
                    Some((ty, _)) if ty.is("nat") && value.is_negative_integer() => {
                        return Err(Stuck::IllFormed);
                    }
                    Some((ty, owner)) => self.conform(state, value, &ty, owner)?,
                    None => value,
                };
                put(state, &place, Some(value))
            }
        }
    }

    /// New elements are like those that are there.
    fn resized(&mut self, elements: &[Value], length: i128) -> Outcome<Vec<Value>> {
        if !(0..=MAX_LENGTH).contains(&length) || (elements.is_empty() && length > 0) {
            return Err(Stuck::Unknown);
        }
        let element = |at: usize| {
            elements.get(at).unwrap_or_else(|| &elements[self.random.below(elements.len())]).clone()
        };
        Ok((0..length as usize).map(element).collect())
    }
}

/// Whether `target` is, or looks into, something that may be changed.
fn is_free(target: &Expr, free: Free<'_>) -> bool {
    let Some(allowed) = free else { return target.as_name() != Some("this") };
    match target.kind() {
        _ if allowed.contains(target) => true,
        ExprKind::Index(base, _) | ExprKind::Slice(base, ..) | ExprKind::Size(base) => {
            is_free(base, free)
        }
        _ => false,
    }
}

fn shifted(value: &Value, step: i128) -> Option<Value> {
    match value {
        Value::Int(_) | Value::LargeInt(_) => Value::apply(Op::Add, value, &Value::Int(step)).ok(),
        Value::Real(number) => number.shifted(step).ok().map(Value::Real),
        Value::Char(letter) => Value::character(i128::from(u32::from(*letter)) + step).ok(),
        _ => None,
    }
}

fn with_member(collection: &Value, member: Value) -> Option<Value> {
    let addition = match collection {
        Value::Seq(_) => Value::collect(Collection::Seq, vec![member]),
        Value::Set(_) => Value::collect(Collection::Set, vec![member]),
        Value::Map(map) => {
            Value::collect(Collection::Map, vec![member, map.values().next()?.clone()])
        }
        _ => return None,
    };
    Value::apply(Op::Add, collection, &addition).ok()
}
