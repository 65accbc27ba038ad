//! Arithmetic. It is exact: a result that does not fit is unknown, never rounded or wrapped.

use std::cmp::Ordering;

use laurel_syntax::{Expr, ExprKind, Literal, Op};

use crate::value::{Outcome, Stuck};

/// A fraction in its lowest terms, with a positive denominator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ratio {
    numerator: i64,
    denominator: i64,
}

impl Ratio {
    pub(crate) fn new(numerator: i128, denominator: i128) -> Outcome<Self> {
        if denominator == 0 {
            return Err(Stuck::IllFormed);
        }
        let (mut common, mut rest) = (numerator.unsigned_abs(), denominator.unsigned_abs());
        while rest != 0 {
            (common, rest) = (rest, common % rest);
        }
        let common = i128::try_from(common).map_err(|_| Stuck::Unknown)? * denominator.signum();
        let reduced = |part: i128| {
            part.checked_div(common).and_then(|part| part.try_into().ok()).ok_or(Stuck::Unknown)
        };
        Ok(Self { numerator: reduced(numerator)?, denominator: reduced(denominator)? })
    }

    pub(crate) fn parse(text: &str) -> Outcome<Self> {
        let digits = text.replace('_', "");
        let (whole, fraction) = digits.split_once('.').ok_or(Stuck::Unknown)?;
        let numerator = format!("{whole}{fraction}").parse().map_err(|_| Stuck::Unknown)?;
        Self::new(numerator, 10_i128.checked_pow(fraction.len() as u32).ok_or(Stuck::Unknown)?)
    }

    fn parts(self) -> (i128, i128) {
        (self.numerator.into(), self.denominator.into())
    }

    pub(crate) fn floor(self) -> i128 {
        self.numerator.div_euclid(self.denominator).into()
    }

    pub(crate) fn is_whole(self) -> bool {
        self.denominator == 1
    }

    pub(crate) fn shifted(self, step: i128) -> Outcome<Self> {
        self.apply(Op::Add, Self::new(step, 1)?)
    }

    pub(crate) fn apply(self, op: Op, other: Self) -> Outcome<Self> {
        let ((a, b), (c, d)) = (self.parts(), other.parts());
        match op {
            Op::Add | Op::Sub => Self::new(integer(op, a * d, c * b)?, b * d),
            Op::Mul => Self::new(a * c, b * d),
            Op::Div => Self::new(a * d, b * c),
            _ => Err(Stuck::Unknown),
        }
    }

    /// As a decimal if six places are enough, and otherwise as a quotient.
    pub(crate) fn to_expr(self) -> Expr {
        const MILLION: i128 = 1_000_000;
        let real = |text: String| Expr::from(ExprKind::Literal(Literal::Real(text)));
        let (numerator, denominator) = self.parts();
        let size = if MILLION % denominator == 0 {
            let millionths = numerator.abs() * (MILLION / denominator);
            let fraction = format!("{:06}", millionths % MILLION);
            real(format!("{}.{:0<1}", millionths / MILLION, fraction.trim_end_matches('0')))
        } else {
            let [above, below] = [numerator.abs(), denominator].map(|it| real(format!("{it}.0")));
            Expr::binary(Op::Div, &above, &below)
        };
        if numerator < 0 { ExprKind::Negate(size).into() } else { size }
    }
}

impl Ord for Ratio {
    fn cmp(&self, other: &Self) -> Ordering {
        let ((a, b), (c, d)) = (self.parts(), other.parts());
        (a * d).cmp(&(c * b))
    }
}

impl PartialOrd for Ratio {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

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
