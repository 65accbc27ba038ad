//! Symbolic values and needs, cut into clauses that are easy to read.

use super::decide::proves;
use super::make::{and, eq, implies, int, le, not, over, plus, truth, within};
use super::run::{Fault, Need};
use super::simplify::{fewest_conditions, simplified};
use super::state::{Array, State, hole};
use super::term::{Binder, Op, Role, Symbol, Term};
use crate::expr::RESULT;
use crate::plain::Ty;

/// An array of no more elements than this gets a clause for each.
const MOST_LISTED: i128 = 4;

/// The values among which a term chooses, each with the conditions under which it does.
fn cases(term: &Term, conditions: Vec<Term>, facts: &[Term]) -> Vec<(Vec<Term>, Term)> {
    let (Op::If, [test, then, otherwise]) = term.view() else {
        let known = [facts, &conditions].concat();
        return Vec::from_iter(
            fewest_conditions(&conditions, facts).map(|own| (own, simplified(term, &known))),
        );
    };
    let under =
        |test: Term, branch: &Term| cases(branch, [conditions.clone(), vec![test]].concat(), facts);
    [under(test.clone(), then), under(not(test), otherwise)].concat()
}

/// That `subject` has the value, case by case.
pub(super) fn equations(subject: &Term, value: &Term, facts: &[Term]) -> Vec<Term> {
    let equation =
        |(conditions, value): (Vec<Term>, Term)| implies(&and(conditions), &eq(subject, &value));
    match &cases(value, Vec::new(), facts)[..] {
        [(_, first), rest @ ..]
            if first.is_total() && rest.iter().all(|(_, other)| other == first) =>
        {
            vec![eq(subject, first)]
        }
        all => all.iter().cloned().map(equation).collect(),
    }
}

/// The element of `subject` that is there now, at these indices.
fn now(subject: &Term, indices: &[Term]) -> Term {
    indices.iter().fold(subject.clone(), |array, index| {
        let ty =
            if let Some(Ty::Array(element)) = array.ty() { (**element).clone() } else { Ty::Int };
        Term::new(Op::Now(ty), [array, index.clone()])
    })
}

/// That `subject` has the elements of the array.
pub(super) fn contents(subject: &Term, array: &Array, facts: &[Term]) -> Vec<Term> {
    let holes: Vec<Term> =
        (0..array.lengths.len()).map(|dimension| hole(dimension).term()).collect();
    if array.contents == now(subject, &holes) {
        return vec![is_sorted(subject, &array.lengths[0])];
    }
    let ranges =
        holes.iter().zip(&array.lengths).map(|(index, length)| within(&int(0), index, length));
    let facts = [facts.to_vec(), ranges.collect()].concat();
    let claims = equations(&now(subject, &holes), &array.contents, &facts);
    let for_all = |claim: Term| {
        let dimensions = array.lengths.iter().enumerate().rev();
        dimensions.fold(claim, |claim, (dimension, length)| {
            each(&hole(dimension), length, &claim, &facts)
        })
    };
    claims.into_iter().map(for_all).collect()
}

fn is_sorted(array: &Term, length: &Term) -> Term {
    let [first, second] = [0, 1].map(|dimension| hole(dimension).term());
    let is_in_order = le(&now(array, std::slice::from_ref(&first)), &now(array, &[second]));
    let later = over(Binder::All, &hole(1), &plus(&first, 1), length, &is_in_order);
    over(Binder::All, &hole(0), &int(0), length, &later)
}

/// A claim of every index below `length`. A condition that is a tighter bound takes its place.
fn each(index: &Symbol, length: &Term, claim: &Term, facts: &[Term]) -> Term {
    let (mut low, mut end, own) = (int(0), length.clone(), index.term());
    let (Op::Implies, [premise, rest]) = claim.view() else {
        return over(Binder::All, index, &low, &end, claim);
    };
    // The facts have this index in range, which the new bounds are to show for themselves.
    let facts: Vec<Term> = facts.iter().filter(|fact| !fact.mentions(index)).cloned().collect();
    if let Some(only) = premise.conjuncts().iter().find_map(|test| fixed_index(test, &own)) {
        let conditions = [within(&low, &only, &end), premise.at(index, &only)];
        let conditions = fewest_conditions(&conditions, &facts).map_or(truth(false), and);
        return implies(&conditions, &rest.at(index, &only));
    }
    let mut conditions = Vec::new();
    for condition in premise.conjuncts() {
        let gap = i128::from(*condition.op() == Op::Lt);
        let is_free = |bound: &Term| !bound.mentions(index) && bound.is_total();
        match condition.view() {
            (Op::Le | Op::Lt, [bound, other])
                if *other == own
                    && is_free(bound)
                    && proves(&facts, &le(&low, &plus(bound, gap))) =>
            {
                low = plus(bound, gap);
            }
            (Op::Le | Op::Lt, [other, bound])
                if *other == own
                    && is_free(bound)
                    && proves(&facts, &le(&plus(bound, 1 - gap), &end)) =>
            {
                end = plus(bound, 1 - gap);
            }
            _ => conditions.push(condition),
        }
    }
    over(Binder::All, index, &low, &end, &implies(&and(conditions), rest))
}

/// The one value that a test leaves an index, if that may stand inside an `\old`.
fn fixed_index(test: &Term, index: &Term) -> Option<Term> {
    let (Op::Eq, [own, value]) = test.view() else { return None };
    let is_local = |part: &Term| part.as_symbol().is_some_and(|own| own.role != Role::Entry);
    (own == index && !value.contains(&is_local)).then(|| value.clone())
}

pub(super) fn preconditions(needs: &[Need], lemmas: &[Term]) -> Vec<Term> {
    let mut kept: Vec<(Term, Fault)> = Vec::new();
    for need in needs {
        let facts: Vec<Term> =
            lemmas.iter().chain(kept.iter().map(|(clause, _)| clause)).cloned().collect();
        let Some(mut conditions) = fewest_conditions(&need.conditions, &facts) else { continue };
        let claim = simplified(&need.claim, &[facts.clone(), conditions.clone()].concat());
        // A condition is needless if the claim holds anyway where it fails.
        for position in (0..conditions.len()).rev() {
            let mut others = conditions.clone();
            let otherwise = vec![not(&others.remove(position))];
            if others[position..].iter().chain([&claim]).all(Term::is_total)
                && proves(&[facts.clone(), others.clone(), otherwise].concat(), &claim)
            {
                conditions = others;
            }
        }
        kept.push((implies(&and(conditions), &claim), need.fault));
    }
    // Only these operators have no value of a number that is too large.
    let is_sensitive = |part: &Term| matches!(part.op(), Op::Bits(..) | Op::Model(..));
    for position in (0..kept.len()).rev() {
        let (own, fault) = kept.remove(position);
        let others: Vec<Term> = kept.iter().map(|(clause, _)| clause.clone()).collect();
        let may_go =
            fault == Fault::Overflow && !others.iter().any(|other| other.contains(&is_sensitive));
        let linear: Vec<Term> = others.into_iter().filter(|other| !other.has_a_product()).collect();
        if !(own.is(true) || (may_go && proves(&linear, &own))) {
            kept.insert(position, (own, fault));
        }
    }
    kept.into_iter().map(|(clause, _)| clause).collect()
}

/// What the method returns, and what becomes of the `changed` parameters.
pub(super) fn postconditions(
    end: &State,
    ty: &Ty,
    changed: &[Term],
    facts: &[Term],
) -> Option<Vec<Term>> {
    let (result, mut clauses) = (Symbol::new(Role::Current, RESULT, ty).term(), Vec::new());
    match (&end.result, ty) {
        (Some(value), Ty::Array(_)) => {
            for (conditions, array) in cases(value, Vec::new(), facts) {
                let claims = match array.as_symbol()?.role {
                    Role::Entry => vec![eq(&result, &array)],
                    _ => {
                        new_array(&result, end.arrays.get(&array)?, &[facts, &conditions].concat())
                    }
                };
                clauses.extend(claims.iter().map(|claim| implies(&and(conditions.clone()), claim)));
            }
        }
        (Some(value), _) => clauses.extend(equations(&result, value, facts)),
        (None, _) => {}
    }
    for parameter in changed {
        clauses.extend(contents(parameter, &end.arrays[parameter], facts));
    }
    Some(clauses)
}

fn new_array(result: &Term, array: &Array, facts: &[Term]) -> Vec<Term> {
    let length = |array: Term| Term::new(Op::Length, [array]);
    let mut claims = vec![eq(&length(result.clone()), &array.lengths[0])];
    match &array.lengths[..] {
        [count] if count.constant().is_some_and(|count| count <= MOST_LISTED) => {
            // What a search found is named by the element that holds it.
            let mut found = Vec::new();
            for index in (0..count.constant().unwrap_or_default()).map(int) {
                let (value, element) = (array.contents.at(&hole(0), &index), now(result, &[index]));
                claims.extend(equations(&element, &value.replaced(&found), facts));
                found.extend(matches!(value.op(), Op::Over(..)).then_some((value, element)));
            }
            return claims;
        }
        [rows, columns] => {
            let has_columns = eq(&length(now(result, &[hole(0).term()])), columns);
            claims.push(over(Binder::All, &hole(0), &int(0), rows, &has_columns));
        }
        _ => {}
    }
    claims.extend(contents(result, array, facts));
    claims
}
