//! Turns ideas into suggestions: throws out those that are ill typed or seen to be false, and
//! puts those that are seen to be true first.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use laurel_core::propose::Suggestion;
use laurel_eval::{Samples, Stuck, Value};
use laurel_symbolic::make::{implies, not};
use laurel_symbolic::size::checking_work;
use laurel_symbolic::tidy::folded;
use laurel_symbolic::well_formed::{guards, is_well_typed};
use laurel_syntax::{Expr, ExprKind, Literal, Op, Scope};

use crate::generators::{Idea, Role};
use crate::terms::Terms;

// What trying a claim adds to its cost, if it is not simply seen to hold. The weights are fitted
// to mined tasks, as `docs/technique.md` describes.

/// It cannot be tried here. That says nothing against it: most hints in a large codebase are so.
const UNTRIED: u32 = 0;
/// Its negation holds, and has the same terms.
const NEGATED: u32 = 1;
/// It cannot be tried here, and is false for some values of its variables.
const CONTINGENT: u32 = 2;
/// It needs a condition to be well formed.
const GUARDED: u32 = 2;
/// It holds only in some case.
const CONDITIONAL: u32 = 4;
/// It is false in a state which may be impossible.
const DOUBTFUL: u32 = 5;

/// Each time that a generator has given this many suggestions, its others cost one more.
const CROWD: u32 = 4;

/// The suggestions end if this much [`checking_work`] does not bring the next one.
const MAX_WORK: usize = 1_000_000;

/// A cost, whether the idea has still to be tried, and its index.
type Queue = BinaryHeap<Reverse<(u32, bool, usize)>>;

/// Suggestions, cheapest first but kept varied. An idea is tried only when its turn comes.
pub(crate) struct Ranked<'p> {
    terms: Terms<'p>,
    samples: Samples<'p>,
    /// States in which the variables have any values, whatever was assumed on the way here.
    unconstrained: Option<Samples<'p>>,
    ideas: Vec<(&'static str, Idea)>,
    /// For each generator, its ideas and how many it has given.
    queues: Vec<(Queue, u32)>,
    seen: HashSet<Expr>,
    /// The conditions that split the states, with their value in each.
    cases: Option<Vec<(Expr, Vec<bool>)>>,
}

impl<'p> Ranked<'p> {
    pub(crate) fn new(
        terms: Terms<'p>,
        samples: Samples<'p>,
        ideas: Vec<(&'static str, Idea)>,
        stated: Vec<Expr>,
    ) -> Self {
        let mut indices = 0..;
        let queues = ideas.chunk_by(|one, next| one.0 == next.0).map(|own| {
            let numbered = own.iter().zip(indices.by_ref());
            (numbered.map(|((_, idea), index)| Reverse((idea.cost, true, index))).collect(), 0)
        });
        let (queues, seen) = (queues.collect(), stated.into_iter().collect());
        Self { terms, samples, unconstrained: None, ideas, queues, seen, cases: None }
    }

    fn is_new(&mut self, expr: &Expr) -> bool {
        let mirrored = match expr.kind() {
            ExprKind::Binary(Op::Eq, left, right) if left != right => {
                self.seen.contains(&Expr::binary(Op::Eq, right, left))
            }
            _ => false,
        };
        !mirrored && self.seen.insert(expr.clone())
    }

    /// The form of the idea that is worth suggesting, and what that adds to its cost.
    fn try_out(&mut self, idea: &Idea) -> Option<(Expr, u32)> {
        let claim = &idea.expr;
        if idea.role == Role::Reveal {
            return Some((claim.clone(), 0));
        }
        // A lemma's call is no term, though its arguments are.
        let is_closed = match idea.role {
            Role::LemmaCall => claim.children().into_iter().all(|part| self.terms.is_closed(part)),
            _ => self.terms.is_closed(claim),
        };
        if !is_closed || !is_well_typed(&self.terms.context, claim) {
            return None;
        } else if idea.role == Role::LemmaCall {
            let possible = self.guard(claim).is_none_or(|guard| {
                let values: Vec<_> = self.samples.values(&guard).collect();
                values.is_empty() || values.iter().any(|value| *value != Ok(Value::Bool(false)))
            });
            return (possible || !self.samples.is_certain()).then(|| (claim.clone(), 0));
        }
        // A guess is kept only if it is seen to be true.
        let unconfirmed = |extra| (idea.role != Role::Guess).then(|| (claim.clone(), extra));
        let (mut truths, mut is_tried) = (Vec::new(), !self.samples.is_empty());
        for value in self.samples.values(claim) {
            match value {
                Ok(Value::Bool(false)) if idea.role == Role::Guess => return None,
                Ok(Value::Bool(truth)) => truths.push(Some(truth)),
                Err(Stuck::IllFormed) => truths.push(None),
                _ => {
                    is_tried = false;
                    break;
                }
            }
        }
        if !is_tried {
            let is_contingent = idea.role == Role::Fact && self.can_be_false(claim);
            return unconfirmed(if is_contingent { CONTINGENT } else { UNTRIED });
        }
        let count = |wanted: Option<bool>| truths.iter().filter(|truth| **truth == wanted).count();
        let (held, failed, ill_formed) = (count(Some(true)), count(Some(false)), count(None));
        let certain = self.samples.is_certain();
        let (claim, extra) = match (held, failed) {
            (1.., 0) => (claim.clone(), 0),
            _ if !certain && idea.role == Role::Mention => return unconfirmed(UNTRIED),
            _ if !certain => return unconfirmed(DOUBTFUL),
            (0, 0) => return None,
            (0, _) if idea.role == Role::Mention => (not(claim), NEGATED),
            (0, _) => return None,
            _ => match self.case_for(claim, &truths) {
                Some(case) => (implies(&case, claim), CONDITIONAL),
                None if idea.role == Role::Mention => (claim.clone(), CONDITIONAL),
                None => return None,
            },
        };
        if ill_formed > 0
            && certain
            && let Some(guard) = self.guard(&claim)
        {
            return Some((implies(&guard, &claim), extra + GUARDED));
        }
        Some((claim, extra))
    }

    fn can_be_false(&mut self, claim: &Expr) -> bool {
        let anywhere = || Scope { context: self.terms.context.clone(), path: Vec::new() };
        let samples = self.unconstrained.get_or_insert_with(|| Samples::at(&anywhere()));
        let mut known = samples.values(claim).take_while(|value| *value != Err(Stuck::Unknown));
        known.any(|value| value == Ok(Value::Bool(false)))
    }

    /// A condition of the proof's own under which `claim` was never seen to be false.
    fn case_for(&mut self, claim: &Expr, truths: &[Option<bool>]) -> Option<Expr> {
        let cases = self.cases.get_or_insert_with(|| {
            let conditions = self
                .terms
                .iter()
                .filter(|term| term.ty.is("bool") && term.expr.height() <= 4)
                .take(40);
            let mut cases = Vec::new();
            for condition in conditions.flat_map(|term| [term.expr.clone(), not(&term.expr)]) {
                let values: Vec<bool> = self
                    .samples
                    .values(&condition)
                    .map(|value| value == Ok(Value::Bool(true)))
                    .collect();
                cases.push((condition, values));
            }
            cases
        });
        let covered = |values: &[bool]| {
            let within = || {
                values.iter().zip(truths).filter(|(applies, _)| **applies).map(|(_, truth)| *truth)
            };
            if within().any(|truth| truth == Some(false)) { 0 } else { within().flatten().count() }
        };
        let best = cases
            .iter()
            .filter(|(case, _)| case != claim)
            .min_by_key(|(_, values)| Reverse(covered(values)))?;
        (covered(&best.1) >= 3).then(|| best.0.clone())
    }

    fn guard(&self, expr: &Expr) -> Option<Expr> {
        Expr::all(guards(&self.terms.context, expr)).filter(|guard| self.terms.is_closed(guard))
    }

    /// A claim that holds whether or not `claim` does, and has its terms. Bounds alone show the
    /// solver nothing, so they are left out.
    fn mention(&self, claim: &Expr) -> Expr {
        let is_term = |part: &Expr| matches!(part.kind(), ExprKind::Call(..) | ExprKind::Index(..));
        let telling = claim.conjuncts().into_iter().filter(|part| part.descendants().any(is_term));
        let core = Expr::all(telling).unwrap_or_else(|| claim.clone());
        let either = Expr::binary(Op::Or, &core, &not(&core));
        with_settled_premises(
            &self.guard(&core).map_or(either.clone(), |guard| implies(&guard, &either)),
        )
    }

    fn suggestion(&self, generator: &'static str, idea: &Idea) -> Suggestion {
        let (expr, guard) = (&idea.expr, self.guard(&idea.expr));
        let (hint, fallbacks) = match idea.role {
            Role::Reveal => (format!("reveal {expr}();"), Vec::new()),
            Role::LemmaCall => (
                format!("{expr};"),
                guard.iter().map(|guard| format!("if {guard} {{ {expr}; }}")).collect(),
            ),
            _ => {
                let guarded = |claim: &Expr| {
                    guard.as_ref().map_or_else(|| claim.clone(), |guard| implies(guard, claim))
                };
                let mut others = Vec::new();
                if guard.is_some() {
                    others.push(guarded(expr));
                }
                if idea.role == Role::Mention {
                    others.push(not(expr));
                }
                others.push(self.mention(expr));
                (
                    format!("assert {expr};"),
                    others.iter().map(|claim| format!("assert {claim};")).collect(),
                )
            }
        };
        let guard = guard.as_ref().map(Expr::to_string);
        Suggestion { guard, fallbacks, ..Suggestion::new(hint, generator, idea.explanation) }
    }
}

impl Iterator for Ranked<'_> {
    type Item = Suggestion;

    fn next(&mut self) -> Option<Suggestion> {
        let mut work = 0;
        while work < MAX_WORK {
            let heads = self.queues.iter().enumerate().filter_map(|(own, (queue, given))| {
                let Reverse((cost, untried, index)) = *queue.peek()?;
                Some((cost + given / CROWD, untried, index, own))
            });
            let (.., own) = heads.min()?;
            let Reverse((cost, untried, index)) = self.queues[own].0.pop()?;
            let (generator, idea) = self.ideas[index].clone();
            if !untried {
                self.queues[own].1 += 1;
                return Some(self.suggestion(generator, &idea));
            }
            if self.is_new(&idea.expr) {
                work += checking_work(&idea.expr);
                match self.try_out(&idea) {
                    Some((expr, extra)) => {
                        self.ideas[index].1.expr = with_settled_premises(&expr);
                        self.queues[own].0.push(Reverse((cost + extra, false, index)));
                    }
                    // Another generator may have a better reason to believe it.
                    None if idea.role == Role::Guess => {
                        self.seen.remove(&idea.expr);
                    }
                    None => {}
                }
            }
        }
        self.queues.clear();
        None
    }
}

/// Nobody would write `0 <= 1 < |"menu"| ==> …`. The last part of the claim stays as it is, since a
/// hint often works by the very terms that it mentions.
fn with_settled_premises(claim: &Expr) -> Expr {
    let ExprKind::Binary(op @ (Op::Implies | Op::And), premise, rest) = claim.kind() else {
        return claim.clone();
    };
    let mentions = |part: &Expr| {
        matches!(part.kind(), ExprKind::Call(..) | ExprKind::Index(..) | ExprKind::Slice(..))
    };
    let premise =
        if premise.descendants().any(mentions) { premise.clone() } else { folded(premise) };
    match (premise.kind(), with_settled_premises(rest)) {
        (ExprKind::Literal(Literal::Bool(true)), rest) => rest,
        (_, rest) => Expr::binary(*op, &premise, &rest),
    }
}
