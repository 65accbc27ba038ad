//! What the methods and constructors that a statement calls promise of the heap.

use laurel_symbolic::assignments::targets;
use laurel_symbolic::unfold::{Call, import};
use laurel_syntax::ast::{CallableKind, ClauseKind, ItemKind, Stmt, clauses_of};
use laurel_syntax::{Context, DeclId, Expr, ExprKind, Op, Substitution, Type};

/// The postconditions of the method or the constructor that a statement calls, as they read there.
pub(super) fn promises(context: &Context<'_>, statement: &Stmt) -> Vec<Expr> {
    let Some((callee, bindings)) = callee(context, statement) else { return Vec::new() };
    let clauses = context.program[callee].callable().map(|callable| &callable.clauses[..]);
    let promised = clauses_of(clauses.unwrap_or_default(), ClauseKind::Ensures);
    promised.flat_map(|promise| import(context, callee, promise, &bindings).conjuncts()).collect()
}

fn callee(context: &Context<'_>, statement: &Stmt) -> Option<(DeclId, Substitution)> {
    let value = *statement.expressions().last()?;
    let targets = targets(statement);
    if let Some(mut call) = Call::of(context, value) {
        let results = call.callable.results.iter().map(|result| result.name.clone());
        call.bindings.extend(results.zip(targets));
        return (call.callable.kind == CallableKind::Method).then_some((call.id, call.bindings));
    }
    let ExprKind::As(allocation, Type::Named(path, _)) = value.kind() else { return None };
    let ExprKind::Builtin(_, arguments) = allocation.kind() else { return None };
    let program = context.program;
    let (class, name) = match program.lookup_type(context.owner, path) {
        Some(class) => (class, "_ctor"),
        None => {
            let (class, name) = path.rsplit_once('.')?;
            (program.lookup_type(context.owner, class)?, name)
        }
    };
    let constructor = program.member(class, name)?.decl()?;
    let parameters = program[constructor].callable()?.parameters.iter();
    let mut bindings: Substitution =
        parameters.map(|parameter| parameter.name.clone()).zip(arguments.iter().cloned()).collect();
    bindings.insert("this".to_owned(), targets.into_iter().next()?);
    Some((constructor, bindings))
}

/// The fields to which a callee promises a value, as if the statement assigned them:
/// `count == old(count) + 1` reads as `count := count + 1`.
pub(super) fn updates(context: &Context<'_>, statement: &Stmt) -> Vec<(Expr, Expr)> {
    fn without_old(expr: &Expr) -> Expr {
        match expr.kind() {
            ExprKind::Builtin(name, inside) if name == "old" && inside.len() == 1 => {
                inside[0].clone()
            }
            _ => expr.map(without_old),
        }
    }
    let update = |promise: Expr| match promise.kind() {
        ExprKind::Binary(Op::Eq, field, value) if is_field(context, field) => {
            Some((field.clone(), without_old(value)))
        }
        _ => None,
    };
    promises(context, statement).into_iter().filter_map(update).collect()
}

/// Whether `expr` reads a field that is no constant.
pub(crate) fn is_field(context: &Context<'_>, expr: &Expr) -> bool {
    let declared = context.reference(expr).and_then(|reference| reference.symbol.decl());
    declared.is_some_and(|id| {
        matches!(context.program[id].item.kind, ItemKind::Field { .. })
            && context.program.is_declared_with(id, &["var"])
    })
}
