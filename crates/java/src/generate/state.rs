//! What is known at one point of a body, and how two such states are joined.

use std::cell::Cell;

use super::facts::Facts;
use super::heap::{self, Heap};
use super::term::{Op, Term};
use crate::project::Project;
use crate::types::Type;

/// A term of more parts than this is too much to read, and is replaced by an unknown one.
const MOST_PARTS: usize = 32;

#[derive(Clone, Debug)]
pub(super) struct State {
    pub(super) is_reachable: bool,
    /// Of the runs that end normally, exactly those that meet all of these come here.
    pub(super) conditions: Vec<Term>,
    pub(super) facts: Facts,
    /// The variables in scope, the innermost last.
    pub(super) locals: Vec<Local>,
    pub(super) heap: Heap,
}

#[derive(Clone, Debug)]
pub(super) struct Local {
    pub(super) name: String,
    pub(super) ty: Type,
    pub(super) value: Term,
}

/// A state, with the value of the expression or the call that led to it.
#[derive(Clone, Debug)]
pub(super) struct Outcome {
    pub(super) state: State,
    pub(super) value: Term,
}

/// Numbers the unknown values and the new objects of one walk.
#[derive(Default)]
pub(super) struct Symbols(Cell<usize>);

impl Symbols {
    pub(super) fn unknown(&self, ty: &Type) -> Term {
        Term::new(Op::Unknown(self.next()), [], ty.clone())
    }

    pub(super) fn fresh(&self, ty: &Type) -> Term {
        Term::new(Op::Fresh(self.next()), [], ty.clone())
    }

    /// The term itself, unless it has grown too large.
    pub(super) fn bounded(&self, term: Term) -> Term {
        if term.size > MOST_PARTS { self.unknown(&term.ty) } else { term }
    }

    fn next(&self) -> usize {
        self.0.replace(self.0.get() + 1)
    }
}

impl State {
    pub(super) fn on_entry() -> Self {
        Self {
            is_reachable: true,
            conditions: Vec::new(),
            facts: Facts::default(),
            locals: Vec::new(),
            heap: Heap::ON_ENTRY,
        }
    }

    /// The state in the branch where `test` holds.
    pub(super) fn assuming(&self, test: &Term) -> Self {
        let mut state = self.clone();
        for conjunct in test.conjuncts() {
            if state.facts.prove(&conjunct.negated()) {
                state.is_reachable = false;
            } else if !state.facts.prove(&conjunct) {
                state.facts.add(&conjunct);
                state.conditions.push(conjunct);
            }
        }
        state
    }
}

impl Outcome {
    /// What is known when `test` tells which of two reachable outcomes came about. The caller sets
    /// its conditions.
    pub(super) fn join(
        project: &Project,
        symbols: &Symbols,
        test: &Term,
        then: &Self,
        otherwise: &Self,
    ) -> Self {
        let (first, second) = (&then.state, &otherwise.state);
        let mut facts = first.facts.shared_with(&second.facts);
        let mut either = |left: &Term, right: &Term| {
            let value = symbols.bounded(Term::conditional(test, left, right));
            if first.facts.is_object(left) && second.facts.is_object(right) {
                facts.add(&value.not_null());
            }
            value
        };
        let value = either(&then.value, &otherwise.value);
        let locals = (first.locals.iter().zip(&second.locals))
            .map(|(left, right)| Local { value: either(&left.value, &right.value), ..left.clone() })
            .collect();
        let mut heap = Heap {
            cells: Vec::new(),
            is_intact: first.heap.is_intact && second.heap.is_intact,
            is_untouched: first.heap.is_untouched && second.heap.is_untouched,
        };
        for (location, _) in first.heap.cells.iter().chain(&second.heap.cells) {
            if heap.cell(location).is_some() {
                continue;
            }
            // In a branch that never used the location, its object may be null.
            let held = |state: &State| match heap::always_exists(location) {
                true => state.heap.read(project, location),
                false => state.heap.cell(location).cloned(),
            };
            let value = match (held(first), held(second)) {
                (Some(left), Some(right)) => either(&left, &right),
                _ => symbols.unknown(&location.ty),
            };
            heap.cells.push((location.clone(), value));
        }
        let state = State { is_reachable: true, conditions: Vec::new(), facts, locals, heap };
        Self { state, value }
    }
}
