//! A proof that names a claim with a lambda, as for an induction principle, learns facts about
//! that name. The solver applies them only where the lambda is applied.

use laurel_syntax::{BindingKind, Expr, ExprKind, Substitution};

use super::idea::{Idea, Material, Role};
use super::matching::{unify, wildcard, wildcards};

/// How many of the goal's terms each lambda's body is compared with.
const MAX_TERMS: usize = 40;

pub(super) fn generate(material: &mut Material<'_, '_>, ideas: &mut Vec<Idea>) {
    let terms = material.terms;
    for (name, value) in terms.definitions() {
        let ExprKind::Binding(lambda) = value.kind() else { continue };
        let (BindingKind::Lambda, [body]) = (lambda.kind, &lambda.terms[..]) else { continue };
        let pattern = body.substitute(&wildcards(&lambda.variables));
        let claims = terms.iter().filter(|term| term.in_goal && term.ty.is("bool"));
        for term in claims.take(MAX_TERMS) {
            let mut bindings = Substitution::new();
            if !unify(&pattern, &term.expr, &mut bindings) {
                continue;
            }
            let names = lambda.variables.iter().map(|variable| wildcard(&variable.name));
            let arguments: Option<Vec<Expr>> =
                names.map(|name| bindings.get(&name).cloned()).collect();
            let Some(arguments) = arguments else { continue };
            let explanation = "This is the goal under its local name, which is all that the known facts speak of.";
            let claim = ExprKind::Call(name.clone(), arguments).into();
            ideas.push(Idea::new(Role::Fact, claim, term.cost + 1, explanation));
        }
    }
}
