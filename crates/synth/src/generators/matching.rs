//! Matching patterns against the terms at hand, as the solver does with a trigger.

use laurel_symbolic::unfold::Call;
use laurel_syntax::{Binding, Expr, ExprKind, Op, Substitution, Variable};

use crate::terms::Terms;

/// The name in a pattern that stands for whatever `name` may be.
pub(super) fn wildcard(name: &str) -> String {
    format!("?{name}")
}

/// Turns each of `variables` into its wildcard.
pub(super) fn wildcards(variables: &[Variable]) -> Substitution {
    variables
        .iter()
        .map(|variable| (variable.name.clone(), Expr::name(wildcard(&variable.name))))
        .collect()
}

pub(super) fn unify(pattern: &Expr, term: &Expr, bindings: &mut Substitution) -> bool {
    if let Some(name) = pattern.as_name().filter(|name| name.starts_with('?')) {
        return bindings.entry(name.to_owned()).or_insert_with(|| term.clone()) == term;
    }
    let blank = |expr: &Expr| expr.map(|_| Expr::name(""));
    std::mem::discriminant(pattern.kind()) == std::mem::discriminant(term.kind())
        && pattern.children().into_iter().zip(term.children()).all(|(a, b)| unify(a, b, bindings))
        && blank(pattern) == blank(term)
}

/// The values, by wildcard, at which some part of a quantifier is a term of the proof. Unlike
/// the solver, this also looks inside the functions that the quantifier applies.
pub(super) fn triggering(terms: &Terms<'_>, binding: &Binding) -> Vec<(Substitution, u32)> {
    const MAX_PATTERNS: usize = 60;
    const MAX_MATCHES: usize = 8;
    let (context, blanks) = (&terms.context, wildcards(&binding.variables));
    let mut level: Vec<Expr> =
        binding.range.iter().chain(&binding.terms).map(|part| part.substitute(&blanks)).collect();
    let mut patterns: Vec<Expr> = Vec::new();
    for _ in 0..3 {
        let parts = level.iter().flat_map(Expr::descendants).filter(|part| {
            matches!(
                part.kind(),
                ExprKind::Call(..) | ExprKind::Index(..) | ExprKind::Binary(Op::In, ..)
            ) && part.free_names().iter().any(|name| name.starts_with('?'))
        });
        let parts: Vec<Expr> = parts.take(MAX_PATTERNS - patterns.len()).cloned().collect();
        let unfolded = parts.iter().filter_map(|part| {
            let call = Call::of(context, part)?;
            Some(call.instantiate(context, call.callable.value.as_ref()?))
        });
        level = unfolded.collect();
        patterns.extend(parts);
    }
    let mut found: Vec<(Substitution, u32)> = Vec::new();
    for term in terms.iter().take(200) {
        for pattern in &patterns {
            let mut bindings = Substitution::new();
            if found.len() < MAX_MATCHES
                && unify(pattern, &term.expr, &mut bindings)
                && found.iter().all(|(known, _)| *known != bindings)
            {
                found.push((bindings, term.cost));
            }
        }
    }
    found
}
