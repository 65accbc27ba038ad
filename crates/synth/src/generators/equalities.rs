//! Extensionality between terms that the proof already has. Two collections with the same
//! contents are not interchangeable until something compares them.

use laurel_symbolic::make::{add, equal};
use laurel_symbolic::unfold::Call;
use laurel_syntax::{Expr, ExprKind, Op};

use super::idea::{Idea, Material, Role};

pub(super) fn generate(material: &mut Material<'_, '_>, ideas: &mut Vec<Idea>) {
    let terms = material.terms;
    let is_collection = |expr: &Expr| terms.context.type_of(expr).collection().is_some();
    let operands = |application: &Expr| match Call::of(&terms.context, application) {
        Some(call) => [vec![call.callee], call.arguments].concat(),
        None => application.children().into_iter().cloned().collect(),
    };
    let applications = terms.iter().filter(|term| {
        matches!(term.expr.kind(), ExprKind::Call(..) | ExprKind::Builtin(..) | ExprKind::Size(_))
    });
    let applied: Vec<_> =
        applications.clone().take(80).map(|term| (term, operands(&term.expr))).collect();
    for ((a, lefts), (b, rights)) in
        pairs(applied.iter()).filter(|((a, _), (b, _))| same_function(&a.expr, &b.expr))
    {
        for (left, right) in lefts.iter().zip(rights) {
            if left != right && is_collection(left) {
                let explanation = "The same function is applied to both, so Dafny needs to know that they are equal.";
                let is_size = matches!(a.expr.kind(), ExprKind::Size(_));
                ideas.push(Idea::new(
                    Role::Fact,
                    equal(left, right),
                    a.cost.max(b.cost) + 3 * u32::from(is_size),
                    explanation,
                ));
            }
        }
    }
    for (whole, sum) in
        applications.take(20).flat_map(|whole| terms.iter().take(60).map(move |sum| (whole, sum)))
    {
        if let ExprKind::Binary(Op::Add, a, b) = sum.expr.kind()
            && same_function(a, &whole.expr)
            && same_function(b, &whole.expr)
            && let [Some(all), Some(a), Some(b)] = [&whole.expr, a, b].map(sole_argument)
            && is_collection(all)
            && all != a
            && all != b
            && *all != add(a, b)
        {
            let explanation = "What is known of the two parts applies once Dafny sees that they make up the whole.";
            ideas.push(Idea::new(
                Role::Fact,
                equal(all, &add(a, b)),
                whole.cost + sum.cost + 1,
                explanation,
            ));
        }
    }
    let collections = terms.iter().filter(|term| term.ty.collection().is_some()).take(30);
    for (a, b) in pairs(collections.clone()).filter(|(a, b)| a.ty.fits(&b.ty)) {
        let explanation =
            "These have the same contents, but Dafny compares collections only when asked to.";
        ideas.push(Idea::new(
            Role::Fact,
            equal(&a.expr, &b.expr),
            2 + a.cost + b.cost,
            explanation,
        ));
    }
    for whole in collections.take(12) {
        for a in terms.of_type(&whole.ty, 12).filter(|a| a.expr != whole.expr) {
            for b in
                terms.of_type(&whole.ty, 12).filter(|b| b.expr != whole.expr && b.expr != a.expr)
            {
                let cost = 4 + whole.cost + a.cost.max(b.cost);
                ideas.push(Idea::new(
                    Role::Guess,
                    equal(&whole.expr, &add(&a.expr, &b.expr)),
                    cost,
                    "The whole is made of these two parts.",
                ));
            }
        }
    }
}

fn sole_argument(application: &Expr) -> Option<&Expr> {
    match application.kind() {
        ExprKind::Call(_, arguments) | ExprKind::Builtin(_, arguments) if arguments.len() == 1 => {
            arguments.first()
        }
        ExprKind::Size(of) => Some(of),
        _ => None,
    }
}

fn same_function(a: &Expr, b: &Expr) -> bool {
    match (a.kind(), b.kind()) {
        (ExprKind::Call(f, _), ExprKind::Call(g, _)) => f == g,
        (ExprKind::Builtin(f, _), ExprKind::Builtin(g, _)) => f == g,
        (ExprKind::Size(_), ExprKind::Size(_)) => true,
        _ => false,
    }
}

fn pairs<T: Copy>(terms: impl Iterator<Item = T> + Clone) -> impl Iterator<Item = (T, T)> {
    terms
        .clone()
        .enumerate()
        .flat_map(move |(index, b)| terms.clone().take(index).map(move |a| (a, b)))
}
