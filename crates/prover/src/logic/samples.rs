//! The values of terms in numbered tests.
//!
//! The interpreter does every primitive operation. Calls are followed through their definitions
//! here, so that each result is remembered at every level: the same few values come up in thousands
//! of conjectures.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use laurel_eval::{Calculator, Outcome, Stuck, Value};
use laurel_syntax::{DeclId, Program, Type};
use rustc_hash::{FxHashMap, FxHasher};

use super::{Head, Term, Theory};

/// How many values are made up for each type.
const POOL_SIZE: u64 = 96;
/// A datatype's value with more constructors than this is not worked with.
const LARGEST_VALUE: usize = 130;
const MAX_DEPTH: usize = 140;
/// The calls that the value of one term may take, besides those that are remembered.
const MAX_CALLS: usize = 2000;
/// What an operation by the interpreter counts as, besides its own count of work.
const INTERPRETER_WORK: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ValueId(usize);

/// How large the integers of a test are.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Range {
    /// For recursive functions to take.
    Small,
    /// For arithmetic alone, where a bound such as `n < 10` must not seem to hold always.
    Wide,
}

pub(super) struct Samples<'p> {
    calculator: Calculator<'p>,
    /// Each with its number of constructors.
    values: Vec<(Value, usize)>,
    ids: FxHashMap<Value, ValueId>,
    /// By a hash of the head and the arguments. A collision can only spoil a guess.
    results: FxHashMap<u64, Outcome<ValueId>>,
    by_type: FxHashMap<(Type, Range), Rc<[ValueId]>>,
    by_variable: FxHashMap<(usize, Range), Rc<[ValueId]>>,
    calls_left: usize,
}

/// Mixes two numbers into one that looks random: the finaliser of SplitMix64.
fn mix(a: u64, b: u64) -> u64 {
    let mut z = a.wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(b).wrapping_add(1);
    z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    z ^ (z >> 31)
}

impl<'p> Samples<'p> {
    pub(super) fn new(program: &'p Program, member: DeclId) -> Self {
        let mut samples = Self {
            calculator: Calculator::new(program, member),
            values: Vec::new(),
            ids: FxHashMap::default(),
            results: FxHashMap::default(),
            by_type: FxHashMap::default(),
            by_variable: FxHashMap::default(),
            calls_left: 0,
        };
        samples.intern(Value::Bool(false), 1);
        samples.intern(Value::Bool(true), 1);
        samples
    }

    fn intern(&mut self, value: Value, size: usize) -> ValueId {
        *self.ids.entry(value).or_insert_with_key(|value| {
            self.values.push((value.clone(), size));
            ValueId(self.values.len() - 1)
        })
    }
}

impl ValueId {
    pub(crate) const TRUE: Self = Self(1);

    fn of(truth: bool) -> Self {
        Self(truth.into())
    }
}

/// One evaluation.
struct Run<'r, 'p> {
    theory: &'r Theory<'p>,
    samples: &'r mut Samples<'p>,
    test: usize,
    range: Range,
    depth: usize,
}

impl<'p> Theory<'p> {
    pub(crate) fn value(&self, term: &Term, test: usize, range: Range) -> Outcome<ValueId> {
        self.run(test, range, |run| run.evaluate(term, &[]))
    }

    pub(crate) fn apply(&self, head: Head, arguments: &[ValueId]) -> Outcome<ValueId> {
        self.run(0, Range::Small, |run| run.apply(head, arguments))
    }

    /// The value of a term without variables, if it is a truth value or a small integer.
    pub(super) fn literal(&self, term: &Term) -> Option<Term> {
        let id = self.value(term, 0, Range::Small).ok()?;
        match &self.samples.borrow().values[id.0].0 {
            Value::Bool(truth) => Some(Term::bool(*truth)),
            Value::Int(number) => Some(Term::int(i32::try_from(*number).ok()?.into())),
            _ => None,
        }
    }

    fn run<T>(&self, test: usize, range: Range, work: impl FnOnce(&mut Run<'_, 'p>) -> T) -> T {
        let samples = &mut *self.samples.borrow_mut();
        samples.calls_left = MAX_CALLS;
        work(&mut Run { theory: self, samples, test, range, depth: 0 })
    }
}

impl Run<'_, '_> {
    fn evaluate(&mut self, term: &Term, parameters: &[ValueId]) -> Outcome<ValueId> {
        match term.head() {
            Head::Parameter(index) => Ok(parameters[index]),
            Head::Variable(index) => self.variable(index),
            Head::If => {
                let holds = self.evaluate(&term[0], parameters)? == ValueId::TRUE;
                self.evaluate(&term[if holds { 1 } else { 2 }], parameters)
            }
            head => {
                let mut arguments = Vec::with_capacity(term.arguments().len());
                for argument in term.arguments() {
                    arguments.push(self.evaluate(argument, parameters)?);
                }
                self.apply(head, &arguments)
            }
        }
    }

    fn apply(&mut self, head: Head, arguments: &[ValueId]) -> Outcome<ValueId> {
        self.theory.charge(1);
        match head {
            Head::Bool(truth) => return Ok(ValueId::of(truth)),
            Head::Not => return Ok(ValueId::of(arguments[0] != ValueId::TRUE)),
            Head::Equal => return Ok(ValueId::of(arguments[0] == arguments[1])),
            _ => {}
        }
        let mut hasher = FxHasher::default();
        head.hash(&mut hasher);
        let key =
            arguments.iter().fold(hasher.finish(), |key, argument| mix(key, argument.0 as u64));
        if let Some(known) = self.samples.results.get(&key) {
            return *known;
        }
        let definition =
            if let Head::Call(function) = head { self.theory.definition(function) } else { None };
        let result = match definition {
            Some(_) if self.depth >= MAX_DEPTH || self.samples.calls_left == 0 => {
                return Err(Stuck::Unknown);
            }
            Some(definition) => {
                self.samples.calls_left -= 1;
                self.depth += 1;
                let result = match self.evaluate(&definition.precondition, arguments) {
                    Ok(ValueId::TRUE) | Err(_) => self.evaluate(&definition.body, arguments),
                    Ok(_) => Err(Stuck::IllFormed),
                };
                self.depth -= 1;
                result
            }
            None => self.interpret(head, arguments),
        };
        self.samples.results.insert(key, result);
        result
    }

    fn interpret(&mut self, head: Head, arguments: &[ValueId]) -> Outcome<ValueId> {
        let Samples { calculator, values, .. } = &mut *self.samples;
        let size = 1 + arguments.iter().map(|id| values[id.0].1).sum::<usize>();
        let size = if matches!(head, Head::Constructor(..)) { size } else { 1 };
        if size > LARGEST_VALUE {
            return Err(Stuck::Unknown);
        }
        // A field without a name cannot be written as an expression.
        if let (Head::Field(_, _, field), Some((Value::Data(_, _, fields), _))) =
            (head, arguments.first().map(|id| &values[id.0]))
        {
            let value = fields.get(field).cloned().ok_or(Stuck::IllFormed)?;
            return Ok(self.samples.intern(value, 1));
        }
        let holes: Vec<Term> =
            (0..arguments.len()).map(|index| Term::new(Head::Parameter(index), [])).collect();
        let names: Vec<String> = (0..arguments.len()).map(Theory::hole).collect();
        let bound: Vec<(&str, &Value)> = names
            .iter()
            .zip(arguments)
            .map(|(name, id)| (name.as_str(), &values[id.0].0))
            .collect();
        let (value, work) =
            calculator.evaluate(&self.theory.write(&Term::new(head, holes)), &bound);
        self.theory.charge(INTERPRETER_WORK + work);
        Ok(self.samples.intern(value?, size))
    }

    fn variable(&mut self, index: usize) -> Outcome<ValueId> {
        let key = (index, self.range);
        if !self.samples.by_variable.contains_key(&key) {
            let pool = self.pool(self.theory.variable(index).ty);
            self.samples.by_variable.insert(key, pool);
        }
        let pool = &self.samples.by_variable[&key];
        let choice = mix(index as u64, self.test as u64).checked_rem(pool.len() as u64);
        Ok(pool[choice.ok_or(Stuck::Unknown)? as usize])
    }

    fn pool(&mut self, ty: Type) -> Rc<[ValueId]> {
        let key = (ty, self.range);
        if !self.samples.by_type.contains_key(&key) {
            let pool = (0..POOL_SIZE)
                .filter_map(|seed| self.make_up(&key.0, seed, (seed % 6) as usize, 0).ok())
                .collect();
            self.samples.by_type.insert(key.clone(), pool);
        }
        Rc::clone(&self.samples.by_type[&key])
    }

    /// A value of about this `size`. Induction wants values of every small size equally often, so
    /// those of numbers, sequences and datatypes are made here.
    fn make_up(&mut self, ty: &Type, seed: u64, size: usize, nesting: usize) -> Outcome<ValueId> {
        /// Beyond this, datatypes that hold one another are given up on.
        const MAX_NESTING: usize = 8;
        let theory = self.theory;
        let below = |salt: u64, limit: usize| (mix(seed, salt) % limit as u64) as usize;
        let inner_size = |salt: u64| below(salt, 4usize.saturating_sub(nesting).max(1));
        if nesting > MAX_NESTING {
            return Err(Stuck::Unknown);
        } else if ty.is("int") || ty.is("nat") || *ty == Type::Unknown {
            let is_wide = self.range == Range::Wide && nesting == 0 && below(1, 3) == 0;
            let magnitude =
                if is_wide { below(2, [12, 40, 1100][below(3, 3)]) } else { size } as i64;
            let is_negative = ty.is("int") && below(4, 4) == 0;
            return self.apply(Head::Int(if is_negative { -magnitude } else { magnitude }), &[]);
        } else if ty.is("seq") {
            let element = |index| {
                self.make_up(&ty.argument(0), mix(seed, index), inner_size(index), nesting + 1)
            };
            let elements = (10..10 + size as u64).map(element).collect::<Outcome<Vec<_>>>()?;
            return self.apply(Head::Display, &elements);
        }
        let Some(datatype) = theory.datatype(ty).filter(|_| theory.base_type(ty) == *ty) else {
            let value = self.samples.calculator.arbitrary(ty, seed)?;
            return Ok(self.samples.intern(value, 1));
        };
        let is_recursive = |field: &Type| theory.datatype(field) == Some(datatype);
        let mut constructors: Vec<(Head, Vec<Type>)> =
            (0..theory.program[datatype].constructors().len())
                .map(|index| Head::Constructor(datatype, index))
                .map(|head| (head, theory.field_types(head, ty)))
                .collect();
        let suits = |(_, fields): &(Head, Vec<Type>)| fields.iter().any(is_recursive) == (size > 0);
        if constructors.iter().any(suits) {
            constructors.retain(suits);
        }
        let (head, fields) = &constructors[below(5, constructors.len())];
        let (mut left, mut recursive) =
            (size.saturating_sub(1), fields.iter().filter(|field| is_recursive(field)).count());
        let mut values = Vec::new();
        for (salt, field) in (10..).zip(fields) {
            let (share, nesting) = if is_recursive(field) {
                recursive -= 1;
                let share = if recursive == 0 { left } else { below(salt, left + 1) };
                left -= share;
                (share, nesting + usize::from(size == 0))
            } else {
                (inner_size(salt), nesting + 1)
            };
            values.push(self.make_up(field, mix(seed, salt), share, nesting)?);
        }
        self.apply(*head, &values)
    }
}
