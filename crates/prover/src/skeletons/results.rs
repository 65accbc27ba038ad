//! A lemma that returns a value has to name one that keeps its promises.

use laurel_core::proof::{Sketch, Step};
use laurel_symbolic::make;
use laurel_symbolic::plain::plain;
use laurel_syntax::{Expr, ExprKind, Literal, Op, Substitution, Type, Variable};

use super::claims::under_premises;
use super::variables::unused_name;
use crate::obligation::{Obligation, is_in_scope};

pub(super) fn sketches(obligation: &Obligation<'_>) -> Vec<Sketch> {
    let context = &obligation.context;
    let ([result], true) = (obligation.callable().results.as_slice(), obligation.is_whole) else {
        return Vec::new();
    };
    let (name, ty) = (&result.name, context.resolve(&result.ty));
    let assign = |value: &Expr| {
        vec![Step::statement(
            format!("{name} := {value};"),
            format!("`{value}` is a witness for `{name}`."),
        )]
    };
    let promise = |value: &Expr| {
        let with_value = Substitution::from([(name.clone(), value.clone())]);
        Expr::all(obligation.claims.iter().map(|claim| claim.substitute(&with_value)))
            .map(|all| plain(context, &all))
    };
    let mut proofs: Vec<Vec<Step>> = Vec::new();

    // The values that the promises themselves say it may be.
    let mut values: Vec<Expr> = Vec::new();
    for part in obligation.claims.iter().flat_map(Expr::descendants) {
        if let ExprKind::Binary(Op::Eq | Op::Iff | Op::Implies, left, right) = part.kind() {
            for (own, value) in [(left, right), (right, left)] {
                let is_usable = !value.mentions(name) && is_in_scope(context, value);
                if own.as_name() == Some(name) && is_usable && !values.contains(value) {
                    values.push(value.clone());
                }
            }
        }
    }
    if let Some((last, others)) = values.split_last() {
        let why = "Each value is taken where it keeps the promises.";
        let guarded = |otherwise, value: &Expr| {
            Vec::from_iter(
                promise(value)
                    .map(|guard| Step::split(guard, None, [assign(value), otherwise], why)),
            )
        };
        proofs.push(others.iter().rev().fold(assign(last), guarded));
    }

    // A search promises something of what it finds, and has a value for having found nothing.
    let fallbacks = fallbacks(&ty);
    let found = Variable { name: unused_name(context, "found"), ty: result.ty.clone() };
    let as_found = Substitution::from([(name.clone(), Expr::name(&found.name))]);
    for (premises, conclusion) in obligation.claims.iter().map(under_premises).take(1) {
        if let Some(property) = Expr::all(premises.into_iter().chain(conclusion.conjuncts()))
            && let Some(nothing) = fallbacks.first().filter(|_| conclusion.mentions(name))
        {
            let guard = format!("{found} :| {}", plain(context, &property.substitute(&as_found)));
            let why =
                "Dafny can pick such a value if there is one, and knows that there is none if not.";
            proofs.push(vec![Step::split(
                guard,
                None,
                [assign(&Expr::name(&found.name)), assign(nothing)],
                why,
            )]);
        }
    }
    proofs.extend(fallbacks.iter().map(assign));
    let approach = format!("Give `{name}` a value that keeps the lemma's promises.");
    proofs.into_iter().map(|steps| Sketch::new("results", &approach, steps)).collect()
}

fn fallbacks(ty: &Type) -> Vec<Expr> {
    let truth = |value| ExprKind::Literal(Literal::Bool(value)).into();
    match ty.collection() {
        Some(collection) => vec![make::display(collection, [])],
        None if ty.is("int") => vec![make::int(-1), make::int(0)],
        None if ty.is("bool") => vec![truth(false), truth(true)],
        None => Vec::new(),
    }
}
