//! The six prompts, laid out as in the paper's appendix: a system message, each example as a
//! question with its answer, and then the member to repair.

use crate::examples::Example;
use crate::model::{Message, Prompt, Role, Variant};

const ROLE: &str = "You help people finish Dafny proofs. The member between the <method> tags is \
    believed correct, but Dafny cannot verify it without one more assertion. Do not assume anything, \
    and do not change what is there.";
const WITH_PLACEHOLDER: &str =
    "Reply with only the assert statement that should replace the <assertion> placeholder.";
const WITHOUT_PLACEHOLDER: &str = "Reply with only the number of the line that the assertion should \
    follow, and the assert statement, in the form `After line 3: assert x < y;`.";

/// The member to repair, in the forms that the variants need.
pub(crate) struct Target<'a> {
    pub(crate) plain: &'a str,
    pub(crate) with_placeholder: &'a str,
    /// Dafny's error, with the lines that it points at.
    pub(crate) error: &'a str,
}

pub(crate) fn has_placeholder(variant: Variant) -> bool {
    !matches!(variant, Variant::Baseline | Variant::Error)
}

pub(crate) fn build(variant: Variant, target: &Target<'_>, examples: &[Example<'_>]) -> Prompt {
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
        (WITH_PLACEHOLDER, format!("{fill}\n<method>\n{}\n</method>", target.with_placeholder))
    } else {
        let lines: String = target
            .plain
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
        question.push_str(&format!("\nDafny reports:\n<error>\n{}\n</error>", target.error));
    }
    messages.push(Message { role: Role::User, content: question });
    Prompt { system: format!("{ROLE} {format}"), messages }
}
