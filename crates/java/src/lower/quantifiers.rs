//! `\forall` and `\exists`, and `\sum` and its kin, each of which becomes a recursive function.

use laurel_symbolic::make::{int, quantified, under};
use laurel_syntax::{BindingKind, Expr, ExprKind, Op, Substitution, Type, Variable};

use super::back::Meaning;
use super::body::{Body, Local};
use super::operators::exact;
use super::types::{Range, Slot, Term, Ty, Width, boolean, call};
use super::{Lower, Origin, Role, names};
use crate::ast;
use crate::expr::{Expr as Java, Kind};

/// The variable of a [`Fold`]'s term.
pub(super) const POSITION: &str = "the'position";

/// A function of its `captured` values and of two bounds. Clauses that add up the same term share it.
pub(super) struct Fold {
    pub(super) name: String,
    /// `\sum`, `\product`, `\num_of`, `\max` or `\min`.
    pub(super) word: String,
    /// Its value on an empty range.
    pub(super) unit: i128,
    pub(super) captured: Vec<(String, Slot)>,
    pub(super) filter: Option<Expr>,
    pub(super) term: Expr,
    /// That its indices are in range, at [`POSITION`].
    pub(super) needs: Vec<Expr>,
    pub(super) origin: Origin,
}

/// `low <= high`, or `low < high`.
struct Order<'j> {
    low: &'j Java,
    high: &'j Java,
    is_strict: bool,
}

impl Body<'_, '_> {
    /// The operands are the range and the body.
    pub(super) fn quantified(
        &mut self,
        word: &str,
        variables: &[ast::Variable],
        operands: &[Java],
    ) -> Lower<Term> {
        let (_, term) = self.apart(|body| {
            let mut widths = Vec::new();
            for variable in variables {
                widths.push(body.bind_quantified(variable)?);
            }
            match (word, variables) {
                ("\\forall" | "\\exists", [_, ..]) => {
                    body.logical(word, variables, &widths, operands)
                }
                ("\\sum" | "\\product" | "\\num_of" | "\\max" | "\\min", [variable]) => {
                    body.fold(word, &variable.name, widths[0], operands)
                }
                _ => body.outside(format_args!("This `{word}`")),
            }
        })?;
        Ok(term)
    }

    fn bind_quantified(&mut self, ast::Variable { name, ty }: &ast::Variable) -> Lower<Width> {
        let Ty::Integer(width) = self.ty(ty)? else {
            return self.outside(format_args!("A quantifier over `{ty}`"));
        };
        // In an inherited clause a parameter's name in Dafny is not the one in the text.
        let own = names::variable(name);
        if self
            .scope
            .locals
            .iter()
            .any(|local| local.name == *name || local.term.expr.as_name() == Some(&own))
        {
            return self.outside(format_args!("A bound variable that hides another `{name}`"));
        }
        let slot = Slot::plain(Ty::Integer(width));
        let term = slot.term(Expr::name(&own));
        self.variables.entry(own).or_insert(Meaning {
            java: Some(Java::name(name)),
            slot,
            is_changed: false,
        });
        self.scope.locals.push(Local {
            name: name.clone(),
            on_entry: Some(term.expr.clone()),
            term,
        });
        Ok(width)
    }

    /// The variables are Dafny's integers, with the bounds of their types where the range has none.
    fn logical(
        &mut self,
        word: &str,
        variables: &[ast::Variable],
        widths: &[Width],
        operands: &[Java],
    ) -> Lower<Term> {
        let (range, body) = (&operands[0], &operands[1]);
        let is_universal = word == "\\forall";
        let mut known = conjuncts(range);
        match (&body.kind, is_universal) {
            (Kind::Binary("==>"), true) => known.extend(conjuncts(&body.operands[0])),
            (_, false) => known.extend(conjuncts(body)),
            _ => {}
        }
        let orders: Vec<Order<'_>> = known.into_iter().filter_map(order).collect();
        let mut conditions = self.missing_bounds(variables, widths, &orders)?;
        conditions.extend(Some(self.condition(range)?).filter(|range| *range != boolean(true)));
        let mut claim = self.condition(body)?;
        let integer = |own: &ast::Variable| Variable {
            name: names::variable(&own.name),
            ty: Type::simple("int"),
        };
        let mut bound: Vec<Variable> = variables.iter().map(integer).collect();
        if !is_universal {
            let claim = Expr::all(conditions.into_iter().chain([claim])).expect("it has a body");
            return Ok(Term::truth(quantified(BindingKind::Exists, bound, claim)));
        }
        // One quantifier over all of the variables has better triggers than one inside another.
        if let ExprKind::Binding(inner) = claim.clone().kind()
            && inner.kind == BindingKind::Forall
            && !conditions
                .iter()
                .any(|condition| inner.variables.iter().any(|own| condition.mentions(&own.name)))
        {
            bound.extend(inner.variables.iter().cloned());
            claim = inner.terms[0].clone();
            if let ExprKind::Binary(Op::Implies, premise, rest) = inner.terms[0].kind() {
                conditions.push(premise.clone());
                claim = rest.clone();
            }
        }
        Ok(Term::truth(quantified(BindingKind::Forall, bound, under(Expr::all(conditions), claim))))
    }

    fn missing_bounds(
        &mut self,
        variables: &[ast::Variable],
        widths: &[Width],
        orders: &[Order<'_>],
    ) -> Lower<Vec<Expr>> {
        let mut missing = Vec::new();
        for is_upper in [false, true] {
            let mut open: Vec<(&str, Range)> = variables
                .iter()
                .zip(widths)
                .filter_map(|(own, width)| Some((own.name.as_str(), width.range()?)))
                .collect();
            while let Some(settled) = self.first_bounded(variables, &open, orders, is_upper)? {
                open.remove(settled);
            }
            missing.extend(open.into_iter().map(|(name, range)| {
                let own = Expr::name(names::variable(name));
                if is_upper {
                    Expr::binary(Op::Le, &own, &int(range.high))
                } else {
                    Expr::binary(Op::Le, &int(range.low), &own)
                }
            }));
        }
        Ok(missing)
    }

    /// One of the `open` variables that the orders keep within its type, on one side.
    fn first_bounded(
        &mut self,
        variables: &[ast::Variable],
        open: &[(&str, Range)],
        orders: &[Order<'_>],
        is_upper: bool,
    ) -> Lower<Option<usize>> {
        for order in orders {
            let (own, other) =
                if is_upper { (order.low, order.high) } else { (order.high, order.low) };
            let Some(position) = open.iter().position(|(name, _)| own.as_name() == Some(name))
            else {
                continue;
            };
            // The range of a term with one of the variables in it supposes what is to be shown.
            let is_sure = match other.as_name() {
                Some(name) => open.iter().all(|(unsure, _)| *unsure != name),
                None => variables.iter().all(|variable| !mentions(other, &variable.name)),
            };
            let (wanted, gap) = (open[position].1, i128::from(order.is_strict));
            let is_inside = |range: Range| {
                if is_upper {
                    range.high - gap <= wanted.high
                } else {
                    range.low + gap >= wanted.low
                }
            };
            if is_sure && self.value(other)?.range.is_some_and(is_inside) {
                return Ok(Some(position));
            }
        }
        Ok(None)
    }

    fn fold(&mut self, word: &str, name: &str, width: Width, operands: &[Java]) -> Lower<Term> {
        let (mut first, mut end, mut filters) = (None, None, Vec::new());
        let is_own = |expr: &Java| expr.as_name() == Some(name);
        for part in conjuncts(&operands[0]) {
            match order(part) {
                Some(Order { low, high, is_strict })
                    if first.is_none() && is_own(high) && !mentions(low, name) =>
                {
                    first = Some(self.moved(low, is_strict)?);
                }
                Some(Order { low, high, is_strict })
                    if end.is_none() && is_own(low) && !mentions(high, name) =>
                {
                    end = Some(self.moved(high, !is_strict)?);
                }
                _ => filters.push(self.condition(part)?),
            }
        }
        let (Some(mut first), Some(mut end)) = (first, end) else {
            return self
                .outside(format_args!("A `{word}` whose range does not give both of its ends"));
        };
        if let Some(Range { low, high }) = width.range() {
            if first.range.is_none_or(|own| own.low < low) {
                first.expr = call("Max'", [first.expr, int(low)]);
            }
            if end.range.is_none_or(|own| own.high > high + 1) {
                end.expr = call("Min'", [end.expr, int(high + 1)]);
            }
        }
        let (term, ty, unit) = match (word, self.value(&operands[1])?) {
            ("\\num_of", Term { ty: Ty::Boolean, expr, .. }) => {
                filters.push(expr);
                (int(1), Width::Long, 0)
            }
            ("\\sum" | "\\product", Term { ty: Ty::Integer(own), expr, .. }) => {
                (expr, own.promoted(own), i128::from(word == "\\product"))
            }
            // Of nothing, JML takes the least or the greatest value of the type.
            ("\\max" | "\\min", Term { ty: Ty::Integer(own), expr, range, .. }) => {
                let Some(Range { low, high }) = own.range().filter(|_| own.holds(range)) else {
                    return self
                        .outside(format_args!("A `{word}` of values that may not fit their type"));
                };
                (expr, own, if word == "\\max" { low } else { high })
            }
            _ => return self.outside(format_args!("This `{word}`")),
        };
        let mut inner_needs = Vec::new();
        for element in elements_in_quantifiers(&operands[1], name) {
            let element = self.value(element)?.expr;
            inner_needs.extend(self.indices_in(&element));
        }
        let (own, filter) = (names::variable(name), Expr::all(filters));
        let (function, mut arguments) =
            self.function_for(word, unit, &own, filter, &term, inner_needs)?;
        arguments.extend([first.expr, end.expr]);
        Ok(Term::integer(call(&function, arguments), ty, None))
    }

    /// The value of an integer, or one more than that.
    fn moved(&mut self, expr: &Java, is_moved: bool) -> Lower<Term> {
        let term = self.value(expr)?;
        let Ty::Integer(width) = term.ty else { return self.outside("A bound that is no integer") };
        Ok(if is_moved { exact(Op::Add, &term, &Term::number(1, width), width) } else { term })
    }

    /// The name of the function, and the values that it captures.
    fn function_for(
        &mut self,
        word: &str,
        unit: i128,
        own: &str,
        filter: Option<Expr>,
        term: &Expr,
        inner_needs: Vec<Expr>,
    ) -> Lower<(String, Vec<Expr>)> {
        let mut renaming = Substitution::from([(own.to_owned(), Expr::name(POSITION))]);
        let (mut captured, mut arguments) = (Vec::new(), Vec::new());
        for whole in filter.iter().chain([term]) {
            for part in whole.descendants() {
                if matches!(part.kind(), ExprKind::Builtin(..)) {
                    return self.outside(format_args!("`\\old` inside a `{word}`"));
                }
                let Some(name) = part
                    .as_name()
                    .filter(|name| whole.mentions(name) && !renaming.contains_key(*name))
                else {
                    continue;
                };
                let Some(slot) = self.slot_of(name) else { continue };
                let parameter = format!("captured'{}", captured.len());
                renaming.insert(name.to_owned(), Expr::name(&parameter));
                captured.push((parameter, slot));
                arguments.push(part.clone());
            }
        }
        let needs = match &filter {
            Some(filter) => self.indices_in(&filter.conjuncts()[0]),
            None => self.indices_in(term),
        };
        let needs =
            needs.iter().chain(&inner_needs).map(|need| need.substitute(&renaming)).collect();
        let (filter, term) =
            (filter.map(|filter| filter.substitute(&renaming)), term.substitute(&renaming));
        let origin = self.origin(Role::Code);
        let folds = &mut self.program.folds;
        let is_same = |fold: &&Fold| {
            fold.word == word
                && fold.unit == unit
                && fold.captured == captured
                && fold.filter == filter
                && fold.term == term
        };
        if let Some(fold) = folds.iter().find(is_same) {
            return Ok((fold.name.clone(), arguments));
        }
        let name = names::declaration(&word[1..], "fold", folds.len());
        folds.push(Fold {
            name: name.clone(),
            word: word.to_owned(),
            unit,
            captured,
            filter,
            term,
            needs,
            origin,
        });
        Ok((name, arguments))
    }

    /// What a Dafny name holds, unless it is a function's.
    fn slot_of(&self, name: &str) -> Option<Slot> {
        let local = self.scope.locals.iter().rfind(|local| local.term.expr.as_name() == Some(name));
        match name {
            "this" => Some(Slot::plain(Ty::Object(self.scope.object_class))),
            _ => local
                .map(|local| local.term.slot())
                .or_else(|| Some(self.variables.get(name)?.slot.clone())),
        }
    }
}

/// Each `a[name]` and `s.charAt(name)` inside a quantifier of a fold's body, of a plain variable.
fn elements_in_quantifiers<'j>(body: &'j Java, name: &str) -> Vec<&'j Java> {
    let is_element = |part: &&Java| {
        (part.kind == Kind::Index || part.kind == Kind::Send("charAt".to_owned()))
            && matches!(&part.operands[..], [all, at] if all.as_name().is_some() && at.as_name() == Some(name))
    };
    let quantifiers =
        body.descendants().into_iter().filter(|part| matches!(part.kind, Kind::Quantified(..)));
    quantifiers.flat_map(Java::descendants).filter(is_element).collect()
}

fn conjuncts(claim: &Java) -> Vec<&Java> {
    match claim.kind {
        Kind::Binary("&&") => claim.operands.iter().flat_map(conjuncts).collect(),
        _ => vec![claim],
    }
}

fn order(claim: &Java) -> Option<Order<'_>> {
    match (&claim.kind, &claim.operands[..]) {
        (Kind::Binary(sign @ ("<" | "<=")), [low, high])
        | (Kind::Binary(sign @ (">" | ">=")), [high, low]) => {
            Some(Order { low, high, is_strict: sign.len() == 1 })
        }
        _ => None,
    }
}

pub(super) fn mentions(expr: &Java, name: &str) -> bool {
    expr.descendants().iter().any(|part| part.as_name() == Some(name))
}
