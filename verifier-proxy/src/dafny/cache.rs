//! Reports that are remembered. The version and flags are the checker's, so the query is the key.

use std::sync::Arc;

use super::output::{is_no_answer, is_out_of_resource};
use laurel_core::verify::{Query, Report};
use lru::LruCache;

pub(super) struct Cache {
    /// Each report with the size of its entry.
    entries: LruCache<Arc<Query>, (Report, usize)>,
    bytes: usize,
    capacity: usize,
}

impl Cache {
    pub(super) fn new(capacity: usize) -> Self {
        Self { entries: LruCache::unbounded(), bytes: 0, capacity }
    }

    pub(super) fn get(&mut self, query: &Query) -> Option<Report> {
        self.entries.get(query).map(|(report, _)| report.clone())
    }

    pub(super) fn insert(&mut self, query: Arc<Query>, report: &Report) {
        if self.capacity == 0 || !is_repeatable(report) {
            return;
        }
        let size = serde_json::to_vec(&(&*query, report)).map_or(self.capacity, |json| json.len());
        self.bytes += size;
        let replaced = self.entries.put(query, (report.clone(), size));
        self.bytes -= replaced.map_or(0, |(_, size)| size);
        while self.bytes > self.capacity
            && let Some((_, (_, size))) = self.entries.pop_lru()
        {
            self.bytes -= size;
        }
    }
}

/// Running out of time or memory may not happen again; running out of resource units will.
pub(crate) fn is_repeatable(report: &Report) -> bool {
    let errors = report.members.iter().flat_map(|member| &member.errors);
    let mut all = errors.chain(&report.diagnostics);
    all.all(|diagnostic| !is_no_answer(diagnostic) || is_out_of_resource(diagnostic))
}
