//! What the student's declarations do to the meaning of the teacher's words.

use std::collections::BTreeSet;

use laurel_syntax::ast::{CallableKind, ItemKind};
use laurel_syntax::{DeclId, Program, Symbol, TokenKind, Uses};

use super::text::Text;

/// Each declaration of the teacher's, with a name in it that now means something else.
pub(super) fn captured(teacher: &Program, student: &Program) -> BTreeSet<(String, String)> {
    let meaning = |program: &Program, from: DeclId, name: &str| {
        let (Symbol::Decl(id) | Symbol::Constructor(id, _)) = program.lookup(from, name)?;
        Some(program[id].name.clone())
    };
    let uses = Uses::new(teacher);
    let mut found = BTreeSet::new();
    for (old, decl) in teacher.decls().filter(|(_, decl)| !decl.is_module()) {
        let Some(new) = student.find(&decl.name) else { continue };
        let names = teacher
            .tokens(decl.file, uses.own_span(old))
            .iter()
            .filter(|it| it.kind == TokenKind::Ident);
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

/// The definitions that the teacher's specifications and assertions come to depend on.
pub(super) fn specified(teacher: Text<'_>, student: Text<'_>, uses: &Uses<'_>) -> BTreeSet<DeclId> {
    let mut words = BTreeSet::new();
    for (id, decl) in teacher.decls() {
        let Some(callable) = decl.callable() else {
            words.extend(teacher.words(teacher.header(id)).filter(|word| *word != decl.item.name));
            continue;
        };
        let is_definition = callable.kind == CallableKind::Function;
        let all = teacher.tokens(decl.item.span).iter().filter(|it| it.span != decl.item.name_span);
        // A function's own postcondition is checked against it, and rests on nothing.
        words.extend(
            all.map(|it| teacher.of(it.span))
                .filter(|word| !is_definition || *word != decl.item.name),
        );
    }
    // By simple name, so that a class's definition of its trait's predicate is among them.
    let named = student.decls().filter(|(_, decl)| words.contains(&*decl.item.name));
    let is_definition = |id: &DeclId| match &student.0[*id].item.kind {
        ItemKind::Callable(callable) => callable.kind == CallableKind::Function,
        ItemKind::Field { value, .. } => value.is_some(),
        ItemKind::Type { .. } | ItemKind::Datatype(_) => true,
        _ => false,
    };
    let direct: Vec<DeclId> = named.map(|(id, _)| id).filter(is_definition).collect();
    direct
        .iter()
        .flat_map(|&id| uses.all(id).into_iter().chain([id]))
        .filter(is_definition)
        .collect()
}
