//! Works out what a starter leaves open: from its solution, or else from its own placeholders.

use std::collections::BTreeSet;

use laurel_syntax::ast::{CallableKind, Clause, ClauseKind, StmtKind};
use laurel_syntax::{Decl, DeclId, Expr, ExprKind, Literal, Program, Span};

use super::compare::{Difference, How, Pair, Part};
use super::text::Text;
use super::{Template, claims_something, has_postcondition, is_empty, lacks_body};
use crate::regions;

const CONTRACT: [Part; 3] = [Part::Precondition, Part::Frame, Part::Postcondition];

impl Template {
    pub(crate) fn new(text: String, solution: Option<&str>) -> Self {
        let starter = Program::new([text.as_str()]);
        let mut regions = regions::find(&text).unwrap_or_default();
        regions.retain(|region| Text(&starter).tokens(*region).is_empty());
        let mut template = Self { text, is_solved: solution.is_some(), ..Self::default() };
        match solution {
            Some(text) => template.learn(Text(&starter), Text(&Program::new([text])), &regions),
            None => template.read_placeholders(Text(&starter), &regions),
        }
        template
    }

    fn open_parts(&mut self, member: &str, parts: &[Part]) {
        for &part in parts {
            if !self.opens(member, part) {
                self.open.push((member.to_owned(), part));
            }
        }
    }

    fn learn(&mut self, teacher: Text<'_>, student: Text<'_>, regions: &[Span]) {
        let compare = |loose: &[Span]| {
            Pair { teacher, student, loose, code_is_loose: false }.compare().differences
        };
        let mut dropped = compare(&[]);
        dropped.retain(|difference| matches!(difference.how, How::Lost(_)));
        for difference in &dropped {
            if let How::Lost(span) = difference.how {
                self.loose.push(span);
            }
        }
        let differences = [compare(&self.loose), dropped].concat();
        for (id, decl) in teacher.decls().filter(|(_, decl)| !decl.is_module()) {
            let Some(solved) = student.0.find(&decl.name) else { continue };
            // A new member is work on its class, and a new helper is no task of its own.
            let is_about_it = |difference: &&Difference| {
                let owner = student.0.find(&difference.member).map(|new| student.0[new].parent);
                difference.member == decl.name
                    || (difference.part == Part::Declaration
                        && owner == Some(solved)
                        && (is_empty(teacher, id) || has_region(teacher, id, regions)))
            };
            let own: Vec<&Difference> = differences.iter().filter(is_about_it).collect();
            if lacks_body(teacher, id) && lacks_body(student, solved) {
                self.axioms.push(decl.name.clone());
            }
            if !own.is_empty() {
                self.learn_changes(teacher, id, &own, regions);
            }
        }
    }

    /// `changes` are those that the solution makes to the declaration `id`.
    fn learn_changes(
        &mut self,
        starter: Text<'_>,
        id: DeclId,
        changes: &[&Difference],
        regions: &[Span],
    ) {
        let (decl, name) = (&starter.0[id], &starter.0[id].name);
        let changes_part = |part: Part| changes.iter().any(|change| change.part == part);
        for change in changes.iter().filter(|change| change.how != How::Filled) {
            match change.part {
                // All of a contract that is to be written is compared, so all of it is open.
                part if part.is_of_contract() && change.how != How::Added => {
                    self.open_parts(name, &[part])
                }
                Part::Postcondition if has_postcondition(decl) => {
                    self.open_parts(name, &[Part::Postcondition])
                }
                Part::Precondition | Part::Frame => self.open_parts(name, &CONTRACT[..2]),
                Part::Postcondition if is_of_kind(decl, CallableKind::Function) => {
                    self.open_parts(name, &[Part::Postcondition]);
                }
                Part::Postcondition => self.open_parts(name, &CONTRACT),
                Part::Declaration | Part::Definition | Part::Body | Part::Proof => {}
                part if change.how == How::Added => self.open_parts(name, &[part]),
                _ => {}
            }
        }

        let mut is_open = (lacks_body(starter, id) && !self.axioms.contains(name))
            || is_empty(starter, id)
            || has_region(starter, id, regions)
            || starter.has_hole(starter.0.own_tokens(id));
        if changes_part(Part::Postcondition) {
            let is_method = is_of_kind(decl, CallableKind::Method);
            let changes_more = changes.iter().any(|change| match change.part {
                Part::Postcondition => false,
                Part::Precondition | Part::Frame => !is_method,
                _ => true,
            });
            if awaits_postcondition(starter, id, regions) {
                self.specified.push(name.clone());
                is_open = true;
            } else if !changes_more {
                self.specified.push(name.clone());
                if !is_method {
                    self.routes.push(name.clone());
                }
            }
        }
        self.touched.push(name.clone());
        if is_open {
            self.left_open.push(name.clone());
        }
    }

    fn read_placeholders(&mut self, starter: Text<'_>, regions: &[Span]) {
        let is_marked = |decl: &Decl| {
            decl.item.attribute("axiom").is_some() || decl.item.attribute("extern").is_some()
        };
        let marked =
            starter.decls().filter(|(id, decl)| lacks_body(starter, *id) && is_marked(decl));
        // To define a function that an axiom speaks of could make the axiom false.
        let axioms = marked.flat_map(|(id, _)| starter.0.uses().all(id).into_iter().chain([id]));
        let axioms: BTreeSet<DeclId> = axioms.filter(|&id| lacks_body(starter, id)).collect();
        self.axioms = axioms.iter().map(|&id| starter.0[id].name.clone()).collect();

        for (id, decl) in starter.decls().filter(|(id, _)| !axioms.contains(id)) {
            let before = (self.loose.len(), self.open.len());
            self.open_regions(starter, id, regions);
            self.loosen_placeholders(starter, id);
            if lacks_body(starter, id)
                || is_empty(starter, id)
                || starter.has_hole(starter.0.own_tokens(id))
                || before != (self.loose.len(), self.open.len())
            {
                self.touched.push(decl.name.clone());
                self.left_open.push(decl.name.clone());
            }
            // A member that claims nothing may be there for the student to specify.
            let is_unspecified = awaits_postcondition(starter, id, &[]) && !claims_something(decl);
            if is_unspecified && self.loose.len() == before.0 {
                self.open_parts(&decl.name, &CONTRACT[..2]);
            }
            if is_unspecified || self.opens(&decl.name, Part::Postcondition) {
                self.specified.push(decl.name.clone());
            }
        }
    }

    fn open_regions(&mut self, starter: Text<'_>, id: DeclId, regions: &[Span]) {
        let decl = &starter.0[id];
        let (Some(callable), Some(body)) = (decl.callable(), starter.0.body(id)) else {
            if decl.is_type() && (is_empty(starter, id) || has_region(starter, id, regions)) {
                self.open_parts(&decl.name, &[Part::Field]);
            }
            return;
        };
        for region in regions.iter().filter(|region| decl.item.span.covers(**region)) {
            let is_among_invariants =
                callable.statements().any(|statement| match &statement.kind {
                    StmtKind::Loop { body: Some(body), .. } => {
                        Span::new(statement.span.start, body.span.start).covers(*region)
                    }
                    _ => false,
                });
            match body.covers(*region) {
                true if is_among_invariants => self.open_parts(&decl.name, &[Part::Proof]),
                true => self.open_parts(&decl.name, &[Part::Code]),
                false => self.open_parts(&decl.name, &CONTRACT),
            }
        }
    }

    /// What teachers write to keep Dafny quiet until the student has done the work.
    fn loosen_placeholders(&mut self, starter: Text<'_>, id: DeclId) {
        let decl = &starter.0[id];
        // A member with no body needs no `requires false` to quiet Dafny, so there it is meant.
        let (Some(callable), Some(_)) = (decl.callable(), starter.0.body(id)) else { return };
        for clause in &callable.clauses {
            if says(clause, ClauseKind::Requires, false) {
                self.loose.push(clause.span);
            } else if says(clause, ClauseKind::Ensures, true) {
                self.loose.push(clause.span);
                self.open_parts(&decl.name, &CONTRACT);
            }
        }
        let attributes = starter.attributes(starter.header(id)).into_iter();
        let switches = attributes.filter(|attribute| attribute.name.eq_ignore_ascii_case("verify"));
        self.loose.extend(switches.map(|attribute| attribute.span));
        for statement in callable.statements() {
            let opening: Vec<&str> = starter.words(statement.span).take(3).collect();
            match &statement.kind {
                StmtKind::Assume(claim) if is_literal(claim, false) => {
                    self.loose.push(statement.span);
                    self.open_parts(&decl.name, &[Part::Code]);
                }
                StmtKind::Assume(_)
                    if opening[0] == "assume" && opening[1..] != ["{:", "axiom"] =>
                {
                    self.loose.push(statement.span);
                }
                StmtKind::Assert(claim) if is_literal(claim, false) => {
                    self.loose.push(statement.span)
                }
                StmtKind::Loop { body: None, .. } => self.open_parts(&decl.name, &[Part::Body]),
                _ => {}
            }
        }
    }
}

/// Whether the starter shows that a postcondition is missing. A function says all in its body, and
/// needs none.
fn awaits_postcondition(starter: Text<'_>, id: DeclId, regions: &[Span]) -> bool {
    let decl = &starter.0[id];
    let Some(callable) = decl.callable() else { return false };
    let body_start = starter.0.body(id).map_or(decl.item.span.end, |body| body.start);
    let contract = Span::new(decl.item.name_span.end, body_start);
    let is_placeholder = |clause: &Clause| {
        says(clause, ClauseKind::Ensures, true)
            || (clause.kind == ClauseKind::Ensures && starter.has_hole(starter.tokens(clause.span)))
    };
    (callable.kind != CallableKind::Function && !has_postcondition(decl))
        || callable.clauses.iter().any(is_placeholder)
        || regions.iter().any(|region| contract.covers(*region))
}

/// Whether a marked region is in the declaration, and in none of its members.
fn has_region(starter: Text<'_>, id: DeclId, regions: &[Span]) -> bool {
    let is_in_a_member =
        |region: Span| starter.0.members(id).any(|one| one.item.span.covers(region));
    regions.iter().any(|region| starter.0[id].item.span.covers(*region) && !is_in_a_member(*region))
}

fn is_of_kind(decl: &Decl, kind: CallableKind) -> bool {
    decl.callable().is_some_and(|callable| callable.kind == kind)
}

fn says(clause: &Clause, kind: ClauseKind, truth: bool) -> bool {
    clause.kind == kind && clause.exprs.iter().any(|claim| is_literal(claim, truth))
}

fn is_literal(expr: &Expr, truth: bool) -> bool {
    *expr.kind() == ExprKind::Literal(Literal::Bool(truth))
}
