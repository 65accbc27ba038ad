//! The six prompts, laid out as in the paper's appendix: a system message, each example as a
//! question with its answer, and then the member to repair.

use laurel_syntax::ast::CallableKind;
use laurel_syntax::{DeclId, LineIndex, Program, Snapshot, Span};

use crate::diagnostic::Diagnostic;
use crate::examples::{Pool, Selection, Shelf};
use crate::model::{Message, Prompt, Role, Variant};
use crate::place::{excerpt, locate};
use crate::source::on_one_line;

/// The most that a follow-up lists of each.
const MAX_FAILURES: usize = 10;
const MAX_SIGNATURES: usize = 40;

const ROLE: &str = "You help people finish Dafny proofs. The member between the <method> tags is \
    believed correct, but Dafny cannot verify it without one more assertion. Do not assume anything, \
    and do not change what is there.";
const WITH_PLACEHOLDER: &str =
    "Reply with only the assert statement that should replace the <assertion> placeholder.";
const WITHOUT_PLACEHOLDER: &str = "Reply with only the number of the line that the assertion should \
    follow, and the assert statement, in the form `After line 3: assert x < y;`.";

/// The prompt that a repair of `member` would send for `error`. `None` if there is no such member,
/// or no place in it for a hint.
pub fn preview(
    snapshot: &Snapshot,
    member: &str,
    error: &Diagnostic,
    variant: Variant,
    seed: u64,
) -> Option<Prompt> {
    let member = snapshot.find(member)?;
    let shelf = Shelf::new(snapshot, |id| id != member);
    let pool = Pool::new(snapshot, &shelf, Selection::default());
    build(snapshot, member, &pool, error, variant, seed)
}

pub(crate) fn has_placeholder(variant: Variant) -> bool {
    !matches!(variant, Variant::Baseline | Variant::Error)
}

pub(crate) fn build(
    program: &Program,
    member: DeclId,
    pool: &Pool<'_>,
    error: &Diagnostic,
    variant: Variant,
    seed: u64,
) -> Option<Prompt> {
    let target =
        locate(program, member, error).places.first()?.placeholder(program, member).preview;
    let examples = match variant {
        Variant::SimilarExamples => pool.similar(&target),
        Variant::RandomExamples => pool.random(seed),
        _ => Vec::new(),
    };
    let fill = "Which assertion, in place of the placeholder, makes this verify?";
    let mut messages = Vec::new();
    for example in examples {
        messages.push(Message {
            role: Role::User,
            content: format!("{fill}\n{}", example.context().0),
        });
        messages.push(Message { role: Role::Assistant, content: example.hint() });
    }
    let (format, mut question) = if has_placeholder(variant) {
        (WITH_PLACEHOLDER, format!("{fill}\n<method>\n{target}\n</method>"))
    } else {
        let (plain, _) =
            excerpt(program, member, Span::empty(program[member].item.span.end), "", 0);
        let lines: String = plain
            .lines()
            .zip(1..)
            .map(|(line, number)| format!("{number:>3} | {line}\n"))
            .collect();
        (
            WITHOUT_PLACEHOLDER,
            format!("Which assertion makes this verify, and where?\n<method>\n{lines}</method>"),
        )
    };
    if matches!(variant, Variant::Error | Variant::PlaceholderError) {
        question.push_str(&format!(
            "\nDafny reports:\n<error>\n{}\n</error>",
            describe(program, error)
        ));
    }
    messages.push(Message { role: Role::User, content: question });
    Some(Prompt { system: format!("{ROLE} {format}"), messages })
}

/// Carries a conversation on with what became of the model's hints, as their text and Dafny's
/// reason, and with the signatures of the functions near the member.
pub(crate) fn follow_up(
    earlier: &Prompt,
    program: &Program,
    member: DeclId,
    failures: &[(String, String)],
) -> Prompt {
    let failures = &failures[..failures.len().min(MAX_FAILURES)];
    let hints: Vec<&str> = failures.iter().map(|(hint, _)| hint.as_str()).collect();
    let mut question = "None of these makes it verify:\n".to_owned();
    question.extend(failures.iter().map(|(hint, reason)| format!("{hint} // {reason}\n")));
    let signatures = signatures(program, member);
    if !signatures.is_empty() {
        question += &format!(
            "The proof involves:\n<signatures>\n{}\n</signatures>\n",
            signatures.join("\n")
        );
    }
    question += "Give a different assertion, in the same form as before.";
    let mut prompt = earlier.clone();
    prompt.messages.push(Message { role: Role::Assistant, content: hints.join("\n") });
    prompt.messages.push(Message { role: Role::User, content: question });
    prompt
}

/// The functions that the member uses, and those that they use in turn, nearest first.
fn signatures(program: &Program, member: DeclId) -> Vec<String> {
    let is_function = |id: &DeclId| {
        program[*id].callable().is_some_and(|callable| callable.kind == CallableKind::Function)
    };
    let (mut found, mut next) = (vec![member], 0);
    while next < found.len() && found.len() <= MAX_SIGNATURES {
        let used = program.uses().direct(found[next]).into_iter().filter(is_function);
        found.extend(used.filter(|id| !found.contains(id)).collect::<Vec<_>>());
        next += 1;
    }
    let signature = |&id: &DeclId| {
        let (decl, callable) = (&program[id], program[id].callable()?);
        let starts = callable
            .clauses
            .iter()
            .map(|clause| clause.span.start)
            .chain(callable.value.iter().map(|value| value.span.start));
        let rest = Span::new(decl.item.name_span.end, starts.min().unwrap_or(decl.item.span.end));
        let header = on_one_line(&program.text(id)[rest]);
        Some(format!("{}{}", decl.name, header.trim_end_matches(['{', ' '])))
    };
    found.iter().skip(1).take(MAX_SIGNATURES).filter_map(signature).collect()
}

/// Dafny's error, with the lines that it points at.
fn describe(program: &Program, error: &Diagnostic) -> String {
    let related = error.related.iter().map(|related| (&related.message, related.location));
    let parts = std::iter::once((&error.message, error.location)).chain(related);
    let quoted = parts.map(|(message, location)| {
        let line = location.and_then(|at| {
            let text = &program.files().get(at.file)?.text;
            let lines = LineIndex::new(text);
            Some(format!("\n    {}", text[lines.line_span(lines.line(at.span.start))].trim()))
        });
        format!("{message}{}", line.unwrap_or_default())
    });
    quoted.collect::<Vec<_>>().join("\n")
}
