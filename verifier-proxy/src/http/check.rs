//! The route to Dafny: verdicts as lines of JSON, each sent as soon as it is known.

use std::sync::Arc;
use std::time::Instant;

use axum::Extension;
use axum::body::Body;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use futures_util::stream;
use laurel_api::{CheckLine, CheckRequest};
use laurel_core::verify::{DafnyVersion, Priority, Query, Report, VerifierError};
use tokio::sync::mpsc::{self, UnboundedSender};

use super::app::App;
use super::body::Payload;
use super::clients::Client;
use super::queue::Turn;
use super::refusal::Refusal;
use super::verdicts::Entry;
use crate::dafny::Checker;

/// The second stops nginx from holding the lines back.
const HEADERS: [(&str, &str); 2] =
    [("content-type", "application/x-ndjson"), ("x-accel-buffering", "no")];

pub(super) async fn check(
    State(app): State<Arc<App>>,
    Extension(client): Extension<Client>,
    Payload(CheckRequest { dafny, query }): Payload<CheckRequest>,
) -> Result<Response, Refusal> {
    app.check_rates.take(client).await?;
    if query.priority == Priority::Search {
        app.allow_search()?;
    }
    let checker = choose(&app.checkers, dafny)?.clone();
    checker.admit(&query).map_err(|error| Refusal::unacceptable(error.to_string()))?;
    // Unbounded, so that a client who reads slowly holds no worker. There is a line a member.
    let (lines, mut sent) = mpsc::unbounded_channel();
    let shared = app.verdicts.as_ref().map(|verdicts| verdicts.entry(&checker, &query));
    if let Some(report) = checker.cached(&query) {
        app.metrics.checked("cached", None);
        replay(report, &lines);
    } else if let Some(entry) = &shared
        && let Some(report) = entry.get().await
    {
        app.metrics.checked("from_valkey", None);
        replay(report, &lines);
    } else {
        let asked = Instant::now();
        let turn = app.queue.turn(client, query.priority).await?;
        app.metrics.waited(query.priority, asked.elapsed());
        tokio::spawn(run(app, turn, client, checker, query, shared, lines));
    }
    let body = stream::poll_fn(move |context| sent.poll_recv(context).map(|line| line.map(encode)));
    Ok((HEADERS, Body::from_stream(body)).into_response())
}

pub(super) fn choose(
    checkers: &[Checker],
    wanted: Option<DafnyVersion>,
) -> Result<&Checker, Refusal> {
    let found = checkers.iter().find(|checker| wanted.is_none_or(|v| v == checker.version()));
    found.ok_or_else(|| {
        let offered: Vec<String> = checkers.iter().map(|c| c.version().to_string()).collect();
        let wanted = wanted.map(|version| format!(" {version}")).unwrap_or_default();
        Refusal::unacceptable(format!(
            "This server has no Dafny{wanted}. It has {}.",
            offered.join(", ")
        ))
    })
}

fn replay(report: Report, lines: &UnboundedSender<CheckLine>) {
    let verdicts: Vec<_> = report.members.iter().cloned().map(CheckLine::Verdict).collect();
    for line in verdicts.into_iter().chain([CheckLine::Report(report)]) {
        let _ = lines.send(line);
    }
}

/// Runs the check until it ends or the client leaves, which drops the response's end of `lines`.
async fn run(
    app: Arc<App>,
    turn: Turn,
    client: Client,
    checker: Checker,
    query: Query,
    shared: Option<Entry>,
    lines: UnboundedSender<CheckLine>,
) {
    let started = Instant::now();
    let running = checker.run(&query, |verdict| {
        let _ = lines.send(CheckLine::Verdict(verdict.clone()));
    });
    let result = tokio::select! {
        result = running => Some(result),
        () = lines.closed() => None,
    };
    drop(turn);
    if let (Some(entry), Some(Ok(report))) = (shared, &result) {
        entry.put(report);
    }
    let outcome = result.as_ref().map_or("cancelled", outcome);
    app.metrics.checked(outcome, Some(started.elapsed()));
    tracing::info!(
        outcome,
        address = %client.address,
        client = client.token,
        dafny = %checker.version(),
        bytes = query.files.iter().map(|file| file.text.len()).sum::<usize>(),
        milliseconds = started.elapsed().as_millis() as u64,
        "checked"
    );
    if let Some(result) = result {
        let _ = lines.send(result.map_or_else(CheckLine::Failure, CheckLine::Report));
    }
}

fn outcome(result: &Result<Report, VerifierError>) -> &'static str {
    match result {
        Ok(_) => "reported",
        Err(VerifierError::Refused(_)) => "refused",
        Err(VerifierError::Busy(_)) => "busy",
        Err(VerifierError::Crashed(_)) => "crashed",
        Err(VerifierError::Unavailable(_)) => "unavailable",
    }
}

fn encode(line: CheckLine) -> serde_json::Result<String> {
    serde_json::to_string(&line).map(|json| json + "\n")
}
