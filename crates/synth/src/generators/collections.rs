//! How a set, multiset or map is made up. Dafny reasons about size through these operations alone.

use laurel_symbolic::make::{add, display, equal, index, not, sub};
use laurel_syntax::{Collection, Expr, ExprKind, Op, Substitution};

use super::idea::{Idea, Material, Role};
use crate::terms::{Term, Terms};

pub(super) fn generate(material: &mut Material<'_, '_>, ideas: &mut Vec<Idea>) {
    let terms = material.terms;
    let unordered = terms.iter().filter_map(|term| {
        Some((term, term.ty.collection().filter(|kind| *kind != Collection::Seq)?))
    });
    for (term, collection) in
        unordered.filter(|(term, _)| !matches!(term.expr.kind(), ExprKind::Display(..))).take(16)
    {
        let empty = equal(&term.expr, &display(collection, []));
        ideas.push(Idea::new(
            Role::Fact,
            empty,
            term.cost + 3,
            "Nothing is in it, so it is the empty collection.",
        ));
        if matches!(collection, Collection::Map | Collection::IMap) {
            maps(terms, term, ideas);
        } else {
            sets(terms, term, collection, ideas);
            comprehensions(terms, term, collection, ideas);
        }
    }
    let is_opaque = |term: &&Term| {
        term.ty.collection().is_some()
            && !matches!(term.expr.kind(), ExprKind::Display(..) | ExprKind::Literal(_))
    };
    for term in terms.iter().filter(is_opaque).take(16) {
        let element = term.ty.argument(0);
        let unasked = if terms.speaks_of_members() { 0 } else { 6 };
        for member in terms.of_type(&element, 8) {
            let claim = Expr::binary(Op::In, &member.expr, &term.expr);
            if !terms.holds(&claim) && !terms.holds(&not(&claim)) {
                let explanation =
                    "Asking about this member lets Dafny use what it knows of all members.";
                ideas.push(Idea::new(
                    Role::Mention,
                    claim,
                    term.cost + member.cost + unasked + 5,
                    explanation,
                ));
            }
        }
    }
    for goal in terms.iter().filter(|term| term.in_goal) {
        witnesses(terms, goal, ideas);
    }
}

/// Where `goal` says that a set is not empty, its members.
fn witnesses(terms: &Terms<'_>, goal: &Term, ideas: &mut Vec<Idea>) {
    let ExprKind::Binary(Op::Ne, left, right) = goal.expr.kind() else { return };
    for (set, other) in [(left, right), (right, left)] {
        let is_empty = |kind| *other == display(kind, []);
        if ![Collection::Set, Collection::ISet, Collection::Multiset].into_iter().any(is_empty) {
            continue;
        }
        let element = terms.context.type_of(set).argument(0);
        for member in terms.of_type(&element, 8) {
            let claim = Expr::binary(Op::In, &member.expr, set);
            let explanation = "To see that it is not empty, Dafny has to be shown a member.";
            ideas.push(Idea::new(Role::Fact, claim, goal.cost + member.cost / 2, explanation));
        }
    }
}

fn sets(terms: &Terms<'_>, set: &Term, collection: Collection, ideas: &mut Vec<Idea>) {
    let mut offer = |role, other: Expr, extra, explanation| {
        ideas.push(Idea::new(role, equal(&set.expr, &other), set.cost + extra, explanation))
    };
    let element = set.ty.argument(0);
    let elements: Vec<&Term> = terms.of_type(&element, 8).collect();
    let listed = |members: &[&Term]| display(collection, members.iter().map(|member| &member.expr));
    let is_tested = |member: &&Term| terms.holds(&Expr::binary(Op::In, &member.expr, &set.expr));
    let tested: Vec<&Term> = elements.iter().copied().filter(is_tested).collect();
    let listing = "These are exactly its members, and Dafny can count a set that is written out.";
    for (position, &a) in elements.iter().enumerate() {
        offer(Role::Fact, listed(&[a]), a.cost + 3, listing);
        for &b in &elements[..position] {
            offer(Role::Fact, listed(&[b, a]), a.cost.max(b.cost) + 4, listing);
        }
    }
    let named: Vec<&Term> =
        elements.iter().copied().filter(|member| member.expr.as_name().is_some()).collect();
    for members in [&tested, &named].into_iter().filter(|members| members.len() > 1) {
        offer(Role::Fact, listed(members), 3, listing);
        let split = add(&listed(members), &sub(&set.expr, &listed(members)));
        offer(
            Role::Fact,
            split,
            4,
            "The set is these members and the others, which lets Dafny count them.",
        );
    }
    for other in terms.of_type(&set.ty, 10).filter(|other| other.expr != set.expr) {
        let split = add(&other.expr, &sub(&set.expr, &other.expr));
        offer(
            Role::Fact,
            split,
            other.cost + 4,
            "The set is a part of it and the remainder, which relates their sizes.",
        );
        for &member in &elements {
            let cost = other.cost.max(member.cost) + 4;
            offer(
                Role::Fact,
                add(&other.expr, &listed(&[member])),
                cost,
                "One is the other with a single member added.",
            );
            offer(
                Role::Fact,
                sub(&other.expr, &listed(&[member])),
                cost + 1,
                "One is the other with a single member taken out.",
            );
        }
        for third in terms
            .of_type(&set.ty, 6)
            .filter(|third| third.expr != set.expr && third.expr != other.expr)
        {
            let cost = other.cost.max(third.cost) + 5;
            offer(
                Role::Guess,
                sub(&other.expr, &third.expr),
                cost,
                "The set is what one has and the other lacks.",
            );
            offer(
                Role::Guess,
                Expr::binary(Op::Mul, &other.expr, &third.expr),
                cost,
                "The set is what the two have in common.",
            );
        }
    }
}

/// A comprehension whose range has grown by one value is the old one and, perhaps, that value's term.
fn comprehensions(terms: &Terms<'_>, grown: &Term, collection: Collection, ideas: &mut Vec<Idea>) {
    let ExprKind::Binding(binding) = grown.expr.kind() else { return };
    let ([variable], Some(range)) = (binding.variables.as_slice(), &binding.range) else { return };
    let ty = terms.context.inside(binding).type_of(&Expr::name(&variable.name));
    let others = terms
        .of_type(&grown.ty, 20)
        .filter(|old| matches!(old.expr.kind(), ExprKind::Binding(_)) && old.expr != grown.expr);
    for (old, value) in
        others.take(3).flat_map(|old| terms.of_type(&ty, 8).map(move |value| (old, value)))
    {
        let at = Substitution::from([(variable.name.clone(), value.expr.clone())]);
        let member =
            binding.terms.first().map_or_else(|| value.expr.clone(), |image| image.substitute(&at));
        let new = ExprKind::If(
            range.substitute(&at),
            display(collection, [&member]),
            display(collection, []),
        );
        let explanation = "The set is the one before, and the new value if that qualifies.";
        let cost = grown.cost + old.cost.max(value.cost) + 1;
        ideas.push(Idea::new(
            Role::Fact,
            equal(&grown.expr, &add(&old.expr, &new.into())),
            cost,
            explanation,
        ));
    }
}

fn maps(terms: &Terms<'_>, map: &Term, ideas: &mut Vec<Idea>) {
    let (key, value) = (map.ty.argument(0), map.ty.argument(1));
    for other in terms.of_type(&map.ty, 5) {
        for key in terms.of_type(&key, 4) {
            let values = terms
                .of_type(&value, 4)
                .map(|value| value.expr.clone())
                .chain([index(&map.expr, &key.expr)]);
            let updated = values
                .map(|value| ExprKind::Update(other.expr.clone(), key.expr.clone(), value).into());
            for changed in updated
                .chain([sub(&other.expr, &display(Collection::Set, [&key.expr]))])
                .filter(|changed| *changed != map.expr)
            {
                let cost = map.cost + other.cost.max(key.cost) + 5;
                ideas.push(Idea::new(
                    Role::Guess,
                    equal(&map.expr, &changed),
                    cost,
                    "The two maps differ at this one key at most.",
                ));
            }
        }
    }
}
