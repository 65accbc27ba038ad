//! Writes a claim that was put together by substitution as a person would write it.

use laurel_syntax::{Binding, BindingKind, Context, Expr, ExprKind, Op};

use crate::make::{as_int, implies};
use crate::sum::Sum;
use crate::tidy::{denied, folded};

/// A claim with the same meaning, and with no settled condition, no negated quantifier, and no
/// `+ 1` that another comparison would save.
pub fn plain(context: &Context<'_>, claim: &Expr) -> Expr {
    folded(&rewritten(context, &folded(claim)))
}

fn rewritten(context: &Context<'_>, expr: &Expr) -> Expr {
    let expr = match expr.kind() {
        // The types of their variables are not known here.
        ExprKind::Let(..) | ExprKind::Match(..) => return expr.clone(),
        ExprKind::Binding(binding) => {
            let inner = context.inside(binding);
            expr.map(|child| rewritten(&inner, child))
        }
        _ => expr.map(|child| rewritten(context, child)),
    };
    let is_int = |term: &Expr| context.type_of(term).is("int");
    match expr.kind() {
        ExprKind::Not(inner) => denied(context, inner),
        ExprKind::Binary(Op::Add | Op::Sub, left, right) if is_int(left) && is_int(right) => {
            let sum = Sum::of(&expr).into_expr();
            if sum.descendants().count() < expr.descendants().count() { sum } else { expr }
        }
        ExprKind::Binary(op @ (Op::Lt | Op::Le), low, high) if is_int(low) && is_int(high) => {
            let (low, op) = lower_end(low, *op);
            let (op, high) = upper_end(op, high);
            Expr::binary(op, &low, &high)
        }
        ExprKind::Chain(first, links) if expr.children().into_iter().all(is_int) => {
            let mut links = links.clone();
            let (first, op) = lower_end(first, links[0].0);
            links[0].0 = op;
            if let Some(last) = links.last_mut() {
                *last = upper_end(last.0, &last.1);
            }
            ExprKind::Chain(first, links).into()
        }
        ExprKind::Binding(binding) => with_one_range(binding).unwrap_or(expr),
        _ => expr,
    }
}

/// `i + 1 <=` is `i <`, and `i - 1 <` is `i <=`.
fn lower_end(term: &Expr, op: Op) -> (Expr, Op) {
    match (term.kind(), op) {
        (ExprKind::Binary(Op::Add, base, one), Op::Le) if as_int(one) == Some(1) => {
            (base.clone(), Op::Lt)
        }
        (ExprKind::Binary(Op::Sub, base, one), Op::Lt) if as_int(one) == Some(1) => {
            (base.clone(), Op::Le)
        }
        _ => (term.clone(), op),
    }
}

/// `< n + 1` is `<= n`, and `<= n - 1` is `< n`.
fn upper_end(op: Op, term: &Expr) -> (Op, Expr) {
    match (op, term.kind()) {
        (Op::Lt, ExprKind::Binary(Op::Add, base, one)) if as_int(one) == Some(1) => {
            (Op::Le, base.clone())
        }
        (Op::Le, ExprKind::Binary(Op::Sub, base, one)) if as_int(one) == Some(1) => {
            (Op::Lt, base.clone())
        }
        _ => (op, term.clone()),
    }
}

/// A `forall` that has both a range and a premise, with the two as one premise.
fn with_one_range(binding: &Binding) -> Option<Expr> {
    let (range, body) = (binding.range.as_ref()?, binding.terms.first()?);
    let (BindingKind::Forall, ExprKind::Binary(Op::Implies, premise, claim)) =
        (binding.kind, body.kind())
    else {
        return None;
    };
    // The range comes first if the premise may need it to be well formed.
    let is_total = !premise.descendants().any(|part| {
        matches!(
            part.kind(),
            ExprKind::Index(..)
                | ExprKind::Slice(..)
                | ExprKind::Call(..)
                | ExprKind::Binary(Op::Div | Op::Mod, ..)
        )
    });
    let is_bound = matches!(range.kind(), ExprKind::Binary(_, name, _) if name.as_name().is_some());
    let (first, second) = if is_total && is_bound { (premise, range) } else { (range, premise) };
    let terms = vec![implies(&Expr::binary(Op::And, first, second), claim)];
    Some(ExprKind::Binding(Binding { range: None, terms, ..binding.clone() }).into())
}
