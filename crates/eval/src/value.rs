//! Concrete values, and the operators on them.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use laurel_symbolic::make;
use laurel_syntax::{Collection, DeclId, Expr, ExprKind, Literal, Op, Type};
use num_bigint::BigInt;

use crate::numbers::{Ratio, arithmetic, bits, integer, large_to_expr, parse_integer};

/// Why an expression has no value, or a statement no end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stuck {
    /// An index out of range, a precondition that does not hold, and so on.
    IllFormed,
    /// Beyond this evaluator, or the effort that it may spend.
    Unknown,
}

pub type Outcome<T> = Result<T, Stuck>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    Bool(bool),
    Int(i128),
    /// An integer that is no `i128`.
    LargeInt(Rc<BigInt>),
    Real(Ratio),
    /// A bit-vector's width, and its number.
    Bits(u32, i128),
    Char(char),
    Seq(Rc<Vec<Value>>),
    Set(Rc<BTreeSet<Value>>),
    /// Sorted.
    Multiset(Rc<Vec<Value>>),
    Map(Rc<BTreeMap<Value, Value>>),
    Tuple(Rc<Vec<Value>>),
    /// A datatype, one of its constructors, and the fields.
    Data(DeclId, usize, Rc<Vec<Value>>),
    Null,
    /// An index into the heap.
    Reference(usize),
    /// An index into the machine's functions.
    Function(usize),
    /// One of the different values of the named type parameter or abstract type.
    Token(Rc<str>, usize),
}

/// Collections stop growing here.
const MAX_LENGTH: usize = 256;
/// A value with more parts than this, at all levels together, is not worked with.
pub(crate) const MAX_PARTS: usize = 2048;

impl Value {
    pub(crate) fn literal(literal: &Literal) -> Outcome<Self> {
        Ok(match literal {
            Literal::Bool(value) => Self::Bool(*value),
            Literal::Null => Self::Null,
            Literal::Int(text) => match text.parse() {
                Ok(small) => Self::Int(small),
                Err(_) => Self::integer(parse_integer(text)?)?,
            },
            Literal::Real(text) => Self::Real(Ratio::parse(text)?),
            Literal::Char(text) => characters(text)?.pop().ok_or(Stuck::Unknown)?,
            Literal::Str(text) => Self::Seq(characters(text)?.into()),
        })
    }

    pub(crate) fn collect(collection: Collection, mut elements: Vec<Self>) -> Self {
        match collection {
            Collection::Seq => Self::Seq(elements.into()),
            Collection::Set | Collection::ISet => {
                Self::Set(Rc::new(elements.into_iter().collect()))
            }
            Collection::Multiset => {
                elements.sort_unstable();
                Self::Multiset(elements.into())
            }
            Collection::Map | Collection::IMap => Self::Map(Rc::new(
                elements.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect(),
            )),
        }
    }

    pub(crate) fn as_bool(&self) -> Outcome<bool> {
        if let Self::Bool(value) = self { Ok(*value) } else { Err(Stuck::Unknown) }
    }

    pub(crate) fn as_int(&self) -> Outcome<i128> {
        if let Self::Int(value) = self { Ok(*value) } else { Err(Stuck::Unknown) }
    }

    /// How many values are inside this one, at all levels. Counting stops soon after `limit`,
    /// because shared parts can make the true number astronomical.
    pub(crate) fn parts(&self, limit: usize) -> usize {
        fn count<'a>(values: impl Iterator<Item = &'a Value>, limit: usize) -> usize {
            let mut total = 0;
            for value in values {
                total += 1;
                if total > limit {
                    break;
                }
                total += value.parts(limit - total);
            }
            total
        }
        match self {
            Self::Seq(all) | Self::Multiset(all) | Self::Tuple(all) | Self::Data(_, _, all) => {
                count(all.iter(), limit)
            }
            Self::Set(all) => count(all.iter(), limit),
            Self::Map(all) => count(all.keys().chain(all.values()), limit),
            // The words of a long number count as its parts.
            Self::LargeInt(number) => limit.min(number.bits() as usize / 64),
            Self::Real(number) => limit.min(number.bits() as usize / 8),
            _ => 0,
        }
    }

    /// What `in` ranges over: the elements of a collection, or the keys of a map.
    pub(crate) fn members(&self) -> Outcome<Vec<Self>> {
        match self {
            Self::Seq(all) | Self::Multiset(all) => Ok(all.to_vec()),
            Self::Set(all) => Ok(all.iter().cloned().collect()),
            Self::Map(all) => Ok(all.keys().cloned().collect()),
            _ => Err(Stuck::Unknown),
        }
    }

    /// The value as Dafny text, given how to name the constructors of datatypes.
    pub fn to_expr(&self, constructor: &dyn Fn(DeclId, usize) -> Option<Expr>) -> Option<Expr> {
        self.written(constructor, &|_| None)
    }

    /// The same, where `special` has the first say on each value inside this one.
    pub(crate) fn written(
        &self,
        constructor: &dyn Fn(DeclId, usize) -> Option<Expr>,
        special: &dyn Fn(&Self) -> Option<Expr>,
    ) -> Option<Expr> {
        if let Some(text) = special(self) {
            return Some(text);
        }
        let all = |values: &[Self]| {
            values
                .iter()
                .map(|value| value.written(constructor, special))
                .collect::<Option<Vec<_>>>()
        };
        let display = |collection| Some(make::display(collection, &all(&self.members().ok()?)?));
        let literal = |literal| Some(Expr::from(ExprKind::Literal(literal)));
        match self {
            Self::Bool(value) => literal(Literal::Bool(*value)),
            Self::Int(value) => Some(make::int(*value)),
            Self::LargeInt(value) => Some(large_to_expr(value)),
            Self::Real(value) => Some(value.to_expr()),
            Self::Bits(width, value) => {
                Some(ExprKind::As(make::int(*value), Type::simple(&format!("bv{width}"))).into())
            }
            Self::Null => literal(Literal::Null),
            Self::Char(value) if matches!(value, ' '..='~' | '\n' | '\r' | '\t') => {
                literal(Literal::Char(format!("'{}'", value.escape_default())))
            }
            Self::Seq(_) => display(Collection::Seq),
            Self::Set(_) => display(Collection::Set),
            Self::Multiset(_) => display(Collection::Multiset),
            Self::Map(map) => {
                let entries: Vec<Self> =
                    map.iter().flat_map(|(key, value)| [key.clone(), value.clone()]).collect();
                Some(make::display(Collection::Map, &all(&entries)?))
            }
            Self::Tuple(parts) => Some(ExprKind::Tuple(all(parts)?).into()),
            Self::Data(id, index, fields) if fields.is_empty() => constructor(*id, *index),
            Self::Data(id, index, fields) => {
                Some(ExprKind::Call(constructor(*id, *index)?, all(fields)?).into())
            }
            _ => None,
        }
    }

    /// Any operator that evaluates both of its operands.
    pub(crate) fn apply(op: Op, left: &Self, right: &Self) -> Outcome<Self> {
        // Only a literal can be an integer here, and it takes the other operand's type.
        match (left, right) {
            (Self::Bits(width, _), Self::Int(number)) => {
                return Self::apply(op, left, &Self::Bits(*width, *number));
            }
            (Self::Int(number), Self::Bits(width, _))
                if !matches!(op, Op::ShiftLeft | Op::ShiftRight) =>
            {
                return Self::apply(op, &Self::Bits(*width, *number), right);
            }
            _ => {}
        }
        let comparable = std::mem::discriminant(left) == std::mem::discriminant(right)
            || (left.is_integer() && right.is_integer())
            || *left == Self::Null
            || *right == Self::Null;
        let truth = match (op, left, right) {
            (Op::In | Op::NotIn, ..) => right.members()?.contains(left) == (op == Op::In),
            (_, Self::Function(_), _) => return Err(Stuck::Unknown),
            (Op::Eq | Op::Ne | Op::Iff, ..) if comparable => (left == right) == (op != Op::Ne),
            (Op::Gt, ..) => return Self::apply(Op::Lt, right, left),
            (Op::Ge, ..) => return Self::apply(Op::Le, right, left),
            (Op::Lt | Op::Le, ..) if comparable => {
                left.is_at_most(right)? && (op == Op::Le || left != right)
            }
            (Op::Disjoint, ..) => {
                let others = BTreeSet::from_iter(right.members()?);
                left.members()?.iter().all(|member| !others.contains(member))
            }
            (_, Self::Int(_) | Self::LargeInt(_), _) => return arithmetic(op, left, right),
            (_, Self::Real(a), Self::Real(b)) => return a.apply(op, b).map(Self::Real),
            (_, Self::Bits(width, a), Self::Bits(_, b)) => {
                return Ok(Self::Bits(*width, bits(op, *width, *a, *b)?));
            }
            (_, Self::Char(a), Self::Char(b)) => {
                return Self::character(integer(op, u32::from(*a).into(), u32::from(*b).into())?);
            }
            _ => return Self::combine(op, left, right),
        };
        Ok(Self::Bool(truth))
    }

    pub(crate) fn character(code: i128) -> Outcome<Self> {
        u32::try_from(code).ok().and_then(char::from_u32).map(Self::Char).ok_or(Stuck::IllFormed)
    }

    /// The values directly inside this one. Those of a map are its keys and then its values.
    pub(crate) fn inner(&self) -> Vec<&Self> {
        match self {
            Self::Seq(all) | Self::Multiset(all) | Self::Tuple(all) | Self::Data(_, _, all) => {
                all.iter().collect()
            }
            Self::Set(all) => all.iter().collect(),
            Self::Map(all) => all.keys().chain(all.values()).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether this value, or one at any depth inside it, passes `test`.
    pub(crate) fn has(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        test(self) || self.inner().into_iter().any(|part| part.has(test))
    }

    pub(crate) fn has_reference(&self) -> bool {
        self.has(&|part| matches!(part, Self::Reference(_)))
    }

    fn is_at_most(&self, other: &Self) -> Outcome<bool> {
        match (self, other) {
            (Self::LargeInt(_), _) | (_, Self::LargeInt(_)) => {
                Ok(self.as_large()? <= other.as_large()?)
            }
            (Self::Int(_) | Self::Real(_) | Self::Bits(..) | Self::Char(_), _) => Ok(self <= other),
            (Self::Seq(a), Self::Seq(b)) => Ok(b.starts_with(a)),
            (Self::Set(_) | Self::Multiset(_), _) => {
                Ok(Self::combine(Op::Sub, self, other)?.members()?.is_empty())
            }
            _ => Err(Stuck::Unknown),
        }
    }

    fn combine(op: Op, left: &Self, right: &Self) -> Outcome<Self> {
        let collection = match (left, right) {
            (Self::Map(a), Self::Map(b)) if op == Op::Add => {
                return Ok(Self::Map(Rc::new(
                    a.iter().chain(b.iter()).map(|(k, v)| (k.clone(), v.clone())).collect(),
                )));
            }
            (Self::Map(map), Self::Set(keys)) if op == Op::Sub => {
                let mut map = (**map).clone();
                map.retain(|key, _| !keys.contains(key));
                return Ok(Self::Map(map.into()));
            }
            (Self::Seq(_), Self::Seq(_)) if op == Op::Add => Collection::Seq,
            (Self::Set(_), Self::Set(_)) => Collection::Set,
            (Self::Multiset(_), Self::Multiset(_)) => Collection::Multiset,
            _ => return Err(Stuck::Unknown),
        };
        let (mut elements, mut others) = (left.members()?, right.members()?);
        match op {
            Op::Add if elements.len() + others.len() <= MAX_LENGTH => elements.append(&mut others),
            Op::Sub | Op::Mul => elements.retain(|element| {
                // The members of a set or a multiset are sorted.
                let twin = others.binary_search(element).ok().map(|at| others.remove(at));
                twin.is_some() == (op == Op::Mul)
            }),
            _ => return Err(Stuck::Unknown),
        }
        Ok(Self::collect(collection, elements))
    }
}

/// The characters of a literal that is given with its quotes.
fn characters(text: &str) -> Outcome<Vec<Value>> {
    if text.len() > MAX_PARTS || text.starts_with('@') {
        return Err(Stuck::Unknown);
    }
    let mut written = text.get(1..text.len() - 1).ok_or(Stuck::Unknown)?.chars();
    let mut found = Vec::new();
    while let Some(next) = written.next() {
        let escaped = if next == '\\' { written.next() } else { None };
        found.push(Value::Char(match escaped {
            None => next,
            Some('n') => '\n',
            Some('r') => '\r',
            Some('t') => '\t',
            Some('0') => '\0',
            Some(same @ ('\\' | '\'' | '"')) => same,
            Some(_) => return Err(Stuck::Unknown),
        }));
    }
    Ok(found)
}
