//! The variables and the heap at one moment.

use std::collections::BTreeMap;
use std::rc::Rc;

use laurel_syntax::{DeclId, Variable};

use crate::value::{Outcome, Stuck, Value};

#[derive(Clone, Debug)]
pub(crate) struct State {
    /// The declaration in which names are looked up.
    pub(crate) owner: DeclId,
    /// Innermost last. `None` is a value that is not known.
    pub(crate) variables: Vec<(Rc<str>, Option<Value>)>,
    pub(crate) heap: Rc<Vec<Cell>>,
    pub(crate) old_heap: Rc<Vec<Cell>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Cell {
    Array(Vec<Option<Value>>),
    /// An array of several dimensions: its lengths, and its elements row by row.
    Grid(Vec<usize>, Vec<Option<Value>>),
    Object(DeclId, BTreeMap<String, Value>),
}

impl State {
    pub(crate) fn empty(owner: DeclId) -> Self {
        Self { owner, variables: Vec::new(), heap: Rc::default(), old_heap: Rc::default() }
    }

    /// The same heap as another declaration sees it, with no variables yet.
    pub(crate) fn inside(&self, owner: DeclId) -> Self {
        let (heap, old_heap) = (self.heap.clone(), self.old_heap.clone());
        Self { owner, variables: Vec::new(), heap, old_heap }
    }

    /// The same variables, with the heap as it was on entry.
    pub(crate) fn on_entry(&self) -> Self {
        Self { heap: self.old_heap.clone(), ..self.clone() }
    }

    pub(crate) fn variable(&mut self, name: &str) -> Option<&mut Option<Value>> {
        self.variables.iter_mut().rev().find(|(own, _)| **own == *name).map(|(_, value)| value)
    }

    /// The value of a variable, if there is one of that name and its value is known.
    pub(crate) fn value(&self, name: &str) -> Option<&Value> {
        self.variables.iter().rev().find(|(own, _)| **own == *name)?.1.as_ref()
    }

    /// The array or object that a value refers to.
    pub(crate) fn cell(&self, value: &Value) -> Option<&Cell> {
        if let Value::Reference(address) = value { self.heap.get(*address) } else { None }
    }

    pub(crate) fn declare(&mut self, name: &str, value: Option<Value>) {
        self.variables.push((name.into(), value));
    }

    pub(crate) fn declare_unknown<'a>(
        &mut self,
        variables: impl IntoIterator<Item = &'a Variable>,
    ) {
        for variable in variables {
            self.declare(&variable.name, None);
        }
    }

    /// Declares a variable with a known value. It hides any other of its name.
    pub(crate) fn set(&mut self, name: &str, value: Value) {
        self.declare(name, Some(value));
    }

    /// Runs `rule`, and then forgets the variables that it declared.
    pub(crate) fn scoped<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let declared = self.variables.len();
        let outcome = rule(self);
        self.variables.truncate(declared);
        outcome
    }

    pub(crate) fn allocate(&mut self, cell: Cell) -> Value {
        Rc::make_mut(&mut self.heap).push(cell);
        Value::Reference(self.heap.len() - 1)
    }

    /// The work of looking for a variable, where a step of the evaluator is 1.
    pub(crate) fn lookup_work(&self) -> usize {
        self.variables.len() / 8
    }

    /// The work of copying the variables and the heap.
    pub(crate) fn copy_work(&self) -> usize {
        4 + self.variables.len() / 4 + self.heap.len()
    }
}

/// Where the element at `indices` is among those of an array with these lengths.
pub(crate) fn position(lengths: &[usize], indices: &[Value]) -> Outcome<usize> {
    let mut position = 0;
    for (length, index) in lengths.iter().zip(indices) {
        let index = usize::try_from(index.as_int()?).ok().filter(|index| index < length);
        position = position * length + index.ok_or(Stuck::IllFormed)?;
    }
    Ok(position)
}

/// The indices of the element at `position`.
pub(crate) fn indices(lengths: &[usize], mut position: usize) -> Vec<i128> {
    let mut indices = vec![0; lengths.len()];
    for (index, length) in indices.iter_mut().zip(lengths).rev() {
        *index = (position % length) as i128;
        position /= length;
    }
    indices
}
