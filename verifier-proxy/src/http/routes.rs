//! The table of routes, and what is done around every request.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Instant;

use axum::extract::{ConnectInfo, MatchedPath, Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use laurel_api::{CourseInfo, Info, Queued, Token};

use super::access::{RUNNER, RUNNER_POLICY};
use super::app::App;
use super::clients::Client;
use super::refusal::Refusal;
use super::{check, convert, page, sample, scrape};
use crate::dafny::Checker;

pub(super) fn routes(app: Arc<App>) -> Router {
    let path = |route: &str| format!("/{route}");
    Router::new()
        .route(&path(laurel_api::INFO), get(info))
        .route(&path(laurel_api::TOKEN), post(token))
        .route(&path(laurel_api::CHECK), post(check::check))
        .route(&path(laurel_api::QUEUE), get(queue))
        .route(&path(laurel_api::CONVERT), post(convert::convert))
        .route(&path(laurel_api::SAMPLE), post(sample::sample))
        .route(&path(laurel_api::COURSE), get(course))
        .route("/healthz", get("ok\n"))
        .route("/metrics", get(scrape::scrape))
        .fallback(page::serve)
        .method_not_allowed_fallback(async || {
            Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "This address takes another HTTP method.")
        })
        .layer(app.access.cors())
        .layer(from_fn_with_state(Arc::clone(&app), around))
        .with_state(app)
}

async fn info(State(app): State<Arc<App>>, headers: HeaderMap) -> Json<Info> {
    Json(Info {
        dafny: app.checkers.iter().map(Checker::version).collect(),
        model: app.relay.as_ref().map(|relay| relay.info(app.access.is_local(&headers))),
        sandboxed: app.checkers.iter().all(Checker::sandboxed),
        course: app.course.as_ref().map(|course| CourseInfo { assessed: course.assessed }),
    })
}

async fn course(State(app): State<Arc<App>>) -> Result<Response, Refusal> {
    let none = || Refusal::new(StatusCode::NOT_FOUND, "This server has no course.");
    let json = app.course.as_ref().ok_or_else(none)?.json.clone();
    Ok(([(header::CONTENT_TYPE, "application/json")], json).into_response())
}

async fn queue(State(app): State<Arc<App>>, Extension(client): Extension<Client>) -> Json<Queued> {
    Json(Queued { place: app.queue.place(client) })
}

async fn token(
    State(app): State<Arc<App>>,
    Extension(client): Extension<Client>,
) -> Result<Json<Token>, Refusal> {
    app.token_rates.take(Client { token: None, ..client }).await?;
    Ok(Json(Token { token: app.clients.issue() }))
}

async fn around(
    State(app): State<Arc<App>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    mut request: Request,
    next: Next,
) -> Response {
    let started = Instant::now();
    let client = app.clients.identify(peer, request.headers());
    request.extensions_mut().insert(client);
    let matched = request.extensions().get::<MatchedPath>().cloned();
    let policy = if request.uri().path() == RUNNER { RUNNER_POLICY } else { app.policy.clone() };
    let mut response = match app.access.check(request.headers()) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    protect(response.headers_mut(), policy);

    // The path is the client's own text, so only the route that it matched is recorded.
    let route = matched.as_ref().map_or("page", MatchedPath::as_str);
    let (status, address) = (response.status().as_u16(), client.address);
    app.metrics.answered(route, status);
    let milliseconds = started.elapsed().as_millis() as u64;
    if status == 200 || status == 304 {
        tracing::debug!(route, status, %address, client = client.token, milliseconds, "answered");
    } else {
        tracing::info!(route, status, %address, client = client.token, milliseconds, "refused");
    }
    response
}

fn protect(headers: &mut HeaderMap, policy: HeaderValue) {
    headers.insert(header::CONTENT_SECURITY_POLICY, policy);
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
}
