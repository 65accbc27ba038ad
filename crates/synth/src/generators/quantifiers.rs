//! The solver uses a quantifier only at terms that match its trigger. These hints supply them.

use laurel_eval::Value;
use laurel_symbolic::make::{add, as_int, implies, index, int, not, quantified, sub, within};
use laurel_symbolic::simplify::{length, simplify};
use laurel_symbolic::sum::{Sum, shifted};
use laurel_symbolic::unfold::Call;
use laurel_symbolic::well_formed::guards;
use laurel_syntax::{
    Binding, BindingKind, Expr, ExprKind, Op, Substitution, Symbol, Type, Variable,
};

use super::idea::{Idea, Material, Role};
use super::matching::{triggering, wildcard};
use super::{collections, sequences, unfolding};
use crate::combinations::combinations;
use crate::terms::{Term, Terms};

/// How many of a quantifier's conditions are solved for its variable.
const MAX_CONDITIONS: usize = 100;

fn quantifiers<'a>(terms: &'a Terms<'_>) -> impl Iterator<Item = (&'a Term, &'a Binding)> {
    terms.iter().filter_map(|term| match term.expr.kind() {
        ExprKind::Binding(binding)
            if matches!(binding.kind, BindingKind::Forall | BindingKind::Exists) =>
        {
            Some((term, binding))
        }
        _ => None,
    })
}

/// The range and the body as one condition.
fn matrix(binding: &Binding) -> Expr {
    let op = if binding.kind == BindingKind::Forall { Op::Implies } else { Op::And };
    let body = &binding.terms[0];
    binding.range.as_ref().map_or_else(|| body.clone(), |range| Expr::binary(op, range, body))
}

pub(super) fn instances(material: &mut Material<'_, '_>, ideas: &mut Vec<Idea>) {
    let terms = material.terms;
    for (term, binding) in quantifiers(terms).take(16) {
        let (inside, body) = (terms.context.inside(binding), matrix(binding));
        let is_witness = binding.kind == BindingKind::Exists;
        let matched = triggering(terms, binding);
        let options = |variable: &Variable| {
            let (name, key) = (&variable.name, wildcard(&variable.name));
            let matched = matched
                .iter()
                .filter_map(|(values, cost)| Some((values.get(&key)?.clone(), cost / 4)));
            choices(
                terms,
                &body,
                name,
                &inside.type_of(&Expr::name(name)),
                matched.collect(),
                is_witness,
            )
        };
        let lists: Vec<_> = binding.variables.iter().map(options).collect();
        for (values, cost) in combinations(&lists, if is_witness { 160 } else { 24 }) {
            let bindings: Substitution = binding
                .variables
                .iter()
                .map(|variable| variable.name.clone())
                .zip(values)
                .collect();
            let claim = body.substitute(&bindings);
            if let ExprKind::Binary(Op::Implies, premise, _) = claim.kind()
                && matches!(premise.kind(), ExprKind::Binary(Op::In, ..) | ExprKind::Call(..))
                && !term.in_goal
            {
                let explanation =
                    "A known fact applies to this value, but only once Dafny sees its premise.";
                ideas.push(Idea::new(
                    Role::Fact,
                    premise.clone(),
                    term.cost + cost + 2,
                    explanation,
                ));
            }
            if !is_witness {
                let explanation =
                    "This value is a counterexample: Dafny does not search for one itself.";
                ideas.push(Idea::new(Role::Guess, not(&claim), term.cost + cost + 1, explanation));
            }
            ideas.push(if is_witness {
                let role = if cost > 6 { Role::Guess } else { Role::Fact };
                Idea::new(
                    role,
                    claim,
                    term.cost + cost + 1,
                    "This is a witness: Dafny does not search for one itself.",
                )
            } else {
                let is_vacuous = matches!(claim.kind(), ExprKind::Binary(Op::Implies, premise, _)
                    if material.samples.constant(premise) == Some(Value::Bool(false)));
                let extra = if term.in_goal { 6 } else { 3 } + if is_vacuous { 12 } else { 0 };
                Idea::new(
                    Role::Mention,
                    claim,
                    term.cost + cost + extra,
                    "This instance of a known fact is one that Dafny does not think of.",
                )
            });
        }
    }
}

/// The values worth trying for a bound variable, starting from those `found` by matching.
fn choices(
    terms: &Terms<'_>,
    body: &Expr,
    name: &str,
    ty: &Type,
    mut found: Vec<(Expr, u32)>,
    widely: bool,
) -> Vec<(Expr, u32)> {
    if *ty == Type::Unknown {
        found
            .extend(terms.context.variables.iter().map(|variable| (Expr::name(&variable.name), 3)));
        return found;
    }
    let is_literal = |term: &Term| u32::from(as_int(&term.expr).is_some());
    found.extend(
        terms
            .of_type(ty, 12)
            .map(|term| (term.expr.clone(), term.cost.div_ceil(2) + is_literal(term))),
    );
    if let Some(id) = terms.context.declaration(ty) {
        let (program, owner) = (terms.context.program, terms.context.owner);
        let plain = program[id]
            .constructors()
            .iter()
            .enumerate()
            .filter(|(_, constructor)| constructor.fields.is_empty());
        found.extend(plain.filter_map(|(index, _)| {
            Some((program.path_to(owner, Symbol::Constructor(id, index))?, 3))
        }));
    }
    if ty.is("int") {
        let unfolded = body.descendants().filter_map(|part| {
            let call = Call::of(&terms.context, part)?;
            Some(call.instantiate(&terms.context, call.callable.value.as_ref()?))
        });
        for condition in body
            .conjuncts()
            .into_iter()
            .chain(unfolded.flat_map(|definition| definition.conjuncts()))
            .take(MAX_CONDITIONS)
        {
            let ExprKind::Binary(op, left, right) = condition.kind() else { continue };
            let solution = Sum::of(&sub(left, right))
                .solve(name)
                .filter(|solution| op.is_comparison() && terms.is_closed(solution));
            let steps: &[i128] =
                if matches!(op, Op::Lt | Op::Gt | Op::Ne) { &[1, -1] } else { &[0] };
            if let Some(solution) = solution {
                found.extend(steps.iter().map(|step| (shifted(&solution, *step), 0)));
            }
        }
        let near: Vec<(Expr, u32)> =
            found.iter().filter(|(value, _)| as_int(value).is_none()).take(8).cloned().collect();
        found.extend((0..4).map(|value| (int(value), 2 + value as u32)));
        for (a, cost) in &near {
            found.extend([1, -1].map(|step| (shifted(a, step), cost + 3)));
            if !widely {
                continue;
            }
            for (b, other) in &near {
                let combined = [
                    add(a, b),
                    sub(a, b),
                    Expr::binary(Op::Mul, a, b),
                    Expr::binary(Op::Div, a, b),
                ];
                found.extend(combined.map(|value| (value, cost + other + 7)));
            }
            found.push((Expr::binary(Op::Div, a, &int(2)), cost + 7));
        }
    }
    found.sort_by_cached_key(|(_, cost)| *cost);
    let mut seen = std::collections::HashSet::new();
    found.retain(|(expr, _)| seen.insert(simplify(&terms.context, expr)));
    found
}

pub(super) fn restatements(material: &mut Material<'_, '_>, ideas: &mut Vec<Idea>) {
    let terms = material.terms;
    for term in terms
        .iter()
        .filter(|term| term.ty.is("seq") && !matches!(term.expr.kind(), ExprKind::Display(..)))
        .take(6)
    {
        let name = ["i", "j", "k", "i'"]
            .into_iter()
            .find(|name| terms.context.variable(name).is_none())
            .unwrap_or("k'");
        let at = Expr::name(name);
        let body = implies(
            &within(&int(0), &at, &length(&terms.context, &term.expr)),
            &Expr::binary(Op::In, &index(&term.expr, &at), &term.expr),
        );
        let claim = quantified(
            BindingKind::Forall,
            vec![Variable { name: name.to_owned(), ty: Type::Unknown }],
            body,
        );
        let unasked = if terms.speaks_of_members() { 0 } else { 8 };
        ideas.push(Idea::new(
            Role::Fact,
            claim,
            term.cost + unasked + 5,
            "This links what is known of the members to what is asked of the positions.",
        ));
    }
    for (term, binding) in
        quantifiers(terms).filter(|(_, binding)| binding.kind == BindingKind::Forall).take(8)
    {
        if term.in_goal {
            under_goal(material, term, binding, ideas);
            continue;
        }
        for trigger in triggers(binding) {
            let claim =
                ExprKind::Binding(Binding { triggers: vec![trigger], ..binding.clone() }).into();
            ideas.push(Idea::new(
                Role::Fact,
                claim,
                term.cost + 6,
                "The same fact, with a trigger that fits the terms at hand.",
            ));
        }
    }
}

/// Each term that could be a trigger on its own, and all of them together.
fn triggers(binding: &Binding) -> Vec<Vec<Expr>> {
    let mut found: Vec<Expr> = Vec::new();
    for part in binding.range.iter().chain(&binding.terms).flat_map(Expr::descendants) {
        let is_application = matches!(
            part.kind(),
            ExprKind::Call(..) | ExprKind::Index(..) | ExprKind::Binary(Op::In, ..)
        );
        if is_application
            && binding.variables.iter().all(|variable| part.mentions(&variable.name))
            && !found.contains(part)
        {
            found.push(part.clone());
        }
    }
    found.truncate(4);
    let alone = found.iter().map(|trigger| vec![trigger.clone()]);
    let together = (0..found.len())
        .flat_map(|b| (0..b).map(move |a| (a, b)))
        .map(|(a, b)| vec![found[a].clone(), found[b].clone()]);
    alone.chain(together).collect()
}

/// A goal's bound variable has no name outside it, so a hint about it must be quantified too.
fn under_goal(
    material: &mut Material<'_, '_>,
    goal: &Term,
    binding: &Binding,
    ideas: &mut Vec<Idea>,
) {
    let terms = material.terms.under(binding);
    let mut inner = Vec::new();
    let mut material = Material {
        offset: material.offset,
        terms: &terms,
        examples: &[],
        samples: material.samples,
    };
    for generate in [collections::generate, sequences::generate, unfolding::generate, instances] {
        generate(&mut material, &mut inner);
    }
    inner.retain(|idea| {
        idea.is_small()
            && binding.variables.iter().all(|variable| idea.expr.mentions(&variable.name))
    });
    inner.sort_by_cached_key(|idea| idea.cost);
    let premise = match matrix(binding).kind() {
        ExprKind::Binary(Op::Implies, premise, _) => Some(premise.clone()),
        _ => None,
    };
    for idea in inner.into_iter().take(60) {
        let needed = guards(&terms.context, &idea.expr);
        let known = premise.iter().flat_map(Expr::conjuncts).collect::<Vec<_>>();
        let conditions = premise
            .iter()
            .cloned()
            .chain(needed.into_iter().filter(|guard| !known.contains(guard)));
        let body = Expr::all(conditions)
            .map_or_else(|| idea.expr.clone(), |condition| implies(&condition, &idea.expr));
        let role = if idea.role == Role::Guess { Role::Guess } else { Role::Fact };
        let claim = quantified(BindingKind::Forall, binding.variables.clone(), body);
        ideas.push(Idea::new(
            role,
            claim,
            goal.cost + idea.cost + 4,
            "A step that is needed for every value that the goal speaks of.",
        ));
    }
}
