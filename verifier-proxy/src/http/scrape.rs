//! The route `/metrics`: the server's counts, and the state of its parts at this moment.

use std::sync::Arc;
use std::time::SystemTime;

use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;

use super::app::App;
use super::refusal::Refusal;
use crate::dafny::Stats;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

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
