//! Expressions of Java and JML, and how they are printed.

use std::fmt::{self, Display};

use laurel_syntax::Span;

use crate::ast::{TypeName, Variable};

pub(crate) const RESULT: &str = "\\result";

/// Two expressions are equal wherever they stand.
#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub(crate) kind: Kind,
    pub(crate) operands: Vec<Expr>,
    /// Its name or its operator.
    pub(crate) at: Span,
}

/// The comments give the operands.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    /// The name of its type, or `null`, and its text.
    Literal(&'static str, String),
    /// `this`, `super` and `\result` too.
    Name(String),
    /// The object.
    Field(String),
    /// The arguments. The name may be one of JML's, such as `\old`.
    Call(String),
    /// The object, and then the arguments.
    Send(String),
    /// The array and the index.
    Index,
    Unary(&'static str),
    Binary(&'static str),
    /// The target and the value. It has the operator of a `+=` or of a `++` that comes first.
    Assign(Option<&'static str>),
    /// The target of a `++` or `--` that comes after it, with the operator `+` or `-`.
    Postfix(&'static str),
    Conditional,
    Cast(TypeName),
    InstanceOf(TypeName),
    /// The arguments, the lengths or, where `listed`, the elements.
    New {
        ty: TypeName,
        listed: bool,
        /// Whether it declares an anonymous class.
        has_body: bool,
    },
    ClassLiteral,
    /// The range and the body.
    Quantified(String, Vec<Variable>),
    /// The object of a method reference, if it has one. A lambda's body is not kept.
    Function,
    /// What is not followed further, such as a `switch`, in words.
    Opaque(&'static str),
}

/// The binary operators, from the loosest.
#[rustfmt::skip]
pub(crate) const LEVELS: [&[&str]; 12] = [
    &["<==>", "<=!=>"], &["==>", "<=="], &["||"], &["&&"], &["|"], &["^"], &["&"], &["==", "!="],
    &["<", "<=", ">", ">=", "<:"], &["<<", ">>", ">>>"], &["+", "-"], &["*", "/", "%"],
];

pub(crate) fn level(operator: &str) -> Option<(usize, &'static str)> {
    let find = |(level, all): (usize, &&[&'static str])| {
        Some((level + 1, *all.iter().find(|own| **own == operator)?))
    };
    LEVELS.iter().enumerate().find_map(find)
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.operands == other.operands
    }
}

impl Expr {
    pub(crate) fn new(kind: Kind, operands: impl Into<Vec<Self>>) -> Self {
        Self { kind, operands: operands.into(), at: Span::default() }
    }

    pub(crate) fn name(name: &str) -> Self {
        Self::new(Kind::Name(name.to_owned()), [])
    }

    pub(crate) fn literal(ty: &'static str, text: &str) -> Self {
        Self::new(Kind::Literal(ty, text.to_owned()), [])
    }

    pub(crate) fn null() -> Self {
        Self::literal("null", "null")
    }

    /// Whether it is plainly not null: a new object or a string literal.
    pub(crate) fn is_object(&self) -> bool {
        matches!(self.kind, Kind::New { .. } | Kind::Literal("String", _))
    }

    /// Whether it is made only of operators and of literals other than `null`.
    pub(crate) fn is_constant(&self) -> bool {
        let is_own_constant = match self.kind {
            Kind::Literal(ty, _) => ty != "null",
            _ => matches!(self.kind, Kind::Unary(_) | Kind::Binary(_)),
        };
        is_own_constant && self.operands.iter().all(Self::is_constant)
    }

    pub(crate) fn as_name(&self) -> Option<&str> {
        if let Kind::Name(name) = &self.kind { Some(name) } else { None }
    }

    /// The names of `a.b.c`, with their dots.
    pub(crate) fn as_path(&self) -> Option<String> {
        match &self.kind {
            Kind::Name(name) => Some(name.clone()),
            Kind::Field(name) => Some(format!("{}.{name}", self.operands[0].as_path()?)),
            _ => None,
        }
    }

    /// The expression and all those inside it.
    pub(crate) fn descendants(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.operands.iter().flat_map(Self::descendants)).collect()
    }

    fn level(&self) -> usize {
        match &self.kind {
            Kind::Conditional | Kind::Assign(_) => 0,
            Kind::Literal(_, text) if text.starts_with('-') => LEVELS.len() + 1,
            Kind::Binary(operator) => level(operator).map_or(0, |(level, _)| level),
            Kind::InstanceOf(_) => level("<").map_or(0, |(level, _)| level),
            Kind::Unary(_) | Kind::Cast(_) => LEVELS.len() + 1,
            _ => LEVELS.len() + 2,
        }
    }
}

/// Only what a generated clause can hold is printed faithfully.
impl Display for Expr {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let own = self.level();
        let part = |index: usize, least: usize| match &self.operands[index] {
            operand if operand.level() < least => format!("({operand})"),
            operand => operand.to_string(),
        };
        let list = |from: usize| {
            self.operands[from..].iter().map(Self::to_string).collect::<Vec<_>>().join(", ")
        };
        match &self.kind {
            Kind::Literal(_, text) | Kind::Name(text) => write!(out, "{text}"),
            Kind::Field(name) => write!(out, "{}.{name}", part(0, own)),
            Kind::Call(name) => write!(out, "{name}({})", list(0)),
            Kind::Send(name) => write!(out, "{}.{name}({})", part(0, own), list(1)),
            Kind::Index => write!(out, "{}[{}]", part(0, own), part(1, 0)),
            Kind::Unary(operator) => write!(out, "{operator}{}", part(0, own + 1)),
            Kind::Binary(operator) => {
                // JML reads `a < b < c` as a chain, and `==>` groups to the right.
                let groups_left =
                    !matches!(*operator, "==>" | "==" | "!=" | "<" | "<=" | ">" | ">=");
                let least = if matches!(*operator, "==" | "!=") { own + 2 } else { own + 1 };
                let left = part(0, if groups_left { own } else { least });
                write!(out, "{left} {operator} {}", part(1, least))
            }
            Kind::Conditional => write!(out, "{} ? {} : {}", part(0, 3), part(1, 3), part(2, 0)),
            Kind::Cast(ty) => write!(out, "({ty}) {}", part(0, own + 1)),
            Kind::InstanceOf(ty) => write!(out, "{} instanceof {ty}", part(0, own + 1)),
            Kind::Quantified(word, variables) => {
                let names: Vec<&str> = variables.iter().map(|variable| &*variable.name).collect();
                let ty = variables.first().map_or(String::new(), |first| first.ty.to_string());
                write!(out, "({word} {ty} {}; {}; {})", names.join(", "), part(0, 0), part(1, 0))
            }
            _ => write!(out, "…"),
        }
    }
}

impl Display for TypeName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", self.name, "[]".repeat(self.dimensions))
    }
}
