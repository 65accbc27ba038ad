//! The prompt for a contract.

use laurel_core::model::{Message, Prompt, Role};
use laurel_core::similarity::align;
use laurel_gallery::GALLERY;
use laurel_syntax::Span;
use laurel_syntax::ast::ItemKind;

use crate::subject::{Subject, members};

const EXAMPLES: usize = 3;
const MOST_DECLARATIONS: usize = 30;
const SYSTEM: &str = "You write contracts for Dafny code. Reply with the `requires` and `ensures` \
    clauses for the last member shown, one a line, and nothing else. Ask as little as the body \
    needs, and promise all that it does. Use only names that are declared.";

/// The most similar members that have a contract, from the program and the gallery, and then the
/// member among the declarations around it.
pub(crate) fn prompt(subject: &Subject) -> Prompt {
    let own = &subject.text()[subject.decl().item.span];
    let gallery =
        GALLERY.iter().map(|entry| laurel_core::source::SourceFile::new("", entry.source));
    let mut examples = Vec::new();
    for file in subject.files.iter().cloned().chain(gallery) {
        for member in members(&file.text) {
            if !member.has_postcondition || member.name == subject.name() {
                continue;
            }
            let Ok(other) =
                Subject::new(std::slice::from_ref(&file), &member.name, &subject.options)
            else {
                continue;
            };
            let (bare, lines) = (other.bare(), other.contract().lines(other.is_function()));
            let text = bare.text()[bare.decl().item.span].to_owned();
            let lines =
                lines.iter().filter(|(keyword, _)| matches!(*keyword, "requires" | "ensures"));
            let reply: Vec<String> =
                lines.map(|(keyword, clause)| format!("{keyword} {clause}")).collect();
            examples.push((align(own, &text).score, text, reply.join("\n")));
        }
    }
    examples.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut messages = Vec::new();
    for (_, text, reply) in examples.into_iter().take(EXAMPLES).rev() {
        messages.extend([
            Message { role: Role::User, content: text },
            Message { role: Role::Assistant, content: reply },
        ]);
    }
    let content = surroundings(subject).into_iter().chain([own]).collect::<Vec<_>>().join("\n\n");
    messages.push(Message { role: Role::User, content });
    Prompt { system: SYSTEM.to_owned(), messages }
}

/// What the member uses, and the fields and functions beside it. Methods are cut to their contracts.
fn surroundings(subject: &Subject) -> Vec<&str> {
    let program = &subject.program;
    let used = program.uses().direct(subject.id);
    let is_term = |id| {
        matches!(program[id].item.kind, ItemKind::Field { .. })
            || program[id].callable().is_some_and(|callable| callable.value.is_some())
    };
    let beside = program.decls().filter(|(id, decl)| {
        decl.parent == subject.decl().parent && is_term(*id) && !used.contains(id)
    });
    let all = used.iter().copied().chain(beside.map(|(id, _)| id)).filter(|id| *id != subject.id);
    let text = |id| {
        let span = program[id].own_span;
        let end = match program.body(id) {
            Some(body) if !is_term(id) => body.start,
            _ => span.end,
        };
        program.text(id)[Span::new(span.start, end)].trim_end()
    };
    all.take(MOST_DECLARATIONS).map(text).collect()
}
