//! Inputs that Dafny has confirmed to break a method, as Java values.

use laurel_core::cause::RunStep;
use laurel_core::event::{Cause, CauseKind};
use laurel_java::{Lowered, LoweredMember, Project, Role};
use laurel_syntax::{Expr, ExprKind, Op, parse_expression};

use crate::proof::{Counterexample, Input, Note};

/// `None` unless the cause is a true run. `errors` are the member's.
pub(crate) fn counterexample(
    project: &Project,
    lowered: &Lowered,
    member: &LoweredMember,
    cause: &Cause,
    errors: &[Note],
) -> Option<Counterexample> {
    let when = match cause.kind {
        CauseKind::InvariantFalseOnEntry => " before the first pass",
        CauseKind::InvariantNotPreserved => " after a pass",
        kind if kind.is_refutation() => "",
        _ => return None,
    };
    let origin = lowered.origin(cause.location.span.start)?;
    let place = origin.place?;
    let on_its_line =
        errors.iter().find(|error| error.line == place.1).map(|error| error.message.clone());
    let message = match &origin.role {
        Role::Clause(clause) => format!("`{clause}` is false{when}."),
        Role::Check(fault) => fault.clone(),
        Role::Code => on_its_line?,
    };
    let steps = &cause.run.as_ref()?.steps;
    let inputs = state(lowered, member, steps.first()?);
    let mut changed = state(lowered, member, steps.last()?);
    changed.retain(|own| !inputs.contains(own) && own.name != "\\result");
    let result = equations(&cause.message, "where ")
        .into_iter()
        .find_map(|(name, value)| lowered.result(member, &name, &value));
    Some(Counterexample { inputs, result, changed, breach: Note::new(project, place, message) })
}

/// The parameters, and the fields and arrays that can be reached from outside the method.
fn state(lowered: &Lowered, member: &LoweredMember, step: &RunStep) -> Vec<Input> {
    let in_java = |(place, value): &(String, String)| {
        let (place, value) = (parse_expression(place).ok()?, parse_expression(value).ok()?);
        lowered.input(member, &place, &value).map(|(name, value)| Input { name, value })
    };
    step.variables.iter().filter_map(in_java).collect()
}

/// The list of `name == value` that follows `opening` in a cause's message.
fn equations(message: &str, opening: &str) -> Vec<(Expr, Expr)> {
    let mut found = Vec::new();
    let mut rest = message.split_once(&format!("{opening}`")).map(|(_, rest)| rest);
    while let Some((code, after)) = rest.and_then(|rest| rest.split_once('`')) {
        if let Ok(ExprKind::Binary(Op::Eq, name, value)) =
            parse_expression(code).as_ref().map(Expr::kind)
        {
            found.push((name.clone(), value.clone()));
        }
        rest = after.strip_prefix(", `").or(after.strip_prefix(" and `"));
    }
    found
}
