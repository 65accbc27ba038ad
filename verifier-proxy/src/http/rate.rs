//! Limits on how often something may be asked for.

use std::collections::HashMap;
use std::fmt::Display;
use std::hash::Hash;
use std::net::IpAddr;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::clients::Client;
use super::refusal::Refusal;
use super::valkey::{Valkey, script};
use crate::sync::lock;

const MINUTE: Duration = Duration::from_secs(60);

/// One rate for each client, under one for each address.
pub(super) struct Rates {
    /// A plural noun for what is counted.
    what: &'static str,
    clients: Buckets<u64>,
    addresses: Buckets<IpAddr>,
    /// Holds the buckets of all replicas. While it is away, each replica uses its own.
    valkey: Option<Valkey>,
}

impl Rates {
    pub(super) fn new(
        what: &'static str,
        per_client: u32,
        per_address: u32,
        valkey: Option<Valkey>,
    ) -> Self {
        Self {
            what,
            clients: Buckets::new(per_client),
            addresses: Buckets::new(per_address),
            valkey,
        }
    }

    /// A client past its own rate is refused first, so it uses up none of its classmates' share.
    pub(super) async fn take(&self, client: Client) -> Result<(), Refusal> {
        if let Some(token) = client.token {
            self.take_from(&self.clients, token, "you").await?;
        }
        self.take_from(&self.addresses, client.address, "your network").await
    }

    async fn take_from<K: Hash + Eq + Display>(
        &self,
        buckets: &Buckets<K>,
        key: K,
        whom: &str,
    ) -> Result<(), Refusal> {
        let (what, limit) = (self.what, buckets.per_minute);
        let shared = self.take_shared(limit, &key).await;
        shared.unwrap_or_else(|| buckets.take(key, Instant::now())).map_err(|pause| {
            let message = format!("Too many {what} from {whom}: the limit is {limit} a minute.");
            Refusal::too_many(message).retry_after(pause)
        })
    }

    async fn take_shared(
        &self,
        per_minute: u32,
        key: &impl Display,
    ) -> Option<Result<(), Duration>> {
        let (valkey, interval) = (self.valkey.as_ref()?, MINUTE.checked_div(per_minute)?);
        let mut command =
            script(include_str!("rate.lua"), &format!("laurel:rate:{}:{key}", self.what));
        let wait: u64 = valkey.ask(command.arg(interval.as_micros() as u64)).await.ok()?;
        Some(if wait == 0 { Ok(()) } else { Err(Duration::from_micros(wait)) })
    }
}

/// A bucket for each key that holds a minute's worth and refills evenly.
struct Buckets<K> {
    per_minute: u32,
    /// When each bucket will be full again.
    full_at: Mutex<HashMap<K, Instant>>,
}

impl<K: Hash + Eq> Buckets<K> {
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
        let (rate, now) = (Buckets::new(3), Instant::now());
        let third = MINUTE / 3;
        assert_eq!([(); 4].map(|()| rate.take('a', now)), [Ok(()), Ok(()), Ok(()), Err(third)]);
        assert_eq!(rate.take('b', now), Ok(()));
        assert_eq!([(); 2].map(|()| rate.take('a', now + third)), [Ok(()), Err(third)]);
    }

    #[test]
    fn full_buckets_are_forgotten() {
        let (rate, now) = (Buckets::new(1), Instant::now());
        for key in 0..10_000 {
            rate.take(key, now + MINUTE * key).unwrap();
        }
        assert!(lock(&rate.full_at).len() < 100);
    }
}
