//! Writes the bounds of a finished proof as a person would: `0 <= i <= n`, and not one line for each.

use laurel_symbolic::chains::chained;
use laurel_syntax::Expr;

use crate::event::Proposal;
use crate::gate::{Candidate, Form};
use crate::repair::session::{Attempt, Session};
use crate::verify::Verifier;

/// `hints`, with the invariants of one loop that continue each other joined into chains.
pub(in crate::repair) fn joined<V: Verifier>(
    session: &Session<'_, V>,
    hints: Vec<Attempt>,
) -> Vec<Attempt> {
    let is_invariant = |hint: &Attempt| matches!(hint.candidate.form(), Form::Invariant(_));
    let mut heads: Vec<_> =
        hints.iter().filter(|hint| is_invariant(hint)).map(|hint| hint.slot.clone()).collect();
    heads.sort_by_cached_key(|slot| slot.offset);
    heads.dedup();
    let mut result = hints.clone();
    for head in heads {
        let own = hints.iter().filter(|hint| hint.slot == head && is_invariant(hint));
        let (own, claims): (Vec<&Attempt>, Vec<Expr>) =
            own.filter_map(|hint| Some((hint, hint.candidate.claim()?))).unzip();
        for (chain, parts) in chained(&claims).into_iter().filter(|(_, parts)| parts.len() > 1) {
            let text = format!("invariant {chain}");
            let Ok(candidate) = Candidate::admit_invariant(&text) else { continue };
            let first = own[parts[0]].index;
            let index = session.propose(vec![Proposal { text, ..session.proposal(first) }]);
            result.retain(|hint| parts[1..].iter().all(|part| own[*part].index != hint.index));
            if let Some(hint) = result.iter_mut().find(|hint| hint.index == first) {
                (hint.index, hint.candidate) = (index, candidate);
            }
        }
    }
    result
}
