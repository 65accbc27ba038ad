//! What statements assign.

use std::collections::HashSet;

use laurel_syntax::ast::{Stmt, StmtKind};
use laurel_syntax::{Assign, Expr, Pattern};

use crate::make::unwritable;

/// Each target of a statement that assigns or declares, with its value.
pub fn assignments(statement: &Stmt) -> Vec<(Expr, &Expr)> {
    match &statement.kind {
        StmtKind::Assign { assign: Assign::Value, values, .. }
        | StmtKind::Var { assign: Assign::Value, values, .. } => {
            targets(statement).into_iter().zip(values).collect()
        }
        _ => Vec::new(),
    }
}

/// What a statement assigns or declares, also where one call gives all the values.
pub fn targets(statement: &Stmt) -> Vec<Expr> {
    let name = |pattern: &Pattern| match pattern {
        Pattern::Name(variable) => Expr::name(&variable.name),
        _ => unwritable(),
    };
    match &statement.kind {
        StmtKind::Assign { targets, .. } => targets.clone(),
        StmtKind::Var { patterns, .. } => patterns.iter().map(name).collect(),
        _ => Vec::new(),
    }
}

/// The names that a statement, or one inside it, assigns to. Each comes once, in source order.
pub fn assigned(statement: &Stmt) -> Vec<String> {
    let (mut names, mut seen) = (Vec::new(), HashSet::new());
    for inner in statement.descendants() {
        let StmtKind::Assign { targets, .. } = &inner.kind else { continue };
        for name in targets.iter().filter_map(Expr::as_name) {
            if seen.insert(name) {
                names.push(name.to_owned());
            }
        }
    }
    names
}
