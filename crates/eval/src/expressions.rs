//! The value of an expression.

use std::rc::Rc;

use laurel_syntax::{Assign, BindingKind, Collection, Expr, ExprKind, Op, Pattern, Variable};

use crate::machine::{Function, Machine};
use crate::numbers::Ratio;
use crate::state::{Cell, State, position};
use crate::value::{MAX_PARTS, Outcome, Stuck, Value};

impl Machine<'_> {
    pub(crate) fn evaluate(&mut self, state: &mut State, expr: &Expr) -> Outcome<Value> {
        self.charge(state.lookup_work());
        let value = self.step(|machine| match expr.kind() {
            ExprKind::Name(_) | ExprKind::Field(..) => machine.named_value(state, expr),
            ExprKind::Call(callee, arguments) => machine.call(state, expr.span, callee, arguments),
            ExprKind::Binary(op, left, right) => machine.binary(state, *op, left, right),
            ExprKind::If(condition, then, otherwise) => {
                let taken = if machine.holds(state, condition)? { then } else { otherwise };
                if let Some(audit) = machine.auditing() {
                    audit.reached.insert(taken.span.start);
                }
                machine.evaluate(state, taken)
            }
            ExprKind::Index(..) | ExprKind::Slice(..) | ExprKind::Update(..) => {
                machine.selection(state, expr)
            }
            ExprKind::Match(..) | ExprKind::Let(..) => {
                state.scoped(|state| machine.binder(state, expr))
            }
            ExprKind::Binding(binding) if binding.kind != BindingKind::Lambda => {
                machine.quantify(state, binding)
            }
            _ => machine.simple(state, expr),
        });
        self.observe(state, expr, value.as_ref().err().copied());
        let value = value?;
        // Whatever is done with a value next takes time in proportion to its size.
        let parts = value.parts(MAX_PARTS);
        self.charge(parts / 2);
        if parts > MAX_PARTS { Err(Stuck::Unknown) } else { Ok(value) }
    }

    pub(crate) fn holds(&mut self, state: &mut State, condition: &Expr) -> Outcome<bool> {
        self.evaluate(state, condition)?.as_bool()
    }

    pub(crate) fn all(&mut self, state: &mut State, exprs: &[Expr]) -> Outcome<Vec<Value>> {
        exprs.iter().map(|expr| self.evaluate(state, expr)).collect()
    }

    fn simple(&mut self, state: &mut State, expr: &Expr) -> Outcome<Value> {
        Ok(match expr.kind() {
            ExprKind::Literal(literal) => Value::literal(literal)?,
            ExprKind::Not(inner) => match self.evaluate(state, inner)? {
                Value::Bits(width, value) => Value::Bits(width, (1 << width) - 1 - value),
                other => Value::Bool(!other.as_bool()?),
            },
            ExprKind::Negate(inner) => match self.evaluate(state, inner)? {
                Value::Real(value) => Value::Real(Ratio::new(0, 1)?.apply(Op::Sub, &value)?),
                other => Value::apply(Op::Sub, &Value::Int(0), &other)?,
            },
            ExprKind::Size(inner) => {
                let collection = self.evaluate(state, inner)?;
                let size = Value::Int(collection.members()?.len() as i128);
                self.note_operation(expr, &[collection], &size);
                size
            }
            ExprKind::Chain(first, links) => {
                let mut left = self.evaluate(state, first)?;
                for (op, next) in links {
                    let right = self.evaluate(state, next)?;
                    if !Value::apply(*op, &left, &right)?.as_bool()? {
                        return Ok(Value::Bool(false));
                    }
                    left = right;
                }
                Value::Bool(true)
            }
            ExprKind::Display(collection, elements) => {
                Value::collect(*collection, self.all(state, elements)?)
            }
            ExprKind::Tuple(parts) => Value::Tuple(self.all(state, parts)?.into()),
            ExprKind::Proof(_, value) => self.evaluate(state, value)?,
            ExprKind::As(inner, ty) => {
                let value = self.evaluate(state, inner)?;
                self.convert(state, value, ty, state.owner)?
            }
            ExprKind::Is(inner, ty) => {
                let value = self.evaluate(state, inner)?;
                Value::Bool(self.is_instance(state, &value, ty)?)
            }
            ExprKind::Builtin(name, arguments) => self.builtin(state, expr, name, arguments)?,
            ExprKind::Binding(lambda) => {
                self.charge(state.copy_work());
                self.try_lambda(state, expr.span, lambda)?;
                self.function(Function::Lambda(Rc::new(lambda.clone()), state.clone()))
            }
            ExprKind::With(base, changes) => {
                let Value::Data(id, index, mut fields) = self.evaluate(state, base)? else {
                    return Err(Stuck::Unknown);
                };
                for change in changes {
                    let ExprKind::Named(name, value) = change.kind() else {
                        return Err(Stuck::Unknown);
                    };
                    let at = self.program[id].constructors()[index]
                        .fields
                        .iter()
                        .position(|field| field.name == *name);
                    Rc::make_mut(&mut fields)[at.ok_or(Stuck::IllFormed)?] =
                        self.evaluate(state, value)?;
                }
                Value::Data(id, index, fields)
            }
            _ => return Err(Stuck::Unknown),
        })
    }

    fn binary(&mut self, state: &mut State, op: Op, left: &Expr, right: &Expr) -> Outcome<Value> {
        // The value of the left operand that settles the matter, and what it settles it as.
        let (settling, result) = match op {
            Op::And => (false, false),
            Op::Or => (true, true),
            Op::Implies => (false, true),
            Op::Explies => return self.binary(state, Op::Implies, right, left),
            _ => {
                let operands = [self.evaluate(state, left)?, self.evaluate(state, right)?];
                let value = Value::apply(op, &operands[0], &operands[1])?;
                if self.is_recording() {
                    self.note_operation(&Expr::binary(op, left, right), &operands, &value);
                }
                return Ok(value);
            }
        };
        match self.holds(state, left) {
            Ok(value) if value == settling => Ok(Value::Bool(result)),
            Ok(_) => self.evaluate(state, right),
            Err(Stuck::Unknown) if self.holds(state, right) == Ok(result) => {
                Ok(Value::Bool(result))
            }
            Err(stuck) => Err(stuck),
        }
    }

    fn builtin(
        &mut self,
        state: &mut State,
        expr: &Expr,
        name: &str,
        arguments: &[Expr],
    ) -> Outcome<Value> {
        match (name, arguments) {
            ("old", [inner]) => {
                let heap = std::mem::replace(&mut state.heap, state.old_heap.clone());
                let value = self.on_entry(|machine| machine.evaluate(state, inner));
                state.heap = heap;
                value
            }
            ("multiset", [inner]) => {
                let collection = self.evaluate(state, inner)?;
                let value = Value::collect(Collection::Multiset, collection.members()?);
                self.note_operation(expr, &[collection], &value);
                Ok(value)
            }
            ("fresh" | "unchanged", _) => {
                let mut objects = Vec::new();
                for value in self.all(state, arguments)? {
                    objects.extend(value.members().unwrap_or_else(|_| vec![value]));
                }
                let holds_of = |object: &Value| match object {
                    Value::Reference(at) if name == "fresh" => *at >= state.old_heap.len(),
                    Value::Reference(at) => state.heap.get(*at) == state.old_heap.get(*at),
                    _ => false,
                };
                Ok(Value::Bool(objects.iter().all(holds_of)))
            }
            ("seq", [length, initialiser]) => {
                let (length, function) =
                    (self.evaluate(state, length)?.as_int()?, self.evaluate(state, initialiser)?);
                if length < 0 {
                    return Err(Stuck::IllFormed);
                }
                let elements =
                    (0..length).map(|index| self.apply(state, &function, vec![Value::Int(index)]));
                Ok(Value::Seq(elements.collect::<Outcome<Vec<_>>>()?.into()))
            }
            _ => Err(Stuck::Unknown),
        }
    }

    fn selection(&mut self, state: &mut State, expr: &Expr) -> Outcome<Value> {
        let parts = expr
            .children()
            .into_iter()
            .map(|child| self.evaluate(state, child))
            .collect::<Outcome<Vec<_>>>()?;
        let value = self.select(state, expr, &parts)?;
        self.note_operation(expr, &parts, &value);
        Ok(value)
    }

    /// `parts` are the values of the children of `expr`.
    fn select(&mut self, state: &State, expr: &Expr, parts: &[Value]) -> Outcome<Value> {
        if let Some(Cell::Grid(lengths, elements)) = state.cell(&parts[0]) {
            return elements[position(lengths, &parts[1..])?].clone().ok_or(Stuck::Unknown);
        }
        let position =
            |value: &Value, bound: usize| position(&[bound], std::slice::from_ref(value));
        let elements: Vec<Option<&Value>> = match &parts[0] {
            Value::Seq(elements) => elements.iter().map(Some).collect(),
            Value::Reference(at) => match state.heap.get(*at) {
                Some(Cell::Array(elements)) => elements.iter().map(Option::as_ref).collect(),
                _ => return Err(Stuck::Unknown),
            },
            other => return keyed(other, &parts[1..]),
        };
        self.charge(elements.len() / 8);
        let known = |elements: &[Option<&Value>]| {
            elements
                .iter()
                .map(|element| element.cloned().ok_or(Stuck::Unknown))
                .collect::<Outcome<Vec<_>>>()
        };
        match (expr.kind(), &parts[1..]) {
            (ExprKind::Index(..), [at]) => {
                elements[position(at, elements.len())?].cloned().ok_or(Stuck::Unknown)
            }
            (ExprKind::Update(..), [at, value]) => {
                let mut updated = known(&elements)?;
                updated[position(at, elements.len())?] = value.clone();
                Ok(Value::Seq(updated.into()))
            }
            (ExprKind::Slice(_, from, to), bounds) => {
                let end = match (to, bounds.last()) {
                    (Some(_), Some(bound)) => position(bound, elements.len() + 1)?,
                    _ => elements.len(),
                };
                let start = match (from, bounds.first()) {
                    (Some(_), Some(bound)) => position(bound, end + 1)?,
                    _ => 0,
                };
                Ok(Value::Seq(known(&elements[start..end])?.into()))
            }
            _ => Err(Stuck::Unknown),
        }
    }

    fn binder(&mut self, state: &mut State, expr: &Expr) -> Outcome<Value> {
        match expr.kind() {
            ExprKind::Match(subject, arms) => {
                let subject = self.evaluate(state, subject)?;
                for (pattern, value) in arms {
                    let declared = state.variables.len();
                    if self.bind(state, pattern, &subject)? {
                        return self.evaluate(state, value);
                    }
                    state.variables.truncate(declared);
                }
                Err(Stuck::IllFormed)
            }
            ExprKind::Let(patterns, Assign::Value, values, body) => {
                for (pattern, value) in patterns.iter().zip(self.all(state, values)?) {
                    self.bind(state, pattern, &value)?;
                }
                self.evaluate(state, body)
            }
            ExprKind::Let(patterns, Assign::SuchThat, values, body) => {
                let variables: Vec<Variable> =
                    patterns.iter().flat_map(Pattern::variables).cloned().collect();
                // Which of several it would be is not known.
                let [only] = &self.solutions(state, &variables, &values[0])?[..] else {
                    return Err(Stuck::Unknown);
                };
                for (variable, value) in variables.iter().zip(only) {
                    state.set(&variable.name, value.clone());
                }
                self.evaluate(state, body)
            }
            ExprKind::Let(patterns, Assign::OrReturn, values, body) => {
                let result = self.evaluate(state, &values[0])?;
                if self.ask_value(state, &result, "IsFailure")?.as_bool()? {
                    return self.ask_value(state, &result, "PropagateFailure");
                }
                if let Some(pattern) = patterns.first() {
                    let value = self.ask_value(state, &result, "Extract")?;
                    self.bind(state, pattern, &value)?;
                }
                self.evaluate(state, body)
            }
            _ => Err(Stuck::Unknown),
        }
    }

    /// Matches a value against a pattern, and declares the pattern's variables.
    pub(crate) fn bind(
        &mut self,
        state: &mut State,
        pattern: &Pattern,
        value: &Value,
    ) -> Outcome<bool> {
        self.charge(1);
        let (parts, fields) = match (pattern, value) {
            (Pattern::Name(written), Value::Data(id, index, _))
                if self.program[*id]
                    .constructors()
                    .iter()
                    .any(|constructor| constructor.name == written.name) =>
            {
                return Ok(self.program[*id].constructors()[*index].name == written.name);
            }
            (Pattern::Name(variable), _) => {
                let value = self.conform(state, value.clone(), &variable.ty, state.owner)?;
                state.set(&variable.name, value);
                return Ok(true);
            }
            (Pattern::Literal(literal), _) => return Ok(self.evaluate(state, literal)? == *value),
            (Pattern::Either(choices), _) => {
                for choice in choices {
                    if self.bind(state, choice, value)? {
                        return Ok(true);
                    }
                }
                return Ok(false);
            }
            (Pattern::Constructor(_, parts), Value::Tuple(fields)) => (parts, fields),
            (Pattern::Constructor(name, parts), Value::Data(id, index, fields)) => {
                if self.program[*id].constructors()[*index].name != *name {
                    return Ok(false);
                }
                (parts, fields)
            }
            _ => return Err(Stuck::Unknown),
        };
        for (part, field) in parts.iter().zip(fields.iter()) {
            if !self.bind(state, part, field)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Looks up or updates a map or a multiset.
fn keyed(base: &Value, operands: &[Value]) -> Outcome<Value> {
    match (base, operands) {
        (Value::Map(map), [key]) => map.get(key).cloned().ok_or(Stuck::IllFormed),
        (Value::Map(_), [key, value]) => Value::apply(
            Op::Add,
            base,
            &Value::collect(Collection::Map, vec![key.clone(), value.clone()]),
        ),
        (Value::Multiset(all), [key]) => {
            Ok(Value::Int(all.iter().filter(|member| *member == key).count() as i128))
        }
        (Value::Multiset(all), [key, Value::Int(count @ 0..64)]) => {
            let others = all.iter().filter(|member| *member != key);
            let members = others.chain(std::iter::repeat_n(key, *count as usize));
            Ok(Value::collect(Collection::Multiset, members.cloned().collect()))
        }
        (Value::Null, _) => Err(Stuck::IllFormed),
        _ => Err(Stuck::Unknown),
    }
}
