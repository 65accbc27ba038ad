//! Expressions of Java and JML, on concrete values.

use super::Value::{Array, Boolean, Integer, Nothing, Object, Text};
use super::{Frame, MOST_STEPS, Outcome, Stop, Ty, Value};
use crate::ast::Variable;
use crate::expr::{Expr, Kind};
use crate::literals;
use crate::plain::{limit, number};

fn known<T>(value: Option<T>) -> Outcome<T> {
    value.ok_or(Stop::Unknown)
}

/// The index, if it is in range.
fn position(index: &Value, length: usize) -> Outcome<usize> {
    usize::try_from(index.integer()?).ok().filter(|index| *index < length).ok_or(Stop::Fault)
}

fn filled(ty: &Ty, lengths: &[Value]) -> Outcome<Value> {
    Ok(match (ty, lengths) {
        (Ty::Array(element), [length, rest @ ..]) => {
            let length = usize::try_from(length.integer()?).map_err(|_| Stop::Fault)?;
            known((length * length <= MOST_STEPS * 10).then_some(()))?;
            let elements = (0..length).map(|_| filled(element, rest)).collect::<Outcome<_>>()?;
            Value::array((**element).clone(), elements)
        }
        (Ty::Boolean, _) => Boolean(false),
        _ if ty.is_primitive() => Integer(0, ty.clone()),
        _ => Nothing,
    })
}

impl Frame<'_> {
    pub(super) fn condition(&mut self, expr: &Expr) -> Outcome<bool> {
        if let Boolean(value) = self.value(expr)? { Ok(value) } else { Err(Stop::Unknown) }
    }

    pub(super) fn values(&mut self, all: &[Expr]) -> Outcome<Vec<Value>> {
        all.iter().map(|expr| self.value(expr)).collect()
    }

    fn variable(&mut self, name: &str) -> Option<&mut Value> {
        self.variables.iter_mut().rfind(|(own, _)| own == name).map(|(_, value)| value)
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Outcome<Value> {
        match (&expr.kind, &expr.operands[..]) {
            (Kind::Binary("&&"), [left, right]) => {
                Ok(Boolean(self.condition(left)? && self.condition(right)?))
            }
            (Kind::Binary("||"), [left, right]) => {
                Ok(Boolean(self.condition(left)? || self.condition(right)?))
            }
            (Kind::Binary("==>"), [left, right]) => {
                Ok(Boolean(!self.condition(left)? || self.condition(right)?))
            }
            (Kind::Conditional, [test, then, otherwise]) => {
                let branch = if self.condition(test)? { then } else { otherwise };
                self.value(branch)
            }
            (Kind::Call(name), [inner]) if name == "\\old" => self.old(inner),
            (Kind::Call(_) | Kind::Send(_), _) => self.call(expr),
            (Kind::Quantified(word, variables), [range, body]) => {
                self.quantified(word, variables, range, body)
            }
            (Kind::Assign(_) | Kind::Postfix(_), _) => self.assignment(expr),
            (Kind::Name(name), _) => match self.variable(name) {
                Some(value) => Ok(value.clone()),
                None => {
                    let (ty, value) = known(self.project.plain_constant(self.id.class, name))?;
                    Ok(self.value(value)?.held_as(ty))
                }
            },
            (Kind::Field(name), _) if name != "length" => {
                known(expr.as_path().and_then(|path| limit(&path)))
                    .map(|(value, ty)| Integer(value, ty))
            }
            (kind, operands) => {
                let operands = self.values(operands)?;
                self.strict(kind, &operands)
            }
        }
    }

    /// An operator that evaluates all of its operands.
    fn strict(&self, kind: &Kind, operands: &[Value]) -> Outcome<Value> {
        Ok(match (kind, operands) {
            (Kind::Literal("null", _), _) => Nothing,
            (Kind::Literal("boolean", text), _) => Boolean(text == "true"),
            (Kind::Literal("String", text), _) => Text(known(literals::string(text))?),
            (Kind::Literal(ty, text), _) => {
                known(number(ty, text)).map(|(value, ty)| Integer(value, ty))?
            }
            (Kind::Field(_), [Array(_, all)]) => Integer(all.borrow().len() as i128, Ty::Int),
            (Kind::Index, [Array(_, all), index]) => {
                let all = all.borrow();
                all[position(index, all.len())?].clone()
            }
            (Kind::Unary("!"), [Boolean(value)]) => Boolean(!value),
            (Kind::Unary("~"), [operand]) => self.binary("-", &Integer(-1, Ty::Int), operand)?,
            (Kind::Unary(sign), [operand]) => self.binary(sign, &Integer(0, Ty::Int), operand)?,
            (Kind::Binary(operator), [left, right]) => self.binary(operator, left, right)?,
            (Kind::Cast(ty), [Integer(value, _)]) => match known(Ty::of(ty))? {
                // `\bigint`. No operation on two values of Java's types goes beyond what it holds.
                Ty::Object(name) => Integer(*value, Ty::Object(name)),
                ty => Integer(ty.wrapped(*value), ty),
            },
            (Kind::New { ty, listed, has_body: false }, _) => match known(Ty::of(ty))? {
                Ty::Array(element) if *listed => {
                    let elements =
                        operands.iter().map(|own| own.clone().held_as((*element).clone()));
                    Value::array((*element).clone(), elements.collect())
                }
                Ty::Object(class) if operands.is_empty() => Object(class),
                ty @ Ty::Array(_) => filled(&ty, operands)?,
                _ => return Err(Stop::Unknown),
            },
            _ => return Err(Stop::Unknown),
        })
    }

    /// In code, a number that does not fit its type is a fault.
    fn fitted(&self, value: i128, ty: Ty) -> Outcome<Value> {
        if self.old.is_none() && ty.wrapped(value) != value {
            Err(Stop::Fault)
        } else {
            Ok(Integer(value, ty))
        }
    }

    fn binary(&self, operator: &str, left: &Value, right: &Value) -> Outcome<Value> {
        Ok(Boolean(match (operator, left, right) {
            ("==" | "<==>", ..) => left.is_same(right),
            ("!=" | "<=!=>", ..) | ("^", Boolean(_), _) => !left.is_same(right),
            ("&", Boolean(left), Boolean(right)) => *left && *right,
            ("|", Boolean(left), Boolean(right)) => *left || *right,
            ("<", ..) => left.integer()? < right.integer()?,
            ("<=", ..) => left.integer()? <= right.integer()?,
            (">", ..) => left.integer()? > right.integer()?,
            (">=", ..) => left.integer()? >= right.integer()?,
            _ => return self.arithmetic(operator, left, right),
        }))
    }

    fn arithmetic(&self, operator: &str, left: &Value, right: &Value) -> Outcome<Value> {
        let (first, second, own) = (left.integer()?, right.integer()?, left.ty());
        let (ty, shifted) = (own.promoted(&right.ty()), own.promoted(&own));
        let bits = if shifted == Ty::Long { 64 } else { 32 };
        let distance = second.rem_euclid(bits);
        let value = match operator {
            "+" => known(first.checked_add(second))?,
            "-" => known(first.checked_sub(second))?,
            "*" => known(first.checked_mul(second))?,
            "/" => first.checked_div(second).ok_or(Stop::Fault)?,
            "%" => first.checked_rem(second).ok_or(Stop::Fault)?,
            "&" => first & second,
            "|" => first | second,
            "^" => first ^ second,
            "<<" => return Ok(Integer(shifted.wrapped(first << distance), shifted)),
            ">>" => return Ok(Integer(first >> distance, shifted)),
            ">>>" => {
                return Ok(Integer(
                    shifted.wrapped(first.rem_euclid(1 << bits) >> distance),
                    shifted,
                ));
            }
            _ => return Err(Stop::Unknown),
        };
        self.fitted(value, if own.is_primitive() { ty } else { own })
    }

    fn assignment(&mut self, whole: &Expr) -> Outcome<Value> {
        let target = &whole.operands[0];
        let place =
            if target.kind == Kind::Index { self.values(&target.operands)? } else { Vec::new() };
        let before =
            if place.is_empty() { self.value(target)? } else { self.strict(&Kind::Index, &place)? };
        let mut value =
            whole.operands.get(1).map_or(Ok(Integer(1, Ty::Int)), |own| self.value(own))?;
        if let Kind::Assign(Some(operator)) | Kind::Postfix(operator) = whole.kind {
            value = self.binary(operator, &before, &value)?;
        }
        if let Integer(number, _) = value {
            value = self.fitted(number, before.ty())?;
        }
        match &place[..] {
            [Array(_, all), index] => {
                all.borrow_mut()[position(index, usize::MAX)?] = value.clone()
            }
            _ => *known(self.variable(known(target.as_name())?))? = value.clone(),
        }
        Ok(if matches!(whole.kind, Kind::Postfix(_)) { before } else { value })
    }

    fn old(&mut self, inner: &Expr) -> Outcome<Value> {
        let now = self.variables.clone();
        self.variables
            .iter_mut()
            .zip(known(self.old)?)
            .for_each(|((_, own), old)| *own = old.clone());
        let value = self.value(inner);
        self.variables = now;
        value
    }

    fn call(&mut self, call: &Expr) -> Outcome<Value> {
        let (receiver, name, arguments) = match (&call.kind, &call.operands[..]) {
            (Kind::Send(name), [object, arguments @ ..]) => match object.as_name() {
                Some("this") => (Nothing, name, arguments),
                Some(class) if self.variable(class).is_none() => {
                    (Object(class.to_owned()), name, arguments)
                }
                _ => (self.value(object)?, name, arguments),
            },
            (Kind::Call(name), arguments) => (Nothing, name, arguments),
            _ => return Err(Stop::Unknown),
        };
        let arguments = self.values(arguments)?;
        let class = match &receiver {
            Nothing => Some(self.id.class),
            Object(class) => {
                self.project.find_class(self.id.class, class).filter(|own| !own.is_library())
            }
            _ => None,
        };
        let Some(class) = class else { return self.library_call(&receiver, name, &arguments) };
        let types: Vec<Ty> = arguments.iter().map(Value::ty).collect();
        self.invoke(known(self.project.plain_callee(class, name, &types))?, &arguments)
    }

    fn library_call(&self, receiver: &Value, name: &str, arguments: &[Value]) -> Outcome<Value> {
        let character = |unit: &u16| Integer((*unit).into(), Ty::Char);
        let class = if let Object(class) = receiver { class.as_str() } else { "" };
        Ok(match (class, receiver, name, arguments) {
            ("Math", _, "abs", [Integer(value, ty)]) => {
                self.fitted(value.abs(), ty.promoted(ty))?
            }
            ("Math", _, "min", [Integer(a, own), Integer(b, other)]) => {
                Integer(*a.min(b), own.promoted(other))
            }
            ("Math", _, "max", [Integer(a, own), Integer(b, other)]) => {
                Integer(*a.max(b), own.promoted(other))
            }
            ("Arrays", _, "sort", [Array(_, all)]) => {
                all.borrow_mut().sort_by_key(|element| element.integer().ok());
                Nothing
            }
            ("Arrays", _, "fill", [Array(ty, all), value]) => {
                all.borrow_mut().fill(value.clone().held_as(ty.clone()));
                Nothing
            }
            (_, Array(ty, all), "clone", []) => Value::array(ty.clone(), all.borrow().clone()),
            (_, Text(units), "length", []) => Integer(units.len() as i128, Ty::Int),
            (_, Text(units), "isEmpty", []) => Boolean(units.is_empty()),
            (_, Text(units), "charAt", [index]) => character(&units[position(index, units.len())?]),
            (_, Text(_), "equals", [other]) => Boolean(receiver == other),
            (_, Text(units), "toCharArray", []) => {
                Value::array(Ty::Char, units.iter().map(character).collect())
            }
            _ => return Err(Stop::Unknown),
        })
    }

    /// Of one variable, both of whose bounds are in the range.
    fn quantified(
        &mut self,
        word: &str,
        variables: &[Variable],
        range: &Expr,
        body: &Expr,
    ) -> Outcome<Value> {
        let [Variable { name, ty }] = variables else { return Err(Stop::Unknown) };
        let (ty, mut bounds) = (known(Ty::of(ty))?, [None, None]);
        self.find_bounds(name, range, &mut bounds)?;
        let mut total = i128::from(word == "\\product");
        for own in known(bounds[0])?..=known(bounds[1])? {
            self.step()?;
            self.variables.push((name.clone(), Integer(own, ty.clone())));
            let value = if self.condition(range)? { self.value(body)? } else { Nothing };
            self.variables.pop();
            match (word, value) {
                ("\\forall", Boolean(false)) => return Ok(Boolean(false)),
                ("\\exists", Boolean(true)) => return Ok(Boolean(true)),
                ("\\num_of", Boolean(true)) => total += 1,
                ("\\sum", Integer(term, _)) => total = known(total.checked_add(term))?,
                ("\\product", Integer(term, _)) => total = known(total.checked_mul(term))?,
                (_, Nothing | Boolean(_)) => {}
                _ => return Err(Stop::Unknown),
            }
        }
        Ok(match word {
            "\\forall" | "\\exists" => Boolean(word == "\\forall"),
            _ => Integer(total, Ty::Long),
        })
    }

    /// The first lower and the first upper bound. Each may be one too wide.
    fn find_bounds(
        &mut self,
        name: &str,
        range: &Expr,
        bounds: &mut [Option<i128>; 2],
    ) -> Outcome<()> {
        match (&range.kind, &range.operands[..]) {
            (Kind::Binary("&&"), parts) => {
                parts.iter().try_for_each(|part| self.find_bounds(name, part, bounds))
            }
            (Kind::Binary("<" | "<="), [low, high]) | (Kind::Binary(">" | ">="), [high, low]) => {
                for (bound, (own, other)) in bounds.iter_mut().zip([(high, low), (low, high)]) {
                    if bound.is_none() && own.as_name() == Some(name) {
                        *bound = Some(self.value(other)?.integer()?);
                    }
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }
}
