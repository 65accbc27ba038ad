//! What a member's clauses can speak of: its results, and the arrays and fields that it changes.

use laurel_eval::result_name;
use laurel_syntax::ast::{ClauseKind, StmtKind, clauses_of};
use laurel_syntax::{Context, Expr, ExprKind, Type, Variable};

/// The context in which a member's postconditions are read.
pub(crate) fn with_result<'p>(context: &Context<'p>) -> Context<'p> {
    let mut context = context.clone();
    for result in
        context.program[context.owner].callable().into_iter().flat_map(|callable| &callable.results)
    {
        context.declare(
            &Variable { name: result_name(result).to_owned(), ty: result.ty.clone() },
            Type::Unknown,
        );
    }
    context
}

/// The variable, or the field of `this`, that an expression is.
pub(super) fn place(expr: &Expr) -> Option<&str> {
    match expr.kind() {
        ExprKind::Field(base, name) if base.as_name() == Some("this") => Some(name),
        _ => expr.as_name(),
    }
}

pub(super) fn is_array(context: &Context<'_>, expr: &Expr) -> bool {
    matches!(context.type_of(expr), Type::Named(name, _) if name.starts_with("array"))
}

/// What a member changes, besides its results.
#[derive(Default)]
pub(super) struct Written {
    pub(super) arrays: Vec<Expr>,
    /// Those of `this`.
    pub(super) fields: Vec<Expr>,
}

impl Written {
    pub(super) fn by(context: &Context<'_>) -> Self {
        let mut written = Self::default();
        let Some(callable) = context.program[context.owner].callable() else { return written };
        let is_outer = |expr: &&Expr| {
            place(expr).is_some_and(|name| {
                callable.parameters.iter().any(|parameter| parameter.name == name)
                    || context.reference(expr).is_some_and(|found| found.receiver.is_some())
            })
        };
        let named = |expr: &Expr| Expr::name(place(expr).unwrap_or_default());
        let mut arrays: Vec<&Expr> = clauses_of(&callable.clauses, ClauseKind::Modifies).collect();
        for statement in callable.statements() {
            let StmtKind::Assign { targets, .. } = &statement.kind else { continue };
            for target in targets {
                match target.kind() {
                    ExprKind::Index(array, _) => arrays.push(array),
                    _ if is_outer(&target) && !written.fields.contains(&named(target)) => {
                        written.fields.push(named(target))
                    }
                    _ => {}
                }
            }
        }
        for array in
            arrays.into_iter().filter(is_outer).filter(|array| is_array(context, array)).map(named)
        {
            if !written.arrays.contains(&array) {
                written.arrays.push(array);
            }
        }
        written
    }

    pub(super) fn names(&self) -> Vec<String> {
        self.arrays.iter().chain(&self.fields).map(Expr::to_string).collect()
    }
}
