//! Making, reading and writing arrays. Two parameters are taken to be two arrays, and Dafny finds
//! out whether that matters.

use super::make::{and, choice, eq, int, le, within};
use super::run::{Fault, Run, Write};
use super::simplify::simplified;
use super::state::{Array, State, hole, zero};
use super::term::{Op, Term};
use super::values::Value;
use crate::plain::Ty;

/// The whole of which an array may be a row, and the indices of an element in that.
fn place(array: &Term, index: &Term) -> (Term, Vec<Term>) {
    match array.view() {
        (Op::Element(_), [whole, row]) => (whole.clone(), vec![row.clone(), index.clone()]),
        _ => (array.clone(), vec![index.clone()]),
    }
}

impl State {
    pub(super) fn length(&self, array: &Term) -> Option<Term> {
        let (whole, indices) = place(array, &int(0));
        match self.arrays.get(&whole) {
            Some(own) => own.lengths.get(indices.len() - 1).cloned(),
            None => (*array.op() != Op::If).then(|| Term::new(Op::Length, [array.clone()])),
        }
    }

    /// A new array of these elements.
    pub(super) fn list(&mut self, symbol: &Term, elements: &[Value]) -> Option<()> {
        let Ty::Array(element) = symbol.ty()? else { return None };
        let mut contents = zero(element)?;
        for (position, (value, _)) in elements.iter().enumerate().rev() {
            contents = choice(&eq(&hole(0).term(), &int(position as i128)), value, &contents);
        }
        let lengths = vec![int(elements.len() as i128)];
        self.arrays.insert(symbol.clone(), Array { lengths, contents });
        Some(())
    }

    pub(super) fn apply(&mut self, write: &Write) {
        if let Some(array) = self.arrays.get_mut(&write.array) {
            array.contents = choice(&write.target, &write.value, &array.contents);
        }
    }
}

impl Run<'_> {
    /// A new array of one or two dimensions, each with its length.
    pub(super) fn allocate(
        &mut self,
        symbol: &Term,
        lengths: &[Value],
        state: &mut State,
    ) -> Option<()> {
        let mut element = symbol.ty().filter(|_| lengths.len() <= 2)?;
        for (length, _) in lengths {
            self.need(state, &le(&int(0), length), Fault::Undefined);
            let Ty::Array(inner) = element else { return None };
            element = inner;
        }
        let lengths = lengths.iter().map(|(length, _)| length.clone()).collect();
        state.arrays.insert(symbol.clone(), Array { lengths, contents: zero(element)? });
        Some(())
    }

    /// Of an array or a string.
    pub(super) fn element(
        &mut self,
        (array, ty): &Value,
        index: &Term,
        state: &State,
    ) -> Option<Value> {
        let ty = match ty {
            Ty::Array(element) => (**element).clone(),
            Ty::Text => Ty::Char,
            _ => return None,
        };
        self.need(state, &within(&int(0), index, &state.length(array)?), Fault::Undefined);
        let (whole, indices) = place(array, index);
        let Some(own) = state.arrays.get(&whole).filter(|_| ty.is_primitive()) else {
            return Some((Term::new(Op::Element(ty.clone()), [array.clone(), index.clone()]), ty));
        };
        let fill = |term: Term, (dimension, index)| term.at(&hole(dimension), index);
        let term = indices.iter().enumerate().fold(own.contents.clone(), fill);
        Some((if *term.op() == Op::If { decided(&term, &self.facts(state)) } else { term }, ty))
    }

    pub(super) fn store(
        &mut self,
        array: &Term,
        index: &Term,
        value: &Term,
        state: &mut State,
    ) -> Option<()> {
        let (array, indices) = place(array, index);
        let is_at = |(dimension, index)| eq(&hole(dimension).term(), index);
        let target = and(indices.iter().enumerate().map(is_at));
        (state.arrays.get(&array)?.lengths.len() == indices.len()).then_some(())?;
        self.write(Write { path: state.path.clone(), array, target, value: value.clone() }, state);
        Some(())
    }

    pub(super) fn write(&mut self, write: Write, state: &mut State) {
        state.apply(&write);
        self.writes.push(write);
    }
}

/// Passes over the writes that the facts show to be of other elements.
fn decided(term: &Term, facts: &[Term]) -> Term {
    let (Op::If, [test, then, otherwise]) = term.view() else { return term.clone() };
    match simplified(test, facts) {
        test if test.is(true) => then.clone(),
        test => choice(&test, then, &decided(otherwise, facts)),
    }
}
