//! Two questions that tests answer well enough: is a claim true, and can the solver see that
//! without knowing what the functions in it do?

use laurel_eval::Stuck;

use super::{Head, Polynomial, Range, Term, Theory, ValueId};

/// With fewer tests than this that meet the premises, nothing is concluded.
const LEAST_SUPPORT: usize = 12;
/// So many bounds at once are still met by chance, unless they contradict one another.
const MAX_BOUNDS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tested {
    Holds,
    /// It is false or ill formed in some test.
    Fails,
    /// The premises are false in every test.
    Vacuous,
    Unknown,
}

impl Theory<'_> {
    pub(crate) fn test(&self, premises: &[Term], claim: &Term) -> Tested {
        self.test_in(Range::Small, premises, claim, [100, 900])
    }

    /// Stops once `enough` tests have met the premises, or after `most` tests.
    fn test_in(
        &self,
        range: Range,
        premises: &[Term],
        claim: &Term,
        [enough, most]: [usize; 2],
    ) -> Tested {
        let (mut support, mut unknown) = (0, 0);
        for test in 0..most {
            let mut values = premises.iter().map(|premise| self.value(premise, test, range));
            let outcome = match values.find(|value| *value != Ok(ValueId::TRUE)) {
                Some(Ok(_)) => continue,
                Some(stuck) => stuck,
                None => self.value(claim, test, range),
            };
            match outcome {
                Ok(ValueId::TRUE) => support += 1,
                Err(Stuck::Unknown) => unknown += 1,
                Ok(_) | Err(_) => return Tested::Fails,
            }
            if support >= enough || unknown >= enough {
                break;
            }
        }
        match (support, unknown) {
            (LEAST_SUPPORT.., _) => Tested::Holds,
            (0, 0) => Tested::Vacuous,
            _ => Tested::Unknown,
        }
    }

    /// Whether `claim` follows from `facts` by the solver's own theories, with each call taken as
    /// an unknown value.
    pub(crate) fn follows(&self, facts: &[Term], claim: &Term) -> bool {
        let mut terms = related(facts, claim);
        if self.is_comparison(claim) {
            let comparisons = terms.iter().filter(|fact| self.is_comparison(fact));
            if self.refutes([&claim.denied()].into_iter().chain(comparisons)) {
                return true;
            } else if terms.iter().chain([claim]).all(is_linear) {
                return false;
            }
        }
        // Two random values are hardly ever equal, so an equation is refuted by supposing it.
        match claim.head() {
            Head::Not if claim[0].head() == Head::Equal => {
                terms.extend([claim[0].clone(), Term::bool(false)])
            }
            _ => terms.push(claim.clone()),
        }
        let mut unknowns = Vec::new();
        for term in &terms {
            outermost_calls(term, &mut unknowns);
        }
        let variables: Vec<Term> =
            unknowns.iter().map(|call| self.fresh("", self.type_of(call))).collect();
        for term in &mut terms {
            *term = term.substitute(&unknowns, &variables);
        }
        // Chance would hardly ever meet an equation, so each is solved for a variable.
        for index in 0..terms.len() - 1 {
            let Some((variable, value)) = solved(&terms[index]) else { continue };
            for term in &mut terms {
                *term = term.replace(&variable, &value);
            }
            if self.type_of(&variable).is("nat") {
                terms[index] = Term::binary(Head::AtMost, &Term::int(0), &value);
            }
        }
        let (claim, premises) = terms.split_last().expect("the claim is among them");
        // An equation between products is met mostly by zeros, and then anything seems to follow.

        let mut premises = premises.to_vec();
        premises.retain(|fact| fact.head() != Head::Equal || !fact.has(is_product));
        match self.test_in(Range::Wide, &premises, claim, [60, 500]) {
            Tested::Holds => true,
            // Only bounds are met often enough for their never being met to mean a contradiction.
            Tested::Vacuous => {
                premises.retain(|fact| {
                    (fact.head() != Head::Equal || !fact.has(Term::is_variable))
                        && !fact.has(is_product)
                });
                premises.len() <= MAX_BOUNDS
                    && self.test_in(Range::Wide, &premises, claim, [1, 1500]) == Tested::Vacuous
            }
            Tested::Fails | Tested::Unknown => false,
        }
    }
}

/// The facts that share an unknown with the claim, or with another such fact. Any other would only
/// make it rarer for a test to meet them all.
fn related(facts: &[Term], claim: &Term) -> Vec<Term> {
    let unknowns = |term: &Term| {
        let mut calls = Vec::new();
        outermost_calls(term, &mut calls);
        let rest = term.substitute(&calls, &vec![Term::bool(true); calls.len()]);
        [calls, Term::distinct([&rest], Term::is_variable)].concat()
    };
    let mut reached = unknowns(claim);
    let mut is_related = vec![claim.as_bool().is_some(); facts.len()];
    for _ in 0..2 {
        for (fact, is_related) in facts.iter().zip(&mut is_related) {
            let own = unknowns(fact);
            if !*is_related && own.iter().any(|unknown| reached.contains(unknown)) {
                *is_related = true;
                reached.extend(own);
            }
        }
    }
    facts
        .iter()
        .zip(is_related)
        .filter(|(_, is_related)| *is_related)
        .map(|(fact, _)| fact.clone())
        .collect()
}

fn is_product(term: &Term) -> bool {
    term.head() == Head::Multiply
        && term.arguments().iter().filter(|factor| !factor.is_arithmetic()).count() > 1
}

/// Whether, outside its calls, it has nothing but what linear arithmetic decides.
fn is_linear(term: &Term) -> bool {
    term.is_call()
        || (!is_product(term)
            && !matches!(term.head(), Head::Other(_) | Head::If)
            && term.arguments().iter().all(is_linear))
}

fn outermost_calls(term: &Term, found: &mut Vec<Term>) {
    if !matches!(term.head(), Head::Call(_) | Head::Apply) {
        term.arguments().iter().for_each(|argument| outermost_calls(argument, found));
    } else if !found.contains(term) {
        found.push(term.clone());
    }
}

/// A variable and its value, by an equation.
fn solved(fact: &Term) -> Option<(Term, Term)> {
    if fact.head() != Head::Equal {
        return None;
    }
    let difference = Polynomial::difference(&fact[0], &fact[1]);
    let mut variables = Term::distinct([fact], Term::is_variable).into_iter();
    variables.find_map(|variable| Some((variable.clone(), difference.solve(&variable)?)))
}
