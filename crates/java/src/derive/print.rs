//! Terms as JML.

use super::make::{int, truth, within};
use super::term::{Binder, Op, Role, Symbol, Term};
use crate::ast::{TypeName, Variable};
use crate::expr::{Expr, Kind};
use crate::plain::{Ty, limit};

const LIMITS: [&str; 4] =
    ["Integer.MIN_VALUE", "Integer.MAX_VALUE", "Long.MIN_VALUE", "Long.MAX_VALUE"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    /// A precondition, or the inside of an `\old`.
    Entry,
    Postcondition,
    Loop,
    ModelContract,
    /// Java's arithmetic holds there, and no quantifier may stand.
    ModelBody,
}

#[derive(Clone)]
pub(super) struct Printer<'a> {
    pub(super) place: Place,
    /// The parameters that the method assigns, and the arrays whose elements it may change.
    pub(super) assigned: &'a [String],
    pub(super) changed: &'a [Term],
    /// For bound variables, from the innermost out.
    pub(super) spare_names: &'a [&'a str],
    pub(super) bound: Vec<(Symbol, &'a str)>,
}

fn limit_name(term: &Term) -> Option<&'static str> {
    let value = term.constant()?;
    LIMITS.into_iter().find(|name| limit(name).is_some_and(|(own, _)| own == value))
}

fn cast(ty: &str, operand: Expr) -> Expr {
    Expr::new(Kind::Cast(TypeName::new(ty)), [operand])
}

/// Few readers know how tightly the bit operators bind.
fn bracketed(expr: Expr) -> Expr {
    if matches!(expr.kind, Kind::Binary(_)) { Expr::name(&format!("({expr})")) } else { expr }
}

fn old(expr: Expr) -> Expr {
    Expr::new(Kind::Call("\\old".to_owned()), [expr])
}

/// How deep the binders in it nest. A name that depends only on that is the same in every clause.
fn height(term: &Term) -> usize {
    match term.view() {
        (Op::Over(..), [low, end, body]) => height(low).max(height(end)).max(height(body)) + 1,
        (_, parts) => parts.iter().map(height).max().unwrap_or(0),
    }
}

impl Printer<'_> {
    pub(super) fn at(&self, place: Place) -> Self {
        Self { place, ..self.clone() }
    }

    /// `None` if JML cannot say it in this place.
    pub(super) fn expr(&self, term: &Term) -> Option<Expr> {
        let all = || term.parts().iter().map(|part| self.expr(part)).collect::<Option<Vec<_>>>();
        let node = |kind: Kind| Some(Expr::new(kind, all()?));
        let math = |name: &str| {
            Some(Expr::new(
                Kind::Send(name.to_owned()),
                [vec![Expr::name("Math")], all()?].concat(),
            ))
        };
        match term.view() {
            (Op::Int(value), _) => Some(match limit_name(term) {
                Some(name) => Expr::name(name),
                None if Ty::Int.wrapped(*value) == *value => {
                    Expr::literal("int", &value.to_string())
                }
                None => (Ty::Long.wrapped(*value) == *value)
                    .then(|| Expr::literal("long", &format!("{value}L")))?,
            }),
            (Op::Text(text), _) if text.contains("\\u") || text.contains('\n') => None,
            (Op::Char(_, text) | Op::Text(text), _) => Some(Expr::name(text)),
            (Op::Bool(value), _) => Some(Expr::name(&value.to_string())),
            (Op::Symbol(symbol), _) => self.symbol(symbol),
            (Op::Length, [own]) if own.ty() == Some(&Ty::Text) => {
                node(Kind::Send("length".to_owned()))
            }
            (Op::Length, _) => node(Kind::Field("length".to_owned())),
            (Op::Element(_), [own, _]) if own.ty() == Some(&Ty::Text) => {
                node(Kind::Send("charAt".to_owned()))
            }
            (Op::Element(_), [own, _]) if self.changed.contains(own) => match self.place {
                Place::Entry => node(Kind::Index),
                Place::Postcondition | Place::Loop => {
                    Some(old(self.at(Place::Entry).expr(term)?))
                }
                Place::ModelContract | Place::ModelBody => None,
            },
            (Op::Now(_), _) if !matches!(self.place, Place::Postcondition | Place::Loop) => None,
            (Op::Element(_) | Op::Now(_), _) => node(Kind::Index),
            (Op::Sub, [zero, operand]) if *zero == int(0) => {
                Some(Expr::new(Kind::Unary("-"), [self.expr(operand)?]))
            }
            (Op::Add, _) => node(Kind::Binary("+")),
            (Op::Sub, _) => node(Kind::Binary("-")),
            (Op::Mul, _) => node(Kind::Binary("*")),
            (Op::Div, _) => node(Kind::Binary("/")),
            (Op::Rem, _) => node(Kind::Binary("%")),
            (Op::Min, _) => math("min"),
            (Op::Max, _) => math("max"),
            (Op::Abs, _) => math("abs"),
            (Op::Bits(operator, ty), [left, right]) => {
                let is_widened = *ty == Ty::Long && left.ty() != Some(&Ty::Long);
                let first =
                    if is_widened { cast("long", self.expr(left)?) } else { self.expr(left)? };
                Some(Expr::new(Kind::Binary(operator), [first, self.expr(right)?].map(bracketed)))
            }
            (Op::Cast(ty), [operand]) => Some(cast(&ty.name(), self.expr(operand)?)),
            (Op::Widen, [operand]) if self.place == Place::ModelBody => {
                Some(cast("long", self.expr(operand)?))
            }
            (Op::Widen, [operand]) => self.expr(operand),
            (Op::Le | Op::Lt, _) => self.comparison(term, false),
            (Op::Eq, [left, _]) if left.ty() == Some(&Ty::Text) => {
                node(Kind::Send("equals".to_owned()))
            }
            (Op::Eq, [left, _]) if left.is_boolean() => node(Kind::Binary("<==>")),
            (Op::Eq, _) => node(Kind::Binary("==")),
            (Op::Not, [inner]) => Some(match self.expr(inner)? {
                Expr { kind: Kind::Binary("=="), operands, .. } => {
                    Expr::new(Kind::Binary("!="), operands)
                }
                other => Expr::new(Kind::Unary("!"), [other]),
            }),
            (Op::And, parts) => self.conjunction(parts),
            (Op::Or, _) => all()?
                .into_iter()
                .reduce(|left, right| Expr::new(Kind::Binary("||"), [left, right])),
            (Op::Implies, _) => node(Kind::Binary("==>")),
            (Op::If, _) => node(Kind::Conditional),
            (Op::Over(binder, own), [low, end, body]) => {
                self.quantified(*binder, own, [low, end, body])
            }
            (Op::Model(name, _), _) => node(Kind::Call(name.clone())),
            _ => None,
        }
    }

    fn symbol(&self, symbol: &Symbol) -> Option<Expr> {
        if let Some((_, name)) = self.bound.iter().rfind(|(own, _)| own == symbol) {
            return Some(Expr::name(name));
        }
        let name = Expr::name(&symbol.name);
        match (symbol.role, self.place) {
            (Role::Entry, Place::Loop) if self.assigned.contains(&symbol.name) => Some(old(name)),
            (Role::Current, Place::Entry) => None,
            (Role::Entry | Role::Current, _) => Some(name),
            (Role::Head(_), Place::ModelContract | Place::ModelBody) => {
                Some(Expr::name(symbol.name.trim_start_matches('\\')))
            }
            _ => None,
        }
    }

    /// A constant goes on the right, unless the comparison opens a range.
    fn comparison(&self, term: &Term, opens_a_range: bool) -> Option<Expr> {
        let (low, high, is_strict) = (&term.parts()[0], &term.parts()[1], *term.op() == Op::Lt);
        let [left, right] = [self.compared(low, high)?, self.compared(high, low)?];
        Some(match low.constant().is_some() && !opens_a_range {
            true => Expr::new(Kind::Binary(if is_strict { ">" } else { ">=" }), [right, left]),
            false => Expr::new(Kind::Binary(if is_strict { "<" } else { "<=" }), [left, right]),
        })
    }

    /// In code, a test of whether a result would overflow must not itself do so.
    fn compared(&self, term: &Term, other: &Term) -> Option<Expr> {
        let mut expr = self.expr(term)?;
        if let (Place::ModelBody, Some(name), Op::Add | Op::Sub | Op::Mul) =
            (self.place, limit_name(other), term.op())
        {
            let wider = if name.starts_with("Long") { "\\bigint" } else { "long" };
            expr.operands[0] = cast(wider, expr.operands[0].clone());
        }
        Some(expr)
    }

    fn conjunction(&self, parts: &[Term]) -> Option<Expr> {
        let is_order = |term: &Term| matches!(term.op(), Op::Le | Op::Lt);
        let mut printed = Vec::new();
        for (position, part) in parts.iter().enumerate() {
            let continues = |next: &Term| is_order(next) && next.parts()[0] == part.parts()[1];
            printed.push(match is_order(part) {
                true => self.comparison(part, parts.get(position + 1).is_some_and(continues))?,
                false => self.expr(part)?,
            });
        }
        printed.into_iter().reduce(|left, right| Expr::new(Kind::Binary("&&"), [left, right]))
    }

    fn quantified(
        &self,
        binder: Binder,
        own: &Symbol,
        [low, end, body]: [&Term; 3],
    ) -> Option<Expr> {
        let (word, filter, body) = match (binder, body.view()) {
            _ if self.place == Place::ModelBody => return None,
            (Binder::All, (Op::Implies, [premise, claim])) => ("\\forall", premise.clone(), claim),
            (Binder::All, _) => ("\\forall", truth(true), body),
            (Binder::Any, _) => ("\\exists", truth(true), body),
            (Binder::Count, _) => ("\\num_of", truth(true), body),
            (Binder::Sum, (Op::If, [test, term, zero])) if *zero == int(0) => {
                ("\\sum", test.clone(), term)
            }
            (Binder::Sum, _) => ("\\sum", truth(true), body),
            (Binder::Product, _) => ("\\product", truth(true), body),
            _ => return None,
        };
        // The bounds may have the same symbol free, so the range is of another.
        let stand_in = Symbol::new(Role::Witness(0), "", &own.ty);
        let name =
            *self.spare_names.get([low, end, &filter, body].into_iter().map(height).max()?)?;
        let with = |symbol: &Symbol| Self {
            bound: [self.bound.clone(), vec![(symbol.clone(), name)]].concat(),
            ..self.clone()
        };
        let mut range = with(&stand_in).expr(&within(low, &stand_in.term(), end))?;
        for condition in filter.conjuncts() {
            range = Expr::new(Kind::Binary("&&"), [range, with(own).expr(&condition)?]);
        }
        let variable = Variable { name: name.to_owned(), ty: TypeName::new(&own.ty.name()) };
        Some(Expr::new(
            Kind::Quantified(word.to_owned(), vec![variable]),
            [range, with(own).expr(body)?],
        ))
    }
}
