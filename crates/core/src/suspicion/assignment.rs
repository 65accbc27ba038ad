//! Which statements give a variable its value.

use laurel_syntax::ast::{Callable, Stmt, StmtKind};
use laurel_syntax::{Expr, ExprKind, Pattern};

/// Whether a statement itself, and not one inside it, may assign a variable or a field of this name.
pub fn assigns(callable: &Callable, statement: &Stmt, name: &str) -> bool {
    let is_named = |target: &Expr| matches!(target.kind(), ExprKind::Name(own) | ExprKind::Field(_, own) if own == name);
    match &statement.kind {
        StmtKind::Assign { targets, .. } => targets.iter().any(is_named),
        StmtKind::Var { patterns, values, .. } => {
            !values.is_empty()
                && patterns.iter().flat_map(Pattern::variables).any(|it| it.name == name)
        }
        StmtKind::Return(values) => {
            !values.is_empty() && callable.results.iter().any(|it| it.name == name)
        }
        _ => false,
    }
}
