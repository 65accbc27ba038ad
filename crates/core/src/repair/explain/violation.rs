//! The condition under which a breach happens, read off the member's own text.

use laurel_syntax::{Assign, Binding, BindingKind, Expr, ExprKind, Literal, Op, Pattern};

use crate::suspicion::Breach;

/// Holds only if evaluating `whole` comes to the breach's part, and finds it false or ill formed.
/// A false part counts only where it makes `whole` false.
pub(super) fn violation(whole: &Expr, breach: &Breach) -> Option<Expr> {
    if whole.span == breach.part {
        return Some(not(breach.needs.as_ref().unwrap_or(whole)));
    }
    let children = whole.children();
    let index = children.iter().rposition(|child| child.span.covers(breach.part))?;
    let inner = violation(children[index], breach)?;
    let after = |condition: &Expr| Some(Expr::binary(Op::And, condition, &inner));
    match (whole.kind(), index) {
        (ExprKind::Binary(Op::And, ..), 0) => Some(inner),
        (ExprKind::Binary(Op::And | Op::Implies, left, _), 1) => after(left),
        (ExprKind::Binary(Op::Or, left, _), 1) => after(&not(left)),
        (ExprKind::Binary(Op::Explies, _, right), 0) => after(right),
        (ExprKind::If(condition, ..), 1) => after(condition),
        (ExprKind::If(condition, ..), 2) => after(&not(condition)),
        (ExprKind::Let(patterns, Assign::Value, values, _), _) if index == values.len() => {
            Some(ExprKind::Let(patterns.clone(), Assign::Value, values.clone(), inner).into())
        }
        (ExprKind::Let(patterns, Assign::OrReturn, values, _), _) if index == values.len() => {
            let ask = |name: &str| {
                Expr::from(ExprKind::Call(
                    ExprKind::Field(values[0].clone(), name.to_owned()).into(),
                    Vec::new(),
                ))
            };
            let extracted =
                ExprKind::Let(patterns.clone(), Assign::Value, vec![ask("Extract")], inner.clone());
            let rest = if patterns.is_empty() { inner } else { extracted.into() };
            Some(Expr::binary(Op::And, &not(&ask("IsFailure")), &rest))
        }
        (ExprKind::Let(_, Assign::SuchThat, ..), _) => None,
        (ExprKind::Match(subject, arms), 1..) => {
            let arm = |(at, (pattern, _)): (usize, &(Pattern, Expr))| {
                let never = || ExprKind::Literal(Literal::Bool(false)).into();
                (pattern.clone(), if at + 1 == index { inner.clone() } else { never() })
            };
            Some(
                ExprKind::Match(subject.clone(), arms.iter().enumerate().map(arm).collect()).into(),
            )
        }
        (ExprKind::Binding(binding), _) => {
            let is_in_term = binding.terms.iter().any(|term| term.span.covers(breach.part));
            let is_false_instance = is_in_term && binding.kind == BindingKind::Forall;
            let inner = match &binding.range {
                Some(range) if is_in_term => after(range)?,
                _ => inner,
            };
            instance(binding, breach, inner).filter(|_| is_false_instance || breach.needs.is_some())
        }
        _ if breach.needs.is_none() => None,
        (ExprKind::Chain(..), 2..) => {
            after(&Expr::all(whole.conjuncts().into_iter().take(index - 1))?)
        }
        (ExprKind::Builtin(name, _), _) if name.starts_with("old") => {
            Some(ExprKind::Builtin(name.clone(), vec![inner]).into())
        }
        _ => Some(inner),
    }
}

/// `body`, with the breach's values for the variables of `binding`.
fn instance(binding: &Binding, breach: &Breach, body: Expr) -> Option<Expr> {
    let (mut patterns, mut values) = (Vec::new(), Vec::new());
    for variable in binding.variables.iter().filter(|variable| variable.name != "_") {
        let (_, value) =
            breach.witnesses.iter().find(|(name, _)| name.as_name() == Some(&variable.name))?;
        patterns.push(Pattern::Name(variable.clone()));
        values.push(value.clone());
    }
    Some(if values.is_empty() {
        body
    } else {
        ExprKind::Let(patterns, Assign::Value, values, body).into()
    })
}

pub(super) fn not(claim: &Expr) -> Expr {
    ExprKind::Not(claim.clone()).into()
}
