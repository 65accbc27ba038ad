//! Conjectures equations for the calls on which a goal is stuck.
//!
//! The left side is the top of such a call, with variables for the rest. The right side is a small
//! term that has the same values in a row of tests, from a bank in which terms are grouped by those.

use std::rc::Rc;

use laurel_syntax::Type;
use rustc_hash::FxHashMap;

use super::bank::{Bank, Group, Operator, is_mostly_known, values_of};
use super::statement::Statement;
use super::tops::{MAX_SYMBOLS, in_pairs, product, tops};
use crate::logic::{Facts, Head, Normaliser, Term, Tested, Theory, is_known, same_values};

/// No further bank is made once they have taken this much work.
const WORK_ON_BANKS: usize = 8_000_000;
const MAX_TYPES: usize = 6;
/// How many calls of one claim are looked at.
const MAX_CALLS: usize = 10;

pub(super) struct Explorer {
    types: Vec<Type>,
    operators: Vec<Operator>,
    /// By the types of their variables.
    banks: FxHashMap<Vec<Type>, Bank>,
    work_on_banks: usize,
    /// By their left side, which has numbered parameters, and the types of those.
    equations: FxHashMap<(Term, Vec<Type>), Vec<Rc<Statement>>>,
}

impl Explorer {
    /// For the types and the functions that `root` has to do with.
    pub(super) fn new(theory: &Theory<'_>, root: &Statement) -> Self {
        let mut types: Vec<Type> = Vec::new();
        let mut own: Vec<Type> =
            root.terms().flat_map(Term::subterms).map(|part| theory.type_of(part)).collect();
        own.extend(own.clone().iter().map(|ty| ty.argument(0)));
        for ty in own {
            if is_known(&ty)
                && types.len() < MAX_TYPES
                && !types.iter().any(|known| same_values(known, &ty))
            {
                types.push(ty);
            }
        }
        let mut explorer = Self {
            types,
            operators: Vec::new(),
            banks: FxHashMap::default(),
            work_on_banks: 0,
            equations: FxHashMap::default(),
        };
        explorer.add_operators(theory, root);
        explorer
    }

    fn index_of(&self, ty: &Type) -> Option<usize> {
        self.types.iter().position(|known| is_known(ty) && same_values(known, ty))
    }

    fn add(&mut self, head: Head, parameters: &[Type], result: &Type) {
        let parameters = parameters.iter().map(|ty| self.index_of(ty)).collect();
        if let (Some(parameters), Some(result)) = (parameters, self.index_of(result)) {
            self.operators.push(Operator { head, parameters, result });
        }
    }

    fn add_operators(&mut self, theory: &Theory<'_>, root: &Statement) {
        let functions = theory.functions(root.terms());
        let multiplies = |term: &Term| {
            term.has(|part| part.head() == Head::Multiply && !part[0].is_arithmetic())
        };
        let has_products = root.terms().any(multiplies)
            || functions
                .iter()
                .filter_map(|&function| theory.definition(function))
                .any(|known| multiplies(&known.body));
        for ty in self.types.clone() {
            let pair = [ty.clone(), ty.clone()];
            if let Some(datatype) = theory.datatype(&ty) {
                for index in 0..theory.program[datatype].constructors().len() {
                    let head = Head::Constructor(datatype, index);
                    self.add(head, &theory.field_types(head, &ty), &ty);
                }
            } else if theory.base_type(&ty).is("seq") {
                self.add(Head::Display, &[], &ty);
                self.add(Head::Display, &[theory.base_type(&ty).argument(0)], &ty);
                self.add(Head::Concatenate, &pair, &ty);
                self.add(Head::Length, &pair[..1], &Type::simple("int"));
            } else if theory.is_integer(&ty) {
                self.add(Head::Int(0), &[], &ty);
                self.add(Head::Int(1), &[], &ty);
                self.add(Head::Add, &pair, &ty);
                if has_products {
                    self.add(Head::Multiply, &pair, &ty);
                }
            } else if ty.is("bool") {
                self.add(Head::Bool(true), &[], &ty);
                self.add(Head::Bool(false), &[], &ty);
                self.add(Head::Not, &pair[..1], &ty);
            }
        }
        for function in functions.into_iter().filter(|&function| theory.is_recursive(function)) {
            let Some(signature) = theory.signature(Head::Call(function)) else { continue };
            let arity = signature.parameters.len();
            let choices = vec![self.types.clone(); if arity <= MAX_SYMBOLS { arity } else { 0 }];
            for parameters in product(&choices)
                .into_iter()
                .filter(|types| types.len() == arity && signature.accepts(types))
            {
                self.add(Head::Call(function), &parameters, &signature.result_for(&parameters));
            }
        }
    }

    /// Equations that hold in tests and rewrite a call in `claim`, each with its arguments there.
    pub(super) fn conjectures(
        &mut self,
        theory: &Theory<'_>,
        claim: &Term,
    ) -> Vec<(Rc<Statement>, Vec<Term>)> {
        let mut found: Vec<(Rc<Statement>, Vec<Term>)> = Vec::new();
        let is_stuck = |part: &Term| {
            part.is_call()
                || (part.head() == Head::Multiply && part.arguments().iter().all(Term::is_call))
        };
        for call in Term::distinct([claim], is_stuck).iter().take(MAX_CALLS) {
            for (left, arguments) in tops(&in_pairs(call)) {
                let types: Vec<Type> =
                    arguments.iter().map(|argument| theory.type_in(argument, call)).collect();
                if !types.iter().all(is_known) {
                    continue;
                }
                let key = (left, types);
                if !self.equations.contains_key(&key) {
                    let equations = self.equations_for(theory, &key.0, &key.1);
                    self.equations.insert(key.clone(), equations);
                }
                for equation in &self.equations[&key] {
                    // The more general a lemma, the easier its induction. The smaller tops come first.
                    if !found.iter().any(|(general, _)| {
                        general.variables.len() > equation.variables.len()
                            && general.covers(equation)
                    }) {
                        found.push((Rc::clone(equation), arguments.clone()));
                    }
                }
            }
        }
        found
    }

    fn equations_for(
        &mut self,
        theory: &Theory<'_>,
        left: &Term,
        types: &[Type],
    ) -> Vec<Rc<Statement>> {
        // One bank serves every order of the same types.
        let mut order: Vec<usize> = (0..types.len()).collect();
        order.sort_by_cached_key(|&index| types[index].to_string());
        let sorted: Vec<Type> = order.iter().map(|&index| types[index].clone()).collect();
        if !self.banks.contains_key(&sorted) {
            if self.work_on_banks >= WORK_ON_BANKS {
                return Vec::new();
            }
            let indexed: Vec<_> = sorted.iter().map(|ty| (ty.clone(), self.index_of(ty))).collect();
            let (bank, work) = theory.uncharged(|| Bank::new(theory, &self.operators, &indexed));
            self.work_on_banks += work;
            self.banks.insert(sorted.clone(), bank);
        }
        let bank = &self.banks[&sorted];
        let mut variables = bank.variables.clone();
        for (variable, &index) in bank.variables.iter().zip(&order) {
            variables[index] = variable.clone();
        }
        let left = left.instantiate(&variables);
        let values = values_of(theory, &left);
        let ty = self.index_of(&theory.type_of(&left));
        theory.charge(bank.groups.len() / 8);
        let agrees = |group: &&Group| {
            Some(group.ty) == ty
                && group.values.iter().zip(&values).all(|(a, b)| a == b || a.is_err() || b.is_err())
        };
        let facts = Facts::default();
        let mut equations = Vec::new();
        for right in bank
            .groups
            .iter()
            .filter(|_| is_mostly_known(&values))
            .filter(agrees)
            .take(2)
            .flat_map(|group| &group.terms)
        {
            let conclusion = match right.as_bool() {
                Some(true) => left.clone(),
                Some(false) => left.denied(),
                None => Term::binary(Head::Equal, &left, right),
            };
            // A right side that can be unfolded is some other term in disguise.
            let mut normaliser = Normaliser::new(theory, &facts);

            let is_idle = right.contains(&left)
                || (right.head() == left.head() && right.size() > left.size())
                || normaliser.normal(&conclusion).as_bool().is_some()
                || right
                    .subterms()
                    .any(|part| part.is_call() && normaliser.normal(part).head() != part.head());
            if !is_idle && theory.test(&[], &conclusion) == Tested::Holds {
                equations.push(Rc::new(Statement {
                    variables: variables.clone(),
                    premises: Vec::new(),
                    conclusion,
                }));
                // With a way to make the term smaller, no other is of interest.
                if right.size() < left.size() {
                    break;
                }
            }
        }
        equations
    }
}
