//! Finds the hints that a proof can do without.

use super::session::{Attempt, Session, Stop};
use crate::verify::{Verdict, Verifier};

const FEW_HINTS: usize = 14;

/// Tries to do without ever shorter runs of hints, the last run first. The result rests on probes
/// alone, so one check is left over for confirming it.
pub(super) async fn minimise<V: Verifier>(
    session: &Session<'_, V>,
    hints: &[Attempt],
) -> Result<Vec<Attempt>, Stop> {
    // A whole proof has been shortened as a tree, with its lemmas.
    let (whole, mut kept): (Vec<Attempt>, Vec<Attempt>) =
        hints.iter().cloned().partition(|hint| hint.candidate.is_of_whole_proof());
    // Of a few hints most are needed, so there longer runs would only waste checks.
    let mut run_length = if kept.len() <= FEW_HINTS { 1 } else { kept.len() / 2 };
    while run_length > 0 {
        let mut end = kept.len();
        while end > 0 && kept.len() > 1 && session.checks_left() > 1 {
            let start = end.saturating_sub(run_length);
            let fewer = [&kept[..start], &kept[end..]].concat();
            let lines: Vec<_> = fewer.iter().chain(&whole).map(Attempt::line).collect();
            let finding = session.probe(&lines, &[], session.probe_settings.budget()).await?;
            if finding.verdict == Some(Verdict::Proved) {
                kept = fewer;
            }
            end = start;
        }
        if run_length == 1 {
            break;
        }
        run_length = (run_length.min(kept.len()) / 2).max(1);
    }
    let is_needed =
        |hint: &&Attempt| kept.iter().chain(&whole).any(|needed| needed.index == hint.index);
    Ok(hints.iter().filter(is_needed).cloned().collect())
}
