//! A `reads` or `modifies` clause that is missing.

use laurel_syntax::Context;
use laurel_syntax::ast::ClauseKind;

use super::Inquest;
use super::changes::{Draft, slot_after};
use crate::cause::{Cause, CauseKind, ChangeKind};
use crate::repair::session::Stop;
use crate::suspicion::spoken_name;
use crate::verify::{Verdict, Verifier};

const MAX_FRAMES: usize = 8;

impl<V: Verifier> Inquest<'_, '_, V> {
    /// A clause with which one of the errors goes. Where the member has a clause of that kind, a
    /// hint may show that it covers the object, so the caller says which case it wants.
    pub(super) async fn find_missing_frame(&self, has_clause: bool) -> Result<Option<Cause>, Stop> {
        let (program, member) = (self.session.program, self.session.member);
        let Some(callable) = program[member].callable() else { return Ok(None) };
        for (kind, word) in [(ClauseKind::Reads, "reads"), (ClauseKind::Modifies, "modifies")] {
            let phrase = format!("{word} clause");
            let Some(location) = self.error_about(&phrase).and_then(|error| error.location) else {
                continue;
            };
            if callable.clauses.iter().any(|clause| clause.kind == kind) != has_clause {
                continue;
            }
            let frames = self.proposer.suggest_frames(&Context::new(program, member), kind);
            for frame in frames.into_iter().take(MAX_FRAMES) {
                let clause = format!("{word} {frame}");
                let slot = |member| slot_after(program, member, &[ClauseKind::Requires, kind]);
                let Some(draft) = Draft::adding(program, &[(member, clause.clone())], slot) else {
                    continue;
                };
                let Some(report) = self.try_draft(&draft).await? else { continue };
                let Some(after) = report.member(&self.verdict.name) else { continue };
                let moved = draft.edit().forward(location).span.start;
                let stays = after.errors.iter().any(|error| {
                    error.message.contains(&phrase)
                        && error.location.is_some_and(|at| at.span.start == moved)
                });
                if stays || after.verdict == Verdict::OutOfResources {
                    continue;
                }
                if after.verdict == Verdict::Proved && self.session.job.settings.suggest_changes {
                    self.offer(ChangeKind::Frame, &draft).await?;
                }
                let name = spoken_name(program, &program[member].name);
                let message = format!("This error goes once {name} declares `{clause}`.");
                return Ok(Some(Cause {
                    kind: CauseKind::MissingFrame,
                    location,
                    message,
                    run: None,
                }));
            }
        }
        Ok(None)
    }
}
