//! Names, fields and calls.

use std::borrow::Cow;

use laurel_symbolic::unfold::in_order;
use laurel_syntax::ast::{CallableKind, ClauseKind, ItemKind, clauses_of};
use laurel_syntax::{Collection, Context, DeclId, Expr, ExprKind, Span, Symbol};

use crate::machine::{Function, Machine};
use crate::state::{Cell, State};
use crate::value::{Outcome, Stuck, Value};

impl Machine<'_> {
    /// The declaration that a name or a path refers to without going through a value.
    pub(crate) fn path(&self, state: &mut State, expr: &Expr) -> Option<Symbol> {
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

    pub(crate) fn named_value(&mut self, state: &mut State, expr: &Expr) -> Outcome<Value> {
        match (self.path(state, expr), expr.kind()) {
            (Some(Symbol::Constructor(id, index)), _) => {
                self.construct(state, (id, index), expr, &[])
            }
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

    fn construct(
        &mut self,
        state: &mut State,
        (id, index): (DeclId, usize),
        callee: &Expr,
        written: &[Expr],
    ) -> Outcome<Value> {
        let written = self.in_order(state, Symbol::Constructor(id, index), callee, written)?;
        let mut arguments = self.all(state, &written)?;
        let fields = &self.program[id].constructors()[index].fields;
        for (argument, field) in arguments.iter_mut().zip(fields) {
            *argument = self.conform(state, argument.clone(), &field.ty, id)?;
        }
        Ok(Value::Data(id, index, arguments.into()))
    }

    fn member_value(&mut self, state: &State, id: DeclId, this: Option<Value>) -> Outcome<Value> {
        match &self.program[id].item.kind {
            ItemKind::Field { value: Some(value), ty } => {
                let mut inside = state.inside(id);
                inside.declare("this", this);
                let value = self.nested(|machine| machine.evaluate(&mut inside, value))?;
                self.conform(state, value, ty, id)
            }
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
            (Value::Map(map), "Items") => {
                let item = |(key, value): (&Value, &Value)| {
                    Value::Tuple(vec![key.clone(), value.clone()].into())
                };
                return Ok(Value::collect(Collection::Set, map.iter().map(item).collect()));
            }
            (Value::Real(number), "Floor") => return Value::integer(number.floor()),
            (Value::Tuple(parts), _) => {
                return name
                    .parse()
                    .ok()
                    .and_then(|at: usize| parts.get(at).cloned())
                    .ok_or(Stuck::Unknown);
            }
            (Value::Data(id, index, fields), _) => {
                let constructors = self.program[*id].constructors();
                self.charge(constructors.len() / 8);
                if let Some(tested) = name.strip_suffix('?').filter(|tested| {
                    constructors.iter().any(|constructor| constructor.name == *tested)
                }) {
                    return Ok(Value::Bool(constructors[*index].name == tested));
                } else if constructors
                    .iter()
                    .flat_map(|constructor| &constructor.fields)
                    .any(|field| field.name == name)
                {
                    let at =
                        constructors[*index].fields.iter().position(|field| field.name == name);
                    return at.map(|at| fields[at].clone()).ok_or(Stuck::IllFormed);
                }
                *id
            }
            (Value::Reference(at), _) => match state.heap.get(*at) {
                Some(Cell::Array(elements)) if name == "Length" => {
                    return Ok(Value::Int(elements.len() as i128));
                }
                Some(Cell::Grid(lengths, _)) => {
                    let dimension = name.strip_prefix("Length").and_then(|it| it.parse().ok());
                    let length = dimension.and_then(|at: usize| lengths.get(at));
                    return Ok(Value::Int(*length.ok_or(Stuck::Unknown)? as i128));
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

    /// Calls a function of `value` that takes no arguments.
    pub(crate) fn ask_value(&mut self, state: &State, value: &Value, name: &str) -> Outcome<Value> {
        let function = self.field(state, value, name)?;
        self.apply(state, &function, Vec::new())
    }

    /// The declaration that an expression names as a function or a method, with its receiver.
    pub(crate) fn callee(
        &mut self,
        state: &mut State,
        callee: &Expr,
    ) -> Outcome<Option<(DeclId, Option<Value>)>> {
        let value = self.evaluate(state, callee)?;
        Ok(self.declared_function(&value))
    }

    fn declared_function(&self, value: &Value) -> Option<(DeclId, Option<Value>)> {
        let Value::Function(index) = value else { return None };
        let Function::Declared(id, this) = self.functions.get(*index)? else { return None };
        Some((*id, this.clone()))
    }

    pub(crate) fn call(
        &mut self,
        state: &mut State,
        span: Span,
        callee: &Expr,
        written: &[Expr],
    ) -> Outcome<Value> {
        if let Some(Symbol::Constructor(id, index)) = self.path(state, callee) {
            return self.construct(state, (id, index), callee, written);
        }
        if let ExprKind::Field(function, name) = callee.kind()
            && name == "requires"
        {
            let arguments = self.all(state, written)?;
            let function = self.evaluate(state, function)?;
            return match self.apply(state, &function, arguments) {
                Err(Stuck::Unknown) => Err(Stuck::Unknown),
                value => Ok(Value::Bool(value.is_ok())),
            };
        }
        let function = self.evaluate(state, callee)?;
        let Some((id, this)) = self.declared_function(&function) else {
            let arguments = self.all(state, written)?;
            return self.apply(state, &function, arguments);
        };
        let written = self.in_order(state, Symbol::Decl(id), callee, written)?;
        let arguments = self.all(state, &written)?;
        if self.auditing().is_some() {
            self.check_recursion(state, span, &written, id, this, &arguments)?;
        }
        self.apply(state, &function, arguments)
    }

    pub(crate) fn in_order<'e>(
        &self,
        state: &State,
        called: Symbol,
        callee: &Expr,
        written: &'e [Expr],
    ) -> Outcome<Cow<'e, [Expr]>> {
        in_order(&Context::new(self.program, state.owner), called, callee, written)
            .ok_or(Stuck::Unknown)
    }

    pub(crate) fn apply(
        &mut self,
        state: &State,
        function: &Value,
        arguments: Vec<Value>,
    ) -> Outcome<Value> {
        let Value::Function(index) = function else { return Err(Stuck::Unknown) };
        let function = self.functions.get(*index).cloned().ok_or(Stuck::Unknown)?;
        self.nested(|machine| match function {
            Function::Arbitrary(key, result, owner) => {
                machine.arbitrary_result(state, (key, arguments), &result, owner)
            }
            Function::Table { key, then, otherwise } => {
                Ok(if key == arguments { then } else { otherwise })
            }
            Function::Lambda(lambda, mut inner) => {
                inner.heap = state.heap.clone();
                machine.charge(inner.copy_work());
                for (variable, value) in lambda.variables.iter().zip(arguments) {
                    inner.set(&variable.name, value);
                }
                if lambda
                    .range
                    .as_ref()
                    .is_some_and(|it| machine.holds(&mut inner, it) == Ok(false))
                {
                    return Err(Stuck::IllFormed);
                }
                machine.evaluate(&mut inner, lambda.terms.first().ok_or(Stuck::Unknown)?)
            }
            Function::Declared(id, this) => machine.apply_declared(state, id, this, arguments),
        })
    }

    fn apply_declared(
        &mut self,
        state: &State,
        id: DeclId,
        this: Option<Value>,
        arguments: Vec<Value>,
    ) -> Outcome<Value> {
        let callable = self.program[id]
            .callable()
            .filter(|callable| callable.kind == CallableKind::Function)
            .ok_or(Stuck::Unknown)?;
        let mut inner = self.enter(state, id, this.clone(), &arguments)?;
        // A two-state function sees its caller's old heap.
        inner.old_heap = state.old_heap.clone();
        let ty = &callable.results[0].ty;
        let Some(body) = &callable.value else {
            let is_specified = clauses_of(&callable.clauses, ClauseKind::Ensures).next().is_some();
            if is_specified || self.is_strict {
                return Err(Stuck::Unknown);
            }
            return self.arbitrary_result(state, (id, arguments), ty, id);
        };
        let value = self.evaluate(&mut inner, body)?;
        let value = self.conform(state, value, ty, id)?;
        self.note_call(id, this, arguments, &value);
        Ok(value)
    }

    /// The state in which a callee starts. Its preconditions must not be seen to fail.
    pub(crate) fn enter(
        &mut self,
        state: &State,
        id: DeclId,
        this: Option<Value>,
        arguments: &[Value],
    ) -> Outcome<State> {
        let callable = self.program[id]
            .callable()
            .filter(|callable| callable.parameters.len() == arguments.len())
            .ok_or(Stuck::Unknown)?;
        let mut inner = State { old_heap: state.heap.clone(), ..state.inside(id) };
        inner.declare("this", this);
        self.charge(callable.clauses.len() / 4);
        for (parameter, value) in callable.parameters.iter().zip(arguments) {
            if parameter.ty.is("nat") && value.is_negative_integer() {
                return Err(Stuck::IllFormed);
            }
            inner.set(&parameter.name, self.conform(state, value.clone(), &parameter.ty, id)?);
        }
        let fails = self.nested(|machine| {
            clauses_of(&callable.clauses, ClauseKind::Requires)
                .any(|required| machine.holds(&mut inner, required) == Ok(false))
        });
        if fails { Err(Stuck::IllFormed) } else { Ok(inner) }
    }
}
