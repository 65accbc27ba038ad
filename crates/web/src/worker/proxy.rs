//! Dafny and the model, reached through the proxy's HTTP routes.

use std::convert::Infallible;

use gloo_net::http::{Method, RequestBuilder, Response};
use gloo_timers::future::TimeoutFuture;
use js_sys::Uint8Array;
use laurel_api::{
    CheckLine, CheckRequest, Conversion, ConvertRequest, Converted, Info, Problem, Queued,
    SampleRequest, Samples, Token,
};
use laurel_core::model::{Model, ModelError, Prompt};
use laurel_core::verify::{MemberVerdict, Query, Report, Verifier, VerifierError};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortController, ReadableStreamDefaultReader, ReadableStreamReadResult};

use super::protocol::{Endpoint, ModelAccess};
use crate::state::workspace::Program;

const RETRIES: u32 = 5;
const FIRST_PAUSE_MS: u32 = 250;
/// A proxy that asks for a longer wait than this is reported as busy at once.
const LONGEST_PAUSE_MS: u32 = 30_000;

pub(super) async fn connect(base: &str) -> Result<(Info, Token), VerifierError> {
    let call = Call::new(base, "");
    let info = call.json(call.send(Method::GET, laurel_api::INFO, None).await?).await?;
    let token = call.json(call.send(Method::POST, laurel_api::TOKEN, None).await?).await?;
    Ok((info, token))
}

pub(super) async fn convert(
    endpoint: &Endpoint,
    program: &Program,
    into: Conversion,
) -> Result<String, VerifierError> {
    let call = Call::new(&endpoint.base, &endpoint.token);
    let Program { files, options, .. } = program.clone();
    let request = ConvertRequest { dafny: Some(endpoint.dafny), files, options, into };
    let Converted { text } = call.json(call.post(laurel_api::CONVERT, &request).await?).await?;
    Ok(text)
}

/// Tells each change of this client's place in the proxy's queue, until it is dropped.
pub(super) async fn watch_queue(endpoint: &Endpoint, tell: impl Fn(Option<usize>)) -> Infallible {
    let mut told = None;
    loop {
        TimeoutFuture::new(laurel_api::QUEUE_PAUSE_MS).await;
        let call = Call::new(&endpoint.base, &endpoint.token);
        let asking =
            async { call.json(call.send_once(Method::GET, laurel_api::QUEUE, None).await?).await };
        // What is wrong with the proxy is for the search itself to report.
        let place = asking.await.ok().and_then(|Queued { place }| place);
        if place != told {
            tell(place);
            told = place;
        }
    }
}

impl Verifier for Endpoint {
    async fn check(
        &self,
        query: &Query,
        on_verdict: &mut dyn FnMut(&MemberVerdict),
    ) -> Result<Report, VerifierError> {
        let call = Call::new(&self.base, &self.token);
        let request = CheckRequest { dafny: Some(self.dafny), query: query.clone() };
        let mut told = Vec::new();
        for _ in 0..laurel_api::CHECK_ATTEMPTS {
            let response = call.post(laurel_api::CHECK, &request).await?;
            let mut lines = Lines::of(&response).ok_or_else(|| call.garbled())?;
            while let Some(line) = lines.next().await {
                match call.parse(&line)? {
                    CheckLine::Verdict(verdict) if told.contains(&verdict.location) => {}
                    CheckLine::Verdict(verdict) => {
                        told.push(verdict.location);
                        on_verdict(&verdict);
                    }
                    CheckLine::Report(report) => return Ok(report),
                    CheckLine::Failure(error) => return Err(error),
                }
            }
        }
        Err(call.unavailable("broke off before Dafny had finished"))
    }
}

pub(super) struct ProxyModel<'a> {
    pub(super) endpoint: &'a Endpoint,
    pub(super) access: ModelAccess,
}

impl Model for ProxyModel<'_> {
    async fn sample(&self, prompt: &Prompt, count: usize) -> Result<Vec<String>, ModelError> {
        let call = Call::new(&self.endpoint.base, &self.endpoint.token);
        let class_code = self.access.class_code.clone();
        let request = SampleRequest { prompt: prompt.clone(), count, class_code };
        let samples = async { call.json(call.post(laurel_api::SAMPLE, &request).await?).await };
        match samples.await {
            Ok(Samples { replies }) => Ok(replies),
            Err(error) => Err(ModelError(error.to_string())),
        }
    }
}

/// One exchange with the proxy. Dropping it aborts the fetch, which tells the proxy to stop.
struct Call<'a> {
    base: &'a str,
    token: &'a str,
    abort: AbortController,
}

impl<'a> Call<'a> {
    fn new(base: &'a str, token: &'a str) -> Self {
        Self { base, token, abort: AbortController::new().expect("workers can abort a fetch") }
    }

    async fn post(&self, route: &str, body: &impl Serialize) -> Result<Response, VerifierError> {
        let body = serde_json::to_string(body).expect("a request is plain data");
        self.send(Method::POST, route, Some(&body)).await
    }

    /// Sends the request, and again after a growing pause for as long as the proxy is busy.
    async fn send(
        &self,
        method: Method,
        route: &str,
        body: Option<&str>,
    ) -> Result<Response, VerifierError> {
        let mut attempt = 0;
        loop {
            let response = self.send_once(method.clone(), route, body).await?;
            if response.ok() {
                return Ok(response);
            }
            let pause = pause_ms(&response, attempt);
            match self.refusal(response).await {
                VerifierError::Busy(_) if attempt < RETRIES && pause <= LONGEST_PAUSE_MS => {
                    // A class that was turned away together should not come back together.
                    let jitter = js_sys::Math::random() * f64::from(pause) / 2.0;
                    TimeoutFuture::new(pause + jitter as u32).await;
                }
                error => return Err(error),
            }
            attempt += 1;
        }
    }

    async fn send_once(
        &self,
        method: Method,
        route: &str,
        body: Option<&str>,
    ) -> Result<Response, VerifierError> {
        let mut builder = RequestBuilder::new(&format!("{}{route}", self.base))
            .method(method)
            .abort_signal(Some(&self.abort.signal()));
        if !self.token.is_empty() {
            builder = builder.header(laurel_api::TOKEN_HEADER, self.token);
        }
        let request = match body {
            Some(body) => builder.header("content-type", "application/json").body(body),
            None => builder.build(),
        };
        let response = async { request?.send().await };
        response.await.map_err(|_| self.unavailable("cannot be reached"))
    }

    async fn refusal(&self, response: Response) -> VerifierError {
        let status = response.status();
        match (status, self.json(response).await) {
            (429 | 503, Ok(Problem { message })) => VerifierError::Busy(message),
            (429 | 503, Err(_)) => VerifierError::Busy("The proxy is too busy just now.".into()),
            (400..500, Ok(Problem { message })) => VerifierError::Refused(message),
            (_, Ok(Problem { message })) => VerifierError::Unavailable(message),
            (_, Err(_)) => self.unavailable(&format!("answered with HTTP status {status}")),
        }
    }

    async fn json<T: DeserializeOwned>(&self, response: Response) -> Result<T, VerifierError> {
        self.parse(&response.text().await.map_err(|_| self.garbled())?)
    }

    fn parse<T: DeserializeOwned>(&self, json: &str) -> Result<T, VerifierError> {
        serde_json::from_str(json).map_err(|_| self.garbled())
    }

    fn garbled(&self) -> VerifierError {
        self.unavailable("gave an answer that this page cannot read")
    }

    fn unavailable(&self, how: &str) -> VerifierError {
        VerifierError::Unavailable(format!("The proxy at {} {how}.", self.base))
    }
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        self.abort.abort();
    }
}

fn pause_ms(response: &Response, attempt: u32) -> u32 {
    let asked = response.headers().get("retry-after").and_then(|s| s.parse::<u32>().ok());
    asked.unwrap_or(0).saturating_mul(1000).max(FIRST_PAUSE_MS << attempt)
}

/// The lines of a response that are not blank, as they arrive.
struct Lines {
    reader: ReadableStreamDefaultReader,
    unread: Vec<u8>,
}

impl Lines {
    fn of(response: &Response) -> Option<Self> {
        Some(Self { reader: response.body()?.get_reader().unchecked_into(), unread: Vec::new() })
    }

    async fn next(&mut self) -> Option<String> {
        loop {
            while let Some(end) = self.unread.iter().position(|&byte| byte == b'\n') {
                let line = String::from_utf8(self.unread.drain(..=end).collect()).ok()?;
                if !line.trim().is_empty() {
                    return Some(line);
                }
            }
            let read = JsFuture::from(self.reader.read()).await.ok()?;
            let chunk = read.unchecked_into::<ReadableStreamReadResult>().get_value();
            self.unread.extend(chunk.dyn_into::<Uint8Array>().ok()?.to_vec());
        }
    }
}
