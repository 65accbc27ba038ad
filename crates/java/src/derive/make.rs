//! Constructors of terms. They fold what is plain at sight, and otherwise keep the code's own words.

use super::term::{Binder, Op, Symbol, Term};

pub(super) fn int(value: i128) -> Term {
    Term::new(Op::Int(value), [])
}

pub(super) fn truth(value: bool) -> Term {
    Term::new(Op::Bool(value), [])
}

pub(super) fn binary(op: Op, left: &Term, right: &Term) -> Term {
    build(op, vec![left.clone(), right.clone()])
}

pub(super) fn add(left: &Term, right: &Term) -> Term {
    binary(Op::Add, left, right)
}

pub(super) fn sub(left: &Term, right: &Term) -> Term {
    binary(Op::Sub, left, right)
}

pub(super) fn mul(left: &Term, right: &Term) -> Term {
    binary(Op::Mul, left, right)
}

pub(super) fn le(left: &Term, right: &Term) -> Term {
    binary(Op::Le, left, right)
}

pub(super) fn lt(left: &Term, right: &Term) -> Term {
    binary(Op::Lt, left, right)
}

pub(super) fn eq(left: &Term, right: &Term) -> Term {
    binary(Op::Eq, left, right)
}

pub(super) fn ne(left: &Term, right: &Term) -> Term {
    not(&eq(left, right))
}

pub(super) fn abs(term: &Term) -> Term {
    build(Op::Abs, vec![term.clone()])
}

/// `low <= term && term < end`
pub(super) fn within(low: &Term, term: &Term, end: &Term) -> Term {
    and([le(low, term), lt(term, end)])
}

/// `low <= term && term <= high`
pub(super) fn fits(term: &Term, (low, high): (i128, i128)) -> Term {
    and([le(&int(low), term), le(term, &int(high))])
}

/// Moves a term by a constant, and both sides of a minimum or a maximum alike.
pub(super) fn plus(term: &Term, amount: i128) -> Term {
    match term.op() {
        Op::Min | Op::Max => term.map(|part| plus(part, amount)),
        _ => add(term, &int(amount)),
    }
}

pub(super) fn and(all: impl IntoIterator<Item = Term>) -> Term {
    joined(true, all.into_iter().collect())
}

pub(super) fn or(all: impl IntoIterator<Item = Term>) -> Term {
    joined(false, all.into_iter().collect())
}

pub(super) fn implies(premise: &Term, claim: &Term) -> Term {
    match claim.view() {
        _ if premise.is(true) || claim.is(true) => claim.clone(),
        _ if premise.is(false) || claim.is(false) => not(premise),
        (Op::Implies, [more, rest]) => implies(&and([premise.clone(), more.clone()]), rest),
        _ => Term::new(Op::Implies, [premise.clone(), claim.clone()]),
    }
}

pub(super) fn not(term: &Term) -> Term {
    match term.view() {
        (Op::Bool(value), _) => truth(!value),
        (Op::Not, [inner]) => inner.clone(),
        (Op::Le, [left, right]) => lt(right, left),
        (Op::Lt, [left, right]) => le(right, left),
        (Op::And, parts) => or(parts.iter().map(not)),
        (Op::Or, parts) => and(parts.iter().map(not)),
        (Op::Implies, [premise, claim]) => and([premise.clone(), not(claim)]),
        (Op::If, [test, then, otherwise]) => choice(test, &not(then), &not(otherwise)),
        (Op::Over(Binder::All, own), [low, end, body]) => {
            over(Binder::Any, own, low, end, &not(body))
        }
        (Op::Over(Binder::Any, own), [low, end, body]) => {
            over(Binder::All, own, low, end, &not(body))
        }
        _ => Term::new(Op::Not, [term.clone()]),
    }
}

pub(super) fn over(binder: Binder, own: &Symbol, low: &Term, end: &Term, body: &Term) -> Term {
    build(Op::Over(binder, own.clone()), vec![low.clone(), end.clone(), body.clone()])
}

/// `test ? then : otherwise`
pub(super) fn choice(test: &Term, then: &Term, otherwise: &Term) -> Term {
    let (own, other) = (then.clone(), otherwise.clone());
    let negative = |term: &Term| sub(&int(0), term);
    match (test.view(), then.view(), otherwise.view()) {
        _ if test.is(true) || then == otherwise => own,
        _ if test.is(false) => other,
        _ if then.is(true) => or([test.clone(), other]),
        _ if then.is(false) => and([not(test), other]),
        _ if otherwise.is(true) => or([not(test), own]),
        _ if otherwise.is(false) => and([test.clone(), own]),
        ((Op::Le | Op::Lt, [left, right]), ..) if (left, right) == (then, otherwise) => {
            binary(Op::Min, left, right)
        }
        ((Op::Le | Op::Lt, [left, right]), ..) if (right, left) == (then, otherwise) => {
            binary(Op::Max, left, right)
        }
        ((Op::Le | Op::Lt, [left, zero]), ..)
            if *zero == int(0) && left == otherwise && own == negative(left) =>
        {
            abs(left)
        }
        ((Op::Le | Op::Lt, [zero, right]), ..)
            if *zero == int(0) && right == then && other == negative(right) =>
        {
            abs(right)
        }
        // A total that is added to under one condition after another would double each time.
        (_, (op @ (Op::Add | Op::Sub), [total, amount]), _)
            if total == otherwise && total.contains(&|part| *part.op() == Op::If) =>
        {
            binary(op.clone(), total, &choice(test, amount, &int(0)))
        }
        (_, (Op::If, [inner, first, second]), _) if second == otherwise => {
            choice(&and([test.clone(), inner.clone()]), first, otherwise)
        }
        (_, _, (Op::If, [inner, first, second])) if first == then => {
            choice(&or([test.clone(), inner.clone()]), then, second)
        }
        _ => Term::new(Op::If, [test.clone(), own, other]),
    }
}

pub(super) fn build(op: Op, parts: Vec<Term>) -> Term {
    let folded = match (&op, &parts[..]) {
        (Op::And | Op::Or, _) => return joined(op == Op::And, parts),
        (Op::Not, [inner]) => Some(not(inner)),
        (Op::Implies, [premise, claim]) => Some(implies(premise, claim)),
        (Op::If, [test, then, otherwise]) => Some(choice(test, then, otherwise)),
        (Op::Le | Op::Lt | Op::Eq, [left, right]) => compared(&op, left, right),
        (Op::Abs, [inner]) => inner.constant().map(|value| int(value.abs())),
        (Op::Cast(ty), [inner]) => inner.constant().map(|value| int(ty.wrapped(value))),
        (Op::Over(binder, _), _) => return ranging(*binder, op, parts),
        (Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Rem | Op::Min | Op::Max, [left, right]) => {
            computed(&op, left, right)
        }
        _ => None,
    };
    folded.unwrap_or_else(|| Term::new(op, parts))
}

/// A conjunction or a disjunction. Each part is read knowing that those before it did not decide.
fn joined(is_conjunction: bool, parts: Vec<Term>) -> Term {
    let (op, dual) = if is_conjunction { (Op::And, Op::Or) } else { (Op::Or, Op::And) };
    let (mut kept, mut opposites) = (Vec::new(), Vec::new());
    let mut pending: Vec<Term> = parts.into_iter().rev().collect();
    while let Some(part) = pending.pop() {
        if part.is(!is_conjunction) || opposites.contains(&part) {
            return truth(!is_conjunction);
        }
        if *part.op() == op {
            pending.extend(part.parts().iter().rev().cloned());
        } else if *part.op() == dual && part.parts().iter().any(|own| opposites.contains(own)) {
            let open = part.parts().iter().filter(|own| !opposites.contains(own));
            pending.push(joined(!is_conjunction, open.cloned().collect()));
        } else if !part.is(is_conjunction) && !kept.contains(&part) {
            // Negating what has connectives in it would come back here, at every level.
            if !part.contains(&|own| matches!(own.op(), Op::And | Op::Or)) {
                opposites.push(not(&part));
            }
            kept.push(part);
        }
    }
    match kept.len() {
        0 => truth(is_conjunction),
        1 => kept.remove(0),
        _ => Term::new(op, kept),
    }
}

/// A term as another and a constant that is added to it.
fn offset(term: &Term) -> (&Term, i128) {
    match term.view() {
        (Op::Add, [base, amount]) if matches!(amount.op(), Op::Int(_)) => {
            (base, amount.constant().unwrap_or_default())
        }
        (Op::Sub, [base, amount]) if matches!(amount.op(), Op::Int(_)) => {
            (base, -amount.constant().unwrap_or_default())
        }
        _ => (term, 0),
    }
}

fn is_choice_of_constants(term: &Term) -> bool {
    let is_leaf = |part: &Term| part.constant().is_some() || is_choice_of_constants(part);
    *term.op() == Op::If && term.parts()[1..].iter().all(is_leaf)
}

fn is_one_of_two(term: &Term) -> bool {
    *term.op() == Op::If && term.parts()[1..].iter().all(|part| part.constant().is_some())
}

/// The operation on each branch of the first operand that is a choice and passes `test`.
fn by_cases(op: &Op, left: &Term, right: &Term, test: fn(&Term) -> bool) -> Option<Term> {
    let cases = |parts: &[Term], with: &dyn Fn(&Term) -> Term| {
        Some(choice(&parts[0], &with(&parts[1]), &with(&parts[2])))
    };
    if *left.op() == Op::If && test(left) {
        cases(left.parts(), &|branch| binary(op.clone(), branch, right))
    } else if *right.op() == Op::If && test(right) {
        cases(right.parts(), &|branch| binary(op.clone(), left, branch))
    } else {
        None
    }
}

fn computed(op: &Op, left: &Term, right: &Term) -> Option<Term> {
    let is_plain = |term: &Term| matches!(term.op(), Op::Int(_));
    match (op, left.constant(), right.constant()) {
        (_, Some(first), Some(second)) => {
            let value = match op {
                Op::Add => first.checked_add(second),
                Op::Sub => first.checked_sub(second),
                Op::Mul => first.checked_mul(second),
                Op::Div => first.checked_div(second),
                Op::Rem => first.checked_rem(second),
                Op::Min => Some(first.min(second)),
                _ => Some(first.max(second)),
            };
            value.map(int)
        }
        (Op::Add | Op::Sub, Some(_), _) | (Op::Add | Op::Sub, _, Some(_))
            if is_one_of_two(left) || is_one_of_two(right) =>
        {
            by_cases(op, left, right, is_one_of_two)
        }
        (Op::Add | Op::Sub, ..)
            if *left.op() == Op::If
                && *right.op() == Op::If
                && left.parts()[0] == right.parts()[0] =>
        {
            let case = |position: usize| {
                binary(op.clone(), &left.parts()[position], &right.parts()[position])
            };
            Some(choice(&left.parts()[0], &case(1), &case(2)))
        }
        (Op::Add | Op::Sub, _, Some(amount)) if is_plain(right) => {
            let (base, own) = offset(left);
            Some(match own + if *op == Op::Add { amount } else { -amount } {
                0 => base.clone(),
                total if total < 0 => Term::new(Op::Sub, [base.clone(), int(-total)]),
                total => Term::new(Op::Add, [base.clone(), int(total)]),
            })
        }
        (Op::Add, Some(0), _) | (Op::Mul, Some(1), _) => Some(right.clone()),
        (Op::Mul | Op::Div, _, Some(1)) => Some(left.clone()),
        (Op::Mul, Some(-1), _) => Some(sub(&int(0), right)),
        (Op::Mul, _, Some(-1)) => Some(sub(&int(0), left)),
        (Op::Mul, Some(0), _) | (Op::Mul, _, Some(0)) => Some(int(0)),
        // A sign that is chosen is no reason for a product that solvers find hard.
        (Op::Mul, ..) => by_cases(op, left, right, is_choice_of_constants),
        (Op::Min | Op::Max, ..) if left == right => Some(left.clone()),
        _ => None,
    }
}

fn compared(op: &Op, left: &Term, right: &Term) -> Option<Term> {
    let ((first, own), (second, other)) = (offset(left), offset(right));
    let holds = |left: i128, right: i128| match op {
        Op::Le => truth(left <= right),
        Op::Lt => truth(left < right),
        _ => truth(left == right),
    };
    match (op, left.constant(), right.constant()) {
        (_, Some(left), Some(right)) => Some(holds(left, right)),
        _ if first == second => Some(holds(own, other)),
        (Op::Eq, ..) if right.is(true) => Some(left.clone()),
        (Op::Eq, ..) if right.is(false) => Some(not(left)),
        (Op::Eq, ..) if left.is_boolean() => None,
        (Op::Eq, _, Some(0)) if *left.op() == Op::Abs => Some(eq(&left.parts()[0], right)),
        (Op::Lt, Some(0), _) if *right.op() == Op::Abs => Some(ne(&right.parts()[0], left)),
        (Op::Le, None, None) if own - other == 1 => Some(lt(first, second)),
        (Op::Lt, None, None) if other - own == 1 => Some(le(first, second)),
        (Op::Le, Some(_), None) if other == -1 => Some(lt(left, second)),
        (Op::Lt, Some(_), None) if other == 1 => Some(le(left, second)),
        (Op::Lt, None, Some(_)) if own == -1 => Some(le(first, right)),
        _ => by_cases(op, left, right, is_choice_of_constants),
    }
}

fn ranging(binder: Binder, op: Op, mut parts: Vec<Term>) -> Term {
    // A range that would run backwards is empty anyway.
    if let (Op::Max, [low, end]) = parts[1].clone().view()
        && *low == parts[0]
    {
        parts[1] = end.clone();
    }
    if let (Op::Min, [end, low]) = parts[0].clone().view()
        && *end == parts[1]
    {
        parts[0] = low.clone();
    }
    let is_empty = le(&parts[1], &parts[0]).is(true);
    match binder {
        Binder::All if is_empty || parts[2].is(true) => truth(true),
        Binder::Any if is_empty || parts[2].is(false) => truth(false),
        Binder::Count | Binder::Sum if is_empty => int(0),
        _ => Term::new(op, parts),
    }
}
