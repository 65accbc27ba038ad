//! What the student's declarations do to the meaning of the teacher's words.

use std::collections::BTreeSet;

use laurel_syntax::ast::{CallableKind, StmtKind};
use laurel_syntax::{DeclId, Program, Symbol, TokenKind};

use crate::template::Text;

/// Each declaration of the teacher's, with a name in it that now means something else.
pub(super) fn captured(teacher: &Program, student: &Program) -> BTreeSet<(String, String)> {
    let meaning = |program: &Program, from: DeclId, name: &str| {
        let (Symbol::Decl(id) | Symbol::Constructor(id, _)) = program.lookup(from, name)?;
        Some(program[id].name.clone())
    };
    let mut found = BTreeSet::new();
    for (old, decl) in teacher.decls().filter(|(_, decl)| !decl.is_module()) {
        let Some(new) = student.find(&decl.name) else { continue };
        let names = teacher.own_tokens(old).iter().filter(|token| token.kind == TokenKind::Ident);
        for name in names.map(|token| &teacher.text(old)[token.span]) {
            if let (Some(before), Some(after)) =
                (meaning(teacher, old, name), meaning(student, new, name))
                && before != after
            {
                found.insert((decl.name.clone(), name.to_owned()));
            }
        }
    }
    found
}

/// The student's declarations that the starter names and does not declare.
pub(super) fn supplied(teacher: Text<'_>, student: Text<'_>) -> BTreeSet<DeclId> {
    let mut found = BTreeSet::new();
    for (old, decl) in teacher.decls() {
        let Some(new) = student.0.find(&decl.name) else { continue };
        let words: BTreeSet<&str> = teacher.words(decl.own_span).collect();
        let is_supplied = |id: &DeclId| {
            let used = &student.0[*id];
            let owner = &student.0[used.parent];
            let constructors = used.constructors().iter().map(|constructor| &constructor.name);
            let mut names = constructors.chain([&used.item.name]);
            // The members of a type that is supplied are a part of it.
            let is_in_a_given_scope = !owner.is_type() || teacher.0.find(&owner.name).is_some();
            teacher.0.find(&used.name).is_none()
                && student.0.overridden(*id).is_empty()
                && is_in_a_given_scope
                && names.any(|name| words.contains(name.as_str()) && !is_known(teacher, old, name))
        };
        found.extend(student.0.uses().direct(new).into_iter().filter(is_supplied));
    }
    found
}

/// Whether the starter itself gives `name` a meaning that it may have in the declaration `from`.
fn is_known(teacher: Text<'_>, from: DeclId, name: &str) -> bool {
    let is_member = |id: &DeclId| teacher.0[teacher.0[*id].parent].is_type();
    let mut fields =
        teacher.0.decls().flat_map(|(_, decl)| decl.constructors()).flat_map(|one| &one.fields);
    teacher.0.lookup(from, name).is_some()
        || teacher.0.named(name).iter().any(is_member)
        || fields.any(|field| field.name == name)
}

/// Whether a claim that the teacher makes elsewhere depends on what this function is.
pub(super) fn is_spoken_of(teacher: Text<'_>, function: DeclId) -> bool {
    let program = teacher.0;
    let mut words = BTreeSet::new();
    for (id, decl) in teacher.decls().filter(|(id, _)| *id != function) {
        let Some(callable) = decl.callable() else {
            words.extend(teacher.words(teacher.header(id)));
            continue;
        };
        let assertions =
            callable.statements().filter(|one| matches!(one.kind, StmtKind::Assert(_)));
        let claims =
            assertions.map(|one| one.span).chain(callable.clauses.iter().map(|one| one.span));
        words.extend(
            claims.flat_map(|span| teacher.words(span)).filter(|word| *word != decl.item.name),
        );
    }
    let is_function =
        |id: &DeclId| program[*id].callable().is_some_and(|own| own.kind == CallableKind::Function);
    let mut named =
        words.into_iter().flat_map(|word| program.named(word)).copied().filter(is_function);
    named.any(|id| id == function || program.uses().all(id).contains(&function))
}
