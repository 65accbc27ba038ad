//! States at one place in a member, found by running it on inputs that meet its preconditions.

use laurel_syntax::{Expr, Scope, Step};

use crate::machine::{CLAIMS_WORK, Machine, RUN_FUEL, SAMPLING_FUEL};
use crate::state::State;
use crate::value::{Outcome, Stuck, Value};

const SAMPLES: usize = 24;
const MAX_TRIES: u64 = 1500;

/// States that can arise at one place. Once the claims tried on them have taken much work, every
/// further one is [`Stuck::Unknown`].
#[derive(Clone)]
pub struct Samples<'p> {
    pub(crate) machine: Machine<'p>,
    /// Each with its world.
    pub(crate) states: Vec<(State, u64)>,
    certain: bool,
}

impl<'p> Samples<'p> {
    /// The states in which a statement inserted at `scope` would run.
    pub fn at(scope: &Scope<'p>) -> Self {
        Self::collect(scope, None)
    }

    /// The states in which the innermost loop checks its invariants, the last time too.
    pub fn at_loop_head(scope: &Scope<'p>) -> Self {
        Self::collect(scope, scope.path.iter().rposition(|step| matches!(step, Step::Looping(_))))
    }

    pub fn is_empty(&self) -> bool {
        self.states.is_empty()
    }

    /// False if some condition on the way could not be evaluated, so that a state may be impossible.
    pub fn is_certain(&self) -> bool {
        self.certain
    }

    /// The value of `expr` in each state in turn.
    pub fn values<'a>(
        &'a mut self,
        expr: &'a Expr,
    ) -> impl Iterator<Item = Outcome<Value>> + use<'a, 'p> {
        let Self { machine, states, .. } = self;
        states.iter_mut().map(move |(state, world)| {
            machine.try_claim(*world, |machine| machine.evaluate(state, expr))
        })
    }

    /// The value of `expr`, if it is the same in every state.
    pub fn constant(&mut self, expr: &Expr) -> Option<Value> {
        let mut values = self.values(expr);
        let first = values.next()?.ok()?;
        values.all(|value| value.as_ref() == Ok(&first)).then_some(first)
    }

    /// `head` is the step of the path at whose loop head the states are taken, if any.
    fn collect(scope: &Scope<'p>, head: Option<usize>) -> Self {
        let wanted = if head.is_some() { 6 * SAMPLES } else { SAMPLES };
        let mut machine = Machine::new(scope.context.program);
        if head.is_some() {
            machine.favour_literals(scope.context.owner, 100);
        }
        let (mut sure, mut unsure, mut spent) = (Vec::new(), Vec::new(), 0);
        for world in 0..MAX_TRIES {
            let has_enough = sure.len() >= wanted || unsure.len() >= 3 * wanted;
            if has_enough || spent > SAMPLING_FUEL || machine.is_exhausted() {
                break;
            }
            (machine.world, machine.fuel) = (world, RUN_FUEL);
            match machine.reach(scope, head) {
                Some((state, true)) => sure.push((state, world)),
                Some((state, false)) => unsure.push((state, world)),
                None => {}
            }
            spent += RUN_FUEL - machine.fuel;
        }
        // Where conditions can be judged only for trivial inputs, the few sure states would mislead.
        let certain = sure.len() * 4 >= unsure.len();
        let states =
            if certain { sure } else { sure.into_iter().chain(unsure).take(wanted).collect() };
        machine.work = CLAIMS_WORK;
        Self { machine, states, certain }
    }
}

impl Machine<'_> {
    /// Runs the member on new inputs up to the place. Also tells whether every condition was judged.
    fn reach(&mut self, scope: &Scope<'_>, head: Option<usize>) -> Option<(State, bool)> {
        let mut state = self.arbitrary_inputs(scope.context.owner);
        let mut certain = true;
        for (index, step) in scope.path.iter().enumerate() {
            if self.is_exhausted() {
                return None;
            }
            let passed = match step {
                Step::Assumed(condition) => {
                    self.charge(condition.descendants().count());
                    self.choose_unset(&scope.context, &mut state, condition.free_names());
                    self.holds(&mut state, condition)
                }
                Step::Matched(subject, pattern) => {
                    state.declare_unknown(pattern.variables());
                    self.evaluate(&mut state, subject)
                        .and_then(|value| self.bind(&mut state, pattern, &value))
                }
                Step::Looping(statement) => {
                    self.enter_loop(&mut state, statement, head == Some(index))
                }
                Step::Passed(statement) => self.pass(&mut state, statement),
            };
            match passed {
                Ok(true) => {}
                Ok(false) | Err(Stuck::IllFormed) => return None,
                Err(Stuck::Unknown) => certain = false,
            }
        }
        let names = scope.context.variables.iter().map(|variable| variable.name.as_str());
        self.choose_unset(&scope.context, &mut state, names);
        Some((state, certain))
    }
}
