//! One student's connection, which makes the requests that the page makes.

use std::cell::RefCell;
use std::convert::Infallible;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use laurel_api::{CheckLine, CheckRequest, Problem, Token};
use laurel_core::verify::{MemberVerdict, Query, Report, Verifier, VerifierError};
use laurel_course::Course;
use reqwest::header::ACCEPT_ENCODING;
use reqwest::{Client, RequestBuilder, Response, Url};
use tokio::time::sleep;

use super::tally::Tally;

/// Longer than a check may wait and run together under the server's default limits.
const PATIENCE: Duration = Duration::from_secs(300);

pub(super) struct Browser {
    http: Client,
    base: String,
    token: String,
    pub(super) tally: RefCell<Tally>,
}

impl Browser {
    pub(super) fn new(url: &Url) -> Result<Self> {
        Ok(Self {
            http: Client::builder().no_proxy().timeout(PATIENCE).build()?,
            base: format!("{}/", url.as_str().trim_end_matches('/')),
            token: String::new(),
            tally: RefCell::default(),
        })
    }

    pub(super) async fn course(&self) -> Result<Course> {
        Ok(self.send(self.get(laurel_api::COURSE)).await?.json().await?)
    }

    /// Fetches the whole page, and all that it asks for before its first check.
    pub(super) async fn open(&mut self, page_files: &[&str]) -> Result<()> {
        for file in page_files {
            self.send(self.get(file).header(ACCEPT_ENCODING, "gzip")).await?.bytes().await?;
        }
        self.send(self.get(laurel_api::INFO)).await?.bytes().await?;
        let Token { token } = self.send(self.post(laurel_api::TOKEN)).await?.json().await?;
        self.token = token;
        self.course().await.map(drop)
    }

    /// Asks for the student's place in the queue, again and again, as the page does during a search.
    pub(super) async fn watch_queue(&self) -> Infallible {
        loop {
            sleep(Duration::from_millis(laurel_api::QUEUE_PAUSE_MS.into())).await;
            let request = self.get(laurel_api::QUEUE).header(laurel_api::TOKEN_HEADER, &self.token);
            if let Err(error) = self.send(request).await {
                self.tally.borrow_mut().fail(&error);
            }
        }
    }

    fn get(&self, route: &str) -> RequestBuilder {
        self.http.get(format!("{}{route}", self.base))
    }

    fn post(&self, route: &str) -> RequestBuilder {
        let request = self.http.post(format!("{}{route}", self.base));
        request.header(laurel_api::TOKEN_HEADER, &self.token)
    }

    /// Where the page would wait and ask again, this fails.
    async fn send(&self, request: RequestBuilder) -> Result<Response> {
        self.tally.borrow_mut().requests += 1;
        let response = request.send().await?;
        let status = response.status();
        if !status.is_success() {
            let problem = response.json::<Problem>().await;
            bail!("{status}. {}", problem.map(|problem| problem.message).unwrap_or_default());
        }
        Ok(response)
    }

    async fn report(&self, query: &Query) -> Result<Report> {
        let request = CheckRequest { dafny: None, query: query.clone() };
        for _ in 0..laurel_api::CHECK_ATTEMPTS {
            let response = self.send(self.post(laurel_api::CHECK).json(&request)).await?;
            let lines = response.text().await.unwrap_or_default();
            match lines.lines().last().and_then(|line| serde_json::from_str(line).ok()) {
                Some(CheckLine::Report(report)) => return Ok(report),
                Some(CheckLine::Failure(error)) => return Err(error.into()),
                Some(CheckLine::Verdict(_)) | None => self.tally.borrow_mut().broken_off += 1,
            }
        }
        Err(anyhow!("the answer to a check broke off each time"))
    }
}

impl Verifier for Browser {
    async fn check(
        &self,
        query: &Query,
        on_verdict: &mut dyn FnMut(&MemberVerdict),
    ) -> Result<Report, VerifierError> {
        let report = self.report(query).await.map_err(|error| {
            self.tally.borrow_mut().fail(&error);
            VerifierError::Unavailable(error.to_string())
        })?;
        report.members.iter().for_each(on_verdict);
        Ok(report)
    }
}
