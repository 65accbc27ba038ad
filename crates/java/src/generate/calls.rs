//! Runs calls: those of the project by their bodies, and those of the library by what is known.

use super::state::{State, Value};
use super::{Summary, Walk};
use crate::expr::{Expr, Kind};
use crate::members::Member;
use crate::project::MethodId;
use crate::types::{Type, is_primitive};

/// The library's methods of these names never give null.
const NEVER_NULL: [&str; 12] = [
    "toString", "iterator", "stream", "getClass", "clone", "toArray", "asList", "copyOf", "keySet",
    "values", "entrySet", "valueOf",
];

impl<'p> Walk<'_, 'p> {
    pub(super) fn call(&mut self, state: &mut State, expr: &Expr) -> Value {
        let member = self.callee(expr);
        let (object, arguments) = match (&expr.kind, expr.operands.split_first()) {
            (Kind::Send(_), Some((object, arguments))) => (Some(object), arguments),
            _ => (None, &expr.operands[..]),
        };
        let is_static = member.as_ref().is_some_and(Member::is_static);
        let receiver = object
            .map(|it| if is_static { Value::of(Some(it.clone())) } else { self.value(state, it) });
        let values: Vec<Value> = arguments.iter().map(|it| self.value(state, it)).collect();
        receiver.iter().filter(|_| !is_static).for_each(|it| self.dereference(state, it));
        let is_new = matches!(expr.kind, Kind::New { .. });
        let is_own =
            !is_new && object.is_none_or(|it| matches!(it.as_name(), Some("this" | "super")));
        if let Kind::New { ty, listed } = &expr.kind
            && ty.dimensions > 0
        {
            let lengths = values.iter().flat_map(|it| &it.expr).filter(|_| !listed);
            lengths
                .for_each(|it| self.need(state, Some(it.join(">=", &Expr::literal("int", "0")))));
            return Value::OBJECT;
        }

        let (project, id) = (self.checker.project, member.and_then(|it| it.method).map(|it| it.0));
        let summary = id.and_then(|id| Some((id, self.generator.summary(id, self.depth - 1)?)));
        let is_pure = id.is_some_and(|id| project.is_pure(id));
        let as_written =
            Value::built(&expr.kind, &[Vec::from_iter(receiver.clone()), values.clone()].concat());
        let mut value =
            if is_pure && !is_new { self.changeable(state, as_written) } else { Value::UNKNOWN };
        match (id, &summary) {
            (_, Some((id, summary))) => {
                let result = self.follow(state, *id, summary, &values, is_own);
                value = Value { expr: value.expr.or(result.expr), is_object: result.is_object };
            }
            (Some(id), None) if id.class.is_library() => {
                if let ("requireNonNull", [checked, ..]) = (&*project.method(id).name, &values[..])
                {
                    self.need(state, checked.expr.as_ref().map(|it| it.join("!=", &Expr::null())));
                    return Value { is_object: true, ..checked.clone() };
                }
                value.is_object = self.call_library(state, id, receiver, &values);
                // A new string is equal to another made in the same way, but is not the same object.
                value.expr = value.expr.filter(|_| !value.is_object);
            }
            _ => {}
        }
        if !is_pure && summary.as_ref().is_none_or(|(_, it)| it.writes > 0) {
            self.found.writes += 1;
            state.has_old_objects = false;
            let hands_on_this = arguments.iter().any(|it| it.as_name() == Some("this"));
            if (is_own && !is_static) || hands_on_this {
                state.forget_heap();
            }
        }
        if is_new { Value::OBJECT } else { value }
    }

    /// Takes on what a method of the library needs, and tells whether its result is never null.
    fn call_library(
        &mut self,
        state: &mut State,
        id: MethodId,
        receiver: Option<Value>,
        arguments: &[Value],
    ) -> bool {
        let project = self.checker.project;
        let (class, method) = (project[id.class].name.as_str(), project.method(id));
        let length = match method.name.as_str() {
            "charAt" => Some("length"),
            "get" if class.ends_with("List") => Some("size"),
            _ => None,
        };
        if let (Some(length), [index], Some(list)) = (length, arguments, receiver) {
            let length =
                self.changeable(state, Value::built(&Kind::Send(length.to_owned()), &[list]));
            self.within(state, index, &length);
        }
        let is_reference =
            method.result.as_ref().is_some_and(|it| !is_primitive(&it.name) || it.dimensions > 0);
        is_reference && (class.starts_with("String") || NEVER_NULL.contains(&method.name.as_str()))
    }

    fn callee(&mut self, expr: &Expr) -> Option<Member<'p>> {
        let (project, own) = (self.checker.project, self.checker.id.class);
        let ty = match &expr.kind {
            Kind::New { ty, .. } => self.checker.resolve(ty),
            Kind::Call(name) if name == "this" => project.own_type(own),
            Kind::Call(name) if name == "super" => {
                self.checker.resolve(project[own].supertypes.first()?)
            }
            _ => return self.checker.member(expr).ok(),
        };
        let Type::Class(class, _) = ty else { return None };
        let arguments: Vec<Type> =
            expr.operands.iter().map(|it| self.checker.type_of(it)).collect();
        project.choose(&project.constructors(class), &arguments)
    }

    /// Takes on what a callee needs, and gives what it returns.
    fn follow(
        &mut self,
        state: &State,
        id: MethodId,
        summary: &Summary,
        arguments: &[Value],
        is_own: bool,
    ) -> Value {
        let callee = self.checker.project.method(id);
        // What a constructor's callee reads of the object was not there on entry.
        let is_at_home =
            is_own && id.class == self.checker.id.class && self.checker.method().result.is_some();
        let argument = |name: &str| {
            let index = callee.parameters.iter().position(|it| it.name == name)?;
            let is_spread = callee.is_variadic && index + 1 == callee.parameters.len();
            Some(arguments.get(index).and_then(|it| it.expr.clone()).filter(|_| !is_spread))
        };
        let here = |expr: &Expr| {
            let can_move = |part: &&Expr| match &part.kind {
                _ if summary.changeable.contains(part) && !state.still_has(part) => false,
                Kind::Name(name) => argument(name).map_or(
                    is_at_home && (name == "this" || !state.locals.contains_key(name)),
                    |it| it.is_some(),
                ),
                Kind::Call(_) => is_at_home,
                _ => true,
            };
            expr.descendants()
                .iter()
                .all(can_move)
                .then(|| expr.rewritten(&|it| argument(it.as_name()?)?))
        };
        let moved: Vec<Expr> = summary.changeable.iter().filter_map(here).collect();
        self.found.changeable.extend(moved);
        for (conditions, claim) in &summary.needs {
            let Some(conditions) = conditions.iter().map(here).collect::<Option<Vec<_>>>() else {
                continue;
            };
            let inner = conditions
                .into_iter()
                .fold(state.clone(), |state, it| state.assuming(&Value::of(Some(it)), true));
            let is_settled = |it: &Expr| {
                it.operands.iter().any(|it| it.as_name() == Some("this"))
                    && it.operands.contains(&Expr::null())
            };
            self.need(&inner, here(claim).filter(|it| !is_settled(it)));
        }
        let expr = match &summary.exits[..] {
            [(_, only)] => only.expr.as_ref().and_then(here),
            _ => None,
        };
        let is_object = !summary.exits.is_empty() && summary.exits.iter().all(|it| it.1.is_object);
        Value { is_object, ..Value::of(expr) }
    }
}
