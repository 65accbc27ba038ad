//! Integer arithmetic that comes out simplified: `(i + 1) - 1` is `i`.

use laurel_syntax::{Expr, ExprKind, Op};

use crate::make::{add, as_int, int, sub};

pub fn plus(left: &Expr, right: &Expr) -> Expr {
    Sum::of(&add(left, right)).into_expr()
}

pub fn minus(left: &Expr, right: &Expr) -> Expr {
    Sum::of(&sub(left, right)).into_expr()
}

pub fn shifted(term: &Expr, by: i128) -> Expr {
    plus(term, &int(by))
}

/// An integer term as a constant and multiples of other terms.
#[derive(Debug, Default)]
pub struct Sum {
    parts: Vec<(Expr, i128)>,
    constant: i128,
}

impl Sum {
    pub fn of(expr: &Expr) -> Self {
        let mut sum = Self::default();
        sum.include(expr, 1);
        sum.parts.retain(|(_, times)| *times != 0);
        sum
    }

    fn include(&mut self, expr: &Expr, times: i128) {
        let small = |expr: &Expr| as_int(expr).filter(|value| value.unsigned_abs() < 1 << 32);
        if let Some(value) = small(expr) {
            self.constant += value * times;
            return;
        }
        match expr.kind() {
            ExprKind::Binary(op @ (Op::Add | Op::Sub), left, right) => {
                self.include(left, times);
                self.include(right, if *op == Op::Add { times } else { -times });
            }
            _ => match self.parts.iter_mut().find(|(part, _)| part == expr) {
                Some((_, total)) => *total += times,
                None => self.parts.push((expr.clone(), times)),
            },
        }
    }

    /// The value of `variable` at which the sum is zero, if it occurs once and undivided.
    pub fn solve(mut self, variable: &str) -> Option<Expr> {
        let (_, times) = self
            .parts
            .remove(self.parts.iter().position(|(part, _)| part.as_name() == Some(variable))?);
        if times.abs() != 1 || self.parts.iter().any(|(part, _)| part.mentions(variable)) {
            return None;
        }
        for (_, other) in &mut self.parts {
            *other *= -times;
        }
        self.constant *= -times;
        Some(self.into_expr())
    }

    pub fn into_expr(mut self) -> Expr {
        if self.constant != 0 {
            self.parts.push((int(self.constant.abs()), self.constant.signum()));
        }
        // Something positive leads, so that `n - i` is not written `-i + n`.
        if let Some(first) = self.parts.iter().position(|(_, times)| *times > 0) {
            self.parts[..=first].rotate_right(1);
        }
        let mut total: Option<Expr> = None;
        for (part, times) in self.parts {
            let part = if times.abs() == 1 {
                part
            } else {
                Expr::binary(Op::Mul, &int(times.abs()), &part)
            };
            total = Some(match total {
                None if times > 0 => part,
                None => ExprKind::Negate(part).into(),
                Some(total) if times > 0 => add(&total, &part),
                Some(total) => sub(&total, &part),
            });
        }
        total.unwrap_or_else(|| int(0))
    }
}
