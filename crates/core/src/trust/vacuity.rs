//! Finds the proofs that rest on a contradiction.
//!
//! A proof is vacuous if the same body proves `false` too. That notices preconditions which
//! contradict each other, a loop which never ends, and Dafny's own unsoundness. One impossible
//! branch is no such proof, since the others still reach the end.
//!
//! A lemma that says `ensures false` is a proof by contradiction, which refutes its preconditions.
//! It is vacuous only if there is nothing to refute: it has none, or they contradict each other with
//! no proof at all.

use laurel_syntax::ast::{Callable, CallableKind, ClauseKind, StmtKind, clauses_of};
use laurel_syntax::{DeclId, Edit, ExprKind, Literal, Program, Replacement, Span};

use super::switched_off::attributes;
use super::{Reliance, name_location};
use crate::verify::Budget;

/// A contradiction makes a proof cheap. A search for one that is not there may go on for ever.
pub(super) const BUDGET: Budget = Budget { every_error: false, ..Budget::of_probe(5_000_000, 5) };

/// The attributes that a copy keeps, because they bear on what is proved.
const KEPT_ATTRIBUTES: [&str; 6] =
    ["induction", "inductionTrigger", "Induction", "fuel", "Fuel", "only"];

/// A scratch program, in which Dafny proves each of `names` only if that member is vacuous.
pub(super) struct Probe {
    pub(super) edit: Edit,
    pub(super) names: Vec<(DeclId, String)>,
}

/// Whether a member claims anything that a contradiction could stand in for, and can be tested.
pub(super) fn needs_a_probe(program: &Program, id: DeclId) -> bool {
    let Some(callable) = program[id].callable() else { return false };
    let has_clause = callable
        .clauses
        .iter()
        .any(|clause| matches!(clause.kind, ClauseKind::Requires | ClauseKind::Ensures));
    let asserts =
        callable.statements().any(|statement| matches!(statement.kind, StmtKind::Assert(_)));
    // These take no postcondition, or give it another meaning.
    let is_extreme_predicate = callable.kind == CallableKind::Function
        && program.is_declared_with(id, &["least", "greatest", "inductive", "copredicate"]);
    (has_clause || asserts || !program.refined(id).is_empty())
        && program.body(id).is_some()
        && !is_extreme_predicate
        && !program.is_declared_with(id, &["iterator"])
}

/// Whether a member has a body, and promises `false` with no precondition. No probe is needed.
pub(super) fn proves_false_outright(program: &Program, id: DeclId) -> bool {
    let has_precondition = |id: DeclId| {
        let clauses = program[id].callable().map_or(&[][..], |callable| &callable.clauses);
        clauses_of(clauses, ClauseKind::Requires).next().is_some()
    };
    program.body(id).is_some()
        && program[id].callable().is_some_and(promises_false)
        && !has_precondition(id)
        && !program.refined(id).into_iter().any(has_precondition)
}

pub(super) fn contradiction(program: &Program, id: DeclId) -> Reliance {
    let name = &program[id].item.name;
    let what = if is_refutation(program, id) && !proves_false_outright(program, id) {
        format!("preconditions that contradict each other, so the proof of `{name}` is vacuous")
    } else {
        format!("a contradiction, so the proof of `{name}` is vacuous")
    };
    Reliance { location: name_location(program, id), what }
}

/// Whether the member's text stands on its own. That of a refinement may be only a skeleton.
pub(super) fn can_be_copied(program: &Program, id: DeclId) -> bool {
    program.refined(id).is_empty()
}

/// Tests many members at once. Each gets a copy that promises `false`, which nothing else can call.
pub(super) fn on_copies(program: &Program, members: &[DeclId]) -> Probe {
    let mut replacements = without_other_proofs(program, None);
    let mut names = Vec::new();
    for (index, &id) in members.iter().enumerate() {
        let (decl, name) = (&program[id], format!("LaurelVacuity{index}Probe"));
        let copy = format!("\n{}\n", copy(program, id, &name));
        replacements.push(Replacement::insert(decl.file, decl.item.span.end, copy));
        let qualifier = decl.name.strip_suffix(&decl.item.name).unwrap_or_default();
        names.push((id, format!("{qualifier}{name}")));
    }
    Probe { edit: replacements.into_iter().collect(), names }
}

/// Tests one member where it stands.
pub(super) fn in_place(program: &Program, id: DeclId) -> Probe {
    let mut replacements = without_other_proofs(program, Some(id));
    replacements.extend(promising_false(program, id));
    Probe { edit: replacements.into_iter().collect(), names: vec![(id, program[id].name.clone())] }
}

fn copy(program: &Program, id: DeclId, name: &str) -> String {
    let (decl, text) = (&program[id], program.text(id));
    let (whole, name_span) = (decl.item.span, decl.item.name_span);
    let mut replacements = promising_false(program, id);
    // A constructor without a name has its keyword for one, and its attributes come after that.
    let is_nameless = decl.item.name == "_ctor";
    let mut header_end = name_span.end;
    for attribute in attributes(program, id) {
        let gap = Span::new(header_end, attribute.span.start.max(header_end));
        let is_in_header = attribute.span.start < name_span.start
            || (is_nameless && program.tokens(decl.file, gap).is_empty());
        if is_in_header {
            header_end = header_end.max(attribute.span.end);
            if !KEPT_ATTRIBUTES.contains(&attribute.name) {
                replacements.push(Replacement::delete(decl.file, attribute.span));
            }
        }
    }
    let span = if is_nameless { Span::empty(header_end) } else { name_span };
    replacements.push(Replacement { file: decl.file, span, text: format!(" {name}") });
    let within_copy = replacements.into_iter().map(|Replacement { span, text, .. }| Replacement {
        file: 0,
        span: Span::new(span.start - whole.start, span.end - whole.start),
        text,
    });
    // A copy that is missing gets no verdict, and the member is then tested in place.
    within_copy.collect::<Edit>().apply_to(0, &text[whole]).unwrap_or_default()
}

fn promising_false(program: &Program, id: DeclId) -> Vec<Replacement> {
    let (file, Some(body)) = (program[id].file, program.body(id)) else { return Vec::new() };
    if is_refutation(program, id) {
        vec![Replacement { file, span: body, text: "{ }".to_owned() }]
    } else {
        vec![Replacement::insert(file, body.start, " ensures false ")]
    }
}

/// Empties the bodies of lemmas and methods, which Dafny would translate for nothing.
fn without_other_proofs(program: &Program, kept: Option<DeclId>) -> Vec<Replacement> {
    let mut replacements = Vec::new();
    for (id, decl) in program.decls() {
        let Some(callable) = decl.callable() else { continue };
        // A refinement's statements have to line up with those that it refines.
        let is_in_refinement = !can_be_copied(program, id)
            || program.overriders(id).any(|other| !can_be_copied(program, other));
        let must_stay = Some(id) == kept
            || callable.kind == CallableKind::Function
            || decl.item.attribute("tailrecursion").is_some()
            || is_in_refinement;
        if !must_stay && let Some(body) = &callable.body {
            replacements.push(Replacement { file: decl.file, span: body.span, text: "{ }".into() });
        }
    }
    replacements
}

fn is_refutation(program: &Program, id: DeclId) -> bool {
    let callable = program[id].callable();
    callable
        .is_some_and(|callable| callable.kind == CallableKind::Lemma && promises_false(callable))
}

fn promises_false(callable: &Callable) -> bool {
    let mut claims =
        clauses_of(&callable.clauses, ClauseKind::Ensures).flat_map(|claim| claim.conjuncts());
    claims.any(|claim| *claim.kind() == ExprKind::Literal(Literal::Bool(false)))
}
