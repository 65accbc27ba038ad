//! Setting a server up, and running it.

use std::sync::Arc;

use tokio::net::TcpListener;

use super::access::Access;
use super::app::{App, Course};
use super::assets::{Assets, Page};
use super::clients::Clients;
use super::error::StartError;
use super::limits::Limits;
use super::metrics::Metrics;
use super::queue::Queue;
use super::rate::Rates;
use super::relay::Relay;
use super::secret::Secret;
use super::valkey::Valkey;
use super::verdicts::Verdicts;
use super::{listen, routes};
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

pub struct Server(Arc<App>);

impl Server {
    pub async fn new(config: Config) -> Result<Self, StartError> {
        let Config { checkers, model, class_code, page, course, access, limits, replicas } = config;
        let (secret, valkey) = match replicas {
            Some(Replicas { valkey, secret }) => {
                (Secret::shared(&secret), Some(Valkey::connect(&valkey).await?))
            }
            None => (Secret::random()?, None),
        };
        let workers = checkers.first().map_or(0, |default| default.config().workers);
        let relay = |model| Relay::new(model, class_code, &limits, &secret, valkey.clone());
        let rates = |what, client, address| Rates::new(what, client, address, valkey.clone());
        Ok(Self(Arc::new(App {
            checkers,
            relay: model.map(relay),
            assets: Assets::new(page),
            course,
            policy: access.policy()?,
            clients: Clients::new(&secret, access.behind_proxy),
            token_rates: rates("new visitors", 0, limits.tokens_per_address),
            check_rates: rates("checks", limits.checks_per_client, limits.checks_per_address),
            verdicts: valkey.clone().map(|valkey| Verdicts::new(valkey, &secret)),
            valkey,
            queue: Queue::new(workers, limits),
            metrics: Metrics::new(),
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
