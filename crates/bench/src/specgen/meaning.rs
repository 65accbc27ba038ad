//! Whether a contract means anything, judged by seeded runs of the Java.

use fastrand::Rng;
use laurel_java::trial::{Call, Stop, Ty, Value};
use laurel_java::{MethodId, Project};
use laurel_project::java::methods;
use serde::{Deserialize, Serialize};

use super::Outcome;

const SEED: u64 = 1;
const INPUTS: usize = 400;
const FEWEST_ALTERED: usize = 20;
const CHARACTERS: &[u8] = b"abcabcxyzABLPZ019 +-*/%()";

/// Counts of inputs. One on which a run or a clause of ours cannot be evaluated is in none of them.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Meaning {
    name: String,
    /// The code runs without a fault; and the precondition still refuses it.
    safe: usize,
    safe_but_refused: usize,
    /// The precondition refuses it, and the reference's is not known to.
    refused_unlike_reference: usize,
    /// Its output was altered; and a postcondition then failed.
    altered: usize,
    rejected: usize,
    /// The precondition admits it, and yet the code faults or a postcondition fails.
    broken: usize,
}

impl Meaning {
    pub(super) fn of(project: &Project, id: MethodId, reference: &Project) -> Self {
        let mut meaning = Self { name: project.title(id), ..Self::default() };
        let theirs =
            methods(reference).map(|(_, id)| id).find(|id| reference.title(*id) == meaning.name);
        let (mut random, types) = (Rng::with_seed(SEED), project.plain_parameters(id));
        let mut calls = Vec::new();
        for _ in 0..INPUTS {
            let Some(arguments) = types.as_ref().and_then(|types| input(types, &mut random)) else {
                break;
            };
            let Ok(is_admitted) = project.admits(id, &arguments) else { continue };
            let call = project.try_call(id, &arguments);
            meaning.safe += usize::from(call.is_ok());
            if !is_admitted {
                meaning.safe_but_refused += usize::from(call.is_ok());
                let is_refused =
                    theirs.is_some_and(|id| reference.admits(id, &arguments) == Ok(false));
                meaning.refused_unlike_reference += usize::from(!is_refused);
                continue;
            }
            match call {
                Ok(call) => calls.push(call),
                Err(stop) => meaning.broken += usize::from(stop == Stop::Fault),
            }
        }
        // An argument is an output if some call changes it.
        let is_output = |&position: &usize| {
            calls.iter().any(|call| call.before[position] != call.after[position])
        };
        let outputs: Vec<usize> =
            (0..types.map_or(0, |types| types.len())).filter(is_output).collect();
        for mut call in calls {
            meaning.broken += usize::from(project.allows(id, &call) == Ok(false));
            if alter_output(&mut call, &outputs, &mut random)
                && let Ok(is_allowed) = project.allows(id, &call)
            {
                meaning.altered += 1;
                meaning.rejected += usize::from(!is_allowed);
            }
        }
        meaning
    }

    pub(super) fn outcome(&self) -> Outcome {
        if self.broken > 0 {
            Outcome::Broken
        } else if self.safe_but_refused > 0 && self.refused_unlike_reference > 0 {
            Outcome::AsksTooMuch
        } else if self.altered < FEWEST_ALTERED {
            Outcome::NotJudged
        } else if self.rejected * 2 < self.altered {
            Outcome::SaysTooLittle
        } else {
            Outcome::Meaningful
        }
    }
}

/// How large the values of one input are.
#[derive(Clone, Copy)]
struct Scale {
    magnitude: i128,
    has_extremes: bool,
    /// Most of its arrays have this length, since many methods want two that are alike.
    length: usize,
}

fn input(types: &[Ty], random: &mut Rng) -> Option<Vec<Value>> {
    let magnitude = [2, 4, 10, 40, 1000][random.usize(..5)];
    let scale =
        Scale { magnitude, has_extremes: random.usize(..4) == 0, length: random.usize(..7) };
    let mut arguments: Vec<Value> = Vec::new();
    for (position, ty) in types.iter().enumerate() {
        // For arrays this makes two parameters one object.
        let twin = types[..position]
            .iter()
            .position(|other| other == ty)
            .filter(|_| random.usize(..10) == 0);
        arguments
            .push(twin.map(|twin| arguments[twin].clone()).or_else(|| value(ty, scale, random))?);
    }
    Some(arguments)
}

fn value(ty: &Ty, scale: Scale, random: &mut Rng) -> Option<Value> {
    let length = if random.usize(..4) == 0 { random.usize(..7) } else { scale.length };
    let character = |random: &mut Rng| {
        CHARACTERS[random.usize(..CHARACTERS.len().min(scale.magnitude as usize))]
    };
    Some(match ty {
        Ty::Boolean => Value::Boolean(random.bool()),
        Ty::Text => Value::Text((0..length).map(|_| character(random).into()).collect()),
        Ty::Array(element) => {
            let mut elements: Vec<Value> =
                (0..length).map(|_| value(element, scale, random)).collect::<Option<_>>()?;
            if random.usize(..4) == 0 {
                elements.sort_by_key(
                    |own| if let Value::Integer(number, _) = own { *number } else { 0 },
                );
            }
            Value::array((**element).clone(), elements)
        }
        _ => {
            let (low, high) = ty.range()?;
            let number = match random.usize(..6) {
                0 if scale.has_extremes => low + random.i128(0..3),
                1 if scale.has_extremes => high - random.i128(0..3),
                2 if scale.has_extremes => random.i128(low..=high),
                _ if *ty == Ty::Char => character(random).into(),
                0 | 3 => random.i128(-scale.magnitude..0),
                _ => random.i128(0..=scale.magnitude),
            };
            Value::Integer(ty.wrapped(number), ty.clone())
        }
    })
}

/// Changes the result, or one of these arguments. Tells whether there was anything to change.
fn alter_output(call: &mut Call, outputs: &[usize], random: &mut Rng) -> bool {
    let changed =
        call.after.iter_mut().enumerate().filter(|(position, _)| outputs.contains(position));
    let mut all: Vec<&mut Value> = changed.map(|(_, value)| value).collect();
    all.extend(Some(&mut call.result).filter(|result| **result != Value::Nothing));
    random.choice(all).is_some_and(|output| alter(output, random))
}

/// By little, since a near miss is the hardest to reject.
fn alter(value: &mut Value, random: &mut Rng) -> bool {
    match value {
        Value::Boolean(truth) => *truth = !*truth,
        Value::Integer(number, ty) => {
            *number = ty.wrapped(*number + [-1, 1, -1, 1, -2, 2, -5, 5][random.usize(..8)])
        }
        Value::Text(units) => units.push(CHARACTERS[0].into()),
        Value::Array(_, elements) => {
            return random
                .choice(elements.borrow_mut().iter_mut())
                .is_some_and(|own| alter(own, random));
        }
        Value::Object(_) | Value::Nothing => return false,
    }
    true
}
