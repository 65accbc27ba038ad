//! The model's daily budget of tokens.
//!
//! A prompt's worst case is booked before it is sent, and put right afterwards. So prompts under
//! way at once cannot overspend together, and a server that dies has booked too much, not too little.

use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use redis::Cmd;

use super::valkey::{Unreachable, Valkey, script};
use crate::model::Meter;
use crate::sync::lock;

const DAY: u64 = 24 * 60 * 60;

pub(super) struct Allowance {
    daily: u64,
    book: Book,
}

enum Book {
    Own(Mutex<Ledger>),
    Shared(Valkey),
}

#[derive(Default)]
struct Ledger {
    day: u64,
    spent: u64,
}

#[derive(Clone, Copy)]
struct Booking {
    /// Days since 1970, in UTC.
    day: u64,
    change: i64,
    /// The total that it must not pass, if it can be refused.
    limit: Option<u64>,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Denial {
    Spent {
        renewed_in: Duration,
    },
    /// What the other replicas have spent cannot be learnt.
    Unknown,
}

/// Tokens set aside for one prompt. Dropping it books what the meter shows and frees the rest.
pub(super) struct Reservation<'a> {
    book: &'a Book,
    booked: Booking,
    pub(super) meter: Meter,
}

impl Allowance {
    pub(super) fn new(daily: u64, valkey: Option<Valkey>) -> Self {
        Self { daily, book: valkey.map_or_else(|| Book::Own(Mutex::default()), Book::Shared) }
    }

    pub(super) async fn reserve(
        &self,
        tokens: u64,
        now: SystemTime,
    ) -> Result<Reservation<'_>, Denial> {
        let seconds = seconds(now);
        let booked =
            Booking { day: seconds / DAY, change: signed(tokens), limit: Some(self.daily) };
        match self.book.enter(booked).await {
            Ok(Some(_)) => Ok(Reservation { book: &self.book, booked, meter: Meter::default() }),
            Ok(None) => Err(Denial::Spent { renewed_in: Duration::from_secs(DAY - seconds % DAY) }),
            Err(Unreachable) => Err(Denial::Unknown),
        }
    }

    /// Prompts under way count as their worst case.
    pub(super) async fn spent_today(&self, now: SystemTime) -> Option<u64> {
        self.book.enter(Booking { day: seconds(now) / DAY, change: 0, limit: None }).await.ok()?
    }
}

impl Book {
    async fn enter(&self, booking: Booking) -> Result<Option<u64>, Unreachable> {
        match self {
            Self::Own(ledger) => Ok(lock(ledger).book(booking)),
            Self::Shared(valkey) => valkey.ask(&booking.command()).await,
        }
    }
}

impl Ledger {
    /// The day's new total, or `None` if that would be past the limit.
    fn book(&mut self, Booking { day, change, limit }: Booking) -> Option<u64> {
        if day > self.day {
            *self = Self { day, spent: 0 };
        }
        // What yesterday did not use is not today's to spend.
        let change = if day < self.day { change.max(0) } else { change };
        let spent = self.spent.saturating_add_signed(change);
        if limit.is_some_and(|limit| spent > limit) {
            return None;
        }
        self.spent = spent;
        Some(spent)
    }
}

impl Booking {
    fn command(self) -> Cmd {
        let mut command = script(include_str!("allowance.lua"), "laurel:model-tokens");
        command.arg(self.day).arg(self.change).arg(self.limit);
        command
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        let change = signed(self.meter.tokens()) - self.booked.change;
        let correction = Booking { change, limit: None, ..self.booked };
        match self.book {
            Book::Own(ledger) => drop(lock(ledger).book(correction)),
            Book::Shared(valkey) => valkey.tell(correction.command()),
        }
    }
}

/// A count comes from the model's server, which may say anything. This keeps sums exact in Lua.
fn signed(tokens: u64) -> i64 {
    u32::try_from(tokens).unwrap_or(u32::MAX).into()
}

fn seconds(time: SystemTime) -> u64 {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn reservations_count_until_settled_and_spending_until_midnight() {
        let allowance = Allowance::new(100, None);
        let hour = Duration::from_secs(3600);
        let evening = SystemTime::UNIX_EPOCH + 47 * hour;
        let first = allowance.reserve(80, evening).await.unwrap();
        let denial = allowance.reserve(21, evening).await.err();
        assert_eq!(denial, Some(Denial::Spent { renewed_in: hour }));
        first.meter.charge(30);
        drop(first);
        assert!(allowance.reserve(71, evening).await.is_err());
        let overnight = allowance.reserve(70, evening).await.unwrap();
        let _morning = allowance.reserve(100, evening + hour).await.unwrap();
        drop(overnight);
        assert_eq!(allowance.spent_today(evening + hour).await, Some(100));
    }
}
