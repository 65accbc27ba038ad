//! Makes up small values. They come from a fixed sequence, so every run gives the same ones.

use std::hash::Hash;
use std::rc::Rc;

use laurel_syntax::ast::{ItemKind, Stmt};
use laurel_syntax::{Collection, Context, DeclId, Expr, ExprKind, Type};

use crate::machine::{Function, Machine};
use crate::numbers::{Ratio, width_of};
use crate::random::Random;
use crate::state::{Cell, State};
use crate::value::{Outcome, Stuck, Value};

const MAX_NESTING: usize = 5;

/// The type arguments in force, as written in the declaration given.
pub(crate) type Arguments<'a> = Option<&'a Frame<'a>>;

pub(crate) struct Frame<'a> {
    of: DeclId,
    types: &'a [Type],
    written_in: DeclId,
    outer: Arguments<'a>,
}

impl Machine<'_> {
    /// Makes the characters that a member names, and its numbers below `limit`, turn up in inputs.
    pub(crate) fn favour_literals(&mut self, member: DeclId, limit: i128) {
        let Some(callable) = self.program[member].callable() else { return };
        let written =
            callable.expressions().chain(callable.statements().flat_map(Stmt::expressions));
        for part in written.flat_map(Expr::descendants) {
            // The lower end of a machine integer's range. Small negative numbers turn up anyway.
            let negative = laurel_symbolic::make::as_int(part);
            self.numbers.extend(negative.filter(|number| (-limit..=-128).contains(number)));
            let ExprKind::Literal(literal) = part.kind() else { continue };
            let values = match Value::literal(literal) {
                Ok(Value::Seq(characters)) => characters.to_vec(),
                other => other.into_iter().collect(),
            };
            for value in values {
                match value {
                    Value::Int(number) if (4..limit).contains(&number) => self.numbers.push(number),
                    Value::Char(character) => self.characters.push(character),
                    _ => {}
                }
            }
        }
    }

    fn character(&mut self, number: usize) -> Value {
        Value::Char(match self.characters.len() {
            count if count > 0 && self.random.below(3) > 0 => {
                self.characters[self.random.below(count)]
            }
            // Code often treats the kinds of character apart.
            _ if self.is_strict && number >= 4 => ['A', '0', ' ', '\n'][number % 4],
            _ => char::from(b'a' + number as u8),
        })
    }

    /// Gives a value to each of these variables that a `forall` or a binding guard introduced.
    pub(crate) fn choose_unset<'a>(
        &mut self,
        context: &Context<'_>,
        state: &mut State,
        names: impl IntoIterator<Item = &'a str>,
    ) {
        for name in names {
            self.charge(1 + state.lookup_work());
            if state.variable(name).is_none()
                && let Some(variable) = context.variable(name)
            {
                let value = self.arbitrary(state, &variable.ty).ok();
                state.declare(name, value);
            }
        }
    }

    pub(crate) fn arbitrary(&mut self, state: &mut State, ty: &Type) -> Outcome<Value> {
        self.of_type(state, ty, state.owner, None, 0)
    }

    /// A result of a function about which nothing is known. The same arguments give the same one.
    pub(crate) fn arbitrary_result(
        &mut self,
        state: &State,
        key: impl Hash,
        ty: &Type,
        owner: DeclId,
    ) -> Outcome<Value> {
        let mut seed = Random(self.world);
        key.hash(&mut seed);
        let resumed = std::mem::replace(&mut self.random, seed);
        let mut scratch = state.inside(state.owner);
        let value = self.of_type(&mut scratch, ty, owner, None, 0);
        self.random = resumed;
        if scratch.heap.len() == state.heap.len() { value } else { Err(Stuck::Unknown) }
    }

    pub(crate) fn of_type(
        &mut self,
        state: &mut State,
        ty: &Type,
        owner: DeclId,
        frame: Arguments<'_>,
        depth: usize,
    ) -> Outcome<Value> {
        self.step(|machine| match ty {
            Type::Unknown => Err(Stuck::Unknown),
            Type::Tuple(parts) => {
                let parts =
                    parts.iter().map(|part| machine.of_type(state, part, owner, frame, depth));
                Ok(Value::Tuple(parts.collect::<Outcome<Vec<_>>>()?.into()))
            }
            Type::Arrow(parameters, result) if machine.is_strict => {
                let mut make = |ty: &Type| machine.of_type(state, ty, owner, frame, depth + 2);
                let key = parameters.iter().map(&mut make).collect::<Outcome<_>>()?;
                let (then, otherwise) = (make(result)?, make(result)?);
                Ok(machine.function(Function::Table { key, then, otherwise }))
            }
            Type::Arrow(_, result) => {
                let key = machine.random.next();
                Ok(machine.function(Function::Arbitrary(key, (**result).clone(), owner)))
            }
            Type::Named(name, arguments) => {
                machine.named(state, name, arguments, owner, frame, depth)
            }
        })
    }

    fn named(
        &mut self,
        state: &mut State,
        name: &str,
        types: &[Type],
        owner: DeclId,
        frame: Arguments<'_>,
        depth: usize,
    ) -> Outcome<Value> {
        let program = self.program;
        // Each world has a range of its own, so that some are crowded with equal values and some are not.
        let range = 2 + (self.world % 4) as usize * 2;
        let number = self.random.below(range) as i128;
        let length = self.random.below(5usize.saturating_sub(depth).max(1));
        let elements = |machine: &mut Self, state: &mut State, per_entry: usize| {
            let types = (0..length * per_entry).map(|index| {
                types.get(index % per_entry).cloned().unwrap_or_else(|| Type::simple("int"))
            });
            let mut values = types
                .map(|ty| machine.of_type(state, &ty, owner, frame, depth + 1))
                .collect::<Outcome<Vec<_>>>()?;
            if per_entry == 1 && machine.world % 3 == 1 {
                values.sort_unstable();
            }
            Ok(values)
        };

        Ok(match name.trim_end_matches('?') {
            "bool" => Value::Bool(number % 2 == 0),
            "nat" | "int" if !self.numbers.is_empty() && self.random.below(4) == 0 => {
                let chosen = self.random.below(self.numbers.len());
                Value::Int(self.numbers[chosen] + number % 3 - 1)
            }
            "nat" => Value::Int(number),
            "int" => Value::Int(if self.random.below(8) == 0 { -number } else { number }),
            "real" => Value::Real(Ratio::new(number - 1, 2)?),
            "char" => self.character(number as usize),
            "string" => {
                let letter = |_| {
                    let number = self.random.below(range);
                    self.character(number)
                };
                Value::Seq(Rc::new((0..length).map(letter).collect()))
            }
            "set" | "seq"
                if types.first().is_some_and(|ty| ty.is("object") || ty.is("object?")) =>
            {
                Value::collect(
                    if name == "set" { Collection::Set } else { Collection::Seq },
                    Vec::new(),
                )
            }
            "seq" => Value::collect(Collection::Seq, elements(self, state, 1)?),
            "set" => Value::collect(Collection::Set, elements(self, state, 1)?),
            "multiset" => Value::collect(Collection::Multiset, elements(self, state, 1)?),
            "map" => Value::collect(Collection::Map, elements(self, state, 2)?),
            "array" if name.ends_with('?') && number == 0 && self.is_strict => Value::Null,
            "array2" | "array3" => {
                let rank = if name.starts_with("array2") { 2 } else { 3 };
                let mut lengths: Vec<usize> = (0..rank).map(|_| self.random.below(4)).collect();
                if number % 2 == 0 {
                    lengths = vec![lengths[0]; rank];
                }
                let ty = types.first().ok_or(Stuck::Unknown)?;
                let elements = (0..lengths.iter().product::<usize>())
                    .map(|_| self.of_type(state, ty, owner, frame, depth + 1).map(Some))
                    .collect::<Outcome<_>>()?;
                state.allocate(Cell::Grid(lengths, elements))
            }
            "array" => {
                let cell = Cell::Array(elements(self, state, 1)?.into_iter().map(Some).collect());
                state.allocate(cell)
            }
            _ => {
                if let Some(width) = width_of(name) {
                    // The largest numbers are where sums wrap around.
                    let signed = if self.random.below(4) == 0 { -number } else { number };
                    return Ok(Value::Bits(width, signed.rem_euclid(1 << width)));
                }
                let position = |id: DeclId| {
                    program[id].item.type_parameters.iter().position(|parameter| parameter == name)
                };
                if let Some(frame) = frame
                    && let Some(argument) =
                        position(frame.of).and_then(|index| frame.types.get(index))
                {
                    return self.of_type(state, argument, frame.written_in, frame.outer, depth);
                }
                if position(owner).or(position(program[owner].parent)).is_some() {
                    return Ok(self.unspecified(name, number as usize));
                }
                let id = program
                    .lookup_type(owner, name)
                    .or(program.find(name))
                    .ok_or(Stuck::Unknown)?;
                if name.ends_with('?') && (depth > 1 || number == 0) {
                    return Ok(Value::Null);
                }
                self.of_declaration(
                    state,
                    id,
                    Some(&Frame { of: id, types, written_in: owner, outer: frame }),
                    depth + 1,
                )?
            }
        })
    }

    pub(crate) fn of_declaration(
        &mut self,
        state: &mut State,
        id: DeclId,
        frame: Arguments<'_>,
        depth: usize,
    ) -> Outcome<Value> {
        let program = self.program;
        match &program[id].item.kind {
            _ if depth > MAX_NESTING => Err(Stuck::Unknown),
            ItemKind::Datatype(constructors) if !constructors.is_empty() => {
                let smallest =
                    (0..constructors.len()).min_by_key(|&index| constructors[index].fields.len());
                let index =
                    match smallest {
                        Some(smallest) if depth > 3 => smallest,
                        // Of two constructors, the other is taken three times in four.
                        Some(smallest)
                            if constructors.len() == 2 && self.favours_search_trees() =>
                        {
                            if self.random.below(4) == 0 { smallest } else { 1 - smallest }
                        }
                        _ => self.random.below(constructors.len()),
                    };
                self.charge(constructors.len() / 8);
                let fields = constructors[index]
                    .fields
                    .iter()
                    .map(|field| self.of_type(state, &field.ty, id, frame, depth));
                Ok(Value::Data(id, index, fields.collect::<Outcome<Vec<_>>>()?.into()))
            }
            ItemKind::Type { base: Type::Unknown, constraint: None, .. } if self.is_strict => {
                let number = self.random.below(3);
                Ok(self.unspecified(&program[id].item.name, number))
            }
            ItemKind::Type { base, constraint, .. } => {
                let base = if *base == Type::Unknown { &Type::simple("int") } else { base };
                for _ in 0..8 {
                    let value = self.of_type(state, base, id, frame, depth.saturating_sub(1))?;
                    let Some((name, condition)) = constraint else { return Ok(value) };
                    let mut inside = state.inside(id);
                    inside.set(name, value.clone());
                    if self.holds(&mut inside, condition)? {
                        return Ok(value);
                    }
                    if self.establish(&mut inside, &[condition], None) {
                        state.heap = inside.heap.clone();
                        return inside.value(name).cloned().ok_or(Stuck::Unknown);
                    }
                }
                Err(Stuck::Unknown)
            }
            ItemKind::Class { .. } => self.arbitrary_object(state, id, frame, depth),
            _ => Err(Stuck::Unknown),
        }
    }

    /// A value of a type about which nothing is known.
    fn unspecified(&self, ty: &str, number: usize) -> Value {
        if self.is_strict { Value::Token(ty.into(), number) } else { Value::Int(number as i128) }
    }
}
