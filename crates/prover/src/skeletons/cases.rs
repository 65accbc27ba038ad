//! Case splits that the solver does not make by itself: on a datatype's constructors, and on each
//! value of a small range.

use std::ops::RangeInclusive;

use laurel_core::proof::{Sketch, Step};
use laurel_symbolic::make::{self, as_int};
use laurel_syntax::{BindingKind, Expr, ExprKind, Op, Substitution};

use super::claims::{quantifier, under_premises, unfolded};
use crate::obligation::Obligation;

const MAX_CASES: i128 = 12;

pub(super) fn sketches(obligation: &Obligation<'_>) -> Vec<Sketch> {
    let context = &obligation.context;
    let facts = unfolded(context, &obligation.facts);
    let mut found = Vec::new();
    let is_claimed = |name: &str| obligation.claims.iter().any(|claim| claim.mentions(name));
    for variable in context
        .variables
        .iter()
        .filter(|variable| variable.ty.is("int") && is_claimed(&variable.name))
    {
        let is_natural = obligation
            .callable()
            .parameters
            .iter()
            .any(|own| own.name == variable.name && own.ty.is("nat"));
        found.extend(each_value(
            obligation,
            &variable.name,
            range(&facts, &variable.name, is_natural.then_some(0)),
        ));
    }
    for claim in unfolded(context, &obligation.claims) {
        let Some(binding) = quantifier(&claim, BindingKind::Forall) else { continue };
        let ([variable], (premises, conclusion)) =
            (binding.variables.as_slice(), under_premises(&binding.terms[0]))
        else {
            continue;
        };
        let bounds: Vec<Expr> =
            binding.range.iter().chain(&premises).flat_map(Expr::conjuncts).collect();
        let Some(values) = range(&bounds, &variable.name, variable.ty.is("nat").then_some(0))
        else {
            continue;
        };
        let instance = |value| {
            conclusion.substitute(&Substitution::from([(variable.name.clone(), make::int(value))]))
        };
        let steps = values
            .map(|value| {
                Step::assertion(
                    &instance(value),
                    "With a number in place of the variable, Dafny can compute it.",
                )
            })
            .collect();
        found.push(Sketch::new(
            "cases",
            format!("There are few values of `{}`, so state the claim for each.", variable.name),
            steps,
        ));
    }
    for variable in context
        .variables
        .iter()
        .filter(|variable| obligation.is_whole && is_claimed(&variable.name))
        .take(2)
    {
        let constructors = context
            .declaration(&variable.ty)
            .map_or(&[][..], |id| context.program[id].constructors());
        let pattern = |name: &str, fields: usize| {
            if fields == 0 {
                name.to_owned()
            } else {
                format!("{name}({})", vec!["_"; fields].join(", "))
            }
        };
        let cases: Vec<_> = constructors
            .iter()
            .map(|constructor| (pattern(&constructor.name, constructor.fields.len()), Vec::new()))
            .collect();
        if cases.len() > 1 {
            let approach =
                format!("Take each way in which `{}` may be built as a case.", variable.name);
            found.push(Sketch::new(
                "cases",
                &approach,
                vec![Step::matching(&Expr::name(&variable.name), cases, &approach)],
            ));
        }
    }
    found
}

fn each_value(
    obligation: &Obligation<'_>,
    name: &str,
    values: Option<RangeInclusive<i128>>,
) -> Option<Sketch> {
    let (claim, approach) = (
        Expr::all(obligation.claims.iter().cloned())?,
        format!("There are few values of `{name}`, so take each as a case."),
    );
    let mut steps = Vec::new();
    for value in values?.rev().map(make::int) {
        let instance = claim.substitute(&Substitution::from([(name.to_owned(), value.clone())]));
        let then = vec![Step::assertion(
            &instance,
            "With a number in place of the variable, Dafny can compute it.",
        )];
        steps = vec![Step::split(
            make::equal(&Expr::name(name), &value),
            None,
            [then, steps],
            &approach,
        )];
    }
    Some(Sketch::new("cases", approach, steps))
}

/// The values that `facts` leave to a variable, if they are few.
fn range(facts: &[Expr], name: &str, mut least: Option<i128>) -> Option<RangeInclusive<i128>> {
    let mut most = None;
    for fact in facts {
        let (low, high, gap) = match fact.kind() {
            ExprKind::Binary(Op::Le, low, high) | ExprKind::Binary(Op::Ge, high, low) => {
                (low, high, 0)
            }
            ExprKind::Binary(Op::Lt, low, high) | ExprKind::Binary(Op::Gt, high, low) => {
                (low, high, 1)
            }
            _ => continue,
        };
        if high.as_name() == Some(name) {
            least = as_int(low).and_then(|bound| bound.checked_add(gap)).or(least);
        } else if low.as_name() == Some(name) {
            most = as_int(high).and_then(|bound| bound.checked_sub(gap)).or(most);
        }
    }
    let (least, most) = (least?, most?);
    (0..MAX_CASES).contains(&most.checked_sub(least)?).then_some(least..=most)
}
