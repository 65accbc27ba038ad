//! Facts that exist already but must be asked for: lemmas, the induction hypothesis, and the
//! definitions of opaque functions.

use laurel_syntax::ast::{CallableKind, ClauseKind, clauses_of};
use laurel_syntax::{Context, Expr, ExprKind, Substitution, Symbol, Variable};

use super::matching::{unify, wildcard, wildcards};
use super::{Idea, Material, Role, combinations};
use crate::terms::Terms;
use crate::unfold::import;

pub(super) fn reveals(material: &mut Material<'_, '_>, ideas: &mut Vec<Idea>) {
    // `reveal` takes a dotted name, where a call may have any receiver.
    let is_path = |callee: &Expr| {
        callee.descendants().all(|it| matches!(it.kind(), ExprKind::Name(_) | ExprKind::Field(..)))
    };
    let opaque =
        material.terms.calls().filter(|(_, call)| call.is_opaque() && is_path(&call.callee));
    for (term, call) in opaque {
        let explanation =
            "The function is opaque, so its definition is hidden until it is revealed.";
        // A definition that is hidden on purpose can swamp the solver, and the batch with it.
        let cost = term.cost + if term.in_goal { 1 } else { 5 };
        ideas.push(Idea::new(Role::Reveal, call.callee, cost, explanation));
    }
}

pub(super) fn generate(material: &mut Material<'_, '_>, ideas: &mut Vec<Idea>) {
    let (terms, context) = (material.terms, &material.terms.context);
    let program = context.program;
    for (id, decl) in program.decls().filter(|(id, _)| program.receiver_of(*id).is_none()) {
        let Some(lemma) =
            decl.callable().filter(|it| it.kind == CallableKind::Lemma && it.results.is_empty())
        else {
            continue;
        };
        let is_itself = id == context.owner;
        let parameters = wildcards(&lemma.parameters);
        let promised = clauses_of(&lemma.clauses, ClauseKind::Ensures)
            .map(|it| import(context, id, it, &parameters));
        let patterns: Vec<Expr> = promised
            .flat_map(|it| {
                it.descendants().filter(|it| is_telling(it)).cloned().collect::<Vec<_>>()
            })
            .collect();
        let matches = matches(terms, &patterns);
        let Some(callee) =
            program.path_to(context.owner, Symbol::Decl(id)).filter(|_| !matches.is_empty())
        else {
            continue;
        };
        let inside = Context::new(program, id);
        let own: Vec<Expr> = lemma.parameters.iter().map(|it| Expr::name(&it.name)).collect();
        for (found, cost) in matches {
            let options = |parameter: &Variable| match found.get(&wildcard(&parameter.name)) {
                Some(value) => vec![(value.clone(), 0)],
                None => {
                    let ty = inside.type_of(&Expr::name(&parameter.name));
                    terms
                        .of_type(&ty, 4)
                        .map(|it| {
                            (
                                it.expr.clone(),
                                1 + u32::from(it.expr.as_name() != Some(&parameter.name)),
                            )
                        })
                        .collect()
                }
            };
            for (arguments, extra) in
                combinations(&lemma.parameters.iter().map(options).collect::<Vec<_>>(), 4)
            {
                let explanation = if is_itself {
                    "This is the induction hypothesis: the lemma itself, for something smaller."
                } else {
                    "This lemma proves what is needed, but Dafny uses a lemma only where it is called."
                };
                if !is_itself || arguments != own {
                    ideas.push(Idea::new(
                        Role::LemmaCall,
                        ExprKind::Call(callee.clone(), arguments).into(),
                        cost + extra + 4,
                        explanation,
                    ));
                }
            }
        }
    }
}

/// Whether a part of a postcondition says enough to tell where the lemma applies.
fn is_telling(pattern: &Expr) -> bool {
    use laurel_syntax::Op::{Div, Mod, Mul};
    matches!(
        pattern.kind(),
        ExprKind::Call(..)
            | ExprKind::Size(_)
            | ExprKind::Builtin(..)
            | ExprKind::Binary(Mul | Div | Mod, ..)
    ) && (pattern.height() > 2 || !matches!(pattern.kind(), ExprKind::Size(_)))
}

/// The ways in which a pattern is one of the terms. Those that fix more parameters come first.
fn matches(terms: &Terms<'_>, patterns: &[Expr]) -> Vec<(Substitution, u32)> {
    let mut found: Vec<(Substitution, u32)> = Vec::new();
    for pattern in patterns {
        for term in terms.iter().take(200) {
            let mut bindings = Substitution::new();
            if unify(pattern, &term.expr, &mut bindings)
                && found.iter().all(|(known, _)| *known != bindings)
            {
                found.push((
                    bindings,
                    term.cost + 2 * u32::from(!matches!(pattern.kind(), ExprKind::Call(..))),
                ));
            }
        }
    }
    found
        .sort_by_cached_key(|(bindings, cost)| cost + 100 * (100 - bindings.len().min(100) as u32));
    found.truncate(8);
    found
}
