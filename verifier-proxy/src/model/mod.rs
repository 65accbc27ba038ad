//! Clients for language models: servers with OpenAI's API (OpenAI, Ollama, llama.cpp), and
//! Anthropic.
//!
//! The key goes into one request header and nowhere else. The types that hold it have no `Debug`,
//! redirects are not followed, and it is taken out of whatever a server sends back.

mod choice;
mod exchange;
mod server;
mod wire;

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures_util::{StreamExt, stream};
use laurel_core::model::{Model, ModelError, Prompt};

pub use choice::{Choice, Provider};
use exchange::Fault;
pub use server::Server;

/// How many requests for one prompt are under way at once.
const PARALLEL_REQUESTS: usize = 4;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Config {
    pub choice: Choice,
    pub server: Server,
    /// The most tokens in one reply.
    pub reply_tokens: u32,
    /// `None` leaves the server's own, which is all that some models accept.
    pub temperature: Option<f64>,
    /// The time for all the replies to one prompt, retries included.
    pub timeout: Duration,
}

#[derive(Clone)]
pub struct Client {
    config: Config,
    http: reqwest::Client,
}

impl Client {
    /// Checks the configuration. Nothing is sent until the first sample.
    pub fn new(config: Config) -> Result<Self, ModelError> {
        let Server { endpoint, key_variable: variable, .. } = &config.server;
        let headers = wire::headers(&config)
            .map_err(|_| ModelError(format!("{variable} holds a character that no key has")))?;
        let mut http = reqwest::Client::builder()
            .default_headers(headers)
            .user_agent(concat!("laurel/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .tls_built_in_root_certs(endpoint.scheme() == "https")
            .connect_timeout(CONNECT_TIMEOUT);
        if config.server.is_on_this_machine() {
            http = http.no_proxy();
        }
        let http = http
            .build()
            .map_err(|error| ModelError(format!("cannot set up an HTTP client: {error}")))?;
        Ok(Self { config, http })
    }

    pub fn choice(&self) -> &Choice {
        &self.config.choice
    }

    /// The host that prompts go to, or `None` if they stay on this machine.
    pub(crate) fn hosted_at(&self) -> Option<&str> {
        let server = &self.config.server;
        if server.is_on_this_machine() { None } else { server.endpoint.host_str() }
    }

    /// About the most tokens that `count` samples can cost: a request for each, at full length.
    pub(crate) fn worst_case(&self, prompt: &Prompt, count: usize) -> u64 {
        prompt_tokens(prompt) * count as u64 + self.reply_tokens(count)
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
        let what = match tokio::time::timeout(self.config.timeout, gathering).await {
            _ if count == 0 || !replies.is_empty() => {
                replies.truncate(count);
                return Ok(replies);
            }
            Ok(Ok(())) => format!(
                "gave only empty replies; if it reasons first, it may need more than {} tokens",
                self.config.reply_tokens
            ),
            Ok(Err(fault)) => fault.what,
            Err(_) => format!("gave no reply within {:?}", self.config.timeout),
        };
        Err(self.error(&what))
    }

    fn error(&self, what: &str) -> ModelError {
        let server = self.config.server.endpoint.authority();
        ModelError(format!("The model {} at {server} {what}", self.config.choice))
    }

    /// Asks for all the replies at once where the API allows it, then for the rest one by one.
    async fn gather(
        &self,
        prompt: &Prompt,
        count: usize,
        meter: &Meter,
        replies: &mut Vec<String>,
    ) -> Result<(), Fault> {
        if self.config.choice.provider == Provider::OpenAi && count > 1 {
            match self.exchange(prompt, count, meter).await {
                Ok(batch) if batch.is_empty() => return Ok(()),
                Ok(batch) => replies.extend(batch),
                // These are how servers that give only one choice refuse to give more.
                Err(fault)
                    if fault.status.is_some_and(|s| matches!(s.as_u16(), 400 | 422 | 500)) => {}
                Err(fault) => return Err(fault),
            }
        }
        let mut singles = stream::iter(replies.len()..count)
            .map(|_| self.exchange(prompt, 1, meter))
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

    fn reply_tokens(&self, count: usize) -> u64 {
        u64::from(self.config.reply_tokens) * count as u64
    }
}

impl Model for Client {
    async fn sample(&self, prompt: &Prompt, count: usize) -> Result<Vec<String>, ModelError> {
        self.sample_metered(prompt, count, &Meter::default()).await
    }
}

/// The size of a prompt. Each message counts a little beyond its text, as it does on the bill.
pub(crate) fn prompt_bytes(prompt: &Prompt) -> usize {
    const FRAMING: usize = 16;
    let messages = prompt.messages.iter().map(|message| message.content.len() + FRAMING);
    prompt.system.len() + messages.sum::<usize>()
}

/// An estimate on the high side: a token of code is usually three or four bytes.
fn prompt_tokens(prompt: &Prompt) -> u64 {
    prompt_bytes(prompt).div_ceil(2) as u64
}

/// How sampling has gone so far. It can still be read after the sampling was cancelled.
#[derive(Debug, Default)]
pub struct Meter {
    tokens: AtomicU64,
    fault: Mutex<Option<ModelError>>,
}

impl Meter {
    /// Why the latest request failed, if it did.
    pub fn fault(&self) -> Option<ModelError> {
        self.fault.lock().ok()?.clone()
    }

    fn note(&self, fault: Option<ModelError>) {
        if let Ok(mut latest) = self.fault.lock() {
            *latest = fault;
        }
    }

    /// A request under way counts as its worst case.
    pub(crate) fn tokens(&self) -> u64 {
        self.tokens.load(Ordering::Relaxed)
    }

    pub(crate) fn charge(&self, tokens: u64) {
        self.tokens.fetch_add(tokens, Ordering::Relaxed);
    }

    fn refund(&self, tokens: u64) {
        self.tokens.fetch_sub(tokens, Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests;
