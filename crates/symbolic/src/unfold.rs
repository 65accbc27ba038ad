//! Brings what another declaration says into the member being repaired: arguments for
//! parameters, and names as they must be written here.

use std::borrow::Cow;

use laurel_syntax::ast::{Callable, Constructor};
use laurel_syntax::{
    Assign, Context, Decl, DeclId, Expr, ExprKind, Pattern, Substitution, Symbol, Type,
};

use crate::make::{equal, field, unwritable};
use crate::size::{MAX_NODES, bounded, is_within};

/// A call of a declared function, lemma or method.
pub struct Call<'p> {
    pub id: DeclId,
    pub decl: &'p Decl,
    pub callable: &'p Callable,
    pub callee: Expr,
    /// One for each parameter, [`in_order`].
    pub arguments: Vec<Expr>,
    /// The parameters, `this`, and a function's named result.
    pub bindings: Substitution,
}

impl<'p> Call<'p> {
    pub fn of(context: &Context<'p>, expr: &Expr) -> Option<Self> {
        let ExprKind::Call(callee, arguments) = expr.kind() else { return None };
        let reference = context.reference(callee)?;
        let id = reference.symbol.decl()?;
        let decl = &context.program[id];
        let callable = decl.callable()?;
        let arguments = in_order(context, reference.symbol, callee, arguments)?.into_owned();
        let names = callable.parameters.iter().map(|parameter| parameter.name.clone());
        let mut bindings: Substitution = names.zip(arguments.iter().cloned()).collect();
        if let Some(receiver) = reference.receiver {
            bindings.insert("this".to_owned(), receiver);
        }
        if let [result] = callable.results.as_slice() {
            bindings.insert(result.name.clone(), expr.clone());
        }
        Some(Self { id, decl, callable, callee: callee.clone(), arguments, bindings })
    }

    /// An expression of the callee's, as it reads at the call.
    pub fn instantiate(&self, context: &Context<'_>, expr: &Expr) -> Expr {
        import(context, self.id, expr, &self.bindings)
    }

    pub fn is_opaque(&self) -> bool {
        self.decl.item.is_opaque()
    }
}

/// An argument for each parameter or field of `called`, where `callee(written)` calls it: those that
/// are given by name in their places, and default values for those that are left out.
pub fn in_order<'e>(
    context: &Context<'_>,
    called: Symbol,
    callee: &Expr,
    written: &'e [Expr],
) -> Option<Cow<'e, [Expr]>> {
    let (id, parameters, defaults) = match called {
        Symbol::Decl(id) => {
            let callable = context.program[id].callable()?;
            (id, &callable.parameters, &callable.defaults)
        }
        Symbol::Constructor(id, index) => {
            let constructor = &context.program[id].constructors()[index];
            (id, &constructor.fields, &constructor.defaults)
        }
    };
    let is_named = |argument: &Expr| matches!(argument.kind(), ExprKind::Named(..));
    if written.len() > parameters.len() {
        return None;
    } else if written.len() == parameters.len() && !written.iter().any(is_named) {
        return Some(Cow::Borrowed(written));
    }
    let mut values = Substitution::new();
    if context.program.receiver_of(id).is_some() {
        values.insert("this".to_owned(), receiver(callee));
    }
    for (parameter, argument) in parameters.iter().zip(written) {
        match argument.kind() {
            ExprKind::Named(name, value) => values.insert(name.clone(), value.clone()),
            _ => values.insert(parameter.name.clone(), argument.clone()),
        };
    }
    let mut arguments = Vec::new();
    for parameter in parameters {
        let name = &parameter.name;
        if !values.contains_key(name) {
            let default = import(context, id, defaults.get(name)?, &values);
            values.insert(name.clone(), default);
        }
        arguments.push(values[name].clone());
    }
    Some(Cow::Owned(arguments))
}

/// What `this` stands for in an instance's member that is called as `callee`.
pub fn receiver(callee: &Expr) -> Expr {
    match callee.kind() {
        ExprKind::Field(receiver, _) => receiver.clone(),
        _ => Expr::name("this"),
    }
}

/// Rewrites an expression of the declaration `from` for use in `context`. A name that cannot be
/// written here becomes [`unwritable`], and so does an expression that grows too large.
pub fn import(context: &Context<'_>, from: DeclId, expr: &Expr, bindings: &Substitution) -> Expr {
    if !is_within(expr, MAX_NODES) {
        return unwritable();
    }
    let program = context.program;
    let mut all = bindings.clone();
    let is_parameter = |name: &str| {
        program[from].callable().is_some_and(|callable| {
            callable
                .parameters
                .iter()
                .chain(&callable.results)
                .any(|variable| variable.name == name)
        })
    };
    for name in expr.free_names().into_iter().filter(|name| !bindings.contains_key(*name)) {
        let symbol = if is_parameter(name) { None } else { program.lookup(from, name) };
        let of_this = symbol
            .is_none_or(|found| found.decl().and_then(|id| program.receiver_of(id)).is_some());
        let here = match (bindings.get("this"), symbol) {
            (Some(this), _) if of_this && !is_parameter(name) => {
                Some(if this.as_name() == Some("this") {
                    Expr::name(name)
                } else {
                    field(this, name)
                })
            }
            (_, Some(symbol)) if program.lookup(context.owner, name) == Some(symbol) => continue,
            (_, Some(symbol)) => program.path_to(context.owner, symbol),
            (_, None) => None,
        };
        all.insert(name.to_owned(), here.unwrap_or_else(unwritable));
    }
    bounded(expr.substitute(&all))
}

/// The constructor that an expression applies, with its arguments [`in_order`].
pub fn construction<'p, 'e>(
    context: &Context<'p>,
    expr: &'e Expr,
) -> Option<(&'p Constructor, Cow<'e, [Expr]>)> {
    let (name, written) = match expr.kind() {
        ExprKind::Call(callee, arguments) => (callee, arguments.as_slice()),
        _ => (expr, [].as_slice()),
    };
    let symbol = context.reference(name)?.symbol;
    let Symbol::Constructor(id, index) = symbol else { return None };
    let arguments = in_order(context, symbol, name, written).unwrap_or_default();
    Some((&context.program[id].constructors()[index], arguments))
}

/// How `subject` matches a pattern: the condition, and what each variable stands for. `None` if
/// it is seen not to match.
pub fn destructure(
    context: &Context<'_>,
    subject: &Expr,
    pattern: &Pattern,
) -> Option<(Vec<Expr>, Substitution)> {
    let ty = context.type_of(subject);
    let (name, parts) = match pattern {
        Pattern::Name(variable)
            if ty == Type::Unknown || context.constructor(&ty, &variable.name).is_none() =>
        {
            return Some((
                Vec::new(),
                Substitution::from([(variable.name.clone(), subject.clone())]),
            ));
        }
        Pattern::Name(variable) => (variable.name.as_str(), [].as_slice()),
        Pattern::Constructor(name, parts) => (name.as_str(), parts.as_slice()),
        Pattern::Literal(literal) => {
            return Some((vec![equal(subject, literal)], Substitution::new()));
        }
        Pattern::Either(choices) => {
            return choices.iter().find_map(|choice| destructure(context, subject, choice));
        }
    };
    let (mut conditions, mut bindings) = (Vec::new(), Substitution::new());
    if let Pattern::Name(constructor) = pattern {
        // In this arm the constructor is the subject, which the proof has a name for.
        bindings.insert(constructor.name.clone(), subject.clone());
    }
    let components: Vec<Expr> = match (subject.kind(), construction(context, subject)) {
        (ExprKind::Tuple(components), _) => components.clone(),
        _ if name.is_empty() => {
            (0..parts.len()).map(|index| field(subject, index.to_string())).collect()
        }
        (_, Some((constructor, arguments))) if constructor.name == name => arguments.into_owned(),
        (_, Some(_)) => return None,
        _ => {
            conditions.push(field(subject, format!("{name}?")));
            let fields = context
                .constructor(&ty, name)
                .map(|(id, index)| &context.program[id].constructors()[index].fields);
            let named = fields
                .into_iter()
                .flatten()
                .take_while(|parameter| parameter.name.parse::<usize>().is_err());
            named.map(|parameter| field(subject, &parameter.name)).collect()
        }
    };
    for (index, part) in parts.iter().enumerate() {
        let component = components.get(index).cloned().unwrap_or_else(unwritable);
        let (more, inner) = destructure(context, &component, part)?;
        conditions.extend(more);
        bindings.extend(inner);
    }
    Some((conditions, bindings))
}

/// The body of a `var` expression with the values put in.
pub fn inline_let(
    context: &Context<'_>,
    patterns: &[Pattern],
    assign: Assign,
    values: &[Expr],
    body: &Expr,
) -> Expr {
    let mut bindings = Substitution::new();
    for (index, pattern) in patterns.iter().enumerate() {
        let value = match (assign, values.get(index)) {
            (Assign::Value, Some(value)) => value.clone(),
            (Assign::OrReturn, Some(value)) => extracted(context, value),
            _ => unwritable(),
        };
        bindings.extend(destructure(context, &value, pattern).unwrap_or_default().1);
    }
    body.substitute(&bindings)
}

/// What `:-` takes out of a success: the field that `Extract` returns, or else the call.
fn extracted(context: &Context<'_>, value: &Expr) -> Expr {
    let call: Expr = ExprKind::Call(field(value, "Extract"), Vec::new()).into();
    let body = Call::of(context, &call)
        .and_then(|extract| Some(extract.instantiate(context, extract.callable.value.as_ref()?)));
    body.filter(|body| matches!(body.kind(), ExprKind::Field(..))).unwrap_or(call)
}
