//! Word of how far a run on many methods has come.

use std::time::Duration;

use laurel_java::MethodId;
use laurel_terminal::clock::Stopwatch;
use laurel_workspace::Clock;

/// Up to here a run is short enough to need no warning.
const FEW_METHODS: usize = 50;
const PAUSE: Duration = Duration::from_secs(2);

/// Ahead of a large run with no limit, says what it may cost. `shortcut` skips the searches.
pub(super) fn forewarn(methods: &[MethodId], limit: Option<Duration>, shortcut: &str) {
    if limit.is_none() && methods.len() > FEW_METHODS {
        eprintln!(
            "There are {} methods, and a search for one can take a minute or two. `--time-limit` \
             bounds the whole run, `{shortcut}` is much quicker, and Ctrl-C shows what has been found.",
            methods.len()
        );
    }
}

/// Counts work that is too quick for a line each.
pub(super) struct Ticker<'a> {
    clock: &'a Stopwatch,
    last: Duration,
}

impl<'a> Ticker<'a> {
    pub(super) fn new(clock: &'a Stopwatch) -> Self {
        Self { clock, last: clock.now() }
    }

    pub(super) fn tick(&mut self, done: usize, all: usize) {
        if self.clock.now() >= self.last + PAUSE {
            self.last = self.clock.now();
            eprintln!("Read {done} of {all} methods");
        }
    }
}
