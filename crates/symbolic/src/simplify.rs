//! Tidies terms that substitution has made clumsy, such as `s[..i][..|s[..i]| - 1]`.

use laurel_syntax::{Collection, Context, Expr, ExprKind, Op};

use crate::make::{add, field, int, size, sub};
use crate::sum::Sum;
use crate::unfold::construction;

pub fn simplify(context: &Context<'_>, expr: &Expr) -> Expr {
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
pub fn length(context: &Context<'_>, of: &Expr) -> Expr {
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
    let (constructor, arguments) = construction(context, base)?;
    arguments.get(constructor.fields.iter().position(|field| field.name == name)?).cloned()
}
