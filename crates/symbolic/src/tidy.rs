//! Rewrites that keep a claim's meaning, and make it fit to be written as a clause.

use std::cmp::Ordering;

use laurel_syntax::{
    Binding, BindingKind, Collection, Context, Expr, ExprKind, Literal, Op, Substitution, Type,
};

use crate::chains::chained;
use crate::make::{as_int, implies, not};

/// A name for a bound variable that is neither in scope nor `taken`.
pub fn unused(context: &Context<'_>, taken: impl Fn(&str) -> bool) -> Option<&'static str> {
    let names = ["k", "j", "m", "l", "u", "w", "k'", "j'"];
    names.into_iter().find(|name| context.variable(name).is_none() && !taken(name))
}

/// `claim` with no bound variable named as a variable in scope, so that one of those can be put
/// anywhere in it.
pub fn apart(context: &Context<'_>, claim: &Expr) -> Expr {
    let ExprKind::Binding(binding) = claim.kind() else {
        return claim.map(|child| apart(context, child));
    };
    let (mut binding, mut renaming) = (binding.clone(), Substitution::new());
    for variable in
        binding.variables.iter_mut().filter(|variable| context.variable(&variable.name).is_some())
    {
        let taken = |name: &str| {
            let mut all = claim.descendants().chain(renaming.values());
            all.any(|part| part.as_name() == Some(name))
        };
        if let Some(name) = unused(context, taken) {
            renaming
                .insert(std::mem::replace(&mut variable.name, name.to_owned()), Expr::name(name));
        }
    }
    Expr::from(ExprKind::Binding(binding)).map(|child| apart(context, &child.substitute(&renaming)))
}

/// `claim` without what a substitution has settled, such as `-1 == -1`, `true || p` and `1 * n`.
pub fn folded(claim: &Expr) -> Expr {
    let claim = claim.map(folded);
    let simpler = match claim.kind() {
        ExprKind::Not(inner) => truth(inner).map(|value| literal(!value)),
        ExprKind::If(condition, then, otherwise) => {
            truth(condition).map(|holds| if holds { then.clone() } else { otherwise.clone() })
        }
        ExprKind::Chain(..) => folded_chain(&claim),
        ExprKind::Binary(Op::Mul, one, other) | ExprKind::Binary(Op::Mul, other, one)
            if as_int(one) == Some(1) =>
        {
            Some(other.clone())
        }
        ExprKind::Binary(Op::Add | Op::Sub, other, zero)
        | ExprKind::Binary(Op::Add, zero, other)
            if as_int(zero) == Some(0) =>
        {
            Some(other.clone())
        }
        ExprKind::Binary(op, left, right) => {
            compared(*op, left, right).map(literal).or_else(|| connected(*op, left, right))
        }
        _ => None,
    };
    simpler.unwrap_or(claim)
}

fn truth(expr: &Expr) -> Option<bool> {
    match expr.kind() {
        ExprKind::Literal(Literal::Bool(value)) => Some(*value),
        _ => None,
    }
}

fn literal(value: bool) -> Expr {
    ExprKind::Literal(Literal::Bool(value)).into()
}

/// The value of a comparison that needs no variable's value.
fn compared(op: Op, left: &Expr, right: &Expr) -> Option<bool> {
    let order = match (constant(left), constant(right)) {
        (Some(a), Some(b)) => a.cmp(&b),
        (Some(0), None) if op == Op::Le && matches!(right.kind(), ExprKind::Size(_)) => {
            Ordering::Less
        }
        _ if left == right => Ordering::Equal,
        _ => return None,
    };
    Some(match op {
        Op::Eq => order.is_eq(),
        Op::Ne => order.is_ne(),
        Op::Lt => order.is_lt(),
        Op::Le => order.is_le(),
        Op::Gt => order.is_gt(),
        Op::Ge => order.is_ge(),
        _ => return None,
    })
}

/// A number, or the length of a sequence that is written out, perhaps less a number.
fn constant(expr: &Expr) -> Option<i128> {
    if let ExprKind::Binary(Op::Sub, length, less) = expr.kind()
        && matches!(length.kind(), ExprKind::Size(_))
    {
        return constant(length)?.checked_sub(as_int(less)?);
    }
    let ExprKind::Size(inner) = expr.kind() else { return as_int(expr) };
    match inner.kind() {
        ExprKind::Display(Collection::Seq, elements) => Some(elements.len() as i128),
        ExprKind::Literal(Literal::Str(text))
            if text.is_ascii() && text.starts_with('"') && !text.contains('\\') =>
        {
            Some(text.len() as i128 - 2)
        }
        _ => None,
    }
}

/// What is left of a connective that has `true` or `false` on one side.
fn connected(op: Op, left: &Expr, right: &Expr) -> Option<Expr> {
    Some(match (op, truth(left), truth(right)) {
        (Op::Or, Some(true), _) | (Op::Implies, Some(false), _) => literal(true),
        (Op::Or | Op::Implies, _, Some(true)) => literal(true),
        (Op::And, Some(false), _) | (Op::And, _, Some(false)) => literal(false),
        (Op::Eq | Op::Iff | Op::Implies | Op::And, Some(true), _) | (Op::Or, Some(false), _) => {
            right.clone()
        }
        (Op::Eq | Op::Iff | Op::And, _, Some(true)) | (Op::Or, _, Some(false)) => left.clone(),
        (Op::Eq | Op::Iff, Some(false), _) => not(right),
        (Op::Eq | Op::Iff | Op::Implies, _, Some(false)) => not(left),
        _ => return None,
    })
}

/// A chain of comparisons without its settled links, if it has any.
fn folded_chain(chain: &Expr) -> Option<Expr> {
    let links = chain.conjuncts();
    let values: Vec<Option<bool>> = links.iter().map(|link| truth(&folded(link))).collect();
    if values.contains(&Some(false)) {
        return Some(literal(false));
    } else if !values.contains(&Some(true)) {
        return None;
    }
    let open = links.into_iter().zip(values).filter(|(_, value)| value.is_none());
    let open: Vec<Expr> = open.map(|(link, _)| link).collect();
    let chains = chained(&open).into_iter().map(|(chain, _)| chain);
    Some(Expr::all(chains).unwrap_or_else(|| literal(true)))
}

/// `not`, which also turns a comparison round, and a quantifier into its opposite.
pub fn denied(context: &Context<'_>, claim: &Expr) -> Expr {
    let (op, left, right) = match claim.kind() {
        ExprKind::Binary(op, left, right) => (op, left, right),
        ExprKind::Binding(binding) => {
            return denied_quantifier(context, binding).unwrap_or_else(|| not(claim));
        }
        _ => return not(claim),
    };
    let opposite = match op {
        Op::Lt => Op::Ge,
        Op::Le => Op::Gt,
        Op::Gt => Op::Le,
        Op::Ge => Op::Lt,
        _ => return not(claim),
    };
    // Of two sets or sequences, neither need be below the other.
    if is_ordered(&context.type_of(left)) {
        Expr::binary(opposite, left, right)
    } else {
        not(claim)
    }
}

/// Whether any two values of the type can be compared with `<`, and one is the smaller.
pub fn is_ordered(ty: &Type) -> bool {
    ["int", "real", "char"].iter().any(|name| ty.is(name))
}

fn denied_quantifier(context: &Context<'_>, binding: &Binding) -> Option<Expr> {
    let (inner, body) = (context.inside(binding), binding.terms.first()?);
    let (kind, body) = match (binding.kind, body.kind()) {
        (BindingKind::Exists, ExprKind::Binary(Op::And, range, claim)) => {
            (BindingKind::Forall, implies(range, &denied(&inner, claim)))
        }
        (BindingKind::Exists, _) => (BindingKind::Forall, denied(&inner, body)),
        (BindingKind::Forall, ExprKind::Binary(Op::Implies, range, claim)) => {
            (BindingKind::Exists, Expr::binary(Op::And, range, &denied(&inner, claim)))
        }
        (BindingKind::Forall, _) => (BindingKind::Exists, denied(&inner, body)),
        _ => return None,
    };
    Some(ExprKind::Binding(Binding { kind, terms: vec![body], ..binding.clone() }).into())
}
