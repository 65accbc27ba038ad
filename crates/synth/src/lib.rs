//! Hints without a model.
//!
//! The terms near the goal are collected (`terms`), small generators make ideas of them
//! (`generators`), and each idea is typed, tried on concrete states (`eval`) and ranked (`rank`).
//! Nothing here decides that a hint is right: whatever comes out goes through the gate, to Dafny.

#[doc(hidden)]
pub mod contracts;
mod eval;
mod frames;
mod generators;
mod invariants;
mod make;
mod measures;
mod rank;
mod simplify;
mod terms;
mod unfold;
mod well_formed;

use laurel_core::propose::{Invariants, Proposer, Site, Suggestion};
use laurel_core::suspicion::Suspicion;
use laurel_syntax::ast::ClauseKind;
use laurel_syntax::{Context, Expr};

use crate::eval::Samples;
use crate::generators::{GENERATORS, Material};
use crate::rank::Ranked;
use crate::terms::Terms;

/// The built-in source of candidates.
#[derive(Clone, Copy, Debug, Default)]
pub struct Synthesiser;

impl Proposer for Synthesiser {
    fn suggest<'a>(&'a self, site: Site<'a>) -> Box<dyn Iterator<Item = Suggestion> + 'a> {
        Box::new(std::iter::once(site).flat_map(|site| ranked(&site)))
    }

    fn suggest_invariants(&self, site: &Site<'_>) -> Invariants {
        invariants::suggest(site)
    }

    fn suggest_measures(&self, site: &Site<'_>) -> Vec<Suggestion> {
        measures::suggest(site)
    }

    fn suggest_frames(&self, member: &Context<'_>, kind: ClauseKind) -> Vec<Expr> {
        frames::suggest(member, kind)
    }

    fn suspect(&self, member: &Context<'_>, with_detours: bool) -> Vec<Suspicion> {
        eval::suspect(member, with_detours)
    }
}

fn ranked<'p>(site: &Site<'p>) -> Ranked<'p> {
    let (terms, mut samples) = (Terms::at(site), Samples::at(&site.scope));
    let mut material = Material {
        offset: site.offset,
        terms: &terms,
        examples: &site.examples,
        samples: &mut samples,
    };
    let mut all = Vec::new();
    for (name, generate) in GENERATORS {
        let mut ideas = Vec::new();
        generate(&mut material, &mut ideas);
        all.extend(ideas.into_iter().map(|idea| (name, idea)));
    }
    Ranked::new(terms, samples, all, terms::stated(site))
}
