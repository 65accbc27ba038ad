//! Java's operators on integers, booleans and references, exactly.
//!
//! In code, a result that does not fit its type is a fault. In JML it is the true number. A cast or a
//! shift drops bits in both, as it does in Java.

use laurel_symbolic::make::{equal, int, not};
use laurel_syntax::{Expr, ExprKind, Op, Type};

use super::Lower;
use super::body::{Body, Mode, is_atom};
use super::steps::Action;
use super::types::{Range, Slot, Term, Ty, Width, boolean, call};
use crate::expr::Expr as Java;

/// Each with the end of the name of the prelude's function.
pub(super) const BIT_OPERATORS: [(&str, &str); 6] = [
    ("&", "And'"),
    ("|", "Or'"),
    ("^", "Xor'"),
    ("<<", "Left'"),
    (">>", "Right'"),
    (">>>", "Unsigned'"),
];

impl Body<'_, '_> {
    pub(super) fn unary(&mut self, whole: &Java, operator: &str, operand: &Java) -> Lower<Term> {
        if operator == "!" {
            return Ok(Term::truth(not(&self.condition(operand)?)));
        }
        let term = self.value(operand)?;
        let Some(width) = term.ty.width().map(|own| own.promoted(own)) else {
            return self.outside(format_args!("`{operator}` on a `{}`", self.show(&term.ty)));
        };
        let from = |origin| exact(Op::Sub, &Term::number(origin, width), &term, width);
        Ok(match operator {
            "+" => Term { ty: Ty::Integer(width), ..term },
            "~" => from(-1),
            // Dafny would hold `-x` to the type of `x`, which it does not do with `0 - x`.
            _ => self.without_least(whole, &term, from(0), width),
        })
    }

    /// Any but those that may pass over their right side. `whole` is for messages.
    pub(super) fn binary(
        &mut self,
        whole: &Java,
        operator: &str,
        left: &Term,
        right: &Term,
    ) -> Lower<Term> {
        let compared = |op| Ok(Term::truth(Expr::binary(op, &left.expr, &right.expr)));
        match (&left.ty, &right.ty, operator) {
            (Ty::Integer(own), Ty::Integer(other), _) => match operator {
                "==" => compared(Op::Eq),
                "!=" => compared(Op::Ne),
                "<" => compared(Op::Lt),
                "<=" => compared(Op::Le),
                ">" => compared(Op::Gt),
                ">=" => compared(Op::Ge),
                "<<" | ">>" | ">>>" => self.bits(operator, left, right, own.promoted(*own)),
                "&" | "|" | "^" => self.bits(operator, left, right, own.promoted(*other)),
                _ => self.arithmetic(whole, operator, left, right, own.promoted(*other)),
            },
            (Ty::Boolean, Ty::Boolean, "==") => compared(Op::Eq),
            (Ty::Boolean, Ty::Boolean, "<==>") => compared(Op::Iff),
            (Ty::Boolean, Ty::Boolean, "!=" | "^" | "<=!=>") => compared(Op::Ne),
            (Ty::Boolean, Ty::Boolean, "&" | "|") => {
                // Dafny would check the right side only where the left does not decide.
                if self.mode == Mode::Code {
                    self.discard(right);
                }
                compared(if operator == "&" { Op::And } else { Op::Or })
            }
            (Ty::Text | Ty::Enum(_), Ty::Null, "==" | "!=") => Ok(never_null(left, operator)),
            (Ty::Null, Ty::Text | Ty::Enum(_), "==" | "!=") => Ok(never_null(right, operator)),
            (Ty::Text, Ty::Text, "==" | "!=") => {
                self.needs_string_objects("The identity of strings")
            }
            (own, other, "+") if own.is_text() || other.is_text() => self.joined(left, right),
            (own, other, "==" | "!=")
                if self.program.widens(own, other) || self.program.widens(other, own) =>
            {
                let ty = if self.program.widens(own, other) { other } else { own };
                let (left, right) = (self.converted(left, ty)?, self.converted(right, ty)?);
                let op = if operator == "==" { Op::Eq } else { Op::Ne };
                Ok(Term::truth(Expr::binary(op, &left, &right)))
            }
            (own, other, _) => self.outside(format_args!(
                "`{operator}` between `{}` and `{}`",
                self.show(own),
                self.show(other)
            )),
        }
    }

    fn arithmetic(
        &mut self,
        whole: &Java,
        operator: &str,
        left: &Term,
        right: &Term,
        width: Width,
    ) -> Lower<Term> {
        let term = match operator {
            "+" => exact(Op::Add, left, right, width),
            "-" => exact(Op::Sub, left, right, width),
            "*" => exact(Op::Mul, left, right, width),
            "%" => return Ok(remainder(left, right, width)),
            "/" => return Ok(self.quotient(whole, left, right, width)),
            _ => return self.outside(format_args!("`{operator}` on integers")),
        };
        Ok(self.without_overflow(whole, term, width))
    }

    fn quotient(&mut self, whole: &Java, left: &Term, right: &Term, width: Width) -> Term {
        let range = match left.range {
            _ if right.range.is_some_and(|divisor| !divisor.contains(0)) => {
                Range::combined(left.range, right.range, i128::checked_div)
            }
            Some(own) => Some(Range { low: -own.magnitude(), high: own.magnitude() }),
            None => None,
        };
        let term = match right.constant() {
            Some(_) => divided(Op::Div, "Div'", left, right, width, range),
            // The solver does not see for itself that a quotient is no larger than its dividend.
            None => Term::integer(
                call("Quotient'", [left.expr.clone(), right.expr.clone()]),
                width,
                range,
            ),
        };
        let (Mode::Code, Some(bounds)) = (self.mode, width.range()) else { return term };
        // Only the least value divided by -1 overflows.
        let may_be = |term: &Term, value| term.range.is_none_or(|range| range.contains(value));
        if may_be(left, bounds.low) && may_be(right, -1) {
            let is_not = |term: &Term, value| not(&equal(&term.expr, &int(value)));
            let claim = Expr::binary(Op::Or, &is_not(left, bounds.low), &is_not(right, -1));
            self.check_fit(claim, whole, width);
        }
        clamped(term, width)
    }

    /// In code, checks that the term fits its type.
    pub(super) fn without_overflow(&mut self, whole: &Java, term: Term, width: Width) -> Term {
        if self.mode != Mode::Code {
            return term;
        }
        if let Some(claim) = term.fitting(width) {
            self.check_fit(claim, whole, width);
        }
        clamped(term, width)
    }

    /// The `result` of negating `operand`, which in code must not be the least value of the type.
    pub(super) fn without_least(
        &mut self,
        whole: &Java,
        operand: &Term,
        result: Term,
        width: Width,
    ) -> Term {
        let (Mode::Code, Some(bounds)) = (self.mode, width.range()) else { return result };
        if result.fitting(width).is_some() {
            self.check_fit(not(&equal(&operand.expr, &int(bounds.low))), whole, width);
        }
        clamped(result, width)
    }

    fn check_fit(&mut self, claim: Expr, whole: &Java, width: Width) {
        if self.has_looped && self.program.options.assumes_loops_fit {
            self.emit(Action::Assume(claim));
        } else {
            self.check(claim, format!("`{whole}` may overflow the type `{}`.", width.java()));
        }
    }

    /// The prelude's functions take only values of Java's types, so JML's unbounded ones must fit.
    fn bits(&self, operator: &str, left: &Term, right: &Term, width: Width) -> Lower<Term> {
        let mask = right.constant().filter(|mask| *mask >= 0 && (mask + 1).count_ones() == 1);
        if let ("&", Some(mask)) = (operator, mask) {
            let expr = call("LowBits'", [left.expr.clone(), int(mask + 1)]);
            return Ok(Term::integer(expr, width, Some(Range { low: 0, high: mask })));
        }
        let ending = BIT_OPERATORS.iter().find(|(own, _)| *own == operator).map(|(_, name)| name);
        let name = match (width, ending) {
            (Width::Int, Some(ending)) => format!("Int{ending}"),
            (Width::Long, Some(ending)) => format!("Long{ending}"),
            _ => return self.outside(format_args!("`{operator}` on a `\\bigint`")),
        };
        Ok(Term::new(call(&name, [left.expr.clone(), right.expr.clone()]), Ty::Integer(width)))
    }

    pub(super) fn cast(&mut self, term: Term, wanted: &Ty) -> Lower<Term> {
        if let (Ty::Object(_), Ty::Object(_)) = (&term.ty, wanted)
            && !self.program.widens(&term.ty, wanted)
        {
            let slot = Slot { ty: wanted.clone(), is_nullable: term.may_be_null };
            return Ok(slot.term(ExprKind::As(term.expr, self.program.dafny_type(&slot)).into()));
        }
        let (Ty::Integer(_), Ty::Integer(width)) = (&term.ty, wanted) else {
            return Ok(Term { expr: self.converted(&term, wanted)?, ty: wanted.clone(), ..term });
        };
        let narrowing = width.cast().zip(width.range()).filter(|_| !width.holds(term.range));
        Ok(match (narrowing, term.constant()) {
            (None, _) => Term { ty: wanted.clone(), ..term },
            (Some((_, Range { low, high })), Some(value)) => {
                Term::number((value - low).rem_euclid(high - low + 1) + low, *width)
            }
            (Some((name, _)), None) => Term::new(call(name, [term.expr]), wanted.clone()),
        })
    }
}

/// A term that has been checked to fit.
fn clamped(term: Term, width: Width) -> Term {
    let Some(bounds) = width.range() else { return term };
    let own = term.range.unwrap_or(bounds);
    let within = |value: i128| value.clamp(bounds.low, bounds.high);
    Term::integer(term.expr, width, Some(Range { low: within(own.low), high: within(own.high) }))
}

/// `+`, `-` or `*` on unbounded integers.
pub(super) fn exact(op: Op, left: &Term, right: &Term, width: Width) -> Term {
    let operation = match op {
        Op::Add => i128::checked_add,
        Op::Sub => i128::checked_sub,
        _ => i128::checked_mul,
    };
    let range = Range::combined(left.range, right.range, operation);
    let [first, second] = unbounded(&left.expr, &right.expr);
    folded(Term::integer(Expr::binary(op, &first, &second), width, range), left, right)
}

/// Dafny holds a sum of nothing but elements and literals to the type of those elements, unless one
/// of them is converted.
fn unbounded(left: &Expr, right: &Expr) -> [Expr; 2] {
    let converted = |operand: &Expr| ExprKind::As(operand.clone(), Type::simple("int")).into();
    if is_element(left) && right.as_name().is_none() {
        [converted(left), right.clone()]
    } else if is_element(right) && left.as_name().is_none() {
        [left.clone(), converted(right)]
    } else {
        [left.clone(), right.clone()]
    }
}

/// Whether Dafny may give it the type of an array's or a string's elements.
fn is_element(operand: &Expr) -> bool {
    match operand.kind() {
        ExprKind::Builtin(_, inner) => inner.iter().any(is_element),
        ExprKind::If(_, then, otherwise) => is_element(then) || is_element(otherwise),
        ExprKind::Binary(Op::Div | Op::Mod, dividend, _) => is_element(dividend),
        other => matches!(other, ExprKind::Index(..)),
    }
}

fn remainder(left: &Term, right: &Term, width: Width) -> Term {
    let range = match (left.constant(), right.constant()) {
        (Some(_), Some(_)) => Range::combined(left.range, right.range, i128::checked_rem),
        _ => right.range.map(|divisor| {
            let most = (divisor.magnitude() - 1).max(0);
            Range { low: if left.is_never_negative() { 0 } else { -most }, high: most }
        }),
    };
    divided(Op::Mod, "Rem'", left, right, width, range)
}

/// Dafny's own division agrees with Java's when the dividend is not negative. A divisor that varies
/// still gets the function, which gives a quantifier over divisors its trigger.
fn divided(
    op: Op,
    name: &str,
    left: &Term,
    right: &Term,
    width: Width,
    range: Option<Range>,
) -> Term {
    let expr = match left.is_never_negative() && right.constant().is_some() {
        true => Expr::binary(op, &left.expr, &right.expr),
        false => call(name, [left.expr.clone(), right.expr.clone()]),
    };
    let term = Term::integer(expr, width, range);
    if right.constant() == Some(0) { term } else { folded(term, left, right) }
}

/// The result of an operation, as a literal if both operands are.
fn folded(result: Term, left: &Term, right: &Term) -> Term {
    let is_literal = |term: &Term| {
        term.constant().is_some_and(|value| term.range == Some(Range { low: value, high: value }))
    };
    match result.range {
        Some(Range { low, high }) if low == high && is_literal(left) && is_literal(right) => {
            Term { expr: int(low), ..result }
        }
        _ => result,
    }
}

/// The comparison of a string or an enum's constant with null, which still has Dafny check the value.
fn never_null(term: &Term, operator: &str) -> Term {
    let is_there = if is_atom(term) { boolean(true) } else { equal(&term.expr, &term.expr) };
    Term::truth(if operator == "!=" { is_there } else { not(&is_there) })
}
