//! What `/metrics` tells Prometheus.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use laurel_core::verify::Priority;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use super::App;
use super::refusal::Refusal;
use crate::dafny::Stats;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Label = [(&'static str, &'static str); 1];

pub(super) struct Metrics {
    requests: Family<[(&'static str, String); 2], Counter>,
    checks: Family<Label, Counter>,
    check_time: Histogram,
    wait_time: Family<Label, Histogram>,
}

pub(super) async fn scrape(State(app): State<Arc<App>>) -> Result<impl IntoResponse, Refusal> {
    let mut registry = app.metrics.registry();
    let mut gauge = |name, help, value: u64| registry.register(name, help, ConstGauge::new(value));
    let (running, waiting) = app.queue.load();
    gauge("checks_running", "Checks that hold a worker", running as u64);
    gauge("checks_waiting", "Checks that wait for a worker", waiting as u64);
    if let Some(valkey) = &app.valkey {
        gauge("valkey_up", "Whether Valkey answers", valkey.is_up().await.into());
    }
    if let Some(relay) = &app.relay {
        if let Some(spent) = relay.allowance.spent_today(SystemTime::now()).await {
            gauge("model_tokens_today", "The model's tokens since midnight UTC", spent);
        }
        gauge("model_tokens_budget", "The model's tokens for one day", app.limits.daily_tokens);
    }
    for checker in &app.checkers {
        let label = ("dafny".into(), checker.version().to_string().into());
        register_stats(registry.sub_registry_with_label(label), checker.stats());
    }
    let mut text = String::new();
    encode(&mut text, &registry)
        .map_err(|error| Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))?;
    Ok(([(CONTENT_TYPE, OPEN_METRICS)], text))
}

fn register_stats(registry: &mut Registry, stats: Stats) {
    registry.register("workers", "Dafny language servers", ConstGauge::new(stats.workers));
    for (name, help, count) in [
        ("cache_hits", "Checks answered from the cache", stats.cache_hits),
        ("shared_runs", "Checks that joined an identical one", stats.shared_runs),
        ("warm_runs", "Checks given to a language server", stats.warm_runs),
        ("cold_runs", "Checks given to a new Dafny process", stats.cold_runs),
        ("abandoned_runs", "Runs stopped because nobody waited", stats.abandoned_runs),
        ("workers_started", "Language servers started", stats.workers_started),
        ("workers_recycled", "Language servers replaced on purpose", stats.workers_recycled),
        ("workers_lost", "Language servers that died or misbehaved", stats.workers_lost),
    ] {
        registry.register(name, help, ConstCounter::new(count));
    }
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

    fn registry(&self) -> Registry {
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
