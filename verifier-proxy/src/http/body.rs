//! Reading a request's JSON, within the limits on size and time.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use futures_util::StreamExt;
use serde::de::DeserializeOwned;

use super::app::App;
use super::refusal::Refusal;

const UPLOAD_TIME: Duration = Duration::from_secs(60);
/// Browsers read no answer until they have sent everything, so the rest of a body that is too
/// large is read and thrown away for this long.
const DRAIN_TIME: Duration = Duration::from_secs(3);

/// Like `axum::Json`, with refusals in the form and words of this API.
pub(super) struct Payload<T>(pub(super) T);

impl<T: DeserializeOwned> FromRequest<Arc<App>> for Payload<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self, Refusal> {
        let media_type = request.headers().get(CONTENT_TYPE);
        if !media_type.is_some_and(|value| value.as_bytes().starts_with(b"application/json")) {
            let message = "Send the request with Content-Type: application/json.";
            return Err(Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, message));
        }
        let reading = read(request.into_body(), app.limits.body_bytes);
        let bytes = tokio::time::timeout(UPLOAD_TIME, reading).await.map_err(|_| {
            Refusal::new(StatusCode::REQUEST_TIMEOUT, "The request took too long to arrive.")
        })??;
        serde_json::from_slice(&bytes).map(Self).map_err(|error| {
            Refusal::new(StatusCode::BAD_REQUEST, format!("The request is malformed: {error}."))
        })
    }
}

async fn read(body: Body, limit: usize) -> Result<Vec<u8>, Refusal> {
    let mut chunks = body.into_data_stream();
    let mut bytes = Vec::new();
    while let Some(chunk) = chunks.next().await {
        let chunk =
            chunk.map_err(|_| Refusal::new(StatusCode::BAD_REQUEST, "The request broke off."))?;
        if bytes.len() + chunk.len() > limit {
            let drain = async { while let Some(Ok(_)) = chunks.next().await {} };
            let _ = tokio::time::timeout(DRAIN_TIME, drain).await;
            let message = format!("The request is larger than this server's limit, {limit} bytes.");
            return Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, message));
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}
