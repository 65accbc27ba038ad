//! `decreases` clauses: `candidates` says what may get smaller, `descent` tries that on runs, and
//! `cycle` finds clauses for members that call each other.

mod candidates;
mod cycle;
mod descent;

use laurel_core::propose::{Site, Suggestion};
use laurel_syntax::Step;

use self::candidates::Measure;
pub(crate) use self::cycle::plans;
use self::descent::{Calls, Passes};
use crate::terms::Terms;

/// How many candidates are tried on runs.
const MAX_TRIED: usize = 200;

/// The clauses for a loop, or else for the member, that no run refutes.
pub(crate) fn suggest(site: &Site<'_>) -> Vec<Suggestion> {
    let terms = Terms::at(site);
    let innermost = site.scope.path.iter().rev().find_map(|step| match step {
        Step::Looping(statement) => Some(*statement),
        _ => None,
    });
    let mut measures = candidates::all(&terms, innermost);
    measures.truncate(MAX_TRIED);
    if let Some(statement) = innermost {
        let mut passes = Passes::of(&terms.context, statement);
        measures.retain(|measure| passes.allow(&measure.parts));
    } else {
        let mut calls = Calls::around(&terms.context);
        measures.retain(|measure| calls.allow(terms.context.owner, &measure.parts));
    }
    measures.iter().map(suggestion).collect()
}

fn suggestion(Measure { parts, explanation }: &Measure) -> Suggestion {
    let parts: Vec<String> = parts.iter().map(ToString::to_string).collect();
    Suggestion::new(format!("decreases {}", parts.join(", ")), "measures", *explanation)
}
