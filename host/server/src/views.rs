use axum::Json;
use serde::{Deserialize, Serialize};
use sideroom_protocol::view::{Interaction, Reaction};
use sideroom_protocol::{Cards, Completions, RenderedView, Screen, SessionId};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use super::extract::{Answer, Body, Localized, Path, Query};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(render_views))
        .routes(routes!(act_in_view))
        .routes(routes!(draw_cards))
        .routes(routes!(complete_word))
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

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Stretch {
    /// The number of the first entry. Without it, the stretch starts with the log.
    from: Option<u64>,
    /// The number after the last entry. Without it, the stretch ends with the log.
    before: Option<u64>,
}

/// The cards that plugins draw for their own entries and for tool calls.
#[utoipa::path(get, path = "/api/sessions/{id}/cards", params(Stretch), responses((status = 200, body = Cards)))]
async fn draw_cards(
    Path(id): Path<SessionId>,
    Localized(host): Localized,
    Query(Stretch { from, before }): Query<Stretch>,
) -> Answer<Cards> {
    let within = from.unwrap_or(0)..before.unwrap_or(u64::MAX);
    Ok(Json(host.extensions().cards(&id, within).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct TypedWord {
    screen: Screen,
    /// From the last white space to the caret.
    word: String,
}

/// What the plugins suggest for a word in the composer.
#[utoipa::path(post, path = "/api/completions", request_body = TypedWord, responses((status = 200, body = Completions)))]
async fn complete_word(
    Localized(host): Localized,
    Body(typed): Body<TypedWord>,
) -> Answer<Completions> {
    Ok(Json(host.extensions().complete(typed.screen, &typed.word).await?))
}
