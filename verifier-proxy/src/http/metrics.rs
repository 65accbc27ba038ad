//! The counts and times that the server keeps for Prometheus.

use std::time::Duration;

use laurel_core::verify::Priority;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

type Label = [(&'static str, &'static str); 1];

pub(super) struct Metrics {
    requests: Family<[(&'static str, String); 2], Counter>,
    checks: Family<Label, Counter>,
    check_time: Histogram,
    wait_time: Family<Label, Histogram>,
}

impl Metrics {
    pub(super) fn new() -> Self {
        Self {
            requests: Family::default(),
            checks: Family::default(),
            check_time: seconds(),
            wait_time: Family::new_with_constructor(seconds),
        }
    }

    pub(super) fn answered(&self, route: &str, status: u16) {
        let labels = [("route", route.to_owned()), ("status", status.to_string())];
        self.requests.get_or_create(&labels).inc();
    }

    pub(super) fn waited(&self, priority: Priority, time: Duration) {
        let priority = match priority {
            Priority::Interactive => "interactive",
            Priority::Search => "search",
        };
        self.wait_time.get_or_create(&[("priority", priority)]).observe(time.as_secs_f64());
    }

    /// `time` is how long the check held a worker, if it needed one.
    pub(super) fn checked(&self, outcome: &'static str, time: Option<Duration>) {
        self.checks.get_or_create(&[("outcome", outcome)]).inc();
        if let Some(time) = time {
            self.check_time.observe(time.as_secs_f64());
        }
    }

    pub(super) fn registry(&self) -> Registry {
        let mut registry = Registry::with_prefix("laurel");
        registry.register("requests", "HTTP requests answered", self.requests.clone());
        registry.register("checks", "Checks that have ended", self.checks.clone());
        registry.register("check_seconds", "Time on a worker", self.check_time.clone());
        registry.register("wait_seconds", "Time in the queue", self.wait_time.clone());
        registry
    }
}

/// From 25 milliseconds to 100 seconds.
fn seconds() -> Histogram {
    Histogram::new(exponential_buckets(0.025, 2.0, 13))
}
