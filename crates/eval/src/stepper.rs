//! Runs a member one statement at a time, from states that the caller may have changed.

use laurel_syntax::ast::{ClauseKind, Stmt, clauses_of};
use laurel_syntax::{Context, DeclId, Expr, Type};

use crate::machine::{Machine, RUN_FUEL};
use crate::state::{Cell, State};
use crate::value::{Outcome, Value};

/// The variables and the heap at some point of a run.
#[derive(Clone)]
pub struct Point {
    state: State,
    world: u64,
}

impl Point {
    /// The new variable hides any other of its name.
    pub fn declare(&mut self, name: &str, value: Value) {
        self.state.set(name, value);
    }

    /// Undoes the latest declaration of `name`.
    pub fn forget(&mut self, name: &str) {
        let variables = &mut self.state.variables;
        if let Some(latest) = variables.iter().rposition(|(own, _)| **own == *name) {
            variables.remove(latest);
        }
    }
}

/// Once it has done the work that it was allowed, everything is [`Stuck::Unknown`](crate::Stuck).
pub struct Stepper<'p> {
    machine: Machine<'p>,
    member: DeclId,
}

impl<'p> Stepper<'p> {
    pub fn new(context: &Context<'p>) -> Self {
        let mut machine = Machine::new(context.program);
        machine.favour_literals(context.owner, 100);
        Self { machine, member: context.owner }
    }

    /// Sets how much more work it may do.
    pub fn allow(&mut self, work: usize) {
        self.machine.work = work;
    }

    pub fn work_left(&self) -> usize {
        self.machine.work
    }

    pub fn is_exhausted(&self) -> bool {
        self.machine.is_exhausted()
    }

    /// A state in which the member might be called. Its preconditions need not hold.
    pub fn input(&mut self, world: u64) -> Point {
        (self.machine.world, self.machine.fuel) = (world, RUN_FUEL);
        let mut state = self.machine.arbitrary_inputs(self.member);
        // By chance alone, only trivial inputs meet some preconditions. Objects have been seen to.
        let has_objects = state.heap.iter().any(|cell| matches!(cell, Cell::Object(..)));
        let callable = self.machine.program[self.member].callable();
        if let Some(callable) = callable.filter(|_| world % 3 == 2 && !has_objects) {
            let required: Vec<&Expr> =
                clauses_of(&callable.clauses, ClauseKind::Requires).collect();
            self.machine.establish(&mut state, &required, None);
            state.old_heap = state.heap.clone();
        }
        Point { state, world }
    }

    /// Runs a statement, and tells whether control reaches the next one.
    pub fn execute(&mut self, point: &mut Point, statement: &Stmt) -> Outcome<bool> {
        (self.machine.world, self.machine.fuel) = (point.world, RUN_FUEL);
        self.machine.pass(&mut point.state, statement)
    }

    pub fn value(&mut self, point: &mut Point, expr: &Expr) -> Outcome<Value> {
        self.machine.try_claim(point.world, |machine| machine.evaluate(&mut point.state, expr))
    }

    pub fn truth(&mut self, point: &mut Point, claim: &Expr) -> Outcome<bool> {
        self.value(point, claim)?.as_bool()
    }

    pub fn integer(&mut self, point: &mut Point, expr: &Expr) -> Outcome<i128> {
        self.value(point, expr)?.as_int()
    }

    /// Some small value of the type.
    pub fn make_up(&mut self, point: &mut Point, ty: &Type) -> Outcome<Value> {
        self.machine.try_claim(point.world, |machine| machine.arbitrary(&mut point.state, ty))
    }

    /// The next of a fixed sequence of numbers. `bound` is positive.
    pub fn below(&mut self, bound: usize) -> usize {
        self.machine.random.below(bound)
    }
}
