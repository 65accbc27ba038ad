//! The declarations whose proofs an attribute switches off. Dafny calls them correct.

use std::collections::BTreeSet;

use laurel_syntax::{DeclId, Program, WrittenAttribute, written_attributes};

/// The declarations that Dafny does not verify in full: those whose verification is switched off,
/// and those that it passes over because another in their file has `{:only}`.
pub fn not_verified(program: &Program) -> BTreeSet<DeclId> {
    let (mut off, mut chosen) = (BTreeSet::new(), BTreeSet::new());
    for (id, _) in program.decls() {
        for attribute in attributes(program, id) {
            if switches_off(program, id, &attribute) {
                off.insert(id);
            } else if matches!(attribute.name, "only" | "VerifyOnly") {
                chosen.insert(id);
            }
        }
    }
    if off.is_empty() && chosen.is_empty() {
        return BTreeSet::new();
    }
    let files_with_a_choice: BTreeSet<_> = chosen.iter().map(|&id| program[id].file).collect();
    let is_passed_over = |id: DeclId| {
        files_with_a_choice.contains(&program[id].file)
            && !program.enclosing(id).any(|outer| chosen.contains(&outer))
    };
    let is_off = |id: DeclId| attribute_sources(program, id).any(|source| off.contains(&source));
    program.decls().map(|(id, _)| id).filter(|&id| is_off(id) || is_passed_over(id)).collect()
}

/// Whether an attribute of `id`, or one that it inherits, switches off all or part of its proof.
pub(super) fn is_switched_off(program: &Program, id: DeclId) -> bool {
    attribute_sources(program, id).any(|source| {
        attributes(program, source).iter().any(|attribute| switches_off(program, source, attribute))
    })
}

pub(super) fn attributes(program: &Program, id: DeclId) -> Vec<WrittenAttribute<'_>> {
    match program.own_tokens(id) {
        [] => Vec::new(),
        tokens => written_attributes(program.text(id), tokens),
    }
}

/// The declarations whose attributes bear on `id`: itself, those around it, and what they refine.
fn attribute_sources(program: &Program, id: DeclId) -> impl Iterator<Item = DeclId> {
    program.enclosing(id).flat_map(|outer| match program[outer].is_module() {
        true => program.ancestry(outer),
        false => [vec![outer], program.refined(outer)].concat(),
    })
}

fn switches_off(program: &Program, owner: DeclId, attribute: &WrittenAttribute<'_>) -> bool {
    match attribute.name {
        "verify" | "Verify" => !matches!(attribute.arguments[..], [] | ["true"]),
        "ignore" | "selective_checking" | "verified_under" => true,
        // Dafny 4.3 passes it on to Boogie, which does not verify what it inlines.
        "inline" => true,
        // On an assertion, it turns the member's other assertions into assumptions.
        "only" => program[owner].item.name_span.start < attribute.span.start,
        _ => false,
    }
}
