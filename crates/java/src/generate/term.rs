//! Symbolic values. A term is what Java's own arithmetic gives for it in the state on entry.

use std::ops::Deref;
use std::rc::Rc;

use crate::ast::Field;
use crate::project::{ClassId, Project};
use crate::types::{BOOLEAN, INT, Type};

#[derive(Clone, Debug)]
pub(super) struct Term(Rc<Node>);

#[derive(Debug)]
pub(super) struct Node {
    pub(super) op: Op,
    pub(super) operands: Vec<Term>,
    /// Exact for a primitive value. `Unknown` where it may be primitive or a reference.
    pub(super) ty: Type,
    /// How many nodes it has.
    pub(super) size: usize,
}

/// The comments give the operands.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Op {
    /// A value that is not modelled. Things may be learnt of it, but no clause can name it.
    Unknown(usize),
    /// An object that was made during the call, and so is none that was there on entry.
    Fresh(usize),
    This,
    Parameter(usize),
    Null,
    Boolean(bool),
    Integer(i64),
    /// A string or a floating-point number: the name of its type, and its text.
    Literal(&'static str, String),
    /// The object, unless the field is static.
    Field(FieldId),
    /// The array.
    Length,
    /// The array and the index.
    Element,
    /// The receiver and the arguments, of a library method whose result depends on them alone.
    Method(&'static str),
    /// As `Method`, but the receiver may change, as a list does.
    Observer(&'static str),
    /// The arguments of a static method of the library: the class and the name.
    Function(&'static str, &'static str),
    Unary(&'static str),
    Binary(&'static str),
    Conditional,
    /// To the term's primitive type.
    Cast,
    InstanceOf(ClassId),
    /// Only in a postcondition, as is `Old`.
    Result,
    Old,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct FieldId {
    pub(super) class: ClassId,
    pub(super) index: usize,
}

impl FieldId {
    pub(super) fn declaration(self, project: &Project) -> &Field {
        &project[self.class].fields[self.index]
    }

    pub(super) fn is_final(self, project: &Project) -> bool {
        self.declaration(project).modifiers.has("final")
    }
}

impl Deref for Term {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}

/// A reference is the same whichever class it is seen as.
impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        self.op == other.op
            && self.operands == other.operands
            && (!self.ty.is_primitive() || self.ty == other.ty)
    }
}

impl Term {
    pub(super) fn new(op: Op, operands: impl Into<Vec<Self>>, ty: Type) -> Self {
        let operands: Vec<Self> = operands.into();
        let size = 1 + operands.iter().map(|operand| operand.size).sum::<usize>();
        Self(Rc::new(Node { op, operands, ty, size }))
    }

    pub(super) fn boolean(value: bool) -> Self {
        Self::new(Op::Boolean(value), [], BOOLEAN)
    }

    pub(super) fn int(value: i64) -> Self {
        Self::new(Op::Integer(value), [], INT)
    }

    pub(super) fn null() -> Self {
        Self::new(Op::Null, [], Type::Null)
    }

    pub(super) fn length(&self) -> Self {
        Self::new(Op::Length, [self.clone()], INT)
    }

    /// A comparison or a connective.
    pub(super) fn test(&self, operator: &'static str, right: &Self) -> Self {
        Self::new(Op::Binary(operator), [self.clone(), right.clone()], BOOLEAN)
    }

    pub(super) fn not_null(&self) -> Self {
        self.test("!=", &Self::null())
    }

    /// `None` if there are none.
    pub(super) fn all(terms: &[Self]) -> Option<Self> {
        terms.iter().cloned().reduce(|left, right| left.test("&&", &right))
    }

    /// `None` if it would be too much to read.
    pub(super) fn implication(premises: &[Self], conclusion: &Self) -> Option<Self> {
        const MOST_PREMISES: usize = 4;
        const MOST_PARTS: usize = 56;
        let whole =
            Self::all(premises).map_or(conclusion.clone(), |all| all.test("==>", conclusion));
        (premises.len() <= MOST_PREMISES && whole.size <= MOST_PARTS).then_some(whole)
    }

    /// What makes it an index into something of this length.
    pub(super) fn within(&self, length: &Self) -> Vec<Self> {
        let last = Self::new(Op::Binary("-"), [length.clone(), Self::int(1)], INT);
        if self.op == Op::Integer(0) || *self == last {
            vec![length.test(">", &Self::int(0))]
        } else {
            vec![Self::int(0).test("<=", self), self.test("<", length)]
        }
    }

    pub(super) fn conditional(test: &Self, then: &Self, otherwise: &Self) -> Self {
        match (&then.op, &otherwise.op) {
            _ if then == otherwise => then.clone(),
            (Op::Boolean(true), Op::Boolean(false)) => test.clone(),
            (Op::Boolean(false), Op::Boolean(true)) => test.negated(),
            (Op::Boolean(true), _) => test.test("||", otherwise),
            (Op::Boolean(false), _) => test.negated().test("&&", otherwise),
            (_, Op::Boolean(true)) => test.negated().test("||", then),
            (_, Op::Boolean(false)) => test.test("&&", then),
            _ => {
                let ty = if then.op == Op::Null { &otherwise.ty } else { &then.ty };
                let operands = [test.clone(), then.clone(), otherwise.clone()];
                Self::new(Op::Conditional, operands, ty.clone())
            }
        }
    }

    pub(super) fn negated(&self) -> Self {
        let plainly = || Self::new(Op::Unary("!"), [self.clone()], BOOLEAN);
        match (&self.op, &self.operands[..]) {
            (Op::Boolean(value), _) => Self::boolean(!value),
            (Op::Unary("!"), [inner]) => inner.clone(),
            (Op::Binary(operator), [left, right]) => match *operator {
                "&&" => left.negated().test("||", &right.negated()),
                "||" => left.negated().test("&&", &right.negated()),
                "==" => left.test("!=", right),
                "!=" => left.test("==", right),
                // NaN is neither less than a number nor at least that number.
                _ if left.is_floating() || right.is_floating() => plainly(),
                "<" => left.test(">=", right),
                "<=" => left.test(">", right),
                ">" => left.test("<=", right),
                ">=" => left.test("<", right),
                _ => plainly(),
            },
            _ => plainly(),
        }
    }

    pub(super) fn conjuncts(&self) -> Vec<Self> {
        match self.op {
            Op::Binary("&&") => self.operands.iter().flat_map(Self::conjuncts).collect(),
            _ => vec![self.clone()],
        }
    }

    /// Whether the term or any of its parts passes the test.
    pub(super) fn has_part(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.operands.iter().any(|operand| operand.has_part(test))
    }

    /// Whether it is made only of what was there on entry.
    pub(super) fn is_known(&self) -> bool {
        !self.has_part(&|part| matches!(part.op, Op::Unknown(_) | Op::Fresh(_)))
    }

    pub(super) fn may_be_literal_null(&self) -> bool {
        match self.op {
            Op::Conditional => self.operands[1..].iter().any(Self::may_be_literal_null),
            _ => self.op == Op::Null,
        }
    }

    pub(super) fn is_floating(&self) -> bool {
        matches!(self.ty, Type::Primitive("float" | "double"))
    }

    pub(super) fn is_reference(&self) -> bool {
        !matches!(self.ty, Type::Primitive(_) | Type::Unknown)
    }

    pub(super) fn map_operands(&self, change: impl FnMut(&Self) -> Self) -> Self {
        let operands: Vec<Self> = self.operands.iter().map(change).collect();
        Self::new(self.op.clone(), operands, self.ty.clone())
    }
}
