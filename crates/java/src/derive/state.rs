//! What is known at one point of the code, over all the ways to it.

use std::collections::BTreeMap;

use super::make::{and, choice, int, not, or, truth};
use super::term::{Op, Role, Symbol, Term};
use crate::plain::Ty;

#[derive(Clone, Default)]
pub(super) struct State {
    /// The conditions under which the point is reached, in the order in which they are tested.
    pub(super) path: Vec<Term>,
    pub(super) variables: Vec<Variable>,
    /// The new arrays, and the parameters of one dimension, by their symbols.
    pub(super) arrays: BTreeMap<Term, Array>,
    /// After a `return`.
    pub(super) result: Option<Term>,
}

#[derive(Clone)]
pub(super) struct Variable {
    pub(super) name: String,
    pub(super) ty: Ty,
    /// `None` until it is assigned.
    pub(super) value: Option<Term>,
}

#[derive(Clone, PartialEq)]
pub(super) struct Array {
    /// One for each dimension.
    pub(super) lengths: Vec<Term>,
    /// The element whose indices are the [`hole`]s.
    pub(super) contents: Term,
}

pub(super) fn hole(dimension: usize) -> Symbol {
    Symbol::index(Role::Hole(dimension))
}

/// What Java fills a new array with.
pub(super) fn zero(ty: &Ty) -> Option<Term> {
    if *ty == Ty::Boolean { Some(truth(false)) } else { ty.range().map(|_| int(0)) }
}

impl Array {
    /// A parameter of one dimension, as it is on entry.
    pub(super) fn given(parameter: &Term) -> Option<Self> {
        let Some(Ty::Array(element)) = parameter.ty() else { return None };
        let contents =
            Term::new(Op::Element((**element).clone()), [parameter.clone(), hole(0).term()]);
        let lengths = vec![Term::new(Op::Length, [parameter.clone()])];
        element.is_primitive().then_some(Self { lengths, contents })
    }
}

impl State {
    pub(super) fn variable(&mut self, name: &str) -> Option<&mut Variable> {
        self.variables.iter_mut().rfind(|variable| variable.name == name)
    }

    pub(super) fn declare(&mut self, name: &str, ty: Ty, value: Option<Term>) {
        self.variables.push(Variable { name: name.to_owned(), ty, value });
    }

    pub(super) fn supposing(&self, condition: &Term) -> Self {
        let mut state = self.clone();
        state.path.push(condition.clone());
        state
    }

    /// What the path has gained since it had this length.
    pub(super) fn condition_since(&self, length: usize) -> Term {
        and(self.path[length..].to_vec())
    }

    /// Changes every value, and leaves the path as it is.
    pub(super) fn map(mut self, change: impl Fn(&Term) -> Term) -> Self {
        let variables = self.variables.iter_mut().filter_map(|variable| variable.value.as_mut());
        let arrays = self.arrays.values_mut();
        let arrays = arrays.flat_map(|array| array.lengths.iter_mut().chain([&mut array.contents]));
        variables.chain(arrays).chain(&mut self.result).for_each(|term| *term = change(term));
        self
    }

    /// One state for several ways, no two of which can both be taken. `None` if there is no way.
    pub(super) fn joined(mut ways: Vec<Self>) -> Option<Self> {
        // Those that parted last are joined first, so that their conditions cancel.
        while ways.len() > 1 {
            let pairs =
                (1..ways.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
            let (first, second) = pairs.max_by_key(|&(a, b)| ways[a].shared_path(&ways[b]))?;
            let other = ways.remove(second);
            ways[first].join(other);
        }
        ways.pop()
    }

    fn shared_path(&self, other: &Self) -> usize {
        self.path.iter().zip(&other.path).take_while(|(own, other)| own == other).count()
    }

    fn join(&mut self, other: Self) {
        let shared = self.shared_path(&other);
        let (test, reached) = match (self.path.get(shared), other.path.get(shared)) {
            (Some(own), Some(opposite)) if not(own) == *opposite || not(opposite) == *own => {
                let [then, otherwise] = [&*self, &other].map(|way| way.condition_since(shared + 1));
                (own.clone(), choice(own, &then, &otherwise))
            }
            _ => {
                let own = self.condition_since(shared);
                (own.clone(), or([own, other.condition_since(shared)]))
            }
        };
        self.path.truncate(shared);
        self.path.extend(Some(reached).filter(|reached| !reached.is(true)));
        let either = |own: &Option<Term>, other: &Option<Term>| {
            Some(choice(&test, own.as_ref()?, other.as_ref()?))
        };
        self.variables.truncate(other.variables.len());
        for (own, other) in self.variables.iter_mut().zip(&other.variables) {
            own.value = either(&own.value, &other.value);
        }
        self.result = either(&self.result, &other.result);
        for (symbol, array) in other.arrays {
            let own = self.arrays.entry(symbol).or_insert_with(|| array.clone());
            own.contents = choice(&test, &own.contents, &array.contents);
        }
    }
}
