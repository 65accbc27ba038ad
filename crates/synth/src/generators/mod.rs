//! Each generator is one general fact about what Dafny proofs tend to lack.

mod arithmetic;
mod collections;
mod equalities;
mod examples;
mod idea;
mod lambdas;
mod lemmas;
mod matching;
mod quantifiers;
mod sequences;
mod unfolding;
mod values;

pub(crate) use self::idea::{Idea, Material, Role};

pub(crate) type Generator = fn(&mut Material<'_, '_>, &mut Vec<Idea>);

/// Where two give the same claim at the same cost, the earlier one explains it.
pub(crate) const GENERATORS: [(&str, Generator); 13] = [
    ("sequences", sequences::generate),
    ("collections", collections::generate),
    ("equalities", equalities::generate),
    ("values", values::generate),
    ("instances", quantifiers::instances),
    ("restatements", quantifiers::restatements),
    ("unfolding", unfolding::generate),
    ("lambdas", lambdas::generate),
    ("arithmetic", arithmetic::generate),
    ("examples", examples::generate),
    ("siblings", examples::siblings),
    ("lemmas", lemmas::generate),
    ("reveals", lemmas::reveals),
];
