//! Candidates for a `decreases` clause: what moves, and how far it has left to go.

use laurel_core::propose::{Site, Suggestion};
use laurel_symbolic::assignments::assigned;
use laurel_symbolic::make::{add, as_int, size};
use laurel_symbolic::simplify::length;
use laurel_symbolic::sum::minus;
use laurel_syntax::ast::Stmt;
use laurel_syntax::{Expr, ExprKind, Op, Step, Type};

use crate::terms::Terms;

const DISTANCE: &str = "This is how far there is still to go, and it shrinks at every step.";
const ITSELF: &str = "This gets smaller at every step, and cannot do so for ever.";
const EITHER: &str = "At every step one of these gets smaller, and the other does not grow.";
const IN_ORDER: &str = "At every step the first gets smaller, or it stays and the second does.";

const MAX_MOVING: usize = 96;

pub(crate) fn suggest(site: &Site<'_>) -> Vec<Suggestion> {
    let terms = Terms::at(site);
    let context = &terms.context;
    let mut moving = match site.scope.path.iter().rfind(|step| matches!(step, Step::Looping(_))) {
        Some(Step::Looping(statement)) => assigned(statement),
        _ => varied(&terms),
    };
    moving.retain(|name| terms.is_closed(&Expr::name(name)));
    moving.truncate(MAX_MOVING);
    let moves = |expr: &Expr| moving.iter().any(|name| expr.mentions(name));
    let is_int = |expr: &Expr| context.type_of(expr).is("int");
    let written = terms.iter().filter(|term| term.depth == 0).map(|term| &term.expr);

    let mut single: Vec<(Expr, &str)> = Vec::new();
    for condition in written.flat_map(Expr::conjuncts).filter(moves) {
        if let ExprKind::Binary(op, a, b) = condition.kind()
            && op.is_comparison()
            && is_int(a)
            && is_int(b)
        {
            let gaps = [minus(b, a), minus(a, b)].into_iter();
            // Nothing that is only taken away from stays above zero.
            single.extend(gaps.filter(|gap| !is_negative(gap)).map(|gap| (gap, DISTANCE)));
        }
    }
    let fixed = context.variables.iter().filter(|variable| !moving.contains(&variable.name));
    let limits: Vec<Expr> = fixed
        .filter_map(|variable| match (Expr::name(&variable.name), &variable.ty) {
            (name, ty) if ty.is("seq") || ty.is("array") => Some(length(context, &name)),
            (name, ty) => ty.is("int").then_some(name),
        })
        .collect();
    for name in moving.iter().map(Expr::name) {
        let ty = context.type_of(&name);
        if ty.is("int") {
            single.extend(limits.iter().map(|limit| (minus(limit, &name), DISTANCE)));
        }
        if ty.is("seq") {
            single.push((size(&name), ITSELF));
        } else if ty != Type::Unknown {
            single.push((name, ITSELF));
        }
    }
    let mut seen = std::collections::HashSet::new();
    single.retain(|(measure, _)| {
        moves(measure) && terms.is_closed(measure) && seen.insert(measure.clone())
    });
    single.truncate(8);

    let mut found: Vec<(String, &str)> =
        single.iter().map(|(measure, why)| (measure.to_string(), *why)).collect();
    for (index, (b, _)) in single.iter().enumerate() {
        let shares = |a: &Expr| moving.iter().any(|name| a.mentions(name) && b.mentions(name));
        for (a, _) in single[..index].iter().filter(|(a, _)| !shares(a)) {
            found.extend([(format!("{a}, {b}"), IN_ORDER), (format!("{b}, {a}"), IN_ORDER)]);
            if is_int(a) && is_int(b) {
                found.push((add(a, b).to_string(), EITHER));
            }
        }
    }
    found
        .into_iter()
        .map(|(measure, why)| Suggestion::new(format!("decreases {measure}"), "measures", why))
        .collect()
}

fn is_negative(sum: &Expr) -> bool {
    match sum.kind() {
        ExprKind::Binary(Op::Sub, left, _) => is_negative(left),
        kind => matches!(kind, ExprKind::Negate(_)) || as_int(sum).is_some_and(|value| value < 0),
    }
}

/// The parameters for which some recursive call passes another value, or all if there is no
/// direct call.
fn varied(terms: &Terms<'_>) -> Vec<String> {
    let (program, owner) = (terms.context.program, terms.context.owner);
    let Some(callable) = program[owner].callable() else { return Vec::new() };
    let exprs = callable.value.iter().chain(callable.statements().flat_map(Stmt::expressions));
    let calls: Vec<&Vec<Expr>> = exprs
        .flat_map(Expr::descendants)
        .filter_map(|expr| match expr.kind() {
            ExprKind::Call(callee, arguments)
                if callee.as_name() == Some(&program[owner].item.name) =>
            {
                Some(arguments)
            }
            _ => None,
        })
        .collect();
    let is_passed_on = |index: usize, name: &str| {
        !calls.is_empty()
            && calls
                .iter()
                .all(|arguments| arguments.get(index).and_then(Expr::as_name) == Some(name))
    };
    let parameters = callable.parameters.iter().enumerate();
    parameters
        .filter(|(index, parameter)| !is_passed_on(*index, &parameter.name))
        .map(|(_, parameter)| parameter.name.clone())
        .collect()
}
