//! Hints without a model.
//!
//! The terms near the goal are collected (`terms`), small generators make ideas of them
//! (`generators`), and each idea is typed, tried on concrete states (`laurel-eval`) and ranked
//! (`rank`).
//! Nothing here decides that a hint is right: whatever comes out goes through the gate, to Dafny.
//!
//! The search cannot be interrupted during a call into this crate. So beyond a few passes over the
//! program, each stage has a limit on its work, which ordinary programs do not reach.

mod amendments;
mod combinations;
mod focus;
mod frames;
mod generators;
mod invariants;
mod measures;
mod rank;
mod runs;
mod terms;

use laurel_core::cause::ChangeKind;
use laurel_core::proof::Sketch;
use laurel_core::propose::{Amendment, Invariants, ProofKind, Proposer, Site, Suggestion, Trouble};
use laurel_core::suspicion::{Inquiry, Survey};
use laurel_eval::Samples;
use laurel_syntax::ast::ClauseKind;
use laurel_syntax::{Context, DeclId, Expr};

pub use crate::amendments::object_promises;
use crate::focus::focused;
use crate::generators::{GENERATORS, Idea, Material};
use crate::rank::Ranked;
use crate::terms::Terms;

/// The built-in source of candidates.
#[derive(Clone, Copy, Debug, Default)]
pub struct Synthesiser;

impl Proposer for Synthesiser {
    fn suggest<'a>(&'a self, site: Site<'a>) -> Box<dyn Iterator<Item = Suggestion> + 'a> {
        Box::new(std::iter::once(site).flat_map(|site| ranked(&focused(&site))))
    }

    fn plan_invariants(
        &self,
        sites: &[Site<'_>],
        refused: &[(usize, Expr)],
    ) -> Vec<Vec<Suggestion>> {
        invariants::plan(&sites.iter().map(focused).collect::<Vec<_>>(), refused)
    }

    fn suggest_invariants(&self, site: &Site<'_>) -> Invariants {
        invariants::suggest(&focused(site))
    }

    fn suggest_measures(&self, site: &Site<'_>) -> Vec<Suggestion> {
        measures::suggest(&focused(site))
    }

    fn suggest_proofs<'a>(
        &'a self,
        site: Site<'a>,
        kind: ProofKind,
    ) -> Box<dyn Iterator<Item = Vec<Sketch>> + 'a> {
        laurel_prover::proofs(&site, kind)
    }

    fn plan_measures(&self, member: &Context<'_>) -> Vec<Vec<(DeclId, Suggestion)>> {
        measures::plans(member)
    }

    fn suggest_frames(&self, member: &Context<'_>, kind: ClauseKind) -> Vec<Expr> {
        frames::suggest(member, kind)
    }

    fn suspect(&self, member: &Context<'_>, inquiry: &Inquiry) -> Survey {
        laurel_eval::suspect(member, inquiry)
    }

    fn suggest_amendments(&self, trouble: &Trouble<'_>, kind: ChangeKind) -> Vec<Amendment> {
        amendments::suggest(trouble, kind)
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
        all.extend(ideas.into_iter().filter(Idea::is_small).map(|idea| (name, idea)));
    }
    Ranked::new(terms, samples, all, terms::stated(site))
}
