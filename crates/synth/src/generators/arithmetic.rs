//! Single steps of nonlinear arithmetic, which the solver can check but seldom finds.

use laurel_symbolic::make::{add, as_int, equal, int};
use laurel_symbolic::tidy::folded;
use laurel_syntax::{Expr, ExprKind, Op};

use super::idea::{Idea, Material, Role};

pub(super) fn generate(material: &mut Material<'_, '_>, ideas: &mut Vec<Idea>) {
    let times = |a: &Expr, b: &Expr| folded(&Expr::binary(Op::Mul, a, b));
    let numbers = material.terms.iter().filter(|term| term.ty.is("int") || term.ty.is("real"));
    let products: Vec<_> =
        numbers.clone().filter(|term| factors(&term.expr).is_some()).take(12).collect();
    for term in numbers.take(120) {
        let mut offer = |claim, explanation| {
            ideas.push(Idea::new(Role::Fact, claim, term.cost + 5, explanation))
        };
        if let Some((a, b)) = factors(&term.expr) {
            for (sum, other, swapped) in [(a, b, false), (b, a, true)] {
                let scaled =
                    |part: &Expr| if swapped { times(other, part) } else { times(part, other) };
                match sum.kind() {
                    ExprKind::Binary(op @ (Op::Add | Op::Sub), x, y) => {
                        offer(
                            equal(&term.expr, &Expr::binary(*op, &scaled(x), &scaled(y))),
                            "Multiplication distributes over the sum.",
                        );
                    }
                    ExprKind::Binary(Op::Mul, x, y) => {
                        let regrouped = if swapped {
                            times(&times(other, x), y)
                        } else {
                            times(x, &times(y, other))
                        };
                        offer(
                            equal(&term.expr, &regrouped),
                            "The factors can be grouped either way.",
                        );
                    }
                    _ => {}
                }
            }
            for other in
                products.iter().filter(|other| other.expr != term.expr && other.ty == term.ty)
            {
                let shares = factors(&other.expr)
                    .is_some_and(|(c, d)| [c, d].contains(&a) || [c, d].contains(&b));
                if shares {
                    offer(
                        Expr::binary(Op::Le, &term.expr, &other.expr),
                        "Multiplying both sides by the same factor keeps the order.",
                    );
                }
            }
        } else if let ExprKind::Binary(Op::Div | Op::Mod, a, b) = term.expr.kind()
            && term.ty.is("int")
        {
            let [quotient, remainder] = [Op::Div, Op::Mod].map(|op| Expr::binary(op, a, b));
            offer(
                equal(a, &add(&times(b, &quotient), &remainder)),
                "A number is its quotient times the divisor, plus the remainder.",
            );
            if factors(a).is_some() {
                offer(equal(&remainder, &int(0)), "A multiple of the divisor leaves no remainder.");
            }
        }
    }
}

/// The factors of a product in which neither is a constant.
fn factors(expr: &Expr) -> Option<(&Expr, &Expr)> {
    match expr.kind() {
        ExprKind::Binary(Op::Mul, a, b) if as_int(a).is_none() && as_int(b).is_none() => {
            Some((a, b))
        }
        _ => None,
    }
}
