//! Arithmetic. It is exact: a result that is too large to work with is unknown, never rounded or
//! wrapped. Integers that fit in an `i128`, as nearly all do, take no allocation.

use std::rc::Rc;

use laurel_syntax::{Expr, ExprKind, Literal, Op};
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Euclid, Num, Signed, Zero};

use crate::value::{Outcome, Stuck, Value};

/// A loop that squares a number would fill the memory in a few dozen passes.
const MAX_BITS: u64 = 4096;

/// A real number. Dafny's operators lead to none but fractions.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ratio(Rc<BigRational>);

impl Ratio {
    pub(crate) fn new(
        numerator: impl Into<BigInt>,
        denominator: impl Into<BigInt>,
    ) -> Outcome<Self> {
        Self::bounded(BigRational::new(numerator.into(), denominator.into()))
    }

    fn bounded(exact: BigRational) -> Outcome<Self> {
        let ratio = Self(Rc::new(exact));
        if ratio.bits() <= MAX_BITS { Ok(ratio) } else { Err(Stuck::Unknown) }
    }

    pub(crate) fn parse(text: &str) -> Outcome<Self> {
        let digits = text.replace('_', "");
        let (whole, fraction) = digits.split_once('.').ok_or(Stuck::Unknown)?;
        let numerator = parse_integer(&format!("{whole}{fraction}"))?;
        Self::new(numerator, BigInt::from(10).pow(fraction.len() as u32))
    }

    pub(crate) fn bits(&self) -> u64 {
        self.0.numer().bits().max(self.0.denom().bits())
    }

    pub(crate) fn floor(&self) -> BigInt {
        self.0.floor().to_integer()
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.0.is_integer()
    }

    pub(crate) fn shifted(&self, step: i128) -> Outcome<Self> {
        self.apply(Op::Add, &Self::new(step, 1)?)
    }

    pub(crate) fn apply(&self, op: Op, other: &Self) -> Outcome<Self> {
        let (a, b) = (&*self.0, &*other.0);
        Self::bounded(match op {
            Op::Add => a + b,
            Op::Sub => a - b,
            Op::Mul => a * b,
            Op::Div if b.is_zero() => return Err(Stuck::IllFormed),
            Op::Div => a / b,
            _ => return Err(Stuck::Unknown),
        })
    }

    /// As a decimal if six places are enough, and otherwise as a quotient.
    pub(crate) fn to_expr(&self) -> Expr {
        let real = |text: String| Expr::from(ExprKind::Literal(Literal::Real(text)));
        let size = self.0.abs();
        let millionths = size.fract() * BigInt::from(1_000_000);
        let written = if millionths.is_integer() {
            let fraction = format!("{:06}", millionths.to_integer());
            real(format!("{}.{:0<1}", size.to_integer(), fraction.trim_end_matches('0')))
        } else {
            let [above, below] = [size.numer(), size.denom()].map(|it| real(format!("{it}.0")));
            Expr::binary(Op::Div, &above, &below)
        };
        if self.0.is_negative() { ExprKind::Negate(written).into() } else { written }
    }
}

impl Value {
    /// An integer of any size, in the one form that it has as a value.
    pub(crate) fn integer(number: BigInt) -> Outcome<Self> {
        match i128::try_from(&number) {
            Ok(small) => Ok(Self::Int(small)),
            Err(_) if number.bits() <= MAX_BITS => Ok(Self::LargeInt(Rc::new(number))),
            Err(_) => Err(Stuck::Unknown),
        }
    }

    pub(crate) fn is_integer(&self) -> bool {
        matches!(self, Self::Int(_) | Self::LargeInt(_))
    }

    pub(crate) fn is_negative_integer(&self) -> bool {
        match self {
            Self::Int(number) => *number < 0,
            Self::LargeInt(number) => number.is_negative(),
            _ => false,
        }
    }

    pub(crate) fn as_large(&self) -> Outcome<BigInt> {
        match self {
            Self::LargeInt(number) => Ok((**number).clone()),
            other => other.as_int().map(BigInt::from),
        }
    }
}

/// A literal in decimal or hexadecimal digits.
pub(crate) fn parse_integer(text: &str) -> Outcome<BigInt> {
    if text.len() as u64 > MAX_BITS {
        return Err(Stuck::Unknown);
    }
    let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |digits| (digits, 16));
    BigInt::from_str_radix(digits, radix).map_err(|_| Stuck::Unknown)
}

pub(crate) fn large_to_expr(number: &BigInt) -> Expr {
    let digits = ExprKind::Literal(Literal::Int(number.magnitude().to_string())).into();
    if number.is_negative() { ExprKind::Negate(digits).into() } else { digits }
}

/// An operator on integers of any size.
pub(crate) fn arithmetic(op: Op, left: &Value, right: &Value) -> Outcome<Value> {
    if let (Value::Int(a), Value::Int(b)) = (left, right)
        && let Ok(small) = integer(op, *a, *b)
    {
        return Ok(Value::Int(small));
    }
    let (a, b) = (left.as_large()?, right.as_large()?);
    Value::integer(match op {
        Op::Div | Op::Mod if b.is_zero() => return Err(Stuck::IllFormed),
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::Div => a.div_euclid(&b),
        Op::Mod => a.rem_euclid(&b),
        _ => return Err(Stuck::Unknown),
    })
}

/// The same where everything fits in an `i128`.
pub(crate) fn integer(op: Op, a: i128, b: i128) -> Outcome<i128> {
    let result = match op {
        Op::Div | Op::Mod if b == 0 => return Err(Stuck::IllFormed),
        Op::Add => a.checked_add(b),
        Op::Sub => a.checked_sub(b),
        Op::Mul => a.checked_mul(b),
        Op::Div => a.checked_div_euclid(b),
        Op::Mod => a.checked_rem_euclid(b),
        _ => None,
    };
    result.ok_or(Stuck::Unknown)
}

/// The width of a type named like `bv8`, if its values fit in an `i128`.
pub(crate) fn width_of(type_name: &str) -> Option<u32> {
    type_name.strip_prefix("bv")?.parse().ok().filter(|width| *width < 127)
}

/// An operator on bit-vectors of this width. For a shift, `b` is the distance.
pub(crate) fn bits(op: Op, width: u32, a: i128, b: i128) -> Outcome<i128> {
    let result = match op {
        Op::ShiftLeft | Op::ShiftRight if !(0..=width.into()).contains(&b) => {
            return Err(Stuck::IllFormed);
        }
        Op::ShiftLeft => a << b,
        Op::ShiftRight => a >> b,
        Op::BitAnd => a & b,
        Op::BitOr => a | b,
        Op::BitXor => a ^ b,
        Op::Mul => a.wrapping_mul(b),
        _ => integer(op, a, b)?,
    };
    Ok(result & ((1 << width) - 1))
}
