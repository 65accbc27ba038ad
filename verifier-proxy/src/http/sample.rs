//! The route to the model, and what keeps it from being an open relay for the operator's key.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::{Extension, Json};
use laurel_api::{SampleRequest, Samples};

use super::allowance::Denial;
use super::app::App;
use super::body::Payload;
use super::clients::Client;
use super::limits::Limits;
use super::refusal::Refusal;
use crate::model;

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
