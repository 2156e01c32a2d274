use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use sideroom_api::{Call, Failure, RenderedView, limit_advice};
use sideroom_manifest::PlaceKind;
use sideroom_view::{Interaction, Node, Reaction, Slot};

use crate::Runtime;
use crate::bindings::guest::views;
use crate::deadline::Budget;
use crate::error::Cause;
use crate::plugin::{Plugin, invoke};

/// A screen of one client: the call's session or, without one, the new-session page.
pub struct Place {
    /// Canonical.
    pub workspace: PathBuf,
    /// What each plugin, by its name, has asked this client to remember here.
    pub states: BTreeMap<String, String>,
}

impl Place {
    fn for_plugin(&self, plugin: &Plugin, call: &Call) -> Option<views::Place> {
        let (kind, name) = match call.session {
            Some(_) => (PlaceKind::Session, "session"),
            None => (PlaceKind::NewSession, "new-session"),
        };
        plugin.manifest().views.contains(&kind).then(|| views::Place {
            name: name.into(),
            workspace: self.workspace.display().to_string(),
            state: self.states.get(plugin.id().name()).cloned().unwrap_or_default(),
        })
    }
}

impl Runtime {
    /// The views of all plugins that appear in this place.
    pub async fn render(&self, call: &Arc<Call>, place: &Place) -> Vec<RenderedView> {
        let mut rendered = Vec::new();
        for plugin in &self.plugin_set().enabled {
            let Some(place) = place.for_plugin(plugin, call) else { continue };
            let (slots, error) = match render(plugin, call, &place).await {
                Ok(slots) => (slots, None),
                Err(failure) => (Vec::new(), Some(failure.message)),
            };
            rendered.push(RenderedView { plugin: plugin.id().name().into(), slots, error });
        }
        rendered
    }

    pub async fn act(
        &self,
        call: &Arc<Call>,
        plugin: &str,
        place: &Place,
        interaction: &Interaction,
    ) -> Result<Reaction, Failure> {
        let plugin_set = self.plugin_set();
        let mut named = plugin_set.enabled.iter().filter(|it| it.id().name() == plugin);
        let (plugin, place) =
            named.find_map(|it| Some((it, place.for_plugin(it, call)?))).ok_or_else(|| {
                Failure::new(
                    404,
                    "not-found",
                    format!("no enabled plugin {plugin} has a view here"),
                )
            })?;
        let interaction = serde_json::json!(interaction).to_string();
        let reaction =
            invoke!(plugin, call, Budget::Call, views.call_act(&place, &interaction)).await??;
        parse(plugin, &reaction)
    }
}

async fn render(
    plugin: &Plugin,
    call: &Arc<Call>,
    place: &views::Place,
) -> Result<Vec<Slot>, Failure> {
    let tree = invoke!(plugin, call, Budget::Hook, views.call_render(place)).await??;
    let slots: Vec<Slot> = parse(plugin, &tree)?;
    let beneath = |slot: &Slot| match slot {
        Slot::Panel(panel) => panel.children.iter().map(Node::count).sum(),
        _ => 0,
    };
    let nodes = slots.len() + slots.iter().map(beneath).sum::<usize>();
    let limit = plugin.profile.limits.view_nodes;
    if nodes > limit {
        let advice = limit_advice("view_nodes", limit);
        return Err(unusable(plugin, format!("its view has {nodes} nodes, and {advice}")));
    }
    Ok(slots)
}

fn parse<T: DeserializeOwned>(plugin: &Plugin, json: &str) -> Result<T, Failure> {
    let limit = plugin.profile.limits.view_bytes;
    if json.len() > limit {
        let advice = limit_advice("view_bytes", limit);
        return Err(unusable(plugin, format!("its view has {} bytes, and {advice}", json.len())));
    }
    serde_json::from_str(json)
        .map_err(|error| unusable(plugin, format!("its view is malformed: {error}")))
}

fn unusable(plugin: &Plugin, why: String) -> Failure {
    plugin.error(Cause::Failed(why)).into()
}
