//! Whole proofs without a model. No I/O.
//!
//! The `planner` works out inductions, with the lemmas that they need, on terms and tests of its own
//! (`logic`). The `skeletons` give only the shape of a proof, and leave its cases to Dafny and the
//! search for hints. Nothing here decides that a proof is right: it goes through the gate, to Dafny.
//!
//! The search cannot be interrupted during a call into this crate, so the work comes in rounds, and
//! each has a limit.

mod declare;
mod logic;
mod obligation;
mod planner;
mod skeletons;
mod steps;

use laurel_core::proof::Sketch;
use laurel_core::propose::{ProofKind, Site};

use crate::obligation::Obligation;
use crate::planner::Planner;

/// Proofs of what fails at `site`, in rounds.
pub fn proofs<'p>(site: &Site<'p>, kind: ProofKind) -> Box<dyn Iterator<Item = Vec<Sketch>> + 'p> {
    let obligation = Obligation::at(site).into_iter();
    match kind {
        ProofKind::Plan => {
            Box::new(obligation.filter_map(|obligation| Planner::new(&obligation)).flatten())
        }
        ProofKind::Skeleton => {
            Box::new(obligation.map(|obligation| skeletons::sketches(&obligation)))
        }
    }
}
