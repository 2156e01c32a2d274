use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use sideroom_api::{Agent, Call, Error};
use sideroom_core::Host;
use sideroom_runtime::{Place, RenderedView};
use sideroom_view::{Interaction, Reaction};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{Answer, Body, Locale, Path};
use super::{Routes, Shared};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(render_views)).routes(routes!(act_in_view))
}

/// A session's screen or, with only a workspace, the new-session page.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Screen {
    session: Option<String>,
    workspace: Option<String>,
    /// What each plugin, by its name, has asked this client to remember here.
    #[serde(default)]
    states: BTreeMap<String, String>,
}

impl Screen {
    fn open(self, host: &Host, locale: &Arc<str>) -> Result<(Arc<Call>, Place), Error> {
        let session = self.session.map(|id| host.agent.header(&id)).transpose()?;
        let workspace = match (&session, self.workspace) {
            (Some(session), _) => session.workspace.clone(),
            (None, Some(path)) => host.agent.resolve_folder(path.as_ref())?,
            (None, None) => return Err(Error::Invalid("give a `session` or a `workspace`".into())),
        };
        Ok((host.user_call(session, locale), Place { workspace, states: self.states }))
    }
}

#[derive(Serialize, ToSchema)]
struct ViewList {
    views: Vec<RenderedView>,
}

/// What the plugins show on a screen, in the language of `Accept-Language`.
#[utoipa::path(post, path = "/api/views", request_body = Screen, responses((status = 200, body = ViewList)))]
async fn render_views(
    State(server): Shared,
    Locale(locale): Locale,
    Body(screen): Body<Screen>,
) -> Answer<ViewList> {
    let (call, place) = screen.open(&server.host, &locale)?;
    Ok(Json(ViewList { views: server.host.runtime.render(&call, &place).await }))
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
    State(server): Shared,
    Path(plugin): Path<String>,
    Locale(locale): Locale,
    Body(act): Body<Act>,
) -> Answer<Reaction> {
    let (call, place) = act.screen.open(&server.host, &locale)?;
    Ok(Json(server.host.act(&call, &plugin, &place, &act.interaction).await?))
}
