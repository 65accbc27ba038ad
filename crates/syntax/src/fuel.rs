//! Which definitions the solver can unfold while it proves a member.
//!
//! Dafny gives a recursive function fuel for two unfoldings, which the functions of one cycle share,
//! and none to an opaque function until it is revealed.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::ast::CallableKind;
use crate::{DeclId, Span, Uses, lex};

const FUEL: usize = 2;
/// A function that calls more of its own cycle than this only picks among them. Of those, a proof
/// that needs one names it.
const FAN_OUT: usize = 8;

impl Uses<'_> {
    /// An estimate of the functions whose bodies matter when `added` is inserted into `member`.
    pub(crate) fn unfoldable(&self, member: DeclId, added: &str) -> BTreeSet<DeclId> {
        let program = self.program;
        let own = &program.text(member)[program[member].item.span];
        let revealed = [revealed(own), revealed(added)].concat();
        let named =
            lex(added).into_iter().flat_map(|token| program.named(&added[token.span]).to_vec());
        let mut pending: Vec<(DeclId, usize)> =
            self.direct(member).into_iter().chain(named).map(|id| (id, FUEL)).collect();
        let (mut most, mut kept) = (BTreeMap::new(), BTreeSet::new());
        while let Some((id, fuel)) = pending.pop() {
            if most.get(&id).is_some_and(|known| *known >= fuel) {
                continue;
            }
            most.insert(id, fuel);
            let item = &program[id].item;
            let is_hidden = item.is_opaque() && !revealed.contains(&item.name.as_str());
            if let Some(body) = program.body(id)
                && (fuel == 0 || is_hidden || !self.is_function(id))
            {
                let header = program.named_in(id, Span::new(item.span.start, body.start));
                pending.extend(header.into_iter().map(|used| (used, FUEL)));
                continue;
            }
            kept.insert(id);
            let (cycle, others): (Vec<_>, Vec<_>) =
                self.direct(id).into_iter().partition(|&used| self.calls(used, id).is_some());
            let left = if cycle.len() > FAN_OUT { 0 } else { fuel.saturating_sub(1) };
            pending.extend(cycle.into_iter().map(|used| (used, left)));
            pending.extend(others.into_iter().map(|used| (used, FUEL)));
        }
        // A function that lost its cycle would be unfolded without limit.
        let cycles: Vec<DeclId> =
            kept.iter().flat_map(|&id| self.calls(id, id)).flatten().collect();
        kept.extend(cycles);
        kept
    }

    pub(crate) fn is_function(&self, id: DeclId) -> bool {
        self.program[id].callable().is_some_and(|callable| callable.kind == CallableKind::Function)
    }

    /// The functions on a shortest chain of one or more calls.
    fn calls(&self, from: DeclId, to: DeclId) -> Option<Vec<DeclId>> {
        let (mut pending, mut seen) = (VecDeque::from([vec![from]]), BTreeSet::new());
        while let Some(path) = pending.pop_front() {
            for &next in self.edges(*path.last()?) {
                if next == to {
                    return Some(path);
                } else if self.is_function(next) && seen.insert(next) {
                    pending.push_back([path.as_slice(), &[next]].concat());
                }
            }
        }
        None
    }
}

/// The words of the `reveal` statements in `text`.
fn revealed(text: &str) -> Vec<&str> {
    let words: Vec<&str> = lex(text).iter().map(|token| &text[token.span]).collect();
    let statements = words.split(|word| *word == ";");
    let named =
        statements.flat_map(|words| words.iter().copied().skip_while(|word| *word != "reveal"));
    named.chain(words.iter().filter_map(|word| word.strip_prefix("reveal_"))).collect()
}
