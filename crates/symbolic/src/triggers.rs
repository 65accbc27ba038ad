//! Whether Dafny will find a trigger for a quantifier. Without one it warns, and seldom uses it.

use laurel_syntax::{BindingKind, Expr, ExprKind, Op};

/// Whether each variable of each quantifier in `claim` occurs in a term that may be a trigger.
pub fn has_triggers(claim: &Expr) -> bool {
    claim.descendants().all(|part| match part.kind() {
        ExprKind::Binding(binding)
            if matches!(binding.kind, BindingKind::Forall | BindingKind::Exists) =>
        {
            let is_covered = |name: &str| part.descendants().any(|term| is_trigger_for(term, name));
            binding.variables.iter().all(|variable| is_covered(&variable.name))
        }
        _ => true,
    })
}

fn is_trigger_for(term: &Expr, name: &str) -> bool {
    let is_application = matches!(
        term.kind(),
        ExprKind::Index(..)
            | ExprKind::Slice(..)
            | ExprKind::Call(..)
            | ExprKind::Field(..)
            | ExprKind::Binary(Op::In | Op::NotIn, ..)
    );
    // The solver does not match through arithmetic.
    let computes = |part: &Expr| {
        matches!(part.kind(), ExprKind::Binary(Op::Add | Op::Sub, ..)) && part.mentions(name)
    };
    is_application && term.mentions(name) && !term.descendants().any(computes)
}
