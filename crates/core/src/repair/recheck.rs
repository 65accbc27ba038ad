//! Tries repairs under other seeds of the solver. A proof that only just goes through is apt to
//! break at the next unrelated edit.

use super::session::{Session, Stop};
use crate::event::{Event, Stability};
use crate::verify::{Budget, Verdict, Verifier};

impl<V: Verifier> Session<'_, V> {
    /// Puts the best repair first.
    pub(super) async fn recheck(&self) -> Result<(), Stop> {
        let (seeds, patches) = (self.job.settings.seeds, self.patches.borrow().clone());
        let mut costs = Vec::new();
        for (index, patch) in patches.iter().enumerate().filter(|_| seeds > 0) {
            let mut stability = Stability { seeds, proved: 0, resources: None };
            for seed in 1..=seeds {
                let budget = Budget { seed: Some(seed), ..Budget::default() };
                let report = self
                    .ask_uncounted(patch.files().to_vec(), vec![self.job.member.to_owned()], budget)
                    .await?;
                if report.dafny.major < 4 {
                    return Ok(());
                }
                let verdict = report.member(self.job.member);
                stability.proved +=
                    u32::from(verdict.is_some_and(|it| it.verdict == Verdict::Proved));
                stability.resources = stability.resources.max(verdict.and_then(|it| it.resources));
            }
            self.emit(Event::Rechecked(index, stability));
            costs.push((stability.cost(), index));
        }
        costs
            .into_iter()
            .min()
            .into_iter()
            .for_each(|(_, best)| self.patches.borrow_mut().swap(0, best));
        Ok(())
    }
}
