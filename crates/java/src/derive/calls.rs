//! Calls. A method of the project is run in place, which gives what its own contract will say.

use super::make::{abs, binary, eq, int, ne, truth};
use super::run::{Fault, Jump, Run, Write};
use super::state::{Array, State, hole};
use super::term::{Op, Role, Symbol, Term};
use super::values::{Value, converted};
use crate::expr::{Expr, Kind};
use crate::plain::Ty;
use crate::project::{ClassId, MethodId};

const DEEPEST_CALLS: usize = 5;

impl Run<'_> {
    pub(super) fn call(&mut self, call: &Expr, state: &mut State) -> Option<Value> {
        let (object, name, arguments) = match (&call.kind, &call.operands[..]) {
            (Kind::Send(name), [object, arguments @ ..]) => (Some(object), name, arguments),
            (Kind::Call(name), arguments) => (None, name, arguments),
            _ => return None,
        };
        let (project, own) = (self.project, self.id().class);
        let class = match object.map(|object| (object, object.as_name())) {
            None | Some((_, Some("this"))) => own,
            Some((_, Some(class @ ("Math" | "Arrays")))) => {
                let arguments = self.values(arguments, state)?;
                return self.library_call(class, name, &arguments, state);
            }
            Some((_, Some(class))) if state.variable(class).is_none() => {
                project.find_class(own, class)?
            }
            Some((object, _)) => match self.value(object, state)? {
                (_, Ty::Object(class)) => project.find_class(own, &class)?,
                receiver => {
                    let arguments = self.values(arguments, state)?;
                    return self.built_in(call, &receiver, &arguments, state);
                }
            },
        };
        let arguments = self.values(arguments, state)?;
        self.own_call(class, name, &arguments, state)
    }

    fn own_call(
        &mut self,
        class: ClassId,
        name: &str,
        arguments: &[Value],
        state: &mut State,
    ) -> Option<Value> {
        let types: Vec<Ty> = arguments.iter().map(|(_, ty)| ty.clone()).collect();
        let id = self.project.plain_callee(class, name, &types)?;
        if self.calls.contains(&id) || self.calls.len() > DEEPEST_CALLS {
            return None;
        }
        let end = self.whole_body(id, arguments, state.clone())?;
        state.arrays = end.arrays;
        Some((end.result.unwrap_or(truth(true)), Ty::of(self.project.method(id).result.as_ref()?)?))
    }

    /// The state in which a method returns.
    pub(super) fn whole_body(
        &mut self,
        id: MethodId,
        arguments: &[Value],
        mut state: State,
    ) -> Option<State> {
        let (method, first_jump) = (self.project.method(id), self.jumps.len());
        state.variables.clear();
        for (parameter, argument) in method.parameters.iter().zip(arguments) {
            let ty = Ty::of(&parameter.ty)?;
            state.declare(&parameter.name, ty.clone(), Some(converted(argument, &ty)));
        }
        self.calls.push(id);
        let end = self.statements(method.code.as_ref()?, state);
        self.calls.pop();
        let mut ways = self.landing(first_jump, |jump| *jump == Jump::Return);
        ways.extend(end?);
        ways.iter_mut().for_each(|way| way.variables.clear());
        State::joined(ways)
    }

    fn library_call(
        &mut self,
        class: &str,
        name: &str,
        arguments: &[Value],
        state: &mut State,
    ) -> Option<Value> {
        let (array, value) = match (class, name, arguments) {
            ("Math", "abs", [(term, ty)]) => {
                let ty = ty.promoted(ty);
                self.need(state, &ne(term, &int(ty.range()?.0)), Fault::Overflow);
                return Some((abs(term), ty));
            }
            ("Math", "min" | "max", [(first, own), (second, other)]) => {
                let op = if name == "min" { Op::Min } else { Op::Max };
                return Some((binary(op, first, second), own.promoted(other)));
            }
            ("Arrays", "fill", [(array, _), (value, _)]) => (array, value.clone()),
            // The sorted elements have no other name than the one that they have in the end.
            ("Arrays", "sort", [(array, Ty::Array(element))]) => {
                (array, Term::new(Op::Now((**element).clone()), [array.clone(), hole(0).term()]))
            }
            _ => return None,
        };
        state.arrays.get(array)?;
        self.write(
            Write { path: state.path.clone(), array: array.clone(), target: truth(true), value },
            state,
        );
        Some((truth(true), Ty::Void))
    }

    /// A method of a string or an array.
    fn built_in(
        &mut self,
        call: &Expr,
        receiver: &Value,
        arguments: &[Value],
        state: &mut State,
    ) -> Option<Value> {
        let (Kind::Send(name), (own, ty)) = (&call.kind, receiver) else { return None };
        let (ty, array) = match (ty, name.as_str(), arguments) {
            (Ty::Text, "length", []) => return Some((state.length(own)?, Ty::Int)),
            (Ty::Text, "isEmpty", []) => {
                return Some((eq(&state.length(own)?, &int(0)), Ty::Boolean));
            }
            (Ty::Text, "charAt", [(index, _)]) => return self.element(receiver, index, state),
            (Ty::Text, "equals", [(other, Ty::Text)]) => {
                return Some((eq(own, other), Ty::Boolean));
            }
            (Ty::Text, "toCharArray", []) => {
                let contents = Term::new(Op::Element(Ty::Char), [own.clone(), hole(0).term()]);
                (Ty::Array(Ty::Char.into()), Array { lengths: vec![state.length(own)?], contents })
            }
            (Ty::Array(_), "clone", []) => (ty.clone(), state.arrays.get(own)?.clone()),
            _ => return None,
        };
        let symbol = Symbol::new(Role::New(call.at.start), "", &ty).term();
        state.arrays.insert(symbol.clone(), array);
        Some((symbol, ty))
    }
}
