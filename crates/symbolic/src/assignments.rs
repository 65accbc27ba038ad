//! What statements assign.

use std::collections::HashSet;

use laurel_syntax::ast::{Stmt, StmtKind};
use laurel_syntax::{Assign, Expr, Pattern};

use crate::make::unwritable;

/// Each target of a statement that assigns or declares, with its value.
pub fn assignments(statement: &Stmt) -> Vec<(Expr, &Expr)> {
    let name = |pattern: &Pattern| match pattern {
        Pattern::Name(variable) => Expr::name(&variable.name),
        _ => unwritable(),
    };
    match &statement.kind {
        StmtKind::Assign { targets, assign: Assign::Value, values } => {
            targets.iter().cloned().zip(values).collect()
        }
        StmtKind::Var { patterns, assign: Assign::Value, values } => {
            patterns.iter().map(name).zip(values).collect()
        }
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
