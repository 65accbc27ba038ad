//! The connection to the Valkey or Redis that replicas share.
//!
//! It may go away at any time. Each caller decides what to do without it, and none is kept waiting
//! for longer than [`PATIENCE`].

use std::io;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use redis::aio::MultiplexedConnection;
use redis::{AsyncConnectionConfig, Client, Cmd, FromRedisValue, RedisError, RedisResult};

use super::error::StartError;
use crate::sync::lock;

const PATIENCE: Duration = Duration::from_secs(2);
/// After a failure, how long nobody tries again.
const REST: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub(super) struct Valkey {
    client: Client,
    link: Arc<Mutex<Link>>,
}

enum Link {
    Up(MultiplexedConnection),
    Down { retry_at: Instant },
}

#[derive(Debug)]
pub(super) struct Unreachable;

impl Valkey {
    /// A Valkey that does not answer is no error, so that a replica can restart during an outage.
    /// One that answers with a refusal is.
    pub(super) async fn connect(url: &str) -> Result<Self, StartError> {
        let refused = |error: RedisError| StartError::Valkey(error.to_string());
        let link = Link::Down { retry_at: Instant::now() };
        let valkey =
            Self { client: Client::open(url).map_err(refused)?, link: Arc::new(link.into()) };
        match patiently(valkey.dial()).await {
            Ok(_) => {}
            Err(error) if error.is_io_error() || error.code() == Some("LOADING") => {
                valkey.give_up(&error)
            }
            Err(error) => return Err(refused(error)),
        }
        Ok(valkey)
    }

    pub(super) async fn ask<T: FromRedisValue>(&self, command: &Cmd) -> Result<T, Unreachable> {
        let known = self.connection()?;
        let answer = async {
            let mut connection = match known {
                Some(connection) => connection,
                None => self.dial().await?,
            };
            command.query_async(&mut connection).await
        };
        patiently(answer).await.map_err(|error| {
            self.give_up(&error);
            Unreachable
        })
    }

    /// Sends a command whose answer nobody waits for.
    pub(super) fn tell(&self, command: Cmd) {
        let valkey = self.clone();
        tokio::spawn(async move { valkey.ask::<()>(&command).await });
    }

    pub(super) async fn is_up(&self) -> bool {
        self.ask::<()>(&redis::cmd("PING")).await.is_ok()
    }

    /// `None` tells one caller to dial. The others do without until it has got through.
    fn connection(&self) -> Result<Option<MultiplexedConnection>, Unreachable> {
        match &mut *lock(&self.link) {
            Link::Up(connection) => Ok(Some(connection.clone())),
            Link::Down { retry_at } if Instant::now() < *retry_at => Err(Unreachable),
            Link::Down { retry_at } => {
                *retry_at = Instant::now() + REST;
                Ok(None)
            }
        }
    }

    async fn dial(&self) -> RedisResult<MultiplexedConnection> {
        // One limit covers dialling and asking together, in place of the library's for each step.
        let config =
            AsyncConnectionConfig::new().set_connection_timeout(None).set_response_timeout(None);
        let mut connection =
            self.client.get_multiplexed_async_connection_with_config(&config).await?;
        redis::cmd("PING").exec_async(&mut connection).await?;
        tracing::info!("connected to Valkey");
        *lock(&self.link) = Link::Up(connection.clone());
        Ok(connection)
    }

    fn give_up(&self, error: &RedisError) {
        tracing::warn!(%error, "going on without Valkey: rates count here alone, and the model is off");
        *lock(&self.link) = Link::Down { retry_at: Instant::now() + REST };
    }
}

async fn patiently<T>(talk: impl Future<Output = RedisResult<T>>) -> RedisResult<T> {
    tokio::time::timeout(PATIENCE, talk).await.map_err(io::Error::from)?
}

/// Runs a Lua script on one key, as one step.
pub(super) fn script(text: &str, key: &str) -> Cmd {
    let mut command = redis::cmd("EVAL");
    command.arg(text).arg(1).arg(key);
    command
}
