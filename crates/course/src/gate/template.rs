//! What a starter leaves open. It is served to students, so it quotes nothing from a solution.

use std::collections::BTreeSet;

use laurel_syntax::ast::{CallableKind, ItemKind, StmtKind};
use laurel_syntax::{Decl, DeclId, Program, Span, Uses};
use serde::{Deserialize, Serialize};

use super::compare::{How, Pair, Part};
use super::text::Text;
use super::tricks::{is_false, is_impossible};
use crate::regions;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Template {
    /// The starter, with its marked regions emptied or made holes.
    pub(crate) text: String,
    /// The placeholders in `text`. One that the student keeps counts as their own writing.
    pub(super) loose: Vec<Span>,
    /// What may be added to which declaration, besides what is allowed everywhere.
    pub(super) open: Vec<(String, Part)>,
    /// The declarations that are meant to have no body.
    pub(super) axioms: Vec<String>,
    /// The declarations in which there is something to do.
    pub(super) to_do: Vec<String>,
    /// Without a solution, there may be more axioms than the starter marks.
    pub(super) is_solved: bool,
}

impl Template {
    pub(crate) fn new(text: String, solution: Option<&str>) -> Self {
        let starter = Program::new([text.as_str()]);
        let (loose, open, axioms, to_do) = Default::default();
        let mut template = Self { text, loose, open, axioms, to_do, is_solved: solution.is_some() };
        match solution {
            Some(solution) => template.learn(Text(&starter), Text(&Program::new([solution]))),
            None => template.guess(Text(&starter)),
        }
        template
    }

    pub(crate) fn open_specifications(&self) -> Vec<&str> {
        let open = self
            .open
            .iter()
            .filter(|(_, part)| matches!(part, Part::Precondition | Part::Specification));
        open.map(|(member, _)| member.as_str()).collect()
    }

    fn learn(&mut self, teacher: Text<'_>, student: Text<'_>) {
        let compare =
            |loose: &[Span]| Pair { teacher, student, loose, code_is_loose: false }.compare();
        for difference in compare(&[]).differences {
            if let How::Lost(span) = difference.how {
                self.loose.push(span);
            }
        }
        for difference in compare(&self.loose).differences {
            let owner = student.0.find(&difference.member).map(|id| student.0[id].parent);
            let owner = owner.map(|it| &student.0[it]).filter(|it| it.is_type());
            // A new member is work on its class, and a new helper is no task of its own.
            let is_new = difference.part == Part::Declaration;
            let is_open_class =
                |decl: &&Decl| teacher.0.find(&decl.name).is_some_and(|id| is_empty(teacher, id));
            let task = if is_new {
                owner.filter(is_open_class).map(|it| &it.name)
            } else {
                Some(&difference.member)
            };
            self.to_do.extend(task.cloned());
            let is_allowed_anyway = matches!(
                difference.part,
                Part::Declaration | Part::Definition | Part::Body | Part::Proof
            );
            if difference.how == How::Added && !is_allowed_anyway {
                self.open.push((difference.member, difference.part));
            }
        }
        self.open.dedup();
        let with_placeholders = teacher.decls().filter(|(_, decl)| {
            decl.callable().is_some()
                && student.0.find(&decl.name).is_some()
                && self.loose.iter().any(|span| decl.item.span.covers(*span))
        });
        self.to_do.extend(with_placeholders.map(|(_, decl)| decl.name.clone()));
        let stays_bodiless =
            |decl: &Decl| student.0.find(&decl.name).is_some_and(|id| lacks_body(student, id));
        let axioms =
            teacher.decls().filter(|(id, decl)| lacks_body(teacher, *id) && stays_bodiless(decl));
        self.axioms = axioms.map(|(_, decl)| decl.name.clone()).collect();
    }

    fn guess(&mut self, starter: Text<'_>) {
        let uses = Uses::new(starter.0);
        let is_marked =
            |decl: &Decl| ["axiom", "extern"].iter().any(|it| decl.item.attribute(it).is_some());
        let marked =
            starter.decls().filter(|(id, decl)| lacks_body(starter, *id) && is_marked(decl));
        // To define a function that an axiom speaks of could make the axiom false.
        let axioms = marked.flat_map(|(id, _)| uses.all(id).into_iter().chain([id]));
        let axioms: BTreeSet<DeclId> = axioms.filter(|&id| lacks_body(starter, id)).collect();
        self.axioms = axioms.iter().map(|&id| starter.0[id].name.clone()).collect();

        let regions = regions::find(&self.text).unwrap_or_default();
        for (id, decl) in starter.decls().filter(|(id, _)| !axioms.contains(id)) {
            let before = (self.loose.len(), self.open.len());
            self.guess_inside(starter, id, &regions);
            let has_hole =
                decl.callable().is_some() && starter.has_hole(starter.tokens(decl.item.span));
            if lacks_body(starter, id)
                || is_empty(starter, id)
                || has_hole
                || before != (self.loose.len(), self.open.len())
            {
                self.to_do.push(decl.name.clone());
            }
        }
    }

    fn guess_inside(&mut self, starter: Text<'_>, id: DeclId, regions: &[Span]) {
        let decl = &starter.0[id];
        let mut open = |part| self.open.push((decl.name.clone(), part));
        let blank = |region: &&Span| starter.tokens(**region).is_empty();
        let mut regions = regions.iter().filter(blank).filter(|it| decl.item.span.covers(**it));
        let (Some(callable), Some(body)) = (decl.callable(), starter.0.body(id)) else {
            if decl.is_type() && (is_empty(starter, id) || regions.next().is_some()) {
                open(Part::Field);
            }
            return;
        };
        for region in regions {
            let among_invariants = callable.statements().any(|it| match &it.kind {
                StmtKind::Loop { body: Some(body), .. } => {
                    Span::new(it.span.start, body.span.start).covers(*region)
                }
                _ => false,
            });
            match body.covers(*region) {
                true if among_invariants => open(Part::Proof),
                true => open(Part::Code),
                false => [Part::Precondition, Part::Specification].into_iter().for_each(&mut open),
            }
        }
        // A member with no body needs no `requires false` to quiet Dafny, so there it is meant.
        self.loose.extend(callable.clauses.iter().filter(|it| is_impossible(it)).map(|it| it.span));
        let attributes = starter.attributes(starter.header(id)).into_iter();
        self.loose.extend(
            attributes.filter(|it| it.name.eq_ignore_ascii_case("verify")).map(|it| it.span),
        );
        for statement in callable.statements() {
            let opening: Vec<&str> = starter.words(statement.span).take(3).collect();
            match &statement.kind {
                StmtKind::Assume(claim) if is_false(claim) => {
                    self.loose.push(statement.span);
                    open(Part::Code);
                }
                StmtKind::Assume(_)
                    if opening[0] == "assume" && opening[1..] != ["{:", "axiom"] =>
                {
                    self.loose.push(statement.span);
                }
                StmtKind::Assert(claim) if is_false(claim) => self.loose.push(statement.span),
                StmtKind::Loop { body: None, .. } => open(Part::Body),
                _ => {}
            }
        }
    }
}

/// Whether a declaration has no body, and is not one that others are meant to implement.
pub(super) fn lacks_body(text: Text<'_>, id: DeclId) -> bool {
    let (decl, program) = (&text.0[id], text.0);
    let in_trait = matches!(program[decl.parent].item.kind, ItemKind::Class { is_trait: true, .. });
    let is_abstract = (in_trait && !decl.item.has_modifier("static"))
        || program[program.module_of(id)].item.has_modifier("abstract");
    decl.file == 0 && decl.callable().is_some() && program.body(id).is_none() && !is_abstract
}

/// A class with no members, or a method with no statements.
fn is_empty(text: Text<'_>, id: DeclId) -> bool {
    match &text.0[id].item.kind {
        ItemKind::Class { is_trait: false, .. } => text.0.members(id).next().is_none(),
        ItemKind::Callable(it) if it.kind == CallableKind::Method => {
            it.body.as_ref().is_some_and(|body| body.statements.is_empty())
                && !it.clauses.is_empty()
        }
        _ => false,
    }
}
