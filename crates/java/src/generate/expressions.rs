//! Evaluates expressions in Java's order, and notes what each needs so as not to throw.

use super::literals;
use super::term::{Op, Term};
use super::walk::{Value, Walk};
use crate::ast::TypeName;
use crate::expr::{Expr, Kind};
use crate::types::{BOOLEAN, INT, Type};

impl Walk<'_> {
    /// The value of an expression that is assigned or passed to something of type `ty`.
    pub(super) fn value_as(&mut self, expr: &Expr, ty: &Type) -> Term {
        let value = self.value(expr);
        self.convert(&value, ty)
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Value {
        self.steps += 1;
        self.nesting += 1;
        let value = self.evaluate(expr);
        self.nesting -= 1;
        value
    }

    fn evaluate(&mut self, expr: &Expr) -> Value {
        let operands = &expr.operands[..];
        match &expr.kind {
            Kind::Literal(ty, text) => match literals::term(self.project, ty, text) {
                Some(term) => term.into(),
                None if *ty == "String" => self.object(&self.project.known(ty)),
                None => self.unknown(&Type::Primitive(ty)),
            },
            Kind::Name(name) if name == "this" || name == "super" => self.this(name),
            Kind::Name(_) | Kind::Field(_) | Kind::Index => {
                let place = self.place(expr);
                self.read(&place)
            }
            Kind::Call(name) if name == "this" || name == "super" => self.delegate(name, operands),
            Kind::Call(name) => self.call_by_name(name, operands),
            Kind::Send(name) => self.call_on(&operands[0], name, &operands[1..]),
            Kind::New { ty, listed, .. } if *listed || ty.dimensions > 0 => {
                self.new_array(ty, *listed, operands)
            }
            Kind::New { ty, has_body, .. } => self.new_object(ty, *has_body, operands),
            Kind::Assign(operator) => self.assign(&operands[0], *operator, &operands[1]),
            Kind::Postfix(operator) => {
                let place = self.place(&operands[0]);
                let before = self.read(&place);
                let after = self.binary(operator, &before, &Term::int(1).into());
                self.write(&place, &after);
                before
            }
            Kind::Unary(operator) => {
                let operand = self.value(&operands[0]);
                self.unary(operator, &operand)
            }
            Kind::Binary(operator @ ("&&" | "||")) => self.short_circuit(operator, operands),
            Kind::Binary(operator) => {
                let (left, right) = (self.value(&operands[0]), self.value(&operands[1]));
                self.binary(operator, &left, &right)
            }
            Kind::Conditional => self.conditional(operands),
            Kind::Cast(ty) => {
                let ty = self.resolve(ty);
                Value { term: self.value_as(&operands[0], &ty), ty }
            }
            Kind::InstanceOf(ty) => self.instance_of(&operands[0], ty),
            Kind::ClassLiteral => self.object(&self.project.known("Class")),
            Kind::Function => {
                // Its body runs only inside a call that is not followed, which forgets the heap.
                for object in operands {
                    self.value(object);
                }
                self.object(&Type::Unknown)
            }
            Kind::Opaque(_) | Kind::Quantified(..) => {
                self.forget_heap();
                for local in &mut self.state.locals {
                    local.value = self.symbols.unknown(&local.ty);
                }
                self.unknown(&Type::Unknown)
            }
        }
    }

    /// `this` or `super`.
    fn this(&self, word: &str) -> Value {
        let ty = match word {
            "this" => self.project.own_type(self.frame.class),
            _ => self.project.superclass(self.frame.class),
        };
        match &self.frame.this {
            Some(this) => Value { term: this.clone(), ty },
            None => self.unknown(&ty),
        }
    }

    fn assign(&mut self, target: &Expr, operator: Option<&'static str>, source: &Expr) -> Value {
        let place = self.place(target);
        let value = match operator {
            Some(operator) => {
                let (left, right) = (self.read(&place), self.value(source));
                self.binary(operator, &left, &right)
            }
            None => self.value(source),
        };
        self.write(&place, &value)
    }

    fn short_circuit(&mut self, operator: &str, operands: &[Expr]) -> Value {
        let left = self.value_as(&operands[0], &BOOLEAN);
        let term = self.fork(&left, |walk, holds| {
            let is_settled = holds == (operator == "||");
            if is_settled { Term::boolean(holds) } else { walk.value_as(&operands[1], &BOOLEAN) }
        });
        term.into()
    }

    /// The type of `?:` comes from both branches and converts each, so the join of their values is
    /// right only where that conversion changes neither.
    fn conditional(&mut self, operands: &[Expr]) -> Value {
        let test = self.value_as(&operands[0], &BOOLEAN);
        let mut branches = Vec::new();
        let term = self.fork(&test, |walk, holds| {
            let value = walk.value(&operands[if holds { 1 } else { 2 }]);
            branches.push(value.clone());
            value.term
        });
        let (then, otherwise, project) = (&branches[0], &branches[1], self.project);
        let may_unbox = |ty: &Type| *ty == Type::Unknown || project.unboxed(ty).is_some();
        let is_converted = (may_unbox(&then.ty) && may_unbox(&otherwise.ty))
            || branches.iter().any(|branch| !branch.term.is_reference());
        if then.ty == otherwise.ty && then.ty != Type::Unknown {
            return Value { term, ty: then.ty.clone() };
        }
        if !is_converted {
            let ty = match (&then.ty, &otherwise.ty) {
                (ty, Type::Null) | (Type::Null, ty) => ty.clone(),
                _ => Type::Unknown,
            };
            return Value { term, ty };
        }
        if self.state.facts.is_object(&term) {
            self.object(&Type::Unknown)
        } else {
            self.unknown(&Type::Unknown)
        }
    }

    fn instance_of(&mut self, operand: &Expr, ty: &TypeName) -> Value {
        let object = self.value(operand).term;
        self.tested_for_null.push(object.clone());
        let term = match self.resolve(ty) {
            Type::Class(class, _) => Term::new(Op::InstanceOf(class), [object], BOOLEAN),
            _ => object.not_null().test("&&", &self.symbols.unknown(&BOOLEAN)),
        };
        self.symbols.bounded(term).into()
    }

    /// The operands are the elements if they are `listed`, and otherwise the lengths.
    fn new_array(&mut self, ty: &TypeName, listed: bool, operands: &[Expr]) -> Value {
        let values: Vec<Value> = operands.iter().map(|operand| self.value(operand)).collect();
        let lengths: Vec<Term> = match listed {
            true => vec![Term::int(values.len() as i64)],
            false => values.iter().map(|length| self.convert(length, &INT)).collect(),
        };
        for length in &lengths {
            self.need(&length.test(">=", &Term::int(0)));
        }
        let array = self.symbols.fresh(&self.resolve(ty));
        if let Some(length) = lengths.first() {
            self.lengths.push((array.clone(), length.clone()));
        }
        array.into()
    }
}
