//! The terms that a member's contract can speak of.

use laurel_symbolic::make;
use laurel_syntax::ast::{CallableKind, ItemKind};
use laurel_syntax::{Context, Decl, DeclId, Expr, ExprKind, Type, Variable};

const MAX_TERMS: usize = 16;

/// The variables, the fields of `this`, and the fields of those variables that are objects.
pub(super) fn terms<'v>(
    context: &Context<'_>,
    variables: impl IntoIterator<Item = &'v Variable>,
) -> Vec<Expr> {
    let variables: Vec<Expr> = variables.into_iter().map(|it| Expr::name(&it.name)).collect();
    let mut terms = variables.clone();
    terms.extend(own_fields(context));
    for variable in &variables {
        let class = class_of(context, variable).into_iter();
        terms.extend(
            class.flat_map(|id| fields(context, id)).map(|it| make::field(variable, &it.item.name)),
        );
    }
    terms.truncate(MAX_TERMS);
    terms
}

/// The fields of `this`, as they are written in the member.
pub(super) fn own_fields(context: &Context<'_>) -> Vec<Expr> {
    let class = context.program.receiver_of(context.owner).into_iter();
    let written = |field: &Decl| match context.variable(&field.item.name) {
        Some(_) => make::field(&Expr::name("this"), &field.item.name),
        None => Expr::name(&field.item.name),
    };
    class.flat_map(|id| fields(context, id)).map(written).collect()
}

fn fields<'p>(context: &Context<'p>, class: DeclId) -> impl Iterator<Item = &'p Decl> + use<'p> {
    context
        .program
        .members(class)
        .filter(|it| matches!(it.item.kind, ItemKind::Field { value: None, .. }))
}

pub(super) fn class_of(context: &Context<'_>, term: &Expr) -> Option<DeclId> {
    let declared = context.declaration(&context.type_of(term));
    declared.filter(|id| matches!(context.program[*id].item.kind, ItemKind::Class { .. }))
}

pub(super) fn is_reference(context: &Context<'_>, term: &Expr) -> bool {
    let is_array =
        matches!(context.type_of(term), Type::Named(name, _) if name.starts_with("array"));
    is_array || class_of(context, term).is_some()
}

/// A `set<object>`, such as `Repr`.
pub(super) fn is_footprint(context: &Context<'_>, term: &Expr) -> bool {
    let ty = context.type_of(term);
    ty.is("set") && ty.argument(0).is("object")
}

/// The integers among `terms`, and the sizes of the others.
pub(super) fn numbers(context: &Context<'_>, terms: &[Expr]) -> Vec<Expr> {
    let number = |term: &Expr| match context.type_of(term) {
        ty if ty.is("int") => vec![term.clone()],
        ty if ty.is("array") => vec![make::field(term, "Length")],
        ty if ty.is("array2") => vec![make::field(term, "Length0"), make::field(term, "Length1")],
        ty if ty.collection().is_some() && !is_footprint(context, term) => vec![make::size(term)],
        _ => Vec::new(),
    };
    terms.iter().flat_map(number).collect()
}

/// Calls of the predicates without parameters that a type has, such as `Valid()`. `receiver` is
/// `None` for `this`.
pub(super) fn object_predicates(
    context: &Context<'_>,
    ty: DeclId,
    receiver: Option<&Expr>,
) -> Vec<Expr> {
    let is_plain = |decl: &&Decl| {
        is_predicate(decl) && decl.callable().is_some_and(|it| it.parameters.is_empty())
    };
    let call = |decl: &Decl| {
        let callee = receiver
            .map_or_else(|| Expr::name(&decl.item.name), |it| make::field(it, &decl.item.name));
        ExprKind::Call(callee, Vec::new()).into()
    };
    context.program.members(ty).filter(is_plain).map(call).collect()
}

pub(super) fn is_predicate(decl: &Decl) -> bool {
    decl.callable()
        .is_some_and(|it| it.kind == CallableKind::Function && it.results[0].ty.is("bool"))
}
