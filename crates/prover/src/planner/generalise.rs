//! Makes a lemma of a stuck goal. An induction goes through more easily for a more general claim, so
//! the goal loses whatever detail the tests can do without.

use std::rc::Rc;

use laurel_core::proof::Step;

use super::Planner;
use super::goal::Goal;
use super::statement::Statement;
use crate::logic::{Head, Normaliser, Term, Tested, Theory, is_known, replace_row};

/// The occurrences of a variable are told apart only if there are no more than this.
const MAX_OCCURRENCES: usize = 6;
/// A larger conjecture is hardly ever the missing lemma, and nobody would want to read it.
const LARGEST_LEMMA: usize = 36;

/// A claim of which the goal is an instance.
#[derive(Clone)]
struct Conjecture {
    premises: Vec<Term>,
    claim: Term,
    /// Each new variable with the term that it stands for, the latest last.
    origins: Vec<(Term, Term)>,
}

impl Planner<'_> {
    pub(super) fn use_general_lemma(&mut self, goal: &Goal, lemmas: usize) -> Option<Vec<Step>> {
        let theory = Rc::clone(&self.theory);
        for conjecture in conjectures(&theory, goal) {
            let Some((statement, arguments)) = conjecture.stated(&theory) else { continue };
            if let Some(index) = self.establish(&statement, lemmas) {
                // The instance may group a concatenation in another way than the goal does.
                let mut normaliser = Normaliser::new(&theory, &goal.facts);
                normaliser
                    .normal(&statement.conclusion.substitute(&statement.variables, &arguments));
                let call = self.library.step(&theory, index, goal, &arguments);
                return Some([vec![call], goal.assertions(&theory, &normaliser.notes)].concat());
            }
        }
        None
    }

    /// A fact such as `Same(x, y)` may hold only of equal values. With a lemma that says so, the goal
    /// has one variable fewer.
    pub(super) fn identify_variables(&mut self, goal: &Goal, lemmas: usize) -> Option<Vec<Step>> {
        let theory = Rc::clone(&self.theory);
        for fact in goal.facts.all().iter().filter(|fact| fact.is_call()) {
            let [one, other] = fact.arguments() else { continue };
            let claim = Term::binary(Head::Equal, one, other);
            let conjecture = Conjecture {
                premises: vec![fact.clone()],
                claim: claim.clone(),
                origins: Vec::new(),
            };
            if one.is_variable()
                && other.is_variable()
                && one != other
                && let Some((statement, arguments)) = conjecture.stated(&theory)
                && let Some(index) = self.establish(&statement, lemmas)
            {
                let call = self.library.step(&theory, index, goal, &arguments);
                return Some(
                    [vec![call], self.prove(goal.clone(), vec![claim], lemmas + 1)?].concat(),
                );
            }
        }
        None
    }

    /// Where a fact is about `x` and the claim only about `f(x)`, the lemma needs that fact of `f(x)`.
    pub(super) fn carry_premises_over(&mut self, goal: &Goal, lemmas: usize) -> Option<Vec<Step>> {
        let theory = Rc::clone(&self.theory);
        let wraps = |call: &Term| {
            call.is_call()
                && matches!(call.arguments(), [only] if only.is_variable() && theory.type_of(only) == theory.type_of(call))
        };
        let calls = Term::distinct([&goal.claim], wraps);
        let variables: Vec<Term> = calls.iter().map(|call| call[0].clone()).collect();
        let mut carried: Vec<Term> =
            goal.facts.all().iter().map(|fact| fact.substitute(&variables, &calls)).collect();
        carried.retain(|fact| {
            !goal.facts.all().contains(fact) && theory.test(goal.facts.all(), fact) == Tested::Holds
        });
        if carried.is_empty() {
            return None;
        }
        let mut with_facts = goal.clone();
        with_facts.assume(&theory, carried.clone());
        let last = self.use_general_lemma(&with_facts, lemmas)?;
        let premises =
            Goal { claim: Term::all(carried), has_hypothesis: false, splits: 1, ..goal.clone() };
        Some([self.prove(premises, Vec::new(), lemmas + 1)?, last].concat())
    }
}

/// The most general first.
fn conjectures(theory: &Theory<'_>, goal: &Goal) -> Vec<Conjecture> {
    let plain = Conjecture {
        premises: goal.facts.all().to_vec(),
        claim: goal.claim.clone(),
        origins: Vec::new(),
    };
    let mut starts = Vec::new();
    if theory.test(&plain.premises, &plain.claim) == Tested::Vacuous {
        // The case cannot arise, and the lemma has to say why.
        for (index, fact) in plain.premises.iter().enumerate() {
            let mut premises = plain.premises.clone();
            premises.remove(index);
            starts.push(
                Conjecture { premises, claim: fact.denied(), origins: Vec::new() }
                    .with_fewer_premises(theory),
            );
        }
        starts.retain(|start| start.holds(theory));
        starts.sort_by_cached_key(|start| (start.premises.len(), start.claim.size()));
        starts.truncate(2);
    } else {
        starts.extend(plain.without_context(theory));
        starts.push(plain);
    }
    let mut found = Vec::new();
    for start in &starts {
        let general =
            start.clone().abstracted(theory).with_fewer_premises(theory).abstracted(theory);
        found.push(general.with_variables_apart(theory));
    }
    found
}

impl Conjecture {
    fn holds(&self, theory: &Theory<'_>) -> bool {
        theory.test(&self.premises, &self.claim) == Tested::Holds
    }

    fn terms(&self) -> impl Iterator<Item = &Term> {
        [&self.claim].into_iter().chain(&self.premises)
    }

    /// From `f(a, c) == f(b, c)` to `a == b`, for as long as that holds.
    fn without_context(&self, theory: &Theory<'_>) -> Option<Self> {
        let [left, right] = self.claim.arguments() else { return None };
        if self.claim.head() != Head::Equal
            || left.head() != right.head()
            || left.arguments().len() != right.arguments().len()
        {
            return None;
        }
        let pairs = left.arguments().iter().zip(right.arguments());
        let [(a, b)] = pairs.filter(|(a, b)| a != b).collect::<Vec<_>>().try_into().ok()?;
        let inner = Self { claim: Term::binary(Head::Equal, a, b), ..self.clone() };
        inner.holds(theory).then(|| inner.without_context(theory).unwrap_or(inner))
    }

    /// With variables for terms: first for those that occur most often, and of those the largest.
    fn abstracted(mut self, theory: &Theory<'_>) -> Self {
        let occurrences = |term: &Term| {
            self.terms().flat_map(Term::subterms).filter(|part| *part == term).count()
        };
        let is_candidate = |part: &Term| {
            !part.is_variable()
                && *part != self.claim
                && !matches!(
                    part.head(),
                    Head::Bool(_) | Head::Not | Head::If | Head::Equal | Head::AtMost
                )
        };
        let mut candidates = Term::distinct([&self.claim], is_candidate);
        candidates.sort_by_cached_key(|term| {
            (usize::from(occurrences(term) == 1), usize::MAX - term.size())
        });
        for term in candidates {
            let ty = theory.type_in(&term, &self.claim);
            if !self.claim.contains(&term) || !is_known(&ty) || ty.is("bool") {
                continue;
            }
            let variable = theory.fresh("", ty);
            let replace = |whole: &Term| replace_row(whole, &term, &variable);
            let mut general = Self {
                premises: self.premises.iter().map(replace).collect(),
                claim: replace(&self.claim),
                origins: self.origins.clone(),
            };
            general.origins.push((variable, term));
            if general.holds(theory) {
                self = general;
            }
        }
        self
    }

    fn with_fewer_premises(mut self, theory: &Theory<'_>) -> Self {
        let bare = Self { premises: Vec::new(), ..self.clone() };
        if bare.holds(theory) {
            return bare;
        }
        self.premises.sort();
        for index in (0..self.premises.len()).rev() {
            let mut fewer = self.clone();
            fewer.premises.remove(index);
            if theory.test(&fewer.premises, &fewer.claim) != Tested::Fails {
                self = fewer;
            }
        }
        self
    }

    /// From `x + S(x) == S(x + x)` to `x + S(y) == S(x + y)`.
    fn with_variables_apart(mut self, theory: &Theory<'_>) -> Self {
        for variable in Term::distinct([&self.claim], Term::is_variable) {
            let count = self.claim.subterms().filter(|part| **part == variable).count();
            if !(2..=MAX_OCCURRENCES).contains(&count) {
                continue;
            }
            let other = theory.fresh("", theory.type_of(&variable));
            // Each bit says whether one occurrence is renamed. The first never is.
            for choice in 1..1usize << (count - 1) {
                let claim = renamed(&self.claim, &variable, &other, &mut (choice << 1));
                let mut apart = Self { claim, ..self.clone() };
                apart.origins.push((other.clone(), variable.clone()));
                if apart.holds(theory) {
                    self = apart;
                    break;
                }
            }
        }
        self
    }

    /// The lemma, and the arguments at which it is the goal.
    fn stated(&self, theory: &Theory<'_>) -> Option<(Rc<Statement>, Vec<Term>)> {
        let size: usize = self.terms().map(Term::size).sum();
        if size > LARGEST_LEMMA
            || !self.terms().any(|term| term.has(Term::is_call))
            || !self.holds(theory)
        {
            return None;
        }
        let variables = Term::distinct(self.terms(), Term::is_variable);
        let origin = |variable: &Term| {
            self.origins
                .iter()
                .rev()
                .fold(variable.clone(), |term, (new, old)| term.replace(new, old))
        };
        let arguments = variables.iter().map(origin).collect();
        let own =
            variables.iter().map(|variable| theory.fresh("", theory.type_of(variable))).collect();
        let statement = Statement {
            variables,
            premises: self.premises.clone(),
            conclusion: self.claim.clone(),
        };
        Some((Rc::new(statement.with_variables(own)), arguments))
    }
}

fn renamed(term: &Term, old: &Term, new: &Term, choice: &mut usize) -> Term {
    if term != old {
        return term.map(|inner| renamed(inner, old, new, choice));
    }
    let is_chosen = *choice & 1 == 1;
    *choice >>= 1;
    if is_chosen { new } else { old }.clone()
}
