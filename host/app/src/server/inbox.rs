use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use sideroom_api::{Agent, Image, Receipt, TakenBack, WhenBusy};
use sideroom_core::{Outgoing, Sent};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{Answer, Body, Done, Locale, Path};
use super::{Routes, Shared};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(send_message))
        .routes(routes!(stop_turn))
        .routes(routes!(retry_turn))
        .routes(routes!(resume_queue))
        .routes(routes!(edit_queued, cancel_queued))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewMessage {
    text: String,
    /// What becomes of it during a turn. The default is `queue`.
    mode: Option<WhenBusy>,
    /// PNG, JPEG, GIF or WebP.
    #[serde(default)]
    images: Vec<Image>,
}

/// Send a message, and get a receipt once it is stored. A slash command or `!command` is run instead.
#[utoipa::path(post, path = "/api/sessions/{id}/messages", request_body = NewMessage, responses((status = 200, body = Sent)))]
async fn send_message(
    State(server): Shared,
    Path(id): Path<String>,
    Locale(locale): Locale,
    Body(message): Body<NewMessage>,
) -> Answer<Sent> {
    let NewMessage { text, mode, images } = message;
    let outgoing = Outgoing { images, ..Outgoing::typed(text, mode.unwrap_or_default()) };
    Ok(Json(server.host.send_with(&id, outgoing, &locale).await?))
}

/// End the running turn, if any, and hold the queue. Answers once the turn has ended.
#[utoipa::path(post, path = "/api/sessions/{id}/stop", responses((status = 200, body = Done)))]
async fn stop_turn(State(server): Shared, Path(id): Path<String>) -> Answer<Done> {
    server.host.agent.stop(&id).await?;
    Ok(Json(Done {}))
}

/// Start a turn that goes on from the history, after one that failed or was interrupted.
#[utoipa::path(post, path = "/api/sessions/{id}/retry", responses((status = 200, body = Receipt)))]
async fn retry_turn(State(server): Shared, Path(id): Path<String>) -> Answer<Receipt> {
    Ok(Json(server.host.agent.retry(&id)?))
}

/// Let a held queue drain, without adding to it.
#[utoipa::path(post, path = "/api/sessions/{id}/resume", responses((status = 200, body = Done)))]
async fn resume_queue(State(server): Shared, Path(id): Path<String>) -> Answer<Done> {
    server.host.agent.resume(&id)?;
    Ok(Json(Done {}))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewText {
    text: String,
}

#[derive(Serialize, ToSchema)]
struct QueueEntryChanged {
    text: String,
    /// How many entries the queue now has.
    depth: usize,
}

/// Rewrite a queued message in place.
#[utoipa::path(patch, path = "/api/sessions/{id}/queue/{entry}", request_body = NewText, responses((status = 200, body = QueueEntryChanged)))]
async fn edit_queued(
    State(server): Shared,
    Path((id, entry)): Path<(String, String)>,
    Body(NewText { text }): Body<NewText>,
) -> Answer<QueueEntryChanged> {
    let depth = server.host.agent.edit_queued(&id, &entry, text.clone())?;
    Ok(Json(QueueEntryChanged { text, depth }))
}

/// Take a queued message back.
#[utoipa::path(delete, path = "/api/sessions/{id}/queue/{entry}", responses((status = 200, body = TakenBack)))]
async fn cancel_queued(
    State(server): Shared,
    Path((id, entry)): Path<(String, String)>,
) -> Answer<TakenBack> {
    Ok(Json(server.host.agent.cancel_queued(&id, &entry)?))
}
