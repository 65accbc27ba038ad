//! Counts of what a checker has done, for `/metrics`.

/// All but `workers` only ever go up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Queries answered from the cache.
    pub cache_hits: u64,
    /// Queries that joined an identical one which was already running.
    pub shared_runs: u64,
    /// Queries given to a language server.
    pub warm_runs: u64,
    /// Queries given to a Dafny process of their own, including those that a server failed.
    pub cold_runs: u64,
    /// Runs stopped because nobody was waiting any more.
    pub abandoned_runs: u64,
    pub workers_started: u64,
    /// Language servers given up for their age or size, or because a run had to be stopped.
    pub workers_recycled: u64,
    /// Language servers that died or misbehaved.
    pub workers_lost: u64,
    /// Language servers that exist now.
    pub workers: u64,
}
