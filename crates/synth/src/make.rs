//! Short ways to build expressions. Integer arithmetic comes out simplified.

use laurel_syntax::{Binding, BindingKind, Collection, Expr, ExprKind, Literal, Op, Variable};

use crate::simplify::Sum;

pub(crate) fn int(value: i128) -> Expr {
    let digits = ExprKind::Literal(Literal::Int(value.unsigned_abs().to_string())).into();
    if value < 0 { ExprKind::Negate(digits).into() } else { digits }
}

pub(crate) fn as_int(expr: &Expr) -> Option<i128> {
    match expr.kind() {
        ExprKind::Literal(Literal::Int(text)) => {
            let digits = text.replace('_', "");
            digits
                .strip_prefix("0x")
                .map_or_else(|| digits.parse(), |hex| i128::from_str_radix(hex, 16))
                .ok()
        }
        ExprKind::Negate(inner) => as_int(inner).map(|value| -value),
        _ => None,
    }
}

pub(crate) fn plus(left: &Expr, right: &Expr) -> Expr {
    Sum::of(&add(left, right)).into_expr()
}

pub(crate) fn minus(left: &Expr, right: &Expr) -> Expr {
    Sum::of(&sub(left, right)).into_expr()
}

pub(crate) fn shifted(term: &Expr, by: i128) -> Expr {
    plus(term, &int(by))
}

/// `+` as written, for any type.
pub(crate) fn add(left: &Expr, right: &Expr) -> Expr {
    Expr::binary(Op::Add, left, right)
}

pub(crate) fn sub(left: &Expr, right: &Expr) -> Expr {
    Expr::binary(Op::Sub, left, right)
}

pub(crate) fn equal(left: &Expr, right: &Expr) -> Expr {
    Expr::binary(Op::Eq, left, right)
}

pub(crate) fn implies(premise: &Expr, conclusion: &Expr) -> Expr {
    Expr::binary(Op::Implies, premise, conclusion)
}

pub(crate) fn not(claim: &Expr) -> Expr {
    let opposites = [(Op::Eq, Op::Ne), (Op::In, Op::NotIn)];
    match claim.kind() {
        ExprKind::Not(inner) => inner.clone(),
        ExprKind::Binary(op, left, right) => {
            let opposite = opposites
                .iter()
                .find_map(|&(a, b)| (*op == a).then_some(b).or((*op == b).then_some(a)));
            opposite.map_or_else(
                || ExprKind::Not(claim.clone()).into(),
                |op| Expr::binary(op, left, right),
            )
        }
        _ => ExprKind::Not(claim.clone()).into(),
    }
}

pub(crate) fn size(of: &Expr) -> Expr {
    ExprKind::Size(of.clone()).into()
}

pub(crate) fn field(base: &Expr, name: impl Into<String>) -> Expr {
    ExprKind::Field(base.clone(), name.into()).into()
}

pub(crate) fn index(base: &Expr, at: &Expr) -> Expr {
    ExprKind::Index(base.clone(), vec![at.clone()]).into()
}

pub(crate) fn slice(base: &Expr, from: Option<&Expr>, to: Option<&Expr>) -> Expr {
    ExprKind::Slice(base.clone(), from.filter(|from| as_int(from) != Some(0)).cloned(), to.cloned())
        .into()
}

pub(crate) fn display<'a>(
    collection: Collection,
    elements: impl IntoIterator<Item = &'a Expr>,
) -> Expr {
    ExprKind::Display(collection, elements.into_iter().cloned().collect()).into()
}

pub(crate) fn single(element: &Expr) -> Expr {
    display(Collection::Seq, [element])
}

/// `low <= middle < high`.
pub(crate) fn within(low: &Expr, middle: &Expr, high: &Expr) -> Expr {
    ExprKind::Chain(low.clone(), vec![(Op::Le, middle.clone()), (Op::Lt, high.clone())]).into()
}

pub(crate) fn quantified(kind: BindingKind, variables: Vec<Variable>, body: Expr) -> Expr {
    ExprKind::Binding(Binding {
        kind,
        variables,
        triggers: Vec::new(),
        range: None,
        terms: vec![body],
    })
    .into()
}
