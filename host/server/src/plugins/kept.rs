use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use sideroom_protocol::KeptInfo;
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::extract::{Answer, Body, Done, Path};
use crate::{Routes, Shared};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_kept_data))
        .routes(routes!(erase_kept_data))
        .routes(routes!(restore_kept_data))
}

#[derive(Serialize, ToSchema)]
struct KeptList {
    kept: Vec<KeptInfo>,
}

/// The data of the plugins that were removed, or that ran only with `--plugin`.
#[utoipa::path(get, path = "/api/kept-data", responses((status = 200, body = KeptList)))]
async fn list_kept_data(State(server): Shared) -> Answer<KeptList> {
    Ok(Json(KeptList { kept: server.host.plugins().kept_data()? }))
}

/// Erase the data that is kept for a plugin.
#[utoipa::path(delete, path = "/api/kept-data/{name}", responses((status = 200, body = Done)))]
async fn erase_kept_data(State(server): Shared, Path(name): Path<String>) -> Answer<Done> {
    server.host.plugins().erase_kept_data(&name).await?;
    Ok(Json(Done {}))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Restoration {
    /// Let it replace what the installed plugin has stored.
    #[serde(default)]
    replace: bool,
}

/// Give kept data to the installed plugin of its name.
#[utoipa::path(post, path = "/api/kept-data/{name}/restore", request_body = Restoration, responses((status = 200, body = Done)))]
async fn restore_kept_data(
    State(server): Shared,
    Path(name): Path<String>,
    Body(restoration): Body<Restoration>,
) -> Answer<Done> {
    server.host.plugins().restore_kept_data(&name, restoration.replace).await?;
    Ok(Json(Done {}))
}
