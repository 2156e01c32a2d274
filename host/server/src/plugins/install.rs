use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use sideroom_protocol::{Consent, Installation};
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::extract::{Answer, Body, Done, Path};
use crate::{Routes, Shared};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(install_plugin))
        .routes(routes!(update_plugin))
        .routes(routes!(roll_back_plugin))
        .routes(routes!(remove_plugin))
        .routes(routes!(list_consents))
        .routes(routes!(answer_consent))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewPlugin {
    /// A path on the server's machine, an https:// URL, or oci://REGISTRY/NAME:TAG.
    source: String,
}

/// Install a plugin, or another version of one. If it asks for something new, it waits for a consent.
#[utoipa::path(post, path = "/api/plugins", request_body = NewPlugin, responses((status = 200, body = Installation)))]
async fn install_plugin(State(server): Shared, Body(new): Body<NewPlugin>) -> Answer<Installation> {
    Ok(Json(server.host.plugins().install(&new.source).await?))
}

/// Fetch a plugin again from where it came. If it asks for something new, it waits for a consent.
#[utoipa::path(post, path = "/api/plugins/{name}/update", responses((status = 200, body = Installation)))]
async fn update_plugin(State(server): Shared, Path(name): Path<String>) -> Answer<Installation> {
    Ok(Json(server.host.plugins().update(&name).await?))
}

/// Go back to the version before.
#[utoipa::path(post, path = "/api/plugins/{name}/rollback", responses((status = 200, body = Installation)))]
async fn roll_back_plugin(State(server): Shared, Path(name): Path<String>) -> Answer<Installation> {
    Ok(Json(server.host.plugins().roll_back(&name).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Removal {
    /// Keep its storage, settings and secrets for a later install.
    #[serde(default)]
    keep_data: bool,
}

/// Remove an installed plugin, with its grants, storage, settings and secrets.
#[utoipa::path(post, path = "/api/plugins/{name}/remove", request_body = Removal, responses((status = 200, body = Done)))]
async fn remove_plugin(
    State(server): Shared,
    Path(name): Path<String>,
    Body(removal): Body<Removal>,
) -> Answer<Done> {
    server.host.plugins().remove(&name, removal.keep_data).await?;
    Ok(Json(Done {}))
}

#[derive(Serialize, ToSchema)]
struct ConsentList {
    consents: Vec<Consent>,
}

/// The installs, updates, rebuilds and workspace plugins that wait for the user.
#[utoipa::path(get, path = "/api/consents", responses((status = 200, body = ConsentList)))]
async fn list_consents(State(server): Shared) -> Json<ConsentList> {
    Json(ConsentList { consents: server.host.plugins().consents() })
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ConsentAnswer {
    allow: bool,
}

/// Allow or decline. Answers once an allowed plugin is live.
#[utoipa::path(post, path = "/api/consents/{id}", request_body = ConsentAnswer, responses((status = 200, body = Done)))]
async fn answer_consent(
    State(server): Shared,
    Path(id): Path<String>,
    Body(answer): Body<ConsentAnswer>,
) -> Answer<Done> {
    server.host.plugins().answer_consent(&id, answer.allow).await?;
    Ok(Json(Done {}))
}
