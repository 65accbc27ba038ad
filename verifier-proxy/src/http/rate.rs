//! Limits on how often something may be asked for.

use std::collections::HashMap;
use std::hash::Hash;
use std::net::IpAddr;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::clients::Client;
use super::lock;
use super::refusal::Refusal;

const MINUTE: Duration = Duration::from_secs(60);

/// One rate for each client, under one for each address.
pub(super) struct Rates {
    /// A plural noun for what is counted.
    what: &'static str,
    clients: Rate<u64>,
    addresses: Rate<IpAddr>,
}

impl Rates {
    pub(super) fn new(what: &'static str, per_client: u32, per_address: u32) -> Self {
        Self { what, clients: Rate::new(per_client), addresses: Rate::new(per_address) }
    }

    /// A client past its own rate is refused first, so it uses up none of its classmates' share.
    pub(super) fn take(&self, client: Client) -> Result<(), Refusal> {
        let now = Instant::now();
        let refuse = |whom: &str, limit: u32, pause| {
            let what = self.what;
            Refusal::too_many(format!(
                "Too many {what} from {whom}: the limit is {limit} a minute."
            ))
            .retry_after(pause)
        };
        if let Some(token) = client.token {
            let taken = self.clients.take(token, now);
            taken.map_err(|pause| refuse("you", self.clients.per_minute, pause))?;
        }
        let taken = self.addresses.take(client.address, now);
        taken.map_err(|pause| refuse("your network", self.addresses.per_minute, pause))
    }
}

/// A bucket for each key that holds a minute's worth and refills evenly.
struct Rate<K> {
    per_minute: u32,
    /// When each bucket will be full again.
    full_at: Mutex<HashMap<K, Instant>>,
}

impl<K: Hash + Eq> Rate<K> {
    fn new(per_minute: u32) -> Self {
        Self { per_minute, full_at: Mutex::default() }
    }

    /// Takes one from the bucket, or says how long until there is one.
    fn take(&self, key: K, now: Instant) -> Result<(), Duration> {
        let interval = MINUTE.checked_div(self.per_minute).ok_or(MINUTE)?;
        let mut buckets = lock(&self.full_at);
        if buckets.len() == buckets.capacity() {
            buckets.retain(|_, full_at| *full_at > now);
        }
        let full_at = buckets.entry(key).or_insert(now);
        let next = now.max(*full_at) + interval;
        if next > now + MINUTE {
            return Err(next - (now + MINUTE));
        }
        *full_at = next;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_minutes_worth_may_come_at_once_and_then_refills_evenly() {
        let (rate, now) = (Rate::new(3), Instant::now());
        let third = MINUTE / 3;
        assert_eq!([(); 4].map(|()| rate.take('a', now)), [Ok(()), Ok(()), Ok(()), Err(third)]);
        assert_eq!(rate.take('b', now), Ok(()));
        assert_eq!([(); 2].map(|()| rate.take('a', now + third)), [Ok(()), Err(third)]);
    }

    #[test]
    fn full_buckets_are_forgotten() {
        let (rate, now) = (Rate::new(1), Instant::now());
        for key in 0..10_000 {
            rate.take(key, now + MINUTE * key).unwrap();
        }
        assert!(lock(&rate.full_at).len() < 100);
    }
}
