//! What is known at one point of a body.

use std::collections::BTreeMap;

use crate::ast::Method;
use crate::expr::{Expr, Kind};

/// An expression of more parts than this is too much to read.
const MOST_PARTS: usize = 24;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Value {
    /// Over the state on entry.
    pub(super) expr: Option<Expr>,
    /// Whether it is known not to be null.
    pub(super) is_object: bool,
}

#[derive(Clone, Debug)]
pub(super) struct State {
    pub(super) conditions: Vec<Expr>,
    /// Whether every run that meets the conditions, and does not throw, comes here.
    pub(super) is_exact: bool,
    pub(super) locals: BTreeMap<String, Value>,
    /// Those of `this` that have been assigned.
    pub(super) fields: BTreeMap<String, Value>,
    /// Whether its other fields are as they were.
    pub(super) has_old_fields: bool,
    /// Whether all other objects are.
    pub(super) has_old_objects: bool,
}

pub(super) fn field(name: &str) -> Expr {
    Expr::new(Kind::Field(name.to_owned()), [Expr::name("this")])
}

impl Value {
    pub(super) const UNKNOWN: Self = Self { expr: None, is_object: false };
    pub(super) const OBJECT: Self = Self { expr: None, is_object: true };

    pub(super) fn of(expr: Option<Expr>) -> Self {
        Self { expr: expr.filter(|it| it.descendants().len() <= MOST_PARTS), is_object: false }
    }

    /// An operation on values, which is known if they all are.
    pub(super) fn built(kind: &Kind, operands: &[Self]) -> Self {
        let operands: Option<Vec<Expr>> = operands.iter().map(|it| it.expr.clone()).collect();
        Self::of(operands.map(|operands| Expr::new(kind.clone(), operands)))
    }

    pub(super) fn either(test: &Self, then: &Self, otherwise: &Self) -> Self {
        let expr = match then.expr == otherwise.expr {
            true => then.expr.clone(),
            false => {
                Self::built(&Kind::Conditional, &[test.clone(), then.clone(), otherwise.clone()])
                    .expr
            }
        };
        Self { expr, is_object: then.is_object && otherwise.is_object }
    }
}

impl State {
    pub(super) fn on_entry(method: &Method) -> Self {
        let own = |name: &String| (name.clone(), Value::of(Some(Expr::name(name))));
        Self {
            conditions: Vec::new(),
            is_exact: true,
            locals: method.parameters.iter().map(|it| own(&it.name)).collect(),
            fields: BTreeMap::new(),
            // Before a constructor there is no object.
            has_old_fields: method.result.is_some(),
            has_old_objects: true,
        }
    }

    /// The state in the branch where `test` is as `holds` says.
    pub(super) fn assuming(&self, test: &Value, holds: bool) -> Self {
        let mut state = self.clone();
        match &test.expr {
            Some(test) => state
                .conditions
                .extend(if holds { test.clone() } else { test.negated() }.conjuncts()),
            None => state.is_exact = false,
        }
        state
    }

    /// The state after both branches of a test on this one have run to their ends.
    pub(super) fn joined(&self, test: &Value, then: &Self, otherwise: &Self) -> Self {
        let either = |a: Option<&Value>, b: Option<&Value>| {
            a.zip(b).map_or(Value::UNKNOWN, |(a, b)| Value::either(test, a, b))
        };
        let local = |name: &String| {
            (name.clone(), either(then.locals.get(name), otherwise.locals.get(name)))
        };
        let field = |name: &String| {
            (name.clone(), Value::either(test, &then.field(name), &otherwise.field(name)))
        };
        Self {
            conditions: self.conditions.clone(),
            is_exact: self.is_exact,
            locals: self.locals.keys().map(local).collect(),
            fields: then.fields.keys().chain(otherwise.fields.keys()).map(field).collect(),
            has_old_fields: then.has_old_fields && otherwise.has_old_fields,
            has_old_objects: then.has_old_objects && otherwise.has_old_objects,
        }
    }

    pub(super) fn field(&self, name: &str) -> Value {
        self.fields
            .get(name)
            .cloned()
            .unwrap_or_else(|| Value::of(self.has_old_fields.then(|| field(name))))
    }

    /// Whether a read of the heap gives here what it gave on entry.
    pub(super) fn still_has(&self, read: &Expr) -> bool {
        match &read.kind {
            Kind::Field(name) if *read == field(name) => {
                self.has_old_fields && !self.fields.contains_key(name)
            }
            Kind::Index => self.has_old_objects,
            _ => {
                self.has_old_objects
                    && ((self.has_old_fields && self.fields.is_empty()) || !is_about_this(read))
            }
        }
    }

    pub(super) fn forget_heap(&mut self) {
        (self.has_old_fields, self.has_old_objects) = (false, false);
        self.fields.clear();
    }
}

fn is_about_this(call: &Expr) -> bool {
    matches!(call.kind, Kind::Call(_))
        || call.operands.iter().any(|it| it.as_name() == Some("this"))
}
