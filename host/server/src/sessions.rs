use axum::Json;
use axum::extract::State;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::IntoResponse;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use sideroom_protocol::{
    Error, Export, ImageForm, MessagePage, NewSession, Page, SearchHit, SessionFilter, SessionId,
    SessionSummary, SettingsChange, Snapshot, Waiting,
};
use tokio::task::block_in_place;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::extract::{Answer, Body, Path, Query, Refusal};
use super::{Routes, Shared};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_sessions, create_session))
        .routes(routes!(get_session, change_session, delete_session))
        .routes(routes!(list_messages))
        .routes(routes!(get_image))
        .routes(routes!(export_session))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Filter {
    workspace: Option<String>,
    /// Text that the title, a message or a plugin's fork holds, in any case.
    search: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct SessionList {
    sessions: Vec<SessionSummary>,
    /// For a search, where each session holds the text.
    hits: Vec<SearchHit>,
    /// The last frame before the list was read.
    seq: u64,
}

/// The user's sessions, last active first. Plugins' forks are left out.
#[utoipa::path(get, path = "/api/sessions", params(Filter), responses((status = 200, body = SessionList)))]
async fn list_sessions(State(server): Shared, Query(filter): Query<Filter>) -> Answer<SessionList> {
    let (all, seq) = (server.host.sessions(), server.hub.seq());
    let text = filter.search.filter(|text| !text.is_empty());
    let filter = SessionFilter { workspace: filter.workspace.map(Into::into), with_forks: false };
    let (sessions, hits) = match text {
        Some(text) => all.search(filter, text).await?.into_iter().unzip(),
        None => (block_in_place(|| all.list(&filter))?, Vec::new()),
    };
    Ok(Json(SessionList { sessions, hits, seq }))
}

/// Make a session.
#[utoipa::path(post, path = "/api/sessions", request_body = NewSession, responses((status = 200, body = SessionSummary)))]
async fn create_session(
    State(server): Shared,
    Body(new): Body<NewSession>,
) -> Answer<SessionSummary> {
    let created = server.host.sessions().create(new).await.map_err(|error| match error {
        Error::NotFound(folder) => Error::Invalid(folder),
        other => other,
    });
    Ok(Json(created?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Paging {
    /// The id of a message. Only earlier ones are given.
    before: Option<String>,
    /// At most 1,000, which is the default.
    limit: Option<usize>,
    /// With `link`, each image has an `id` in place of its bytes.
    #[serde(default)]
    #[param(required = false)]
    images: ImageForm,
}

impl Paging {
    fn page(&self) -> Result<Page, Error> {
        Page::parse(self.before.as_deref(), self.limit.unwrap_or(Page::LARGEST))
    }
}

#[derive(Serialize, ToSchema)]
struct SessionState {
    #[serde(flatten)]
    snapshot: Snapshot,
    /// This state holds the session's frames up to this one, and none after.
    seq: u64,
}

/// A session or a fork, with its newest messages and all that is under way.
#[utoipa::path(get, path = "/api/sessions/{id}", params(Paging), responses((status = 200, body = SessionState)))]
async fn get_session(
    State(server): Shared,
    Path(id): Path<SessionId>,
    Query(paging): Query<Paging>,
) -> Answer<SessionState> {
    let (sessions, page) = (server.host.sessions(), paging.page()?);
    let (snapshot, seq) =
        block_in_place(|| sessions.snapshot(&id, page, paging.images, || server.hub.seq()))?;
    Ok(Json(SessionState { snapshot, seq }))
}

/// Rename a session, or change its model, effort or mode.
#[utoipa::path(patch, path = "/api/sessions/{id}", request_body = SettingsChange, responses((status = 200, body = SessionSummary)))]
async fn change_session(
    State(server): Shared,
    Path(id): Path<SessionId>,
    Body(change): Body<SettingsChange>,
) -> Answer<SessionSummary> {
    Ok(Json(server.host.sessions().change(&id, change).await?))
}

#[derive(Serialize, ToSchema)]
struct Deleted {
    undelivered: Vec<Waiting>,
}

/// Erase a session. Its ephemeral forks go with it; its durable ones keep what they refer to.
#[utoipa::path(delete, path = "/api/sessions/{id}", responses((status = 200, body = Deleted)))]
async fn delete_session(State(server): Shared, Path(id): Path<SessionId>) -> Answer<Deleted> {
    Ok(Json(Deleted { undelivered: server.host.sessions().delete(&id).await? }))
}

/// A page of the history, oldest first.
#[utoipa::path(get, path = "/api/sessions/{id}/messages", params(Paging), responses((status = 200, body = MessagePage)))]
async fn list_messages(
    State(server): Shared,
    Path(id): Path<SessionId>,
    Query(paging): Query<Paging>,
) -> Answer<MessagePage> {
    let page = paging.page()?;
    Ok(Json(block_in_place(|| server.host.sessions().messages(&id, page, paging.images))?))
}

/// The bytes of an image that a message has as a link.
#[utoipa::path(get, path = "/api/sessions/{id}/images/{image}", responses((status = 200, description = "The image", content_type = "image/*")))]
async fn get_image(
    State(server): Shared,
    Path((id, image)): Path<(SessionId, String)>,
) -> Result<impl IntoResponse, Refusal> {
    let image = block_in_place(|| server.host.sessions().image(&id, &image))?;
    let bytes = BASE64_STANDARD.decode(image.base64).map_err(|it| Error::Other(it.to_string()))?;
    // An id is a digest of the bytes. Nothing of an ephemeral session may reach the browser's disk.
    let caching =
        if id.is_ephemeral() { "no-store" } else { "private, max-age=31536000, immutable" };
    Ok(([(CONTENT_TYPE, image.media_type), (CACHE_CONTROL, caching.into())], bytes))
}

/// The whole log.
#[utoipa::path(get, path = "/api/sessions/{id}/export", responses((status = 200, body = Export)))]
async fn export_session(State(server): Shared, Path(id): Path<SessionId>) -> Answer<Export> {
    Ok(Json(block_in_place(|| server.host.sessions().export(&id))?))
}
