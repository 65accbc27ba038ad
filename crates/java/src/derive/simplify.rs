//! Takes out of a term what the facts around it settle.

use super::decide::proves;
use super::make::{and, binary, choice, implies, int, le, not, or, sub, truth};
use super::polynomial::gathered;
use super::term::{Op, Term};

/// The body of a binder is left alone, so that Dafny sees the same one in every clause.
pub(super) fn simplified(term: &Term, facts: &[Term]) -> Term {
    let under = |fact: &Term, term: &Term| simplified(term, &[facts, &fact.conjuncts()].concat());
    match term.view() {
        (Op::And | Op::Or, parts) => {
            let (is_conjunction, mut facts) = (*term.op() == Op::And, facts.to_vec());
            let mut kept = Vec::new();
            for part in parts {
                let part = simplified(part, &facts);
                facts.push(if is_conjunction { part.clone() } else { not(&part) });
                kept.push(part);
            }
            if is_conjunction { and(kept) } else { or(kept) }
        }
        (Op::Implies, [premise, claim]) => {
            let premise = simplified(premise, facts);
            implies(&premise, &under(&premise, claim))
        }
        (Op::If, [test, then, otherwise]) => match simplified(test, facts) {
            test if test.is(true) => simplified(then, facts),
            test if test.is(false) => simplified(otherwise, facts),
            test => choice(&test, &under(&test, then), &under(&not(&test), otherwise)),
        },
        (Op::Over(..), parts) => {
            let mut parts = parts.to_vec();
            parts[..2].iter_mut().for_each(|bound| *bound = simplified(bound, facts));
            settled(term.with(parts), facts)
        }
        // What a search found is easier to speak of in each case than inside a comparison.
        (op @ (Op::Le | Op::Lt | Op::Eq), [left, right])
            if *left.op() == Op::If && left.has_a_binder() =>
        {
            let case = |index: usize| binary(op.clone(), &left.parts()[index], right);
            simplified(&choice(&left.parts()[0], &case(1), &case(2)), facts)
        }
        _ => settled(term.map(|part| simplified(part, facts)), facts),
    }
}

/// Looks at the outermost operator alone.
fn settled(term: Term, facts: &[Term]) -> Term {
    let is_ordered = |low: &Term, high: &Term| proves(facts, &le(low, high));
    match term.view() {
        (Op::Bool(_), _) => term,
        _ if term.is_boolean() && proves(facts, &term) => truth(true),
        _ if term.is_boolean() && proves(facts, &not(&term)) => truth(false),
        (Op::Min, [kept, _]) | (Op::Max, [_, kept])
            if is_ordered(&term.parts()[0], &term.parts()[1]) =>
        {
            kept.clone()
        }
        (Op::Min, [_, kept]) | (Op::Max, [kept, _])
            if is_ordered(&term.parts()[1], &term.parts()[0]) =>
        {
            kept.clone()
        }
        (Op::Abs, [inner]) if is_ordered(&int(0), inner) => inner.clone(),
        (Op::Abs, [inner]) if is_ordered(inner, &int(0)) => sub(&int(0), inner),
        (Op::Add | Op::Sub | Op::Mul, _)
            if !term.contains(&|part| matches!(part.op(), Op::Widen | Op::Char(..))) =>
        {
            let forms = [Some(term.clone()), Some(gathered(&term)), gathered_by_cases(&term)];
            forms.into_iter().flatten().min_by_key(Term::size).unwrap_or(term)
        }
        _ => term,
    }
}

/// A sum with several choices by one test, as one choice.
fn gathered_by_cases(term: &Term) -> Option<Term> {
    let choices: Vec<&Term> =
        term.descendants().into_iter().filter(|part| *part.op() == Op::If).collect();
    let test = &choices.first()?.parts()[0];
    if choices.len() < 2
        || term.has_a_binder()
        || !test.is_total()
        || choices.iter().any(|own| own.parts()[0] != *test)
    {
        return None;
    }
    let case = |holds: bool| gathered(&term.replaced(&[(test.clone(), truth(holds))]));
    Some(choice(test, &case(true), &case(false)))
}

/// The conditions without those that the facts or the later ones imply. `None` if they cannot hold.
pub(super) fn fewest_conditions(conditions: &[Term], facts: &[Term]) -> Option<Vec<Term>> {
    let all = simplified(&and(conditions.to_vec()), facts);
    let mut kept = Some(all).filter(|all| !all.is(false))?.conjuncts();
    // Disjunctions go first, since what is left of one may settle the others.
    let mut order: Vec<usize> = (0..kept.len()).rev().collect();
    order.sort_by_key(|&position| *kept[position].op() != Op::Or);
    for position in order {
        // A later condition may have a value only where this one holds.
        let later = kept[position + 1..].iter().take_while(|condition| condition.is_total());
        let known: Vec<Term> =
            facts.iter().chain(&kept[..position]).chain(later).cloned().collect();
        kept[position] = simplified(&kept[position], &known);
    }
    Some(and(kept)).filter(|all| !all.is(false)).map(|all| all.conjuncts())
}
