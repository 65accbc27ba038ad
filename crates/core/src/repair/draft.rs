//! A member with some lines added, and the way back from Dafny's places to the user's text.

use laurel_syntax::{Edit, FileId, Snapshot, Span};

use crate::diagnostic::{Diagnostic, Kind};
use crate::place::Slot;
use crate::source::{Insertion, Location, SourceFile, inserting};
use crate::verify::{Report, Verdict};

/// One statement or clause to add.
#[derive(Clone, Debug)]
pub(super) struct Line {
    pub(super) slot: Slot,
    pub(super) text: String,
}

impl Line {
    /// Leaves the solver nothing to prove on the paths that go through `slot`.
    pub(super) fn closing(slot: &Slot) -> Self {
        Self { slot: slot.clone(), text: "assume {:axiom} false;".to_owned() }
    }
}

pub(super) struct Draft {
    file: FileId,
    /// In the order of the text.
    pub(super) insertions: Vec<Insertion>,
    pub(super) edit: Edit,
    /// Where each line stands in the edited text.
    pub(super) spans: Vec<Span>,
    /// Where each insertion stands in the edited text, with its slot's [`Slot::path`].
    paths: Vec<(Span, usize)>,
}

/// What Dafny said of a draft, with its places taken back to the user's text.
#[derive(Clone, Debug, Default)]
pub(super) struct Finding {
    /// `None` if the draft does not resolve.
    pub(super) verdict: Option<Verdict>,
    /// The errors in the user's own text.
    pub(super) errors: Vec<Diagnostic>,
    /// Those of them that Dafny reported at an added branch, so that their places are only near.
    rerouted: Vec<Diagnostic>,
    /// The errors and warnings in added lines, by index.
    pub(super) faults: Vec<(usize, Diagnostic)>,
}

impl Finding {
    pub(super) fn gave_up() -> Self {
        Self { verdict: Some(Verdict::OutOfResources), ..Self::default() }
    }

    /// Whether the draft resolves, and the solver came to an answer.
    pub(super) fn is_conclusive(&self) -> bool {
        matches!(self.verdict, Some(Verdict::Proved | Verdict::NotProved))
    }

    /// The first error's message, or words to stand for one.
    pub(super) fn why_unproved(&self) -> String {
        match (self.errors.first(), self.verdict) {
            (Some(error), _) => error.message.clone(),
            (None, Some(Verdict::OutOfResources)) => "Verification out of resource".to_owned(),
            (None, _) => "Dafny did not prove the member".to_owned(),
        }
    }

    /// Whether `error` has gone. A solver that gave up has shown nothing.
    pub(super) fn clears(&self, error: &Diagnostic) -> bool {
        match self.verdict {
            Some(Verdict::Proved) => true,
            Some(Verdict::NotProved) => {
                let stays = |other: &Diagnostic| {
                    same_obligation(other, error) && start(other.location) == start(error.location)
                };
                let gave_up = |other: &Diagnostic| other.kind() == Kind::OutOfResources;
                !(gave_up(error)
                    || self.errors.iter().any(|other| stays(other) || gave_up(other))
                    || self.rerouted.iter().any(|other| same_obligation(other, error)))
            }
            Some(Verdict::OutOfResources) | None => false,
        }
    }
}

/// Only the first related place counts: the others are parts of it, which Dafny reports one at a time.
fn same_obligation(a: &Diagnostic, b: &Diagnostic) -> bool {
    let key = |error: &Diagnostic| {
        (error.kind(), start(error.related.first().and_then(|related| related.location)))
    };
    key(a) == key(b)
}

fn start(location: Option<Location>) -> Option<(usize, usize)> {
    location.map(|at| (at.file, at.span.start))
}

impl Draft {
    /// Lines that share a slot keep their order.
    pub(super) fn new(file: FileId, lines: &[Line]) -> Self {
        let mut slots: Vec<&Slot> = Vec::new();
        for line in lines {
            if !slots.contains(&&line.slot) {
                slots.push(&line.slot);
            }
        }
        slots.sort_by_cached_key(|slot| slot.order());
        let (mut insertions, mut paths) = (Vec::new(), Vec::new());
        let mut spans = vec![Span::default(); lines.len()];
        let mut added = 0;
        for slot in slots {
            let held: Vec<usize> =
                (0..lines.len()).filter(|&index| lines[index].slot == *slot).collect();
            let (text, within) = slot.fill(held.iter().map(|&index| lines[index].text.as_str()));
            let start = slot.offset + added;
            for (index, span) in held.into_iter().zip(within) {
                spans[index] = Span::new(start + span.start, start + span.end);
            }
            paths.push((Span::new(start, start + text.len()), slot.path()));
            added += text.len();
            insertions.push(Insertion { file, offset: slot.offset, text });
        }
        Self { file, edit: inserting(&insertions), insertions, spans, paths }
    }

    /// `files` are those that the slots were found in, or a cut of them with the same offsets.
    pub(super) fn apply(&self, files: &[SourceFile]) -> Vec<SourceFile> {
        self.edit.apply(files).expect("a slot lies between the tokens of its file")
    }

    pub(super) fn apply_to_snapshot(&self, snapshot: &Snapshot) -> Snapshot {
        snapshot.edited(&self.edit).expect("a slot lies between the tokens of its file")
    }

    pub(super) fn finding(&self, report: &Report, member: &str) -> Finding {
        let (verdict, errors) = match report.member(member) {
            Some(result) => (Some(result.verdict), &result.errors),
            None => (None, &report.diagnostics),
        };
        let mut finding = Finding { verdict, ..Finding::default() };
        for error in errors.iter().filter(|error| error.is_error()) {
            let mut restored = self.restore(error);
            match (self.path_of(error), self.line_of(error)) {
                (Some(path), _) => {
                    restored.location = Some(Location { file: self.file, span: Span::empty(path) });
                    finding.rerouted.push(restored.clone());
                    finding.errors.push(restored);
                }
                (None, Some(line)) => finding.faults.push((line, restored)),
                (None, None) => finding.errors.push(restored),
            }
        }
        // A repair may cause no warning, such as for a quantifier without a trigger.
        if verdict.is_some() {
            for warning in report.diagnostics.iter().filter(|diagnostic| !diagnostic.is_error()) {
                if let Some(line) = self.line_of(warning) {
                    finding.faults.push((line, self.restore(warning)));
                }
            }
        }
        finding
    }

    /// Dafny names the last branch of a failing path, which may be one that was added.
    fn path_of(&self, error: &Diagnostic) -> Option<usize> {
        let at = error.location?;
        if at.file != self.file || error.kind() != Kind::Postcondition {
            return None;
        }
        self.paths.iter().find(|(span, _)| span.contains(at.span.start)).map(|(_, path)| *path)
    }

    /// The index of the added line that `diagnostic` points into.
    pub(super) fn line_of(&self, diagnostic: &Diagnostic) -> Option<usize> {
        let at = diagnostic.location.filter(|at| at.file == self.file)?;
        self.spans.iter().position(|span| span.contains(at.span.start))
    }

    /// `diagnostic`, with its places taken back to the user's text.
    pub(super) fn restore(&self, diagnostic: &Diagnostic) -> Diagnostic {
        let mut restored = diagnostic.clone();
        for at in locations(&mut restored) {
            *at = self.edit.back(*at);
        }
        restored
    }
}

/// Every place that a report names.
pub(super) fn locations_in(report: &mut Report) -> impl Iterator<Item = &mut Location> {
    let in_members = report.members.iter_mut().flat_map(|member| {
        std::iter::once(&mut member.location).chain(member.errors.iter_mut().flat_map(locations))
    });
    in_members.chain(report.diagnostics.iter_mut().flat_map(locations))
}

pub(super) fn locations(diagnostic: &mut Diagnostic) -> impl Iterator<Item = &mut Location> {
    diagnostic
        .location
        .iter_mut()
        .chain(diagnostic.related.iter_mut().flat_map(|related| &mut related.location))
}
