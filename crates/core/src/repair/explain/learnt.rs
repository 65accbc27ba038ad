//! What can be said of a member that has neither a repair nor a cause.

use laurel_syntax::ast::{CallableKind, StmtKind};
use laurel_syntax::{BindingKind, DeclId, Expr, ExprKind, Op, Program, Scope, Step};

use super::unassigned::unassigned_name;
use crate::diagnostic::{Diagnostic, Kind};
use crate::source::on_one_line;
use crate::suspicion::Survey;
use crate::verify::{MemberVerdict, Verdict};

/// With fewer inputs than this, testing says little.
const MANY_INPUTS: usize = 20;

pub(super) fn notes(
    program: &Program,
    member: DeclId,
    verdict: &MemberVerdict,
    survey: &Survey,
) -> Vec<String> {
    // That tests pass says nothing of whether a variable is assigned before it is read.
    if let Some(name) = verdict.errors.first().and_then(unassigned_name) {
        return vec![format!("It needs `{name}` to be assigned on every path that leads there.")];
    }
    let mut notes = Vec::from_iter(testing(program, member, survey));
    if verdict.verdict == Verdict::OutOfResources {
        let name = &program[member].item.name;
        notes.push(format!(
            "Dafny ran out of time or resources on `{name}`, so it does not say what is open."
        ));
    } else if let Some(error) = verdict.errors.first() {
        let goal = goal(program, member, error);
        if let Some(goal) = goal.filter(|_| error.kind() != Kind::Termination) {
            let quoted = on_one_line(&program.text(member)[goal.span]);
            notes.push(format!("What is open is `{quoted}`{}.", case(program, member, error)));
        }
        notes.extend(
            missing_step(program, member, error, goal)
                .map(|step| format!("It seems to need {step}.")),
        );
    }
    notes
}

fn testing(program: &Program, member: DeclId, survey: &Survey) -> Option<String> {
    if let Some(suspicion) = survey.suspicions.first() {
        let message = suspicion.cause(program, member).message;
        return Some(format!("A test seems to fail, though Dafny has not confirmed it. {message}"));
    }
    Some(match (survey.passed, &survey.obstacle) {
        (0, obstacle) => format!("It was not tested, because {}", obstacle.as_ref()?),
        (some, Some(obstacle)) => {
            format!("It held on {some} of the inputs tried. On others, {obstacle}")
        }
        (1, None) => "It held in the one test that could be made.".to_owned(),
        (few @ ..MANY_INPUTS, None) => {
            format!("It held on the {few} different inputs that could be made.")
        }
        (many, None) => {
            format!("It held on {many} different small inputs, so it is probably true.")
        }
    })
}

/// The conjunct of the member's text that the error is about.
fn goal<'p>(program: &'p Program, member: DeclId, error: &Diagnostic) -> Option<&'p Expr> {
    let callable = program[member].callable()?;
    let places: Vec<_> =
        super::places(error).filter(|at| at.file == program[member].file).collect();
    places.iter().rev().find_map(|at| {
        let mut all =
            callable.expressions().chain(callable.statements().flat_map(|it| it.expressions()));
        let mut goal = all.find(|expr| expr.span.contains(at.span.start))?;
        while let ExprKind::Binary(Op::And, left, right) = goal.kind()
            && let Some(side) = [left, right].into_iter().find(|it| it.span.contains(at.span.start))
        {
            goal = side;
        }
        // A function's whole body says nothing of what is open in it.
        Some(goal).filter(|goal| callable.value.as_ref().is_none_or(|body| body.span != goal.span))
    })
}

/// The branches that lead to the error, as the end of a sentence.
fn case(program: &Program, member: DeclId, error: &Diagnostic) -> String {
    let (Some(at), Some(callable)) = (error.location, program[member].callable()) else {
        return String::new();
    };
    let loop_clauses = callable.statements().flat_map(|statement| match &statement.kind {
        StmtKind::Loop { clauses, .. } => clauses.as_slice(),
        _ => &[],
    });
    let clauses: Vec<_> = callable.clauses.iter().chain(loop_clauses).collect();
    let branch = |step: &Step<'_>| match step {
        Step::Assumed(it) if !clauses.iter().any(|clause| clause.exprs.contains(it)) => {
            Some(format!("`{it}`"))
        }
        Step::Matched(subject, pattern) => Some(format!("`{subject}` is `{pattern}`")),
        _ => None,
    };
    // Dafny points at the brace that opens a failing branch.
    let branches: Vec<String> =
        Scope::at(program, member, at.span.start + 1).path.iter().filter_map(branch).collect();
    if branches.is_empty() {
        String::new()
    } else {
        format!(", in the case that {}", branches.join(" and "))
    }
}

fn missing_step(
    program: &Program,
    member: DeclId,
    error: &Diagnostic,
    goal: Option<&Expr>,
) -> Option<String> {
    let callable = program[member].callable()?;
    let parts = || goal.into_iter().flat_map(Expr::descendants);
    let recursive = parts().filter_map(Expr::as_name).find(|name| {
        let function = program.lookup(member, name).and_then(|symbol| symbol.decl());
        function.is_some_and(|id| {
            program[id].callable().is_some() && program.uses().all(id).contains(&id)
        })
    });
    let is_number = |expr: &Expr| matches!(expr.kind(), ExprKind::Literal(_));
    let is_nonlinear = |part: &Expr| match part.kind() {
        ExprKind::Binary(Op::Mul, left, right) => !is_number(left) && !is_number(right),
        ExprKind::Binary(Op::Div | Op::Mod, _, divisor) => !is_number(divisor),
        _ => false,
    };
    let has_quantifier =
        |kind| parts().any(|it| matches!(it.kind(), ExprKind::Binding(it) if it.kind == kind));
    let has_loop = callable.statements().any(|it| matches!(it.kind, StmtKind::Loop { .. }));
    Some(match (error.kind(), recursive) {
        (Kind::Termination, _) => {
            "a `decreases` clause, or a fact that shows its measure to shrink".to_owned()
        }
        (Kind::InvariantMaintained, Some(name)) => {
            format!("a lemma on how `{name}` changes in one pass")
        }
        _ if has_loop => "a stronger loop invariant".to_owned(),
        (_, Some(name)) if callable.kind == CallableKind::Lemma => {
            format!("an induction that follows `{name}`, or a more general lemma about it")
        }
        (_, Some(name)) => format!("a lemma about `{name}`"),
        _ if parts().any(is_nonlinear) => "a lemma of non-linear arithmetic".to_owned(),
        _ if has_quantifier(BindingKind::Exists) => "a witness for `exists`".to_owned(),
        _ if has_quantifier(BindingKind::Forall) => {
            "a `forall` statement that proves one instance".to_owned()
        }
        _ => return None,
    })
}
