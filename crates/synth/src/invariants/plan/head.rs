//! One loop's part in a plan: its real states, and the claims that hold in them.

use std::collections::HashSet;

use laurel_core::propose::Site;
use laurel_eval::{Point, Stepper, Stuck};
use laurel_symbolic::assignments::assignments;
use laurel_symbolic::make::int;
use laurel_symbolic::plain::plain;
use laurel_symbolic::simplify::simplify;
use laurel_symbolic::tidy::folded;
use laurel_symbolic::triggers::has_triggers;
use laurel_symbolic::well_formed::is_well_typed;
use laurel_syntax::ast::{ClauseKind, LoopHead, StmtKind, clauses_of};
use laurel_syntax::{Expr, ExprKind, Op, Pattern, Step};

use super::bounds::Bounds;
use super::screen::Screen;
use super::vocabulary::Vocabulary;
use super::{equations, facets, regions, variants};
use crate::invariants::effects::Loop;
use crate::invariants::ideas::{BOUND, Idea, RELATION};

const MAX_STATES: usize = 400;
/// How many ideas are tried on the states, and how many are kept.
const MAX_SCREENED: usize = 12_000;
const MAX_POOL: usize = 900;
/// The solver draws next to nothing from the size of a set, though a run can.
const COUNTING: u32 = 15;

pub(super) struct Head<'a, 'p> {
    pub(super) found: Loop<'a, 'p>,
    pub(super) vocabulary: Vocabulary,
    pub(super) states: Vec<Point>,
    /// Some of those, among which rare cases have as large a share as common ones.
    pub(super) rare_states: Vec<Point>,
    /// What Dafny knows here as it is: the user's invariants, and the ranges of types and of `for`.
    pub(super) given: Vec<Expr>,
    pub(super) bounds: Bounds,
    /// What goes into the plan whether or not a run shows the need.
    pub(super) unconditional: Vec<Idea>,
    /// The claims to choose from, cheapest first.
    pub(super) pool: Vec<Idea>,
    /// What has been given up, here or because Dafny could not prove it.
    refused: Vec<Expr>,
}

impl<'a, 'p> Head<'a, 'p> {
    /// Each stage may take the work that `stepper` has left, so that a dear one starves no other.
    pub(super) fn new(
        stepper: &mut Stepper<'_>,
        mut found: Loop<'a, 'p>,
        site: &Site<'p>,
        mut states: Vec<Point>,
        refused: Vec<Expr>,
    ) -> Self {
        for last in (1..states.len()).rev() {
            states.swap(last, stepper.below(last + 1));
        }
        states.truncate(MAX_STATES);
        let work = stepper.work_left();
        let goals = found.goals(site);
        found.imagine(&goals);
        let forgotten = forgotten_arrays(&found);
        found.written.extend(forgotten);

        let vocabulary = Vocabulary::new(&found, &goals);
        let mut screen = Screen::new(stepper, &states, &vocabulary.cases);
        let given = given(&found);
        let mut bounds = Bounds::new(stepper, &found, &vocabulary, &mut states, &given);
        bounds.retain(|claim| !refused.contains(&plain(&found.terms.context, claim)));
        let facets = facets::all(&found, &vocabulary, &goals);
        let mut held = regions::claims(stepper, &mut screen, &found, &vocabulary, &facets);
        stepper.allow(work);
        equations::offer(stepper, &mut found, &mut states);
        variants::offer(&mut found, &vocabulary, &goals);

        let mut ideas = std::mem::take(&mut found.ideas.all);
        for idea in ideas.iter_mut().filter(|idea| counts_members(&found, idea)) {
            idea.cost += COUNTING;
        }
        ideas.sort_by_cached_key(|idea| idea.cost);
        let (mut seen, mut unconditional) = (HashSet::new(), Vec::new());
        let mut kept = 0;
        for idea in
            ideas.into_iter().filter(|idea| seen.insert(idea.claim.clone())).take(MAX_SCREENED)
        {
            if kept > MAX_POOL || stepper.is_exhausted() {
                break;
            } else if idea.is_about_objects() {
                unconditional.push(idea);
            } else if found.may_forget(&idea.claim) {
                let survivors = screen.survivors(stepper, idea);
                kept += survivors.len();
                held.extend(survivors);
            }
        }
        held.sort_by_cached_key(|idea| idea.cost);
        held.truncate(MAX_POOL);
        let mut head = Self {
            found,
            vocabulary,
            states,
            rare_states: screen.points,
            given,
            bounds,
            unconditional: Vec::new(),
            pool: held,
            refused,
        };
        stepper.allow(work);
        head.unconditional =
            unconditional.into_iter().filter_map(|idea| head.admitted(stepper, idea)).collect();
        head
    }

    pub(super) fn refuse(&mut self, claim: Expr) {
        self.refused.push(claim);
    }

    /// The idea as it would be written, if it can be, and if no real state refutes it.
    pub(super) fn admitted(&mut self, stepper: &mut Stepper<'_>, idea: Idea) -> Option<Idea> {
        let (terms, context) = (self.found.terms, &self.found.terms.context);
        let claim = plain(context, &folded(&simplify(context, &idea.claim)));
        let is_fit = terms.is_closed(&claim)
            && is_well_typed(context, &claim)
            && has_triggers(&claim)
            && !self.refused.contains(&claim)
            && !self.given.contains(&claim);
        let may_hold = |point: &mut Point| {
            matches!(stepper.truth(point, &claim), Ok(true) | Err(Stuck::Unknown))
        };
        (is_fit && self.states.iter_mut().all(may_hold)).then_some(Idea { claim, ..idea })
    }
}

/// Whether an idea that is no goal speaks of the size of a set.
fn counts_members(found: &Loop<'_, '_>, idea: &Idea) -> bool {
    let is_count = |part: &Expr| matches!(part.kind(), ExprKind::Size(whole) if found.terms.context.type_of(whole).is("set"));
    [RELATION, BOUND].contains(&idea.explanation) && idea.claim.descendants().any(is_count)
}

fn given(found: &Loop<'_, '_>) -> Vec<Expr> {
    let StmtKind::Loop { head, clauses, .. } = &found.statement.kind else { return Vec::new() };
    let context = &found.terms.context;
    let mut given = Vec::new();
    if let LoopHead::For { variable, from, to, upwards } = head {
        let (low, high) = if *upwards { (from, to) } else { (to, from) };
        let counter = Expr::name(&variable.name);
        given.extend([Expr::binary(Op::Le, low, &counter), Expr::binary(Op::Le, &counter, high)]);
    }
    if let Some(callable) = context.program[context.owner].callable() {
        let locals = found.before.iter().flat_map(|step| match step {
            Step::Passed(statement) => match &statement.kind {
                StmtKind::Var { patterns, .. } => patterns.as_slice(),
                _ => &[],
            },
            _ => &[],
        });
        let declared = callable.results.iter().chain(locals.flat_map(Pattern::variables));
        let naturals = declared.filter(|variable| variable.ty.is("nat"));
        let naturals = naturals.map(|variable| Expr::name(&variable.name));
        let changed = naturals.filter(|name| found.varies(name));
        given.extend(changed.map(|name| Expr::binary(Op::Le, &int(0), &name)));
    }
    given.extend(clauses_of(clauses, ClauseKind::Invariant).flat_map(Expr::conjuncts));
    given
}

/// A loop that writes to one array makes Dafny forget all those that it would be allowed to write to.
fn forgotten_arrays(found: &Loop<'_, '_>) -> Vec<Expr> {
    let context = &found.terms.context;
    let (StmtKind::Loop { clauses, .. }, Some(callable), true) =
        (&found.statement.kind, context.program[context.owner].callable(), found.writes_heap)
    else {
        return Vec::new();
    };
    let mut allowed: Vec<Expr> = clauses_of(clauses, ClauseKind::Modifies).cloned().collect();
    if allowed.is_empty() {
        allowed.extend(clauses_of(&callable.clauses, ClauseKind::Modifies).cloned());
        let made = found.before.iter().flat_map(|step| match step {
            Step::Passed(statement) => assignments(statement),
            _ => Vec::new(),
        });
        let made = made.filter(|(_, value)| matches!(value.kind(), ExprKind::As(..)));
        allowed.extend(made.map(|(target, _)| target));
    }
    allowed.retain(|array| context.type_of(array).is("array") && !found.written.contains(array));
    allowed
}
