//! Plugins' JSON methods, by name and on the paths that their manifests claim.

use axum::Json;
use axum::extract::{FromRequest, Request, State};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use sideroom_protocol::Failure;
use utoipa_axum::routes;

use super::extract::{Answer, Body, Localized, Path, Query};
use super::{Routes, Shared};

type Object = Map<String, Value>;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(run_remote))
}

/// Call a plugin's method. Its own docs give the body and the result.
#[utoipa::path(post, path = "/api/remote/{namespace}/{method}", request_body = Object, responses((status = 200, body = Object)))]
async fn run_remote(
    Path((namespace, method)): Path<(String, String)>,
    Localized(host): Localized,
    Body(body): Body<Object>,
) -> Answer<Box<RawValue>> {
    let remote = host.extensions().remote_named(&format!("{namespace}/{method}"))?;
    Ok(Json(host.extensions().run_remote(remote, body).await?))
}

/// Gets every request that no route of the host's takes, so a plugin cannot shadow one. The query's
/// parameters join the body, and the path's win over both.
pub async fn claimed_route(
    State(server): Shared,
    Localized(host): Localized,
    Query(query): Query<Object>,
    request: Request,
) -> Answer<Box<RawValue>> {
    let (method, path) = (request.method().as_str(), request.uri().path());
    let remote = host.extensions().remote_at(method, path).ok_or_else(|| {
        Failure::new(
            404,
            "not-found",
            format!("nothing answers {method} {path}; /api/openapi.json lists the routes"),
        )
    })?;
    let Body(mut body) = Body::<Object>::from_request(request, &server).await?;
    body.extend(query);
    Ok(Json(host.extensions().run_remote(remote, body).await?))
}
