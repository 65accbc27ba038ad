//! The objects that a member might have to name in a `reads` or `modifies` clause.

use laurel_symbolic::unfold::Call;
use laurel_syntax::ast::{ClauseKind, ItemKind, Stmt, clauses_of};
use laurel_syntax::{Context, Expr, ExprKind, Type};

/// What its callees name, the objects that it looks into, and `this`.
pub(crate) fn suggest(context: &Context<'_>, kind: ClauseKind) -> Vec<Expr> {
    let Some(callable) = context.program[context.owner].callable() else { return Vec::new() };
    let is_object = |expr: &Expr| match context.type_of(expr) {
        Type::Named(name, _) if name.starts_with("array") => true,
        ty => context
            .declaration(&ty)
            .is_some_and(|id| matches!(context.program[id].item.kind, ItemKind::Class { .. })),
    };
    let mut all = Vec::new();
    let written = callable.expressions().chain(callable.statements().flat_map(Stmt::expressions));
    for expr in written.flat_map(Expr::descendants) {
        if let Some(call) = Call::of(context, expr) {
            all.extend(
                clauses_of(&call.callable.clauses, kind)
                    .map(|frame| call.instantiate(context, frame)),
            );
        } else if let ExprKind::Index(base, _)
        | ExprKind::Slice(base, ..)
        | ExprKind::Field(base, _) = expr.kind()
            && is_object(base)
        {
            all.push(base.clone());
        }
    }
    if context.program.receiver_of(context.owner).is_some() {
        all.push(Expr::name("this"));
    }
    let mut seen = std::collections::HashSet::new();
    all.retain(|frame| seen.insert(frame.clone()));
    all
}
