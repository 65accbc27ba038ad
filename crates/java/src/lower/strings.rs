//! Strings.
//!
//! Most programs only look at a string's characters, and then it is a plain sequence of them, which
//! the solver and the searches do best with. A program that asks whether two strings are the same
//! object, or has a null one, is lowered again with strings that have an identity. That of a literal
//! is 0, since Java keeps one object for each. That of any other string is left open.

use laurel_symbolic::make::{display, equal, index, int, not, size};
use laurel_syntax::{Collection, Expr, ExprKind, Op};

use super::Lower;
use super::body::{Body, Mode};
use super::steps::Source;
use super::types::{CHAR, INT, Slot, Term, Ty, Width, call};

impl Body<'_, '_> {
    pub(super) fn string_literal(&self, units: Expr) -> Term {
        match self.program.has_string_objects {
            true => Term::new(call("Text'", [int(0), units]), Ty::TextObject),
            false => Term::new(units, Ty::Text),
        }
    }

    /// Gives up on this lowering, in favour of one with strings that have an identity.
    pub(super) fn needs_string_objects<T>(&self, what: &str) -> Lower<T> {
        self.program.wants_string_objects.set(true);
        self.outside(what)
    }

    /// A string that the program works out. In JML it has only its characters.
    pub(super) fn new_string(&mut self, units: Expr) -> Term {
        if !self.program.has_string_objects || self.mode != Mode::Code {
            return Term::new(units, Ty::Text);
        }
        let made = Source::Method(call("NewText'", [units]));
        self.temporary(&Slot::plain(Ty::TextObject), Some(made))
    }

    /// The characters that `String.valueOf` gives.
    pub(super) fn spelt(&self, term: &Term) -> Lower<Expr> {
        let word = |text: &str| {
            let units: Vec<Expr> = text.bytes().map(|unit| int(unit.into())).collect();
            display(Collection::Seq, &units)
        };
        let value = term.expr.clone();
        Ok(match &term.ty {
            Ty::Text | Ty::TextObject => term.units(),
            Ty::Integer(Width::Char) => call("Letter'", [value]),
            Ty::Integer(_) => call("Decimal'", [value]),
            Ty::Boolean => ExprKind::If(value, word("true"), word("false")).into(),
            other => return self.outside(format_args!("A `{}` as a string", self.show(other))),
        })
    }

    /// `left + right`, where either is a string. If that is too long for a string, Java is out of
    /// memory, so it does not matter what the prelude gives.
    pub(super) fn joined(&mut self, left: &Term, right: &Term) -> Lower<Term> {
        let (first, second) = (self.spelt(left)?, self.spelt(right)?);
        // The compiler joins two literals, and the result is one too.
        if let (ExprKind::Display(_, start), ExprKind::Display(_, end)) =
            (first.kind(), second.kind())
        {
            return Ok(self.string_literal(display(Collection::Seq, start.iter().chain(end))));
        }
        Ok(self.new_string(call("Joined'", [first, second])))
    }

    pub(super) fn string_method(
        &mut self,
        receiver: &Term,
        name: &str,
        arguments: &[Term],
    ) -> Lower<Term> {
        let own = receiver.units();
        let is_there = |term: &Term| not(&equal(&term.expr, &Ty::TextObject.zero()));
        Ok(match (name, arguments) {
            ("length", []) => Term::length(size(&own)),
            ("isEmpty", []) => Term::truth(equal(&size(&own), &int(0))),
            ("charAt", [at]) => {
                self.strings.push(own.clone());
                Term::new(index(&own, &self.converted(at, &INT)?), CHAR)
            }
            ("equals", [other]) if other.ty == Ty::TextObject && other.may_be_null => {
                // The first part only has Dafny check the receiver.
                let parts = [
                    Expr::binary(Op::Ge, &size(&own), &int(0)),
                    is_there(other),
                    equal(&own, &other.units()),
                ];
                Term::truth(Expr::all(parts).expect("it has parts"))
            }
            ("equals", [other]) if other.ty.is_text() => Term::truth(equal(&own, &other.units())),
            ("startsWith", [other]) if other.ty.is_text() => {
                Term::truth(call("Starts'", [own, other.units()]))
            }
            ("endsWith", [other]) if other.ty.is_text() => {
                Term::truth(call("Ends'", [own, other.units()]))
            }
            ("indexOf", [letter]) if letter.ty == CHAR => {
                Term::new(call("Find'", [own, letter.expr.clone()]), INT)
            }
            ("concat", [other]) if other.ty.is_text() => {
                self.new_string(call("Joined'", [own, other.units()]))
            }
            ("substring", [from]) => {
                let (from, to) = (self.converted(from, &INT)?, size(&own));
                self.new_string(call("Part'", [own, from, to]))
            }
            ("substring", [from, to]) => {
                let (from, to) = (self.converted(from, &INT)?, self.converted(to, &INT)?);
                self.new_string(call("Part'", [own, from, to]))
            }
            ("toCharArray", []) => {
                self.only_in_code("`toCharArray`")?;
                self.allocation(&Slot::plain(Ty::Array(CHAR.into())), call("Characters'", [own]))
            }
            _ => return self.outside(format_args!("This call of `String.{name}`")),
        })
    }
}
