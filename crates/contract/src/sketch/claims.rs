//! What the end of a path shows, as claims for a contract.

use laurel_symbolic::make::{as_int, equal, field, int, not, old, quantified, under, within};
use laurel_symbolic::sum::Sum;
use laurel_symbolic::tidy::{folded, unused};
use laurel_syntax::{BindingKind, Context, Expr, ExprKind, Op};

use super::state::{Path, Write, same_cell, variable};

/// A claim with its sums of integers collected.
pub(super) fn tidy(context: &Context<'_>, claim: &Expr) -> Expr {
    let claim = claim.map(|child| tidy(context, child));
    let has_number = |sum: &Expr| {
        sum.children()
            .iter()
            .any(|operand| as_int(operand).is_some() || context.type_of(operand).is("int"))
    };
    match claim.kind() {
        ExprKind::Binary(Op::Add | Op::Sub, ..) if has_number(&claim) => {
            Sum::of(&claim).into_expr()
        }
        ExprKind::Binary(Op::Lt, left, right) => match left.kind() {
            ExprKind::Binary(Op::Sub, whole, one) if as_int(one) == Some(1) => {
                Expr::binary(Op::Le, whole, right)
            }
            _ => claim,
        },
        _ => claim,
    }
}

/// What holds at the end of a path, if it is taken. `places` are the results and the written fields.
pub(super) fn facts(
    context: &Context<'_>,
    path: &Path,
    places: &[Expr],
    arrays: &[Expr],
) -> Vec<Expr> {
    let mut facts = Vec::new();
    for place in places {
        let Some(name) = place.as_name() else { continue };
        let is_field = context.variable(name).is_none() && context.reference(place).is_some();
        let value = match path.values.get(name) {
            Some(value) => value.clone(),
            None if is_field => old(place),
            None => continue,
        };
        if value != *place {
            facts.push(folded(&equal(place, &value)));
        }
    }
    for (name, lengths) in &path.arrays {
        let array = Expr::name(name);
        facts.push(ExprKind::Builtin("fresh".to_owned(), vec![array.clone()]).into());
        for (dimension, length) in lengths.iter().enumerate() {
            facts.push(equal(&length_of(&array, dimension, lengths.len()), length));
        }
    }
    for (position, write) in path.writes.iter().enumerate() {
        let later = &path.writes[position + 1..];
        let Some(conditions) = untouched_by(later, &write.array, &write.at) else { continue };
        let cell = ExprKind::Index(write.array.clone(), write.at.clone()).into();
        facts.push(under(Expr::all(conditions), equal(&cell, &write.value)));
    }
    facts.extend(arrays.iter().map(|array| rest_is_unchanged(context, path, array)));
    facts
}

/// The conditions under which none of `writes` is to this cell, or `None` if one plainly is.
fn untouched_by(writes: &[Write], array: &Expr, at: &[Expr]) -> Option<Vec<Expr>> {
    let mut conditions = Vec::new();
    for write in writes.iter().filter(|write| write.array == *array) {
        match same_cell(at, &write.at) {
            Ok(true) => return None,
            Ok(false) => {}
            Err(when) => conditions.push(not(&when)),
        }
    }
    Some(conditions)
}

/// The claim that each cell which the path does not write is as it was.
fn rest_is_unchanged(context: &Context<'_>, path: &Path, array: &Expr) -> Expr {
    let rank = if context.type_of(array).is("array2") { 2 } else { 1 };
    let first = unused(context, |_| false).unwrap_or("k''");
    let names = &[first, unused(context, |name| name == first).unwrap_or("j''")][..rank];
    let at: Vec<Expr> = names.iter().map(|name| Expr::name(*name)).collect();
    let mut conditions = Vec::new();
    for (dimension, index) in at.iter().enumerate() {
        conditions.push(within(&int(0), index, &length_of(array, dimension, rank)));
    }
    conditions.extend(untouched_by(&path.writes, array, &at).unwrap_or_default());
    let cell = Expr::from(ExprKind::Index(array.clone(), at));
    let body = under(Expr::all(conditions), equal(&cell, &old(&cell)));
    quantified(BindingKind::Forall, names.iter().map(|name| variable(name)).collect(), body)
}

/// One dimension of an array that has `rank` of them.
fn length_of(array: &Expr, dimension: usize, rank: usize) -> Expr {
    if rank == 1 { field(array, "Length") } else { field(array, format!("Length{dimension}")) }
}
