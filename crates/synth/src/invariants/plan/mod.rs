//! Plans the invariants of all the loops of a member together, without Dafny.
//!
//! Real runs give states at each loop's head, and tens of thousands of claims are thinned out to
//! those that hold in them (`screen`). The claims are made of the member's own words (`vocabulary`):
//! `bounds`, `equations`, what holds of `regions` of a sequence (`facets`), and `variants` of the
//! goals. Then the states are changed a little (`disturb`) and run on. One that leads to a failure
//! has to be ruled out, and `choose` takes a claim that does so, until no such state is found.

mod bounds;
mod choose;
mod disturb;
mod equations;
mod facets;
mod head;
mod regions;
mod screen;
mod shapes;
mod tables;
mod variants;
mod vocabulary;

use laurel_core::propose::{Site, Suggestion};
use laurel_syntax::Expr;

use self::choose::Chooser;
use self::head::Head;
use super::effects::Loop;
use crate::runs::Runs;
use crate::terms::Terms;

/// A member with more loops is left to the wider choice.
const MAX_LOOPS: usize = 6;
/// For thinning out the claims of all the loops together.
const SCREENING_WORK: usize = 12_000_000;

/// For each site's loop, its invariants in the order in which to write them. Empty if the loops
/// cannot be run.
pub(crate) fn plan(sites: &[Site<'_>], refused: &[(usize, Expr)]) -> Vec<Vec<Suggestion>> {
    if sites.is_empty() || sites.len() > MAX_LOOPS {
        return Vec::new();
    }
    let terms: Vec<Terms<'_>> = sites.iter().map(Terms::at).collect();
    let loops =
        terms.iter().zip(sites).map(|(terms, site)| Loop::innermost(terms, &site.scope.path));
    let Some(loops) = loops.collect::<Option<Vec<_>>>() else { return Vec::new() };
    let statements = loops.iter().map(|found| found.statement).collect();
    let Some(mut runs) = Runs::new(&sites[0].scope.context, statements) else { return Vec::new() };

    let mut states = vec![Vec::new(); loops.len()];
    for visit in runs.real().into_iter().flat_map(|run| run.visits) {
        states[visit.head].push(visit.point);
    }
    if states.iter().any(Vec::is_empty) {
        return Vec::new();
    }
    let mut heads = Vec::new();
    for (index, (found, states)) in loops.into_iter().zip(states).enumerate() {
        runs.stepper.allow(SCREENING_WORK / sites.len().max(2));
        let refused =
            refused.iter().filter(|(own, _)| *own == index).map(|(_, claim)| claim.clone());
        heads.push(Head::new(&mut runs.stepper, found, &sites[index], states, refused.collect()));
    }
    Chooser::new(runs, heads).choose()
}
