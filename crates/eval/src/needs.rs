//! Why an expression is ill formed, or false, in the terms of its own text.

use laurel_symbolic::make;
use laurel_symbolic::unfold::{import, in_order, receiver};
use laurel_syntax::ast::{ClauseKind, clauses_of};
use laurel_syntax::{
    Assign, BindingKind, Context, DeclId, Expr, ExprKind, Literal, Op, Pattern, Scope,
    Substitution, Symbol, Type,
};

use crate::machine::Machine;
use crate::methods::{constructor_of, is_new};
use crate::numbers::width_of;
use crate::quantifiers::conditions;
use crate::state::{Cell, State};
use crate::types::constraints;
use crate::value::Value;

/// That `subject` is made by one of the constructors that the patterns name, if each names one.
pub(crate) fn cases<'a>(subject: &Expr, patterns: impl Iterator<Item = &'a Pattern>) -> Vec<Expr> {
    let test = |pattern: &Pattern| match pattern {
        Pattern::Constructor(name, _) => Some(make::field(subject, format!("{name}?"))),
        Pattern::Name(variable) => Some(make::field(subject, format!("{}?", variable.name))),
        Pattern::Literal(literal) => Some(make::equal(subject, literal)),
        Pattern::Either(_) => None,
    };
    any(patterns.map(test).collect::<Option<_>>().unwrap_or_default())
}

fn any(conditions: Vec<Expr>) -> Vec<Expr> {
    conditions.into_iter().reduce(|a, b| Expr::binary(Op::Or, &a, &b)).into_iter().collect()
}

/// `expr` with the size of each empty display as 0, since Dafny cannot give `|[]|` a type.
fn sized(expr: &Expr) -> Expr {
    match expr.kind() {
        ExprKind::Size(inner) if matches!(inner.kind(), ExprKind::Display(_, all) if all.is_empty()) => {
            make::int(0)
        }
        ExprKind::Binary(Op::Or, left, right) => match [left, right].map(sized) {
            [kept, dropped] | [dropped, kept] if says_zero_is_positive(&dropped) => kept,
            [left, right] => Expr::binary(Op::Or, &left, &right),
        },
        _ => expr.map(sized),
    }
}

fn says_zero_is_positive(claim: &Expr) -> bool {
    matches!(claim.kind(), ExprKind::Binary(Op::Lt | Op::Gt | Op::Ne, ..))
        && claim.children().into_iter().all(|side| make::as_int(side) == Some(0))
}

fn at_most(low: &Expr, high: &Expr) -> Expr {
    Expr::binary(Op::Le, low, high)
}

/// What the parameters and `this` of `callee` stand for at a call.
pub(crate) fn bindings(context: &Context<'_>, callee: DeclId, call: &Expr) -> Substitution {
    let Some(&name) = call.children().first() else { return Substitution::new() };
    let written = match (call.kind(), name.kind()) {
        (ExprKind::Call(_, written), _) | (_, ExprKind::Builtin(_, written)) => written,
        _ => return Substitution::new(),
    };
    let arguments = in_order(context, Symbol::Decl(callee), name, written).unwrap_or_default();
    let parameters = context.program[callee].callable().into_iter().flat_map(|it| &it.parameters);
    let mut bindings: Substitution =
        parameters.map(|it| it.name.clone()).zip(arguments.iter().cloned()).collect();
    if context.program.receiver_of(callee).is_some() {
        bindings.insert("this".to_owned(), receiver(name));
    }
    bindings
}

impl Machine<'_> {
    /// The conditions under which `expr` is well formed if its children are, to be read in order.
    pub(crate) fn needs(&mut self, state: &mut State, expr: &Expr) -> Vec<Expr> {
        if let Some(name) = expr.as_name().filter(|name| *name != "this") {
            return self.needs(state, &make::field(&Expr::name("this"), name));
        }
        let zero = make::int(0);
        let first = expr.children().first().map(|child| (*child, self.evaluate(state, child)));
        match (expr.kind(), first) {
            _ if is_new(expr, "new") => match constructor_of(self.program, state.owner, expr) {
                Some((_, Some(id))) => self.preconditions(state, id, expr),
                _ => Vec::new(),
            },
            (ExprKind::Call(callee, arguments), _) => {
                self.needs_of_call(state, expr, callee, arguments)
            }
            (ExprKind::As(inner, Type::Named(name, _)), Some((_, Ok(Value::Int(_)))))
                if name == "char" || width_of(name).is_some() =>
            {
                let end = width_of(name).map_or(i128::from(u32::from(char::MAX)) + 1, |it| 1 << it);
                vec![at_most(&zero, inner), Expr::binary(Op::Lt, inner, &make::int(end))]
            }
            (ExprKind::As(inner, ty), _) => constraints(self.program, state.owner, ty, inner),
            (ExprKind::Match(subject, arms), _) => {
                cases(subject, arms.iter().map(|(pattern, _)| pattern))
            }
            (ExprKind::Builtin(name, arguments), _) if name == "seq" => {
                vec![at_most(&zero, &arguments[0])]
            }
            (ExprKind::Binary(Op::Div | Op::Mod, _, divisor), Some((_, Ok(dividend)))) => {
                let real = || ExprKind::Literal(Literal::Real("0.0".to_owned())).into();
                let zero = if matches!(dividend, Value::Real(_)) { real() } else { zero };
                vec![Expr::binary(Op::Ne, divisor, &zero)]
            }
            (_, Some((base, Ok(Value::Null)))) => {
                vec![Expr::binary(Op::Ne, base, &ExprKind::Literal(Literal::Null).into())]
            }
            (ExprKind::Field(_, name), Some((base, Ok(Value::Data(id, ..))))) => {
                let having = self.program[id].constructors().iter();
                let having = having.filter(|it| it.fields.iter().any(|field| field.name == *name));
                any(having.map(|it| make::field(base, format!("{}?", it.name))).collect())
            }
            (ExprKind::Index(_, keys), Some((base, Ok(Value::Map(_))))) => {
                vec![Expr::binary(Op::In, &keys[0], base)]
            }
            (
                ExprKind::Index(..) | ExprKind::Update(..) | ExprKind::Slice(..),
                Some((base, Ok(value))),
            ) => bounds(&self.with_integer_indices(state, expr), base, state.cell(&value)),
            _ => Vec::new(),
        }
    }

    /// An index may be of a newtype or a bit-vector, which cannot be compared with a length.
    fn with_integer_indices(&mut self, state: &State, selection: &Expr) -> Expr {
        if matches!(selection.kind(), ExprKind::Update(..)) {
            return selection.clone();
        }
        self.charge(self.program[state.owner].item.span.len() / 4);
        let context = Scope::at(self.program, state.owner, selection.span.start).context;
        let mut is_index = false;
        selection.map(|child| {
            let ty = context.type_of(child);
            let needs_cast =
                std::mem::replace(&mut is_index, true) && !ty.is("int") && ty != Type::Unknown;
            if needs_cast {
                ExprKind::As(child.clone(), Type::simple("int")).into()
            } else {
                child.clone()
            }
        })
    }

    fn needs_of_call(
        &mut self,
        state: &mut State,
        call: &Expr,
        callee: &Expr,
        arguments: &[Expr],
    ) -> Vec<Expr> {
        if let Some(constructor @ Symbol::Constructor(id, index)) = self.path(state, callee) {
            let arguments =
                self.in_order(state, constructor, callee, arguments).unwrap_or_default();
            let fields = self.program[id].constructors()[index].fields.iter().zip(&*arguments);
            return fields
                .flat_map(|(field, it)| constraints(self.program, id, &field.ty, it))
                .collect();
        }
        match self.callee(state, callee) {
            Ok(Some((id, _))) => self.preconditions(state, id, call),
            _ => vec![ExprKind::Call(make::field(callee, "requires"), arguments.to_vec()).into()],
        }
    }

    fn preconditions(&mut self, state: &State, callee: DeclId, call: &Expr) -> Vec<Expr> {
        let Some(callable) = self.program[callee].callable() else { return Vec::new() };
        let context = Context::new(self.program, state.owner);
        let bindings = bindings(&context, callee, call);
        self.charge(200);
        let mut needs = Vec::new();
        for parameter in &callable.parameters {
            let argument = bindings.get(&parameter.name);
            needs.extend(
                argument
                    .into_iter()
                    .flat_map(|it| constraints(self.program, callee, &parameter.ty, it)),
            );
        }
        let required =
            clauses_of(&callable.clauses, ClauseKind::Requires).flat_map(Expr::conjuncts);
        needs.extend(required.map(|it| sized(&import(&context, callee, &it, &bindings))));
        needs
    }

    /// The smallest part of a false claim that is enough to make it false. The variables that are
    /// bound around that part are left declared in `state`.
    pub(crate) fn false_part(&mut self, state: &mut State, claim: &Expr) -> Expr {
        let inner = match claim.kind() {
            ExprKind::Binary(Op::And, left, right) => match self.holds(state, left) {
                Ok(is_true) => Some(if is_true { right } else { left }),
                Err(_) => None,
            },
            ExprKind::Binary(Op::Implies, _, conclusion) => Some(conclusion),
            ExprKind::If(condition, then, otherwise) => self
                .holds(state, condition)
                .ok()
                .map(|is_true| if is_true { then } else { otherwise }),
            ExprKind::Let(patterns, Assign::Value, values, body) => {
                self.all(state, values).ok().map(|values| {
                    for (pattern, value) in patterns.iter().zip(values) {
                        let _ = self.bind(state, pattern, &value);
                    }
                    body
                })
            }
            ExprKind::Binding(binding) if binding.kind == BindingKind::Forall => {
                let mut witness = None;
                let _ = self.search(
                    state,
                    &binding.variables,
                    &conditions(binding),
                    &mut |machine, state| {
                        let is_in_range =
                            binding.range.iter().all(|it| machine.holds(state, it) == Ok(true));
                        if is_in_range && !machine.holds(state, &binding.terms[0])? {
                            witness = Some(state.clone());
                        }
                        Ok(witness.is_some())
                    },
                );
                witness.map(|witness| {
                    *state = witness;
                    &binding.terms[0]
                })
            }
            _ => None,
        };
        inner.map_or_else(|| claim.clone(), |inner| self.false_part(state, inner))
    }

    /// For a false call of a predicate, the conjunct of its body that is false, as it reads here.
    pub(crate) fn false_conjunct(&mut self, state: &mut State, call: &Expr) -> Option<Expr> {
        let ExprKind::Call(callee, arguments) = call.kind() else { return None };
        let (id, this) = self.callee(state, callee).ok()??;
        let arguments = self.in_order(state, Symbol::Decl(id), callee, arguments).ok()?;
        let arguments = self.all(state, &arguments).ok()?;
        let mut inner = self.enter(state, id, this, &arguments).ok()?;
        let body = self.program[id].callable()?.value.as_ref()?;
        let mut conjunct =
            body.conjuncts().into_iter().find(|it| self.holds(&mut inner, it) == Ok(false))?;
        while let ExprKind::Binary(Op::Implies, _, conclusion) = conjunct.kind() {
            conjunct = conclusion
                .conjuncts()
                .into_iter()
                .find(|it| self.holds(&mut inner, it) == Ok(false))?;
        }
        let context = Context::new(self.program, state.owner);
        let here = import(&context, id, &conjunct, &bindings(&context, id, call));
        (conjunct != *body && self.holds(state, &here) == Ok(false)).then_some(here)
    }
}

/// That the indices of a selection from a sequence or an array are in range.
fn bounds(selection: &Expr, base: &Expr, cell: Option<&Cell>) -> Vec<Expr> {
    let zero = make::int(0);
    let length = |dimension: usize| match cell {
        Some(Cell::Grid(..)) => make::field(base, format!("Length{dimension}")),
        Some(_) => make::field(base, "Length"),
        None => make::size(base),
    };
    let within = |(dimension, at): (usize, &Expr)| {
        [at_most(&zero, at), Expr::binary(Op::Lt, at, &length(dimension))]
    };
    match selection.kind() {
        ExprKind::Index(_, indices) => indices.iter().enumerate().flat_map(within).collect(),
        ExprKind::Update(_, at, _) => within((0, at)).to_vec(),
        ExprKind::Slice(_, from, to) => {
            let end = length(0);
            let bounds: Vec<&Expr> =
                [&zero].into_iter().chain(from).chain(to).chain([&end]).collect();
            bounds.windows(2).map(|pair| at_most(pair[0], pair[1])).collect()
        }
        _ => Vec::new(),
    }
}
