//! Whether a claim has sensible types, and under what condition it is well formed.

use laurel_syntax::ast::{ClauseKind, ItemKind, clauses_of};
use laurel_syntax::{Context, Expr, ExprKind, Op, Type};

use crate::make::{as_int, field, implies, int, not};
use crate::simplify::{length, simplify};
use crate::size::{MAX_NODES, is_within};
use crate::sum::{minus, plus, shifted};
use crate::unfold::{Call, in_order};

/// Each new guard is compared with all those before it, so their number has a limit.
const MAX_GUARDS: usize = 48;

/// False only where the types are seen to clash.
pub fn is_well_typed(context: &Context<'_>, expr: &Expr) -> bool {
    let ty = |expr: &Expr| context.type_of(expr);
    // A literal also serves as any newtype or bit vector.
    let fits = |expr: &Expr, wanted: &Type| {
        ty(expr).fits(wanted) || (as_int(expr).is_some() && is_numeric(context, wanted))
    };
    let alike = |a: &Expr, b: &Expr| fits(a, &ty(b)) || fits(b, &ty(a));
    let one_of = |expr: &Expr, names: &[&str]| {
        ty(expr) == Type::Unknown || names.iter().any(|name| ty(expr).is(name))
    };
    let is_container = |expr: &Expr| ty(expr) == Type::Unknown || ty(expr).collection().is_some();
    let here = match expr.kind() {
        ExprKind::Binding(binding) => {
            let inner = context.inside(binding);
            return expr.children().into_iter().all(|child| is_well_typed(&inner, child));
        }
        ExprKind::Let(..) | ExprKind::Match(..) => return true,
        ExprKind::Binary(Op::In | Op::NotIn, element, whole) => {
            is_container(whole) && fits(element, &ty(whole).argument(0))
        }
        ExprKind::Binary(op, left, right) if op.is_connective() => {
            one_of(left, &["bool"]) && one_of(right, &["bool"])
        }
        ExprKind::Binary(Op::Eq | Op::Ne, left, right) => alike(left, right),
        ExprKind::Binary(Op::Sub, left, right) if ty(left).is("map") => one_of(right, &["set"]),
        ExprKind::Binary(op, left, right) => {
            let is_ordered = is_numeric(context, &ty(left)) || ty(left).is("char");
            alike(left, right)
                && (is_ordered
                    || (is_container(left)
                        && (*op == Op::Add || !ty(left).is("seq") || op.is_comparison())))
        }
        ExprKind::Chain(..) => {
            return expr.conjuncts().iter().all(|link| is_well_typed(context, link));
        }
        ExprKind::Size(inner) => one_of(inner, &["seq", "set", "multiset", "map"]),
        ExprKind::Slice(base, from, to) => {
            one_of(base, &["seq", "array"])
                && from.iter().chain(to).all(|bound| one_of(bound, &["int"]))
        }
        ExprKind::Index(base, at) if one_of(base, &["seq", "array", "array2"]) => {
            at.iter().all(|index| one_of(index, &["int"]))
        }
        ExprKind::Index(base, at) => {
            one_of(base, &["map", "imap", "multiset"])
                && at.iter().all(|key| fits(key, &ty(base).argument(0)))
        }
        ExprKind::Field(base, _) => ty(expr) != Type::Unknown || ty(base) == Type::Unknown,
        ExprKind::Call(callee, written) => match ty(callee) {
            Type::Arrow(parameters, _) => {
                let arguments = context
                    .reference(callee)
                    .and_then(|called| in_order(context, called.symbol, callee, written));
                let arguments = arguments.as_deref().unwrap_or(written);
                parameters.len() == arguments.len()
                    && arguments
                        .iter()
                        .zip(&parameters)
                        .all(|(argument, wanted)| fits(argument, wanted))
            }
            other => other == Type::Unknown,
        },
        _ => true,
    };
    here && expr.children().into_iter().all(|child| is_well_typed(context, child))
}

fn is_numeric(context: &Context<'_>, ty: &Type) -> bool {
    let is_newtype =
        |id| matches!(context.program[id].item.kind, ItemKind::Type { is_new: true, .. });
    let is_built_in = matches!(ty, Type::Named(name, _) if name == "int" || name == "real" || name.starts_with("bv"));
    is_built_in || *ty == Type::Unknown || context.declaration(ty).is_some_and(is_newtype)
}

/// Conditions, to be read in order, under which `expr` is well formed. They leave out what lies
/// under a binder, and what only the heap decides. Those of a very large expression are incomplete.
pub fn guards(context: &Context<'_>, expr: &Expr) -> Vec<Expr> {
    let mut found = Vec::new();
    if is_within(expr, MAX_NODES) {
        collect(context, expr, &mut found, 0);
    }
    found
}

fn collect(context: &Context<'_>, expr: &Expr, found: &mut Vec<Expr>, depth: usize) {
    if found.len() >= MAX_GUARDS {
        return;
    }
    let under = |condition: Expr, part: &Expr, found: &mut Vec<Expr>| {
        let needed = guards(context, part)
            .into_iter()
            .filter(|guard| !found.contains(guard) && !condition.conjuncts().contains(guard));
        if let Some(needed) = Expr::all(needed) {
            found.push(implies(&condition, &needed));
        }
    };
    match expr.kind() {
        ExprKind::Binding(_) | ExprKind::Let(..) | ExprKind::Match(..) => return,
        ExprKind::Binary(op @ (Op::And | Op::Implies | Op::Or), left, right) => {
            collect(context, left, found, depth);
            return under(if *op == Op::Or { not(left) } else { left.clone() }, right, found);
        }
        ExprKind::If(condition, then, otherwise) => {
            collect(context, condition, found, depth);
            under(condition.clone(), then, found);
            return under(not(condition), otherwise, found);
        }
        _ => {
            for child in expr.children() {
                collect(context, child, found, depth);
            }
        }
    }
    for condition in own_guards(context, expr) {
        if !is_evident(&condition, found) {
            // A precondition is well formed wherever those before it hold.
            if depth == 0 && !matches!(expr.kind(), ExprKind::Call(..)) {
                collect(context, &condition, found, depth + 1);
            }
            if found.last().is_some_and(|last| is_evident(last, std::slice::from_ref(&condition))) {
                found.pop();
            }
            found.push(condition);
        }
    }
}

fn own_guards(context: &Context<'_>, expr: &Expr) -> Vec<Expr> {
    let at_most = |low: &Expr, high: &Expr| match high.kind() {
        ExprKind::Binary(Op::Sub, whole, part)
            if as_int(low).is_some() && as_int(part).is_some() =>
        {
            Expr::binary(Op::Le, &plus(low, part), whole)
        }
        _ => Expr::binary(Op::Le, low, high),
    };
    let is_linear =
        |base: &Expr| ["seq", "array"].iter().any(|name| context.type_of(base).is(name));
    match expr.kind() {
        ExprKind::Index(base, at) if is_linear(base) && at.len() == 1 => {
            vec![at_most(&int(0), &at[0]), Expr::binary(Op::Lt, &at[0], &length(context, base))]
        }
        ExprKind::Index(base, at)
            if ["map", "imap"].iter().any(|name| context.type_of(base).is(name)) =>
        {
            at.iter().map(|key| Expr::binary(Op::In, key, base)).collect()
        }
        ExprKind::Update(base, at, _) if is_linear(base) => {
            vec![at_most(&int(0), at), Expr::binary(Op::Lt, at, &length(context, base))]
        }
        ExprKind::Slice(base, from, to) if is_linear(base) => {
            let (zero, end) = (int(0), length(context, base));
            let bounds: Vec<&Expr> =
                [&zero].into_iter().chain(from).chain(to).chain([&end]).collect();
            bounds.windows(2).map(|pair| at_most(pair[0], pair[1])).collect()
        }
        ExprKind::Binary(Op::Div | Op::Mod, _, divisor)
            if as_int(divisor).is_none() && context.type_of(divisor).is("int") =>
        {
            vec![Expr::binary(Op::Ne, divisor, &int(0))]
        }
        ExprKind::Field(base, name) => {
            let constructors = context
                .declaration(&context.type_of(base))
                .map_or(&[][..], |id| context.program[id].constructors());
            let having: Vec<_> = constructors
                .iter()
                .filter(|constructor| constructor.fields.iter().any(|field| field.name == *name))
                .collect();
            if having.len() == constructors.len() {
                return Vec::new();
            }
            let tests =
                having.iter().map(|constructor| field(base, format!("{}?", constructor.name)));
            Vec::from_iter(tests.reduce(|a, b| Expr::binary(Op::Or, &a, &b)))
        }
        _ => Call::of(context, expr).map(|call| preconditions(context, &call)).unwrap_or_default(),
    }
}

fn preconditions(context: &Context<'_>, call: &Call<'_>) -> Vec<Expr> {
    let naturals = call
        .callable
        .parameters
        .iter()
        .zip(&call.arguments)
        .filter(|(parameter, _)| parameter.ty.is("nat"));
    let signs = naturals.map(|(_, argument)| Expr::binary(Op::Le, &int(0), argument));
    let required = clauses_of(&call.callable.clauses, ClauseKind::Requires)
        .map(|required| simplify(context, &call.instantiate(context, required)));
    signs.chain(required).collect()
}

fn is_evident(condition: &Expr, known: &[Expr]) -> bool {
    if known.contains(condition) {
        return true;
    }
    let Some(gap) = slack(condition) else { return false };
    let is_length = matches!(gap.kind(), ExprKind::Size(_))
        || matches!(gap.kind(), ExprKind::Field(_, name) if name == "Length");
    let mut floors = known.iter().filter_map(slack).chain([int(0)]);
    is_length || floors.any(|floor| as_int(&minus(&gap, &floor)).is_some_and(|more| more >= 0))
}

/// For a comparison of integers, the term that it says is not negative.
fn slack(condition: &Expr) -> Option<Expr> {
    let ExprKind::Binary(op @ (Op::Le | Op::Lt), low, high) = condition.kind() else { return None };
    Some(shifted(&minus(high, low), -i128::from(*op == Op::Lt)))
}
