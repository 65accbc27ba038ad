//! The ways to pass Dafny without a proof.

use std::collections::BTreeSet;

use laurel_syntax::ast::{Clause, ClauseKind, Stmt, StmtKind};
use laurel_syntax::{DeclId, ExprKind, Literal, Span};

use super::text::Text;

/// A place where something is taken on trust.
pub(super) struct Trick {
    /// The whole statement, clause or attribute.
    pub(super) span: Span,
    pub(super) message: String,
}

/// The tricks in a declaration's own text, but for those that start at one of the `kept` tokens.
pub(super) fn tricks(text: Text<'_>, id: DeclId, kept: &BTreeSet<usize>) -> Vec<Trick> {
    let callable = text.0[id].callable();
    let span = if callable.is_some() { text.0[id].item.span } else { text.header(id) };
    let statements: Vec<&Stmt> = callable.into_iter().flat_map(|it| it.statements()).collect();
    let mut found = Vec::new();
    let mut refuse = |span: Span, message: String| {
        if !kept.contains(&span.start) {
            found.push(Trick { span, message });
        }
    };
    // These go by tokens, since the tree leaves out some places where an expression can stand.
    let tokens = text.tokens(span);
    for (index, token) in tokens.iter().enumerate() {
        let next = tokens.get(index + 1).map_or("", |next| text.of(next.span));
        let why = match (text.of(token.span), next) {
            ("assume" | "expect", _) => "makes Dafny take a claim on trust",
            ("free", "ensures" | "invariant" | "requires") => "leaves a clause unchecked",
            ("...", _) => "stands for text that is somewhere else",
            _ => continue,
        };
        let whole = statements.iter().find(|it| it.span.start == token.span.start);
        refuse(
            whole.map_or(token.span, |it| it.span),
            format!("{} {why}.", text.quote(token.span)),
        );
    }
    for attribute in text.attributes(span).into_iter().filter(|it| !it.is_harmless()) {
        let quoted = text.quote(attribute.span);
        refuse(
            attribute.span,
            format!("{quoted} is not allowed: it can change what Dafny checks."),
        );
    }
    let own = callable.map_or(&[][..], |it| &it.clauses);
    let of_loops = statements.iter().flat_map(|statement| match &statement.kind {
        StmtKind::Loop { clauses, .. } => &clauses[..],
        _ => &[],
    });
    for clause in own.iter().chain(of_loops) {
        if clause.kind == ClauseKind::Decreases
            && clause.exprs.iter().any(|it| text.of(it.span) == "*")
        {
            refuse(clause.span, "`decreases *` switches off the proof of termination.".into());
        } else if is_impossible(clause) {
            refuse(clause.span, "With `requires false`, there is nothing to prove.".into());
        }
    }
    for statement in statements {
        let what = match statement.kind {
            StmtKind::Loop { body: None, .. } => "loop",
            StmtKind::Forall { body: None, .. } => "`forall` statement",
            _ => continue,
        };
        let message = format!("This {what} has no body, so Dafny takes it on trust.");
        found.push(Trick { span: statement.span, message });
    }
    found
}

pub(super) fn is_impossible(clause: &Clause) -> bool {
    clause.kind == ClauseKind::Requires && clause.exprs.iter().any(is_false)
}

pub(super) fn is_false(expr: &laurel_syntax::Expr) -> bool {
    *expr.kind() == ExprKind::Literal(Literal::Bool(false))
}
