//! A member with some lines added, and the way back from Dafny's places to the user's text.

use laurel_syntax::Span;

use crate::diagnostic::{Diagnostic, Kind};
use crate::place::Slot;
use crate::source::{Insertion, Location, SourceFile};
use crate::verify::{Report, Verdict};

#[derive(Clone, Debug)]
pub(super) struct Line {
    pub(super) slot: Slot,
    pub(super) text: String,
}

pub(super) struct Draft {
    file: usize,
    /// In the order of the text.
    pub(super) insertions: Vec<Insertion>,
    /// Where each line stands once they are made.
    spans: Vec<Span>,
}

/// What Dafny said of a draft, with its places taken back to the user's text.
#[derive(Clone, Debug)]
pub(super) struct Finding {
    /// `None` if the draft does not resolve.
    pub(super) verdict: Option<Verdict>,
    /// The errors in the user's own text.
    pub(super) errors: Vec<Diagnostic>,
    /// The errors in added lines, by index.
    pub(super) faults: Vec<(usize, Diagnostic)>,
}

impl Finding {
    /// Whether `error` has gone. A solver that gave up has shown nothing.
    pub(super) fn clears(&self, error: &Diagnostic) -> bool {
        match self.verdict {
            Some(Verdict::Proved) => true,
            Some(Verdict::NotProved) => !self.errors.iter().any(|other| same_error(other, error)),
            Some(Verdict::OutOfResources) | None => false,
        }
    }
}

/// Dafny reports one failing part of an obligation at a time, so the parts count as one error.
pub(super) fn same_error(a: &Diagnostic, b: &Diagnostic) -> bool {
    let start = |at: Option<Location>| at.map(|at| (at.file, at.span.start));
    let key = |it: &Diagnostic| {
        (it.kind(), start(it.location), start(it.related.first().and_then(|it| it.location)))
    };
    key(a) == key(b) || b.kind() == Kind::OutOfResources
}

impl Draft {
    /// Lines that share a slot keep their order.
    pub(super) fn new(file: usize, lines: &[Line]) -> Self {
        let mut slots: Vec<&Slot> = Vec::new();
        for line in lines {
            if !slots.contains(&&line.slot) {
                slots.push(&line.slot);
            }
        }
        slots.sort_by_key(|slot| slot.order());
        let (mut insertions, mut spans, mut added) =
            (Vec::new(), vec![Span::default(); lines.len()], 0);
        for slot in slots {
            let held: Vec<usize> =
                (0..lines.len()).filter(|&index| lines[index].slot == *slot).collect();
            let (text, within) = slot.fill(held.iter().map(|&index| lines[index].text.as_str()));
            for (index, span) in held.into_iter().zip(within) {
                spans[index] =
                    Span::new(slot.offset + added + span.start, slot.offset + added + span.end);
            }
            added += text.len();
            insertions.push(Insertion { file, offset: slot.offset, text });
        }
        Self { file, insertions, spans }
    }

    pub(super) fn apply(&self, files: &mut [SourceFile]) {
        for insertion in self.insertions.iter().rev() {
            files[self.file].text.insert_str(insertion.offset, &insertion.text);
        }
    }

    pub(super) fn finding(&self, report: &Report, member: &str) -> Finding {
        let verdict = report.member(member);
        let errors = verdict.map_or(&report.diagnostics, |verdict| &verdict.errors);
        let mut finding = Finding {
            verdict: verdict.map(|it| it.verdict),
            errors: Vec::new(),
            faults: Vec::new(),
        };
        for error in errors.iter().filter(|error| error.is_error()) {
            match self.line_of(error) {
                Some(line) => finding.faults.push((line, self.restore(error))),
                None => finding.errors.push(self.restore(error)),
            }
        }
        finding
    }

    pub(super) fn line_of(&self, diagnostic: &Diagnostic) -> Option<usize> {
        let at = diagnostic.location.filter(|at| at.file == self.file)?;
        self.spans.iter().position(|span| span.contains(at.span.start))
    }

    pub(super) fn restore(&self, diagnostic: &Diagnostic) -> Diagnostic {
        let mut restored = diagnostic.clone();
        locations(&mut restored).for_each(|at| *at = self.original(*at));
        restored
    }

    /// A place inside inserted text becomes the place of the insertion.
    pub(super) fn original(&self, at: Location) -> Location {
        let back = |mut offset: usize| {
            for insertion in self.insertions.iter().filter(|it| it.file == at.file) {
                if offset > insertion.offset {
                    offset = offset.saturating_sub(insertion.text.len()).max(insertion.offset);
                }
            }
            offset
        };
        Location { file: at.file, span: Span::new(back(at.span.start), back(at.span.end)) }
    }
}

pub(super) fn locations(diagnostic: &mut Diagnostic) -> impl Iterator<Item = &mut Location> {
    diagnostic
        .location
        .iter_mut()
        .chain(diagnostic.related.iter_mut().flat_map(|related| &mut related.location))
}
