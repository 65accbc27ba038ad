//! Tries claims on small concrete states, which is far cheaper than asking Dafny.
//!
//! It runs the member on made-up inputs that meet its preconditions, up to the place of the hint.
//! It understands only part of Dafny, and says so by getting [`Stuck`]. Its answers order and thin
//! out candidates; nothing is ever called true or false on their strength.

mod arbitrary;
mod audit;
mod disturb;
mod expressions;
mod members;
mod quantifiers;
mod runs;
mod statements;
mod value;

use std::collections::BTreeMap;
use std::rc::Rc;

use laurel_syntax::{Binding, DeclId, Expr, Program, Scope, Step, Type};

use self::arbitrary::Random;
use self::audit::Audit;
pub(crate) use self::audit::suspect;
pub(crate) use self::runs::{Code, Moment, Runner};
pub(crate) use self::value::Value;

const SAMPLES: usize = 24;
const MAX_TRIES: u64 = 1500;
/// The steps that one run may take, and all the runs for one place together.
const RUN_FUEL: usize = 20_000;
const SAMPLING_FUEL: usize = 400_000;
const CLAIM_FUEL: usize = 3_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stuck {
    /// An index out of range, a precondition that does not hold, and so on.
    IllFormed,
    /// Beyond this evaluator, or its fuel.
    Unknown,
}

pub(crate) type Outcome<T> = Result<T, Stuck>;

/// The variables and the heap at one moment.
#[derive(Clone, Debug)]
struct State {
    owner: DeclId,
    /// Innermost last. `None` is a value that is not known.
    variables: Vec<(String, Option<Value>)>,
    heap: Rc<Vec<Cell>>,
    old_heap: Rc<Vec<Cell>>,
}

#[derive(Clone, Debug)]
enum Cell {
    Array(Vec<Option<Value>>),
    Object(DeclId, BTreeMap<String, Value>),
}

#[derive(Clone, Debug)]
enum Function {
    Lambda(Binding, State),
    Declared(DeclId, Option<Value>),
    /// Stands for any function at all: its results are made up from its arguments.
    Arbitrary(u64, Type, DeclId),
}

#[derive(Clone)]
struct Machine<'p> {
    program: &'p Program,
    functions: Vec<Function>,
    random: Random,
    /// Varies the meaning of functions without a body from one state to the next.
    world: u64,
    fuel: usize,
    depth: usize,
    /// Integers that are worth trying besides the small ones.
    numbers: Vec<i128>,
    /// The same for characters.
    characters: Vec<char>,
    audit: Option<Audit>,
}

/// States that can arise at one place.
#[derive(Clone)]
pub(crate) struct Samples<'p> {
    machine: Machine<'p>,
    states: Vec<(State, u64)>,
    /// False if some condition on the way could not be evaluated, so that a state may be impossible.
    pub(crate) certain: bool,
}

impl<'p> Samples<'p> {
    pub(crate) fn at(scope: &Scope<'p>) -> Self {
        Self::collect(scope, None)
    }

    /// The states in which the innermost loop checks its invariants, the last time too.
    pub(crate) fn at_loop_head(scope: &Scope<'p>) -> Self {
        Self::collect(scope, scope.path.iter().rposition(|step| matches!(step, Step::Looping(_))))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.states.is_empty()
    }

    fn collect(scope: &Scope<'p>, head: Option<usize>) -> Self {
        let wanted = if head.is_some() { 6 * SAMPLES } else { SAMPLES };
        let mut machine = Machine::new(scope.context.program);
        if head.is_some() {
            machine.favour_literals(scope.context.owner, 100);
        }
        let (mut sure, mut unsure, mut spent) = (Vec::new(), Vec::new(), 0);
        for world in 0..MAX_TRIES {
            if sure.len() >= wanted || unsure.len() >= 3 * wanted || spent > SAMPLING_FUEL {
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
        Self { machine, states, certain }
    }

    /// The value of `expr` in each state in turn.
    pub(crate) fn values<'a>(
        &'a mut self,
        expr: &'a Expr,
    ) -> impl Iterator<Item = Outcome<Value>> + use<'a, 'p> {
        let Self { machine, states, .. } = self;
        states.iter_mut().map(move |(state, world)| {
            (machine.world, machine.fuel) = (*world, CLAIM_FUEL);
            let functions = machine.functions.len();
            let value = machine.evaluate(state, expr);
            machine.functions.truncate(functions);
            value
        })
    }

    /// The value of `expr`, if it is the same in every state.
    pub(crate) fn constant(&mut self, expr: &Expr) -> Option<Value> {
        let mut values = self.values(expr);
        let first = values.next()?.ok()?;
        values.all(|value| value.as_ref() == Ok(&first)).then_some(first)
    }
}

impl<'p> Machine<'p> {
    fn new(program: &'p Program) -> Self {
        let (functions, numbers, characters) = Default::default();
        Self {
            program,
            functions,
            random: Random(0),
            world: 0,
            fuel: 0,
            depth: 0,
            numbers,
            characters,
            audit: None,
        }
    }
    /// Runs the member on new inputs up to the place. Also tells whether every condition was judged.
    fn reach(&mut self, scope: &Scope<'_>, head: Option<usize>) -> Option<(State, bool)> {
        let mut state = self.arbitrary_inputs(scope);
        let mut certain = true;
        for (index, step) in scope.path.iter().enumerate() {
            let passed = match step {
                Step::Assumed(condition) => {
                    self.choose_unset(scope, &mut state, condition);
                    self.evaluate(&mut state, condition).and_then(|value| value.as_bool())
                }
                Step::Matched(subject, pattern) => {
                    pattern
                        .variables()
                        .into_iter()
                        .for_each(|it| state.variables.push((it.name.clone(), None)));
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
        for variable in &scope.context.variables {
            self.choose_unset(scope, &mut state, &Expr::name(&variable.name));
        }
        Some((state, certain))
    }

    /// Takes a step, and runs a rule that may recurse.
    fn step<T>(&mut self, rule: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        const MAX_DEPTH: usize = 120;
        self.fuel =
            self.fuel.checked_sub(1).filter(|_| self.depth < MAX_DEPTH).ok_or(Stuck::Unknown)?;
        self.depth += 1;
        let outcome = rule(self);
        self.depth -= 1;
        outcome
    }
}

impl State {
    fn variable(&mut self, name: &str) -> Option<&mut Option<Value>> {
        self.variables.iter_mut().rev().find(|(own, _)| own == name).map(|(_, value)| value)
    }

    fn set(&mut self, name: &str, value: Value) {
        self.variables.push((name.to_owned(), Some(value)));
    }

    /// Runs `rule`, and then forgets the variables that it declared.
    fn scoped<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let declared = self.variables.len();
        let outcome = rule(self);
        self.variables.truncate(declared);
        outcome
    }

    fn allocate(&mut self, cell: Cell) -> Value {
        Rc::make_mut(&mut self.heap).push(cell);
        Value::Reference(self.heap.len() - 1)
    }
}
