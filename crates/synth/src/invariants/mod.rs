//! Candidates for a loop's invariants: bounds, the postcondition cut down to the part done so far,
//! what is left to do, and what each pass does. Most are false, and concrete runs show it.

mod body;
mod goals;

use std::collections::HashSet;

use laurel_core::propose::{Site, Suggestion};
use laurel_syntax::ast::{LoopHead, Stmt, StmtKind};
use laurel_syntax::{Expr, ExprKind, Step, Type};

use crate::eval::{Samples, Stuck, Value};
use crate::make::{int, shifted};
use crate::simplify::simplify;
use crate::terms::Terms;
use crate::well_formed::{guards, is_well_typed};

const MAX_IDEAS: usize = 4000;
const MAX_BOUNDS: usize = 10;

const BOUND: &str =
    "Dafny forgets the range of whatever a loop changes, unless an invariant states it.";
const SO_FAR: &str = "This is the goal, for the part that the loop has done so far.";
const REMAINING: &str = "What is done and what remains to be done always add up to the whole.";
const EACH_PASS: &str = "This sums up what the passes so far have done.";
const RELATION: &str = "The loop changes these together, so this stays true.";

struct Loop<'a, 'p> {
    terms: &'a Terms<'p>,
    statement: &'p Stmt,
    /// The variables that it assigns, with their types.
    changed: Vec<(Expr, Type)>,
    /// The arrays whose elements it assigns.
    written: Vec<Expr>,
    ideas: Vec<(u32, Expr, &'static str)>,
}

pub(crate) fn suggest(site: &Site<'_>) -> Vec<Suggestion> {
    let Some(Step::Looping(statement)) =
        site.scope.path.iter().rfind(|step| matches!(step, Step::Looping(_)))
    else {
        return Vec::new();
    };
    let terms = Terms::at(site);
    let mut found = Loop::new(&terms, statement);
    found.relations();
    found.passes();
    for (goal, cost) in found.goals(site) {
        found.so_far(&goal, cost);
        found.remaining(&goal, cost);
    }
    found.select(&mut Samples::at_loop_head(&site.scope))
}

impl<'a, 'p> Loop<'a, 'p> {
    fn new(terms: &'a Terms<'p>, statement: &'p Stmt) -> Self {
        let mut found =
            Self { terms, statement, changed: Vec::new(), written: Vec::new(), ideas: Vec::new() };
        for inner in statement.descendants() {
            let targets = match &inner.kind {
                StmtKind::Assign { targets, .. } => targets.clone(),
                StmtKind::Loop { head: LoopHead::For { variable, .. }, .. } => {
                    vec![Expr::name(&variable.name)]
                }
                _ => Vec::new(),
            };
            for target in targets {
                match target.kind() {
                    ExprKind::Index(array, _) if !found.written.contains(array) => {
                        found.written.push(array.clone())
                    }
                    ExprKind::Name(_)
                        if terms.is_closed(&target)
                            && found.changed.iter().all(|(it, _)| *it != target) =>
                    {
                        found.changed.push((target.clone(), terms.context.type_of(&target)));
                    }
                    _ => {}
                }
            }
        }
        // The variables of the guard count the passes, and are the likeliest to mark progress.
        found
            .changed
            .sort_by_cached_key(|(variable, _)| u32::from(!Self::in_head(statement, variable)));
        found
    }

    fn in_head(statement: &Stmt, expr: &Expr) -> bool {
        matches!(&statement.kind, StmtKind::Loop { head: LoopHead::For { variable, .. }, .. } if expr.as_name() == Some(&variable.name))
            || statement
                .expressions()
                .into_iter()
                .flat_map(Expr::descendants)
                .any(|part| part == expr)
    }

    fn offer(&mut self, cost: u32, claim: Expr, explanation: &'static str) {
        if self.ideas.len() < MAX_IDEAS {
            self.ideas.push((cost, claim, explanation));
        }
    }

    fn varies(&self, expr: &Expr) -> bool {
        let is_written = |part: &Expr| self.written.contains(part);
        let only_length =
            |array: &Expr| expr.replace(&crate::make::field(array, "Length"), &int(0));
        self.changed
            .iter()
            .any(|(variable, _)| variable.as_name().is_some_and(|name| expr.mentions(name)))
            || self.written.iter().any(|array| only_length(array).descendants().any(is_written))
    }

    /// Each integer variable that changes, and its two neighbours, with what using it costs.
    fn positions(&self) -> Vec<(Expr, u32)> {
        let integers = self.changed.iter().filter(|(_, ty)| ty.is("int")).take(4);
        let near = integers.flat_map(|(variable, _)| {
            let cost = if Self::in_head(self.statement, variable) { 0 } else { 2 };
            [
                (variable.clone(), cost),
                (shifted(variable, 1), cost + 1),
                (shifted(variable, -1), cost + 3),
            ]
        });
        near.collect()
    }

    /// The ideas that no run refutes, cheapest first.
    fn select(mut self, samples: &mut Samples<'_>) -> Vec<Suggestion> {
        let (terms, context) = (self.terms, &self.terms.context);
        let existing: Vec<Expr> =
            self.statement.expressions().into_iter().flat_map(Expr::conjuncts).collect();
        let mut ideas = std::mem::take(&mut self.ideas);
        ideas.sort_by_cached_key(|(cost, ..)| *cost);
        let (mut seen, mut kept) = (HashSet::new(), Vec::new());
        for (cost, claim, explanation) in ideas {
            let claim = simplify(context, &claim);
            let is_stated = explanation != BOUND && existing.contains(&claim);
            if !seen.insert(claim.clone())
                || is_stated
                || !self.varies(&claim)
                || !terms.is_closed(&claim)
                || !is_well_typed(context, &claim)
            {
                continue;
            }
            let first_doubt = samples.values(&claim).find(|value| *value != Ok(Value::Bool(true)));
            match first_doubt {
                None if !samples.is_empty() => kept.push((cost, claim, explanation)),
                None | Some(Err(Stuck::Unknown)) if explanation != RELATION || cost == 0 => {
                    kept.push((2 * cost + 2, claim, explanation))
                }
                _ => {}
            }
        }
        kept.sort_by_cached_key(|(cost, ..)| *cost);
        let mut bounds = 0;
        kept.retain(|(.., explanation)| {
            bounds += usize::from(*explanation == BOUND);
            *explanation != BOUND || bounds <= MAX_BOUNDS
        });
        let suggestion = |(_, claim, explanation): (u32, Expr, &str)| {
            let quantifies = claim
                .descendants()
                .any(|it| matches!(it.kind(), ExprKind::Binding(_)))
                .then(|| "true".to_owned());
            let guard =
                Expr::all(guards(context, &claim)).map(|guard| guard.to_string()).or(quantifies);
            Suggestion {
                guard,
                ..Suggestion::new(format!("invariant {claim}"), "invariants", explanation)
            }
        };
        kept.into_iter().map(suggestion).collect()
    }
}
