//! Rewrites that keep a claim's meaning, and make it fit to be written as a clause.

use laurel_syntax::{Context, Expr, ExprKind, Literal, Op, Substitution};

use crate::make::{as_int, not};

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

/// `claim` without the conditions that a substitution has settled, such as `-1 == -1`.
pub fn folded(claim: &Expr) -> Expr {
    let truth = |expr: &Expr| match expr.kind() {
        ExprKind::Literal(Literal::Bool(value)) => Some(*value),
        _ => None,
    };
    let literal = |value| Expr::from(ExprKind::Literal(Literal::Bool(value)));
    let claim = claim.map(folded);
    match claim.kind() {
        ExprKind::Not(inner) => truth(inner).map_or(claim.clone(), |value| literal(!value)),
        ExprKind::Binary(op, left, right) => match (op, truth(left), truth(right)) {
            (Op::Lt | Op::Le, ..)
                if as_int(left).zip(as_int(right)).is_some_and(|(a, b)| a != b) =>
            {
                literal(as_int(left) < as_int(right))
            }
            (Op::Eq | Op::Ne, ..) if left == right => literal(*op == Op::Eq),
            (Op::Eq | Op::Iff | Op::Implies | Op::And, Some(true), _)
            | (Op::Or, Some(false), _) => right.clone(),
            (Op::Eq | Op::Iff | Op::And, _, Some(true)) | (Op::Or, _, Some(false)) => left.clone(),
            (Op::Eq | Op::Iff, Some(false), _) => not(right),
            (Op::Eq | Op::Iff | Op::Implies, _, Some(false)) => not(left),
            (Op::Implies, Some(false), _) => literal(true),
            _ => claim,
        },
        _ => claim,
    }
}

/// `not`, which also turns a comparison of numbers round.
pub fn denied(context: &Context<'_>, claim: &Expr) -> Expr {
    let ExprKind::Binary(op, left, right) = claim.kind() else { return not(claim) };
    let opposite = match op {
        Op::Lt => Op::Ge,
        Op::Le => Op::Gt,
        Op::Gt => Op::Le,
        Op::Ge => Op::Lt,
        _ => return not(claim),
    };
    if context.type_of(left).is("int") { Expr::binary(opposite, left, right) } else { not(claim) }
}
