//! Narrows a place in a very large member to what is near it.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use laurel_core::propose::Site;
use laurel_symbolic::assignments::assignments;
use laurel_syntax::ast::Stmt;
use laurel_syntax::{Context, Expr, Type};

/// Names are looked up one by one and variables are combined in pairs, so few can be afforded.
const MAX_VARIABLES: usize = 96;

/// `site` with a limited number of variables in scope: those that the member's clauses name, and
/// then those that are used nearest to the place or to the error.
pub(crate) fn focused<'p>(site: &Site<'p>) -> Site<'p> {
    let mut site = site.clone();
    infer_types(&mut site.scope.context);
    let context = &site.scope.context;
    let Some(callable) = context.program[context.owner].callable() else { return site };
    if context.variables.len() <= MAX_VARIABLES {
        return site;
    }
    let error = site.failure.first().map_or(site.offset, |(_, offset)| *offset);
    let mut distances = HashMap::new();
    for part in callable.statements().flat_map(Stmt::expressions).flat_map(Expr::descendants) {
        let Some(name) = part.as_name() else { continue };
        let distance = part.span.start.abs_diff(site.offset).min(part.span.start.abs_diff(error));
        let nearest = distances.entry(name).or_insert(distance);
        *nearest = distance.min(*nearest);
    }
    let in_clauses = callable.expressions().flat_map(Expr::descendants).filter_map(Expr::as_name);
    distances.extend(in_clauses.map(|name| (name, 0)));

    let mut ranked: Vec<(usize, Reverse<usize>)> = Vec::new();
    for (index, variable) in context.variables.iter().enumerate() {
        let distance = distances.get(variable.name.as_str()).copied().unwrap_or(usize::MAX);
        ranked.push((distance, Reverse(index)));
    }
    ranked.sort_unstable();
    let nearest = ranked.into_iter().take(MAX_VARIABLES);
    let kept: HashSet<String> =
        nearest.map(|(_, Reverse(index))| context.variables[index].name.clone()).collect();
    site.scope.context.variables.retain(|variable| kept.contains(&variable.name));
    site
}

/// A variable that is declared with neither a type nor a value has the type of what it is given later.
fn infer_types(context: &mut Context<'_>) {
    let Some(callable) = context.program[context.owner].callable() else { return };
    if context.variables.len() > MAX_VARIABLES {
        return;
    }
    for (target, value) in callable.statements().flat_map(assignments) {
        let mut variables = context.variables.iter();
        let untyped = variables.position(|variable| {
            variable.ty == Type::Unknown && target.as_name() == Some(&variable.name)
        });
        if let Some(index) = untyped {
            context.variables[index].ty = context.type_of(value);
        }
    }
}
