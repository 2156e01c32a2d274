use axum::Json;
use serde::{Deserialize, Serialize};
use sideroom_protocol::view::{Interaction, Reaction};
use sideroom_protocol::{RenderedView, Screen};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::extract::{Answer, Body, Localized, Path};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(render_views)).routes(routes!(act_in_view))
}

#[derive(Serialize, ToSchema)]
struct ViewList {
    views: Vec<RenderedView>,
}

/// What the plugins show on a screen, in the language of `Accept-Language`.
#[utoipa::path(post, path = "/api/views", request_body = Screen, responses((status = 200, body = ViewList)))]
async fn render_views(Localized(host): Localized, Body(screen): Body<Screen>) -> Answer<ViewList> {
    Ok(Json(ViewList { views: host.extensions().render(screen).await? }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Act {
    screen: Screen,
    interaction: Interaction,
}

/// Pass on what the user did in a plugin's view.
#[utoipa::path(post, path = "/api/views/{plugin}/act", request_body = Act, responses((status = 200, body = Reaction)))]
async fn act_in_view(
    Path(plugin): Path<String>,
    Localized(host): Localized,
    Body(act): Body<Act>,
) -> Answer<Reaction> {
    Ok(Json(host.extensions().interact(&plugin, act.screen, &act.interaction).await?))
}
