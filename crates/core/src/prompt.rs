//! The six prompts, laid out as in the paper's appendix: a system message, each example as a
//! question with its answer, and then the member to repair.

use laurel_syntax::{DeclId, LineIndex, Program, Span};

use crate::diagnostic::Diagnostic;
use crate::examples::{Pool, library};
use crate::model::{Message, Prompt, Role, Variant};
use crate::place::{excerpt, locate};
use crate::source::{SourceFile, parse};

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
    files: &[SourceFile],
    member: &str,
    error: &Diagnostic,
    variant: Variant,
    seed: u64,
) -> Option<Prompt> {
    let (program, library) = (parse(files), library());
    let member = program.find(member)?;
    let mut pool = Pool::default();
    pool.add(&program, Some(files), |id| id != member);
    pool.add(&library, None, |_| true);
    build(&program, member, &pool, error, variant, seed)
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
