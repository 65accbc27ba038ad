//! What a declaration takes on trust, whatever Dafny says of it.

use laurel_syntax::ast::{CallableKind, ClauseKind, ItemKind, StmtKind, clauses_of};
use laurel_syntax::{DeclId, Location, Program, Span};

use super::inhabited::promises_a_doubtful_value;
use super::switched_off::{attributes, is_switched_off};
use super::{Reliance, has_obligations, name_location};

/// One way in which a declaration gets round a proof.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assumption {
    pub kind: AssumptionKind,
    pub owner: DeclId,
    /// The keyword, attribute or statement; or the declaration's name, if it is about the whole.
    pub location: Location,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AssumptionKind {
    /// An attribute on it, around it or on what it refines switches off its proof.
    SwitchedOff,
    /// It has a postcondition, or is a lemma, and has no body.
    NoBody,
    /// It has no definition, and so promises a value of a type that may have none.
    DoubtfulValue,
    /// It is recursive through a trait of another module, where Dafny does not check termination.
    CycleThroughTrait,
    /// It inherits from more modules or traits than are followed.
    UnknownAncestors,
    /// An iterator's `ensures`, which Dafny 4.11 does not check on every way out of the body.
    IteratorPostcondition,
    Assume,
    Expect,
    /// Dafny 2's `free` before a clause.
    FreeClause,
    /// `decreases *`: the rest of the proof holds only if the loop or the call ends.
    NoTermination,
    /// An attribute that turns a claim into an assumption, by its name.
    Attribute(String),
    ForallWithoutBody,
    LoopWithoutBody,
}

/// What the declaration itself takes on trust, without what it uses.
pub fn assumptions(program: &Program, id: DeclId) -> Vec<Assumption> {
    let mut found = Vec::new();
    if let Some(kind) = as_a_whole(program, id) {
        found.push(Assumption { kind, owner: id, location: name_location(program, id) });
    }
    for (kind, span) in in_its_text(program, id) {
        found.push(Assumption {
            kind,
            owner: id,
            location: Location { file: program[id].file, span },
        });
    }
    found
}

impl Assumption {
    pub fn reliance(&self, program: &Program) -> Reliance {
        let name = &program[self.owner].item.name;
        let what = match &self.kind {
            AssumptionKind::SwitchedOff => format!("`{name}`, whose verification is switched off"),
            AssumptionKind::NoBody => format!("`{name}`, which has no body"),
            AssumptionKind::DoubtfulValue => {
                format!("`{name}`, which has no definition, and whose type may have no values")
            }
            AssumptionKind::CycleThroughTrait => format!(
                "the termination of `{name}`, which Dafny does not check, since it is recursive \
                 through a trait of another module"
            ),
            AssumptionKind::UnknownAncestors => {
                format!("`{name}`, which inherits from too many modules or traits to follow")
            }
            AssumptionKind::IteratorPostcondition => {
                format!(
                    "a postcondition of the iterator `{name}`, which Dafny does not always check"
                )
            }
            AssumptionKind::Assume => format!("an `assume` in `{name}`"),
            AssumptionKind::Expect => format!("an `expect` in `{name}`"),
            AssumptionKind::FreeClause => format!("a `free` clause in `{name}`"),
            AssumptionKind::NoTermination => {
                format!("the termination of `{name}`, which has `decreases *`")
            }
            AssumptionKind::Attribute(attribute) => format!("`{{:{attribute}}}` in `{name}`"),
            AssumptionKind::ForallWithoutBody => format!("a `forall` without a body in `{name}`"),
            AssumptionKind::LoopWithoutBody => format!("a loop without a body in `{name}`"),
        };
        Reliance { location: self.location, what }
    }
}

fn as_a_whole(program: &Program, id: DeclId) -> Option<AssumptionKind> {
    let is_undefined = !has_obligations(program, id) && !is_left_to_classes(program, id);
    if is_undefined && promises_something(program, id) {
        Some(AssumptionKind::NoBody)
    } else if is_undefined && promises_a_doubtful_value(program, id) {
        Some(AssumptionKind::DoubtfulValue)
    } else if has_obligations(program, id) && is_switched_off(program, id) {
        Some(AssumptionKind::SwitchedOff)
    } else if program.enclosing(id).any(|outer| program.has_too_many_ancestors(outer)) {
        Some(AssumptionKind::UnknownAncestors)
    } else if is_recursive_through_foreign_trait(program, id) {
        Some(AssumptionKind::CycleThroughTrait)
    } else {
        None
    }
}

/// A trait's member is proved by each class that implements it, and a class's field is set by its
/// constructors.
fn is_left_to_classes(program: &Program, id: DeclId) -> bool {
    let Some(owner) = program.receiver_of(id) else { return false };
    let is_field_of_class = program[id].callable().is_none()
        && matches!(program[owner].item.kind, ItemKind::Class { .. });
    program[owner].is_trait() || is_field_of_class
}

fn promises_something(program: &Program, id: DeclId) -> bool {
    let with_inherited = [id].into_iter().chain(program.refined(id));
    with_inherited.filter_map(|id| program[id].callable()).any(|callable| {
        callable.kind == CallableKind::Lemma
            || clauses_of(&callable.clauses, ClauseKind::Ensures).next().is_some()
    })
}

fn is_recursive_through_foreign_trait(program: &Program, id: DeclId) -> bool {
    let mut bases = program.overridden(id);
    bases.retain(|&base| {
        program[program[base].parent].is_trait() && program.module_of(base) != program.module_of(id)
    });
    !bases.is_empty() && program.uses().cycle(id).iter().any(|member| bases.contains(member))
}

fn in_its_text(program: &Program, id: DeclId) -> Vec<(AssumptionKind, Span)> {
    let mut found = Vec::new();
    // These go by tokens, since the tree leaves out some places where an expression can stand.
    for pair in program.own_tokens(id).windows(2) {
        let text = program.text(id);
        let kind = match (&text[pair[0].span], &text[pair[1].span]) {
            ("assume", _) => AssumptionKind::Assume,
            ("expect", _) => AssumptionKind::Expect,
            ("free", "ensures" | "invariant" | "requires" | "yield") => AssumptionKind::FreeClause,
            _ => continue,
        };
        found.push((kind, pair[0].span));
    }
    for attribute in attributes(program, id) {
        if matches!(attribute.name, "assumption" | "start_checking_here" | "assume_concurrent") {
            found.push((AssumptionKind::Attribute(attribute.name.to_owned()), attribute.span));
        }
    }
    let Some(callable) = program[id].callable() else { return found };
    // A loop or a call may go on for ever only where the method itself says so.
    let mut measures = clauses_of(&callable.clauses, ClauseKind::Decreases);
    if let Some(star) = measures.find(|measure| &program.text(id)[measure.span] == "*") {
        found.push((AssumptionKind::NoTermination, star.span));
    }
    if program.is_declared_with(id, &["iterator"]) && callable.body.is_some() {
        for clause in &callable.clauses {
            if program.text(id)[clause.span].starts_with("ensures") {
                found.push((AssumptionKind::IteratorPostcondition, clause.span));
            }
        }
    }
    for statement in callable.statements() {
        match statement.kind {
            StmtKind::Forall { body: None, .. } => {
                found.push((AssumptionKind::ForallWithoutBody, statement.span));
            }
            StmtKind::Loop { body: None, .. } => {
                found.push((AssumptionKind::LoopWithoutBody, statement.span));
            }
            _ => {}
        }
    }
    found
}
