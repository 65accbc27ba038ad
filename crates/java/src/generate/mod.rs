//! Contracts without a model.
//!
//! A body is run on symbols, so that each value is a term over the state on entry. What a path needs
//! so as not to throw becomes a precondition, and what it returns and assigns becomes a
//! postcondition. Whatever is not modelled exactly becomes an unknown value, which no clause can
//! name, and code that is not followed is taken to change every field.

mod calls;
mod dispatch;
mod expressions;
mod facts;
mod heap;
mod initialisation;
mod library;
mod literals;
mod nullable;
mod operators;
mod places;
mod postconditions;
mod premises;
mod print;
mod run;
mod state;
mod statements;
mod term;
mod walk;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use self::dispatch::Dispatch;
use self::nullable::NullArguments;
pub(crate) use self::nullable::Nullable;
use self::premises::Premises;
use self::print::Printer;
use self::run::Run;
use self::term::{FieldId, Op, Term};
use self::walk::{Need, QuietClasses};
use crate::check::Checker;
use crate::members::Member;
use crate::mend::{Mended, mend};
use crate::project::{MethodId, Project};

/// Remembers the run of each method, which the methods that it overrides need too.
pub(crate) struct Generator<'p> {
    project: &'p Project,
    runs: RefCell<HashMap<MethodId, Rc<Run>>>,
    quiet_classes: QuietClasses,
    null_arguments: NullArguments<'p>,
}

/// What to write for one method.
#[derive(Default)]
pub(crate) struct Proposal {
    /// Each is well formed.
    pub(crate) clauses: Vec<Mended>,
    pub(crate) nullable: Vec<Nullable>,
    /// What each of the clauses says.
    claims: Vec<Term>,
}

/// Whether a call may leave anything but its result changed.
pub(crate) fn may_write(project: &Project, id: MethodId) -> bool {
    !project.is_pure(id) && Run::of(project, id, QuietClasses::default()).may_write
}

impl<'p> Generator<'p> {
    pub(crate) fn new(project: &'p Project) -> Self {
        Self {
            project,
            runs: RefCell::default(),
            quiet_classes: QuietClasses::default(),
            null_arguments: NullArguments::of(project),
        }
    }

    /// In JML a method inherits the contracts of those that it overrides, so a clause is proposed
    /// only if it holds of every method of the project that may run in this one's place.
    pub(crate) fn propose(&self, id: MethodId) -> Proposal {
        let project = self.project;
        let mut family = Dispatch { project }.overriders(id);
        family.retain(|other| !project.is_abstract(*other));
        if !project.is_abstract(id) {
            family.insert(0, id);
        }
        let runs: Vec<Rc<Run>> = family.iter().map(|member| self.run(*member)).collect();
        // One that always throws breaks no clause.
        let runs: Vec<&Run> =
            runs.iter().map(Rc::as_ref).filter(|run| !run.exits.is_empty()).collect();
        let mut proposal = Proposal::default();
        if !project.is_abstract(id) && !self.run(id).exits.is_empty() {
            self.add_preconditions(id, &runs, &mut proposal);
            self.add_postconditions(id, &runs, &mut proposal);
        }
        proposal.nullable =
            nullable::parameters(project, id, &runs, &proposal.claims, &self.null_arguments);
        if self.has_nullable_result(id, &runs, &proposal) {
            proposal.nullable.push(Nullable::Result);
        }
        self.add_nullable_fields(id, &mut proposal);
        proposal
    }

    fn run(&self, id: MethodId) -> Rc<Run> {
        self.runs
            .borrow_mut()
            .entry(id)
            .or_insert_with(|| Run::of(self.project, id, self.quiet_classes.clone()).into())
            .clone()
    }

    /// Each is defined wherever those ahead of it hold.
    fn add_preconditions(&self, id: MethodId, runs: &[&Run], proposal: &mut Proposal) {
        let needs = &runs[0].needs;
        let mut granted: Vec<(Vec<Term>, Term)> = Vec::new();
        for need in needs {
            // What is needed on every path is asked for once, with no condition.
            let is_always =
                needs.iter().any(|other| other.conditions.is_empty() && other.claim == need.claim);
            let conditions = if is_always { Vec::new() } else { need.conditions.clone() };
            let need = Need { conditions, claim: need.claim.clone() };
            if !runs.iter().all(|run| run.needs.iter().any(|other| other.covers(&need))) {
                continue;
            }
            let mut premises = Premises::of_precondition();
            premises.learn(&granted);
            for condition in &need.conditions {
                premises.assume(condition);
                premises.learn(&granted);
            }
            premises.protect(&need.claim);
            if premises.facts.prove(&need.claim) || !self.can_vary(&need.claim) {
                continue;
            }
            if self.is_invariant(&need.claim) {
                granted.push((premises.terms, need.claim));
            } else if let Some(claim) = Term::implication(&premises.terms, &need.claim)
                && self.add_clause(id, "requires", claim, proposal)
            {
                granted.push((premises.terms, need.claim));
            }
        }
    }

    fn add_postconditions(&self, id: MethodId, runs: &[&Run], proposal: &mut Proposal) {
        let result = Term::new(Op::Result, [], self.project.result_type(id));
        let mut each = runs.iter().map(|run| postconditions::of(self.project, run, &result.ty));
        let mut claims = each.next().unwrap_or_default();
        for others in each {
            claims.retain(|claim| others.contains(claim));
        }
        for claim in claims {
            let is_about = |other: &Term, place: &Term| {
                other.op == Op::Binary("==") && other.operands[0] == *place
            };
            let says_nothing_more = match (&claim.op, &claim.operands[..]) {
                (Op::Binary("!="), [place, _]) => {
                    proposal.claims.iter().any(|other| is_about(other, place))
                }
                (Op::Binary(">="), _) => proposal
                    .claims
                    .iter()
                    .any(|other| other.has_part(&|part| is_about(part, &result))),
                _ => false,
            };
            if !says_nothing_more {
                self.add_clause(id, "ensures", claim, proposal);
            }
        }
    }

    /// Whether it could be written as a clause that is well formed.
    fn add_clause(
        &self,
        id: MethodId,
        keyword: &str,
        claim: Term,
        proposal: &mut Proposal,
    ) -> bool {
        let Some(expr) = (Printer { project: self.project, id }).expr(&claim) else { return false };
        let text = format!("{keyword} {expr};");
        match mend(&Checker::new(self.project, id), &text, None) {
            // A fix that changed it would change its meaning.
            Some(clause) if clause.text == text && clause.warnings.is_empty() => {
                proposal.clauses.push(clause);
                proposal.claims.push(claim);
                true
            }
            _ => false,
        }
    }

    /// Whether it names anything but constants, so that a caller has a say in it.
    fn can_vary(&self, claim: &Term) -> bool {
        claim.has_part(&|part| match part.op {
            Op::Field(field) => !field.is_final(self.project),
            _ => matches!(part.op, Op::This | Op::Parameter(_) | Op::Element | Op::Observer(_)),
        })
    }

    /// Whether it only says that a field which is never null is not null.
    fn is_invariant(&self, claim: &Term) -> bool {
        match claim.operands.first() {
            Some(read) if *claim == read.not_null() => {
                matches!(read.op, Op::Field(field) if self.is_never_null(field))
            }
            _ => false,
        }
    }

    fn is_never_null(&self, field: FieldId) -> bool {
        let constructors = self.project.constructors(field.class);
        let runs: Vec<Rc<Run>> =
            constructors.iter().filter_map(Member::id).map(|id| self.run(id)).collect();
        nullable::is_never_null(
            self.project,
            field,
            &runs.iter().map(Rc::as_ref).collect::<Vec<_>>(),
        )
    }

    /// Under a contract of ours it is nullable unless it is sure not to be null. A method that gets
    /// no clause is marked only if it plainly may return null.
    fn has_nullable_result(&self, id: MethodId, runs: &[&Run], proposal: &Proposal) -> bool {
        let (project, ty) = (self.project, self.project.result_type(id));
        if !nullable::is_non_null_by_default(project, id.class, &project.method(id).modifiers, &ty)
        {
            return false;
        }
        let mut exits = runs.iter().flat_map(|run| &run.exits);
        if proposal.clauses.is_empty() {
            return exits.any(|exit| exit.value.may_be_literal_null());
        }
        nullable::has_reference_elements(&ty)
            || exits.any(|exit| {
                !exit.state.facts.is_object(&exit.value)
                    && !self.is_invariant(&exit.value.not_null())
            })
    }

    /// Those that the clauses name and, for a constructor, all that it answers for.
    fn add_nullable_fields(&self, id: MethodId, proposal: &mut Proposal) {
        let project = self.project;
        let mut fields: Vec<FieldId> =
            proposal.claims.iter().flat_map(nullable::fields_in).collect();
        if project.method(id).result.is_none() && !proposal.clauses.is_empty() {
            let own =
                (0..project[id.class].fields.len()).map(|index| FieldId { class: id.class, index });
            fields.extend(own.filter(|field| !field.declaration(project).modifiers.has("static")));
        }
        for field in fields {
            let declaration = field.declaration(project);
            let ty = project.resolve(field.class, &[], &declaration.variable.ty);
            let mark = Nullable::Field(field.class, field.index);
            // A record's field has no declaration of its own to mark.
            if declaration.start > 0
                && !proposal.nullable.contains(&mark)
                && nullable::is_non_null_by_default(
                    project,
                    field.class,
                    &declaration.modifiers,
                    &ty,
                )
                && !self.is_never_null(field)
            {
                proposal.nullable.push(mark);
            }
        }
    }
}
