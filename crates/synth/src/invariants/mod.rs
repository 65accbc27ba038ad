//! Candidates for a loop's invariants: bounds, the postcondition cut down to the part done so far,
//! what is left to do, and what each pass does. Most are false, and concrete runs show it.

mod body;
mod cuts;
mod effects;
mod goals;
mod ideas;
mod select;

use laurel_core::propose::{Invariants, Site};
use laurel_eval::Samples;

use self::effects::Loop;
use crate::terms::Terms;

pub(crate) fn suggest(site: &Site<'_>) -> Invariants {
    let terms = Terms::at(site);
    let Some(mut found) = Loop::innermost(&terms, &site.scope.path) else {
        return Invariants::default();
    };
    found.relations();
    found.lockstep();
    found.assigned();
    found.passes();
    found.untouched();
    for (goal, cost) in found.goals(site) {
        found.so_far(&goal, cost);
        found.remaining(&goal, cost);
    }
    found.select(Samples::at_loop_head(&site.scope))
}
