//! Dafny unfolds a recursive function only a step or two. Naming a call from deeper inside a
//! definition starts the count afresh.

use laurel_syntax::{Context, Expr, ExprKind};

use super::{Idea, Material, Role};
use crate::make::{equal, field, shifted};
use crate::terms::Term;
use crate::unfold::construction;

pub(super) fn generate(material: &mut Material<'_, '_>, ideas: &mut Vec<Idea>) {
    let (terms, context) = (material.terms, &material.terms.context);
    let is_application = |expr: &Expr| {
        matches!(expr.kind(), ExprKind::Call(..) | ExprKind::Index(..))
            && construction(context, expr).is_none()
    };
    for term in terms.iter().filter(|it| it.depth > 0 && is_application(&it.expr)).take(120) {
        let explanation =
            "This comes from inside a definition, further in than Dafny looks by itself.";
        ideas.push(Idea::new(Role::Mention, mention(context, term), term.cost + 2, explanation));
    }
    for term in terms.iter().filter(|it| it.depth == 0 && is_application(&it.expr)).take(12) {
        for (position, argument) in term.expr.children().into_iter().enumerate().skip(1) {
            let ty = context.type_of(argument);
            let neighbours = [1, -1]
                .into_iter()
                .filter(|_| ty.is("int"))
                .map(|step| (shifted(argument, step), 2));
            for (other, cost) in
                terms.of_type(&ty, 6).map(|it| (it.expr.clone(), it.cost)).chain(neighbours)
            {
                let mut positions = 0..;
                let expr = term.expr.map(|child| {
                    if positions.next() == Some(position) { &other } else { child }.clone()
                });
                if !terms.holds(&expr) {
                    let claim = mention(context, &Term { expr, value_of: None, ..term.clone() });
                    let explanation = "Dafny knows nothing of a function at an argument until it is applied to it.";
                    ideas.push(Idea::new(Role::Mention, claim, term.cost + cost + 7, explanation));
                }
            }
        }
    }
}

/// A claim that holds the term, and is as likely as may be to say something true about it.
fn mention(context: &Context<'_>, term: &Term) -> Expr {
    let constructors =
        context.declaration(&term.ty).map_or(&[][..], |id| context.program[id].constructors());
    match (&term.value_of, constructors) {
        _ if term.ty.is("bool") => term.expr.clone(),
        (_, [first, _]) => field(&term.expr, format!("{}?", first.name)),
        (Some(call), _) => equal(call, &term.expr),
        _ => equal(&term.expr, &term.expr),
    }
}
