//! Picks from thousands of ideas the few that hold on every run and that say something new.

use std::collections::HashSet;

use laurel_core::propose::{Invariants, Suggestion};
use laurel_eval::{Samples, Stuck, Value};
use laurel_symbolic::plain::plain;
use laurel_symbolic::simplify::simplify;
use laurel_symbolic::size::checking_work;
use laurel_symbolic::tidy::folded;
use laurel_symbolic::well_formed::{guards, is_well_typed};
use laurel_syntax::{Expr, ExprKind};

use super::effects::Loop;
use super::ideas::{BOUND, Idea, RELATION};

/// The most ideas that are tried on the runs, and that are kept after that.
const MAX_TRIED: usize = 6000;
const MAX_SURVIVORS: usize = 240;
/// The most [`checking_work`] for all the ideas that are looked at.
const MAX_WORK: usize = 2_000_000;
const MAX_BOUNDS: usize = 10;
/// Up to this cost an idea is likely even if no run can show that it matters.
const OBVIOUS: u32 = 1;

impl Loop<'_, '_> {
    pub(super) fn select(mut self, mut samples: Samples<'_>) -> Invariants {
        let (held, untried) = self.survivors(&mut samples);
        let variables = self.changed.iter().map(|(variable, _)| variable);
        samples.disturb(&variables.chain(&self.written).cloned().collect::<Vec<_>>());

        // Bounds and plain equations go first: out of bounds, most other claims have no value at all.
        let (mut bounds, claims): (Vec<_>, Vec<_>) = held.into_iter().partition(|idea| {
            idea.explanation == BOUND || (idea.explanation == RELATION && idea.cost == 0)
        });
        bounds.sort_by_cached_key(|idea| u32::from(idea.explanation == BOUND));
        let (mut likely, mut others) = (Vec::new(), Vec::new());
        for idea in bounds {
            if likely.len() < MAX_BOUNDS && (samples.rule_out(&idea.claim) || idea.cost == 0) {
                likely.push(idea);
            } else if idea.cost <= 2 {
                others.push(idea);
            }
        }
        let mut within_bounds = samples.clone();
        for idea in claims {
            if samples.rule_out(&idea.claim) || idea.cost == 0 || idea.is_about_objects() {
                likely.push(idea);
            } else if idea.cost <= OBVIOUS
                || within_bounds.values(&idea.claim).any(|value| value == Ok(Value::Bool(false)))
            {
                others.push(idea);
            }
        }
        for idea in untried {
            match idea.cost <= OBVIOUS {
                true => likely.push(idea),
                false => others.push(Idea { cost: 2 * idea.cost, ..idea }),
            }
        }
        let suggestions = |mut ideas: Vec<Idea>| {
            ideas.sort_by_cached_key(|idea| idea.cost);
            ideas.iter().map(|idea| self.suggestion(idea)).collect()
        };
        Invariants { likely: suggestions(likely), others: suggestions(others) }
    }

    /// The ideas that hold on every run, and those that the runs could not judge. Cheapest first.
    fn survivors(&mut self, samples: &mut Samples<'_>) -> (Vec<Idea>, Vec<Idea>) {
        let (terms, context) = (self.terms, &self.terms.context);
        let existing: HashSet<Expr> =
            self.statement.expressions().into_iter().flat_map(Expr::conjuncts).collect();
        let mut ideas = std::mem::take(&mut self.ideas.all);
        ideas.sort_by_cached_key(|idea| idea.cost);
        let (mut seen, mut held, mut untried) = (HashSet::new(), Vec::new(), Vec::new());
        let mut work = 0;
        for mut idea in ideas {
            work += checking_work(&idea.claim);
            if work > MAX_WORK
                || seen.len() > MAX_TRIED
                || held.len() + untried.len() > MAX_SURVIVORS
            {
                break;
            }
            idea.claim = folded(&simplify(context, &idea.claim));
            let Idea { claim, cost, explanation } = &idea;
            if !seen.insert(claim.clone())
                || (*explanation != BOUND && existing.contains(claim))
                || !self.may_forget(claim)
                || !terms.is_closed(claim)
                || !is_well_typed(context, claim)
            {
                continue;
            }
            let first_doubt = samples.values(claim).find(|value| *value != Ok(Value::Bool(true)));
            match first_doubt {
                None if !samples.is_empty() => held.push(idea),
                None | Some(Err(Stuck::Unknown)) if *explanation != RELATION || *cost == 0 => {
                    untried.push(idea)
                }
                _ => {}
            }
        }
        (held, untried)
    }

    pub(super) fn suggestion(&self, Idea { claim, explanation, .. }: &Idea) -> Suggestion {
        let claim = &plain(&self.terms.context, claim);
        // Whatever is under a quantifier may need the other invariants to be well formed.
        let quantifies =
            claim.descendants().any(|part| matches!(part.kind(), ExprKind::Binding(_)));
        let guard = Expr::all(guards(&self.terms.context, claim)).map(|guard| guard.to_string());
        Suggestion {
            guard: guard.or(quantifies.then(|| "true".to_owned())),
            ..Suggestion::new(format!("invariant {claim}"), "invariants", *explanation)
        }
    }
}
