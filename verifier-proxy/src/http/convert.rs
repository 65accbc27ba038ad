//! The route that translates or formats a program. It is admitted, counted and queued as a check is.

use std::sync::Arc;

use axum::extract::State;
use axum::{Extension, Json};
use laurel_api::{ConvertRequest, Converted};
use laurel_core::verify::{Budget, Priority, Query, Scope, VerifierError};

use super::app::App;
use super::body::Payload;
use super::check::choose;
use super::clients::Client;
use super::refusal::Refusal;

pub(super) async fn convert(
    State(app): State<Arc<App>>,
    Extension(client): Extension<Client>,
    Payload(ConvertRequest { dafny, files, options, into }): Payload<ConvertRequest>,
) -> Result<Json<Converted>, Refusal> {
    app.check_rates.take(client).await?;
    let checker = choose(&app.checkers, dafny)?;
    let (budget, priority) = (Budget::default(), Priority::Interactive);
    let query = Query { files, scope: Scope::Resolve, options, budget, priority };
    checker.admit_conversion(&query, into).map_err(refusal)?;
    let _turn = app.queue.turn(client, priority).await?;
    let text = checker.convert(&query, into).await.map_err(refusal)?;
    Ok(Json(Converted { text }))
}

fn refusal(error: VerifierError) -> Refusal {
    match error {
        VerifierError::Refused(why) | VerifierError::Crashed(why) => Refusal::unacceptable(why),
        VerifierError::Busy(why) | VerifierError::Unavailable(why) => Refusal::unavailable(why),
    }
}
