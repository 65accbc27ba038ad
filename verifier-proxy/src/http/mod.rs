//! The routes of [`laurel_api`] and the page, for anyone who has the link.
//!
//! A request passes the checks on its site (`access`), is given a client (`clients`), counts against
//! that client's rate (`rate`), and if it needs Dafny waits its turn (`queue`). Nothing that a
//! client sends is ever logged.

mod access;
mod allowance;
mod body;
mod check;
mod clients;
mod limits;
mod listen;
mod metrics;
mod page;
mod queue;
mod rate;
mod refusal;
mod routes;
mod sample;
mod schedule;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::body::Bytes;
use axum::http::HeaderValue;
use tokio::net::TcpListener;

pub use access::{Access, Origin};
pub use limits::Limits;
pub use page::Page;

use crate::dafny::Checker;
use crate::model;

pub struct Config {
    /// One for each Dafny on offer, the default first. They share one queue, which runs as many
    /// checks at once as the default has workers.
    pub checkers: Vec<Checker>,
    pub model: Option<model::Client>,
    /// If `None`, one is made up, and asked only of users on other machines.
    pub class_code: Option<String>,
    pub page: Page,
    pub course: Option<Course>,
    pub access: Access,
    pub limits: Limits,
}

/// Exercises to offer. Whatever is in here, any student can read.
pub struct Course {
    pub json: Bytes,
    /// Whether to withhold the search: its code, and its checks.
    pub assessed: bool,
}

pub struct Server(Arc<App>);

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("{0:?} cannot be a frame ancestor; write a site, such as https://example.org")]
    FrameAncestor(String),
    #[error("the system gave no random numbers")]
    Random(#[from] ring::error::Unspecified),
}

impl Server {
    pub fn new(config: Config) -> Result<Self, StartError> {
        let Config { checkers, model, class_code, page, course, access, limits } = config;
        let workers = checkers.first().map_or(0, |default| default.config().workers);
        let relay = model.map(|model| sample::Relay::new(model, class_code, &limits));
        Ok(Self(Arc::new(App {
            checkers,
            relay: relay.transpose()?,
            assets: page::Assets::new(page),
            course,
            policy: access.policy()?,
            clients: clients::Clients::new(access.behind_proxy)?,
            token_rates: rate::Rates::new("new visitors", 0, limits.tokens_per_address),
            check_rates: rate::Rates::new(
                "checks",
                limits.checks_per_client,
                limits.checks_per_address,
            ),
            queue: queue::Queue::new(workers, limits),
            metrics: metrics::Metrics::new(),
            access,
            limits,
        })))
    }

    /// The code that opens the model to users on other machines, if there is a model.
    pub fn class_code(&self) -> Option<&str> {
        self.0.relay.as_ref().map(|relay| relay.class_code.as_str())
    }

    /// Serves until `stop` completes, then gives the checks that are running a while to finish.
    pub async fn run(self, listener: TcpListener, stop: impl Future) {
        let stopping = async {
            stop.await;
            tracing::info!("shutting down");
            self.0.queue.close();
        };
        listen::listen(listener, routes::routes(Arc::clone(&self.0)), stopping).await;
    }
}

/// What every request shares.
struct App {
    checkers: Vec<Checker>,
    relay: Option<sample::Relay>,
    assets: page::Assets,
    course: Option<Course>,
    access: Access,
    policy: HeaderValue,
    limits: Limits,
    clients: clients::Clients,
    token_rates: rate::Rates,
    check_rates: rate::Rates,
    queue: queue::Queue,
    metrics: metrics::Metrics,
}

impl App {
    fn allow_search(&self) -> Result<(), refusal::Refusal> {
        match &self.course {
            Some(Course { assessed: true, .. }) => Err(refusal::Refusal::forbidden(
                "This server is for assessed work, and searches for no hints.",
            )),
            _ => Ok(()),
        }
    }
}

/// One request's panic must not take the queue away from everyone else.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
