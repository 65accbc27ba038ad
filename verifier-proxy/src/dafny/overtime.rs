//! Noticing that a solver has run past its time limit.
//!
//! The limit on a batch of assertions is Z3's to keep, and in some of its procedures it looks neither
//! at the clock nor at its count of resources. It reads nothing while it works on a batch, so the
//! processor time that it has used since it last read shows how long it has been at this one.

use std::collections::HashMap;
use std::time::Duration;

use super::tree::{SolverWork, Tree};

/// For reading a batch and for giving up on it, which Z3 does not count.
const MARGIN: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct BatchTimer {
    /// By process: its work as it stood when it was first seen to have read what it has now.
    batch_starts: HashMap<u32, SolverWork>,
}

impl BatchTimer {
    /// Takes one more look at the solvers.
    pub(super) fn is_past(&mut self, limit: Duration, tree: &Tree) -> bool {
        let mut longest = Duration::ZERO;
        for (id, work) in tree.solver_work() {
            let start = self.batch_starts.entry(id).or_insert(work);
            if start.bytes_read != work.bytes_read {
                *start = work;
            }
            longest = longest.max(work.time.saturating_sub(start.time));
        }
        longest > limit + MARGIN
    }
}
