//! The shapes of proofs. Each strategy is one file, with one function in [`STRATEGIES`].

mod arithmetic;
mod cases;
mod claims;
mod contradiction;
mod every;
mod induction;
mod labels;
mod results;
mod variables;
mod witnesses;

use laurel_core::proof::Sketch;

use crate::obligation::Obligation;

/// Each sketch costs a check, so only so many of one strategy are tried.
const MAX_PER_STRATEGY: usize = 5;

type Strategy = fn(&Obligation<'_>) -> Vec<Sketch>;

/// The more telling its sign in the goal, the earlier a strategy stands.
const STRATEGIES: [Strategy; 8] = [
    labels::sketches,
    results::sketches,
    arithmetic::sketches,
    witnesses::sketches,
    every::sketches,
    induction::sketches,
    cases::sketches,
    contradiction::sketches,
];

pub(crate) fn sketches(obligation: &Obligation<'_>) -> Vec<Sketch> {
    let mut found: Vec<Sketch> = Vec::new();
    // A statement cannot stand in the body of a function.
    for strategy in STRATEGIES.iter().filter(|_| obligation.callable().body.is_some()) {
        for sketch in strategy(obligation).into_iter().take(MAX_PER_STRATEGY) {
            if found.iter().all(|known| known.body != sketch.body) {
                found.push(Sketch { before: obligation.before, ..sketch });
            }
        }
    }
    found
}
