//! Candidates for a loop's invariants: bounds, the postcondition cut down to the part done so far,
//! what is left to do, and what each pass does. Most are false, and concrete runs show it.
//!
//! [`plan`] picks from these, and from many more, the few that a whole member needs. [`suggest`]
//! gives one loop a wider choice, and also serves where the member cannot be run.

mod body;
mod callees;
mod cuts;
mod effects;
mod goals;
mod ideas;
mod objects;
mod plan;
mod select;

use laurel_core::propose::{Invariants, Site};
use laurel_eval::Samples;
use laurel_syntax::Expr;

pub(crate) use self::callees::is_field;
use self::effects::Loop;
pub(crate) use self::plan::plan;
use crate::terms::Terms;

pub(crate) fn suggest(site: &Site<'_>) -> Invariants {
    let terms = Terms::at(site);
    let Some(mut found) = Loop::innermost(&terms, &site.scope.path) else {
        return Invariants::default();
    };
    found.imagine(&found.goals(site));
    found.select(Samples::at_loop_head(&site.scope))
}

impl Loop<'_, '_> {
    /// Collects the ideas that need no runs to be thought of.
    fn imagine(&mut self, goals: &[(Expr, u32)]) {
        self.objects();
        self.relations();
        self.lockstep();
        self.assigned();
        self.passes();
        self.untouched();
        for (goal, cost) in goals {
            self.so_far(goal, *cost);
            self.remaining(goal, *cost);
        }
    }
}
