//! A precondition with a label is hidden from the proof until it is revealed.

use laurel_core::proof::{Sketch, Step};
use laurel_syntax::ast::ClauseKind;

use crate::obligation::Obligation;

pub(super) fn sketches(obligation: &Obligation<'_>) -> Vec<Sketch> {
    let (program, member) = (obligation.context.program, obligation.context.owner);
    let mut steps = Vec::new();
    for clause in
        obligation.callable().clauses.iter().filter(|clause| clause.kind == ClauseKind::Requires)
    {
        if let [_, label, colon, ..] = program.tokens(program[member].file, clause.span)
            && &program.text(member)[colon.span] == ":"
        {
            let label = &program.text(member)[label.span];
            let why = format!("The label `{label}` hides its precondition until that is revealed.");
            steps.push(Step::statement(format!("reveal {label};"), why));
        }
    }
    let approach = "Reveal the preconditions that have labels.";
    Vec::from_iter((!steps.is_empty()).then(|| Sketch::new("labels", approach, steps)))
}
