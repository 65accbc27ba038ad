//! Names what a fact says exists, and offers witnesses for what the claim says exists.

use laurel_core::proof::{Sketch, Step};
use laurel_symbolic::make;
use laurel_symbolic::sum::Sum;
use laurel_symbolic::well_formed::guards;
use laurel_syntax::{
    Binding, BindingKind, Context, Expr, ExprKind, Op, Substitution, Symbol, Type, Variable,
};

use super::claims::{body_of, property, quantifier, under_premises, unfolded};
use super::variables::{declarer, unused_name};
use crate::obligation::Obligation;

/// How many witnesses are offered for one `exists`, and how deep in one another.
const MAX_WITNESSES: usize = 6;
const MAX_NESTING: usize = 2;

pub(super) fn sketches(obligation: &Obligation<'_>) -> Vec<Sketch> {
    let mut context = obligation.context.clone();
    let mut steps = Vec::new();
    for fact in unfolded(&obligation.context, &obligation.facts) {
        let Some(binding) = quantifier(&fact, BindingKind::Exists) else { continue };
        let inside = context.inside(binding);
        let (mut names, mut renaming) = (Vec::new(), Substitution::new());
        for variable in &binding.variables {
            let name = unused_name(&context, &variable.name);
            context.declare(
                &Variable { name: name.clone(), ty: Type::Unknown },
                inside.type_of(&Expr::name(&variable.name)),
            );
            renaming.insert(variable.name.clone(), Expr::name(&name));
            names.push(Variable { name, ty: variable.ty.clone() }.to_string());
        }
        if let Some(property) = property(binding) {
            let text = format!(
                "{} {} :| {};",
                declarer(obligation),
                names.join(", "),
                property.substitute(&renaming)
            );
            steps.push(Step::statement(
                text,
                "Such a value is known to exist, and this gives it a name.",
            ));
        }
    }
    let named = steps.len();
    for claim in unfolded(&context, &obligation.claims) {
        steps.extend(offers(&context, &under_premises(&claim).1, MAX_NESTING));
    }
    let approach = if steps.len() > named {
        "Show the solver a witness."
    } else {
        "Give a name to what is known to exist."
    };
    Vec::from_iter((!steps.is_empty()).then(|| Sketch::new("witnesses", approach, steps)))
}

/// Statements that bring instances of an `exists` to the solver's notice, whether or not they hold.
fn offers(context: &Context<'_>, claim: &Expr, nesting: usize) -> Vec<Step> {
    let unfolded = body_of(context, claim);
    let Some(binding) = quantifier(unfolded.as_ref().unwrap_or(claim), BindingKind::Exists) else {
        return Vec::new();
    };
    let Some(property) = property(binding).filter(|_| nesting > 0) else { return Vec::new() };
    let mut steps = Vec::new();
    for witness in witnesses(context, binding, &property) {
        let instance = property.substitute(&witness);
        let mut inner: Vec<Step> = instance
            .conjuncts()
            .iter()
            .flat_map(|part| offers(context, part, nesting - 1))
            .collect();
        let core = instance.conjuncts().into_iter().rfind(|part| {
            part.descendants().any(|inner| {
                matches!(inner.kind(), ExprKind::Call(..) | ExprKind::Index(..) | ExprKind::Size(_))
            })
        });
        let core = core.unwrap_or(instance);
        let shown = binding
            .variables
            .iter()
            .map(|variable| format!("`{}` for `{}`", witness[&variable.name], variable.name));
        let why = format!(
            "The solver tries only witnesses that it has seen: here {}.",
            shown.collect::<Vec<_>>().join(" and ")
        );
        // A guard mentions the instance and claims nothing. Where it holds, the `exists` does.
        let guard = Expr::all(guards(context, &core).into_iter().chain([core]))
            .expect("it has the instance");
        steps.append(&mut inner);
        steps.push(Step::split(guard, None, [Vec::new(), Vec::new()], why));
    }
    steps
}

fn witnesses(context: &Context<'_>, binding: &Binding, property: &Expr) -> Vec<Substitution> {
    let inside = context.inside(binding);
    let mut found = vec![Substitution::new()];
    for variable in &binding.variables {
        let mut longer = Vec::new();
        for partial in &found {
            for value in values(
                context,
                variable,
                &inside.type_of(&Expr::name(&variable.name)),
                &property.substitute(partial),
                binding,
            ) {
                let mut witness = partial.clone();
                witness.insert(variable.name.clone(), value);
                longer.push(witness);
            }
        }
        longer.truncate(MAX_WITNESSES);
        found = longer;
    }
    found
}

/// The values to try for one variable: that which an equation gives, or else the obvious ones.
fn values(
    context: &Context<'_>,
    variable: &Variable,
    ty: &Type,
    property: &Expr,
    binding: &Binding,
) -> Vec<Expr> {
    let is_closed =
        |value: &Expr| binding.variables.iter().all(|bound| !value.mentions(&bound.name));
    for conjunct in property.conjuncts() {
        if let ExprKind::Binary(Op::Eq, left, right) = conjunct.kind()
            && ty.is("int")
            && let Some(value) =
                Sum::of(&make::sub(left, right)).solve(&variable.name).filter(is_closed)
        {
            return vec![value];
        }
    }
    let own = context.variables.iter().rev().filter(|known| known.ty == *ty);
    let mut values: Vec<Expr> = own.map(|known| Expr::name(&known.name)).collect();
    if ty.is("int") {
        values.insert(0, make::int(0));
    }
    let constants = |ty: &Type| -> Vec<Expr> {
        let Some(datatype) = context.declaration(ty) else { return Vec::new() };
        let constructors = context.program[datatype].constructors().iter().enumerate();
        let plain = constructors.filter(|(_, constructor)| constructor.fields.is_empty());
        plain
            .filter_map(|(index, _)| {
                context.program.path_to(context.owner, Symbol::Constructor(datatype, index))
            })
            .collect()
    };
    values.extend(constants(ty));
    if let Some(collection) = ty.collection().filter(|_| ty.is("set") || ty.is("seq")) {
        values.push(make::display(collection, &constants(&ty.argument(0))));
    }
    values
}
