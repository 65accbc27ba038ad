//! Finds, in a batch that removes the error, the few candidates that do it.

use super::batch::{Batch, Entry};
use super::goal::Goal;
use crate::event::{Judgement, Proposal};
use crate::gate::Candidate;
use crate::repair::draft::Finding;
use crate::repair::session::{Attempt, Stop};
use crate::verify::Verifier;

/// The most candidates that may be needed together.
const MAX_NEEDED: usize = 4;

/// Takes the candidates that remove the error out of `batch`, and gives them if they also hold.
///
/// The last candidate of the shortest prefix that works is needed. If it is not enough alone, it
/// is kept and the search repeats on what comes before it.
pub(super) async fn take_needed<V: Verifier>(
    goal: &Goal<'_, '_, V>,
    batch: &mut Batch,
    is_best_batch: bool,
) -> Result<Option<Vec<Attempt>>, Stop> {
    let mode = batch.mode;
    let mut needed: Vec<Entry> = Vec::new();
    // Together with `needed`, the first `enough` candidates work and the first `too_few` do not.
    let mut enough = batch.entries.len();
    while enough > 0 && needed.len() < MAX_NEEDED {
        let mut too_few = usize::from(needed.is_empty() && batch.entries[0].fails_alone);
        while enough - too_few > 1 {
            let mut count = (too_few + enough) / 2;
            if is_best_batch {
                // The very best candidates are the likeliest by far, so try 1, 3, 7 and so on.
                count = count.min(2 * too_few + 1);
            }
            let lines = batch.entries[..count].iter().chain(&needed).map(|entry| entry.line(mode));
            if goal.is_met_by(lines).await? {
                enough = count;
            } else {
                too_few = count;
            }
        }
        enough -= 1;
        needed.insert(0, batch.entries.remove(enough));

        let finding = goal.probe(needed.iter().map(|entry| entry.attempt.line())).await?;
        if finding.faults.is_empty() {
            if finding.clears(&goal.error) {
                return Ok(Some(into_attempts(needed)));
            }
        } else if enough == 0 || goal.is_met_by(needed.iter().map(|entry| entry.line(mode))).await?
        {
            return try_fallbacks(goal, needed, finding).await;
        }
    }
    let why = Judgement::Failed(goal.error.message.clone());
    goal.session.judge_all(needed.iter().map(|entry| &entry.attempt), &why);
    Ok(None)
}

/// The terms of `entries` remove the error, but `finding` shows that some of their claims cannot
/// be proved. Replaces each of those with another statement about the same terms.
async fn try_fallbacks<V: Verifier>(
    goal: &Goal<'_, '_, V>,
    mut entries: Vec<Entry>,
    mut finding: Finding,
) -> Result<Option<Vec<Attempt>>, Stop> {
    let session = goal.session;
    while let Some((line, fault)) = finding.faults.first() {
        let Entry { attempt, suggestion, .. } = &mut entries[*line];
        session.judge([(attempt.index, Judgement::Failed(fault.message.clone()))]);
        let context = session.scope(&attempt.slot).context;
        let mut fallbacks = std::mem::take(&mut suggestion.fallbacks).into_iter();
        let Some(candidate) = fallbacks.find_map(|text| Candidate::admit(&context, &text).ok())
        else {
            return Ok(None);
        };
        suggestion.fallbacks = fallbacks.collect();
        let proposal =
            Proposal { text: candidate.text().to_owned(), ..session.proposal(attempt.index) };
        attempt.index = session.propose(vec![proposal]);
        attempt.candidate = candidate;
        finding = goal.probe(entries.iter().map(|entry| entry.attempt.line())).await?;
    }
    let attempts = into_attempts(entries);
    if !finding.clears(&goal.error) {
        session.judge_all(&attempts, &Judgement::Failed(finding.why_unproved()));
        return Ok(None);
    }
    Ok(Some(attempts))
}

fn into_attempts(entries: Vec<Entry>) -> Vec<Attempt> {
    entries.into_iter().map(|entry| entry.attempt).collect()
}
