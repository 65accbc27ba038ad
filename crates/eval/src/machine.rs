//! The evaluator's own state, and the two limits on its effort.
//!
//! *Fuel* counts the steps of one run or one claim, and ends those that loop or recurse for long.
//! *Work* is spent over a whole call into this crate. It also counts what makes a step dear, such
//! as large values and many variables, and so bounds the time whatever the program.

use std::rc::Rc;

use laurel_core::suspicion::{Breach, Detour};
use laurel_syntax::{Binding, DeclId, Program, Type, Variable};

use crate::random::Random;
use crate::state::State;
use crate::value::{Outcome, Stuck, Value};

/// The steps that one run may take.
pub(crate) const RUN_FUEL: usize = 20_000;
/// No further run starts once those for one purpose have taken this many steps.
pub(crate) const SAMPLING_FUEL: usize = 400_000;
pub(crate) const CLAIM_FUEL: usize = 3_000;
/// The work that a set of runs may take.
pub(crate) const SAMPLING_WORK: usize = 3_000_000;
/// The work that all the claims tried on one set of samples may take.
pub(crate) const CLAIMS_WORK: usize = 8_000_000;

const MAX_DEPTH: usize = 120;

#[derive(Clone)]
pub(crate) struct Machine<'p> {
    pub(crate) program: &'p Program,
    pub(crate) functions: Vec<Function>,
    pub(crate) random: Random,
    /// Varies the meaning of functions without a body from one state to the next.
    pub(crate) world: u64,
    pub(crate) fuel: usize,
    pub(crate) work: usize,
    depth: usize,
    /// Integers that are worth trying besides the small ones.
    pub(crate) numbers: Vec<i128>,
    /// The same for characters.
    pub(crate) characters: Vec<char>,
    pub(crate) audit: Option<Audit>,
}

#[derive(Clone, Debug)]
pub(crate) enum Function {
    Lambda(Rc<Binding>, State),
    Declared(DeclId, Option<Value>),
    /// Stands for any function at all: its results are made up from its arguments.
    Arbitrary(u64, Type, DeclId),
}

/// What is noted during a run whose claims are checked. Only the member's own statements are
/// audited, not its callees'.
#[derive(Clone, Default)]
pub(crate) struct Audit {
    pub(crate) plan: Option<Plan>,
    pub(crate) detour: Option<Detour>,
    /// Set when the run stops. `Some(None)` if that was through no fault of the member's.
    pub(crate) breach: Option<Option<Breach>>,
    pub(crate) passes: usize,
}

/// A detour to take, without its values, and the variables that get them.
#[derive(Clone)]
pub(crate) struct Plan {
    pub(crate) detour: Detour,
    pub(crate) variables: Vec<Variable>,
}

impl<'p> Machine<'p> {
    pub(crate) fn new(program: &'p Program) -> Self {
        Self {
            program,
            functions: Vec::new(),
            random: Random(0),
            world: 0,
            fuel: 0,
            work: SAMPLING_WORK,
            depth: 0,
            numbers: Vec::new(),
            characters: Vec::new(),
            audit: None,
        }
    }

    /// Takes a step, and runs a rule that may recurse.
    pub(crate) fn step<T>(&mut self, rule: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        self.charge(1);
        if self.fuel == 0 || self.depth >= MAX_DEPTH || self.is_exhausted() {
            return Err(Stuck::Unknown);
        }
        self.fuel -= 1;
        self.depth += 1;
        let outcome = rule(self);
        self.depth -= 1;
        outcome
    }

    pub(crate) fn charge(&mut self, work: usize) {
        self.work = self.work.saturating_sub(work);
    }

    pub(crate) fn is_exhausted(&self) -> bool {
        self.work == 0
    }

    pub(crate) fn function(&mut self, function: Function) -> Value {
        self.functions.push(function);
        Value::Function(self.functions.len() - 1)
    }

    /// Judges a claim in the given world, with fuel of its own.
    pub(crate) fn try_claim<T>(&mut self, world: u64, judge: impl FnOnce(&mut Self) -> T) -> T {
        (self.world, self.fuel) = (world, CLAIM_FUEL);
        let functions = self.functions.len();
        let outcome = judge(self);
        self.functions.truncate(functions);
        outcome
    }
}
