//! Candidates that are checked together, and the ways to write them into the member.

use crate::gate::Form;
use crate::propose::Suggestion;
use crate::repair::draft::Line;
use crate::repair::session::Attempt;

/// How an assertion is written for a probe.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// As the value of a ghost variable: the solver sees its terms, and has nothing to prove.
    Mention,
    /// Each candidate is proved on its own, and nothing after it learns of it.
    Isolate,
    /// As it would stand in a repair.
    Assert,
    /// To learn whether a candidate would help, if it could be proved.
    Assume,
}

#[derive(Clone)]
pub(super) struct Batch {
    pub(super) mode: Mode,
    /// The likeliest first.
    pub(super) entries: Vec<Entry>,
}

impl Batch {
    pub(super) fn lines(&self) -> impl Iterator<Item = Line> {
        self.entries.iter().map(|entry| entry.line(self.mode))
    }

    pub(super) fn attempts(&self) -> impl Iterator<Item = &Attempt> {
        self.entries.iter().map(|entry| &entry.attempt)
    }
}

/// A candidate, with the suggestion that it came from, which has its guard and its fallbacks.
#[derive(Clone)]
pub(super) struct Entry {
    pub(super) attempt: Attempt,
    pub(super) suggestion: Suggestion,
    /// Whether it is known to leave the error in place, unless other candidates are there too.
    pub(super) fails_alone: bool,
}

impl Entry {
    pub(super) fn line(&self, mode: Mode) -> Line {
        let (Attempt { index, slot, candidate }, guard) = (&self.attempt, &self.suggestion.guard);
        let text = match (candidate.form(), mode, guard) {
            (Form::Assertion(claim), Mode::Mention, None) => {
                format!("ghost var laurel'{index}: bool := {claim};")
            }
            (Form::Assertion(claim), Mode::Mention, Some(guard)) => {
                format!("ghost var laurel'{index}: bool := ({guard}) && ({claim});")
            }
            (Form::Assertion(claim), Mode::Isolate, _) => {
                format!("assert true by {{ assert {claim}; }}")
            }
            (Form::Assertion(claim), Mode::Assume, _) => format!("assume {{:axiom}} {claim};"),
            (Form::LemmaCall(_), _, Some(guard)) if !slot.in_expression => {
                format!("if {guard} {{ {} }}", candidate.text())
            }
            _ => candidate.text().to_owned(),
        };
        Line { slot: slot.clone(), text }
    }
}
