//! Postconditions that the member's callees can prove, and with which the member verifies.

use laurel_syntax::DeclId;

use super::changes::Draft;
use super::{Inquest, places};
use crate::cause::{Cause, CauseKind, ChangeKind};
use crate::place::header;
use crate::propose::Amendment;
use crate::repair::session::{Stop, pause};
use crate::suspicion::spoken_name;
use crate::verify::{Report, Verifier};

/// How many checks may go on dropping the clauses that do not hold, and how many on dropping those
/// that are not needed.
const ROUNDS: usize = 3;
const CHECKS_TO_MINIMISE: usize = 12;

/// A callee, and a whole clause for it.
type Promise = (DeclId, String);

impl<V: Verifier> Inquest<'_, '_, V> {
    /// Announces the clauses as a suggestion.
    pub(super) async fn find_missing_promise(&self) -> Result<Option<Cause>, Stop> {
        if !self.session.job.settings.suggest_changes {
            return Ok(None);
        }
        pause().await;
        let mut candidates = Vec::new();
        for amendment in self.amendments(ChangeKind::Postcondition, None) {
            if let Amendment::Clauses(callee, clauses) = amendment {
                candidates.extend(clauses.into_iter().map(|clause| (callee, clause)));
            }
        }
        let Some(enough) = self.provable_and_enough(candidates).await? else { return Ok(None) };
        let needed = self.minimise(enough).await?;
        let (Some(draft), Some((callee, clause))) = (self.promising(&needed), needed.first())
        else {
            return Ok(None);
        };
        self.offer(ChangeKind::Postcondition, &draft).await?;
        let program = self.session.program;
        let message = format!(
            "A caller knows only what a contract says, and that of {} lacks `{clause}`, which its body keeps.",
            spoken_name(program, &program[*callee].name),
        );
        Ok(Some(Cause {
            kind: CauseKind::CalleeTooWeak,
            location: self.place_of_failure(),
            message,
            run: None,
        }))
    }

    fn promising(&self, promises: &[Promise]) -> Option<Draft> {
        let program = self.session.program;
        Draft::adding(program, promises, |callee| header(program, callee))
            .filter(|_| !promises.is_empty())
    }

    async fn provable_and_enough(
        &self,
        mut promises: Vec<Promise>,
    ) -> Result<Option<Vec<Promise>>, Stop> {
        for _ in 0..ROUNDS {
            let Some(draft) = self.promising(&promises) else { break };
            let Some(report) = self.try_draft(&draft).await? else { break };
            if self.is_success(&draft, &report) {
                return Ok(Some(promises));
            }
            // With fewer promises, the member has no better chance.
            let count = promises.len();
            promises.retain(|promise| !self.is_faulted(promise, &draft, &report));
            if promises.len() == count
                || report.member(&self.verdict.name).is_some_and(|it| {
                    !it.errors.is_empty() && !draft.targets.contains(&self.session.member)
                })
            {
                break;
            }
        }
        Ok(None)
    }

    /// Whether an error points into the clause.
    fn is_faulted(&self, (callee, clause): &Promise, draft: &Draft, report: &Report) -> bool {
        let decl = &self.session.program[*callee];
        let edit = draft.edit();
        let Ok(text) = edit.apply_to(decl.file, self.session.program.text(*callee)) else {
            return false;
        };
        let whole =
            edit.forward(laurel_syntax::Location { file: decl.file, span: decl.item.span }).span;
        let Some(added) = edit.added(decl.file).into_iter().find(|added| whole.covers(*added))
        else {
            return false;
        };
        let Some(start) = text[added].find(clause.as_str()).map(|at| added.start + at) else {
            return false;
        };
        let errors =
            report.members.iter().flat_map(|member| &member.errors).chain(&report.diagnostics);
        errors.flat_map(places).any(|at| {
            at.file == decl.file && (start..start + clause.len()).contains(&at.span.start)
        })
    }

    /// Drops what is not needed, the least likely first, and in ever smaller groups.
    async fn minimise(&self, mut promises: Vec<Promise>) -> Result<Vec<Promise>, Stop> {
        let (mut size, mut end) = (promises.len().div_ceil(2), promises.len());
        for _ in 0..CHECKS_TO_MINIMISE {
            if end == 0 {
                (size, end) = (size / 2, promises.len());
            }
            if size == 0 || promises.len() == 1 {
                break;
            }
            let start = end.saturating_sub(size);
            let fewer = [&promises[..start], &promises[end..]].concat();
            if let Some(draft) = self.promising(&fewer)
                && self.proves(&draft).await?
            {
                promises = fewer;
                size = size.min(promises.len().div_ceil(2));
            }
            end = start;
        }
        Ok(promises)
    }
}
