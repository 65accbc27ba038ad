//! Tidies terms that substitution has made clumsy, such as `s[..i][..|s[..i]| - 1]`.

use laurel_syntax::{Collection, Context, Expr, ExprKind, Op};

use crate::make::{add, as_int, field, int, size, sub};

/// An integer term as a constant and multiples of other terms.
#[derive(Debug, Default)]
pub(crate) struct Sum {
    parts: Vec<(Expr, i128)>,
    constant: i128,
}

impl Sum {
    pub(crate) fn of(expr: &Expr) -> Self {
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
    pub(crate) fn solve(mut self, variable: &str) -> Option<Expr> {
        let (_, times) = self
            .parts
            .remove(self.parts.iter().position(|(part, _)| part.as_name() == Some(variable))?);
        if times.abs() != 1 || self.parts.iter().any(|(part, _)| part.mentions(variable)) {
            return None;
        }
        self.parts.iter_mut().for_each(|(_, other)| *other *= -times);
        self.constant *= -times;
        Some(self.into_expr())
    }

    pub(crate) fn into_expr(mut self) -> Expr {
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

pub(crate) fn simplify(context: &Context<'_>, expr: &Expr) -> Expr {
    if matches!(expr.kind(), ExprKind::Binding(_)) {
        return expr.clone();
    }
    let expr = expr.map(|child| simplify(context, child));
    match expr.kind() {
        ExprKind::Size(inner) if context.type_of(inner).is("seq") => length(context, inner),
        ExprKind::Binary(Op::Add | Op::Sub, ..) if context.type_of(&expr).is("int") => {
            Sum::of(&expr).into_expr()
        }
        ExprKind::Field(base, name) => selected(context, base, name).unwrap_or(expr),
        _ => expr,
    }
}

/// The length of a sequence or an array.
pub(crate) fn length(context: &Context<'_>, of: &Expr) -> Expr {
    let total = match of.kind() {
        ExprKind::Slice(base, from, to) => sub(
            &to.clone().unwrap_or_else(|| length(context, base)),
            &from.clone().unwrap_or_else(|| int(0)),
        ),
        ExprKind::Binary(Op::Add, left, right) => {
            add(&length(context, left), &length(context, right))
        }
        ExprKind::Display(Collection::Seq, elements) => int(elements.len() as i128),
        _ if context.type_of(of).is("array") => field(of, "Length"),
        _ => size(of),
    };
    Sum::of(&total).into_expr()
}

/// `Pair(a, b).first` is `a`.
fn selected(context: &Context<'_>, base: &Expr, name: &str) -> Option<Expr> {
    if let ExprKind::Tuple(parts) = base.kind() {
        return parts.get(name.parse::<usize>().ok()?).cloned();
    }
    let (constructor, arguments) = crate::unfold::construction(context, base)?;
    arguments.get(constructor.fields.iter().position(|field| field.name == name)?).cloned()
}
