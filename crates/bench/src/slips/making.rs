//! The small slips that can be made in a program.

use laurel_core::source::removing;
use laurel_syntax::ast::{Callable, ClauseKind, LoopHead, Stmt, StmtKind};
use laurel_syntax::{Edit, Expr, ExprKind, Literal, Op, Program, Replacement, Span};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Operator,
    Constant,
    Guard,
    Statement,
    Precondition,
    Postcondition,
}

pub(super) struct Slip {
    pub(super) kind: Kind,
    pub(super) span: Span,
    /// `None` drops what is there.
    pub(super) text: Option<String>,
}

impl Slip {
    pub(super) fn apply(&self, text: &str) -> String {
        let edit = match &self.text {
            Some(new) => {
                Edit::from_iter([Replacement { file: 0, span: self.span, text: new.clone() }])
            }
            None => removing(0, text, &[self.span]),
        };
        edit.apply_to(0, text).expect("the slip was found in this text")
    }
}

/// Draws a kind, and then a slip of that kind, so that the common kinds do not crowd out the others.
pub(super) fn draw(text: &str, random: &mut fastrand::Rng) -> Option<Slip> {
    let program = Program::new([text]);
    let callables = program.decls().filter_map(|(_, decl)| decl.callable());
    let mut slips: Vec<Slip> =
        callables.flat_map(|callable| slips_in(&program, callable)).collect();
    slips.sort_by_key(|slip| slip.kind);
    let kinds: Vec<Kind> =
        slips.chunk_by(|a, b| a.kind == b.kind).map(|same| same[0].kind).collect();
    let kind = random.choice(kinds)?;
    slips.retain(|slip| slip.kind == kind);
    random.choice(slips)
}

fn slips_in(program: &Program, callable: &Callable) -> Vec<Slip> {
    let mut slips = Vec::new();
    for clause in &callable.clauses {
        let kind = match clause.kind {
            ClauseKind::Requires => Kind::Precondition,
            ClauseKind::Ensures => Kind::Postcondition,
            _ => continue,
        };
        slips.push(Slip { kind, span: clause.span, text: None });
    }
    let mut code: Vec<&Expr> = callable.value.iter().collect();
    let mut guards = Vec::new();
    for statement in callable.statements() {
        match &statement.kind {
            StmtKind::If { guard, .. } => guards.extend(&guard.condition),
            StmtKind::Loop { head: LoopHead::While(guard), .. } => guards.extend(guard),
            StmtKind::Loop { head: LoopHead::For { from, to, .. }, .. } => code.extend([from, to]),
            StmtKind::Var { .. } | StmtKind::Return(_) => code.extend(statement.expressions()),
            StmtKind::Assign { .. } | StmtKind::Call(_) => {
                code.extend(statement.expressions());
                slips.push(dropped(statement));
            }
            _ => {}
        }
    }
    for part in code.iter().flat_map(|expr| expr.descendants()) {
        match part.kind() {
            ExprKind::If(guard, ..) => guards.push(guard),
            _ => slips.extend(
                other_operator(program, part, Kind::Operator)
                    .into_iter()
                    .chain(other_constant(part)),
            ),
        }
    }
    for guard in guards {
        let text = &program.files()[0].text[guard.span];
        slips.push(Slip { kind: Kind::Guard, span: guard.span, text: Some(format!("!({text})")) });
        slips.extend(
            guard.descendants().filter_map(|part| other_operator(program, part, Kind::Guard)),
        );
    }
    slips
}

fn dropped(statement: &Stmt) -> Slip {
    Slip { kind: Kind::Statement, span: statement.span, text: None }
}

fn other_operator(program: &Program, expr: &Expr, kind: Kind) -> Option<Slip> {
    let ExprKind::Binary(op, left, right) = expr.kind() else { return None };
    let pairs = [
        (Op::Lt, Op::Le),
        (Op::Gt, Op::Ge),
        (Op::Eq, Op::Ne),
        (Op::Add, Op::Sub),
        (Op::And, Op::Or),
        (Op::Div, Op::Mod),
        (Op::Mul, Op::Add),
    ];
    let other = pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).find(|(own, _)| own == op)?.1;
    let [token] =
        program.tokens(0, Span::new(left.span.end.min(right.span.start), right.span.start))
    else {
        return None;
    };
    Some(Slip { kind, span: token.span, text: Some(other.text().to_owned()) })
}

fn other_constant(expr: &Expr) -> Option<Slip> {
    let text = match expr.kind() {
        ExprKind::Literal(Literal::Bool(truth)) => (!truth).to_string(),
        ExprKind::Literal(Literal::Int(digits)) => (digits.parse::<u64>().ok()? ^ 1).to_string(),
        _ => return None,
    };
    Some(Slip { kind: Kind::Constant, span: expr.span, text: Some(text) })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_kind_is_drawn_and_proof_text_is_left_alone() {
        let text = "method M(n: int) returns (r: int) requires n > 2 ensures r > n {
              r := n; while r < 2 * n invariant r >= n { assert 7 < 8; r := r + 1; } }";
        let mut kinds = BTreeSet::new();
        for seed in 0..60 {
            let slip = draw(text, &mut fastrand::Rng::with_seed(seed)).unwrap();
            let changed = slip.apply(text);
            assert!(
                changed != text && changed.contains("invariant r >= n { assert 7 < 8;"),
                "{changed}"
            );
            kinds.insert(slip.kind);
        }
        assert_eq!(kinds.len(), 6);
    }
}
