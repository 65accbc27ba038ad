//! First and last positions and extremes, said with `\forall` and `\exists`.

use super::make::{and, choice, eq, implies, le, not, or, over, plus, within};
use super::simplify::simplified;
use super::term::{Binder, Op, Role, Symbol, Term};

fn is_pick(term: &Term) -> bool {
    matches!(
        term.op(),
        Op::Over(Binder::First | Binder::Last | Binder::Greatest | Binder::Least, _)
    )
}

/// The parts of a term that are under none of its binders, the outermost first.
fn outer_parts(term: &Term) -> Vec<&Term> {
    let is_body = |position: usize| position == 2 && matches!(term.op(), Op::Over(..));
    let parts = term.parts().iter().enumerate().filter(|(position, _)| !is_body(*position));
    [term].into_iter().chain(parts.flat_map(|(_, part)| outer_parts(part))).collect()
}

/// An extreme that is not just equal to something is left as it is, and cannot be printed.
pub(super) fn spelt_out(claim: &Term) -> Term {
    let is_atom = claim.is_boolean()
        && !matches!(claim.op(), Op::And | Op::Or | Op::Implies | Op::If | Op::Over(..))
        && !claim.parts().first().is_some_and(Term::is_boolean);
    let parts = outer_parts(claim);
    // The smallest has no other in its bounds.
    let pick = parts.iter().filter(|part| is_atom && is_pick(part)).min_by_key(|part| part.size());
    let Some(&pick) = pick else { return claim.map(spelt_out) };
    let with = |old: &Term, new: &Term| claim.replaced(&[(old.clone(), new.clone())]);
    let is_around = |part: &&&Term| *part.op() == Op::If && outer_parts(part).contains(&pick);
    if let Some(around) = parts.iter().find(is_around) {
        let [test, then, otherwise] = [0, 1, 2].map(|position| &around.parts()[position]);
        return spelt_out(&choice(test, &with(around, then), &with(around, otherwise)));
    }
    match (claim.view(), pick.view()) {
        ((Op::Eq, [subject, other]), _) if other == pick && !subject.contains(&is_pick) => {
            spelt_out(&is_picked(subject, pick))
        }
        (_, (Op::Over(Binder::First | Binder::Last, bound), [low, end, _])) => {
            let own = Symbol::new(Role::Witness(pick.size()), "", &bound.ty);
            let conditions = is_picked(&own.term(), pick).conjuncts();
            let range = within(low, &own.term(), end).conjuncts();
            let premise =
                and(conditions.into_iter().filter(|condition| !range.contains(condition)));
            spelt_out(&over(
                Binder::All,
                &own,
                low,
                end,
                &implies(&premise, &with(pick, &own.term())),
            ))
        }
        _ => claim.clone(),
    }
}

/// That `subject` is the position or the extreme.
fn is_picked(subject: &Term, pick: &Term) -> Term {
    let (Op::Over(binder, own), [low, end, body, first @ ..]) = pick.view() else {
        return eq(subject, pick);
    };
    let Some(first) = first.first() else {
        let none_in = |low: &Term, end: &Term| over(Binder::All, own, low, end, &not(body));
        let is_only = if *binder == Binder::First {
            none_in(low, subject)
        } else {
            none_in(&plus(subject, 1), end)
        };
        return and([within(low, subject, end), body.at(own, subject), is_only]);
    };
    let bounds = |value: &Term| {
        if *binder == Binder::Greatest { le(value, subject) } else { le(subject, value) }
    };
    let (test, value) = match body.view() {
        (Op::If, [test, value, other]) if other == first => (test.clone(), value),
        _ => (and([]), body),
    };
    let is_taken = over(Binder::Any, own, low, end, &and([test.clone(), eq(value, subject)]));
    and([
        simplified(&bounds(first), &[]),
        over(Binder::All, own, low, end, &implies(&test, &bounds(value))),
        or([eq(subject, first), is_taken]),
    ])
}
