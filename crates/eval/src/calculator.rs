//! Values of expressions outside any run, for testing conjectures about functions.

use laurel_syntax::{DeclId, Expr, Program, Type};

use crate::machine::{Machine, RUN_FUEL};
use crate::random::Random;
use crate::state::State;
use crate::value::{Outcome, Value};

/// The work that one value may take.
const WORK: usize = 60_000;

/// Evaluates expressions as they would be read inside one declaration. The values that it gives,
/// functions and objects too, stay good for as long as it lives.
pub struct Calculator<'p> {
    machine: Machine<'p>,
    state: State,
}

impl<'p> Calculator<'p> {
    pub fn new(program: &'p Program, owner: DeclId) -> Self {
        Self { machine: Machine::new(program), state: State::empty(owner) }
    }

    /// A small value of `ty`. The same seed gives the same one.
    pub fn arbitrary(&mut self, ty: &Type, seed: u64) -> Outcome<Value> {
        self.refuel();
        (self.machine.random, self.machine.world) = (Random(seed), seed);
        self.machine.arbitrary(&mut self.state, ty)
    }

    /// The value of `expr` where each of `variables` has the value beside it, and the work that
    /// this took.
    pub fn evaluate(
        &mut self,
        expr: &Expr,
        variables: &[(&str, &Value)],
    ) -> (Outcome<Value>, usize) {
        self.refuel();
        // A function without a body must mean the same in every evaluation.
        self.machine.world = 0;
        let value = self.state.scoped(|state| {
            for (name, value) in variables {
                state.set(name, (*value).clone());
            }
            self.machine.evaluate(state, expr)
        });
        (value, WORK - self.machine.work)
    }

    fn refuel(&mut self) {
        (self.machine.fuel, self.machine.work) = (RUN_FUEL, WORK);
    }
}

/// The values that a method with no parameters prints, in order.
pub fn printed(program: &Program, method: DeclId) -> Outcome<Vec<Value>> {
    let mut machine = Machine::new(program);
    (machine.fuel, machine.output) = (machine.work, Some(Vec::new()));
    machine.perform(&mut State::empty(method))?;
    Ok(machine.output.unwrap_or_default())
}
