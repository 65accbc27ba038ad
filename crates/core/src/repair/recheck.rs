//! Tries repairs under other seeds of the solver. A proof that only just goes through is apt to
//! break at the next unrelated edit.

use super::confirm::Confirmer;
use super::session::Stop;
use crate::event::{Event, Stability};
use crate::verify::{Budget, Verdict, Verifier};

/// Announces how stable each repair is, and puts the best one first.
pub(super) async fn run<V: Verifier>(confirmer: &Confirmer<'_, '_, V>) -> Result<(), Stop> {
    let session = confirmer.session;
    let (member, seeds) = (session.job.member, session.job.settings.seeds);
    if seeds == 0 {
        return Ok(());
    }
    let patches = confirmer.patches().to_vec();
    let mut costs = Vec::new();
    for (index, patch) in patches.iter().enumerate() {
        let mut stability = Stability { seeds, proved: 0, resources: None };
        for seed in 1..=seeds {
            let budget = Budget { seed: Some(seed), ..Budget::default() };
            let report = session
                .ask_uncounted(patch.files().to_vec(), vec![member.to_owned()], budget)
                .await?;
            if report.dafny.major < 4 {
                return Ok(());
            }
            let Some(result) = report.member(member) else { continue };
            if result.verdict == Verdict::Proved {
                stability.proved += 1;
            }
            stability.resources = stability.resources.max(result.resources);
        }
        session.emit(Event::Rechecked(index, stability));
        costs.push((stability.cost(), index));
    }
    if let Some((_, best)) = costs.into_iter().min() {
        confirmer.prefer(best);
    }
    Ok(())
}
