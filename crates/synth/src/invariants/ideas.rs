//! Possible invariants, before they have been tried.

use laurel_symbolic::size::nodes_within;
use laurel_syntax::Expr;

pub(super) const BOUND: &str =
    "Dafny forgets the range of whatever a loop changes, unless an invariant states it.";
pub(super) const SO_FAR: &str = "This is the goal, for the part that the loop has done so far.";
pub(super) const REMAINING: &str =
    "What is done and what remains to be done always add up to the whole.";
pub(super) const EACH_PASS: &str = "This sums up what the passes so far have done.";
pub(super) const RELATION: &str = "The loop changes these together, so this stays true.";
pub(super) const UNTOUCHED: &str =
    "Dafny forgets all of an array that a loop writes to, even the part that it has not reached.";
pub(super) const PERMUTATION: &str =
    "The loop only moves the elements about: none is lost, and none is added.";

/// Nobody wants a larger invariant.
pub(super) const MAX_CLAIM_NODES: usize = 400;
const MAX_IDEAS: usize = 40_000;
/// For all the claims that are offered together, kept or not.
const MAX_TOTAL_NODES: usize = 1_000_000;

#[derive(Clone)]
pub(super) struct Idea {
    /// Lower is more promising.
    pub(super) cost: u32,
    pub(super) claim: Expr,
    pub(super) explanation: &'static str,
}

#[derive(Default)]
pub(super) struct Ideas {
    pub(super) all: Vec<Idea>,
    nodes: usize,
}

impl Ideas {
    pub(super) fn offer(&mut self, cost: u32, claim: Expr, explanation: &'static str) {
        if self.is_full() {
            return;
        }
        let nodes = nodes_within(&claim, MAX_CLAIM_NODES);
        self.nodes += nodes.unwrap_or(MAX_CLAIM_NODES);
        if nodes.is_some() {
            self.all.push(Idea { cost, claim, explanation });
        }
    }

    /// Once this is so, there is no point in making more.
    pub(super) fn is_full(&self) -> bool {
        self.all.len() >= MAX_IDEAS || self.nodes >= MAX_TOTAL_NODES
    }
}
