//! What types ask of values: constraints, widths and conversions.

use std::collections::BTreeMap;

use laurel_symbolic::make;
use laurel_syntax::ast::{ItemKind, StmtKind};
use laurel_syntax::{DeclId, Expr, ExprKind, Literal, Op, Pattern, Program, Substitution, Type};

use crate::assignments::Place;
use crate::machine::Machine;
use crate::numbers::{Ratio, width_of};
use crate::state::{Cell, State};
use crate::value::{Outcome, Stuck, Value};

/// How many synonyms and subset types are looked through. It also ends cycles.
const MAX_LAYERS: usize = 8;

/// A type as written in `owner`, and then the base of each in turn.
struct Layer<'p> {
    ty: &'p Type,
    /// The declaration of `ty` with its constraint, if it has one.
    constraint: Option<(DeclId, &'p str, &'p Expr)>,
    is_newtype: bool,
}

fn layers<'p>(program: &'p Program, mut owner: DeclId, mut ty: &'p Type) -> Vec<Layer<'p>> {
    let mut layers = Vec::new();
    while let Type::Named(name, _) = ty
        && layers.len() < MAX_LAYERS
        && !matches!(name.as_str(), "int" | "nat" | "bool" | "seq" | "set" | "array")
        && let Some(id) = program.lookup_type(owner, name)
        && let ItemKind::Type { base, constraint, is_new } = &program[id].item.kind
    {
        let constraint =
            constraint.as_ref().map(|(name, condition)| (id, name.as_str(), condition));
        layers.push(Layer { ty, constraint, is_newtype: *is_new });
        (owner, ty) = (id, base);
    }
    layers.push(Layer { ty, constraint: None, is_newtype: false });
    layers
}

/// `ty` with its synonyms, subset types and newtypes looked through.
pub(crate) fn base_of(program: &Program, owner: DeclId, ty: &Type) -> Type {
    let mut base = ty.clone();
    for _ in 0..MAX_LAYERS {
        let Type::Named(name, arguments) = &base else { break };
        let Some(item) = program.lookup_type(owner, name).map(|id| &program[id].item) else {
            break;
        };
        match &item.kind {
            ItemKind::Type { base: next, .. } if *next != Type::Unknown => {
                base = instantiate(next, &item.type_parameters, arguments);
            }
            _ => break,
        }
    }
    base
}

/// `ty` with `arguments` for the type parameters of these names.
pub(crate) fn instantiate(ty: &Type, names: &[String], arguments: &[Type]) -> Type {
    let all = |types: &[Type]| types.iter().map(|ty| instantiate(ty, names, arguments)).collect();
    match ty {
        Type::Named(name, inner) => {
            let argument =
                names.iter().position(|own| own == name).and_then(|at| arguments.get(at));
            argument.cloned().unwrap_or_else(|| Type::Named(name.clone(), all(inner)))
        }
        Type::Tuple(parts) => Type::Tuple(all(parts)),
        other => other.clone(),
    }
}

/// The conditions under which `expr` is of the type `ty`.
pub(crate) fn constraints(program: &Program, owner: DeclId, ty: &Type, expr: &Expr) -> Vec<Expr> {
    let layers = layers(program, owner, ty);
    // Arithmetic in a newtype must stay inside it, so the condition is about integers.
    let is_newtype = layers.iter().any(|layer| layer.is_newtype);
    let expr = &if is_newtype { in_integers(expr) } else { expr.clone() };
    let mut conditions = Vec::new();
    for layer in layers.iter().rev() {
        if layer.ty.is("nat") {
            conditions.push(Expr::binary(Op::Le, &make::int(0), expr));
        } else if let Some((_, name, condition)) = layer.constraint {
            let value = Substitution::from([(name.to_owned(), expr.clone())]);
            conditions.extend(condition.substitute(&value).conjuncts());
        } else if forbids_null(program, owner, layer.ty) {
            conditions.push(Expr::binary(Op::Ne, expr, &ExprKind::Literal(Literal::Null).into()));
        }
    }
    conditions
}

fn in_integers(expr: &Expr) -> Expr {
    match expr.kind() {
        ExprKind::Literal(_) => expr.clone(),
        ExprKind::Binary(..) | ExprKind::Negate(_) => expr.map(in_integers),
        _ => ExprKind::As(expr.clone(), Type::simple("int")).into(),
    }
}

fn forbids_null(program: &Program, owner: DeclId, ty: &Type) -> bool {
    let Type::Named(name, _) = ty else { return false };
    let is_class = |id| matches!(program[id].item.kind, ItemKind::Class { .. });
    !name.ends_with('?')
        && (name == "array" || program.lookup_type(owner, name).is_some_and(is_class))
}

impl Machine<'_> {
    /// `value` as a value of `ty`, which is written in `owner`. Only a strict run checks that it is one.
    pub(crate) fn conform(
        &mut self,
        state: &State,
        value: Value,
        ty: &Type,
        owner: DeclId,
    ) -> Outcome<Value> {
        let Type::Named(name, _) = ty else { return Ok(value) };
        if name == "int" || !(self.is_strict || matches!(value, Value::Int(_))) {
            return Ok(value);
        }
        let layers = layers(self.program, owner, ty);
        let value = match (value, layers.last().map(|layer| layer.ty)) {
            (Value::Int(number), Some(Type::Named(base, _))) => {
                width_of(base).map_or(Value::Int(number), |width| Value::Bits(width, number))
            }
            (value, _) => value,
        };
        if self.is_strict && !self.meets(state, &value, &layers, owner) {
            return Err(Stuck::IllFormed);
        }
        Ok(value)
    }

    fn meets(&mut self, state: &State, value: &Value, layers: &[Layer<'_>], owner: DeclId) -> bool {
        layers.iter().rev().all(|layer| match (layer.constraint, value) {
            (Some((id, name, condition)), _) => {
                let mut inside = state.inside(id);
                inside.set(name, value.clone());
                self.nested(|machine| machine.holds(&mut inside, condition)) != Ok(false)
            }
            (None, _) if value.is_negative_integer() => !layer.ty.is("nat"),
            (None, Value::Null) => !forbids_null(self.program, owner, layer.ty),
            (None, _) => true,
        })
    }

    /// `value as ty`.
    pub(crate) fn convert(
        &mut self,
        state: &State,
        value: Value,
        ty: &Type,
        owner: DeclId,
    ) -> Outcome<Value> {
        let base = base_of(self.program, owner, ty);
        let number = match &value {
            Value::Int(_) | Value::LargeInt(_) => value,
            Value::Bits(_, number) => Value::Int(*number),
            Value::Char(character) => Value::Int(u32::from(*character).into()),
            Value::Real(_) if base.is("real") => return self.conform(state, value, ty, owner),
            Value::Real(real) if real.is_whole() => Value::integer(real.floor())?,
            Value::Real(_) => return Err(Stuck::IllFormed),
            _ => return self.conform(state, value, ty, owner),
        };
        let Type::Named(name, _) = &base else { return Err(Stuck::Unknown) };
        let small = number.as_int().map_err(|_| Stuck::IllFormed);
        let converted = match (name.as_str(), width_of(name)) {
            ("real", _) => Value::Real(Ratio::new(number.as_large()?, 1)?),
            ("char", _) => Value::character(small?)?,
            (_, Some(width)) if (0..1 << width).contains(&small?) => Value::Bits(width, small?),
            (_, Some(_)) => return Err(Stuck::IllFormed),
            _ if name.starts_with("bv") => return Err(Stuck::Unknown),
            _ => number,
        };
        self.conform(state, converted, ty, owner)
    }

    /// `value is ty`, for an object.
    pub(crate) fn is_instance(&self, state: &State, value: &Value, ty: &Type) -> Outcome<bool> {
        let Type::Named(name, _) = ty else { return Err(Stuck::Unknown) };
        match (state.cell(value), self.program.lookup_type(state.owner, name)) {
            (Some(Cell::Object(class, _)), Some(id)) => {
                Ok(self.program.ancestry(*class).contains(&id))
            }
            _ if *value == Value::Null => Ok(name.ends_with('?')),
            _ => Err(Stuck::Unknown),
        }
    }

    /// The type that a place is declared with, and the declaration in which that is written.
    /// `target` names the place.
    pub(crate) fn declared_type(
        &mut self,
        state: &mut State,
        place: &Place<'_>,
        target: &Expr,
    ) -> Option<(Type, DeclId)> {
        let program = self.program;
        match (place, target.kind()) {
            (Place::Variable(name), _) => {
                let of_member = || variable_types(program, state.owner);
                let ty = *self.declared.entry(state.owner).or_insert_with(of_member).get(name)?;
                Some((ty.clone(), state.owner))
            }
            (Place::Field(address, name), _) => {
                let Cell::Object(class, _) = state.heap.get(*address)? else { return None };
                let field = program.member(*class, name)?.decl()?;
                let ItemKind::Field { ty, .. } = &program[field].item.kind else { return None };
                Some((ty.clone(), field))
            }
            (Place::Element(..), ExprKind::Index(array, _)) => {
                let holder = self.aside(|machine| machine.place(state, array)).ok()?;
                let (ty, owner) = self.declared_type(state, &holder, array)?;
                Some((ty.argument(0), owner))
            }
            _ => None,
        }
    }

    /// A value for `target` where Dafny allows any. Only a strict run makes one up.
    pub(crate) fn any_value(&mut self, state: &State, target: &Expr, ty: &Type) -> Option<Value> {
        if !self.is_strict {
            return None;
        }
        let made = self.aside(|machine| machine.arbitrary(&mut state.inside(state.owner), ty));
        let value = made.ok().filter(|value| !value.has_reference())?;
        self.note_given(target.clone(), &value);
        Some(value)
    }
}

/// The variables of a member, less those whose name is also that of one with another type.
fn variable_types(program: &Program, member: DeclId) -> BTreeMap<&str, &Type> {
    let Some(callable) = program[member].callable() else { return BTreeMap::new() };
    let locals = callable.statements().flat_map(|statement| match &statement.kind {
        StmtKind::Var { patterns, .. } => patterns.iter().flat_map(Pattern::variables).collect(),
        _ => Vec::new(),
    });
    let mut types = BTreeMap::new();
    for variable in callable.parameters.iter().chain(&callable.results).chain(locals) {
        let known = types.entry(variable.name.as_str()).or_insert(&variable.ty);
        if **known != variable.ty {
            *known = &Type::Unknown;
        }
    }
    types
}
