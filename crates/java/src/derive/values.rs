//! Expressions, run on symbols.

use super::decide::interval;
use super::make::{and, binary, build, choice, eq, fits, int, le, lt, ne, not, or, sub, truth};
use super::run::{Fault, Run};
use super::simplify::simplified;
use super::state::State;
use super::term::{Op, Role, Symbol, Term};
use crate::ast::TypeName;
use crate::expr::{Expr, Kind};
use crate::plain::{Ty, limit, number};

/// Nobody would read a clause with a larger term in it.
const LARGEST_TERM: usize = 400;

pub(super) type Value = (Term, Ty);

/// The term of a value that is assigned or promoted to a type.
pub(super) fn converted((term, ty): &Value, wanted: &Ty) -> Term {
    if *wanted == Ty::Long && *ty != Ty::Long {
        Term::new(Op::Widen, [term.clone()])
    } else {
        term.clone()
    }
}

fn has_an_assignment(expr: &Expr) -> bool {
    expr.descendants().iter().any(|part| matches!(part.kind, Kind::Assign(_) | Kind::Postfix(_)))
}

impl Run<'_> {
    pub(super) fn condition(&mut self, expr: &Expr, state: &mut State) -> Option<Term> {
        let (term, _) = self.value(expr, state).filter(|(_, ty)| *ty == Ty::Boolean)?;
        // A test of where a search ended is one of whether it found anything.
        Some(if term.has_a_binder() { simplified(&term, &self.facts(state)) } else { term })
    }

    /// The value for a variable or a result of this type.
    pub(super) fn initial(
        &mut self,
        ty: &TypeName,
        expr: &Expr,
        state: &mut State,
    ) -> Option<Value> {
        let value = self.value(expr, state)?;
        let ty = if ty.name == "var" { value.1.clone() } else { Ty::of(ty)? };
        Some((converted(&value, &ty), ty))
    }

    pub(super) fn values(&mut self, all: &[Expr], state: &mut State) -> Option<Vec<Value>> {
        all.iter().map(|expr| self.value(expr, state)).collect()
    }

    pub(super) fn value(&mut self, expr: &Expr, state: &mut State) -> Option<Value> {
        let value = match (&expr.kind, &expr.operands[..]) {
            (Kind::Literal("boolean", text), _) => (truth(text == "true"), Ty::Boolean),
            (Kind::Literal("String", text), _) => (Term::new(Op::Text(text.clone()), []), Ty::Text),
            (Kind::Literal(ty, text), _) => match number(ty, text)? {
                // Java reads such an escape even in a comment.
                (value, Ty::Char) if !text.contains("\\u") => {
                    (Term::new(Op::Char(value, text.clone()), []), Ty::Char)
                }
                (value, Ty::Long) => (Term::new(Op::Widen, [int(value)]), Ty::Long),
                (value, ty) => (int(value), ty),
            },
            (Kind::Name(name), _) => self.named(name, state)?,
            (Kind::Field(name), [object]) => match expr.as_path().and_then(|path| limit(&path)) {
                Some((value, ty)) => (int(value), ty),
                None if name == "length" => {
                    let (array, _) = self.value(object, state)?;
                    (state.length(&array)?, Ty::Int)
                }
                None => return None,
            },
            (Kind::Index, operands) => {
                let values = self.values(operands, state)?;
                self.element(&values[0], &values[1].0, state)?
            }
            (Kind::Unary(operator), [operand]) => {
                let value = self.value(operand, state)?;
                self.unary(operator, value, state)?
            }
            (Kind::Binary("&&"), [left, right]) => {
                let left = self.condition(left, state)?;
                (and([left.clone(), self.value_if(&left, right, state)?.0]), Ty::Boolean)
            }
            (Kind::Binary("||"), [left, right]) => {
                let left = self.condition(left, state)?;
                (or([left.clone(), self.value_if(&not(&left), right, state)?.0]), Ty::Boolean)
            }
            (Kind::Binary(operator), operands) => {
                let values = self.values(operands, state)?;
                self.operation(operator, &values[0], &values[1], state)?
            }
            (Kind::Conditional, [test, then, otherwise]) => {
                let test = self.condition(test, state)?;
                let then = self.value_if(&test, then, state)?;
                let otherwise = self.value_if(&not(&test), otherwise, state)?;
                let ty = if then.1 == otherwise.1 {
                    then.1.clone()
                } else {
                    then.1.promoted(&otherwise.1)
                };
                (choice(&test, &converted(&then, &ty), &converted(&otherwise, &ty)), ty)
            }
            (Kind::Cast(ty), [operand]) => match (self.value(operand, state)?, Ty::of(ty)?) {
                (value, ty) if value.1.widens_to(&ty) => (converted(&value, &ty), ty),
                ((term, _), ty) => (build(Op::Cast(ty.clone()), vec![term]), ty),
            },
            (Kind::Assign(_) | Kind::Postfix(_), _) => self.assignment(expr, state)?,
            (Kind::New { has_body: false, ty, listed }, operands) => {
                let (ty, values) = (Ty::of(ty)?, self.values(operands, state)?);
                let symbol = Symbol::new(Role::New(expr.at.start), "", &ty).term();
                match ty {
                    Ty::Object(_) if values.is_empty() => {}
                    _ if *listed => state.list(&symbol, &values)?,
                    _ => self.allocate(&symbol, &values, state)?,
                }
                (symbol, ty)
            }
            (Kind::Call(_) | Kind::Send(_), _) => self.call(expr, state)?,
            _ => return None,
        };
        (value.0.size() <= LARGEST_TERM).then_some(value)
    }

    fn named(&mut self, name: &str, state: &mut State) -> Option<Value> {
        if let Some(variable) = state.variable(name) {
            return Some((variable.value.clone()?, variable.ty.clone()));
        }
        let (ty, value) = self.project.plain_constant(self.id().class, name)?;
        Some((converted(&self.value(value, state)?, &ty), ty))
    }

    /// An operand that is evaluated only under a condition. It may have no effect.
    fn value_if(&mut self, condition: &Term, expr: &Expr, state: &mut State) -> Option<Value> {
        let (mut inner, writes) = (state.supposing(condition), self.writes.len());
        let value = self.value(expr, &mut inner)?;
        state.arrays = inner.arrays;
        (!has_an_assignment(expr) && self.writes.len() == writes).then_some(value)
    }

    fn unary(&mut self, operator: &str, (term, ty): Value, state: &State) -> Option<Value> {
        let wide = ty.promoted(&ty);
        Some(match operator {
            "!" => (not(&term), Ty::Boolean),
            "+" => (term, wide),
            "~" => (sub(&int(-1), &term), wide),
            _ => {
                self.need(state, &ne(&term, &int(wide.range()?.0)), Fault::Overflow);
                (sub(&int(0), &term), wide)
            }
        })
    }

    fn operation(
        &mut self,
        operator: &'static str,
        left: &Value,
        right: &Value,
        state: &State,
    ) -> Option<Value> {
        let (first, second) = (&left.0, &right.0);
        if !left.1.is_primitive() || !right.1.is_primitive() {
            return None;
        }
        let test = match (operator, left.1 == Ty::Boolean) {
            ("==", _) => eq(first, second),
            ("!=", _) | ("^", true) => ne(first, second),
            ("&", true) => and([first.clone(), second.clone()]),
            ("|", true) => or([first.clone(), second.clone()]),
            ("<", _) => lt(first, second),
            ("<=", _) => le(first, second),
            (">", _) => lt(second, first),
            (">=", _) => le(second, first),
            _ => return self.arithmetic(operator, left, right, state),
        };
        Some((test, Ty::Boolean))
    }

    fn arithmetic(
        &mut self,
        operator: &'static str,
        left: &Value,
        right: &Value,
        state: &State,
    ) -> Option<Value> {
        let is_shift = matches!(operator, "<<" | ">>" | ">>>");
        let ty = left.1.promoted(if is_shift { &left.1 } else { &right.1 });
        let (first, second) = (converted(left, &ty), converted(right, &ty));
        let op = match operator {
            "+" => Op::Add,
            "-" => Op::Sub,
            "*" => Op::Mul,
            "/" => Op::Div,
            "%" => Op::Rem,
            _ => return Some((binary(Op::Bits(operator, ty.clone()), &first, &right.0), ty)),
        };
        let term = binary(op.clone(), &first, &second);
        match op {
            Op::Div | Op::Rem => self.need(state, &ne(&second, &int(0)), Fault::Undefined),
            _ => self.fit(&term, &ty, state)?,
        }
        if op == Op::Div {
            let is_safe = or([ne(&first, &int(ty.range()?.0)), ne(&second, &int(-1))]);
            self.need(state, &is_safe, Fault::Overflow);
        }
        Some((term, ty))
    }

    fn fit(&mut self, term: &Term, ty: &Ty, state: &State) -> Option<()> {
        let range = ty.range()?;
        if interval(term).is_none_or(|own| own.0 < range.0 || own.1 > range.1) {
            self.need(state, &fits(term, range), Fault::Overflow);
        }
        Some(())
    }

    fn assignment(&mut self, whole: &Expr, state: &mut State) -> Option<Value> {
        let (target, one) = (&whole.operands[0], Expr::literal("int", "1"));
        let place = match target.kind {
            Kind::Index => self.values(&target.operands, state)?,
            _ => Vec::new(),
        };
        let (before, ty) = match &place[..] {
            [array, (index, _)] => {
                self.element(array, index, state).map(|(term, ty)| (Some(term), ty))?
            }
            _ => {
                state.variable(target.as_name()?).map(|own| (own.value.clone(), own.ty.clone()))?
            }
        };
        let mut value = self.value(whole.operands.get(1).unwrap_or(&one), state)?;
        if let Kind::Assign(Some(operator)) | Kind::Postfix(operator) = whole.kind {
            value = self.operation(operator, &(before.clone()?, ty.clone()), &value, state)?;
            if value.1 != ty {
                self.fit(&value.0, &ty, state)?;
            }
        }
        let after = converted(&value, &ty);
        match &place[..] {
            [(array, _), (index, _)] => self.store(array, index, &after, state)?,
            _ => state.variable(target.as_name()?)?.value = Some(after.clone()),
        }
        Some((if matches!(whole.kind, Kind::Postfix(_)) { before? } else { after }, ty))
    }
}
