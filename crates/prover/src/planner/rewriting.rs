//! A best-first search for a few instances of lemmas that together close a goal.

use std::rc::Rc;

use laurel_core::proof::Step;
use rustc_hash::FxHashSet;

use super::Planner;
use super::goal::{Goal, normal_conjuncts};
use super::induction::Descent;
use super::statement::Statement;
use crate::logic::{Head, Normaliser, Note, Polynomial, Term, Tested, Theory};

/// How many instances one goal may use, and how many of them may be conjectures.
const MAX_USES: usize = 6;
const MAX_CONJECTURES: usize = 3;
/// With no more than this of [`Rewritten::debt`], a better way to close the goal is not looked for.
const SMALL_DEBT: usize = 5;
/// By how many nodes a claim may grow on the way.
const MAX_GROWTH: usize = 16;
/// So many goals that the hypothesis has rewritten are handed on, to have lemmas made of them.
const MAX_HANDED_ON: usize = 3;
/// How many times the search is made again, without a conjecture that could not be proved.
const MAX_RETRIES: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sources {
    Known,
    /// Also equations that hold in tests, and that have not yet failed with so many lemmas.
    Conjectures(usize),
}

/// A goal, with the instances that have led to it.
#[derive(Clone)]
pub(super) struct Rewritten {
    pub(super) goal: Goal,
    uses: Vec<Use>,
}

#[derive(Clone)]
struct Use {
    source: Source,
    arguments: Vec<Term>,
    notes: Vec<Note>,
    /// Whether what follows proves its precondition, so that its own step has to come after that.
    is_last: bool,
}

/// The steps of a rewriting, which go around those for the goal that it leaves.
#[derive(Default)]
pub(super) struct Around {
    before: Vec<Step>,
    after: Vec<Step>,
}

impl Around {
    pub(super) fn with(self, middle: Vec<Step>) -> Vec<Step> {
        [self.before, middle, self.after].concat()
    }
}

#[derive(Clone)]
enum Source {
    /// An equation among the goal's own facts, which needs no step.
    Fact,
    Hypothesis(Descent),
    /// An index into the library.
    Lemma(usize),
    Conjecture(Rc<Statement>),
}

impl Rewritten {
    pub(super) fn start(goal: &Goal) -> Self {
        Self { goal: goal.clone(), uses: Vec::new() }
    }

    pub(super) fn is_start(&self) -> bool {
        self.uses.is_empty()
    }

    fn count(&self, is_counted: impl Fn(&Source) -> bool) -> usize {
        self.uses.iter().filter(|used| is_counted(&used.source)).count()
    }

    fn conjectures(&self) -> usize {
        self.count(|source| matches!(source, Source::Conjecture(_)))
    }

    /// How hard its conjectures are likely to be. That grows fast with the functions in one.
    fn debt(&self) -> usize {
        let mut counted: Vec<&Rc<Statement>> = Vec::new();
        let mut debt = 0;
        for used in &self.uses {
            if let Source::Conjecture(statement) = &used.source
                && !counted.iter().any(|other| Rc::ptr_eq(other, statement))
            {
                let calls = statement.conclusion.subterms().filter(|part| part.is_call());
                debt += calls.map(Term::head).collect::<FxHashSet<_>>().len().pow(2);
                counted.push(statement);
            }
        }
        debt
    }

    /// A small claim is near to being closed, and a conjecture has still to be paid for.
    fn cost(&self) -> usize {
        let hypotheses = self.count(|source| matches!(source, Source::Hypothesis(_)));
        self.goal.claim.size()
            + 2 * self.uses.len()
            + self.conjectures()
            + self.debt() / 2
            + if hypotheses == 0 { 6 } else { 0 }
    }

    fn then(&self, theory: &Theory<'_>, used: &Use, claim: Term, facts: Vec<Term>) -> Self {
        let mut next = self.clone();
        next.goal.claim = claim;
        let notes = next.goal.assume(theory, facts);
        next.uses.push(Use { notes: [&used.notes[..], &notes].concat(), ..used.clone() });
        next
    }
}

impl Planner<'_> {
    /// Closes the goal, or else gives the smallest goals that the induction hypothesis leads to.
    pub(super) fn rewrite(
        &mut self,
        goal: &Goal,
        sources: Sources,
    ) -> Result<Rewritten, Vec<Rewritten>> {
        let mut open = vec![Rewritten::start(goal)];
        let mut seen = FxHashSet::from_iter([(goal.claim.clone(), goal.facts.all().to_vec())]);
        let (mut handed_on, mut closed) = (Vec::new(), Vec::new());
        for _ in 0..if sources == Sources::Known { 14 } else { 30 } {
            let Some(best) = (0..open.len()).min_by_key(|&index| open[index].cost()) else { break };
            if self.is_out_of_work() {
                break;
            }
            let node = open.remove(best);
            for next in self.successors(&node, sources) {
                let is_closed = next.goal.claim.as_bool() == Some(true);
                let is_new = seen.insert((next.goal.claim.clone(), next.goal.facts.all().to_vec()));
                if !(is_new || is_closed) || next.goal.claim.size() > goal.claim.size() + MAX_GROWTH
                {
                    continue;
                } else if next.goal.is_evident(&self.theory) {
                    if next.debt() <= SMALL_DEBT {
                        return Ok(next);
                    }
                    closed.push(next);
                    continue;
                }
                if next.count(|source| matches!(source, Source::Hypothesis(_))) == next.uses.len() {
                    handed_on.push(next.clone());
                }
                if next.uses.len() < MAX_USES {
                    open.push(next);
                }
            }
        }
        // The hypothesis for each part of a tree is better than that for one.
        handed_on.sort_by_cached_key(|node| {
            (node.goal.claim.size() + 2 * unmatched(&node.goal.claim), node.uses.len())
        });
        handed_on.truncate(MAX_HANDED_ON);
        closed.into_iter().min_by_key(Rewritten::debt).ok_or(handed_on)
    }

    pub(super) fn rewrite_with_conjectures(
        &mut self,
        goal: &Goal,
        lemmas: usize,
    ) -> Option<Vec<Step>> {
        for _ in 0..MAX_RETRIES {
            let closed = self.rewrite(goal, Sources::Conjectures(lemmas)).ok()?;
            if let Some(steps) = self.attempt(|planner| planner.steps_to(goal, &closed, lemmas)) {
                return Some(steps.with(Vec::new()));
            }
        }
        None
    }

    /// The steps from `goal` to what it was rewritten to. The conjectures on the way are proved now.
    pub(super) fn steps_to(
        &mut self,
        goal: &Goal,
        rewritten: &Rewritten,
        lemmas: usize,
    ) -> Option<Around> {
        let (theory, mut goal, mut around) =
            (Rc::clone(&self.theory), goal.clone(), Around::default());
        for Use { source, arguments, notes, is_last } in &rewritten.uses {
            let steps = if *is_last { &mut around.after } else { &mut around.before };
            match source {
                Source::Fact => {}
                Source::Hypothesis(descent) => {
                    let induction = self.inductions.last_mut()?;
                    induction.record(descent)?;
                    steps.push(induction.step(&theory, &goal, arguments));
                }
                Source::Lemma(index) => {
                    steps.push(self.library.step(&theory, *index, &goal, arguments))
                }
                Source::Conjecture(statement) => {
                    let index = self.establish(statement, lemmas)?;
                    steps.push(self.library.step(&theory, index, &goal, arguments));
                }
            }
            goal.unwritten.extend(notes.iter().cloned());
            let notes = goal.take_new_notes();
            around.before.extend(goal.assertions(&theory, &notes));
        }
        Some(around)
    }

    fn successors(&mut self, node: &Rewritten, sources: Sources) -> Vec<Rewritten> {
        let (theory, goal) = (Rc::clone(&self.theory), &node.goal);
        let mut instances: Vec<(Source, Rc<Statement>, Vec<Term>)> = Vec::new();
        if let Some(induction) =
            self.inductions.last().filter(|_| goal.has_hypothesis && goal.splits > 0)
        {
            for arguments in induction.instances(&theory, goal) {
                let is_used = |used: &Use| {
                    matches!(used.source, Source::Hypothesis(_)) && used.arguments == arguments
                };
                if !node.uses.iter().any(is_used)
                    && let Some(descent) = induction.descent(&theory, goal, &arguments)
                {
                    instances.push((
                        Source::Hypothesis(descent),
                        Rc::clone(&induction.statement),
                        arguments,
                    ));
                }
            }
        }
        for (index, statement, arguments) in self.library.instances(&theory, goal) {
            instances.push((Source::Lemma(index), statement, arguments));
        }
        if let Sources::Conjectures(lemmas) = sources
            && node.conjectures() < MAX_CONJECTURES
        {
            for (statement, arguments) in self.explorer.conjectures(&theory, &goal.claim) {
                if self.is_worth_proving(&statement, lemmas) {
                    instances.push((
                        Source::Conjecture(Rc::clone(&statement)),
                        statement,
                        arguments,
                    ));
                }
            }
        }

        let mut found = Vec::new();
        for (source, statement, arguments) in instances {
            apply(&theory, node, source, &statement, arguments, &mut found);
        }
        let used =
            Use { source: Source::Fact, arguments: Vec::new(), notes: Vec::new(), is_last: false };
        for fact in goal.facts.all().iter().filter(|fact| fact.head() == Head::Equal) {
            for claim in rewritings(fact, &goal.claim, false) {
                found.push(node.then(&theory, &used, claim, Vec::new()));
            }
        }
        found
    }
}

/// Adds to `found` what an instance of a lemma makes of a goal.
fn apply(
    theory: &Theory<'_>,
    node: &Rewritten,
    source: Source,
    statement: &Statement,
    arguments: Vec<Term>,
    found: &mut Vec<Rewritten>,
) {
    let goal = &node.goal;
    let mut normaliser = Normaliser::new(theory, &goal.facts);
    let mut conditions =
        normal_conjuncts(&mut normaliser, &Term::all(statement.conditions(theory, &arguments)));
    conditions.retain(|condition| {
        condition.as_bool().is_some() || !theory.follows(goal.facts.all(), condition)
    });
    let conclusions = normal_conjuncts(
        &mut normaliser,
        &statement.conclusion.substitute(&statement.variables, &arguments),
    );
    let is_hypothesis = matches!(source, Source::Hypothesis(_));
    let used = Use { source, arguments, notes: normaliser.notes, is_last: false };

    if !conditions.is_empty() {
        // The lemma's precondition becomes the claim. Its steps then have to come before the call.
        let conditions = Term::all(conditions);
        if node.is_start()
            && conclusions.contains(&goal.claim)
            && theory.test(goal.facts.all(), &conditions) != Tested::Fails
        {
            found.push(node.then(theory, &Use { is_last: true, ..used }, conditions, Vec::new()));
        }
        return;
    }
    let (equations, others): (Vec<Term>, Vec<Term>) = conclusions.into_iter().partition(is_rule);
    let others: Vec<Term> =
        others.into_iter().filter(|other| other.first_condition().is_none()).collect();
    for equation in &equations {
        for claim in rewritings(equation, &goal.claim, is_hypothesis) {
            found.push(node.then(theory, &used, claim, others.clone()));
        }
    }
    let bears_on_facts = |equation: &&Term| {
        equation
            .arguments()
            .iter()
            .any(|side| side.is_call() && goal.facts.all().iter().any(|fact| fact.contains(side)))
    };
    if !others.is_empty() {
        found.push(node.then(theory, &used, goal.claim.clone(), others));
    }
    for equation in equations.iter().filter(bears_on_facts) {
        let mut more = vec![equation.clone()];
        for fact in goal.facts.all() {
            more.extend(rewritings(equation, fact, false).into_iter().take(1));
        }
        found.push(node.then(theory, &used, goal.claim.clone(), more));
    }
}

/// Whether a fact is of use for rewriting. One such as `f(n) % 2 == 0` is for arithmetic instead.
fn is_rule(fact: &Term) -> bool {
    let hides_call = |side: &Term| matches!(side.head(), Head::Other(_)) && side.has(Term::is_call);
    fact.head() == Head::Equal
        && !(fact.arguments().iter().any(hides_call)
            && fact.arguments().iter().any(Term::is_arithmetic))
}

/// `claim` with one side of `equation` in place of the other, in each of the ways worth trying.
fn rewritings(equation: &Term, claim: &Term, may_replace_variable: bool) -> Vec<Term> {
    let (left, right) = (&equation[0], &equation[1]);
    let mut rules = vec![(left.clone(), right.clone()), (right.clone(), left.clone())];
    if left.is_arithmetic() || right.is_arithmetic() {
        let difference = Polynomial::difference(left, right);
        let unknowns = Term::distinct([equation], |part| part.has(Term::is_call)).into_iter();
        rules = unknowns
            .filter_map(|unknown| Some((unknown.clone(), difference.solve(&unknown)?)))
            .collect();
    }
    let mut found = Vec::new();
    for (old, new) in rules {
        let is_replaceable =
            old.has(Term::is_call) || (may_replace_variable && old.has(Term::is_variable));
        if !is_replaceable || !claim.contains(&old) {
            continue;
        }
        if claim.head() == Head::Equal && claim.arguments().iter().all(|side| side.contains(&old)) {
            found.push(Term::new(Head::Equal, [claim[0].replace(&old, &new), claim[1].clone()]));
            found.push(Term::new(Head::Equal, [claim[0].clone(), claim[1].replace(&old, &new)]));
        }
        if !old.is_variable() || !claim.arguments().iter().all(|side| side.contains(&old)) {
            found.push(claim.replace(&old, &new));
        }
    }
    found
}

/// How many calls stand on only one side of an equation. Those on both can be generalised away.
fn unmatched(claim: &Term) -> usize {
    if claim.head() != Head::Equal {
        return 0;
    }
    let calls = Term::distinct([claim], Term::is_call);
    calls.iter().filter(|call| claim[0].contains(call) != claim[1].contains(call)).count()
}
