//! The normal form of sequences: a flat row of single elements and of sequences that are not known.

use super::{Head, Normaliser, Polynomial, Term};

/// The end at which a function takes its sequence apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    Front,
    Back,
}

/// The parts of a sequence. Each is a display of one element, or else no display and no concatenation.
pub(crate) fn parts(sequence: &Term) -> Vec<Term> {
    let inside = sequence.arguments().iter();
    match sequence.head() {
        Head::Concatenate => inside.flat_map(parts).collect(),
        Head::Display => inside.map(|element| Term::unary(Head::Display, element)).collect(),
        _ => vec![sequence.clone()],
    }
}

pub(crate) fn joined(parts: &[Term]) -> Term {
    match parts {
        [only] => only.clone(),
        _ if parts.iter().all(is_element) => {
            Term::new(Head::Display, parts.iter().map(|part| part[0].clone()).collect::<Vec<_>>())
        }
        _ => Term::new(Head::Concatenate, parts),
    }
}

/// `term` with `whole` for `pattern`, also where that is only a stretch of a longer concatenation.
pub(crate) fn replace_row(term: &Term, pattern: &Term, whole: &Term) -> Term {
    if term == pattern {
        return whole.clone();
    }
    let term = term.map(|inner| replace_row(inner, pattern, whole));
    if term.head() == Head::Concatenate && pattern.head() == Head::Concatenate {
        let (row, length) = (term.arguments(), pattern.arguments().len());
        if let Some(at) = row.windows(length).position(|window| window == pattern.arguments()) {
            return joined(
                &[&row[..at], std::slice::from_ref(whole), &row[at + length..]].concat(),
            );
        }
    }
    term
}

fn is_element(part: &Term) -> bool {
    part.head() == Head::Display
}

pub(super) fn length(sequence: &Term) -> Polynomial {
    match sequence.head() {
        Head::Display => Polynomial::constant(sequence.arguments().len() as i64),
        Head::Concatenate => sequence
            .arguments()
            .iter()
            .fold(Polynomial::default(), |sum, part| sum.plus(&length(part), 1)),
        Head::Take => Polynomial::of(&sequence[1]),
        Head::Drop => length(&sequence[0]).plus(&Polynomial::of(&sequence[1]), -1),
        _ => Polynomial::of(&Term::unary(Head::Length, sequence)),
    }
}

/// `left == right`, without what the two have in common at either end.
pub(super) fn equation(left: &Term, right: &Term) -> Vec<(Term, Term)> {
    let (mut left, mut right) = (parts(left), parts(right));
    let mut equations = Vec::new();
    for _ in [End::Back, End::Front] {
        while let (Some(a), Some(b)) = (left.last(), right.last()) {
            if is_element(a) && is_element(b) {
                equations.push((a[0].clone(), b[0].clone()));
            } else if a != b {
                break;
            }
            left.pop();
            right.pop();
        }
        left.reverse();
        right.reverse();
    }
    let is_longer = |one: &[Term], other: &[Term]| other.is_empty() && one.iter().any(is_element);
    if is_longer(&left, &right) || is_longer(&right, &left) {
        return vec![(Term::bool(true), Term::bool(false))];
    }
    equations.push((joined(&left), joined(&right)));
    equations
}

impl Normaliser<'_, '_> {
    /// The normal form of concatenations and slices of terms that are in normal form.
    pub(super) fn flattened(&self, sequence: &Term) -> Term {
        match sequence.head() {
            Head::Concatenate => joined(&parts(&sequence.map(|part| self.flattened(part)))),
            Head::Take => self.take(&self.flattened(&sequence[0]), Polynomial::of(&sequence[1])),
            Head::Drop => self.drop(&self.flattened(&sequence[0]), Polynomial::of(&sequence[1])),
            _ => sequence.clone(),
        }
    }

    fn take(&self, sequence: &Term, count: Polynomial) -> Term {
        let mut row = parts(sequence);
        let mut surplus = length(sequence).plus(&count, -1);
        while let Some(rest) = row.last().and_then(|last| self.beyond(&surplus, last)) {
            surplus = rest;
            row.pop();
        }
        let rest = joined(&row);
        if surplus.as_constant() == Some(0) {
            return rest;
        } else if self.is_natural(&count.negated()) {
            return joined(&[]);
        }
        if let [first, others @ ..] = row.as_slice()
            && let Some(count) = self.beyond(&count, first).filter(|_| !others.is_empty())
        {
            return joined(
                &[vec![first.clone()], parts(&self.take(&joined(others), count))].concat(),
            );
        }
        let base = if rest.head() == Head::Take { rest[0].clone() } else { rest };
        // A loop that has made one more pass has seen one more element.
        if count.constant_part() == 1 && count.as_constant().is_none() && row.len() == 1 {
            let before = count.shifted(-1);
            let last = Term::unary(Head::Display, &self.element(&base, &before.term()));
            return joined(&[Term::binary(Head::Take, &base, &before.term()), last]);
        }
        Term::binary(Head::Take, &base, &count.term())
    }

    fn drop(&self, sequence: &Term, count: Polynomial) -> Term {
        let (rest, count) = self.skip(sequence, count);
        if self.is_natural(&count.negated()) {
            rest
        } else if length(&rest) == count {
            joined(&[])
        } else if rest.head() == Head::Drop {
            Term::binary(Head::Drop, &rest[0], &count.plus(&Polynomial::of(&rest[1]), 1).term())
        } else {
            Term::binary(Head::Drop, &rest, &count.term())
        }
    }

    pub(super) fn element(&self, sequence: &Term, index: &Term) -> Term {
        let (rest, index) = self.skip(sequence, Polynomial::of(index));
        let row = parts(&rest);
        let from_back = length(&rest).plus(&index, -1).shifted(-1);
        for (offset, part) in [(&index, row.first()), (&from_back, row.last())] {
            if let Some(part) = part.filter(|part| {
                is_element(part) && (row.len() == 1 || self.is_natural(&offset.negated()))
            }) {
                return part[0].clone();
            }
        }
        match rest.head() {
            Head::Take => self.element(&rest[0], &index.term()),
            Head::Drop => self.element(&rest[0], &index.plus(&Polynomial::of(&rest[1]), 1).term()),
            Head::Concatenate if self.beyond(&from_back, &row[row.len() - 1]).is_some() => {
                self.element(&joined(&row[..row.len() - 1]), &index.term())
            }
            _ => Term::binary(Head::Index, &rest, &index.term()),
        }
    }

    /// Leaves out the first parts, as far as `count` plainly covers them. Gives what is left of both.
    fn skip(&self, sequence: &Term, mut count: Polynomial) -> (Term, Polynomial) {
        let row = parts(sequence);
        let mut row = row.as_slice();
        while let Some(rest) = row.first().and_then(|first| self.beyond(&count, first)) {
            (count, row) = (rest, &row[1..]);
        }
        (joined(row), count)
    }

    /// By how much `count` is more than the length of `part`, if that is plainly not negative.
    fn beyond(&self, count: &Polynomial, part: &Term) -> Option<Polynomial> {
        Some(count.clone().plus(&length(part), -1)).filter(|rest| self.is_natural(rest))
    }
}
