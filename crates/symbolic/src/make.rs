//! Short ways to build expressions.

use laurel_syntax::{Binding, BindingKind, Collection, Expr, ExprKind, Literal, Op, Variable};

pub fn int(value: i128) -> Expr {
    let digits = ExprKind::Literal(Literal::Int(value.unsigned_abs().to_string())).into();
    if value < 0 { ExprKind::Negate(digits).into() } else { digits }
}

pub fn as_int(expr: &Expr) -> Option<i128> {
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

/// `+` as written, for any type.
pub fn add(left: &Expr, right: &Expr) -> Expr {
    Expr::binary(Op::Add, left, right)
}

pub fn sub(left: &Expr, right: &Expr) -> Expr {
    Expr::binary(Op::Sub, left, right)
}

pub fn equal(left: &Expr, right: &Expr) -> Expr {
    Expr::binary(Op::Eq, left, right)
}

pub fn implies(premise: &Expr, conclusion: &Expr) -> Expr {
    Expr::binary(Op::Implies, premise, conclusion)
}

pub fn not(claim: &Expr) -> Expr {
    match claim.kind() {
        ExprKind::Not(inner) => inner.clone(),
        ExprKind::Binary(Op::Eq, left, right) => Expr::binary(Op::Ne, left, right),
        ExprKind::Binary(Op::Ne, left, right) => Expr::binary(Op::Eq, left, right),
        ExprKind::Binary(Op::In, left, right) => Expr::binary(Op::NotIn, left, right),
        ExprKind::Binary(Op::NotIn, left, right) => Expr::binary(Op::In, left, right),
        _ => ExprKind::Not(claim.clone()).into(),
    }
}

/// Stands for something that cannot be written here. No candidate may hold it.
pub fn unwritable() -> Expr {
    ExprKind::Other(Vec::new()).into()
}

pub fn old(expr: &Expr) -> Expr {
    ExprKind::Builtin("old".to_owned(), vec![expr.clone()]).into()
}

pub fn multiset(of: &Expr) -> Expr {
    ExprKind::Builtin("multiset".to_owned(), vec![of.clone()]).into()
}

pub fn size(of: &Expr) -> Expr {
    ExprKind::Size(of.clone()).into()
}

pub fn field(base: &Expr, name: impl Into<String>) -> Expr {
    ExprKind::Field(base.clone(), name.into()).into()
}

pub fn index(base: &Expr, at: &Expr) -> Expr {
    ExprKind::Index(base.clone(), vec![at.clone()]).into()
}

pub fn slice(base: &Expr, from: Option<&Expr>, to: Option<&Expr>) -> Expr {
    ExprKind::Slice(base.clone(), from.filter(|from| as_int(from) != Some(0)).cloned(), to.cloned())
        .into()
}

pub fn display<'a>(collection: Collection, elements: impl IntoIterator<Item = &'a Expr>) -> Expr {
    ExprKind::Display(collection, elements.into_iter().cloned().collect()).into()
}

pub fn single(element: &Expr) -> Expr {
    display(Collection::Seq, [element])
}

/// `claim`, under the premise if there is one.
pub fn under(premise: Option<Expr>, claim: Expr) -> Expr {
    match premise {
        Some(premise) => implies(&premise, &claim),
        None => claim,
    }
}

/// `low <= middle < high`.
pub fn within(low: &Expr, middle: &Expr, high: &Expr) -> Expr {
    ExprKind::Chain(low.clone(), vec![(Op::Le, middle.clone()), (Op::Lt, high.clone())]).into()
}

pub fn quantified(kind: BindingKind, variables: Vec<Variable>, body: Expr) -> Expr {
    ExprKind::Binding(Binding {
        kind,
        variables,
        triggers: Vec::new(),
        range: None,
        terms: vec![body],
    })
    .into()
}
