//! Names, fields and calls.

use laurel_syntax::ast::{CallableKind, ClauseKind, ItemKind, clauses_of};
use laurel_syntax::{Collection, DeclId, Expr, ExprKind, Symbol};

use crate::machine::{Function, Machine};
use crate::state::{Cell, State};
use crate::value::{Outcome, Stuck, Value};

impl Machine<'_> {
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

    pub(crate) fn named_value(&mut self, state: &mut State, expr: &Expr) -> Outcome<Value> {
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
        if is_complete { Ok(Value::Data(id, index, fields.into())) } else { Err(Stuck::Unknown) }
    }

    fn member_value(&mut self, state: &State, id: DeclId, this: Option<Value>) -> Outcome<Value> {
        match &self.program[id].item.kind {
            ItemKind::Field { value: Some(value), .. } => {
                let mut inside = state.inside(id);
                inside.declare("this", this);
                self.evaluate(&mut inside, value)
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

    pub(crate) fn call(
        &mut self,
        state: &mut State,
        callee: &Expr,
        arguments: &[Expr],
    ) -> Outcome<Value> {
        let arguments = self.all(state, arguments)?;
        if let Some(Symbol::Constructor(id, index)) = self.path(state, callee) {
            return self.construct(id, index, arguments);
        }
        let function = self.evaluate(state, callee)?;
        self.apply(state, &function, arguments)
    }

    pub(crate) fn apply(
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
                self.charge(inner.copy_work());
                for (variable, value) in lambda.variables.iter().zip(arguments) {
                    inner.set(&variable.name, value);
                }
                self.evaluate(&mut inner, lambda.terms.first().ok_or(Stuck::Unknown)?)
            }
            Function::Declared(id, this) => {
                let callable = self.program[id]
                    .callable()
                    .filter(|callable| callable.kind == CallableKind::Function)
                    .ok_or(Stuck::Unknown)?;
                let mut inner = self.enter(state, id, this, &arguments)?;
                match &callable.value {
                    Some(value) => self.evaluate(&mut inner, value),
                    None if callable
                        .clauses
                        .iter()
                        .any(|clause| clause.kind == ClauseKind::Ensures) =>
                    {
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
            if parameter.ty.is("nat") && value.as_int()? < 0 {
                return Err(Stuck::IllFormed);
            }
            inner.set(&parameter.name, value.clone());
        }
        let fails = clauses_of(&callable.clauses, ClauseKind::Requires)
            .any(|required| self.holds(&mut inner, required) == Ok(false));
        if fails { Err(Stuck::IllFormed) } else { Ok(inner) }
    }
}
