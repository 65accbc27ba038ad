//! Symbolic values. Their integers are unbounded, as JML's are.

use std::rc::Rc;

use super::make::build;
use crate::plain::Ty;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Term(Rc<Node>);

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Node {
    /// First, so that most terms that differ are told apart at once.
    size: usize,
    op: Op,
    parts: Vec<Term>,
}

/// The comments give the parts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Op {
    Int(i128),
    /// With the literal as it is written.
    Char(i128, String),
    Bool(bool),
    Text(String),
    Symbol(Symbol),
    /// An array or a string.
    Length,
    /// An array or a string, and an index. It is the element that was there on entry.
    Element(Ty),
    /// The same, but the element that is there where the clause stands.
    Now(Ty),
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Min,
    Max,
    Abs,
    /// A shift or a bit operator, with the type in which Java computes it.
    Bits(&'static str, Ty),
    /// One that may drop bits.
    Cast(Ty),
    /// An `int` as a `long`. It keeps the value, and matters only to the code of a model method.
    Widen,
    Le,
    Lt,
    Eq,
    Not,
    And,
    Or,
    Implies,
    If,
    /// The first position, the one after the last, and a body, in which alone the symbol is bound.
    Over(Binder, Symbol),
    /// The arguments of a model method.
    Model(String, Ty),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Binder {
    All,
    Any,
    Count,
    Sum,
    Product,
    /// The first position at which the body holds. It is used only where there is one.
    First,
    Last,
    /// The greatest of the body's values and of a fourth part.
    Greatest,
    Least,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Symbol {
    pub(super) role: Role,
    pub(super) name: String,
    pub(super) ty: Ty,
}

/// A loop or a `new` is known by its offset in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    /// A parameter as it was on entry.
    Entry,
    /// A variable, or `\result`, where the clause stands.
    Current,
    /// A variable at the start of some pass of a loop.
    Head(usize),
    /// The counter at the start of some pass of a loop.
    Position(usize),
    /// The index, in this dimension, in an array's contents.
    Hole(usize),
    /// A variable that stands for a `First` or a `Last` of this size.
    Witness(usize),
    New(usize),
}

impl Symbol {
    pub(super) fn new(role: Role, name: &str, ty: &Ty) -> Self {
        Self { role, name: name.to_owned(), ty: ty.clone() }
    }

    pub(super) fn index(role: Role) -> Self {
        Self::new(role, "", &Ty::Int)
    }

    pub(super) fn term(&self) -> Term {
        Term::new(Op::Symbol(self.clone()), [])
    }
}

impl Term {
    /// Just as it is given. `make` has the constructors that simplify.
    pub(super) fn new(op: Op, parts: impl Into<Vec<Self>>) -> Self {
        let parts = parts.into();
        let size = parts.iter().fold(1, |size: usize, part| size.saturating_add(part.size()));
        Self(Rc::new(Node { size, op, parts }))
    }

    pub(super) fn op(&self) -> &Op {
        &self.0.op
    }

    pub(super) fn parts(&self) -> &[Self] {
        &self.0.parts
    }

    pub(super) fn view(&self) -> (&Op, &[Self]) {
        (self.op(), self.parts())
    }

    pub(super) fn size(&self) -> usize {
        self.0.size
    }

    pub(super) fn constant(&self) -> Option<i128> {
        match self.view() {
            (Op::Int(value) | Op::Char(value, _), _) => Some(*value),
            (Op::Widen, [inner]) => inner.constant(),
            _ => None,
        }
    }

    pub(super) fn is(&self, truth: bool) -> bool {
        *self.op() == Op::Bool(truth)
    }

    pub(super) fn as_symbol(&self) -> Option<&Symbol> {
        if let Op::Symbol(symbol) = self.op() { Some(symbol) } else { None }
    }

    /// The type, where the outermost operator says it.
    pub(super) fn ty(&self) -> Option<&Ty> {
        match self.op() {
            Op::Symbol(Symbol { ty, .. })
            | Op::Element(ty)
            | Op::Now(ty)
            | Op::Bits(_, ty)
            | Op::Cast(ty)
            | Op::Model(_, ty) => Some(ty),
            Op::Text(_) => Some(&Ty::Text),
            Op::If => self.parts()[1].ty(),
            _ => None,
        }
    }

    pub(super) fn is_boolean(&self) -> bool {
        match self.op() {
            Op::Bool(_) | Op::Le | Op::Lt | Op::Eq | Op::Not | Op::And | Op::Or | Op::Implies => {
                true
            }
            Op::Over(binder, _) => matches!(binder, Binder::All | Binder::Any),
            Op::If => self.parts()[1].is_boolean(),
            _ => self.ty() == Some(&Ty::Boolean),
        }
    }

    /// Whether it has a value in every state, so that it needs nothing ahead of it.
    pub(super) fn is_total(&self) -> bool {
        !self.contains(&|part| match part.view() {
            (Op::Div | Op::Rem, [_, divisor]) => divisor.constant().is_none(),
            (op, _) => matches!(
                op,
                Op::Element(_) | Op::Now(_) | Op::Over(..) | Op::Model(..) | Op::Bits(..)
            ),
        })
    }

    /// Of two factors that both vary.
    pub(super) fn has_a_product(&self) -> bool {
        self.contains(&|part| {
            *part.op() == Op::Mul && part.parts().iter().all(|own| own.constant().is_none())
        })
    }

    pub(super) fn has_a_binder(&self) -> bool {
        self.contains(&|part| matches!(part.op(), Op::Over(..)))
    }

    pub(super) fn contains(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        test(self) || self.parts().iter().any(|part| part.contains(test))
    }

    /// The term and all those inside it, the outermost first.
    pub(super) fn descendants(&self) -> Vec<&Self> {
        let (mut all, mut next) = (vec![self], 0);
        while let Some(&term) = all.get(next) {
            all.extend(term.parts());
            next += 1;
        }
        all
    }

    /// Whether the part at this position is the body of a binder of `symbol`.
    fn binds(&self, position: usize, symbol: &Symbol) -> bool {
        position == 2 && matches!(self.op(), Op::Over(_, bound) if bound == symbol)
    }

    /// Whether the symbol is free in it.
    pub(super) fn mentions(&self, symbol: &Symbol) -> bool {
        let mut parts = self.parts().iter().enumerate();
        self.as_symbol() == Some(symbol)
            || parts.any(|(position, part)| !self.binds(position, symbol) && part.mentions(symbol))
    }

    pub(super) fn conjuncts(&self) -> Vec<Self> {
        match self.op() {
            Op::And => self.parts().to_vec(),
            Op::Bool(true) => Vec::new(),
            _ => vec![self.clone()],
        }
    }

    pub(super) fn map(&self, change: impl FnMut(&Self) -> Self) -> Self {
        self.with(self.parts().iter().map(change).collect())
    }

    pub(super) fn with(&self, parts: Vec<Self>) -> Self {
        if parts == self.parts() { self.clone() } else { build(self.op().clone(), parts) }
    }

    /// With `value` wherever the symbol is free.
    pub(super) fn at(&self, symbol: &Symbol, value: &Self) -> Self {
        if self.as_symbol() == Some(symbol) {
            return value.clone();
        }
        let part = |(position, part): (usize, &Self)| match self.binds(position, symbol) {
            true => part.clone(),
            false => part.at(symbol, value),
        };
        self.with(self.parts().iter().enumerate().map(part).collect())
    }

    /// With each of the terms on the left replaced, all at once.
    pub(super) fn replaced(&self, pairs: &[(Self, Self)]) -> Self {
        match pairs.iter().find(|(old, _)| old == self) {
            Some((_, new)) => new.clone(),
            None => self.map(|part| part.replaced(pairs)),
        }
    }
}
