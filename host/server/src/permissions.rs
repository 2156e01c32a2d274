use axum::Json;
use axum::extract::State;
use sideroom_protocol::{NewPermission, PermissionList, SessionId};
use utoipa_axum::routes;

use super::extract::{Answer, Body, Path};
use super::{Routes, Shared};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_permissions, add_permission))
        .routes(routes!(revoke_permission))
}

/// All that is allowed in this session without asking.
#[utoipa::path(get, path = "/api/sessions/{id}/permissions", responses((status = 200, body = PermissionList)))]
async fn list_permissions(
    State(server): Shared,
    Path(id): Path<SessionId>,
) -> Answer<PermissionList> {
    Ok(Json(server.host.permissions().list(&id)?))
}

/// Remember a rule, and get the list as it then is.
#[utoipa::path(post, path = "/api/sessions/{id}/permissions", request_body = NewPermission, responses((status = 200, body = PermissionList)))]
async fn add_permission(
    State(server): Shared,
    Path(id): Path<SessionId>,
    Body(new): Body<NewPermission>,
) -> Answer<PermissionList> {
    server.host.permissions().allow(&id, new).await?;
    Ok(Json(server.host.permissions().list(&id)?))
}

/// Revoke one, and get the list as it then is.
#[utoipa::path(delete, path = "/api/sessions/{id}/permissions/{permission}", responses((status = 200, body = PermissionList)))]
async fn revoke_permission(
    State(server): Shared,
    Path((id, permission)): Path<(SessionId, String)>,
) -> Answer<PermissionList> {
    server.host.permissions().revoke(&id, Some(&permission)).await?;
    Ok(Json(server.host.permissions().list(&id)?))
}
