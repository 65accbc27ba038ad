//! The evaluator's own state, and the two limits on its effort.
//!
//! *Fuel* counts the steps of one run or one claim, and ends those that loop or recurse for long.
//! *Work* is spent over a whole call into this crate. It also counts what makes a step dear, such
//! as large values and many variables, and so bounds the time whatever the program.

use std::collections::BTreeMap;
use std::rc::Rc;

use laurel_syntax::{Binding, DeclId, Program, Type};

use crate::audit::Audit;
use crate::objects::Invocation;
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
    /// Whether runs must be ones that Dafny could confirm. Values of a type parameter are then
    /// tokens, function values can be written down, and every type's constraint is checked.
    pub(crate) is_strict: bool,
    /// Whether it matters that a lemma's or a method's call of itself comes to an end.
    pub(crate) follows_recursion: bool,
    pub(crate) audit: Option<Box<Audit>>,
    /// How many calls lie between the member and the code that is running.
    pub(crate) nesting: usize,
    /// The calls with which the objects of the latest inputs were built.
    pub(crate) history: Vec<Invocation>,
    /// The types that the variables of each member are declared with, once they have been needed.
    pub(crate) declared: BTreeMap<DeclId, BTreeMap<&'p str, &'p Type>>,
    /// What `print` statements have been given, if that is wanted.
    pub(crate) output: Option<Vec<Value>>,
}

#[derive(Clone, Debug)]
pub(crate) enum Function {
    Lambda(Rc<Binding>, State),
    Declared(DeclId, Option<Value>),
    /// Stands for any function at all: its results are made up from its arguments.
    Arbitrary(u64, Type, DeclId),
    /// Gives `then` for the arguments `key`, and `otherwise` for all others.
    Table {
        key: Vec<Value>,
        then: Value,
        otherwise: Value,
    },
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
            is_strict: false,
            follows_recursion: false,
            audit: None,
            nesting: 0,
            history: Vec::new(),
            declared: BTreeMap::new(),
            output: None,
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

    /// Runs code that is not the member's own.
    pub(crate) fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        self.nesting += 1;
        let outcome = rule(self);
        self.nesting -= 1;
        outcome
    }

    /// Runs a rule that is no part of the run, and so leaves no mark on its audit.
    pub(crate) fn aside<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let audit = self.audit.take();
        let outcome = rule(self);
        self.audit = audit;
        outcome
    }

    pub(crate) fn charge(&mut self, work: usize) {
        self.work = self.work.saturating_sub(work);
    }

    /// Whether there is too little depth left for another call.
    pub(crate) fn is_too_deep(&self) -> bool {
        self.depth > MAX_DEPTH * 3 / 4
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
