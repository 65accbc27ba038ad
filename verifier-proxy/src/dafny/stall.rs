//! Noticing that Dafny waits for a solver which has died.
//!
//! When Z3 is killed in the middle of a proof, by the kernel for its memory or by anyone else,
//! Dafny 4 says nothing and waits for ever: its time limit is Z3's to keep. A Z3 that vanishes is no
//! sign of that, since Dafny ends solvers itself. The sign is that an answer is due and nobody is
//! working on it.

use super::tree::Tree;

/// By how many the looks that find Dafny asleep must outnumber those that find it awake. A stalled
/// language server still wakes now and then. Counting looks instead of seconds keeps a loaded or
/// suspended machine from passing for a stall.
const QUIET_LOOKS: u32 = 10;

#[derive(Default)]
pub(super) struct StallDetector {
    solver_ticks: u64,
    quiet_looks: u32,
}

impl StallDetector {
    /// Takes one more look at a Dafny that owes an answer.
    pub(super) fn is_stalled(&mut self, tree: &Tree) -> bool {
        let solver_ticks = tree.solver_ticks();
        if solver_ticks != self.solver_ticks || tree.has_solver_awake() {
            *self = Self { solver_ticks, quiet_looks: 0 };
        } else if tree.is_asleep() {
            self.quiet_looks += 1;
        } else {
            self.quiet_looks = self.quiet_looks.saturating_sub(1);
        }
        self.quiet_looks >= QUIET_LOOKS && tree.shows_all_work()
    }
}
