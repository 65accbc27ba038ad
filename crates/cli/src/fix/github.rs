//! `--format github`: workflow commands, which GitHub shows beside the lines of a pull request.

use std::path::MAIN_SEPARATOR;

use laurel_terminal::plain;
use laurel_workspace::Remark;

use super::annotations::{self, Annotation, Level};
use super::report::Run;

/// An annotation has no room for the hundreds of members that a proof may lean on.
const MOST_RELATED: usize = 8;

pub(super) fn commands(run: &Run) -> String {
    let failure = run.error.iter().map(|error| format!("::error title=Laurel::{}\n", data(error)));
    failure.chain(annotations::of_run(run).map(|annotation| command(&annotation))).collect()
}

fn command(Annotation { rule, remark, .. }: &Annotation<'_>) -> String {
    let name = match rule.level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "notice",
    };
    let place = remark.place.as_ref().map(|place| {
        let file = property(&place.path.replace(MAIN_SEPARATOR, "/"));
        format!("file={file},line={},col={},", place.line, place.column)
    });
    let mut lines = vec![remark.message.clone()];
    lines.extend(remark.related.iter().take(MOST_RELATED).map(with_place));
    let (place, title) = (place.unwrap_or_default(), property(rule.title));
    format!("::{name} {place}title={title}::{}\n", data(&lines.join("\n")))
}

fn with_place(Remark { place, message, .. }: &Remark) -> String {
    match place {
        Some(place) => format!("{}:{}: {message}", place.path, place.line),
        None => message.clone(),
    }
}

/// A line break would end the command, and let the user's text begin another.
fn data(text: &str) -> String {
    plain(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

#[test]
fn no_text_can_end_a_command_or_a_property() {
    assert_eq!(data("x % 2\r\n::error::\u{1b}[0m"), "x %25 2%0D%0A::error::[0m");
    assert_eq!(property("a,line=9::b%0A.dfy"), "a%2Cline=9%3A%3Ab%250A.dfy");
}
