//! One request to a model's server, with its retries.

use std::error::Error;
use std::time::Duration;

use laurel_core::model::Prompt;
use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde_json::Value;

use super::{Client, Meter, prompt_tokens, wire};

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

impl Client {
    /// Asks for `count` replies in one request. Empty replies are left out.
    pub(super) async fn exchange(
        &self,
        prompt: &Prompt,
        count: usize,
        meter: &Meter,
    ) -> Result<Vec<String>, Fault> {
        let mut request = wire::request(&self.config, prompt, count);
        let worst_case = prompt_tokens(prompt) + self.reply_tokens(count);
        let mut retries = 0;
        loop {
            let result = self.attempt(&request, worst_case, meter).await;
            meter.note(result.as_ref().err().map(|fault| self.error(&fault.what)));
            let fault = match result {
                Ok(replies) => return Ok(replies),
                Err(fault) => fault,
            };
            if let Some(renamed) = wire::with_newer_limit(&request, &fault.what) {
                request = renamed;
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
        let sent = self.http.post(self.config.server.endpoint.clone()).json(request).send().await;
        let response = sent.map_err(|error| {
            if error.is_connect() {
                meter.refund(worst_case);
            }
            self.broken(error)
        })?;
        let (status, headers) = (response.status(), response.headers().clone());
        let body = self.read(response).await?;
        if !status.is_success() {
            meter.refund(worst_case);
            return Err(self.refusal(status, &headers, &body));
        }
        let completion = wire::completion(self.config.choice.provider, &body).ok_or_else(|| {
            Fault::lasting("answered with something other than a completion; check its address")
        })?;
        if let Some(tokens) = completion.tokens {
            meter.charge(tokens);
            meter.refund(worst_case);
        }
        let replies = completion.replies.iter().filter(|reply| !reply.trim().is_empty());
        Ok(replies.map(|reply| self.without_key(reply)).collect())
    }

    async fn read(&self, mut response: reqwest::Response) -> Result<Vec<u8>, Fault> {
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

    fn refusal(&self, status: StatusCode, headers: &HeaderMap, body: &[u8]) -> Fault {
        let code = status.as_u16();
        // Servers quote part of a key that they reject, so their words are left out.
        let what = if matches!(code, 401 | 403) {
            let variable = self.config.server.key_variable;
            format!("refused access (HTTP {code}); check the key in {variable}")
        } else if let Some(complaint) = wire::complaint(body) {
            let words = self.without_key(&complaint).replace(char::is_control, " ");
            let words: String = words.chars().take(MAX_COMPLAINT_CHARS).collect();
            format!("answered HTTP {code}: {words}")
        } else {
            format!("answered HTTP {code}")
        };
        let passing = matches!(code, 408 | 409 | 429 | 500..) && !wire::is_out_of_quota(body);
        let retry = match passing {
            true => requested_pause(headers).map_or(Retry::Soon, Retry::After),
            false => Retry::Never,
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
