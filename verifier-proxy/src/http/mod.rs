//! The routes of [`laurel_api`] and the page, for anyone who has the link.
//!
//! A request passes the checks on its site (`access`), is given a client (`clients`), counts against
//! that client's rate (`rate`), and if it needs Dafny waits its turn (`queue`). Nothing that a
//! client sends is ever logged.
//!
//! Replicas keep rates, the model's budget (`allowance`) and reports (`verdicts`) in `valkey`.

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
mod secret;
mod valkey;
mod verdicts;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::body::Bytes;
use axum::http::HeaderValue;
use tokio::net::TcpListener;

pub use access::{Access, Origin};
pub use limits::Limits;
pub use page::Page;

use self::secret::Secret;
use self::valkey::Valkey;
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
    /// `None` for a server that stands alone.
    pub replicas: Option<Replicas>,
}

/// What lets several servers act as one. Each must be given the same.
pub struct Replicas {
    /// The address of a Valkey or Redis, such as `redis://:password@host:6379`.
    pub valkey: String,
    /// Signs tokens and reports, and decides the class code if none is chosen.
    pub secret: String,
}

/// Exercises to offer. Whatever is in here, any student can read.
pub struct Course {
    pub json: Bytes,
    /// Whether to withhold the search: its code, and its checks.
    pub assessed: bool,
}

pub struct Server(Arc<App>);

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    #[error("{0:?} cannot be a frame ancestor; write a site, such as https://example.org")]
    FrameAncestor(String),
    #[error("the system gave no random numbers")]
    Random(#[from] ring::error::Unspecified),
    #[error("cannot use that Valkey: {0}")]
    Valkey(String),
}

impl Server {
    pub async fn new(config: Config) -> Result<Self, StartError> {
        let Config { checkers, model, class_code, page, course, access, limits, replicas } = config;
        let (secret, valkey) = match replicas {
            Some(it) => (Secret::shared(&it.secret), Some(Valkey::connect(&it.valkey).await?)),
            None => (Secret::random()?, None),
        };
        let workers = checkers.first().map_or(0, |default| default.config().workers);
        let relay = |model| sample::Relay::new(model, class_code, &limits, &secret, valkey.clone());
        let rates = |what, client, address| rate::Rates::new(what, client, address, valkey.clone());
        Ok(Self(Arc::new(App {
            checkers,
            relay: model.map(relay),
            assets: page::Assets::new(page),
            course,
            policy: access.policy()?,
            clients: clients::Clients::new(&secret, access.behind_proxy),
            token_rates: rates("new visitors", 0, limits.tokens_per_address),
            check_rates: rates("checks", limits.checks_per_client, limits.checks_per_address),
            verdicts: valkey.clone().map(|valkey| verdicts::Verdicts::new(valkey, &secret)),
            valkey,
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
    verdicts: Option<verdicts::Verdicts>,
    valkey: Option<Valkey>,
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
