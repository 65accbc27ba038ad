//! Runs plain Java and its JML on concrete values, to judge a contract by what it lets through.
//!
//! It shares only the parser with the lowering and with `derive`. As there, overflow in code is a
//! fault, and JML's integers are unbounded.

mod expressions;
mod statements;

use std::cell::RefCell;
use std::rc::Rc;

use crate::expr::{Expr, RESULT};
use crate::jml::{Behaviour, Case, Part};
use crate::parser::parse_contract;
pub use crate::plain::Ty;
use crate::project::{MethodId, Project};

const MOST_STEPS: usize = 20_000;
const DEEPEST_CALLS: usize = 60;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Boolean(bool),
    Integer(i128, Ty),
    /// Its UTF-16 code units.
    Text(Vec<u16>),
    /// The type of its elements, and those.
    Array(Ty, Rc<RefCell<Vec<Value>>>),
    /// Of a class, by its name. It has no fields.
    Object(String),
    /// Null, or what a `void` method returns.
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// An exception or an overflow.
    Fault,
    /// It takes too long, or does something that is not followed.
    Unknown,
}

/// A call that has returned.
pub struct Call {
    pub before: Vec<Value>,
    /// The same arguments, with what the call has done to their elements.
    pub after: Vec<Value>,
    pub result: Value,
}

type Outcome<T> = Result<T, Stop>;

/// One call that is under way, or the reading of one contract.
struct Frame<'a> {
    project: &'a Project,
    id: MethodId,
    variables: Vec<(String, Value)>,
    /// The arguments on entry, where a clause is read. `None` in code.
    old: Option<&'a [Value]>,
    steps_left: &'a mut usize,
    depth: usize,
}

impl Value {
    pub fn array(element: Ty, elements: Vec<Self>) -> Self {
        Self::Array(element, Rc::new(elements.into()))
    }

    /// One that shares no array with it.
    #[must_use]
    pub fn copy(&self) -> Self {
        match self {
            Self::Array(ty, all) => {
                Self::array(ty.clone(), all.borrow().iter().map(Self::copy).collect())
            }
            other => other.clone(),
        }
    }

    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Array(_, own), Self::Array(_, other)) => Rc::ptr_eq(own, other),
            (Self::Integer(own, _), Self::Integer(other, _)) => own == other,
            _ => self == other,
        }
    }

    fn ty(&self) -> Ty {
        match self {
            Self::Boolean(_) => Ty::Boolean,
            Self::Integer(_, ty) => ty.clone(),
            Self::Text(_) => Ty::Text,
            Self::Array(element, _) => Ty::Array(element.clone().into()),
            Self::Object(class) => Ty::Object(class.clone()),
            Self::Nothing => Ty::Void,
        }
    }

    /// As a variable of this type holds it.
    fn held_as(self, ty: Ty) -> Self {
        if let Self::Integer(value, _) = self { Self::Integer(value, ty) } else { self }
    }

    fn integer(&self) -> Outcome<i128> {
        if let Self::Integer(value, _) = self { Ok(*value) } else { Err(Stop::Unknown) }
    }
}

impl Project {
    /// Runs a method on copies of the arguments. Two that are one array stay so.
    pub fn try_call(&self, id: MethodId, arguments: &[Value]) -> Outcome<Call> {
        let mut after: Vec<Value> = Vec::new();
        for argument in arguments {
            let twin = arguments
                .iter()
                .zip(&after)
                .find(|(earlier, _)| earlier.is_same(argument) && earlier.ty() == argument.ty());
            after.push(twin.map_or_else(|| argument.copy(), |(_, copy)| copy.clone()));
        }
        let mut steps_left = MOST_STEPS;
        let result = Frame::new(self, id, &after, &mut steps_left)?.body()?;
        Ok(Call { before: arguments.to_vec(), after, result })
    }

    /// Whether the arguments meet the method's precondition. A clause that has no value is not met.
    pub fn admits(&self, id: MethodId, arguments: &[Value]) -> Outcome<bool> {
        let (cases, mut steps_left) = (self.normal_cases(id)?, MOST_STEPS);
        for case in &cases {
            if Frame::new(self, id, arguments, &mut steps_left)?.applies(case, arguments)? {
                return Ok(true);
            }
        }
        Ok(cases.is_empty())
    }

    /// Whether the method's postconditions hold of a call.
    pub fn allows(&self, id: MethodId, call: &Call) -> Outcome<bool> {
        let mut steps_left = MOST_STEPS;
        for case in &self.normal_cases(id)? {
            let mut frame = Frame::new(self, id, &call.before, &mut steps_left)?;
            if !frame.applies(case, &call.before)? {
                continue;
            }
            frame
                .variables
                .iter_mut()
                .zip(&call.after)
                .for_each(|((_, own), after)| *own = after.clone());
            frame.variables.push((RESULT.to_owned(), call.result.clone()));
            for (part, _) in &case.parts {
                if let Part::Ensures(claim) = part
                    && !frame.is_met(claim)?
                {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn normal_cases(&self, id: MethodId) -> Outcome<Vec<Case>> {
        let cases = parse_contract(&self.files[id.file()].text, &self.method(id).annotations);
        let mut cases = cases.map_err(|_| Stop::Unknown)?;
        cases.retain(|case| case.behaviour != Behaviour::Exceptional);
        Ok(cases)
    }
}

impl<'a> Frame<'a> {
    fn new(
        project: &'a Project,
        id: MethodId,
        arguments: &[Value],
        steps_left: &'a mut usize,
    ) -> Outcome<Self> {
        let types = project.plain_parameters(id).ok_or(Stop::Unknown)?;
        let names = project.method(id).parameters.iter().map(|parameter| parameter.name.clone());
        let values = arguments.iter().zip(types).map(|(argument, ty)| argument.clone().held_as(ty));
        Ok(Self {
            project,
            id,
            variables: names.zip(values).collect(),
            old: None,
            steps_left,
            depth: 0,
        })
    }

    /// Reads a case's preconditions, and declares its `old` variables.
    fn applies(&mut self, case: &Case, arguments: &'a [Value]) -> Outcome<bool> {
        self.old = Some(arguments);
        for (part, _) in &case.parts {
            match part {
                Part::Requires(claim) if !self.is_met(claim)? => return Ok(false),
                Part::Old(variable, value) => {
                    let value = self.value(value)?;
                    self.variables.push((variable.name.clone(), value));
                }
                _ => {}
            }
        }
        Ok(true)
    }

    fn is_met(&mut self, claim: &Expr) -> Outcome<bool> {
        match self.condition(claim) {
            Err(Stop::Fault) => Ok(false),
            outcome => outcome,
        }
    }

    fn step(&mut self) -> Outcome<()> {
        *self.steps_left = self.steps_left.checked_sub(1).ok_or(Stop::Unknown)?;
        Ok(())
    }

    fn invoke(&mut self, id: MethodId, arguments: &[Value]) -> Outcome<Value> {
        if self.depth == DEEPEST_CALLS {
            return Err(Stop::Unknown);
        }
        Frame { depth: self.depth + 1, ..Frame::new(self.project, id, arguments, self.steps_left)? }
            .body()
    }
}
