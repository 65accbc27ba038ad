//! The route to the model, and what keeps it from being an open relay for the operator's key.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::{Extension, Json};
use laurel_api::{ModelInfo, SampleRequest, Samples};
use ring::digest::{SHA256, digest};

use super::App;
use super::allowance::{Allowance, Denial};
use super::body::Payload;
use super::clients::Client;
use super::limits::Limits;
use super::rate::Rates;
use super::refusal::Refusal;
use super::secret::Secret;
use super::valkey::Valkey;
use crate::model;

pub(super) struct Relay {
    model: model::Client,
    /// Asked of everyone who is not on the server's own machine.
    pub(super) class_code: String,
    code_is_chosen: bool,
    rates: Rates,
    pub(super) allowance: Allowance,
}

pub(super) async fn sample(
    State(app): State<Arc<App>>,
    Extension(client): Extension<Client>,
    headers: HeaderMap,
    Payload(request): Payload<SampleRequest>,
) -> Result<Json<Samples>, Refusal> {
    let relay = app.relay.as_ref();
    let relay =
        relay.ok_or_else(|| Refusal::new(StatusCode::NOT_FOUND, "This server has no model."))?;
    // Wrong codes count against the rate, which is what makes guessing slow.
    relay.rates.take(client).await?;
    if relay.needs_code(app.access.is_local(&headers)) {
        relay.check_code(request.class_code.as_deref())?;
    }
    check_size(&request, &app.limits)?;
    let worst_case = relay.model.worst_case(&request.prompt, request.count);
    let reservation =
        relay.allowance.reserve(worst_case, SystemTime::now()).await.map_err(refusal)?;
    let sampling = relay.model.sample_metered(&request.prompt, request.count, &reservation.meter);
    let replies = sampling.await.map_err(|error| Refusal::new(StatusCode::BAD_GATEWAY, error.0))?;
    Ok(Json(Samples { replies }))
}

impl Relay {
    pub(super) fn new(
        model: model::Client,
        class_code: Option<String>,
        limits: &Limits,
        secret: &Secret,
        valkey: Option<Valkey>,
    ) -> Self {
        let (per_client, per_address) = (limits.prompts_per_client, limits.prompts_per_address);
        Self {
            model,
            code_is_chosen: class_code.is_some(),
            class_code: class_code.unwrap_or_else(|| made_up_code(secret)),
            rates: Rates::new("prompts", per_client, per_address, valkey.clone()),
            allowance: Allowance::new(limits.daily_tokens, valkey),
        }
    }

    pub(super) fn info(&self, is_local: bool) -> ModelInfo {
        ModelInfo {
            name: self.model.choice().to_string(),
            hosted_at: self.model.hosted_at().map(str::to_owned),
            needs_class_code: self.needs_code(is_local),
        }
    }

    /// An operator who chose a code expects it to be asked for, even on loopback.
    fn needs_code(&self, is_local: bool) -> bool {
        self.code_is_chosen || !is_local
    }

    fn check_code(&self, given: Option<&str>) -> Result<(), Refusal> {
        // Comparing hashes keeps the time taken from telling how much of a guess was right.
        let hash = |code: &str| digest(&SHA256, code.trim().to_lowercase().as_bytes());
        match given.filter(|given| !given.trim().is_empty()) {
            Some(given) if hash(given).as_ref() == hash(&self.class_code).as_ref() => Ok(()),
            Some(_) => Err(Refusal::forbidden("That is not the class code.")),
            None => Err(Refusal::forbidden("The model needs the class code. Ask your teacher.")),
        }
    }
}

fn refusal(denial: Denial) -> Refusal {
    match denial {
        Denial::Spent { renewed_in } => Refusal::too_many(
            "What is left of today's budget for the model does not cover this request. It is \
             renewed at midnight UTC.",
        )
        .retry_after(renewed_in),
        // Long enough for the page to go on without the model, instead of waiting for it.
        Denial::Unknown => Refusal::unavailable(
            "The model is off while the server cannot reach the Valkey that keeps its budget.",
        )
        .retry_after(Duration::from_secs(60)),
    }
}

fn check_size(request: &SampleRequest, limits: &Limits) -> Result<(), Refusal> {
    if !(1..=limits.samples).contains(&request.count) {
        let (count, most) = (request.count, limits.samples);
        let message = format!("This server draws 1 to {most} samples at a time, not {count}.");
        return Err(Refusal::unacceptable(message));
    }
    let (bytes, most) = (model::prompt_bytes(&request.prompt), limits.prompt_bytes);
    if bytes > most {
        let message = format!("The prompt has {bytes} bytes, and this server's limit is {most}.");
        return Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, message));
    }
    Ok(())
}

/// Forty bits, in characters that can be told apart from the back of a room.
fn made_up_code(secret: &Secret) -> String {
    const ALPHABET: &[u8; 32] = b"abcdefghijkmnpqrstuvwxyz23456789";
    let signature = secret.only_for(b"class code").sign(b"");
    let mut code: String = signature.as_ref()[..8]
        .iter()
        .map(|&b| char::from(ALPHABET[usize::from(b) % 32]))
        .collect();
    code.insert(4, '-');
    code
}
