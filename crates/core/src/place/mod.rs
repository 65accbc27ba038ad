//! Where a hint belongs, read off Dafny's error: as close before the failing obligation as it can
//! be, inside the failing branch. Where the error leaves the branch open, each one is a place.

mod branches;
mod clauses;
mod finder;
mod loops;
mod slot;

use laurel_syntax::ast::{Block, Callable, Stmt};
use laurel_syntax::{DeclId, LineIndex, Program, Span};

use self::branches::{end_of, results};
pub(crate) use self::clauses::{header, measure_for};
pub(crate) use self::finder::locate;
pub(crate) use self::loops::loops;
pub(crate) use self::slot::{Slot, leading_indent};
use crate::diagnostic::Diagnostic;
use crate::event::Placeholder;
use crate::source::Location;

/// Stands for the missing hint in what the model and the user see.
pub const MARKER: &str = "<assertion> A hint belongs here </assertion>";

/// The places for one error of the member `name`, best first. There is at least one whenever the
/// member has a body.
pub fn placeholders(program: &Program, name: &str, error: &Diagnostic) -> Vec<Placeholder> {
    let Some(member) = program.find(name) else { return Vec::new() };
    locate(program, member, error)
        .places
        .iter()
        .map(|place| place.placeholder(program, member))
        .collect()
}

#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub(crate) slot: Slot,
    pub(crate) reason: String,
}

#[derive(Debug, Default)]
pub(crate) struct Located {
    pub(crate) places: Vec<Place>,
    /// The starts of the code that has no bearing on the error: other branches, and what follows it.
    pub(crate) elsewhere: Vec<Slot>,
    /// The statements that start there, where they can go with no effect on the rest.
    pub(crate) skipped: Vec<Span>,
}

impl Place {
    pub(crate) fn placeholder(&self, program: &Program, member: DeclId) -> Placeholder {
        let (filled, lines) = self.slot.fill([MARKER]);
        let (preview, marker) =
            excerpt(program, member, Span::empty(self.slot.offset), &filled, lines[0].start);
        let location = Location { file: program[member].file, span: Span::empty(self.slot.offset) };
        Placeholder { location, reason: self.reason.clone(), preview, marker }
    }
}

/// A member's text with `cut` replaced by `with`, which holds the marker at `marker`. Line breaks
/// become LF and the member's own indentation goes, so how a file was saved does not show.
pub(crate) fn excerpt(
    program: &Program,
    member: DeclId,
    cut: Span,
    with: &str,
    marker: usize,
) -> (String, Span) {
    let (text, span) = (program.text(member), program[member].item.span);
    let margin = format!("\n{}", leading_indent(text, span.start).unwrap_or_default());
    let tidy = |part: String| part.replace("\r\n", "\n").replace('\r', "\n").replace(&margin, "\n");
    let before = tidy([&text[span.start..cut.start.max(span.start)], &with[..marker]].concat());
    let after = tidy([&with[marker..], &text[cut.end.min(span.end)..span.end]].concat());
    let marker = Span::new(before.len(), before.len() + MARKER.len());
    (before + &after, marker)
}

/// The first gap of a member after the end of its line `line`, counted from 1.
pub(crate) fn after_line(program: &Program, member: DeclId, line: usize) -> Option<Place> {
    let (text, callable) = (program.text(member), program[member].callable()?);
    let lines = LineIndex::new(text);
    let after =
        lines.line_span(lines.line(program[member].item.span.start) + line.checked_sub(1)?).end;
    let mut slots: Vec<Slot> = Vec::new();
    for block in blocks(callable) {
        slots.extend(
            block
                .statements
                .iter()
                .map(|it| Slot::before(text, it.span.start))
                .chain(end_of(text, block)),
        );
    }
    slots.extend(
        callable.value.iter().flat_map(results).map(|it| Slot::before_expression(text, it)),
    );
    slots.sort_by_cached_key(Slot::order);
    let slot = slots.iter().find(|slot| slot.offset >= after).or(slots.last())?.clone();
    Some(Place { slot, reason: "The model chose this place.".to_owned() })
}

fn blocks(callable: &Callable) -> impl Iterator<Item = &Block> {
    callable.body.iter().chain(callable.statements().flat_map(Stmt::blocks))
}
