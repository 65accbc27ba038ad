//! How far the search has come, and how widely it looks from there.

use laurel_syntax::Expr;

use super::draft::Finding;
use super::session::{Attempt, Session};
use crate::diagnostic::{Diagnostic, Kind, Severity};
use crate::gate::Candidate;
use crate::place::{Located, Slot, locate};

#[derive(Clone)]
pub(super) struct SearchState {
    /// The hints that have been kept so far.
    pub(super) hints: Vec<Attempt>,
    /// The first error that is left with those hints.
    pub(super) error: Diagnostic,
    /// If that is a time-out, where it arises, once that is known.
    pub(super) hard_step: Option<Located>,
    /// How widely loop invariants have been looked for on the way here.
    pub(super) invariants: Option<Breadth>,
}

impl SearchState {
    /// `finding` is what Dafny says of the member with `hints` in it.
    pub(super) fn new<V>(session: &Session<'_, V>, hints: Vec<Attempt>, finding: &Finding) -> Self {
        Self { hints, error: first_error(session, finding), hard_step: None, invariants: None }
    }

    /// Where hints for the error belong.
    pub(super) fn locate<V>(&self, session: &Session<'_, V>) -> Located {
        match &self.hard_step {
            Some(located) => located.clone(),
            None => locate(session.program, session.member, &self.error),
        }
    }

    /// The file and offset of the error, and of each place that is related to it.
    pub(super) fn failure(&self) -> Vec<(usize, usize)> {
        let related = self.error.related.iter().filter_map(|related| related.location);
        self.error.location.into_iter().chain(related).map(|at| (at.file, at.span.start)).collect()
    }

    /// What the hints so far assert.
    pub(super) fn claims(&self) -> Vec<Expr> {
        self.hints.iter().filter_map(|hint| hint.candidate.claim()).collect()
    }

    pub(super) fn has_hint(&self, slot: &Slot, candidate: &Candidate) -> bool {
        self.hints
            .iter()
            .any(|hint| hint.slot == *slot && hint.candidate.text() == candidate.text())
    }
}

/// The error that a run of the member meets first. Time-outs come last, since they say least about
/// where a hint belongs.
fn first_error<V>(session: &Session<'_, V>, finding: &Finding) -> Diagnostic {
    let rank = |error: &&Diagnostic| {
        let places = locate(session.program, session.member, error).places;
        (error.kind() == Kind::OutOfResources, places.first().map(|place| place.slot.offset))
    };
    finding.errors.iter().min_by_key(rank).cloned().unwrap_or_else(|| Diagnostic {
        severity: Severity::Error,
        location: None,
        message: finding.why_unproved(),
        related: Vec::new(),
    })
}

/// How many of a proposer's candidates are tried.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Breadth {
    Likeliest,
    All,
    /// The likeliest, then a pause for other strategies, and only then the rest. Ruling out every
    /// assertion costs far more checks than trying invariants or an induction.
    AllAfterPause,
}
