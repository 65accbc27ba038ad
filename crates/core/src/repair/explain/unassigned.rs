//! A variable that Dafny wants assigned, and that nothing assigns. A run may not show this,
//! since the variable has no value to run with.

use laurel_syntax::ast::{CallableKind, Stmt, StmtKind};

use super::Inquest;
use crate::cause::{Cause, CauseKind};
use crate::diagnostic::Diagnostic;
use crate::suspicion::{assigns, spoken_name};
use crate::verify::Verifier;

impl<V: Verifier> Inquest<'_, '_, V> {
    pub(super) fn find_unassigned(&self) -> Option<Cause> {
        let (program, member) = (self.session.program, self.session.member);
        let callable = program[member].callable()?;
        self.verdict.errors.iter().find_map(|error| {
            let (name, location) = (unassigned_name(error)?, error.location?);
            // An error about a result or a field is about the end of the body, wherever it points.
            let is_use = error.message.starts_with("variable");
            // The results of a lemma are witnesses, which its proof may supply.
            if !is_use && callable.kind == CallableKind::Lemma {
                return None;
            }
            let comes_first =
                |statement: &&Stmt| !is_use || statement.span.start < location.span.start;
            let mut earlier = callable.statements().filter(comes_first).flat_map(with_later_passes);
            if earlier.any(|statement| assigns(callable, statement, name)) {
                return None;
            }
            let owner = spoken_name(program, &program[member].name);
            let message =
                format!("`{name}` needs a value here, and {owner} has not assigned it one.");
            Some(Cause { kind: CauseKind::Unassigned, location, message, run: None })
        })
    }
}

pub(super) fn unassigned_name(error: &Diagnostic) -> Option<&str> {
    let (subject, _) = error.message.split_once("', which is subject to definite-assignment")?;
    Some(subject.split_once('\'')?.1)
}

/// Anything in a loop may have run before anything else in it.
fn with_later_passes(statement: &Stmt) -> Vec<&Stmt> {
    match statement.kind {
        StmtKind::Loop { .. } => statement.descendants().collect(),
        _ => vec![statement],
    }
}
