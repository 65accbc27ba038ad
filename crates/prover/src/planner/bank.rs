//! Small terms over some variables, grouped by their values in a row of tests.

use laurel_eval::Outcome;
use laurel_syntax::Type;
use rustc_hash::FxHashMap;

use crate::logic::{Head, Range, Term, Theory, ValueId};

const TESTS: usize = 24;
/// The bank has no larger term, and stops growing once it has tried so many.
const LARGEST_TERM: usize = 7;
const MAX_TRIED: usize = 2500;
/// How many terms are kept of each group.
const TERMS_PER_GROUP: usize = 4;

type Values = Vec<Outcome<ValueId>>;

/// A function at particular types, which are known by their indices.
pub(super) struct Operator {
    pub(super) head: Head,
    pub(super) parameters: Vec<usize>,
    pub(super) result: usize,
}

pub(super) struct Bank {
    pub(super) variables: Vec<Term>,
    pub(super) groups: Vec<Group>,
}

/// Terms with the same values, the smallest first.
pub(super) struct Group {
    pub(super) ty: usize,
    pub(super) values: Values,
    pub(super) terms: Vec<Term>,
}

impl Bank {
    /// `types` has the type of each variable, with its index if any operator takes it.
    pub(super) fn new(
        theory: &Theory<'_>,
        operators: &[Operator],
        types: &[(Type, Option<usize>)],
    ) -> Self {
        let variables: Vec<Term> =
            types.iter().map(|(ty, _)| theory.fresh("", ty.clone())).collect();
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
        for (variable, (_, index)) in variables.iter().zip(types) {
            if let Some(ty) = *index {
                insert(&mut groups, ty, values_of(theory, variable), variable.clone());
            }
        }
        let mut tried = 0;
        for size in 1..=LARGEST_TERM {
            let mut candidates = Vec::new();
            for operator in operators {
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
        Self { variables, groups }
    }
}

pub(super) fn values_of(theory: &Theory<'_>, term: &Term) -> Values {
    (0..TESTS).map(|test| theory.value(term, test, Range::Small)).collect()
}

pub(super) fn is_mostly_known(values: &Values) -> bool {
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
