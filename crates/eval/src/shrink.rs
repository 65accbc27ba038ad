//! Makes the inputs of a failing run smaller, for as long as it fails in the same way.

use std::rc::Rc;

use laurel_syntax::Collection;

use crate::audit::Ending;
use crate::state::{Cell, State};
use crate::trials::{Failure, Trial, Trials};
use crate::value::Value;

const MAX_TRIES: usize = 120;

impl Trials<'_> {
    pub(crate) fn shrink(&mut self, mut failure: Failure) -> Failure {
        let mut tries = 0..MAX_TRIES;
        'smaller: loop {
            for state in smaller_inputs(&failure.trial) {
                if tries.next().is_none() {
                    break 'smaller;
                }
                let trial = failure.trial.with_state(state);
                if !self.is_well_typed(&trial.state) {
                    continue;
                }
                let audit = self.replay(&trial, None);
                if let (Some(Ending::Breach(found)), None) = (audit.ending, audit.plan)
                    && (found.part, &found.kind) == (failure.found.part, &failure.found.kind)
                {
                    failure =
                        Failure { trial, found, visits: audit.visits, statement: audit.statement };
                    continue 'smaller;
                }
            }
            break;
        }
        failure
    }

    /// Shrinking keeps a number's sign, so only a type that is declared can come to be broken.
    fn is_well_typed(&mut self, state: &State) -> bool {
        let program = self.machine.program;
        let mut parameters =
            program[state.owner].callable().into_iter().flat_map(|it| &it.parameters);
        self.machine.fuel = crate::machine::CLAIM_FUEL;
        parameters.all(|parameter| {
            let value = state.value(&parameter.name).cloned();
            value.is_some_and(|it| {
                self.machine.conform(state, it, &parameter.ty, state.owner).is_ok()
            })
        })
    }
}

/// The inputs with one variable, or one array that a variable holds, a little smaller.
fn smaller_inputs(trial: &Trial) -> Vec<State> {
    let (state, mut found) = (&trial.state, Vec::new());
    for (index, (_, value)) in state.variables.iter().enumerate() {
        let Some(value) = value else { continue };
        if let (Value::Reference(address), Some(Cell::Array(elements))) = (value, state.cell(value))
        {
            let elements: Vec<Value> = elements.iter().flatten().cloned().collect();
            for list in smaller_lists(&elements) {
                let (mut next, cell) =
                    (state.clone(), Cell::Array(list.into_iter().map(Some).collect()));
                Rc::make_mut(&mut next.old_heap)[*address] = cell.clone();
                Rc::make_mut(&mut next.heap)[*address] = cell;
                found.push(next);
            }
        }
        for smaller in smaller(value) {
            let mut next = state.clone();
            next.variables[index].1 = Some(smaller);
            found.push(next);
        }
    }
    found
}

fn smaller(value: &Value) -> Vec<Value> {
    let collected = |collection, lists: Vec<Vec<Value>>| {
        lists.into_iter().map(move |list| Value::collect(collection, list)).collect()
    };
    match value {
        Value::Int(number) if *number != 0 => {
            let mut nearer = vec![0, number / 2, number - number.signum()];
            nearer.dedup();
            nearer.into_iter().map(Value::Int).collect()
        }
        Value::Token(ty, number) => {
            (0..*number).take(2).map(|it| Value::Token(ty.clone(), it)).collect()
        }
        Value::Seq(all) => collected(Collection::Seq, smaller_lists(all)),
        Value::Multiset(all) => collected(Collection::Multiset, smaller_lists(all)),
        Value::Set(all) => {
            collected(Collection::Set, smaller_lists(&Vec::from_iter(all.iter().cloned())))
        }
        Value::Map(map) => {
            let without = |key: &Value| {
                map.iter()
                    .filter(|(own, _)| *own != key)
                    .flat_map(|(k, v)| [k.clone(), v.clone()])
                    .collect()
            };
            collected(Collection::Map, map.keys().map(without).collect())
        }
        Value::Data(id, index, fields) => {
            let subtrees =
                fields.iter().filter(|it| matches!(it, Value::Data(own, ..) if own == id)).cloned();
            subtrees
                .chain(
                    with_one_smaller(fields)
                        .into_iter()
                        .map(|it| Value::Data(*id, *index, it.into())),
                )
                .collect()
        }
        Value::Tuple(parts) => {
            with_one_smaller(parts).into_iter().map(|it| Value::Tuple(it.into())).collect()
        }
        _ => Vec::new(),
    }
}

fn smaller_lists(all: &[Value]) -> Vec<Vec<Value>> {
    let shorter = (0..all.len()).map(|at| [&all[..at], &all[at + 1..]].concat());
    shorter.chain(with_one_smaller(all)).collect()
}

fn with_one_smaller(all: &[Value]) -> Vec<Vec<Value>> {
    let at = |at: usize| {
        smaller(&all[at]).into_iter().map(move |it| [&all[..at], &[it], &all[at + 1..]].concat())
    };
    (0..all.len()).flat_map(at).collect()
}
