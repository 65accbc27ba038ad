//! What a starter leaves open. It is served to students, so it quotes nothing from a solution.
//!
//! It is learnt by comparing the starter with its solution. The grading gate makes the same
//! comparison with a submission, and judges the differences.

mod compare;
mod learn;
mod statements;
mod text;

use laurel_core::trust::{AssumptionKind, assumptions};
use laurel_syntax::ast::{CallableKind, ClauseKind, ItemKind, StmtKind};
use laurel_syntax::{Decl, DeclId, Program, Span};
use serde::{Deserialize, Serialize};

pub(crate) use self::compare::{Difference, How, Pair, Part};
pub(crate) use self::text::Text;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Template {
    /// The starter, with its marked regions emptied or made holes.
    pub(crate) text: String,
    /// The placeholders in `text`. One that the student keeps counts as their own writing.
    pub(crate) loose: Vec<Span>,
    /// What may be added to which declaration, besides what is allowed everywhere.
    pub(crate) open: Vec<(String, Part)>,
    /// The declarations that are meant to have no body.
    pub(crate) axioms: Vec<String>,
    /// The declarations in which there may be something to do.
    pub(crate) touched: Vec<String>,
    /// Those of them that are plainly unfinished, and so are tasks whatever Dafny says.
    pub(crate) left_open: Vec<String>,
    /// The members whose postcondition is the student's to write, if they are tasks.
    pub(crate) specified: Vec<String>,
    /// Those of them to which the solution may add one only to prove something else.
    pub(crate) routes: Vec<String>,
    /// Whether it was learnt from a solution, which the page may not have.
    pub(crate) is_solved: bool,
}

impl Template {
    pub(crate) fn opens(&self, member: &str, part: Part) -> bool {
        self.open.iter().any(|(name, open)| name == member && *open == part)
    }

    pub(crate) fn opens_postcondition(&self, member: &str) -> bool {
        self.is_solved && self.opens(member, Part::Postcondition)
    }

    /// The members whose contract the solution completes.
    pub(crate) fn open_specifications(&self) -> Vec<&str> {
        let of_contracts = self.open.iter().filter(|(_, part)| part.is_of_contract());
        let mut names: Vec<&str> = of_contracts.map(|(member, _)| member.as_str()).collect();
        names.dedup();
        names.retain(|name| self.touched.iter().any(|touched| touched == name));
        names
    }
}

/// Whether a declaration has no body, and is not one that others are meant to implement.
pub(crate) fn lacks_body(text: Text<'_>, id: DeclId) -> bool {
    let (decl, program) = (&text.0[id], text.0);
    let is_abstract = (program[decl.parent].is_trait() && !decl.item.has_modifier("static"))
        || program[program.module_of(id)].item.has_modifier("abstract");
    decl.file == 0 && decl.callable().is_some() && program.body(id).is_none() && !is_abstract
}

/// Whether Dafny has to prove all that a member promises, if it ends.
pub(crate) fn is_proved_in_full(program: &Program, id: DeclId) -> bool {
    program.body(id).is_some()
        && assumptions(program, id).iter().all(|one| one.kind == AssumptionKind::NoTermination)
}

/// A class with no members, or a method that should do something and has no statements.
pub(crate) fn is_empty(text: Text<'_>, id: DeclId) -> bool {
    match &text.0[id].item.kind {
        ItemKind::Class { is_trait: false, .. } => text.0.members(id).next().is_none(),
        ItemKind::Callable(method) if method.kind == CallableKind::Method => {
            method.body.as_ref().is_some_and(|body| body.statements.is_empty())
                && !(method.clauses.is_empty() && method.results.is_empty())
        }
        _ => false,
    }
}

pub(crate) fn has_postcondition(decl: &Decl) -> bool {
    let mut clauses = decl.callable().into_iter().flat_map(|callable| &callable.clauses);
    clauses.any(|clause| clause.kind == ClauseKind::Ensures)
}

/// Whether a member has a postcondition or an assertion.
pub(crate) fn claims_something(decl: &Decl) -> bool {
    let mut statements = decl.callable().into_iter().flat_map(|callable| callable.statements());
    has_postcondition(decl) || statements.any(|one| matches!(one.kind, StmtKind::Assert(_)))
}
