//! The concrete contents of what a test builds. A quantified postcondition says nothing about
//! `a[2]` until `a[2]` is mentioned, and a recursive function is unfolded only a step or two.

use laurel_eval::Value;
use laurel_symbolic::make::{equal, index, int, slice};
use laurel_syntax::{Expr, ExprKind};

use super::idea::{Idea, Material, Role};

pub(super) fn generate(material: &mut Material<'_, '_>, ideas: &mut Vec<Idea>) {
    let is_computed = |expr: &Expr| {
        !matches!(expr.kind(), ExprKind::Literal(_) | ExprKind::Display(..) | ExprKind::Negate(_))
    };
    for term in
        material.terms.iter().filter(|term| is_computed(&term.expr) && !term.ty.is("bool")).take(80)
    {
        let whole =
            if term.ty.is("array") { slice(&term.expr, None, None) } else { term.expr.clone() };
        let Some(value) = material.samples.constant(&whole) else { continue };
        let Some(written) = value.to_expr(&|_, _| None) else { continue };
        if term.ty.collection().is_some()
            || term.ty.is("array")
            || matches!(whole.kind(), ExprKind::Call(..))
        {
            let explanation = "Spelling the value out gives Dafny something concrete to work with.";
            ideas.push(Idea::new(Role::Fact, equal(&whole, &written), term.cost + 2, explanation));
        }
        if matches!(value, Value::Seq(_)) && term.expr.as_name().is_some() {
            let elements = written
                .children()
                .into_iter()
                .zip(0..)
                .map(|(element, at)| equal(&index(&term.expr, &int(at)), element));
            let explanation =
                "Naming each element lets Dafny apply what it knows about all of them.";
            if let Some(claim) = Expr::all(elements.take(12)) {
                ideas.push(Idea::new(Role::Fact, claim, term.cost + 2, explanation));
            }
        }
    }
}
