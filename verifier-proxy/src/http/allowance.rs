//! The model's daily budget of tokens.

use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use super::lock;
use crate::model::Meter;

const DAY: u64 = 24 * 60 * 60;

pub(super) struct Allowance {
    daily: u64,
    ledger: Mutex<Ledger>,
}

#[derive(Default)]
struct Ledger {
    /// Days since 1970, in UTC.
    day: u64,
    spent: u64,
    reserved: u64,
}

/// Tokens set aside for one prompt. Dropping it books what the meter shows and frees the rest.
pub(super) struct Reservation<'a> {
    allowance: &'a Allowance,
    tokens: u64,
    pub(super) meter: Meter,
}

impl Allowance {
    pub(super) fn new(daily: u64) -> Self {
        Self { daily, ledger: Mutex::default() }
    }

    /// Sets `tokens` aside, so that prompts under way at once cannot overspend together. If they do
    /// not fit, says how long it is until the next day's budget.
    pub(super) fn reserve(
        &self,
        tokens: u64,
        now: SystemTime,
    ) -> Result<Reservation<'_>, Duration> {
        let mut ledger = lock(&self.ledger);
        ledger.turn_to(now);
        if ledger.spent.saturating_add(ledger.reserved).saturating_add(tokens) > self.daily {
            return Err(Duration::from_secs(DAY - seconds(now) % DAY));
        }
        ledger.reserved += tokens;
        Ok(Reservation { allowance: self, tokens, meter: Meter::default() })
    }

    pub(super) fn spent_today(&self, now: SystemTime) -> u64 {
        let mut ledger = lock(&self.ledger);
        ledger.turn_to(now);
        ledger.spent
    }
}

impl Ledger {
    fn turn_to(&mut self, now: SystemTime) {
        let day = seconds(now) / DAY;
        if day > self.day {
            (self.day, self.spent) = (day, 0);
        }
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        let mut ledger = lock(&self.allowance.ledger);
        ledger.reserved -= self.tokens;
        ledger.spent = ledger.spent.saturating_add(self.meter.tokens());
    }
}

fn seconds(time: SystemTime) -> u64 {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reservations_count_until_settled_and_spending_until_midnight() {
        let allowance = Allowance::new(100);
        let hour = Duration::from_secs(3600);
        let evening = SystemTime::UNIX_EPOCH + 47 * hour;
        let first = allowance.reserve(80, evening).unwrap();
        assert_eq!(allowance.reserve(21, evening).err(), Some(hour));
        first.meter.charge(30);
        drop(first);
        assert!(allowance.reserve(70, evening).is_ok());
        assert!(allowance.reserve(71, evening).is_err());
        assert!(allowance.reserve(100, evening + hour).is_ok());
    }
}
