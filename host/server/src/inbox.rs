use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use sideroom_protocol::{
    Image, Outgoing, Receipt, Sent, SessionId, TakenBack, TextSource, WaitingId, WhenBusy,
};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{Answer, Body, Done, Localized, Path};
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
    /// A text of the client's choice. A second send with the same key counts once, and gets the first one's answer.
    key: Option<String>,
}

/// Send a message, and get a receipt once it is stored. A slash command or `!command` is run instead.
#[utoipa::path(post, path = "/api/sessions/{id}/messages", request_body = NewMessage, responses((status = 200, body = Sent)))]
async fn send_message(
    Localized(host): Localized,
    Path(id): Path<SessionId>,
    Body(message): Body<NewMessage>,
) -> Answer<Sent> {
    let NewMessage { text, mode, images, key } = message;
    let typed = Outgoing::new(text, TextSource::Typed);
    let outgoing = Outgoing { images, key, when_busy: mode.unwrap_or_default(), ..typed };
    Ok(Json(host.inbox().send(&id, outgoing).await?))
}

/// End the running turn and the user's own commands, and hold the queue. Answers once they have ended.
#[utoipa::path(post, path = "/api/sessions/{id}/stop", responses((status = 200, body = Done)))]
async fn stop_turn(State(server): Shared, Path(id): Path<SessionId>) -> Answer<Done> {
    server.host.inbox().stop(&id).await?;
    Ok(Json(Done {}))
}

/// Start a turn that goes on from the history, after one that failed or was interrupted.
#[utoipa::path(post, path = "/api/sessions/{id}/retry", responses((status = 200, body = Receipt)))]
async fn retry_turn(State(server): Shared, Path(id): Path<SessionId>) -> Answer<Receipt> {
    Ok(Json(server.host.inbox().retry(&id).await?))
}

/// Let a held queue drain, without adding to it.
#[utoipa::path(post, path = "/api/sessions/{id}/resume", responses((status = 200, body = Done)))]
async fn resume_queue(State(server): Shared, Path(id): Path<SessionId>) -> Answer<Done> {
    server.host.inbox().resume(&id).await?;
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
    Path((id, entry)): Path<(SessionId, WaitingId)>,
    Body(NewText { text }): Body<NewText>,
) -> Answer<QueueEntryChanged> {
    let depth = server.host.inbox().edit_queued(&id, entry, text.clone()).await?;
    Ok(Json(QueueEntryChanged { text, depth }))
}

/// Take a queued message back.
#[utoipa::path(delete, path = "/api/sessions/{id}/queue/{entry}", responses((status = 200, body = TakenBack)))]
async fn cancel_queued(
    State(server): Shared,
    Path((id, entry)): Path<(SessionId, WaitingId)>,
) -> Answer<TakenBack> {
    Ok(Json(server.host.inbox().cancel_queued(&id, entry).await?))
}
