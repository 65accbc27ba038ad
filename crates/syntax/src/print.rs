//! Writes expressions and types as Dafny text, on one line and with the parentheses they need.

use std::fmt::{self, Display, Formatter};

use crate::{
    Assign, Binding, BindingKind, Collection, Expr, ExprKind, Literal, Op, Pattern, Type, Variable,
};

const CONVERSION: u8 = 9;
const PREFIX: u8 = 10;
const SUFFIX: u8 = 11;

/// Statements inside the expression are left out, and an `Other` is written as `*`.
impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.kind() {
            ExprKind::Literal(literal) => literal.fmt(f),
            ExprKind::Name(name) => f.write_str(name),
            ExprKind::Field(base, name) => write!(f, "{}.{name}", Operand(base, SUFFIX)),
            ExprKind::Call(callee, arguments) => {
                write!(f, "{}({})", Operand(callee, SUFFIX), List(arguments))
            }
            ExprKind::Named(name, value) => write!(f, "{name} := {value}"),
            ExprKind::Index(base, indices) => {
                write!(f, "{}[{}]", Operand(base, SUFFIX), List(indices))
            }
            ExprKind::Slice(base, from, to) => {
                write!(
                    f,
                    "{}[{}..{}]",
                    Operand(base, SUFFIX),
                    List(from.as_slice()),
                    List(to.as_slice())
                )
            }
            ExprKind::Update(base, key, value) => {
                write!(f, "{}[{} := {value}]", Operand(base, SUFFIX), Operand(key, 1))
            }
            ExprKind::With(base, fields) => {
                write!(f, "{}.({})", Operand(base, SUFFIX), List(fields))
            }
            ExprKind::Not(operand) => write!(f, "!{}", Operand(operand, SUFFIX)),
            ExprKind::Negate(operand) => write!(f, "-{}", Operand(operand, SUFFIX)),
            ExprKind::Size(operand) => write!(f, "|{}|", Operand(operand, 1)),
            ExprKind::Binary(op, left, right) => binary(f, *op, left, right),
            ExprKind::Chain(first, links) => {
                let level = Op::Eq.level() + 1;
                Operand(first, level).fmt(f)?;
                for (op, next) in links {
                    write!(f, " {} {}", op.text(), Operand(next, level))?;
                }
                Ok(())
            }
            ExprKind::As(operand, ty) => write!(f, "{} as {ty}", Operand(operand, CONVERSION)),
            ExprKind::Is(operand, ty) => write!(f, "{} is {ty}", Operand(operand, CONVERSION)),
            ExprKind::Display(collection, elements) => display(f, *collection, elements),
            ExprKind::Tuple(parts) => write!(f, "({})", List(parts)),
            ExprKind::Builtin(name, arguments) => write!(f, "{name}({})", List(arguments)),
            ExprKind::If(condition, then, otherwise) => {
                write!(f, "if {condition} then {then} else {otherwise}")
            }
            ExprKind::Match(subject, arms) => {
                write!(f, "match {} {{", Operand(subject, 1))?;
                for (pattern, value) in arms {
                    write!(f, " case {pattern} => {value}")?;
                }
                f.write_str(" }")
            }
            ExprKind::Let(patterns, assign, values, body) => {
                if !patterns.is_empty() {
                    write!(f, "var {} ", List(patterns))?;
                }
                write!(f, "{assign} {}; {body}", List(values))
            }
            ExprKind::Binding(binding) => binding.fmt(f),
            ExprKind::Proof(_, value) => value.fmt(f),
            ExprKind::Other(_) => f.write_str("*"),
        }
    }
}

fn level(expr: &Expr) -> u8 {
    match expr.kind() {
        ExprKind::If(..) | ExprKind::Match(..) | ExprKind::Let(..) | ExprKind::Binding(_) => 0,
        ExprKind::Proof(_, value) => level(value),
        ExprKind::Binary(op, ..) => op.level(),
        ExprKind::Chain(..) => Op::Eq.level(),
        ExprKind::As(..) | ExprKind::Is(..) => CONVERSION,
        ExprKind::Not(_) | ExprKind::Negate(_) => PREFIX,
        _ => SUFFIX,
    }
}

/// An expression, in parentheses unless it binds at least as tightly as the given level.
struct Operand<'a>(&'a Expr, u8);

impl Display for Operand<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if level(self.0) < self.1 { write!(f, "({})", self.0) } else { self.0.fmt(f) }
    }
}

fn binary(f: &mut Formatter<'_>, op: Op, left: &Expr, right: &Expr) -> fmt::Result {
    let same = |side: &Expr| matches!(side.kind(), ExprKind::Binary(inner, ..) if *inner == op);
    // Dafny refuses to mix `&&` with `||`, `==>` with `<==`, and the bit operators.
    let mixes = (Op::ShiftLeft.level()..=Op::Mul.level()).contains(&op.level());
    let left_groups = mixes || (same(left) && !op.is_comparison() && op != Op::Implies);
    let right_groups = same(right) && op == Op::Implies;
    let (left, right) = (
        Operand(left, op.level() + u8::from(!left_groups)),
        Operand(right, op.level() + u8::from(!right_groups)),
    );
    write!(f, "{left} {} {right}", op.text())
}

fn display(f: &mut Formatter<'_>, collection: Collection, elements: &[Expr]) -> fmt::Result {
    match collection {
        Collection::Seq => write!(f, "[{}]", List(elements)),
        Collection::Set => write!(f, "{{{}}}", List(elements)),
        Collection::ISet | Collection::Multiset => {
            write!(f, "{}{{{}}}", collection.keyword(), List(elements))
        }
        Collection::Map | Collection::IMap => {
            let entry = |pair: &[Expr]| format!("{} := {}", pair[0], pair[1]);
            let entries: Vec<String> = elements.chunks_exact(2).map(entry).collect();
            write!(f, "{}[{}]", collection.keyword(), List(&entries))
        }
    }
}

impl Display for Binding {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let variables = List(&self.variables);
        match self.kind {
            BindingKind::Forall => write!(f, "forall {variables}")?,
            BindingKind::Exists => write!(f, "exists {variables}")?,
            BindingKind::Lambda => write!(f, "({variables})")?,
            BindingKind::Comprehension(collection) => {
                write!(f, "{} {variables}", collection.keyword())?
            }
        }
        for terms in &self.triggers {
            write!(f, " {{:trigger {}}}", List(terms))?;
        }
        let (before_range, before_term) =
            if self.kind == BindingKind::Lambda { ("requires", "=>") } else { ("|", "::") };
        if let Some(range) = &self.range {
            write!(f, " {before_range} {}", Operand(range, 1))?;
        }
        for (term, sign) in self.terms.iter().zip([before_term, ":="]) {
            write!(f, " {sign} {term}")?;
        }
        Ok(())
    }
}

impl Display for Literal {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Null => f.write_str("null"),
            Self::Int(text) | Self::Real(text) | Self::Char(text) | Self::Str(text) => {
                f.write_str(text)
            }
        }
    }
}

impl Display for Assign {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Value => ":=",
            Self::SuchThat => ":|",
            Self::OrReturn => ":-",
        })
    }
}

impl Display for Variable {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.ty == Type::Unknown {
            f.write_str(&self.name)
        } else {
            write!(f, "{}: {}", self.name, self.ty)
        }
    }
}

impl Display for Pattern {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(variable) => variable.fmt(f),
            Self::Constructor(name, parts) => write!(f, "{name}({})", List(parts)),
            Self::Literal(literal) => literal.fmt(f),
            Self::Either(choices) => {
                f.write_str(&choices.iter().map(Self::to_string).collect::<Vec<_>>().join(" | "))
            }
        }
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown => f.write_str("?"),
            Self::Named(name, arguments) if arguments.is_empty() => f.write_str(name),
            Self::Named(name, arguments) => write!(f, "{name}<{}>", List(arguments)),
            Self::Tuple(parts) => write!(f, "({})", List(parts)),
            Self::Arrow(parameters, result) => write!(f, "({}) -> {result}", List(parameters)),
        }
    }
}

struct List<'a, T>(&'a [T]);

impl<T: Display> Display for List<'_, T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (index, part) in self.0.iter().enumerate() {
            let separator = if index == 0 { "" } else { ", " };
            write!(f, "{separator}{part}")?;
        }
        Ok(())
    }
}
