use std::collections::BTreeMap;

use axum::Json;
use axum::extract::State;
use sideroom_protocol::PluginSettings;
use utoipa_axum::routes;

use crate::extract::{Answer, Body, Path};
use crate::{Routes, Shared};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_plugin_settings, change_plugin_settings))
}

/// A plugin's settings, and which of its secrets are set.
#[utoipa::path(get, path = "/api/plugins/{name}/settings", responses((status = 200, body = PluginSettings)))]
async fn get_plugin_settings(
    State(server): Shared,
    Path(name): Path<String>,
) -> Answer<PluginSettings> {
    Ok(Json(server.host.plugins().settings(&name)?))
}

/// Set settings and secrets by their keys, all or none. A null takes a choice back.
#[utoipa::path(patch, path = "/api/plugins/{name}/settings", request_body = Object, responses((status = 200, body = PluginSettings)))]
async fn change_plugin_settings(
    State(server): Shared,
    Path(name): Path<String>,
    Body(changes): Body<BTreeMap<String, serde_json::Value>>,
) -> Answer<PluginSettings> {
    server.host.plugins().configure(&name, changes).await?;
    Ok(Json(server.host.plugins().settings(&name)?))
}
