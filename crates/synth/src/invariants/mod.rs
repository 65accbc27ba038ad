//! Candidates for a loop's invariants: bounds, the postcondition cut down to the part done so far,
//! what is left to do, and what each pass does. Most are false, and concrete runs show it.

mod body;
mod cuts;
mod effects;
mod goals;
mod select;
pub(crate) mod tidy;

use laurel_core::propose::{Invariants, Site};
use laurel_syntax::ast::Stmt;
use laurel_syntax::{Expr, Step, Type};

use crate::eval::Samples;
use crate::terms::Terms;

const MAX_IDEAS: usize = 40_000;

const BOUND: &str =
    "Dafny forgets the range of whatever a loop changes, unless an invariant states it.";
const SO_FAR: &str = "This is the goal, for the part that the loop has done so far.";
const REMAINING: &str = "What is done and what remains to be done always add up to the whole.";
const EACH_PASS: &str = "This sums up what the passes so far have done.";
const RELATION: &str = "The loop changes these together, so this stays true.";

struct Loop<'a, 'p> {
    terms: &'a Terms<'p>,
    before: &'a [Step<'p>],
    statement: &'p Stmt,
    /// The variables and fields that it assigns, with their types.
    changed: Vec<(Expr, Type)>,
    /// The arrays whose elements it assigns.
    written: Vec<Expr>,
    writes_heap: bool,
    ideas: Vec<Idea>,
}

struct Idea {
    /// Lower is more promising.
    cost: u32,
    claim: Expr,
    explanation: &'static str,
}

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

impl<'a, 'p> Loop<'a, 'p> {
    fn innermost(terms: &'a Terms<'p>, path: &'a [Step<'p>]) -> Option<Self> {
        path.iter().enumerate().rev().find_map(|(index, step)| match step {
            Step::Looping(statement) => Some(Self::new(terms, &path[..index], statement)),
            _ => None,
        })
    }

    fn offer(&mut self, cost: u32, claim: Expr, explanation: &'static str) {
        if self.ideas.len() < MAX_IDEAS {
            self.ideas.push(Idea { cost, claim, explanation });
        }
    }
}
