//! What a client can choose from.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use sideroom_protocol::{CommandInfo, Error, Mode};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::extract::{Answer, Query};
use super::{Routes, Shared};

const FOLDERS_LISTED: usize = 1000;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_info))
        .routes(routes!(list_models))
        .routes(routes!(list_commands))
        .routes(routes!(list_folders))
        .routes(routes!(find_files))
        .routes(routes!(get_openapi))
}

#[derive(Serialize, ToSchema)]
struct Info {
    version: &'static str,
    /// The folder that the server was started for.
    workspace: Option<String>,
    /// That of a new session, as is `effort`.
    mode: Mode,
    effort: Option<String>,
    config_file: String,
    /// With `seq`, where to follow `/api/events` from.
    stream: String,
    seq: u64,
}

/// The server and its defaults.
#[utoipa::path(get, path = "/api/info", responses((status = 200, body = Info)))]
async fn get_info(State(server): Shared) -> Json<Info> {
    let defaults = server.host.defaults();
    Json(Info {
        version: env!("CARGO_PKG_VERSION"),
        workspace: defaults.workspace().ok().map(|path| path.display().to_string()),
        mode: defaults.mode(),
        effort: defaults.effort(),
        config_file: defaults.config_file().display().to_string(),
        stream: server.hub.stream.clone(),
        seq: server.hub.seq(),
    })
}

#[derive(Serialize, ToSchema)]
struct ModelList {
    /// Other names of the same providers work too.
    models: Vec<String>,
    default: String,
    /// How to add a model, while the default is `offline` for want of one.
    advice: Option<String>,
}

/// The models that are set up.
#[utoipa::path(get, path = "/api/models", responses((status = 200, body = ModelList)))]
async fn list_models(State(server): Shared) -> Json<ModelList> {
    let defaults = server.host.defaults();
    let (models, default) = (defaults.known_models(), defaults.model_or_offline());
    Json(ModelList { models, default, advice: defaults.model().err() })
}

#[derive(Serialize, ToSchema)]
struct CommandList {
    commands: Vec<CommandInfo>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct CommandQuery {
    /// Also lists those that plugins add in this session.
    session: Option<String>,
    /// The same for a new session in this folder.
    workspace: Option<String>,
}

/// The slash commands that work now. Send one as a message to run it.
#[utoipa::path(get, path = "/api/commands", params(CommandQuery), responses((status = 200, body = CommandList)))]
async fn list_commands(
    State(server): Shared,
    Query(query): Query<CommandQuery>,
) -> Answer<CommandList> {
    let inbox = server.host.inbox();
    let commands = match (query.session, query.workspace) {
        (Some(session), _) => inbox.commands_of(&session.into()).await?,
        (None, Some(workspace)) => inbox.commands_in(workspace.as_ref()).await?,
        (None, None) => inbox.commands(),
    };
    Ok(Json(CommandList { commands }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct FolderQuery {
    /// Absolute, or starting with `~`.
    path: String,
}

#[derive(Serialize, ToSchema)]
struct FolderList {
    /// Canonical.
    path: String,
    parent: Option<String>,
    /// The names of the first 1,000 folders in it, sorted.
    folders: Vec<String>,
}

/// For a folder picker.
#[utoipa::path(get, path = "/api/folders", params(FolderQuery), responses((status = 200, body = FolderList)))]
async fn list_folders(
    State(server): Shared,
    Query(query): Query<FolderQuery>,
) -> Answer<FolderList> {
    let path = server.host.folders().resolve(query.path.as_ref())?;
    let entries = path
        .read_dir()
        .map_err(|error| Error::Denied(format!("cannot list {}: {error}", path.display())))?;
    let folders = entries.flatten().filter(|entry| entry.path().is_dir());
    let mut folders: Vec<_> =
        folders.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    folders.sort_by_cached_key(|name| (name.starts_with('.'), name.to_lowercase()));
    folders.truncate(FOLDERS_LISTED);
    let parent = path.parent().map(|parent| parent.display().to_string());
    Ok(Json(FolderList { path: path.display().to_string(), parent, folders }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct FileQuery {
    workspace: String,
    /// What has been typed after an `@`.
    typed: String,
}

#[derive(Serialize, ToSchema)]
struct FileList {
    /// Each is ready to stand in a message, with its `@`.
    mentions: Vec<String>,
}

/// Completes an `@file` mention, best first.
#[utoipa::path(get, path = "/api/files", params(FileQuery), responses((status = 200, body = FileList)))]
async fn find_files(State(server): Shared, Query(query): Query<FileQuery>) -> Answer<FileList> {
    let mentions =
        server.host.folders().complete_mention(query.workspace.as_ref(), query.typed).await?;
    Ok(Json(FileList { mentions }))
}

/// This description, with the routes that the enabled plugins claim.
#[utoipa::path(get, path = "/api/openapi.json", responses((status = 200, body = Object)))]
async fn get_openapi(State(server): Shared) -> Json<utoipa::openapi::OpenApi> {
    Json(super::openapi::with_claimed_routes(&server.host.extensions().remotes()))
}
