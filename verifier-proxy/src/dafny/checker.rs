//! The way in: admission, the cache, and one run for all who ask the same thing.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::Instant;

use laurel_api::Conversion;
use laurel_core::verify::{
    DafnyVersion, MemberVerdict, Priority, Query, Report, Verifier, VerifierError,
};

use super::admission;
use super::audience::{Audience, Seat};
use super::cache::Cache;
use super::config::{Config, Trust};
use super::job::unavailable;
use super::pool::Pool;
use super::sandbox::sandbox_available;
use super::stats::Stats;
use crate::install::Installation;
use crate::sync::lock;

/// Runs Dafny. Clones share their workers and cache, and the last one ends every process.
#[derive(Clone)]
pub struct Checker {
    pool: Arc<Pool>,
    known: Arc<Mutex<Known>>,
}

struct Known {
    cache: Cache,
    running: HashMap<Arc<Query>, Weak<Seat>>,
}

impl Checker {
    /// Starts no Dafny yet.
    pub fn new(installation: Installation, mut config: Config) -> Result<Self, VerifierError> {
        if matches!(config.trust, Trust::Untrusted { sandbox: true }) {
            sandbox_available().map_err(unavailable)?;
        }
        config.workers = config.workers.max(1);
        let known = Known { cache: Cache::new(config.cache_bytes), running: HashMap::new() };
        Ok(Self { pool: Arc::new(Pool::new(installation, config)?), known: Arc::new(known.into()) })
    }

    /// Starts all the workers now, and from now on replaces each as soon as it goes. Without this,
    /// a worker starts when a query needs one.
    pub async fn warm_up(&self) -> Result<(), VerifierError> {
        let pool = Arc::clone(&self.pool);
        // A task of its own, so that a caller who stops waiting leaves no worker half started.
        tokio::spawn(async move { pool.fill().await }).await.map_err(unavailable)?
    }

    /// [`Verifier::check`] as a future that can be sent between threads. Dropping it stops the run,
    /// unless someone else is waiting for the same one.
    pub async fn run(
        &self,
        query: &Query,
        on_verdict: impl FnMut(&MemberVerdict),
    ) -> Result<Report, VerifierError> {
        if let Some(report) = self.cached(query) {
            report.members.iter().for_each(on_verdict);
            return Ok(report);
        }
        self.admit(query)?;
        self.join(key(query)).follow(on_verdict).await
    }

    /// Whether `run` would take this query, without running it.
    pub fn admit(&self, query: &Query) -> Result<(), VerifierError> {
        admission::admit(&self.pool.config, query)?;
        self.pool.settings.for_query(&self.pool.config.limits, query).map(drop)
    }

    /// Whether `convert` would take this, without running it.
    pub(crate) fn admit_conversion(
        &self,
        query: &Query,
        into: Conversion,
    ) -> Result<(), VerifierError> {
        if let Some(objection) = into.objection(self.version()) {
            return Err(VerifierError::Refused(objection));
        }
        self.admit(query)?;
        match into {
            Conversion::Main | Conversion::Tests => admission::refuse_externs(&query.files),
            Conversion::Formatted => Ok(()),
        }
    }

    /// Translates or formats the query's files, and verifies nothing. Dropping it stops Dafny.
    pub async fn convert(&self, query: &Query, into: Conversion) -> Result<String, VerifierError> {
        self.admit_conversion(query, into)?;
        self.pool.convert(query, into).await
    }

    pub fn cached(&self, query: &Query) -> Option<Report> {
        let key = key(query);
        let report = lock(&self.known).cache.get(&key)?;
        lock(&self.pool.stats).cache_hits += 1;
        Some(report)
    }

    /// All that decides the report on an untrusted `query`, for a cache that several servers share.
    pub(crate) fn fingerprint(&self, query: &Query) -> Vec<u8> {
        let limits = &self.pool.config.limits;
        let ours =
            (env!("CARGO_PKG_VERSION"), self.version(), limits.resources, limits.batch_seconds);
        serde_json::to_vec(&(ours, key(query))).expect("a query is plain data")
    }

    pub fn version(&self) -> DafnyVersion {
        self.pool.settings.version
    }

    /// The resource units for a batch of assertions, if the user's project or flags limit them.
    pub fn resource_limit(&self) -> Option<u64> {
        self.pool.settings.resources()
    }

    pub fn config(&self) -> &Config {
        &self.pool.config
    }

    pub fn sandboxed(&self) -> bool {
        matches!(self.pool.config.trust, Trust::Untrusted { sandbox: true })
    }

    pub fn stats(&self) -> Stats {
        *lock(&self.pool.stats)
    }

    /// Joins the run of `query`, and starts it if there is none.
    fn join(&self, query: Query) -> Arc<Seat> {
        let mut known = lock(&self.known);
        if let Some(seat) = known.running.get(&query).and_then(Weak::upgrade) {
            lock(&self.pool.stats).shared_runs += 1;
            return seat;
        }
        let (audience, seat) = Audience::new();
        let (query, seat) = (Arc::new(query), Arc::new(seat));
        known.running.insert(Arc::clone(&query), Arc::downgrade(&seat));
        tokio::spawn(self.clone().conduct(query, audience, Arc::downgrade(&seat)));
        seat
    }

    async fn conduct(self, query: Arc<Query>, audience: Audience, seat: Weak<Seat>) {
        let start = Instant::now();
        let outcome = self.pool.check(&query, &audience).await.transpose();
        log(&query, outcome.as_ref(), start);
        let mut known = lock(&self.known);
        known.running.retain(|_, other| !other.ptr_eq(&seat));
        let Some(outcome) = outcome else {
            lock(&self.pool.stats).abandoned_runs += 1;
            return;
        };
        if let Ok(report) = &outcome {
            known.cache.insert(query, report);
        }
        // Whoever hears the outcome and then drops the checker must be dropping the last one.
        drop(known);
        drop(self);
        audience.conclude(outcome);
    }
}

impl Verifier for Checker {
    async fn check(
        &self,
        query: &Query,
        on_verdict: &mut dyn FnMut(&MemberVerdict),
    ) -> Result<Report, VerifierError> {
        self.run(query, on_verdict).await
    }
}

/// For finding out where a repair's time goes. It holds no name or text of the user's.
fn log(query: &Query, outcome: Option<&Result<Report, VerifierError>>, start: Instant) {
    let Some(Ok(report)) = outcome else { return };
    let verdicts: Vec<_> = report.members.iter().map(|member| member.verdict).collect();
    tracing::debug!(
        milliseconds = start.elapsed().as_millis(),
        bytes = query.files.iter().map(|file| file.text.len()).sum::<usize>(),
        resource_limit = query.budget.resources,
        ?verdicts,
        "Dafny answered"
    );
}

/// The priority has no bearing on the answer.
fn key(query: &Query) -> Query {
    Query { priority: Priority::default(), ..query.clone() }
}
