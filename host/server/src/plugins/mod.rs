mod install;
mod kept;
mod settings;

use axum::Json;
use axum::extract::State;
use serde::Serialize;
use sideroom_protocol::PluginInfo;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{Answer, Done, Path};
use super::{Routes, Shared};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_plugins))
        .routes(routes!(enable_plugin))
        .routes(routes!(disable_plugin))
        .routes(routes!(restart_plugin))
        .routes(routes!(get_plugin_log))
        .merge(install::routes())
        .merge(kept::routes())
        .merge(settings::routes())
}

#[derive(Serialize, ToSchema)]
struct PluginList {
    plugins: Vec<PluginInfo>,
}

/// The loaded plugins and those in the workspace, with what each may do.
#[utoipa::path(get, path = "/api/plugins", responses((status = 200, body = PluginList)))]
async fn list_plugins(State(server): Shared) -> Json<PluginList> {
    Json(PluginList { plugins: server.host.plugins().list() })
}

/// Turn a plugin on, or lift its quarantine.
#[utoipa::path(post, path = "/api/plugins/{name}/enable", responses((status = 200, body = Done)))]
async fn enable_plugin(State(server): Shared, Path(name): Path<String>) -> Answer<Done> {
    server.host.plugins().set_enabled(&name, true).await?;
    Ok(Json(Done {}))
}

/// Turn a plugin off, and end its running calls. What it has stored is kept.
#[utoipa::path(post, path = "/api/plugins/{name}/disable", responses((status = 200, body = Done)))]
async fn disable_plugin(State(server): Shared, Path(name): Path<String>) -> Answer<Done> {
    server.host.plugins().set_enabled(&name, false).await?;
    Ok(Json(Done {}))
}

/// Drop a plugin's idle instances. Nothing that it has stored is lost.
#[utoipa::path(post, path = "/api/plugins/{name}/restart", responses((status = 200, body = Done)))]
async fn restart_plugin(State(server): Shared, Path(name): Path<String>) -> Answer<Done> {
    server.host.plugins().restart(&name)?;
    Ok(Json(Done {}))
}

#[derive(Serialize, ToSchema)]
struct PluginLog {
    text: String,
}

/// The end of what a plugin has logged or printed, in any process.
#[utoipa::path(get, path = "/api/plugins/{name}/log", responses((status = 200, body = PluginLog)))]
async fn get_plugin_log(State(server): Shared, Path(name): Path<String>) -> Answer<PluginLog> {
    let text = server.host.plugins().log(&name)?;
    Ok(Json(PluginLog { text }))
}
