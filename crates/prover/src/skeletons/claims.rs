//! Taking claims apart, as several strategies do.

use laurel_symbolic::unfold::Call;
use laurel_syntax::ast::CallableKind;
use laurel_syntax::{Binding, BindingKind, Context, Expr, ExprKind, Op};

/// How many predicates are looked into, one inside the other.
const MAX_UNFOLDINGS: usize = 3;

/// The conjuncts of `claims`, with the body of each plain predicate in place of its call.
pub(super) fn unfolded(context: &Context<'_>, claims: &[Expr]) -> Vec<Expr> {
    let mut conjuncts: Vec<Expr> = claims.iter().flat_map(Expr::conjuncts).collect();
    for _ in 0..MAX_UNFOLDINGS {
        conjuncts = conjuncts
            .iter()
            .flat_map(|claim| body_of(context, claim).unwrap_or(claim.clone()).conjuncts())
            .collect();
    }
    conjuncts
}

/// What a call of a function that is not recursive stands for.
pub(super) fn body_of(context: &Context<'_>, expr: &Expr) -> Option<Expr> {
    let call = Call::of(context, expr)
        .filter(|call| call.callable.kind == CallableKind::Function && !call.is_opaque())?;
    let body = call.instantiate(context, call.callable.value.as_ref()?);
    let is_recursive = context.program.uses().direct(call.id).contains(&call.id);
    (!is_recursive && !body.descendants().any(|part| matches!(part.kind(), ExprKind::Other(_))))
        .then_some(body)
}

pub(super) fn quantifier(expr: &Expr, kind: BindingKind) -> Option<&Binding> {
    match expr.kind() {
        ExprKind::Binding(binding) if binding.kind == kind && binding.terms.len() == 1 => {
            Some(binding)
        }
        _ => None,
    }
}

/// The premises of a claim `a ==> b ==> c`, and its conclusion.
pub(super) fn under_premises(claim: &Expr) -> (Vec<Expr>, Expr) {
    match claim.kind() {
        ExprKind::Binary(Op::Implies, premise, rest)
        | ExprKind::Binary(Op::Explies, rest, premise) => {
            let (more, conclusion) = under_premises(rest);
            ([vec![premise.clone()], more].concat(), conclusion)
        }
        _ => (Vec::new(), claim.clone()),
    }
}

/// What an `exists` says of its variables.
pub(super) fn property(binding: &Binding) -> Option<Expr> {
    Expr::all(binding.range.iter().chain(&binding.terms).flat_map(Expr::conjuncts))
}
