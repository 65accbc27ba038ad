//! Dafny unfolds a recursive function only a step or two. Naming a call from deeper inside a
//! definition starts the count afresh.

use std::collections::{HashMap, HashSet, VecDeque};

use laurel_symbolic::make::{equal, field};
use laurel_symbolic::sum::shifted;
use laurel_symbolic::unfold::{Call, construction};
use laurel_syntax::{Context, DeclId, Expr, ExprKind, Uses};

use super::idea::{Idea, Material, Role};
use crate::terms::{Presence, Term};

pub(super) fn generate(material: &mut Material<'_, '_>, ideas: &mut Vec<Idea>) {
    let (terms, context) = (material.terms, &material.terms.context);
    let is_application = |expr: &Expr| {
        matches!(expr.kind(), ExprKind::Call(..) | ExprKind::Index(..))
            && construction(context, expr).is_none()
    };
    let mut recursion = Recursion::new(context);
    let unseen =
        terms.iter().filter(|term| term.presence != Presence::Seen && is_application(&term.expr));
    for term in unseen.take(160) {
        let call = Call::of(context, &term.expr);
        if call.as_ref().is_some_and(|call| only_constructs(context, call)) {
            continue;
        }
        // Dafny unfolds any other function as far as it needs to.
        let is_recursive = call.is_some_and(|call| recursion.is_recursive(call.id));
        let is_written = term.presence == Presence::Elsewhere;
        let cost = term.cost + if is_written { 0 } else { 2 } + if is_recursive { 0 } else { 4 };
        let explanation = match term.depth {
            0 => "The proof uses this term elsewhere, but Dafny has not met it on the way here.",
            _ => "This comes from inside a definition, further in than Dafny looks by itself.",
        };
        ideas.push(Idea::new(Role::Mention, mention(context, term), cost, explanation));
    }
    for term in terms.iter().filter(|term| term.depth == 0 && is_application(&term.expr)).take(12) {
        for (position, argument) in term.expr.children().into_iter().enumerate().skip(1) {
            let ty = context.type_of(argument);
            let mut others: Vec<(Expr, u32)> =
                terms.of_type(&ty, 6).map(|other| (other.expr.clone(), other.cost)).collect();
            if ty.is("int") {
                others.extend([1, -1].map(|step| (shifted(argument, step), 2)));
            }
            for (other, cost) in others {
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

/// Tells which functions call themselves, directly or not.
struct Recursion<'p> {
    uses: Uses<'p>,
    answers: HashMap<DeclId, bool>,
}

impl<'p> Recursion<'p> {
    /// A cycle that is not found among this many declarations is taken not to exist.
    const MAX_REACHED: usize = 1000;

    fn new(context: &Context<'p>) -> Self {
        Self { uses: context.program.uses(), answers: HashMap::new() }
    }

    fn is_recursive(&mut self, function: DeclId) -> bool {
        let Self { uses, answers } = self;
        *answers.entry(function).or_insert_with(|| {
            let (mut reached, mut pending) = (HashSet::new(), VecDeque::from([function]));
            while let Some(next) = pending.pop_front() {
                let used = uses.direct(next);
                if used.contains(&function) {
                    return true;
                } else if reached.len() < Self::MAX_REACHED {
                    pending.extend(used.into_iter().filter(|&id| reached.insert(id)));
                }
            }
            false
        })
    }
}

/// Whether the function is just another name for a constructor.
fn only_constructs(context: &Context<'_>, call: &Call<'_>) -> bool {
    let inside = Context::new(context.program, call.id);
    let is_namesake = |callee: &&Expr| matches!(callee.kind(), ExprKind::Field(_, name) if *name == call.decl.item.name);
    let constructs = |body: &Expr| {
        construction(&inside, body).is_some() || body.children().first().is_some_and(is_namesake)
    };
    call.callable.value.as_ref().is_some_and(|body| body.height() <= 3 && constructs(body))
}

/// A claim that holds the term, and is as likely as may be to say something true about it.
fn mention(context: &Context<'_>, term: &Term) -> Expr {
    let constructors =
        context.declaration(&term.ty).map_or(&[][..], |id| context.program[id].constructors());
    match (&term.value_of, constructors) {
        _ if term.ty.is("bool") => term.expr.clone(),
        (Some(call), _) => equal(call, &term.expr),
        (_, [first, _]) => field(&term.expr, format!("{}?", first.name)),
        _ => equal(&term.expr, &term.expr),
    }
}
