//! Each generator is one general fact about what Dafny proofs tend to lack.

mod arithmetic;
mod collections;
mod equalities;
mod examples;
mod lemmas;
mod matching;
mod quantifiers;
mod sequences;
mod unfolding;
mod values;

use laurel_core::examples::Example;
use laurel_syntax::Expr;

use crate::eval::Samples;
use crate::terms::Terms;

/// What generators work from.
pub(crate) struct Material<'a, 'p> {
    /// Where the hint goes.
    pub(crate) offset: usize,
    pub(crate) terms: &'a Terms<'p>,
    pub(crate) examples: &'a [(Example<'p>, f64)],
    pub(crate) samples: &'a mut Samples<'p>,
}

/// A possible hint, before it has been typed, tried or ranked.
#[derive(Clone, Debug)]
pub(crate) struct Idea {
    pub(crate) expr: Expr,
    pub(crate) role: Role,
    /// Lower is more promising.
    pub(crate) cost: u32,
    pub(crate) explanation: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// A claim that is of use only if it is true.
    Fact,
    /// Like `Fact`, but one of so many that it is kept only if it is seen to be true.
    Guess,
    /// A claim whose terms are the point, so that its negation would do as well.
    Mention,
    LemmaCall,
    /// The function to reveal.
    Reveal,
}

impl Idea {
    fn new(role: Role, expr: Expr, cost: u32, explanation: &'static str) -> Self {
        Self { expr, role, cost, explanation }
    }
}

pub(crate) type Generator = fn(&mut Material<'_, '_>, &mut Vec<Idea>);

/// Where two give the same claim at the same cost, the earlier one explains it.
pub(crate) const GENERATORS: [(&str, Generator); 12] = [
    ("sequences", sequences::generate),
    ("collections", collections::generate),
    ("equalities", equalities::generate),
    ("values", values::generate),
    ("instances", quantifiers::instances),
    ("restatements", quantifiers::restatements),
    ("unfolding", unfolding::generate),
    ("arithmetic", arithmetic::generate),
    ("examples", examples::generate),
    ("siblings", examples::siblings),
    ("lemmas", lemmas::generate),
    ("reveals", lemmas::reveals),
];

/// The cheapest ways to pick one option from each list, with their total costs.
pub(crate) fn combinations<T: Clone>(lists: &[Vec<(T, u32)>], limit: usize) -> Vec<(Vec<T>, u32)> {
    lists.iter().fold(vec![(Vec::new(), 0)], |partial, options| {
        let mut longer = Vec::new();
        for (chosen, total) in &partial {
            longer.extend(options.iter().map(|(option, cost)| {
                ([chosen.as_slice(), std::slice::from_ref(option)].concat(), total + cost)
            }));
        }
        longer.sort_by_cached_key(|(_, total)| *total);
        longer.truncate(limit);
        longer
    })
}
