use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use sideroom_api::{Call, Failure, Page, RenderedView, SessionId, StorageArea, StorageScope};
use sideroom_manifest::PlaceKind;
use sideroom_view::{Interaction, Reaction, Slot};

use super::view_checks;
use crate::Runtime;
use crate::bindings::guest::views;
use crate::deadline::Budget;
use crate::imports::State;
use crate::plugin::{Plugin, invoke};

/// A screen of one client: the call's session or, without one, the new-session page.
pub struct Place {
    /// Canonical.
    pub workspace: PathBuf,
    /// What each plugin, by its name, has asked this client to remember here.
    pub states: BTreeMap<String, String>,
    /// The text of its main composer, for an action.
    pub draft: Option<String>,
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
        let (mut rendered, mut keys) = (Vec::new(), BTreeSet::new());
        for plugin in &self.plugin_set().enabled {
            let Some(place) = place.for_plugin(plugin, call) else { continue };
            let (mut slots, error) = match render(plugin, call, &place).await {
                Ok(slots) => (slots, None),
                Err(failure) => (Vec::new(), Some(failure.message)),
            };
            claim_keys(plugin, &mut slots, &mut keys);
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
        let (plugin_set, draft) = (self.plugin_set(), &place.draft);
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
        let lend_draft = |state: &mut State| state.draft = draft.clone();
        let acting = invoke!(
            plugin,
            call,
            Budget::Call,
            views.call_act(&place, &interaction),
            lend_draft,
            |_| ()
        );
        view_checks::parse(plugin, &acting.await??)
    }
}

async fn render(
    plugin: &Plugin,
    call: &Arc<Call>,
    place: &views::Place,
) -> Result<Vec<Slot>, Failure> {
    if is_dormant(plugin, call) {
        return Ok(Vec::new());
    }
    let tree = invoke!(plugin, call, Budget::Hook, views.call_render(place)).await??;
    view_checks::slots(plugin, &tree)
}

/// Whether a plugin with `lazy-views` has yet to store anything for the call's session. Finding that
/// out needs no compiled code.
pub(super) fn is_dormant(plugin: &Plugin, call: &Call) -> bool {
    let is_used = |session: &SessionId| {
        let (agent, id) = (&call.agent, plugin.id());
        let area = StorageArea::new(id.clone(), StorageScope::Session(session.clone()), call);
        let newest = Page { before: None, limit: 1 };
        let keys = || agent.storage().and_then(|it| it.keys(&area, ""));
        let entries = || agent.sessions().and_then(|it| it.entries(session, id, newest));
        keys().is_ok_and(|it| !it.is_empty()) || entries().is_ok_and(|it| !it.is_empty())
    };
    plugin.manifest().lazy_views && !call.session.as_ref().is_some_and(|it| is_used(&it.id))
}

/// Drops each shortcut whose key is `taken` already, and adds the keys of the others.
fn claim_keys(plugin: &Plugin, slots: &mut Vec<Slot>, taken: &mut BTreeSet<String>) {
    slots.retain(|slot| {
        let Slot::Shortcut { key, .. } = slot else { return true };
        let is_free = taken.insert(key.clone());
        if !is_free {
            let line = format!("warning: an earlier shortcut has {key}; choose another key\n");
            plugin.profile.log.push(line.as_bytes(), false);
        }
        is_free
    });
}
