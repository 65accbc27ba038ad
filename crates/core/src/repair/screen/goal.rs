//! One error to remove, and probes that are about that error alone.

use laurel_syntax::Span;

use crate::diagnostic::Diagnostic;
use crate::place::Located;
use crate::repair::draft::{Finding, Line};
use crate::repair::session::{Attempt, Session, Stop};
use crate::repair::state::SearchState;
use crate::verify::Verifier;

pub(super) struct Goal<'a, 's, V> {
    pub(super) session: &'a Session<'s, V>,
    pub(super) error: Diagnostic,
    /// An assertion that would remove the error. It follows the candidates in every probe, and the
    /// error counts as removed only once Dafny proves it.
    pub(super) subgoal: Option<Attempt>,
    /// The lines that every probe has: those that close off the code where the error is not, and
    /// the hints so far.
    fixed: Vec<Line>,
    /// The code that a probe can leave out altogether.
    skipped: Vec<Span>,
}

impl<'a, 's, V: Verifier> Goal<'a, 's, V> {
    pub(super) fn new(
        session: &'a Session<'s, V>,
        state: &SearchState,
        located: &Located,
        subgoal: Option<Attempt>,
    ) -> Self {
        // Other errors can hide this one: Dafny reports a postcondition for one path only, and does
        // not say so if it gives up after a first error. So the other paths are assumed away.
        let closed = located.elsewhere.iter().map(Line::closing);
        let is_outside_skipped_code = |Line { slot, .. }: &Line| {
            located.skipped.iter().all(|span| slot.scope <= span.start || span.end < slot.scope)
        };
        let hints = state.hints.iter().map(Attempt::line);
        let fixed = closed.chain(hints).filter(is_outside_skipped_code).collect();
        let mut skipped = located.skipped.clone();
        skipped.extend(session.skippable_postconditions(&state.error));
        Self { session, error: state.error.clone(), subgoal, fixed, skipped }
    }

    /// Probes the member with `candidates` added. The finding's faults are in those lines alone,
    /// and are numbered as they are.
    pub(super) async fn probe(
        &self,
        candidates: impl IntoIterator<Item = Line>,
    ) -> Result<Finding, Stop> {
        let mut lines = self.fixed.clone();
        lines.extend(candidates);
        let candidate_lines = self.fixed.len()..lines.len();
        if let Some(subgoal) = &self.subgoal {
            lines.push(subgoal.line());
        }
        let budget = self.session.probe_settings.budget();
        let mut finding = self.session.probe(&lines, &self.skipped, budget).await?;

        let subgoal_fails = finding.faults.iter().any(|(line, _)| *line == candidate_lines.end);
        if subgoal_fails {
            // Until the subgoal is proved, the error that it would remove stands.
            finding.errors.push(self.error.clone());
        }
        finding.faults.retain(|(line, _)| candidate_lines.contains(line));
        for (line, _) in &mut finding.faults {
            *line -= candidate_lines.start;
        }
        Ok(finding)
    }

    /// Whether the error goes with `candidates` added, whether or not they hold themselves.
    pub(super) async fn is_met_by(
        &self,
        candidates: impl IntoIterator<Item = Line>,
    ) -> Result<bool, Stop> {
        Ok(self.probe(candidates).await?.clears(&self.error))
    }
}
