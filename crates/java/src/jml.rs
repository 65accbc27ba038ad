//! JML as a proof needs it: whole contracts, and the annotations of statements.

use laurel_syntax::Span;

use crate::ast::{TypeName, Variable};
use crate::expr::Expr;

/// One case of a contract, with the clauses that it shares with others.
#[derive(Clone, Debug, Default)]
pub(crate) struct Case {
    pub(crate) behaviour: Behaviour,
    pub(crate) parts: Vec<(Part, Span)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Behaviour {
    /// It may return or throw.
    #[default]
    Either,
    Normal,
    Exceptional,
}

#[derive(Clone, Debug)]
pub(crate) enum Part {
    Requires(Expr),
    Ensures(Expr),
    Old(Variable, Expr),
    /// No locations for `\nothing`.
    Assignable(Vec<Location>),
    /// The exception's type and its name, and what holds when one is thrown.
    Signals(TypeName, Option<String>, Expr),
    SignalsOnly(Vec<TypeName>),
    MeasuredBy(Expr),
}

#[derive(Clone, Debug)]
pub(crate) enum Location {
    Everything,
    /// A field or an element.
    One(Expr),
    /// `object.*`
    Fields(Expr),
    /// `array[first .. last]`, where either end may be open.
    Elements(Expr, Box<[Option<Expr>; 2]>),
    /// `matrix[*][*]`
    Cells(Expr),
}

/// A clause of a class.
#[derive(Clone, Debug)]
pub(crate) enum ClassPart {
    Invariant(Expr),
    Initially(Expr),
    Constraint(Expr),
    /// A model field and its value.
    Represents(String, Expr),
    /// The data groups of the field that it follows.
    In(Vec<String>),
}

/// What may stand ahead of a statement.
#[derive(Clone, Debug)]
pub(crate) enum Note {
    Assert(Expr),
    Assume(Expr),
    Invariant(Expr),
    Decreases(Expr),
    /// What a loop may assign.
    Writes(Vec<Location>),
    Ghost(Variable, Option<Expr>),
    /// An assignment to a ghost variable.
    Set(Expr),
    /// Of a local variable, which may be null anyway.
    Nullable,
}
