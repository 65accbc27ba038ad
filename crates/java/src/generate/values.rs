//! Runs expressions, and notes what each needs so as not to throw.

use super::Walk;
use super::state::{State, Value, field};
use crate::expr::{Expr, Kind};
use crate::types::Type;

const LONGEST_LITERAL: usize = 40;

impl Walk<'_, '_> {
    pub(super) fn value(&mut self, state: &mut State, expr: &Expr) -> Value {
        let operands = &expr.operands[..];
        match &expr.kind {
            Kind::Literal("String", text)
                if text.len() > LONGEST_LITERAL || text.starts_with("\"\"\"") =>
            {
                Value::OBJECT
            }
            Kind::Literal(ty, _) => Value { expr: Some(expr.clone()), is_object: *ty == "String" },
            Kind::Name(name) if name == "this" => {
                Value { expr: Some(expr.clone()), is_object: true }
            }
            Kind::Name(name) if self.is_local(name) => {
                state.locals.get(name).cloned().unwrap_or(Value::UNKNOWN)
            }
            Kind::Name(_) | Kind::Field(_) => self.read(state, expr),
            Kind::Call(_) | Kind::Send(_) | Kind::New { .. } => self.call(state, expr),
            Kind::Assign(operator) => self.assign(state, &operands[0], *operator, &operands[1]),
            Kind::Binary("&&" | "||") | Kind::Conditional => self.choice(state, expr),
            Kind::Cast(ty) if !self.checker.resolve(ty).is_primitive() => {
                self.value(state, &operands[0])
            }
            Kind::ClassLiteral | Kind::Opaque("a lambda" | "a method reference") => Value::OBJECT,
            Kind::Opaque(_) | Kind::Quantified(..) => {
                self.found.writes += 1;
                state.forget_heap();
                state.locals.values_mut().for_each(|it| *it = Value::UNKNOWN);
                Value::UNKNOWN
            }
            kind => {
                let values: Vec<Value> = operands.iter().map(|it| self.value(state, it)).collect();
                let (project, ty) = (self.checker.project, self.checker.type_of(expr));
                match kind {
                    Kind::Binary("+") if !ty.is_primitive() => {
                        return Value { expr: None, is_object: ty != Type::Unknown };
                    }
                    Kind::Binary("/" | "%") if project.is_integral(&ty) => {
                        self.need(state, values[1].expr.as_ref().map(|it| it.join("!=", &zero())));
                    }
                    Kind::Unary("!") => {
                        return Value::of(values[0].expr.as_ref().map(Expr::negated));
                    }
                    Kind::Index => {
                        self.dereference(state, &values[0]);
                        self.within(
                            state,
                            &values[1],
                            &Value::built(&Kind::Field("length".to_owned()), &values[..1]),
                        );
                        return self.changeable(state, Value::built(kind, &values));
                    }
                    _ => {}
                }
                Value::built(kind, &values)
            }
        }
    }

    fn is_local(&self, name: &str) -> bool {
        self.checker.variables.iter().any(|it| it.0 == name)
    }

    /// `&&`, `||` and `?:`, whose later operands may not be evaluated.
    fn choice(&mut self, state: &mut State, expr: &Expr) -> Value {
        let test = self.value(state, &expr.operands[0]);
        let holds = expr.kind != Kind::Binary("||");
        let (mut first, mut second) = (state.assuming(&test, holds), state.assuming(&test, !holds));
        let then = self.value(&mut first, &expr.operands[1]);
        let otherwise = expr.operands.get(2).map(|it| self.value(&mut second, it));
        *state = if holds {
            state.joined(&test, &first, &second)
        } else {
            state.joined(&test, &second, &first)
        };
        match otherwise {
            Some(otherwise) => Value::either(&test, &then, &otherwise),
            None => Value::built(&expr.kind, &[test, then]),
        }
    }

    /// The name of the field of `this` that `expr` is, if it is one.
    fn own_field<'e>(&mut self, expr: &'e Expr) -> Option<&'e str> {
        let name = match &expr.kind {
            Kind::Name(name) if !self.is_local(name) => name,
            Kind::Field(name) if expr.operands[0].as_name() == Some("this") => name,
            _ => return None,
        };
        let project = self.checker.project;
        let all = project.fields(&project.own_type(self.checker.id.class), Some(name));
        all.first().is_some_and(|it| !it.is_static()).then_some(name)
    }

    fn read(&mut self, state: &mut State, expr: &Expr) -> Value {
        let member = self.checker.member(expr);
        let is_final =
            member.as_ref().map_or_else(|ty| ty.is_primitive(), |it| it.modifiers.has("final"));
        let value = match (self.own_field(expr), expr.operands.first()) {
            (Some(name), _) if is_final && self.checker.method().result.is_some() => {
                Value::of(Some(field(name)))
            }
            (Some(name), _) => {
                self.found.changeable.push(field(name));
                return state.field(name);
            }
            (None, Some(object)) if self.checker.class_named(object).is_none() => {
                let object = self.value(state, object);
                self.dereference(state, &object);
                Value::built(&expr.kind, &[object])
            }
            (None, _) => Value::of(member.is_ok().then(|| expr.clone())),
        };
        if is_final { value } else { self.changeable(state, value) }
    }

    /// A read of another object, which is the entry's for as long as nothing has been written.
    pub(super) fn changeable(&mut self, state: &State, value: Value) -> Value {
        let expr = value.expr.filter(|it| state.still_has(it));
        self.found.changeable.extend(expr.clone());
        Value { expr, ..value }
    }

    fn assign(
        &mut self,
        state: &mut State,
        target: &Expr,
        operator: Option<&'static str>,
        source: &Expr,
    ) -> Value {
        let whole = operator.map_or(source.clone(), |it| target.join(it, source));
        // Evaluating `a[i++]` twice would step twice.
        if operator.is_none() && !target.operands.is_empty() {
            self.value(state, target);
        }
        let value = self.value(state, &whole);
        let value = self.converted(value, &whole, target);
        if let Some(name) = target.as_name().filter(|it| self.is_local(it)) {
            state.locals.insert(name.to_owned(), value.clone());
        } else {
            self.found.writes += 1;
            match (self.own_field(target), &target.kind) {
                (Some(name), _) => drop(state.fields.insert(name.to_owned(), value.clone())),
                (None, Kind::Field(name)) => {
                    // The object may be `this` by another name.
                    state.fields.insert(name.clone(), Value::UNKNOWN);
                    state.has_old_objects = false;
                }
                (None, _) => state.has_old_objects = false,
            }
        }
        // The tree does not tell `i++` from `++i`.
        if operator.is_none() { value } else { Value::UNKNOWN }
    }

    /// A number that becomes a floating one, or a narrower one, is no longer what its expression says.
    pub(super) fn converted(&mut self, value: Value, source: &Expr, target: &Expr) -> Value {
        let (project, from, to) =
            (self.checker.project, self.checker.type_of(source), self.checker.type_of(target));
        let is_kept = !project.is_numeric(&to)
            || project.unboxed(&from) == project.unboxed(&to)
            || matches!(source.kind, Kind::Literal(..)) && project.is_integral(&to)
            || project.is_integral(&to) && project.fits(&from, &to) == Some(true);
        if is_kept { value } else { Value::UNKNOWN }
    }

    pub(super) fn dereference(&mut self, state: &State, object: &Value) {
        let parameters = &self.checker.method().parameters;
        let parameter = object
            .expr
            .as_ref()
            .filter(|it| parameters.iter().any(|own| Some(&*own.name) == it.as_name()));
        let is_tested = |it: &&Expr| {
            state
                .conditions
                .iter()
                .any(|test| matches!(test.kind, Kind::InstanceOf(_)) && test.operands[0] == **it)
        };
        self.need(
            state,
            parameter.filter(|it| !is_tested(it)).map(|it| it.join("!=", &Expr::null())),
        );
    }

    pub(super) fn within(&mut self, state: &State, index: &Value, length: &Value) {
        let Some((index, length)) = index.expr.as_ref().zip(length.expr.as_ref()) else { return };
        let one = Expr::literal("int", "1");
        if *index == zero() || *index == length.join("-", &one) {
            let is_known = state.conditions.contains(&length.join("!=", &zero()));
            return self.need(state, (!is_known).then(|| length.join(">", &zero())));
        }
        self.need(state, Some(zero().join("<=", index)));
        self.need(state, Some(index.join("<", length)));
    }

    pub(super) fn need(&mut self, state: &State, claim: Option<Expr>) {
        let parameters = &self.checker.method().parameters;
        let is_variable = |it: &&Expr| match &it.kind {
            Kind::Name(name) => name == "this" || parameters.iter().any(|own| own.name == *name),
            other => matches!(other, Kind::Call(_)),
        };
        for claim in claim.filter(|_| state.is_exact).iter().flat_map(Expr::conjuncts) {
            let is_known = state.conditions.iter().any(|it| implies(it, &claim));
            if !is_known && claim.descendants().iter().any(is_variable) {
                let is_new = |it: &(Vec<Expr>, Expr)| !(it.0.is_empty() && implies(&it.1, &claim));
                if self.found.needs.iter().all(is_new) {
                    self.found.needs.push((state.conditions.clone(), claim));
                }
            }
        }
    }
}

fn zero() -> Expr {
    Expr::literal("int", "0")
}

/// As `a < b` does `b >= a`.
fn implies(known: &Expr, claim: &Expr) -> bool {
    let (Kind::Binary(a), Kind::Binary(b)) = (&known.kind, &claim.kind) else {
        return known == claim;
    };
    let mirrored = match *b {
        "<" => ">",
        ">" => "<",
        "<=" => ">=",
        ">=" => "<=",
        "!=" | "==" => b,
        _ => return known == claim,
    };
    let follows = |b| *a == b || matches!((*a, b), ("<", "<=" | "!=") | (">", ">=" | "!="));
    (known.operands == claim.operands && follows(b))
        || (known.operands.iter().eq(claim.operands.iter().rev()) && follows(mirrored))
}
