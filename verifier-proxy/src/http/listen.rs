//! Accepting connections, and letting them finish at shutdown.

use std::time::Duration;

use axum::extract::ConnectInfo;
use axum::serve::Listener;
use axum::{Extension, Router};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tower_layer::Layer;

/// How long a connection may stay idle, or take over a request's headers. `axum::serve` has no such
/// limit, which is why this loop is here.
const HEADER_TIME: Duration = Duration::from_secs(30);
/// How long requests under way at shutdown have to finish.
const GRACE: Duration = Duration::from_secs(10);

pub(super) async fn listen(mut listener: TcpListener, routes: Router, stop: impl Future) {
    let mut stop = std::pin::pin!(stop);
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEADER_TIME);
    let graceful = GracefulShutdown::new();
    let mut connections = JoinSet::new();
    loop {
        let (stream, peer) = tokio::select! {
            accepted = Listener::accept(&mut listener) => accepted,
            Some(_) = connections.join_next() => continue,
            _ = &mut stop => break,
        };
        // A search is many small exchanges in a row, and Nagle's algorithm would delay each one.
        let _ = stream.set_nodelay(true);
        let service = TowerToHyperService::new(Extension(ConnectInfo(peer)).layer(routes.clone()));
        connections.spawn(graceful.watch(http.serve_connection(TokioIo::new(stream), service)));
    }
    drop(listener);
    if tokio::time::timeout(GRACE, graceful.shutdown()).await.is_err() {
        tracing::warn!("cancelling the requests that are still under way");
    }
    connections.shutdown().await;
}
