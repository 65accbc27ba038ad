//! The left sides of conjectures: the top of a term, with variables for what lies below.

use crate::logic::{Head, Term, joined};

/// A left side has no more variables than this, and no more other nodes.
const MAX_VARIABLES: usize = 3;
pub(super) const MAX_SYMBOLS: usize = 4;

/// Every way to take one from each of `choices`.
pub(super) fn product<T: Clone>(choices: &[Vec<T>]) -> Vec<Vec<T>> {
    let mut rows = vec![Vec::new()];
    for choice in choices {
        rows = rows
            .iter()
            .flat_map(|row| {
                choice.iter().map(|next| [&row[..], std::slice::from_ref(next)].concat())
            })
            .collect();
    }
    rows
}

/// With each concatenation as one of two sequences, so that a top can have a variable for several.
pub(super) fn in_pairs(term: &Term) -> Term {
    match term.arguments() {
        [first, rest @ ..] if term.head() == Head::Concatenate && rest.len() > 1 => {
            Term::binary(Head::Concatenate, &in_pairs(first), &in_pairs(&joined(rest)))
        }
        _ => term.map(in_pairs),
    }
}

/// The tops of a call, with numbered parameters, each with the terms that those stand for.
pub(super) fn tops(call: &Term) -> Vec<(Term, Vec<Term>)> {
    let mut found = Vec::new();
    for (top, _) in kept_tops(call, MAX_SYMBOLS) {
        // Equal terms may have to be one variable for an equation to hold, or be better as two.
        for shares in [false, true] {
            let mut arguments = Vec::new();
            let left = numbered(&top, call, shares, &mut arguments);
            let cut = (left, arguments);
            if cut.1.len() <= MAX_VARIABLES && cut.0.has(Term::is_call) && !found.contains(&cut) {
                found.push(cut);
            }
        }
    }
    found
}

/// `term` with its head and at most `symbols` nodes kept, and how many that is. A gap is parameter 0.
fn kept_tops(term: &Term, symbols: usize) -> Vec<(Term, usize)> {
    if symbols == 0
        || term.is_variable()
        || term.head() == Head::If
        || term.arguments().len() > MAX_SYMBOLS
    {
        return Vec::new();
    }
    let gap = || (Term::new(Head::Parameter(0), []), 0);
    let choices: Vec<Vec<(Term, usize)>> = term
        .arguments()
        .iter()
        .map(|inner| [vec![gap()], kept_tops(inner, symbols - 1)].concat())
        .collect();
    let mut found = Vec::new();
    for row in product(&choices) {
        let (arguments, counts): (Vec<Term>, Vec<usize>) = row.into_iter().unzip();
        let count = 1 + counts.iter().sum::<usize>();
        if count <= symbols {
            found.push((Term::new(term.head(), arguments), count));
        }
    }
    found
}

fn numbered(top: &Term, whole: &Term, shares: bool, arguments: &mut Vec<Term>) -> Term {
    if top.head() != Head::Parameter(0) {
        let each = top.arguments().iter().zip(whole.arguments());
        return Term::new(
            top.head(),
            each.map(|(top, whole)| numbered(top, whole, shares, arguments)).collect::<Vec<_>>(),
        );
    }
    let index = arguments.iter().position(|known| shares && known == whole).unwrap_or_else(|| {
        arguments.push(whole.clone());
        arguments.len() - 1
    });
    Term::new(Head::Parameter(index), [])
}
