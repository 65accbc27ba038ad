//! Expressions. Their effects become steps, in Java's order, and their values become terms.

use laurel_symbolic::make::{display, implies, int, not};
use laurel_syntax::{Collection, Expr, ExprKind, Op};

use super::Lower;
use super::body::{Body, Mode};
use super::steps::{Action, Source, Step, only_check};
use super::types::{Range, Slot, Term, Ty, Width, boolean, fresh, null, on_entry};
use crate::expr::{Expr as Java, Kind};
use crate::literals;

impl Body<'_, '_> {
    pub(super) fn value(&mut self, expr: &Java) -> Lower<Term> {
        let outer = self.at;
        if !expr.at.is_empty() {
            self.at = expr.at.start;
        }
        let term = self.own_value(expr)?;
        self.at = outer;
        Ok(term)
    }

    fn own_value(&mut self, expr: &Java) -> Lower<Term> {
        match (&expr.kind, &expr.operands[..]) {
            (Kind::Literal(ty, text), _) => self.literal(ty, text),
            (Kind::Name(_) | Kind::Field(_) | Kind::Index, _) => self.read(expr),
            (Kind::Call(name), [inner]) if name == "\\old" || name == "\\pre" => self.old(inner),
            (Kind::Call(name), [inner]) if name == "\\fresh" && self.mode == Mode::Claim => {
                let reference = self.value(inner)?;
                Ok(Term::truth(fresh(&reference.expr)))
            }
            // The elements of an array are never null.
            (Kind::Call(name), [array]) if name == "\\nonnullelements" => {
                let array = self.value(array)?;
                let is_there = self.binary(expr, "!=", &array, &Term::new(null(), Ty::Null));
                if matches!(array.ty, Ty::Array(_)) {
                    is_there
                } else {
                    self.outside(format_args!("This `{name}`"))
                }
            }
            (Kind::Call(name), _) if name.starts_with('\\') => {
                self.outside(format_args!("`{name}`"))
            }
            (Kind::Call(name), arguments) => self.call(None, name, arguments),
            (Kind::Send(name), [object, arguments @ ..]) => {
                self.call(Some(object), name, arguments)
            }
            (Kind::Unary(operator), [operand]) => self.unary(expr, operator, operand),
            (Kind::Binary(operator @ ("&&" | "||" | "==>" | "<==")), [left, right]) => {
                self.short_circuit(operator, left, right)
            }
            (Kind::Binary(operator), operands @ [_, _]) => {
                let terms = self.operands(Vec::new(), operands)?;
                self.binary(expr, operator, &terms[0], &terms[1])
            }
            (Kind::Assign(_) | Kind::Postfix(_), _) => self.assignment(expr, true),
            (Kind::Conditional, [test, then, otherwise]) => self.conditional(test, then, otherwise),
            (Kind::Cast(name), [operand]) => {
                let (ty, term) = (self.ty(name)?, self.value(operand)?);
                self.cast(term, &ty)
            }
            (Kind::New { has_body: true, .. }, _) => self.outside("An anonymous class"),
            (Kind::New { ty, listed, .. }, operands) => {
                self.only_in_code("`new`")?;
                match self.ty(ty)? {
                    Ty::Array(element) if *listed => self.listed_array(&element, operands),
                    Ty::Array(element) => self.new_array(&element, operands),
                    Ty::Object(class) if !class.is_library() => self.new_object(class, operands),
                    _ => self.outside(format_args!("`new {ty}`")),
                }
            }
            (Kind::Quantified(word, variables), _) if self.mode != Mode::Code => {
                self.quantified(word, variables, &expr.operands)
            }
            (Kind::InstanceOf(name), [object]) => {
                let object = self.value(object)?;
                self.instance_of(&object, name)
            }
            (Kind::Function, _) => self.outside("A lambda or a method reference"),
            (Kind::ClassLiteral, _) => self.outside("A class literal"),
            (Kind::Opaque(what), _) => self.outside(format_args!("An expression with {what}")),
            _ => self.outside("This expression"),
        }
    }

    pub(super) fn condition(&mut self, expr: &Java) -> Lower<Expr> {
        let term = self.value(expr)?;
        self.converted(&term, &Ty::Boolean)
    }

    /// A claim of JML. It makes no steps.
    pub(super) fn claim(&mut self, mode: Mode, expr: &Java) -> Lower<Expr> {
        self.in_mode(mode, |body| body.condition(expr))
    }

    /// The term as a value that is assigned to a variable of this type.
    pub(super) fn converted(&self, term: &Term, wanted: &Ty) -> Lower<Expr> {
        let is_small_constant = term.constant().is_some()
            && term.ty.width().is_some()
            && wanted.width().is_some_and(|width| width.holds(term.range));
        match (&term.ty, wanted) {
            (Ty::Null, Ty::Text) => self.needs_string_objects("A null `String`"),
            (Ty::Null, Ty::TextObject) => Ok(wanted.zero()),
            (Ty::Null, Ty::Enum(_)) => self.outside("A null in place of an enum's constant"),
            _ if self.program.widens(&term.ty, wanted) || is_small_constant => {
                Ok(term.expr.clone())
            }
            _ => self.outside(format_args!(
                "The conversion from `{}` to `{}`",
                self.show(&term.ty),
                self.show(wanted)
            )),
        }
    }

    pub(super) fn show(&self, ty: &Ty) -> String {
        match ty {
            Ty::Boolean => "boolean".to_owned(),
            Ty::Integer(width) => width.java().to_owned(),
            Ty::Text | Ty::TextObject => "String".to_owned(),
            Ty::Array(element) => format!("{}[]", self.show(element)),
            Ty::Object(id) | Ty::Enum(id) => self.project[*id].name.clone(),
            Ty::Null => "null".to_owned(),
            Ty::Void | Ty::Statics => "void".to_owned(),
        }
    }

    fn literal(&self, ty: &str, text: &str) -> Lower<Term> {
        // A decimal one is never negative: 2147483648 stands only after a minus sign.
        let is_decimal = !text.starts_with('0');
        let number = |width, wrapped: fn(u64) -> i128| {
            let bits = literals::bits(text)?;
            Some(Term::number(if is_decimal { bits.into() } else { wrapped(bits) }, width))
        };
        let term = match ty {
            "null" => Some(Term::new(null(), Ty::Null)),
            "boolean" => Some(Term::truth(boolean(text == "true"))),
            "int" => number(Width::Int, |bits| (bits as i32).into()),
            "long" => number(Width::Long, |bits| (bits as i64).into()),
            "char" => literals::character(text).map(|unit| Term::number(unit.into(), Width::Char)),
            "String" => literals::string(text).map(|units| {
                let units: Vec<Expr> = units.into_iter().map(|unit| int(unit.into())).collect();
                self.string_literal(display(Collection::Seq, &units))
            }),
            _ => return self.outside(format_args!("The type `{ty}`")),
        };
        term.map_or_else(|| self.outside("This literal"), Ok)
    }

    fn old(&mut self, inner: &Java) -> Lower<Term> {
        match self.mode {
            Mode::Code => self.outside("`\\old` in code"),
            Mode::Entry => self.value(inner),
            Mode::Claim => {
                let term = self.in_mode(Mode::Entry, |body| body.value(inner))?;
                Ok(Term { expr: on_entry(&term.expr), ..term })
            }
        }
    }

    fn short_circuit(&mut self, operator: &str, left: &Java, right: &Java) -> Lower<Term> {
        let left = self.condition(left)?;
        let (mut steps, right) = self.apart(|body| body.condition(right))?;
        let is_evaluated = |left: &Expr| if operator == "||" { not(left) } else { left.clone() };
        if only_check(&steps) {
            self.check_under(&is_evaluated(&left), steps);
            return Ok(Term::truth(match operator {
                "&&" => Expr::binary(Op::And, &left, &right),
                "||" => Expr::binary(Op::Or, &left, &right),
                "==>" => implies(&left, &right),
                _ => Expr::binary(Op::Or, &left, &not(&right)),
            }));
        }
        let result = self.saved(&Term::truth(left));
        steps.push(self.assigning(&result, right));
        self.emit(Action::If(is_evaluated(&result.expr), steps, Vec::new()));
        Ok(result)
    }

    fn conditional(&mut self, test: &Java, then: &Java, otherwise: &Java) -> Lower<Term> {
        let test = self.condition(test)?;
        let then = self.apart(|body| body.value(then))?;
        let otherwise = self.apart(|body| body.value(otherwise))?;
        self.choice(test, then, otherwise)
    }

    /// One of two values, each with the steps that lead to it.
    pub(super) fn choice(
        &mut self,
        test: Expr,
        (mut first_steps, first): (Vec<Step>, Term),
        (mut second_steps, second): (Vec<Step>, Term),
    ) -> Lower<Term> {
        if first.ty == Ty::Void {
            self.emit(Action::If(test, first_steps, second_steps));
            return Ok(first);
        }
        let is_narrowed = |constant: &Term, other: Width| {
            constant.ty == Ty::Integer(Width::Int)
                && constant.constant().is_some()
                && other.holds(constant.range)
        };
        let ty = match (&first.ty, &second.ty) {
            (Ty::Integer(own), _) if is_narrowed(&second, *own) => first.ty.clone(),
            (_, Ty::Integer(own)) if is_narrowed(&first, *own) => second.ty.clone(),
            (own, other) if self.program.widens(other, own) => own.clone(),
            (Ty::Integer(own), Ty::Integer(other)) if !first.ty.widens_to(&second.ty) => {
                Ty::Integer(own.promoted(*other))
            }
            (_, other) => other.clone(),
        };
        let values = (self.converted(&first, &ty)?, self.converted(&second, &ty)?);
        let slot = Slot { ty, is_nullable: first.may_be_null || second.may_be_null };
        let range = Range::joined(first.range, second.range);
        if only_check(&first_steps) && only_check(&second_steps) {
            self.check_under(&test, first_steps);
            self.check_under(&not(&test), second_steps);
            return Ok(Term { range, ..slot.term(ExprKind::If(test, values.0, values.1).into()) });
        }
        let result = self.temporary(&slot, None);
        first_steps.push(self.assigning(&result, values.0));
        second_steps.push(self.assigning(&result, values.1));
        self.emit(Action::If(test, first_steps, second_steps));
        Ok(Term { range, ..result })
    }

    /// Makes the checks, but only where `premise` holds.
    fn check_under(&mut self, premise: &Expr, checks: Vec<Step>) {
        for mut check in checks {
            if let Action::Assert(claim) | Action::Assume(claim) = &mut check.action {
                *claim = implies(premise, claim);
            }
            self.steps.push(check);
        }
    }

    fn assigning(&mut self, variable: &Term, value: Expr) -> Step {
        let source = Source::Value(value);
        self.writes.note_source(&variable.expr.to_string(), &variable.ty, &source);
        let action = Action::Assign(vec![variable.expr.clone()], source);
        Step { action, origin: self.origin(super::Role::Code) }
    }
}
