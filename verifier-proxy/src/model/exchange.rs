//! One request to a model's server, with its retries.

use std::error::Error;
use std::time::Duration;

use laurel_core::model::{ModelError, Prompt};
use reqwest::header::HeaderMap;
use reqwest::{Response, StatusCode};
use serde_json::Value;

use super::config::Config;
use super::meter::{Meter, prompt_tokens};
use super::request;
use super::response::{self, Complaint};
use super::server::Server;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const RETRIES: u32 = 2;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const MAX_BODY_BYTES: usize = 4 << 20;
const MAX_COMPLAINT_CHARS: usize = 300;

/// Why a request brought nothing.
pub(super) struct Fault {
    /// The end of a sentence that starts with the model's name. It never holds the key.
    pub(super) what: String,
    /// The status with which the server refused, if it did.
    pub(super) status: Option<StatusCode>,
    retry: Retry,
}

enum Retry {
    Never,
    Soon,
    After(Duration),
}

impl Fault {
    fn lasting(what: impl Into<String>) -> Self {
        Self { what: what.into(), status: None, retry: Retry::Never }
    }
}

#[derive(Clone)]
pub(super) struct Connection {
    pub(super) config: Config,
    http: reqwest::Client,
}

impl Connection {
    pub(super) fn new(config: Config) -> Result<Self, ModelError> {
        let Server { endpoint, key_variable: variable, .. } = &config.server;
        let headers = request::headers(&config)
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

    pub(super) fn error(&self, what: &str) -> ModelError {
        let Config { choice, server, .. } = &self.config;
        ModelError(format!("The model {choice} at {} {what}", server.address()))
    }

    /// Asks for `count` replies in one request. Empty replies are left out.
    pub(super) async fn exchange(
        &self,
        prompt: &Prompt,
        count: usize,
        meter: &Meter,
    ) -> Result<Vec<String>, Fault> {
        let mut body = request::body(&self.config, prompt, count);
        let worst_case = prompt_tokens(prompt) + self.config.most_reply_tokens(count);
        let mut retries = 0;
        loop {
            let result = self.attempt(&body, worst_case, meter).await;
            meter.note(result.as_ref().err().map(|fault| self.error(&fault.what)));
            let fault = match result {
                Ok(replies) => return Ok(replies),
                Err(fault) => fault,
            };
            if let Some(renamed) = request::with_newer_limit(&body, &fault.what) {
                body = renamed;
                continue;
            }
            let pause = match fault.retry {
                _ if retries == RETRIES => return Err(fault),
                Retry::Soon => FIRST_PAUSE * 2u32.pow(retries),
                Retry::After(pause) if pause < self.config.timeout => pause,
                Retry::After(_) | Retry::Never => return Err(fault),
            };
            tracing::debug!(status = fault.status.map(|s| s.as_u16()), "asking the model again");
            tokio::time::sleep(pause).await;
            retries += 1;
        }
    }

    /// The meter is charged first and corrected after, so a request that is cancelled still counts.
    async fn attempt(
        &self,
        request: &Value,
        worst_case: u64,
        meter: &Meter,
    ) -> Result<Vec<String>, Fault> {
        meter.charge(worst_case);
        let response = self.post(request).await.map_err(|error| {
            if error.is_connect() {
                meter.refund(worst_case);
            }
            self.broken(error)
        })?;
        let (status, headers) = (response.status(), response.headers().clone());
        // What is not JSON holds neither replies nor a complaint.
        let body: Value = serde_json::from_slice(&self.read(response).await?).unwrap_or_default();
        let replies = response::replies(&body);
        let complaint = response::complaint(&body);
        let has_failed = !status.is_success()
            || (complaint.is_some() && replies.as_ref().is_none_or(Vec::is_empty));
        if let Some(tokens) = response::tokens(&body) {
            meter.charge(tokens);
            meter.refund(worst_case);
        } else if has_failed {
            meter.refund(worst_case);
        }
        if has_failed {
            return Err(self.refusal(status, &headers, complaint));
        }
        let replies = replies.ok_or_else(|| {
            Fault::lasting("answered with something other than a completion; check its address")
        })?;
        Ok(replies.iter().map(|reply| self.without_key(reply)).collect())
    }

    /// Posts to the server, or where nothing listens there, to its former default address.
    async fn post(&self, request: &Value) -> reqwest::Result<Response> {
        let Server { endpoint, former_endpoint, .. } = &self.config.server;
        let post = |url: &reqwest::Url| self.http.post(url.clone()).json(request).send();
        match (post(endpoint).await, former_endpoint) {
            (Err(unreachable), Some(former)) if unreachable.is_connect() => {
                match post(former).await {
                    // Another program has that port, such as `laurel serve` itself.
                    Ok(response) if matches!(response.status().as_u16(), 404 | 405) => {
                        Err(unreachable)
                    }
                    answer => answer,
                }
            }
            (answer, _) => answer,
        }
    }

    async fn read(&self, mut response: Response) -> Result<Vec<u8>, Fault> {
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.broken(error))? {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_BODY_BYTES {
                return Err(Fault::lasting("sent an answer far longer than was asked for"));
            }
        }
        Ok(body)
    }

    fn broken(&self, error: reqwest::Error) -> Fault {
        let error = error.without_url();
        let mut cause: &dyn Error = &error;
        while let Some(deeper) = cause.source() {
            cause = deeper;
        }
        let what = if error.is_connect() { "cannot be reached" } else { "broke off its answer" };
        let what = self.without_key(&format!("{what}: {cause}"));
        Fault { what, status: None, retry: Retry::Soon }
    }

    fn refusal(
        &self,
        sent: StatusCode,
        headers: &HeaderMap,
        complaint: Option<Complaint>,
    ) -> Fault {
        // A gateway that has sent 200 before its model fails can give the status only in the body.
        let status = match &complaint {
            Some(Complaint { status: Some(stated), .. }) if sent.is_success() => *stated,
            _ => sent,
        };
        let code = status.as_u16();
        let words = self.without_key(complaint.as_ref().map_or("", |complaint| &complaint.words));
        let words: String =
            words.replace(char::is_control, " ").chars().take(MAX_COMPLAINT_CHARS).collect();
        // Servers quote part of a key that they reject, so their words are left out.
        let what = if matches!(code, 401 | 403) {
            let variable = self.config.server.key_variable;
            format!("refused access (HTTP {code}); check the key in {variable}")
        } else if words.is_empty() {
            format!("answered HTTP {code}")
        } else if status.is_success() {
            format!("gave no reply: {words}")
        } else {
            format!("answered HTTP {code}: {words}")
        };
        let is_lasting = complaint.is_some_and(|complaint| complaint.is_lasting);
        let retry = if matches!(code, 408 | 409 | 429 | 500..) && !is_lasting {
            requested_pause(headers).map_or(Retry::Soon, Retry::After)
        } else {
            Retry::Never
        };
        Fault { what, status: Some(status), retry }
    }

    fn without_key(&self, text: &str) -> String {
        // Local servers are often given a stand-in such as "x", which is no secret.
        match self.config.server.key.as_deref().filter(|key| key.len() >= 8) {
            Some(key) => text.replace(key, "[key]"),
            None => text.to_owned(),
        }
    }
}

fn requested_pause(headers: &HeaderMap) -> Option<Duration> {
    let number = |name| headers.get(name)?.to_str().ok()?.parse::<f64>().ok();
    let seconds = number("retry-after-ms").map(|ms| ms / 1000.0).or_else(|| number("retry-after"));
    Duration::try_from_secs_f64(seconds?).ok()
}
