//! What the end of a path shows, as claims for a contract.

use laurel_syntax::{BindingKind, Context, Expr, ExprKind, Op, Type, Variable};

use super::paths::Path;
use super::values::same_cell;
use crate::invariants::tidy::{folded, unused};
use crate::make::{as_int, equal, field, implies, int, not, quantified, shifted, within};
use crate::simplify::Sum;

/// The values of a counter: `low <= name < high`.
#[derive(Clone)]
pub(super) struct Range {
    pub(super) name: &'static str,
    pub(super) low: Expr,
    pub(super) high: Expr,
}

impl Range {
    pub(super) fn counter(&self) -> Expr {
        Expr::name(self.name)
    }

    pub(super) fn ends(&self) -> [Expr; 2] {
        [self.low.clone(), shifted(&self.high, -1)]
    }

    pub(super) fn is_inhabited(&self) -> Expr {
        Expr::binary(Op::Lt, &self.low, &self.high)
    }

    pub(super) fn all(&self, claim: &Expr) -> Expr {
        let bounds = within(&self.low, &self.counter(), &self.high);
        let body = match claim.kind() {
            ExprKind::Binary(Op::Implies, premise, rest) => {
                implies(&Expr::binary(Op::And, &bounds, premise), rest)
            }
            _ => implies(&bounds, claim),
        };
        quantified(BindingKind::Forall, vec![variable(self.name)], body)
    }

    pub(super) fn some(&self, claim: &Expr) -> Expr {
        let body = Expr::binary(Op::And, &within(&self.low, &self.counter(), &self.high), claim);
        quantified(BindingKind::Exists, vec![variable(self.name)], body)
    }
}

pub(super) fn variable(name: &str) -> Variable {
    Variable { name: name.to_owned(), ty: Type::Unknown }
}

pub(super) fn old(expr: &Expr) -> Expr {
    ExprKind::Builtin("old".to_owned(), vec![expr.clone()]).into()
}

pub(super) fn is_array(context: &Context<'_>, expr: &Expr) -> bool {
    matches!(context.type_of(expr), Type::Named(name, _) if name.starts_with("array"))
}

/// A claim with its sums of integers collected.
pub(super) fn tidy(context: &Context<'_>, claim: &Expr) -> Expr {
    let claim = claim.map(|child| tidy(context, child));
    let has_number = |sum: &Expr| {
        sum.children().iter().any(|it| as_int(it).is_some() || context.type_of(it).is("int"))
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
        let value = place.as_name().and_then(|name| path.values.get(name)).cloned();
        let is_field = place.as_name().is_some_and(|name| {
            context.variable(name).is_none() && context.reference(place).is_some()
        });
        facts.extend(
            value
                .or_else(|| is_field.then(|| old(place)))
                .filter(|it| it != place)
                .map(|it| folded(&equal(place, &it))),
        );
    }
    for (name, lengths) in &path.arrays {
        let array = Expr::name(name);
        facts.push(ExprKind::Builtin("fresh".to_owned(), vec![array.clone()]).into());
        let dimension = |index: usize| {
            if lengths.len() == 1 { "Length".to_owned() } else { format!("Length{index}") }
        };
        facts.extend(
            lengths
                .iter()
                .enumerate()
                .map(|(index, it)| equal(&field(&array, dimension(index)), it)),
        );
    }
    let apart = |at: &[Expr], others: &mut dyn Iterator<Item = &Vec<Expr>>| -> Option<Vec<Expr>> {
        let each = others.map(|other| {
            same_cell(at, other)
                .map_or_else(|it| Some(Some(not(&it))), |same| (!same).then_some(None))
        });
        Some(each.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
    };
    for (position, write) in path.writes.iter().enumerate() {
        let mut later = path.writes[position + 1..]
            .iter()
            .filter(|it| it.array == write.array)
            .map(|it| &it.at);
        let Some(conditions) = apart(&write.at, &mut later) else { continue };
        let claim =
            equal(&ExprKind::Index(write.array.clone(), write.at.clone()).into(), &write.value);
        facts.push(Expr::all(conditions).map_or(claim.clone(), |it| implies(&it, &claim)));
    }
    for array in arrays {
        let rank = if context.type_of(array).is("array2") { 2 } else { 1 };
        let first = unused(context, |_| false).unwrap_or("k''");
        let names = [first, unused(context, |it| it == first).unwrap_or("j''")];
        let at: Vec<Expr> = names[..rank].iter().map(|name| Expr::name(*name)).collect();
        let bound = |(index, k)| {
            within(
                &int(0),
                k,
                &field(
                    array,
                    if rank == 1 { "Length".to_owned() } else { format!("Length{index}") },
                ),
            )
        };
        let mut written = path.writes.iter().filter(|it| it.array == *array).map(|it| &it.at);
        let premise = Expr::all(
            at.iter().enumerate().map(bound).chain(apart(&at, &mut written).into_iter().flatten()),
        );
        let cell = Expr::from(ExprKind::Index(array.clone(), at.clone()));
        let body = premise.map(|it| implies(&it, &equal(&cell, &old(&cell))));
        facts.extend(body.map(|it| {
            quantified(
                BindingKind::Forall,
                names[..rank].iter().map(|name| variable(name)).collect(),
                it,
            )
        }));
    }
    facts
}
