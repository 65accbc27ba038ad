//! Induction on a set, a sequence or a number, for claims that no recursive function guides.

use laurel_core::proof::{Sketch, Step};
use laurel_symbolic::make;
use laurel_symbolic::sum::shifted;
use laurel_syntax::{Collection, Expr, ExprKind, Op, Substitution, Variable};

use super::variables::unused_name;
use crate::obligation::Obligation;
use crate::steps;

pub(super) fn sketches(obligation: &Obligation<'_>) -> Vec<Sketch> {
    let callable = obligation.callable();
    if !obligation.is_whole || !callable.results.is_empty() {
        return Vec::new();
    }
    let parameters = &obligation.context.variables;
    let mut found = Vec::new();
    let is_unordered =
        |parameter: &&Variable| ["set", "multiset", "map"].iter().any(|name| parameter.ty.is(name));
    for parameter in parameters.iter().filter(is_unordered).take(2) {
        found.extend(on_set(obligation, parameter));
    }
    if let Some(parameter) = parameters.iter().find(|parameter| parameter.ty.is("seq")) {
        found.extend([
            on_sequence(obligation, parameter, true),
            on_sequence(obligation, parameter, false),
        ]);
    }
    for parameter in parameters.iter().filter(|parameter| parameter.ty.is("int")).take(2) {
        let number = Expr::name(&parameter.name);
        let smaller = Substitution::from([(parameter.name.clone(), shifted(&number, -1))]);
        let guard = Expr::binary(Op::Gt, &number, &make::int(0));
        found.push(sketch(parameter, guard.to_string(), vec![hypothesis(obligation, &smaller)]));
    }
    found
}

fn sketch(parameter: &Variable, guard: String, steps: Vec<Step>) -> Sketch {
    let approach = format!("Use induction on `{}`.", parameter.name);
    Sketch::new(
        "induction",
        &approach,
        vec![Step::split(guard, None, [steps, Vec::new()], &approach)],
    )
}

/// Takes one element out of the set, and what goes with it out of the other sets.
fn on_set(obligation: &Obligation<'_>, set: &Variable) -> Vec<Sketch> {
    let context = &obligation.context;
    let element = Expr::name(unused_name(context, "x"));
    let without = |parameter: &Variable, element: &Expr| {
        let collection =
            if parameter.ty.is("multiset") { Collection::Multiset } else { Collection::Set };
        (
            parameter.name.clone(),
            make::sub(&Expr::name(&parameter.name), &make::display(collection, [element])),
        )
    };
    let alone = Substitution::from([without(set, &element)]);
    let (mut together, mut with_images) = (alone.clone(), alone.clone());
    for other in context
        .variables
        .iter()
        .filter(|other| other.ty.is("set") || other.ty.is("multiset"))
        .filter(|other| *other != set)
    {
        if other.ty.argument(0) == set.ty.argument(0) {
            together.extend([without(other, &element)]);
        }
        for mapping in &context.variables {
            let name = Expr::name(&mapping.name);
            let image = if mapping.ty.is("map") {
                make::index(&name, &element)
            } else {
                ExprKind::Call(name, vec![element.clone()]).into()
            };
            if context.type_of(&image) == other.ty.argument(0) {
                with_images.extend([without(other, &image)]);
            }
        }
    }
    let guard = format!("{element} :| {element} in {}", set.name);
    let mut choices = vec![together, with_images, alone];
    choices.dedup();
    choices
        .into_iter()
        .map(|smaller| sketch(set, guard.clone(), vec![hypothesis(obligation, &smaller)]))
        .collect()
}

/// Takes an element off one end of each sequence of this type.
fn on_sequence(obligation: &Obligation<'_>, sequence: &Variable, is_from_back: bool) -> Sketch {
    let (mut smaller, mut steps, mut guards) = (Substitution::new(), Vec::new(), Vec::new());
    for parameter in obligation.context.variables.iter().filter(|other| other.ty == sequence.ty) {
        let whole = Expr::name(&parameter.name);
        let last = shifted(&make::size(&whole), -1);
        let (rest, in_parts) = if is_from_back {
            let rest = make::slice(&whole, None, Some(&last));
            (rest.clone(), make::add(&rest, &make::single(&make::index(&whole, &last))))
        } else {
            let rest = make::slice(&whole, Some(&make::int(1)), None);
            (rest.clone(), make::add(&make::single(&make::index(&whole, &make::int(0))), &rest))
        };
        guards.push(format!("{whole} != []"));
        steps.push(steps::in_parts(&make::equal(&whole, &in_parts)));
        smaller.insert(parameter.name.clone(), rest);
    }
    steps.push(hypothesis(obligation, &smaller));
    sketch(sequence, guards.join(" && "), steps)
}

/// The lemma's call of itself, under those of its preconditions that are plain enough to test.
fn hypothesis(obligation: &Obligation<'_>, smaller: &Substitution) -> Step {
    let context = &obligation.context;
    let facts: Vec<Expr> = obligation.facts.iter().flat_map(Expr::conjuncts).collect();
    let mut smaller = smaller.clone();
    // A parameter that a precondition defines has to go along with what it is defined by.
    for fact in &facts {
        if let ExprKind::Binary(Op::Eq, left, right) = fact.kind()
            && let Some(name) = left.as_name().filter(|name| !smaller.contains_key(*name))
        {
            smaller.insert(name.to_owned(), right.substitute(&smaller));
        }
    }
    let parameters = obligation.callable().parameters.iter();
    let arguments =
        parameters.map(|parameter| Expr::name(&parameter.name).substitute(&smaller)).collect();
    let name = Expr::name(&context.program[context.owner].item.name);
    let call = Step::call(
        &name,
        arguments,
        "The lemma may call itself on smaller arguments: that is the induction hypothesis.",
    );
    let is_plain =
        |fact: &&Expr| !fact.descendants().any(|part| matches!(part.kind(), ExprKind::Binding(_)));
    let is_bound = |fact: &&Expr| matches!(fact.kind(), ExprKind::Binary(op, left, _) if *op != Op::Eq && context.type_of(left).is("int"));
    let changed = facts
        .iter()
        .filter(is_plain)
        .filter(is_bound)
        .filter(|fact| smaller.keys().any(|name| fact.mentions(name)));
    match Expr::all(changed.map(|fact| fact.substitute(&smaller))) {
        Some(guard) => Step::split(
            guard,
            None,
            [vec![call], Vec::new()],
            "The induction hypothesis can be used only where its precondition holds.",
        ),
        None => call,
    }
}
