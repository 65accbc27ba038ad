//! Keeping expressions small. A substitution can double an expression while sharing its parts, so
//! a few dozen in a row make one that fits in memory but that no walk would ever finish.

use laurel_syntax::Expr;

use crate::make::unwritable;

/// No expression with more nodes than this is worked on.
pub const MAX_NODES: usize = 2400;

/// How many nodes `expr` has, or `None` if that is more than `limit`. It looks no further.
pub fn nodes_within(expr: &Expr, limit: usize) -> Option<usize> {
    let count = expr.descendants().take(limit + 1).count();
    (count <= limit).then_some(count)
}

pub fn is_within(expr: &Expr, limit: usize) -> bool {
    nodes_within(expr, limit).is_some()
}

/// `expr`, or something [`unwritable`] if it has more than [`MAX_NODES`].
pub fn bounded(expr: Expr) -> Expr {
    if is_within(&expr, MAX_NODES) { expr } else { unwritable() }
}

/// The work of typing an expression and finding its guards. Each level looks at all those below it.
pub fn checking_work(expr: &Expr) -> usize {
    expr.descendants().count() * expr.height()
}
