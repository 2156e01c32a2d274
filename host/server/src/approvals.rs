use axum::Json;
use axum::extract::State;
use serde::Serialize;
use sideroom_protocol::{ApprovalId, ApprovalRequest, Decision};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{Answer, Body, Done, Path};
use super::{Routes, Shared};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_approvals)).routes(routes!(answer_approval))
}

#[derive(Serialize, ToSchema)]
struct ApprovalList {
    approvals: Vec<ApprovalRequest>,
}

/// The calls and plugins' questions that wait for the user, in all sessions, oldest first.
#[utoipa::path(get, path = "/api/approvals", responses((status = 200, body = ApprovalList)))]
async fn list_approvals(State(server): Shared) -> Json<ApprovalList> {
    Json(ApprovalList { approvals: server.host.approvals().pending() })
}

/// Allow, answer or refuse one.
#[utoipa::path(post, path = "/api/approvals/{id}", request_body = Decision, responses((status = 200, body = Done)))]
async fn answer_approval(
    State(server): Shared,
    Path(id): Path<ApprovalId>,
    Body(decision): Body<Decision>,
) -> Answer<Done> {
    server.host.approvals().answer(&id, decision).await?;
    Ok(Json(Done {}))
}
