//! Supposes that the claim is false. What would then exist gets a name, which hints can speak of.

use laurel_core::proof::{Sketch, Step};
use laurel_symbolic::tidy::{apart, denied};
use laurel_syntax::{BindingKind, Expr, ExprKind, Literal, Op, Variable};

use super::claims::{property, quantifier, unfolded};
use super::variables::unused_name;
use crate::obligation::Obligation;

pub(super) fn sketches(obligation: &Obligation<'_>) -> Vec<Sketch> {
    let context = &obligation.context;
    let approach = "Suppose that the claim is false, and show that this cannot be.";
    let mut found = Vec::new();
    for claim in unfolded(context, &obligation.claims).iter().filter(|_| obligation.is_whole) {
        let guard = match claim.kind() {
            ExprKind::Not(inner) => match unfolded(context, std::slice::from_ref(inner)).as_slice()
            {
                [only] if quantifier(only, BindingKind::Exists).is_some() => {
                    binding_guard(&apart(context, only))
                }
                _ => Some(inner.to_string()),
            },
            // A set that is not empty has an element.
            ExprKind::Binary(Op::Eq, set, empty)
                if context.type_of(set).is("set")
                    && matches!(empty.kind(), ExprKind::Display(_, all) if all.is_empty()) =>
            {
                let element = unused_name(context, "x");
                Some(format!("{element} :| {element} in {set}"))
            }
            ExprKind::Binary(Op::Ne | Op::NotIn, ..) => Some(denied(context, claim).to_string()),
            _ => None,
        };
        let absurd = Step::assertion(
            &ExprKind::Literal(Literal::Bool(false)).into(),
            "This case cannot arise.",
        );
        found.extend(guard.map(|guard| {
            Sketch::new(
                "contradiction",
                approach,
                vec![Step::split(guard, None, [vec![absurd], Vec::new()], approach)],
            )
        }));
    }
    found
}

fn binding_guard(exists: &Expr) -> Option<String> {
    let binding = quantifier(exists, BindingKind::Exists)?;
    let variables: Vec<String> = binding.variables.iter().map(Variable::to_string).collect();
    Some(format!("{} :| {}", variables.join(", "), property(binding)?))
}
