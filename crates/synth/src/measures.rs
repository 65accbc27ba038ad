//! Candidates for a `decreases` clause: what moves, and how far it has left to go.

use laurel_core::propose::{Site, Suggestion};
use laurel_syntax::ast::{Stmt, StmtKind};
use laurel_syntax::{Expr, ExprKind, Op, Step, Type};

use crate::make::{add, as_int, minus, size};
use crate::simplify::length;
use crate::terms::Terms;

const DISTANCE: &str = "This is how far there is still to go, and it shrinks at every step.";
const ITSELF: &str = "This gets smaller at every step, and cannot do so for ever.";
const EITHER: &str = "At every step one of these gets smaller, and the other does not grow.";
const IN_ORDER: &str = "At every step the first gets smaller, or it stays and the second does.";

pub(crate) fn suggest(site: &Site<'_>) -> Vec<Suggestion> {
    let terms = Terms::at(site);
    let context = &terms.context;
    let moving = match site.scope.path.iter().rfind(|step| matches!(step, Step::Looping(_))) {
        Some(Step::Looping(statement)) => assigned(statement),
        _ => varied(&terms),
    };
    let moves = |expr: &Expr| moving.iter().any(|name| expr.mentions(name));
    let is_int = |expr: &Expr| context.type_of(expr).is("int");
    let written = terms.iter().filter(|it| it.depth == 0).map(|it| &it.expr);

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
    let fixed = context.variables.iter().filter(|it| !moving.contains(&it.name));
    let limits: Vec<Expr> = fixed
        .filter_map(|it| match (Expr::name(&it.name), &it.ty) {
            (name, ty) if ty.is("seq") || ty.is("array") => Some(length(context, &name)),
            (name, ty) => ty.is("int").then_some(name),
        })
        .collect();
    for name in moving.iter().map(Expr::name) {
        let ty = context.type_of(&name);
        single
            .extend(limits.iter().filter(|_| ty.is("int")).map(|it| (minus(it, &name), DISTANCE)));
        single.extend(
            (ty != Type::Unknown).then(|| (if ty.is("seq") { size(&name) } else { name }, ITSELF)),
        );
    }
    let mut seen = std::collections::HashSet::new();
    single.retain(|(measure, _)| {
        moves(measure) && terms.is_closed(measure) && seen.insert(measure.clone())
    });
    single.truncate(8);

    let mut found: Vec<(String, &str)> =
        single.iter().map(|(it, why)| (it.to_string(), *why)).collect();
    for (index, (b, _)) in single.iter().enumerate() {
        let shares = |a: &Expr| moving.iter().any(|name| a.mentions(name) && b.mentions(name));
        for (a, _) in single[..index].iter().filter(|(a, _)| !shares(a)) {
            found.extend([(format!("{a}, {b}"), IN_ORDER), (format!("{b}, {a}"), IN_ORDER)]);
            found.extend((is_int(a) && is_int(b)).then(|| (add(a, b).to_string(), EITHER)));
        }
    }
    found
        .into_iter()
        .map(|(it, why)| Suggestion::new(format!("decreases {it}"), "measures", why))
        .collect()
}

fn is_negative(sum: &Expr) -> bool {
    match sum.kind() {
        ExprKind::Binary(Op::Sub, left, _) => is_negative(left),
        kind => matches!(kind, ExprKind::Negate(_)) || as_int(sum).is_some_and(|it| it < 0),
    }
}

/// The variables that a statement assigns.
pub(crate) fn assigned(statement: &Stmt) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for inner in statement.descendants() {
        let StmtKind::Assign { targets, .. } = &inner.kind else { continue };
        for name in targets.iter().filter_map(Expr::as_name) {
            if names.iter().all(|known| known != name) {
                names.push(name.to_owned());
            }
        }
    }
    names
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
            && calls.iter().all(|it| it.get(index).and_then(Expr::as_name) == Some(name))
    };
    let parameters = callable.parameters.iter().enumerate();
    parameters
        .filter(|(index, it)| !is_passed_on(*index, &it.name))
        .map(|(_, it)| it.name.clone())
        .collect()
}
