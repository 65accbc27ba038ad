//! The branches of statements and expressions, and the gaps at their starts and ends.

use laurel_syntax::ast::{Block, Callable, Stmt, StmtKind};
use laurel_syntax::{Expr, ExprKind, Span};

use super::slot::Slot;

#[derive(Clone, Copy)]
pub(super) enum Branch<'p> {
    Block(&'p Block),
    /// The `else` that this `if` does not have.
    Missing(&'p Stmt),
}

impl Branch<'_> {
    pub(super) fn start(self, text: &str) -> Slot {
        match self {
            Self::Block(block) => Slot::start_of(text, block),
            Self::Missing(statement) => {
                let condition = match &statement.kind {
                    StmtKind::If { guard, .. } if guard.variables.is_empty() => {
                        guard.condition.as_ref()
                    }
                    _ => None,
                };
                Slot::new_else(text, statement, condition)
            }
        }
    }
}

/// Every block of a member, outer ones first.
pub(super) fn blocks(callable: &Callable) -> impl Iterator<Item = &Block> {
    callable.body.iter().chain(callable.statements().flat_map(Stmt::blocks))
}

/// The ways through a statement, with a chain of `else if` flattened. Empty unless it branches.
pub(super) fn branches(statement: &Stmt) -> Vec<Branch<'_>> {
    match &statement.kind {
        StmtKind::If { then, otherwise, .. } => {
            let rest = match otherwise.as_deref() {
                None => vec![Branch::Missing(statement)],
                Some(Stmt { kind: StmtKind::Block(block), .. }) => vec![Branch::Block(block)],
                Some(chained) => branches(chained),
            };
            [vec![Branch::Block(then)], rest].concat()
        }
        StmtKind::Match { .. } | StmtKind::Alternatives(_) => {
            statement.blocks().into_iter().map(Branch::Block).collect()
        }
        _ => Vec::new(),
    }
}

/// The last gap of a block that control reaches, unless that is inside its last statement.
pub(super) fn end_of(text: &str, block: &Block) -> Option<Slot> {
    let Some(last) = block.statements.last() else { return Some(Slot::end_of(text, block)) };
    if matches!(last.kind, StmtKind::Return(_) | StmtKind::Break { .. } | StmtKind::Continue { .. })
    {
        return Some(Slot::before(text, last.span.start));
    }
    // Without braces, the last `case` would take in whatever follows it.
    let open = last.blocks().last().is_some_and(|arm| !arm.braced && arm.span.end == last.span.end);
    (!open).then(|| Slot::end_of(text, block))
}

/// The ends of the branches of `statements`: later statements first, outer branches before inner.
pub(super) fn branch_ends(text: &str, statements: &[Stmt]) -> Vec<Slot> {
    let mut ends = Vec::new();
    for branch in statements.iter().rev().flat_map(branches) {
        match branch {
            Branch::Block(block) => ends.extend(
                end_of(text, block).into_iter().chain(branch_ends(text, &block.statements)),
            ),
            Branch::Missing(_) => ends.push(branch.start(text)),
        }
    }
    ends
}

/// The parts of an expression that a statement may stand before without parentheses.
pub(super) fn open_parts(expr: &Expr) -> Vec<&Expr> {
    match expr.kind() {
        ExprKind::If(_, then, otherwise) => vec![then, otherwise],
        ExprKind::Match(_, arms) => arms.iter().map(|(_, value)| value).collect(),
        ExprKind::Let(.., body) | ExprKind::Proof(_, body) => vec![body],
        ExprKind::Binding(binding) => binding.terms.last().into_iter().collect(),
        _ => Vec::new(),
    }
}

/// The expressions that give `expr` its value, one for each way through it.
pub(super) fn results(expr: &Expr) -> Vec<&Expr> {
    match open_parts(expr) {
        parts if parts.is_empty() || matches!(expr.kind(), ExprKind::Binding(_)) => vec![expr],
        parts => parts.into_iter().flat_map(results).collect(),
    }
}

/// The starts of the branches that a path cannot take if it goes through `offset`. An offset at
/// an `if` stands for its missing `else`.
pub(super) fn other_branches(text: &str, callable: &Callable, offset: usize) -> Vec<Slot> {
    let holds = |branch: &Branch<'_>| match branch {
        Branch::Block(block) => block.span.contains(offset),
        Branch::Missing(statement) => statement.span.start == offset,
    };
    let mut others = Vec::new();
    for ways in callable.statements().map(branches).filter(|ways| ways.iter().any(holds)) {
        others.extend(ways.iter().filter(|way| !holds(way)).map(|way| way.start(text)));
    }
    let mut current = callable.value.as_ref();
    while let Some(expr) = current {
        let parts = open_parts(expr);
        current = parts.iter().copied().find(|part| part.span.contains(offset));
        if current.is_some() {
            let siblings = parts.iter().filter(|part| !part.span.contains(offset));
            others.extend(siblings.map(|part| Slot::before_expression(text, part)));
        }
    }
    others
}

/// From a gap before a statement to the end of its block. `None` inside a loop, where what a
/// statement assigns is unknown even before it runs.
pub(super) fn rest_of_block(callable: &Callable, slot: &Slot) -> Option<Span> {
    let start = slot.scope;
    let block = blocks(callable)
        .find(|block| block.statements.iter().any(|statement| statement.span.start == start))?;
    let is_in_loop = callable
        .statements()
        .any(|outer| matches!(outer.kind, StmtKind::Loop { .. }) && outer.span.covers(block.span));
    if is_in_loop {
        return None;
    }
    let end = if block.braced { block.span.end - 1 } else { block.span.end };
    Some(Span::new(start, end))
}
