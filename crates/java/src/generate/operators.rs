//! Java's operators and conversions. What JML may read otherwise than Java does is left unknown:
//! floating-point arithmetic, conversions that round, and most shifts.

use super::facts::Range;
use super::term::{Op, Term};
use super::walk::{Value, Walk};
use crate::types::{BOOLEAN, INT, Type};

/// Every integer up to this is exactly a `float`.
const EXACT_IN_FLOAT: i64 = 1 << 24;

impl Walk<'_> {
    /// What an assignment or a cast to `ty` makes of a value.
    pub(super) fn convert(&mut self, value: &Value, ty: &Type) -> Term {
        if *ty == Type::Unknown {
            return if value.term.is_reference() {
                value.term.clone()
            } else {
                self.unknown(ty).term
            };
        }
        if ty.is_primitive() {
            let own = self.unboxed(value);
            return self.cast(own, ty);
        }
        if value.term.is_reference() {
            value.term.clone()
        } else if value.term.ty.is_primitive() || self.state.facts.is_object(&value.term) {
            // Boxing may or may not make a new object.
            self.object(ty).term
        } else {
            self.unknown(ty).term
        }
    }

    /// The primitive value, which is of an unknown type if the value's own is.
    pub(super) fn unboxed(&mut self, value: &Value) -> Term {
        if value.term.ty.is_primitive() {
            return value.term.clone();
        }
        let Some(primitive) = self.project.unboxed(&value.ty) else {
            return self.symbols.unknown(&Type::Unknown);
        };
        self.need(&value.term.not_null());
        let method = match primitive {
            "boolean" => "booleanValue",
            "byte" => "byteValue",
            "short" => "shortValue",
            "char" => "charValue",
            "int" => "intValue",
            "long" => "longValue",
            "float" => "floatValue",
            _ => "doubleValue",
        };
        Term::new(Op::Method(method), [value.term.clone()], Type::Primitive(primitive))
    }

    fn cast(&self, term: Term, ty: &Type) -> Term {
        let is_integer = |ty| Range::of_type(ty).is_some();
        match (&term.op, &term.ty, ty) {
            _ if term.ty == *ty => term,
            (Op::Integer(value), _, _) if is_integer(ty) => wrapped((*value).into(), ty),
            (Op::Integer(value), _, Type::Primitive(name @ ("float" | "double")))
                if value.unsigned_abs() <= EXACT_IN_FLOAT.unsigned_abs() =>
            {
                let suffix = if *name == "float" { "f" } else { "" };
                Term::new(Op::Literal(name, format!("{value}.0{suffix}")), [], ty.clone())
            }
            (
                _,
                Type::Primitive("byte" | "short" | "char" | "int" | "float"),
                Type::Primitive("double"),
            ) => self.symbols.bounded(Term::new(Op::Cast, [term], ty.clone())),
            (_, own, _) if is_integer(own) && is_integer(ty) => {
                self.symbols.bounded(Term::new(Op::Cast, [term], ty.clone()))
            }
            _ => self.symbols.unknown(ty),
        }
    }

    pub(super) fn unary(&mut self, operator: &'static str, operand: &Value) -> Value {
        if operator == "!" {
            return self.convert(operand, &BOOLEAN).negated().into();
        }
        let operand = self.unboxed(operand);
        let Some(ty) = self.project.promoted(&operand.ty, &INT) else {
            return self.unknown(&Type::Unknown);
        };
        let term = match (operator, &operand.op) {
            ("+", _) => self.cast(operand, &ty),
            ("-", Op::Integer(value)) => wrapped(-i128::from(*value), &ty),
            _ => Term::new(Op::Unary(operator), [operand], ty),
        };
        self.symbols.bounded(term).into()
    }

    /// Any operator but `&&` and `||`.
    pub(super) fn binary(&mut self, operator: &'static str, left: &Value, right: &Value) -> Value {
        let is_primitive = |value: &Value| self.project.unboxed(&value.ty).is_some();
        if operator == "+" && !(is_primitive(left) && is_primitive(right)) {
            return self.concatenation([left, right]);
        }
        if matches!(operator, "==" | "!=")
            && let Some(term) = self.identity(operator, &left.term, &right.term)
        {
            return self.symbols.bounded(term).into();
        }
        let (left, right) = (self.unboxed(left), self.unboxed(right));
        let term = match operator {
            "==" | "!=" | "<" | "<=" | ">" | ">=" if is_compared_exactly(&left, &right) => {
                left.test(operator, &right)
            }
            "==" | "!=" | "<" | "<=" | ">" | ">=" => self.symbols.unknown(&BOOLEAN),
            _ if left.ty == BOOLEAN && right.ty == BOOLEAN => left.test(operator, &right),
            "<<" | ">>" | ">>>" => self.shift(operator, left, right),
            _ => self.arithmetic(operator, left, right),
        };
        self.symbols.bounded(term).into()
    }

    /// `==` or `!=` between references. `None` if either side may be primitive.
    fn identity(&mut self, operator: &'static str, left: &Term, right: &Term) -> Option<Term> {
        let (left, right) = if left.op == Op::Null { (right, left) } else { (left, right) };
        if right.op == Op::Null {
            self.tested_for_null.push(left.clone());
        } else if !left.is_reference() || !right.is_reference() {
            return None;
        }
        Some(left.test(operator, right))
    }

    /// A `+` that is not known to be between numbers.
    fn concatenation(&mut self, operands: [&Value; 2]) -> Value {
        if !operands.iter().all(|operand| self.is_plain_data(&operand.ty)) {
            // It may call a `toString`.
            self.forget_heap();
        }
        let string = self.project.known("String");
        if operands.iter().any(|operand| operand.ty == string) {
            self.object(&string)
        } else {
            self.unknown(&Type::Unknown)
        }
    }

    /// Whether values of the type never change, and have no methods but the library's own.
    pub(super) fn is_plain_data(&self, ty: &Type) -> bool {
        *ty == Type::Null
            || self.project.unboxed(ty).is_some()
            || *ty == self.project.known("String")
    }

    fn shift(&self, operator: &'static str, left: Term, count: Term) -> Term {
        let ty = self.project.promoted(&left.ty, &INT).unwrap_or(Type::Unknown);
        match (operator, &count.op) {
            (">>", Op::Integer(0..32)) if ty != Type::Unknown => {
                Term::new(Op::Binary(operator), [left, count], ty)
            }
            _ => self.symbols.unknown(&ty),
        }
    }

    fn arithmetic(&mut self, operator: &'static str, left: Term, right: Term) -> Term {
        let ty = self.project.promoted(&left.ty, &right.ty).unwrap_or(Type::Unknown);
        if Range::of_type(&ty).is_none() {
            return self.symbols.unknown(&ty);
        }
        if matches!(operator, "/" | "%") {
            self.need(&right.test("!=", &Term::int(0)));
        }
        match (operator, &left.op, &right.op) {
            ("+", Op::Integer(a), Op::Integer(b)) => wrapped(i128::from(*a) + i128::from(*b), &ty),
            ("-", Op::Integer(a), Op::Integer(b)) => wrapped(i128::from(*a) - i128::from(*b), &ty),
            ("*", Op::Integer(a), Op::Integer(b)) => wrapped(i128::from(*a) * i128::from(*b), &ty),
            _ => Term::new(Op::Binary(operator), [left, right], ty),
        }
    }
}

/// Whether both types are known, and promotion rounds neither side.
fn is_compared_exactly(left: &Term, right: &Term) -> bool {
    let is_exact = |own: &Term, other: &Term| match (&own.ty, &other.ty) {
        (Type::Unknown, _) => false,
        (Type::Primitive("int" | "long"), Type::Primitive("float"))
        | (Type::Primitive("long"), Type::Primitive("double")) => {
            matches!(own.op, Op::Integer(value) if (-EXACT_IN_FLOAT..=EXACT_IN_FLOAT).contains(&value))
        }
        _ => true,
    };
    is_exact(left, right) && is_exact(right, left)
}

/// The constant of an integer type that has the same low bits.
fn wrapped(value: i128, ty: &Type) -> Term {
    let value = match ty {
        Type::Primitive("byte") => (value as i8).into(),
        Type::Primitive("short") => (value as i16).into(),
        Type::Primitive("char") => (value as u16).into(),
        Type::Primitive("int") => (value as i32).into(),
        _ => value as i64,
    };
    Term::new(Op::Integer(value), [], ty.clone())
}
