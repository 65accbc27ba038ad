//! Picks a few of many claims by trying them on runs.

use laurel_eval::{Moment, Runner};
use laurel_symbolic::make::implies;
use laurel_syntax::Expr;

const MOST_CLAUSES: usize = 8;
const MOST_DISTURBED: usize = 700;
/// A case that fewer runs fall under proves nothing.
const FEWEST_RUNS: usize = 4;

/// Conditions that every good input meets, and that between them rule out the bad ones.
pub(super) fn preconditions(
    runner: &mut Runner<'_>,
    candidates: Vec<Expr>,
    good: &mut [Moment],
    bad: &mut [Moment],
) -> Vec<Expr> {
    let mut options = Vec::new();
    for candidate in candidates {
        if !good.is_empty()
            && good.iter_mut().all(|input| runner.holds(input, &candidate) == Some(true))
        {
            let rejected = bad
                .iter_mut()
                .map(|input| runner.holds(input, &candidate) == Some(false))
                .collect();
            options.push((candidate, rejected));
        }
    }
    cover(options, vec![false; bad.len()])
}

/// Claims that are true of every run, perhaps in one of the `cases`, and that between them rule
/// out as many wrong outcomes as they can, beyond those that the `known` claims do.
pub(super) fn postconditions(
    runner: &mut Runner<'_>,
    known: &[Expr],
    claims: Vec<Expr>,
    cases: &[Expr],
    ends: &mut [Moment],
    written: &[String],
) -> Vec<Expr> {
    let others = ends.iter().cycle().skip(1);
    let wrong: Vec<Moment> = ends
        .iter()
        .zip(others)
        .flat_map(|(end, other)| runner.disturbed(end, other, written))
        .collect();
    let stride = wrong.len() / MOST_DISTURBED + 1;
    // The drift keeps the stride from always picking the same kind of change.
    let mut wrong: Vec<Moment> = wrong
        .into_iter()
        .enumerate()
        .filter(|(at, _)| (at + at / 7) % stride == 0)
        .map(|(_, moment)| moment)
        .collect();
    let mut truths = |claim: &Expr, moments: &mut [Moment]| -> Vec<Option<bool>> {
        moments.iter_mut().map(|moment| runner.holds(moment, claim)).collect()
    };
    let mut rejected = vec![false; wrong.len()];
    for claim in known {
        for (is_rejected, truth) in rejected.iter_mut().zip(truths(claim, &mut wrong)) {
            *is_rejected |= truth == Some(false);
        }
    }
    let cases: Vec<_> =
        cases.iter().map(|case| (case, truths(case, ends), truths(case, &mut wrong))).collect();
    let (mut plain, mut guarded) = (Vec::new(), Vec::new());
    for claim in claims {
        let on_runs = truths(&claim, ends);
        let is_true_in = |case: &[Option<bool>]| {
            let inside = || case.iter().zip(&on_runs).filter(|(inside, _)| **inside != Some(false));
            inside().count() >= FEWEST_RUNS
                && inside().all(|(inside, truth)| inside.is_some() && *truth == Some(true))
        };
        let is_always = is_true_in(&vec![Some(true); on_runs.len()]);
        let fitting: Vec<_> = cases
            .iter()
            .filter(|(case, inside, _)| !is_always && **case != claim && is_true_in(inside))
            .collect();
        if !is_always && fitting.is_empty() {
            continue;
        }
        let fails: Vec<bool> =
            truths(&claim, &mut wrong).into_iter().map(|truth| truth == Some(false)).collect();
        for (case, _, inside) in fitting {
            let rejected =
                fails.iter().zip(inside).map(|(fails, inside)| *fails && *inside == Some(true));
            guarded.push((implies(case, &claim), rejected.collect()));
        }
        if is_always {
            plain.push((claim, fails));
        }
    }
    plain.append(&mut guarded);
    cover(plain, rejected)
}

/// Takes the option that rejects the most that is not yet `rejected`, again and again. Of equals it
/// takes the first, and the result keeps the options' order.
fn cover(options: Vec<(Expr, Vec<bool>)>, mut rejected: Vec<bool>) -> Vec<Expr> {
    let mut chosen = Vec::new();
    while chosen.len() < MOST_CLAUSES {
        let gain =
            |own: &[bool]| own.iter().zip(&rejected).filter(|(own, done)| **own && !**done).count();
        let best = options
            .iter()
            .enumerate()
            .rev()
            .map(|(index, (_, own))| (gain(own), index))
            .max_by_key(|(gain, _)| *gain);
        let Some((1.., index)) = best else { break };
        for (done, own) in rejected.iter_mut().zip(&options[index].1) {
            *done |= own;
        }
        chosen.push(index);
    }
    chosen.sort_unstable();
    chosen.into_iter().map(|index| options[index].0.clone()).collect()
}
