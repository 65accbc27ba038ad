//! Joins comparisons that share a term into chains: `0 <= i` and `i <= n` make `0 <= i <= n`.

use laurel_syntax::{Expr, ExprKind, Op};

/// The claims, with those that continue each other joined. Each result comes with the indices of
/// the claims that it is made of, and stands where the first of them stood.
pub fn chained(claims: &[Expr]) -> Vec<(Expr, Vec<usize>)> {
    let mut chains: Vec<(Expr, Vec<usize>)> = Vec::new();
    for (index, claim) in claims.iter().enumerate() {
        chains.push((claim.clone(), vec![index]));
        // A new link may join two chains that are already there.
        let mut later = chains.len() - 1;
        while let Some((other, chain)) = partner(&chains, later) {
            let (kept, dropped) = (other.min(later), other.max(later));
            let (_, parts) = chains.remove(dropped);
            chains[kept].0 = chain;
            chains[kept].1.extend(parts);
            later = kept;
        }
    }
    chains
}

/// Another chain that joins the one at `index`, and what the two make.
fn partner(chains: &[(Expr, Vec<usize>)], index: usize) -> Option<(usize, Expr)> {
    let own = &chains[index].0;
    let mut others = chains.iter().enumerate().filter(|(other, _)| *other != index);
    others.find_map(|(other, (claim, _))| {
        Some((other, joined(claim, own).or_else(|| joined(own, claim))?))
    })
}

fn joined(low: &Expr, high: &Expr) -> Option<Expr> {
    let ((first, mut links), (middle, rest)) = (ascending(low)?, ascending(high)?);
    // `i <= n <= i` would hide an equation, and `x <= 0 <= y` says nothing of either.
    let is_round = rest.last()?.1 == first;
    if links.last()?.1 != middle || is_round || matches!(middle.kind(), ExprKind::Literal(_)) {
        return None;
    }
    links.extend(rest);
    Some(ExprKind::Chain(first, links).into())
}

/// The first term and the links of a chain of `<` and `<=` that cannot be ill formed.
fn ascending(claim: &Expr) -> Option<(Expr, Vec<(Op, Expr)>)> {
    let (first, links) = match claim.kind() {
        ExprKind::Binary(op, left, right) => (left.clone(), vec![(*op, right.clone())]),
        ExprKind::Chain(first, links) => (first.clone(), links.clone()),
        _ => return None,
    };
    let is_partial = |part: &Expr| {
        matches!(part.kind(), ExprKind::Index(..) | ExprKind::Slice(..) | ExprKind::Call(..))
    };
    let ascends = links.iter().all(|(op, _)| matches!(op, Op::Lt | Op::Le));
    (ascends && !claim.descendants().any(is_partial)).then_some((first, links))
}
