//! Conjectures equations for the calls on which a goal is stuck.
//!
//! The left side is the top of such a call, with variables for the rest. The right side is a small
//! term that has the same values in a row of tests, from a bank in which terms are grouped by those.

use std::rc::Rc;

use laurel_eval::Outcome;
use laurel_syntax::Type;
use rustc_hash::FxHashMap;

use super::statement::Statement;
use crate::logic::{
    Facts, Head, Normaliser, Range, Term, Tested, Theory, ValueId, is_known, joined, same_values,
};

const TESTS: usize = 24;
/// The bank has no larger term, and stops growing once it has tried so many.
const LARGEST_TERM: usize = 7;
const MAX_TRIED: usize = 2500;
/// No further bank is made once they have taken this much work.
const WORK_ON_BANKS: usize = 8_000_000;
/// How many terms are kept of each group.
const TERMS_PER_GROUP: usize = 4;
/// A left side has no more variables than this, and no more other nodes.
const MAX_VARIABLES: usize = 3;
const MAX_SYMBOLS: usize = 4;
const MAX_TYPES: usize = 6;
/// How many calls of one claim are looked at.
const MAX_CALLS: usize = 10;

type Values = Vec<Outcome<ValueId>>;

pub(super) struct Explorer {
    types: Vec<Type>,
    operators: Vec<Operator>,
    /// By the types of their variables.
    banks: FxHashMap<Vec<Type>, Bank>,
    work_on_banks: usize,
    /// By their left side, which has numbered parameters, and the types of those.
    equations: FxHashMap<(Term, Vec<Type>), Vec<Rc<Statement>>>,
}

/// A function at particular types, which are indices into [`Explorer::types`].
struct Operator {
    head: Head,
    parameters: Vec<usize>,
    result: usize,
}

struct Bank {
    variables: Vec<Term>,
    groups: Vec<Group>,
}

/// Terms with the same values, the smallest first.
struct Group {
    ty: usize,
    values: Values,
    terms: Vec<Term>,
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
            let (bank, work) = theory.uncharged(|| self.bank(theory, &sorted));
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

    fn bank(&self, theory: &Theory<'_>, types: &[Type]) -> Bank {
        let variables: Vec<Term> = types.iter().map(|ty| theory.fresh("", ty.clone())).collect();
        let mut groups: Vec<Group> = Vec::new();
        let mut by_values: FxHashMap<(usize, Vec<Option<ValueId>>), usize> = FxHashMap::default();
        let mut insert = |groups: &mut Vec<Group>, ty: usize, values: Values, term: Term| {
            let key = (ty, values.iter().map(|value| value.ok()).collect());
            let index = *by_values.entry(key).or_insert(groups.len());
            match groups.get_mut(index) {
                None => groups.push(Group { ty, values, terms: vec![term] }),
                // A term that holds another of its group is a detour, such as `x + 0`.
                Some(Group { terms, .. })
                    if terms.len() < TERMS_PER_GROUP
                        && terms[0].size() > 1
                        && !terms.iter().any(|known| term.contains(known)) =>
                {
                    terms.push(term)
                }
                Some(_) => {}
            }
        };
        for (variable, ty) in variables.iter().zip(types) {
            if let Some(ty) = self.index_of(ty) {
                insert(&mut groups, ty, values_of(theory, variable), variable.clone());
            }
        }
        let mut tried = 0;
        for size in 1..=LARGEST_TERM {
            let mut candidates = Vec::new();
            for operator in &self.operators {
                let mut operands = Vec::new();
                add_operands(
                    &groups,
                    &operator.parameters,
                    size - 1,
                    &mut Vec::new(),
                    &mut operands,
                );
                candidates.extend(operands.into_iter().map(|operands| (operator, operands)));
            }
            // Where not all can be tried, those that use the most variables are the likeliest.
            let variety = |operands: &[usize]| {
                Term::distinct(
                    operands.iter().map(|&index| &groups[index].terms[0]),
                    Term::is_variable,
                )
                .len()
            };
            candidates.sort_by_cached_key(|(_, operands)| (usize::MAX - variety(operands), 0usize));
            theory.charge(candidates.len());
            for (operator, operands) in candidates.into_iter().take(MAX_TRIED - tried) {
                tried += 1;
                let value = |test: usize| {
                    let arguments = operands.iter().map(|&index| groups[index].values[test]);
                    theory.apply(operator.head, &arguments.collect::<Outcome<Vec<_>>>()?)
                };
                let values: Values = (0..TESTS).map(value).collect();
                if is_mostly_known(&values) {
                    let arguments: Vec<Term> =
                        operands.iter().map(|&index| groups[index].terms[0].clone()).collect();
                    insert(
                        &mut groups,
                        operator.result,
                        values,
                        Term::new(operator.head, arguments),
                    );
                }
            }
            if tried == MAX_TRIED {
                break;
            }
        }
        Bank { variables, groups }
    }
}

fn values_of(theory: &Theory<'_>, term: &Term) -> Values {
    (0..TESTS).map(|test| theory.value(term, test, Range::Small)).collect()
}

fn is_mostly_known(values: &Values) -> bool {
    values.iter().filter(|value| value.is_ok()).count() * 2 >= TESTS
}

/// Adds each way to go on from `chosen` with a group for each of `types`, of `size` in all.
fn add_operands(
    groups: &[Group],
    types: &[usize],
    size: usize,
    chosen: &mut Vec<usize>,
    found: &mut Vec<Vec<usize>>,
) {
    let Some((&ty, later)) = types.split_first() else {
        return found.extend((size == 0).then(|| chosen.clone()));
    };
    // The groups are in the order of their sizes.
    for (index, group) in groups
        .iter()
        .enumerate()
        .take_while(|(_, group)| group.terms[0].size() + later.len() <= size)
    {
        if group.ty == ty && found.len() < 2 * MAX_TRIED {
            chosen.push(index);
            add_operands(groups, later, size - group.terms[0].size(), chosen, found);
            chosen.pop();
        }
    }
}

/// Every way to take one from each of `choices`.
fn product<T: Clone>(choices: &[Vec<T>]) -> Vec<Vec<T>> {
    let mut rows = vec![Vec::new()];
    for choice in choices {
        rows = rows
            .iter()
            .flat_map(|row| {
                choice.iter().map(|next| [&row[..], std::slice::from_ref(next)].concat())
            })
            .collect();
    }
    rows
}

/// With each concatenation as one of two sequences, so that a top can have a variable for several.
fn in_pairs(term: &Term) -> Term {
    match term.arguments() {
        [first, rest @ ..] if term.head() == Head::Concatenate && rest.len() > 1 => {
            Term::binary(Head::Concatenate, &in_pairs(first), &in_pairs(&joined(rest)))
        }
        _ => term.map(in_pairs),
    }
}

/// The tops of a call, with numbered parameters, each with the terms that those stand for.
fn tops(call: &Term) -> Vec<(Term, Vec<Term>)> {
    let mut found = Vec::new();
    for (top, _) in kept_tops(call, MAX_SYMBOLS) {
        // Equal terms may have to be one variable for an equation to hold, or be better as two.
        for shares in [false, true] {
            let mut arguments = Vec::new();
            let left = numbered(&top, call, shares, &mut arguments);
            let cut = (left, arguments);
            if cut.1.len() <= MAX_VARIABLES && cut.0.has(Term::is_call) && !found.contains(&cut) {
                found.push(cut);
            }
        }
    }
    found
}

/// `term` with its head and at most `symbols` nodes kept, and how many that is. A gap is parameter 0.
fn kept_tops(term: &Term, symbols: usize) -> Vec<(Term, usize)> {
    if symbols == 0
        || term.is_variable()
        || term.head() == Head::If
        || term.arguments().len() > MAX_SYMBOLS
    {
        return Vec::new();
    }
    let gap = || (Term::new(Head::Parameter(0), []), 0);
    let choices: Vec<Vec<(Term, usize)>> = term
        .arguments()
        .iter()
        .map(|inner| [vec![gap()], kept_tops(inner, symbols - 1)].concat())
        .collect();
    let mut found = Vec::new();
    for row in product(&choices) {
        let (arguments, counts): (Vec<Term>, Vec<usize>) = row.into_iter().unzip();
        let count = 1 + counts.iter().sum::<usize>();
        if count <= symbols {
            found.push((Term::new(term.head(), arguments), count));
        }
    }
    found
}

fn numbered(top: &Term, whole: &Term, shares: bool, arguments: &mut Vec<Term>) -> Term {
    if top.head() != Head::Parameter(0) {
        let each = top.arguments().iter().zip(whole.arguments());
        return Term::new(
            top.head(),
            each.map(|(top, whole)| numbered(top, whole, shares, arguments)).collect::<Vec<_>>(),
        );
    }
    let index = arguments.iter().position(|known| shares && known == whole).unwrap_or_else(|| {
        arguments.push(whole.clone());
        arguments.len() - 1
    });
    Term::new(Head::Parameter(index), [])
}
