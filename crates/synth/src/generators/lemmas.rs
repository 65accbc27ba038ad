//! Facts that exist already but must be asked for: lemmas, the induction hypothesis, and the
//! definitions of opaque functions.

use laurel_symbolic::unfold::import;
use laurel_syntax::ast::{CallableKind, ClauseKind, clauses_of};
use laurel_syntax::{Context, Expr, ExprKind, Op, Substitution, Symbol, Variable};

use super::idea::{Idea, Material, Role};
use super::matching::{unify, wildcard, wildcards};
use crate::combinations::combinations;
use crate::terms::Terms;

/// In a very large program, the lemmas after this many patterns or ideas are passed over.
const MAX_PATTERNS: usize = 10_000;
const MAX_IDEAS: usize = 5_000;
/// For one lemma. Each new match is compared with all those before it.
const MAX_MATCHES: usize = 200;

pub(super) fn reveals(material: &mut Material<'_, '_>, ideas: &mut Vec<Idea>) {
    // `reveal` takes a dotted name, where a call may have any receiver.
    let is_path = |callee: &Expr| {
        callee
            .descendants()
            .all(|part| matches!(part.kind(), ExprKind::Name(_) | ExprKind::Field(..)))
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
    let mut patterns_tried = 0;
    for (id, decl) in program.decls().filter(|(id, _)| program.receiver_of(*id).is_none()) {
        let Some(lemma) = decl
            .callable()
            .filter(|callable| callable.kind == CallableKind::Lemma && callable.results.is_empty())
        else {
            continue;
        };
        let is_itself = id == context.owner;
        if !is_itself && (patterns_tried > MAX_PATTERNS || ideas.len() > MAX_IDEAS) {
            continue;
        }
        let parameters = wildcards(&lemma.parameters);
        let promised = clauses_of(&lemma.clauses, ClauseKind::Ensures)
            .map(|promise| import(context, id, promise, &parameters));
        let promised: Vec<Expr> = promised.collect();
        let telling = promised.iter().flat_map(Expr::descendants).filter(|part| is_telling(part));
        let patterns: Vec<&Expr> = telling.take(MAX_PATTERNS / 10).collect();
        patterns_tried += patterns.len();
        let matches = matches(terms, &patterns);
        if matches.is_empty() {
            continue;
        }
        let Some(callee) = program.path_to(context.owner, Symbol::Decl(id)) else { continue };
        let inside = Context::new(program, id);
        let own: Vec<Expr> =
            lemma.parameters.iter().map(|parameter| Expr::name(&parameter.name)).collect();
        for (found, cost) in matches {
            let options = |parameter: &Variable| match found.get(&wildcard(&parameter.name)) {
                Some(value) => vec![(value.clone(), 0)],
                None => {
                    let ty = inside.type_of(&Expr::name(&parameter.name));
                    terms
                        .of_type(&ty, 4)
                        .map(|term| {
                            (
                                term.expr.clone(),
                                1 + u32::from(term.expr.as_name() != Some(&parameter.name)),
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
    matches!(
        pattern.kind(),
        ExprKind::Call(..)
            | ExprKind::Size(_)
            | ExprKind::Builtin(..)
            | ExprKind::Binary(Op::Mul | Op::Div | Op::Mod, ..)
    ) && (pattern.height() > 2 || !matches!(pattern.kind(), ExprKind::Size(_)))
}

/// The ways in which a pattern is one of the terms. Those that fix more parameters come first.
fn matches(terms: &Terms<'_>, patterns: &[&Expr]) -> Vec<(Substitution, u32)> {
    let mut found: Vec<(Substitution, u32)> = Vec::new();
    for pattern in patterns {
        for term in terms.iter().take(200) {
            let mut bindings = Substitution::new();
            if found.len() < MAX_MATCHES
                && unify(pattern, &term.expr, &mut bindings)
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
