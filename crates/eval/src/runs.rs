//! Whole runs of a member on made-up inputs, and outcomes that the member does not have.

use std::rc::Rc;

use laurel_core::suspicion::Values;
use laurel_symbolic::make::slice;
use laurel_syntax::ast::{Block, CallableKind};
use laurel_syntax::{Context, Expr, Symbol, Type, Variable};

use crate::machine::{CLAIM_FUEL, Machine, RUN_FUEL, SAMPLING_FUEL, SAMPLING_WORK};
use crate::state::{Cell, State};
use crate::value::{Outcome, Stuck, Value};

/// In a claim about a [`Moment`], this stands for the result of a function that gives it no name.
pub const RESULT: &str = "result'";

const INPUTS: usize = 120;
const MAX_TRIES: u64 = 4000;

/// The name by which claims speak of a result.
pub fn result_name(result: &Variable) -> &str {
    if result.name.is_empty() { RESULT } else { &result.name }
}

/// The variables and the heap, before a run or after one.
#[derive(Clone)]
pub struct Moment {
    state: State,
    world: u64,
}

/// What a member does.
#[derive(Clone, Copy)]
pub enum Code<'a> {
    Statements(&'a Block),
    Value(&'a Expr),
}

/// Runs one member, or other code in its place.
pub struct Runner<'p> {
    machine: Machine<'p>,
    context: Context<'p>,
    /// The names and types of the results.
    results: Vec<(String, Type)>,
}

impl<'p> Runner<'p> {
    pub fn new(context: &Context<'p>) -> Self {
        let mut machine = Machine::new(context.program);
        machine.favour_literals(context.owner, 100);
        let results = context.program[context.owner]
            .callable()
            .into_iter()
            .flat_map(|callable| &callable.results);
        let results =
            results.map(|result| (result_name(result).to_owned(), result.ty.clone())).collect();
        Self { machine, context: context.clone(), results }
    }

    /// The member's body, if it has one.
    pub fn own_code(&self) -> Option<Code<'p>> {
        let callable = self.context.program[self.context.owner].callable()?;
        match callable.kind {
            CallableKind::Function => callable.value.as_ref().map(Code::Value),
            _ => callable.body.as_ref().map(Code::Statements),
        }
    }

    /// Inputs for which no one of `requires` is seen to fail.
    pub fn inputs(&mut self, requires: &[Expr]) -> Vec<Moment> {
        self.machine.work = SAMPLING_WORK;
        let mut found = Vec::new();
        for world in 0..MAX_TRIES {
            (self.machine.world, self.machine.fuel) = (world, RUN_FUEL);
            let mut input =
                Moment { state: self.machine.arbitrary_inputs(self.context.owner), world };
            let is_allowed =
                requires.iter().all(|required| self.judge(&mut input, required) != Some(false));
            if self.machine.is_exhausted() {
                break;
            }
            if is_allowed {
                found.push(input);
            }
            if found.len() == INPUTS {
                break;
            }
        }
        found
    }

    /// The end of a run on each input. Once the runs have taken long, the rest are left out.
    pub fn run(&mut self, inputs: &[Moment], code: Code<'_>) -> Vec<Outcome<Moment>> {
        const FUEL: usize = RUN_FUEL / 4;
        self.machine.work = SAMPLING_WORK;
        let (mut ends, mut spent) = (Vec::new(), 0);
        for input in inputs {
            let Moment { mut state, world } = input.clone();
            (self.machine.world, self.machine.fuel) = (world, FUEL);
            self.machine.random.0 = world;
            let ended = match code {
                Code::Statements(body) => self.machine.run_body(&mut state, body),
                Code::Value(value) => self
                    .machine
                    .evaluate(&mut state, value)
                    .map(|result| state.set(&self.results[0].0, result)),
            };
            spent += FUEL - self.machine.fuel;
            if spent >= SAMPLING_FUEL || self.machine.is_exhausted() {
                break;
            }
            ends.push(ended.map(|()| Moment { state, world }));
        }
        ends
    }

    /// Whether a claim is true at a moment, or `None` if that is beyond the evaluator. A claim that
    /// is ill formed does not hold.
    pub fn holds(&mut self, moment: &mut Moment, claim: &Expr) -> Option<bool> {
        self.machine.work = SAMPLING_WORK;
        self.judge(moment, claim)
    }

    fn judge(&mut self, moment: &mut Moment, claim: &Expr) -> Option<bool> {
        let Moment { state, world } = moment;
        let truth = self.machine.try_claim(*world, |machine| machine.holds(state, claim));
        if truth == Err(Stuck::IllFormed) { Some(false) } else { truth.ok() }
    }

    /// Ends that differ from `end` in one result or array. `other` is the end of another run.
    pub fn disturbed(&self, end: &Moment, other: &Moment, written: &[String]) -> Vec<Moment> {
        let mut found = Vec::new();
        let results = self.results.iter().map(|(name, ty)| (name, Some(ty)));
        for (name, ty) in results.chain(written.iter().map(|name| (name, None))) {
            let (mut own, mut other) = (end.state.clone(), other.state.clone());
            let Some(Some(value)) = own.variable(name).cloned() else { continue };
            if let Value::Reference(at) = value {
                let Cell::Array(cells) = &own.heap[at] else { continue };
                let Some(elements) = cells.iter().cloned().collect::<Option<Vec<_>>>() else {
                    continue;
                };
                for near in near_lists(&elements)
                    .into_iter()
                    .filter(|list| ty.is_some() || list.len() == elements.len())
                {
                    let mut state = own.clone();
                    Rc::make_mut(&mut state.heap)[at] =
                        Cell::Array(near.into_iter().map(Some).collect());
                    found.push(Moment { state, world: end.world });
                }
                continue;
            }
            let borrowed = other
                .variable(name)
                .cloned()
                .flatten()
                .filter(|borrowed| !matches!(borrowed, Value::Reference(_)));
            let is_allowed = |near: &Value| {
                *near != value && !(ty.is_some_and(|ty| ty.is("nat")) && *near < Value::Int(0))
            };
            for near in near(&value).into_iter().chain(borrowed).filter(is_allowed) {
                let mut state = own.clone();
                state.set(name, near);
                found.push(Moment { state, world: end.world });
            }
        }
        found
    }

    /// The parameters as Dafny text, as they were on entry.
    pub fn before(&mut self, moment: &Moment) -> Option<Values> {
        let mut state = moment.state.on_entry();
        let parameters = &self.context.program[self.context.owner].callable()?.parameters;
        parameters.iter().map(|parameter| self.written(&mut state, &parameter.name)).collect()
    }

    /// The results, and the arrays that are `written`, as Dafny text.
    pub fn after(&mut self, moment: &Moment, written: &[String]) -> Option<Values> {
        let names: Vec<String> =
            self.results.iter().map(|(name, _)| name).chain(written).cloned().collect();
        names.iter().map(|name| self.written(&mut moment.state.clone(), name)).collect()
    }

    fn written(&mut self, state: &mut State, name: &str) -> Option<(Expr, Expr)> {
        (self.machine.fuel, self.machine.work) = (CLAIM_FUEL, SAMPLING_WORK);
        let is_array = matches!(state.value(name)?, Value::Reference(_));
        let variable =
            if is_array { slice(&Expr::name(name), None, None) } else { Expr::name(name) };
        let (program, owner) = (self.machine.program, state.owner);
        let constructor = |id, index| program.path_to(owner, Symbol::Constructor(id, index));
        let value = self.machine.evaluate(state, &variable).ok()?.to_expr(&constructor)?;
        Some((variable, value))
    }
}

fn near(value: &Value) -> Vec<Value> {
    match value {
        Value::Bool(truth) => vec![Value::Bool(!truth)],
        Value::Int(number) => {
            [number + 1, number - 1, number + 2, number - 2, 0, -1].map(Value::Int).to_vec()
        }
        Value::Real(number) => {
            [1, -1].into_iter().flat_map(|step| number.shifted(step)).map(Value::Real).collect()
        }
        Value::Char(letter) => vec![Value::Char(if *letter == 'a' { 'b' } else { 'a' })],
        Value::Seq(elements) => {
            near_lists(elements).into_iter().map(|list| Value::Seq(list.into())).collect()
        }
        _ => Vec::new(),
    }
}

fn near_lists(elements: &[Value]) -> Vec<Vec<Value>> {
    let mut found = Vec::new();
    for (index, element) in elements.iter().enumerate() {
        let mut changed = elements.to_vec();
        if let Some(other) = near(element).into_iter().next() {
            changed[index] = other;
            found.push(changed);
        }
    }
    if let [rest @ .., last] = elements {
        found.extend([rest.to_vec(), [elements, std::slice::from_ref(last)].concat()]);
        found.push([std::slice::from_ref(last), rest].concat());
    }
    found.retain(|list| list != elements);
    found
}
