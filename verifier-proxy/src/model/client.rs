//! Gathering several replies to one prompt.

use futures_util::{StreamExt, stream};
use laurel_core::model::{Model, ModelError, Prompt};

use super::choice::{Choice, Provider};
use super::config::Config;
use super::exchange::{Connection, Fault};
use super::meter::{Meter, prompt_tokens};

/// How many requests for one prompt are under way at once.
const PARALLEL_REQUESTS: usize = 4;

#[derive(Clone)]
pub struct Client {
    connection: Connection,
}

impl Client {
    /// Checks the configuration. Nothing is sent until the first sample.
    pub fn new(config: Config) -> Result<Self, ModelError> {
        Ok(Self { connection: Connection::new(config)? })
    }

    fn config(&self) -> &Config {
        &self.connection.config
    }

    pub fn choice(&self) -> &Choice {
        &self.config().choice
    }

    /// The host that prompts go to, or `None` if they stay on this machine.
    pub(crate) fn hosted_at(&self) -> Option<&str> {
        let server = &self.config().server;
        if server.is_on_this_machine() { None } else { server.endpoint.host_str() }
    }

    /// About the most tokens that `count` samples can cost: a request for each, at full length.
    pub(crate) fn worst_case(&self, prompt: &Prompt, count: usize) -> u64 {
        prompt_tokens(prompt) * count as u64 + self.config().most_reply_tokens(count)
    }

    /// Like [`Model::sample`], keeping `meter` up to date.
    pub async fn sample_metered(
        &self,
        prompt: &Prompt,
        count: usize,
        meter: &Meter,
    ) -> Result<Vec<String>, ModelError> {
        let mut replies = Vec::new();
        let gathering = self.gather(prompt, count, meter, &mut replies);
        let what = match tokio::time::timeout(self.config().timeout, gathering).await {
            _ if count == 0 || !replies.is_empty() => {
                replies.truncate(count);
                return Ok(replies);
            }
            Ok(Ok(())) => format!(
                "gave only empty replies; if it reasons first, it may need more than {} tokens",
                self.config().reply_tokens
            ),
            Ok(Err(fault)) => fault.what,
            Err(_) => format!("gave no reply within {:?}", self.config().timeout),
        };
        Err(self.connection.error(&what))
    }

    /// Asks for all the replies at once where the API allows it, then for the rest one by one.
    async fn gather(
        &self,
        prompt: &Prompt,
        count: usize,
        meter: &Meter,
        replies: &mut Vec<String>,
    ) -> Result<(), Fault> {
        if self.config().choice.provider == Provider::OpenAi && count > 1 {
            match self.connection.exchange(prompt, count, meter).await {
                Ok(batch) if batch.is_empty() => return Ok(()),
                Ok(batch) => replies.extend(batch),
                // These are how servers that give only one choice refuse to give more.
                Err(fault)
                    if fault.status.is_some_and(|s| matches!(s.as_u16(), 400 | 422 | 500)) => {}
                Err(fault) => return Err(fault),
            }
        }
        let mut singles = stream::iter(replies.len()..count)
            .map(|_| self.connection.exchange(prompt, 1, meter))
            .buffer_unordered(PARALLEL_REQUESTS);
        let mut faults = Vec::new();
        while let Some(result) = singles.next().await {
            match result {
                Ok(reply) => replies.extend(reply),
                Err(fault) => faults.push(fault),
            }
            if faults.len() == PARALLEL_REQUESTS {
                break;
            }
        }
        faults.pop().map_or(Ok(()), Err)
    }
}

impl Model for Client {
    async fn sample(&self, prompt: &Prompt, count: usize) -> Result<Vec<String>, ModelError> {
        self.sample_metered(prompt, count, &Meter::default()).await
    }
}
