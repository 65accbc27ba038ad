//! What holds in one case of a proof, arranged for the normaliser to look up.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::{Head, Polynomial, Term, Theory};

#[derive(Clone, Default)]
pub(crate) struct Facts {
    /// Each is in normal form, and is no conjunction.
    all: Vec<Term>,
    /// Those that compare integers.
    arithmetic: Vec<Term>,
    /// The terms whose value is known: a truth value, a number or a constructor.
    values: FxHashMap<Term, Term>,
    /// What arithmetic has made of each comparison that it was asked about.
    comparisons: RefCell<FxHashMap<Term, Option<bool>>>,
}

impl Facts {
    pub(crate) fn all(&self) -> &[Term] {
        &self.all
    }

    pub(crate) fn add(&mut self, theory: &Theory<'_>, fact: Term) {
        let is_value = |term: &Term| {
            term.is_constructed() || matches!(term.head(), Head::Int(_) | Head::Display)
        };
        match fact.head() {
            Head::Not => drop(self.values.insert(fact[0].clone(), Term::bool(false))),
            _ => drop(self.values.insert(fact.clone(), Term::bool(true))),
        }
        if fact.head() == Head::Equal {
            for (unknown, value) in [(&fact[0], &fact[1]), (&fact[1], &fact[0])] {
                if is_value(value) && !is_value(unknown) && !value.contains(unknown) {
                    self.values.insert(unknown.clone(), value.clone());
                }
            }
        }
        if theory.is_comparison(&fact) {
            self.arithmetic.push(fact.clone());
        }
        self.all.push(fact);
        self.comparisons.get_mut().clear();
    }

    pub(super) fn value_of(&self, term: &Term) -> Option<Term> {
        if self.values.is_empty() {
            return None;
        }
        let mirrored = || self.values.get(&Term::binary(Head::Equal, &term[1], &term[0]));
        self.values
            .get(term)
            .or_else(|| if term.head() == Head::Equal { mirrored() } else { None })
            .cloned()
    }

    /// Whether the facts about integers settle a comparison of integers.
    pub(super) fn decide(&self, theory: &Theory<'_>, comparison: &Term) -> Option<bool> {
        if self.arithmetic.is_empty() {
            return None;
        }
        *self.comparisons.borrow_mut().entry(comparison.clone()).or_insert_with(|| {
            if theory.refutes([comparison].into_iter().chain(&self.arithmetic)) {
                Some(false)
            } else {
                theory
                    .refutes([&comparison.denied()].into_iter().chain(&self.arithmetic))
                    .then_some(true)
            }
        })
    }

    /// The equation that a new bound comes to, if the opposite bound is known.
    pub(crate) fn equation_from(&self, theory: &Theory<'_>, bound: &Term) -> Option<Term> {
        let (low, high) = match bound.head() {
            Head::AtMost => (bound[0].clone(), bound[1].clone()),
            Head::Not if bound[0].head() == Head::AtMost => {
                (Polynomial::of(&bound[0][1]).shifted(1).term(), bound[0][0].clone())
            }
            _ => return None,
        };
        let is_less = Term::binary(Head::AtMost, &high, &low).denied();
        theory
            .refutes([&is_less].into_iter().chain(&self.arithmetic))
            .then(|| Term::new(Head::Equal, [high, low]))
    }
}
