//! What a lemma says, and the instances of it that bear on a goal.

use laurel_syntax::{DeclId, Type};

use super::goal::Goal;
use crate::logic::{Facts, Head, Normaliser, Term, Theory, matches, opened, same_values};

/// No more instances of one lemma are tried on one goal.
const MAX_INSTANCES: usize = 12;

#[derive(Clone, Debug)]
pub(super) struct Statement {
    /// They stand in no goal, so they can be matched against any.
    pub(super) variables: Vec<Term>,
    pub(super) premises: Vec<Term>,
    pub(super) conclusion: Term,
}

/// The same for two statements that differ only in the names of their variables.
pub(super) type Key = (Vec<Type>, Vec<Term>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Callee {
    Declared(DeclId),
    New(String),
}

impl Statement {
    pub(super) fn terms(&self) -> impl Iterator<Item = &Term> {
        self.premises.iter().chain([&self.conclusion])
    }

    pub(super) fn key(&self, theory: &Theory<'_>) -> Key {
        let numbered: Vec<Term> =
            (0..self.variables.len()).map(|index| Term::new(Head::Parameter(index), [])).collect();
        let types = self.variables.iter().map(|variable| theory.type_of(variable)).collect();
        (types, self.terms().map(|term| term.substitute(&self.variables, &numbered)).collect())
    }

    pub(super) fn with_variables(&self, variables: Vec<Term>) -> Self {
        let rename = |term: &Term| term.substitute(&self.variables, &variables);
        Self {
            premises: self.premises.iter().map(rename).collect(),
            conclusion: rename(&self.conclusion),
            variables,
        }
    }

    /// Whether `other` says no more than this does.
    pub(super) fn covers(&self, other: &Self) -> bool {
        let unbound = vec![None; self.variables.len()];
        // A variable of both statements would be taken for a hole wherever it stands.
        let numbered: Vec<Term> =
            (0..other.variables.len()).map(|index| Term::new(Head::Parameter(index), [])).collect();
        let other = &other.with_variables(numbered);
        let mut forms = vec![other.conclusion.clone()];
        if other.conclusion.head() == Head::Equal {
            forms.push(Term::binary(Head::Equal, &other.conclusion[1], &other.conclusion[0]));
        }
        let mut bindings: Vec<_> = forms
            .iter()
            .flat_map(|form| matches(&self.conclusion, form, &self.variables, &unbound))
            .collect();
        for premise in &self.premises {
            let extended = |binding| {
                other
                    .premises
                    .iter()
                    .flat_map(move |given| matches(premise, given, &self.variables, binding))
            };
            bindings = bindings.iter().flat_map(extended).collect();
        }
        !bindings.is_empty()
    }

    /// The calls by which an instance is recognised, in normal form: first those of the conclusion.
    /// `arguments` has the variables themselves, or values for some.
    pub(super) fn triggers(
        &self,
        theory: &Theory<'_>,
        facts: &Facts,
        arguments: &[Term],
    ) -> Vec<Term> {
        let mut triggers = Vec::new();
        for term in [&self.conclusion].into_iter().chain(&self.premises) {
            add_triggers(
                &mut Normaliser::new(theory, facts),
                &term.substitute(&self.variables, arguments),
                &mut triggers,
            );
        }
        triggers.retain(|trigger| self.variables.iter().any(|variable| trigger.contains(variable)));
        triggers
    }

    /// The arguments at which some of `triggers` are terms of the goal. `known` has values for some
    /// variables. One that no trigger settles takes its value in `defaults`, if there are any.
    pub(super) fn instances(
        &self,
        theory: &Theory<'_>,
        triggers: &[Term],
        goal: &Goal,
        known: Vec<Option<Term>>,
        defaults: Option<&[Term]>,
    ) -> Vec<Vec<Term>> {
        let calls = goal.calls();
        let extended = |trigger: &Term, binding: &Vec<Option<Term>>| {
            let targets = calls.iter().filter(|call| call.head() == trigger.head());
            theory.charge(calls.len());
            targets
                .flat_map(|target| matches(trigger, target, &self.variables, binding))
                .collect::<Vec<_>>()
        };
        let mut found: Vec<Vec<Term>> = Vec::new();
        for trigger in triggers {
            for first in extended(trigger, &known) {
                let mut bindings = vec![first.clone()];
                for other in
                    triggers.iter().filter(|other| *other != trigger && first.contains(&None))
                {
                    let more: Vec<_> = bindings
                        .iter()
                        .filter(|binding| binding.contains(&None))
                        .flat_map(|binding| extended(other, binding))
                        .collect();
                    bindings.extend(more.into_iter().take(MAX_INSTANCES));
                }
                for binding in bindings {
                    let value = |(index, bound): (usize, Option<Term>)| {
                        bound.or_else(|| Some(defaults?[index].clone()))
                    };
                    if let Some(arguments) =
                        binding.into_iter().enumerate().map(value).collect::<Option<Vec<_>>>()
                        && found.len() < MAX_INSTANCES
                        && !found.contains(&arguments)
                    {
                        found.push(arguments);
                    }
                }
            }
        }
        found
    }

    /// Whether the arguments have the types of the variables, in which `open` stand for any type.
    pub(super) fn accepts(&self, theory: &Theory<'_>, arguments: &[Term], open: &[String]) -> bool {
        self.variables.iter().zip(arguments).all(|(variable, argument)| {
            let wanted = opened(&theory.base_type(&theory.type_of(variable)), open);
            same_values(&wanted, &theory.base_type(&theory.type_of(argument)))
        })
    }

    /// What has to hold for the lemma to be called with `arguments`.
    pub(super) fn conditions(&self, theory: &Theory<'_>, arguments: &[Term]) -> Vec<Term> {
        let naturals = self
            .variables
            .iter()
            .zip(arguments)
            .filter(|(variable, _)| theory.type_of(variable).is("nat"));
        let bounds =
            naturals.map(|(_, argument)| Term::binary(Head::AtMost, &Term::int(0), argument));
        let premises = self.premises.iter().flat_map(Term::conjuncts);
        bounds
            .chain(premises.map(|premise| premise.substitute(&self.variables, arguments)))
            .collect()
    }
}

fn add_triggers(normaliser: &mut Normaliser<'_, '_>, term: &Term, triggers: &mut Vec<Term>) {
    let mut pending = vec![normaliser.normal(term)];
    while let Some(next) = pending.pop() {
        match next.head() {
            Head::Call(_) if !triggers.contains(&next) => triggers.push(next),
            Head::Call(_) => {}
            // The normaliser leaves the branches as they are. Their own branches stay so.
            Head::If if next == *term || triggers.len() < MAX_INSTANCES => {
                pending
                    .extend(next.arguments().iter().rev().map(|branch| normaliser.normal(branch)));
            }
            _ => pending.extend(next.arguments().iter().rev().cloned()),
        }
    }
}
