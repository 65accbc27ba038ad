//! What the students met with, and the figures made of it.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use laurel_terminal::plain;
use serde::Serialize;

#[derive(Default)]
pub(super) struct Tally {
    pub(super) requests: usize,
    /// Answers that ended before their report, and were asked for again.
    pub(super) broken_off: usize,
    /// Checks of a half-typed line.
    pub(super) drafts: usize,
    pub(super) drafts_answered: usize,
    pub(super) checks: Vec<Duration>,
    pub(super) hints: Vec<Duration>,
    /// Searches that ended in a repair, or in the reason why there can be none.
    pub(super) hints_found: usize,
    failures: Vec<String>,
}

impl Tally {
    pub(super) fn fail(&mut self, cause: &anyhow::Error) {
        self.failures.push(format!("{cause:#}"));
    }

    pub(super) fn add(&mut self, other: Self) {
        self.requests += other.requests;
        self.broken_off += other.broken_off;
        self.drafts += other.drafts;
        self.drafts_answered += other.drafts_answered;
        self.checks.extend(other.checks);
        self.hints.extend(other.hints);
        self.hints_found += other.hints_found;
        self.failures.extend(other.failures);
    }
}

/// Times are in seconds.
#[derive(Serialize)]
pub(super) struct Summary {
    students: u16,
    requests: usize,
    /// How many requests failed, by cause.
    failures: BTreeMap<String, usize>,
    broken_off: usize,
    drafts: usize,
    drafts_answered: usize,
    checks: Option<Spread>,
    hints: Option<Spread>,
    hints_found: usize,
    cold: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
struct Spread {
    count: usize,
    median: f64,
    p95: f64,
    longest: f64,
}

impl Spread {
    fn of(mut times: Vec<Duration>) -> Option<Self> {
        times.sort();
        let (count, longest) = (times.len(), times.last()?.as_secs_f64());
        let percentile = |percent: usize| times[(count * percent).div_ceil(100) - 1].as_secs_f64();
        Some(Self { count, median: percentile(50), p95: percentile(95), longest })
    }
}

impl Summary {
    pub(super) fn new(students: u16, tally: Tally, cold: Option<Duration>) -> Self {
        let mut failures = BTreeMap::new();
        for cause in tally.failures {
            *failures.entry(cause).or_default() += 1;
        }
        Self {
            students,
            requests: tally.requests,
            failures,
            broken_off: tally.broken_off,
            drafts: tally.drafts,
            drafts_answered: tally.drafts_answered,
            checks: Spread::of(tally.checks),
            hints: Spread::of(tally.hints),
            hints_found: tally.hints_found,
            cold: cold.map(|time| time.as_secs_f64()),
        }
    }

    pub(super) fn has_failures(&self) -> bool {
        !self.failures.is_empty()
    }

    /// The table of waits, in a `unit` that is so many `seconds` long.
    fn write_times(&self, f: &mut fmt::Formatter<'_>, unit: &str, seconds: f64) -> fmt::Result {
        writeln!(f, "\n{unit:<10}{:>8}{:>10}{:>10}{:>10}", "count", "median", "95th", "longest")?;
        for (title, spread) in [("Check", self.checks), ("Hint", self.hints)] {
            if let Some(Spread { count, median, p95, longest }) = spread {
                let [median, p95, longest] = [median, p95, longest].map(|time| time / seconds);
                writeln!(f, "{title:<10}{count:>8}{median:>10.2}{p95:>10.2}{longest:>10.2}")?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { students, requests, broken_off, drafts, drafts_answered, .. } = self;
        let failed: usize = self.failures.values().sum();
        writeln!(f, "{students} students made {requests} requests, of which {failed} failed.")?;
        for (cause, count) in &self.failures {
            writeln!(f, "{count:>8}  {}", plain(cause))?;
        }
        if *broken_off > 0 {
            writeln!(f, "{broken_off} answers broke off, and were asked for again.")?;
        }
        writeln!(
            f,
            "{drafts_answered} of {drafts} half-typed lines were checked before the next key."
        )?;
        writeln!(f, "{} searches ended in a hint or an explanation.", self.hints_found)?;
        self.write_times(f, "Seconds", 1.0)?;
        if let Some(cold) = self.cold {
            self.write_times(f, "Cold runs", cold)?;
            writeln!(f, "\nA cold `dafny verify` takes {cold:.2} s.")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentile_is_the_least_time_that_so_many_stayed_within() {
        let spread = Spread::of((1..=40).rev().map(Duration::from_secs).collect());
        assert_eq!(spread, Some(Spread { count: 40, median: 20.0, p95: 38.0, longest: 40.0 }));
        assert_eq!(Spread::of(Vec::new()), None);
    }
}
