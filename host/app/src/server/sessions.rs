use std::path::PathBuf;

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use sideroom_agent::{
    Export, MessageView, SessionFilter, SessionSummary, SettingsChange, Snapshot,
};
use sideroom_api::{Agent, Author, Error, Mode, Page, Waiting};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::extract::{Answer, Body, Path, Query};
use super::{Routes, Shared};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_sessions, create_session))
        .routes(routes!(get_session, change_session, delete_session))
        .routes(routes!(list_messages))
        .routes(routes!(export_session))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Filter {
    workspace: Option<String>,
    /// Text that the title or a message holds.
    search: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct SessionList {
    sessions: Vec<SessionSummary>,
    /// The last frame before the list was read.
    seq: u64,
}

/// The user's sessions, last active first. Plugins' forks are left out.
#[utoipa::path(get, path = "/api/sessions", params(Filter), responses((status = 200, body = SessionList)))]
async fn list_sessions(State(server): Shared, Query(filter): Query<Filter>) -> Answer<SessionList> {
    let (agent, seq) = (server.host.agent.clone(), server.hub.seq());
    let workspace =
        filter.workspace.map(|path| agent.normalize_folder(path.as_ref())).transpose()?;
    let filter = SessionFilter { workspace, text: filter.search, with_forks: false };
    Ok(Json(SessionList {
        sessions: tokio::task::block_in_place(|| agent.sessions(&filter))?,
        seq,
    }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewSession {
    /// An absolute path, or one that starts with `~`.
    #[schema(value_type = String)]
    workspace: PathBuf,
    model: Option<String>,
    effort: Option<String>,
    mode: Option<Mode>,
}

/// Make a session.
#[utoipa::path(post, path = "/api/sessions", request_body = NewSession, responses((status = 200, body = SessionSummary)))]
async fn create_session(
    State(server): Shared,
    Body(new): Body<NewSession>,
) -> Answer<SessionSummary> {
    let mut settings = server.host.default_settings();
    settings.model = new.model.unwrap_or(settings.model);
    settings.effort = new.effort.or(settings.effort).filter(|effort| !effort.is_empty());
    settings.posture.mode = new.mode.unwrap_or(settings.posture.mode);
    let created =
        server.host.agent.create_session(&new.workspace, settings).map_err(|error| match error {
            Error::NotFound(folder) => Error::Invalid(folder),
            other => other,
        });
    Ok(Json(server.host.agent.summary(&created?)))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Paging {
    /// The id of a message. Only earlier ones are given.
    before: Option<String>,
    /// At most 1,000, which is the default.
    limit: Option<usize>,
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
    Path(id): Path<String>,
    Query(paging): Query<Paging>,
) -> Answer<SessionState> {
    let (snapshot, seq) = server.host.agent.snapshot(&id, paging.page()?, || server.hub.seq())?;
    Ok(Json(SessionState { snapshot, seq }))
}

/// Rename a session, or change its model, effort or mode.
#[utoipa::path(patch, path = "/api/sessions/{id}", request_body = SettingsChange, responses((status = 200, body = SessionSummary)))]
async fn change_session(
    State(server): Shared,
    Path(id): Path<String>,
    Body(change): Body<SettingsChange>,
) -> Answer<SessionSummary> {
    let agent = &server.host.agent;
    let changed = agent.change_settings(&id, change, Author::User)?;
    agent.recheck_jobs().await;
    Ok(Json(agent.summary(&changed)))
}

#[derive(Serialize, ToSchema)]
struct Deleted {
    undelivered: Vec<Waiting>,
}

/// Erase a session. Its ephemeral forks go with it; its durable ones keep what they refer to.
#[utoipa::path(delete, path = "/api/sessions/{id}", responses((status = 200, body = Deleted)))]
async fn delete_session(State(server): Shared, Path(id): Path<String>) -> Answer<Deleted> {
    Ok(Json(Deleted { undelivered: server.host.agent.delete(&id)? }))
}

#[derive(Serialize, ToSchema)]
struct MessagePage {
    messages: Vec<MessageView>,
    has_more: bool,
}

/// A page of the history, oldest first.
#[utoipa::path(get, path = "/api/sessions/{id}/messages", params(Paging), responses((status = 200, body = MessagePage)))]
async fn list_messages(
    State(server): Shared,
    Path(id): Path<String>,
    Query(paging): Query<Paging>,
) -> Answer<MessagePage> {
    let agent = &server.host.agent;
    let (messages, has_more) = agent.transcript(&agent.header(&id)?, paging.page()?)?;
    Ok(Json(MessagePage { messages, has_more }))
}

/// The whole log.
#[utoipa::path(get, path = "/api/sessions/{id}/export", responses((status = 200, body = Export)))]
async fn export_session(State(server): Shared, Path(id): Path<String>) -> Answer<Export> {
    let agent = &server.host.agent;
    Ok(Json(agent.export(&agent.header(&id)?)?))
}
