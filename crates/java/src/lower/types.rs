//! The types of the subset, and values of them as Dafny expressions.

use laurel_symbolic::make::{as_int, display, field, int};
use laurel_syntax::{Collection, Expr, ExprKind, Literal, Op};

use super::names;
use crate::project::ClassId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Ty {
    Boolean,
    Integer(Width),
    /// A string is a sequence of code units, with no identity, and is never null.
    Text,
    /// A string with an identity, which may be null.
    TextObject,
    /// Its elements are never null.
    Array(Box<Ty>),
    Object(ClassId),
    /// A constant's ordinal. It is never null.
    Enum(ClassId),
    /// The object that holds the static fields.
    Statics,
    Null,
    Void,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Width {
    Byte,
    Short,
    Char,
    Int,
    Long,
    /// JML's `\bigint`.
    Unbounded,
}

pub(super) const INT: Ty = Ty::Integer(Width::Int);
pub(super) const CHAR: Ty = Ty::Integer(Width::Char);

/// What a variable, a field or a result may hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Slot {
    pub(super) ty: Ty,
    pub(super) is_nullable: bool,
}

/// The least and the greatest value that an integer can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Range {
    pub(super) low: i128,
    pub(super) high: i128,
}

/// A Java value. Its expression has no effect, but may be ill formed, which Dafny then reports.
#[derive(Clone, Debug)]
pub(super) struct Term {
    pub(super) expr: Expr,
    pub(super) ty: Ty,
    /// `None` unless it is an integer with known bounds. In JML they may be wider than its type's.
    pub(super) range: Option<Range>,
    pub(super) may_be_null: bool,
}

impl Width {
    pub(super) fn named(name: &str) -> Option<Self> {
        let all = [Self::Byte, Self::Short, Self::Char, Self::Int, Self::Long, Self::Unbounded];
        all.into_iter().find(|width| width.java() == name)
    }

    pub(super) fn java(self) -> &'static str {
        ["byte", "short", "char", "int", "long", "\\bigint"][self as usize]
    }

    pub(super) fn dafny(self) -> &'static str {
        ["int8", "int16", "char16", "int32", "int64", "int"][self as usize]
    }

    /// The prelude's function that casts to it.
    pub(super) fn cast(self) -> Option<&'static str> {
        ["ToByte'", "ToShort'", "ToChar'", "ToInt'", "ToLong'"].get(self as usize).copied()
    }

    pub(super) fn range(self) -> Option<Range> {
        let signed = |bits: u32| Range { low: -(1 << (bits - 1)), high: (1 << (bits - 1)) - 1 };
        match self {
            Self::Byte => Some(signed(8)),
            Self::Short => Some(signed(16)),
            Self::Char => Some(Range { low: 0, high: u16::MAX.into() }),
            Self::Int => Some(signed(32)),
            Self::Long => Some(signed(64)),
            Self::Unbounded => None,
        }
    }

    /// Whether every value of `range` is one of this type.
    pub(super) fn holds(self, range: Option<Range>) -> bool {
        match (self.range(), range) {
            (None, _) => true,
            (Some(own), Some(other)) => own.low <= other.low && other.high <= own.high,
            (Some(_), None) => false,
        }
    }

    /// The type of arithmetic on the two.
    pub(super) fn promoted(self, other: Self) -> Self {
        self.max(other).max(Self::Int)
    }
}

impl Ty {
    pub(super) fn is_reference(&self) -> bool {
        matches!(self, Self::Array(_) | Self::Object(_) | Self::Statics)
    }

    pub(super) fn can_be_null(&self) -> bool {
        self.is_reference() || *self == Self::TextObject
    }

    pub(super) fn is_text(&self) -> bool {
        matches!(self, Self::Text | Self::TextObject)
    }

    pub(super) fn is_primitive(&self) -> bool {
        matches!(self, Self::Boolean | Self::Integer(_))
    }

    pub(super) fn width(&self) -> Option<Width> {
        if let Self::Integer(width) = self { Some(*width) } else { None }
    }

    /// Whether Java passes one of these where `wanted` is declared, inheritance apart.
    pub(super) fn widens_to(&self, wanted: &Self) -> bool {
        match (self, wanted) {
            (Self::Integer(own), Self::Integer(wanted)) => wanted.holds(own.range()),
            (Self::Null, _) => !wanted.is_primitive(),
            _ => self == wanted,
        }
    }

    /// What a new field or element holds. What is never null gets some value, for a result that is not used.
    pub(super) fn zero(&self) -> Expr {
        match self {
            Self::Boolean => boolean(false),
            Self::Integer(_) | Self::Enum(_) => int(0),
            Self::TextObject => Expr::name("Null'"),
            Self::Text => display(Collection::Seq, []),
            _ => null(),
        }
    }
}

impl Slot {
    pub(super) fn plain(ty: Ty) -> Self {
        Self { ty, is_nullable: false }
    }

    /// Whatever value it holds, as `expr`.
    pub(super) fn term(&self, expr: Expr) -> Term {
        Term { may_be_null: self.is_nullable, ..Term::new(expr, self.ty.clone()) }
    }
}

impl Range {
    /// That of the results of `operation` at the corners, or `None` if they are too large.
    pub(super) fn combined(
        left: Option<Self>,
        right: Option<Self>,
        operation: fn(i128, i128) -> Option<i128>,
    ) -> Option<Self> {
        let (left, right) = (left?, right?);
        let corners = [
            operation(left.low, right.low)?,
            operation(left.low, right.high)?,
            operation(left.high, right.low)?,
            operation(left.high, right.high)?,
        ];
        let range = Self { low: corners.into_iter().min()?, high: corners.into_iter().max()? };
        // The margin lets a bound be negated or moved by one.
        (range.low > i128::MIN / 2 && range.high < i128::MAX / 2).then_some(range)
    }

    pub(super) fn joined(left: Option<Self>, right: Option<Self>) -> Option<Self> {
        let (left, right) = (left?, right?);
        Some(Self { low: left.low.min(right.low), high: left.high.max(right.high) })
    }

    pub(super) fn magnitude(self) -> i128 {
        self.low.abs().max(self.high.abs())
    }

    pub(super) fn contains(self, value: i128) -> bool {
        self.low <= value && value <= self.high
    }
}

impl Term {
    /// Any value of the type that is not null.
    pub(super) fn new(expr: Expr, ty: Ty) -> Self {
        Self { expr, range: ty.width().and_then(Width::range), may_be_null: ty == Ty::Null, ty }
    }

    pub(super) fn truth(expr: Expr) -> Self {
        Self::new(expr, Ty::Boolean)
    }

    pub(super) fn number(value: i128, width: Width) -> Self {
        Self::integer(int(value), width, Some(Range { low: value, high: value }))
    }

    pub(super) fn integer(expr: Expr, width: Width, range: Option<Range>) -> Self {
        Self { expr, ty: Ty::Integer(width), range, may_be_null: false }
    }

    pub(super) fn length(expr: Expr) -> Self {
        Self::integer(expr, Width::Int, Some(Range { low: 0, high: i32::MAX.into() }))
    }

    pub(super) fn constant(&self) -> Option<i128> {
        as_int(&self.expr)
    }

    /// The characters of a string. Dafny checks there that it is not null.
    pub(super) fn units(&self) -> Expr {
        match self.expr.kind() {
            _ if self.ty == Ty::Text => self.expr.clone(),
            ExprKind::Call(callee, parts) if callee.as_name() == Some("Text'") => parts[1].clone(),
            _ => field(&self.expr, names::UNITS),
        }
    }

    pub(super) fn slot(&self) -> Slot {
        Slot { ty: self.ty.clone(), is_nullable: self.may_be_null }
    }

    pub(super) fn is_never_negative(&self) -> bool {
        self.range.is_some_and(|range| range.low >= 0)
    }

    /// The claim that it is a value of this type, or `None` if it plainly is.
    pub(super) fn fitting(&self, width: Width) -> Option<Expr> {
        let wanted = width.range()?;
        let may_be_below = self.range.is_none_or(|own| own.low < wanted.low);
        let may_be_above = self.range.is_none_or(|own| own.high > wanted.high);
        let (low, high) = (int(wanted.low), int(wanted.high));
        match (may_be_below, may_be_above) {
            (true, true) => {
                Some(ExprKind::Chain(low, vec![(Op::Le, self.expr.clone()), (Op::Le, high)]).into())
            }
            (true, false) => Some(Expr::binary(Op::Le, &low, &self.expr)),
            (false, true) => Some(Expr::binary(Op::Le, &self.expr, &high)),
            (false, false) => None,
        }
    }
}

pub(super) fn boolean(value: bool) -> Expr {
    ExprKind::Literal(Literal::Bool(value)).into()
}

pub(super) fn null() -> Expr {
    ExprKind::Literal(Literal::Null).into()
}

pub(super) fn call(name: &str, arguments: impl Into<Vec<Expr>>) -> Expr {
    ExprKind::Call(Expr::name(name), arguments.into()).into()
}

pub(super) fn fresh(reference: &Expr) -> Expr {
    ExprKind::Builtin("fresh".to_owned(), vec![reference.clone()]).into()
}

pub(super) fn any(claims: impl IntoIterator<Item = Expr>) -> Expr {
    let either = claims.into_iter().reduce(|left, right| Expr::binary(Op::Or, &left, &right));
    either.unwrap_or(boolean(false))
}

/// `expr` in the state on entry. Only the heap has changed since.
pub(super) fn on_entry(expr: &Expr) -> Expr {
    let reads_heap = expr.descendants().any(|part| match part.kind() {
        ExprKind::Field(_, name) => name != "Length" && name != names::UNITS,
        // The prelude's functions read nothing, and only their names end in a prime.
        ExprKind::Call(callee, _) => !callee.as_name().is_some_and(|name| name.ends_with('\'')),
        other => matches!(other, ExprKind::Index(..) | ExprKind::Slice(..)),
    });
    if reads_heap { laurel_symbolic::make::old(expr) } else { expr.clone() }
}

/// The claim where nothing has changed since entry.
pub(super) fn in_one_state(claim: &Expr) -> Expr {
    match claim.kind() {
        ExprKind::Builtin(word, inner) if word == "old" => in_one_state(&inner[0]),
        _ => claim.map(in_one_state),
    }
}
