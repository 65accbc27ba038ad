//! The value of an expression.

use std::rc::Rc;

use laurel_syntax::ast::{CallableKind, ClauseKind, ItemKind, clauses_of};
use laurel_syntax::{Assign, BindingKind, Collection, DeclId, Expr, ExprKind, Op, Pattern, Symbol};

use super::value::REAL_UNIT;
use super::{Cell, Function, Machine, Outcome, State, Stuck, Value};

impl Machine<'_> {
    pub(super) fn evaluate(&mut self, state: &mut State, expr: &Expr) -> Outcome<Value> {
        self.step(|machine| match expr.kind() {
            ExprKind::Name(_) | ExprKind::Field(..) => machine.named_value(state, expr),
            ExprKind::Call(callee, arguments) => machine.call(state, callee, arguments),
            ExprKind::Binary(op, left, right) => machine.binary(state, *op, left, right),
            ExprKind::If(condition, then, otherwise) => {
                let taken = if machine.holds(state, condition)? { then } else { otherwise };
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
        })
    }

    pub(super) fn holds(&mut self, state: &mut State, condition: &Expr) -> Outcome<bool> {
        self.evaluate(state, condition)?.as_bool()
    }

    pub(super) fn all(&mut self, state: &mut State, exprs: &[Expr]) -> Outcome<Vec<Value>> {
        exprs.iter().map(|expr| self.evaluate(state, expr)).collect()
    }

    fn simple(&mut self, state: &mut State, expr: &Expr) -> Outcome<Value> {
        Ok(match expr.kind() {
            ExprKind::Literal(literal) => Value::literal(literal)?,
            ExprKind::Not(inner) => Value::Bool(!self.holds(state, inner)?),
            ExprKind::Negate(inner) => match self.evaluate(state, inner)? {
                Value::Real(value) => Value::Real(-value),
                other => Value::apply(Op::Sub, &Value::Int(0), &other)?,
            },
            ExprKind::Size(inner) => {
                Value::Int(self.evaluate(state, inner)?.members()?.len() as i128)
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
            ExprKind::As(inner, ty) => match self.evaluate(state, inner)? {
                Value::Int(value) if ty.is("real") => {
                    Value::Real(value.checked_mul(REAL_UNIT).ok_or(Stuck::Unknown)?)
                }
                Value::Char(value) if ty.is("int") => Value::Int(u32::from(value).into()),
                value @ Value::Int(_) if ty.is("int") || ty.is("nat") => value,
                _ => return Err(Stuck::Unknown),
            },
            ExprKind::Builtin(name, arguments) => self.builtin(state, name, arguments)?,
            ExprKind::Binding(lambda) => {
                self.function(Function::Lambda(lambda.clone(), state.clone()))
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
                        .position(|it| it.name == *name);
                    Rc::make_mut(&mut fields)[at.ok_or(Stuck::IllFormed)?] =
                        self.evaluate(state, value)?;
                }
                Value::Data(id, index, fields)
            }
            _ => return Err(Stuck::Unknown),
        })
    }

    fn function(&mut self, function: Function) -> Value {
        self.functions.push(function);
        Value::Function(self.functions.len() - 1)
    }

    fn binary(&mut self, state: &mut State, op: Op, left: &Expr, right: &Expr) -> Outcome<Value> {
        // The value of the left operand that settles the matter, and what it settles it as.
        let (settling, result) = match op {
            Op::And => (false, false),
            Op::Or => (true, true),
            Op::Implies => (false, true),
            Op::Explies => return self.binary(state, Op::Implies, right, left),
            _ => {
                return Value::apply(
                    op,
                    &self.evaluate(state, left)?,
                    &self.evaluate(state, right)?,
                );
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

    fn builtin(&mut self, state: &mut State, name: &str, arguments: &[Expr]) -> Outcome<Value> {
        match (name, arguments) {
            ("old", [inner]) => {
                self.evaluate(&mut State { heap: state.old_heap.clone(), ..state.clone() }, inner)
            }
            ("multiset", [inner]) => {
                Ok(Value::collect(Collection::Multiset, self.evaluate(state, inner)?.members()?))
            }
            ("seq", [length, initialiser]) => {
                let (length, function) =
                    (self.evaluate(state, length)?.as_int()?, self.evaluate(state, initialiser)?);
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
        let position = |value: &Value, bound: usize| {
            usize::try_from(value.as_int()?).ok().filter(|at| *at < bound).ok_or(Stuck::IllFormed)
        };
        let elements: Vec<Option<&Value>> = match &parts[0] {
            Value::Seq(elements) => elements.iter().map(Some).collect(),
            Value::Reference(at) => match state.heap.get(*at) {
                Some(Cell::Array(elements)) => elements.iter().map(Option::as_ref).collect(),
                _ => return Err(Stuck::Unknown),
            },
            other => return keyed(other, &parts[1..]),
        };
        let known = |elements: &[Option<&Value>]| {
            elements.iter().map(|it| it.cloned().ok_or(Stuck::Unknown)).collect::<Outcome<Vec<_>>>()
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
                let end = bounds
                    .last()
                    .filter(|_| to.is_some())
                    .map_or(Ok(elements.len()), |it| position(it, elements.len() + 1))?;
                let start = bounds
                    .first()
                    .filter(|_| from.is_some())
                    .map_or(Ok(0), |it| position(it, end + 1))?;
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
            _ => Err(Stuck::Unknown),
        }
    }

    /// Matches a value against a pattern, and declares the pattern's variables.
    pub(super) fn bind(
        &mut self,
        state: &mut State,
        pattern: &Pattern,
        value: &Value,
    ) -> Outcome<bool> {
        let (parts, fields) = match (pattern, value) {
            (Pattern::Name(it), Value::Data(id, index, _))
                if self.program[*id].constructors().iter().any(|c| c.name == it.name) =>
            {
                return Ok(self.program[*id].constructors()[*index].name == it.name);
            }
            (Pattern::Name(variable), _) => {
                state.set(&variable.name, value.clone());
                return Ok(true);
            }
            (Pattern::Literal(literal), _) => return Ok(self.evaluate(state, literal)? == *value),
            (Pattern::Either(choices), _) => {
                return choices.iter().try_fold(false, |found, choice| {
                    Ok(found || self.bind(state, choice, value)?)
                });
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
        parts
            .iter()
            .zip(fields.iter())
            .try_fold(true, |all, (part, field)| Ok(all && self.bind(state, part, field)?))
    }

    /// The declaration that a name or a path refers to without going through a value.
    fn path(&self, state: &mut State, expr: &Expr) -> Option<Symbol> {
        match expr.kind() {
            ExprKind::Name(name) if state.variable(name).is_none() => {
                self.program.lookup(state.owner, name)
            }
            ExprKind::Field(base, name) => {
                let owner = self
                    .path(state, base)?
                    .decl()
                    .filter(|&id| self.program[id].is_module() || self.program[id].is_type())?;
                self.program.member(owner, name)
            }
            _ => None,
        }
    }

    fn named_value(&mut self, state: &mut State, expr: &Expr) -> Outcome<Value> {
        match (self.path(state, expr), expr.kind()) {
            (Some(Symbol::Constructor(id, index)), _) => self.construct(id, index, Vec::new()),
            (Some(Symbol::Decl(id)), _) if self.program.receiver_of(id).is_none() => {
                self.member_value(state, id, None)
            }
            (_, ExprKind::Field(base, name)) => {
                let base = self.evaluate(state, base)?;
                self.field(state, &base, name)
            }
            (_, ExprKind::Name(name)) => match state.variable(name) {
                Some(value) => value.clone().ok_or(Stuck::Unknown),
                None => {
                    let this = state
                        .variable("this")
                        .and_then(|this| this.clone())
                        .ok_or(Stuck::Unknown)?;
                    self.field(state, &this, name)
                }
            },
            _ => Err(Stuck::Unknown),
        }
    }

    fn construct(&self, id: DeclId, index: usize, fields: Vec<Value>) -> Outcome<Value> {
        let is_complete = self.program[id].constructors()[index].fields.len() == fields.len();
        is_complete.then(|| Value::Data(id, index, fields.into())).ok_or(Stuck::Unknown)
    }

    fn member_value(&mut self, state: &State, id: DeclId, this: Option<Value>) -> Outcome<Value> {
        match &self.program[id].item.kind {
            ItemKind::Field { value: Some(value), .. } => self.evaluate(
                &mut State {
                    owner: id,
                    variables: vec![("this".to_owned(), this)],
                    ..state.clone()
                },
                value,
            ),
            ItemKind::Callable(_) => Ok(self.function(Function::Declared(id, this))),
            _ => Err(Stuck::Unknown),
        }
    }

    fn field(&mut self, state: &State, base: &Value, name: &str) -> Outcome<Value> {
        let owner = match (base, name) {
            (Value::Null, _) => return Err(Stuck::IllFormed),
            (Value::Map(_), "Keys") => return Ok(Value::collect(Collection::Set, base.members()?)),
            (Value::Map(map), "Values") => {
                return Ok(Value::collect(Collection::Set, map.values().cloned().collect()));
            }
            (Value::Tuple(parts), _) => {
                return name
                    .parse()
                    .ok()
                    .and_then(|at: usize| parts.get(at).cloned())
                    .ok_or(Stuck::Unknown);
            }
            (Value::Data(id, index, fields), _) => {
                let constructors = self.program[*id].constructors();
                if let Some(tested) = name
                    .strip_suffix('?')
                    .filter(|tested| constructors.iter().any(|it| it.name == *tested))
                {
                    return Ok(Value::Bool(constructors[*index].name == tested));
                } else if constructors.iter().flat_map(|it| &it.fields).any(|it| it.name == name) {
                    let at = constructors[*index].fields.iter().position(|it| it.name == name);
                    return at.map(|at| fields[at].clone()).ok_or(Stuck::IllFormed);
                }
                *id
            }
            (Value::Reference(at), _) => match state.heap.get(*at) {
                Some(Cell::Array(elements)) if name == "Length" => {
                    return Ok(Value::Int(elements.len() as i128));
                }
                Some(Cell::Object(_, fields)) if fields.contains_key(name) => {
                    return Ok(fields[name].clone());
                }
                Some(Cell::Object(id, _)) => *id,
                _ => return Err(Stuck::Unknown),
            },
            _ => return Err(Stuck::Unknown),
        };
        let member =
            self.program.member(owner, name).and_then(Symbol::decl).ok_or(Stuck::Unknown)?;
        self.member_value(state, member, Some(base.clone()))
    }

    fn call(&mut self, state: &mut State, callee: &Expr, arguments: &[Expr]) -> Outcome<Value> {
        let arguments = self.all(state, arguments)?;
        if let Some(Symbol::Constructor(id, index)) = self.path(state, callee) {
            return self.construct(id, index, arguments);
        }
        let function = self.evaluate(state, callee)?;
        self.apply(state, &function, arguments)
    }

    pub(super) fn apply(
        &mut self,
        state: &State,
        function: &Value,
        arguments: Vec<Value>,
    ) -> Outcome<Value> {
        let Value::Function(index) = function else { return Err(Stuck::Unknown) };
        match self.functions.get(*index).cloned().ok_or(Stuck::Unknown)? {
            Function::Arbitrary(key, result, owner) => {
                self.arbitrary_result(state, (key, arguments), &result, owner)
            }
            Function::Lambda(lambda, mut inner) => {
                inner.heap = state.heap.clone();
                lambda
                    .variables
                    .iter()
                    .zip(arguments)
                    .for_each(|(variable, value)| inner.set(&variable.name, value));
                self.evaluate(&mut inner, lambda.terms.first().ok_or(Stuck::Unknown)?)
            }
            Function::Declared(id, this) => {
                let callable = self.program[id]
                    .callable()
                    .filter(|it| it.kind == CallableKind::Function)
                    .ok_or(Stuck::Unknown)?;
                let mut inner = self.enter(state, id, this, &arguments)?;
                match &callable.value {
                    Some(value) => self.evaluate(&mut inner, value),
                    None if callable.clauses.iter().any(|it| it.kind == ClauseKind::Ensures) => {
                        Err(Stuck::Unknown)
                    }
                    None => {
                        self.arbitrary_result(state, (id, arguments), &callable.results[0].ty, id)
                    }
                }
            }
        }
    }

    /// The state in which a callee starts. Its preconditions must not be seen to fail.
    pub(super) fn enter(
        &mut self,
        state: &State,
        id: DeclId,
        this: Option<Value>,
        arguments: &[Value],
    ) -> Outcome<State> {
        let callable = self.program[id]
            .callable()
            .filter(|it| it.parameters.len() == arguments.len())
            .ok_or(Stuck::Unknown)?;
        let variables = vec![("this".to_owned(), this)];
        let mut inner =
            State { owner: id, variables, heap: state.heap.clone(), old_heap: state.heap.clone() };
        for (parameter, value) in callable.parameters.iter().zip(arguments) {
            if parameter.ty.is("nat") && value.as_int()? < 0 {
                return Err(Stuck::IllFormed);
            }
            inner.set(&parameter.name, value.clone());
        }
        let fails = clauses_of(&callable.clauses, ClauseKind::Requires)
            .any(|it| self.holds(&mut inner, it) == Ok(false));
        if fails { Err(Stuck::IllFormed) } else { Ok(inner) }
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
            Ok(Value::Int(all.iter().filter(|it| *it == key).count() as i128))
        }
        _ => Err(Stuck::Unknown),
    }
}
