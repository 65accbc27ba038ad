//! To prove something of all values, a `forall` statement proves it of any one.

use laurel_core::proof::{Sketch, Step};
use laurel_symbolic::tidy::apart;
use laurel_symbolic::unfold::Call;
use laurel_syntax::ast::{CallableKind, ClauseKind, clauses_of};
use laurel_syntax::{BindingKind, Context, Expr, ExprKind, Substitution, Symbol, Variable};

use super::claims::{quantifier, under_premises, unfolded};
use crate::declare::can_be_called;
use crate::obligation::Obligation;
use crate::steps::reveal;

const MAX_CALLS: usize = 4;

pub(super) fn sketches(obligation: &Obligation<'_>) -> Vec<Sketch> {
    let context = &obligation.context;
    let statements = |with_calls: bool| -> Vec<Step> {
        let claims = unfolded(context, &obligation.claims);
        claims.iter().filter_map(|claim| statement(context, claim, with_calls)).collect()
    };
    let approach = "Prove the claim for one value at a time, where lemmas can be called on it.";
    let proofs =
        [statements(true), statements(false)].into_iter().filter(|steps| !steps.is_empty());
    proofs.map(|steps| Sketch::new("forall", approach, steps)).collect()
}

fn statement(context: &Context<'_>, claim: &Expr, with_calls: bool) -> Option<Step> {
    let (outer_premises, claim) = under_premises(claim);
    let claim = apart(context, &unfolded(context, &[claim]).pop()?);
    let binding = quantifier(&claim, BindingKind::Forall)?;
    let (premises, conclusion) = under_premises(&binding.terms[0]);
    let mut domain =
        binding.variables.iter().map(Variable::to_string).collect::<Vec<_>>().join(", ");
    if let Some(range) = Expr::all(binding.range.iter().cloned().chain(premises)) {
        domain = format!("{domain} | {range}");
    }
    let steps = if with_calls { calls(&context.inside(binding), &conclusion) } else { Vec::new() };
    let why = "A `forall` statement proves the claim for any one value, and so for all.";
    let step = Step::forall(domain, &conclusion, steps, why);
    Some(match Expr::all(outer_premises) {
        Some(premise) => Step::split(
            premise,
            None,
            [vec![step], Vec::new()],
            "The claim has to hold only under its premise.",
        ),
        None => step,
    })
}

/// Calls of the lemmas that speak of a call in `claim`, on that call's arguments, and a `reveal` for
/// each opaque function in it.
fn calls(context: &Context<'_>, claim: &Expr) -> Vec<Step> {
    let (program, member) = (context.program, context.owner);
    let mut steps = Vec::new();
    for call in claim.descendants().filter_map(|part| Call::of(context, part)) {
        if call.is_opaque() {
            steps.push(reveal(&call.callee, &call.decl.item.name));
        }
        for (id, decl) in program
            .decls()
            .filter(|(id, _)| *id != member && program.uses().direct(*id).contains(&call.id))
        {
            let Some(lemma) = decl.callable().filter(|callable| {
                callable.kind == CallableKind::Lemma && callable.results.is_empty()
            }) else {
                continue;
            };
            let own = Context::new(program, id);
            let promised =
                clauses_of(&lemma.clauses, ClauseKind::Ensures).flat_map(Expr::descendants);
            for other in promised
                .filter(|part| matches!(part.kind(), ExprKind::Call(..)))
                .filter_map(|part| Call::of(&own, part))
                .filter(|other| other.id == call.id)
            {
                let named = other.arguments.iter().zip(&call.arguments);
                let values: Substitution = named
                    .filter_map(|(name, value)| Some((name.as_name()?.to_owned(), value.clone())))
                    .collect();
                let arguments = lemma
                    .parameters
                    .iter()
                    .map(|parameter| values.get(&parameter.name).cloned())
                    .collect();
                if let (Some(arguments), Some(callee)) =
                    (arguments, program.path_to(member, Symbol::Decl(id)))
                    && can_be_called(program, member, id)
                {
                    steps.push(Step::call(
                        &callee,
                        arguments,
                        format!("`{}` says what is needed of this one value.", decl.item.name),
                    ));
                }
            }
        }
    }
    let mut distinct = Vec::new();
    for step in steps {
        if !distinct.contains(&step) && distinct.len() < MAX_CALLS {
            distinct.push(step);
        }
    }
    distinct
}
