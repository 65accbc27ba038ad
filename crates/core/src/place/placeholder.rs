//! A place for a hint, and how it is shown to the model and the user.

use laurel_syntax::{DeclId, Program, Span};

use super::slot::{Slot, leading_indent};
use crate::event::Placeholder;
use crate::source::Location;

/// Stands for the missing hint in what the model and the user see.
pub const MARKER: &str = "<assertion> A hint belongs here </assertion>";

/// A slot, with a sentence on why a hint may belong there.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub(crate) slot: Slot,
    pub(crate) reason: String,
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
