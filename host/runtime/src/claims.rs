//! Which plugin answers to which name. Built from manifests alone, so that a plugin costs nothing
//! where it has no claim.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use sideroom_api::PluginId;

use crate::Manifest;
use crate::plugin::Plugin;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Claim {
    Command(String),
    Tool(String),
    Namespace(String),
    /// By its shape.
    Route(String),
    Frame(String),
    Provider(String),
}

impl Claim {
    pub fn provider_of(model: &str) -> Self {
        Self::Provider(model.split('/').next().unwrap_or(model).into())
    }
}

impl std::fmt::Display for Claim {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Command(name) => write!(out, "the command /{name}"),
            Self::Tool(name) => write!(out, "the tool `{name}`"),
            Self::Namespace(name) => write!(out, "the remote namespace `{name}`"),
            Self::Route(shape) => write!(out, "the route {shape}"),
            Self::Provider(name) => write!(out, "the model provider `{name}`"),
            Self::Frame(name) => write!(out, "the frame type `{name}`"),
        }
    }
}

/// The plugins at one moment. A call keeps the one that it began with.
#[derive(Default)]
pub(crate) struct PluginSet {
    /// In the order of loading.
    pub loaded: Vec<Arc<Plugin>>,
    pub disabled: HashSet<PluginId>,
    /// The host's own.
    reserved: Vec<Claim>,
    pub enabled: Vec<Arc<Plugin>>,
    /// Each with the plugin that lost.
    pub clashes: Vec<(PluginId, String)>,
    /// None stands for the host.
    holders: HashMap<Claim, Option<Arc<Plugin>>>,
}

impl PluginSet {
    pub fn with_loaded(&self, loaded: Vec<Arc<Plugin>>) -> Arc<Self> {
        Self::new(loaded, self.disabled.clone(), self.reserved.clone()).into()
    }

    pub fn with_disabled(&self, disabled: HashSet<PluginId>) -> Arc<Self> {
        Self::new(self.loaded.clone(), disabled, self.reserved.clone()).into()
    }

    pub fn with_reserved(&self, reserved: Vec<Claim>) -> Arc<Self> {
        Self::new(self.loaded.clone(), self.disabled.clone(), reserved).into()
    }

    /// In a clash, the first keeps the name.
    fn new(loaded: Vec<Arc<Plugin>>, disabled: HashSet<PluginId>, reserved: Vec<Claim>) -> Self {
        let switched_on = || loaded.iter().filter(|plugin| !disabled.contains(plugin.id()));
        let is_displaced = |plugin: &Plugin| {
            plugin.manifest().gives_way && switched_on().any(|other| displaces(other, plugin))
        };
        let enabled: Vec<_> = switched_on().filter(|it| !is_displaced(it)).cloned().collect();
        let mut holders: HashMap<_, _> =
            reserved.iter().map(|claim| (claim.clone(), None)).collect();
        let mut clashes = Vec::new();
        for plugin in &enabled {
            for claim in claims_of(plugin.manifest()) {
                match holders.entry(claim) {
                    Entry::Vacant(free) => drop(free.insert(Some(plugin.clone()))),
                    Entry::Occupied(taken) => {
                        let holder = taken.get().as_ref().map(|holder| holder.id());
                        if holder != Some(plugin.id()) {
                            clashes.push((plugin.id().clone(), clash(taken.key(), holder, plugin)));
                        }
                    }
                }
            }
        }
        Self { loaded, disabled, reserved, enabled, clashes, holders }
    }

    pub fn holder(&self, claim: &Claim) -> Option<&Arc<Plugin>> {
        self.holders.get(claim)?.as_ref()
    }

    /// Whether a plugin or the host has it.
    pub fn is_taken(&self, claim: &Claim) -> bool {
        self.holders.contains_key(claim)
    }

    pub fn holds(&self, plugin: &Plugin, claim: &Claim) -> bool {
        self.holder(claim).is_some_and(|holder| holder.id() == plugin.id())
    }

    pub fn disabled_claimant(&self, claim: &Claim) -> Option<&Arc<Plugin>> {
        self.loaded.iter().find(|plugin| {
            self.disabled.contains(plugin.id())
                && claims_of(plugin.manifest()).any(|own| own == *claim)
        })
    }

    /// The host's tools, and those that any plugin claims, even a disabled one.
    pub fn tool_names(&self) -> BTreeSet<String> {
        let reserved = self.reserved.iter().filter_map(|claim| match claim {
            Claim::Tool(name) => Some(name),
            _ => None,
        });
        reserved.chain(self.loaded.iter().flat_map(|it| &it.manifest().tools)).cloned().collect()
    }

    pub fn exporting(&self, interface: &str) -> impl Iterator<Item = &Arc<Plugin>> {
        self.enabled.iter().filter(move |plugin| plugin.exports.contains(interface))
    }
}

fn claims_of(manifest: &Manifest) -> impl Iterator<Item = Claim> {
    let Manifest { commands, tools, remotes, frames, models, .. } = manifest;
    let routes = remotes.iter().filter_map(|remote| remote.route.as_ref());
    (commands.iter().map(|command| Claim::Command(command.name.clone())))
        .chain(tools.iter().cloned().map(Claim::Tool))
        .chain(remotes.iter().map(|remote| Claim::Namespace(remote.namespace().into())))
        .chain(routes.map(|route| Claim::Route(route.shape())))
        .chain(frames.iter().cloned().map(Claim::Frame))
        .chain(models.iter().map(|model| Claim::provider_of(model)))
}

/// Whether `other` wants a name of a plugin that gives way.
fn displaces(other: &Plugin, plugin: &Plugin) -> bool {
    let is_wanted = |claim| claims_of(other.manifest()).any(|it| it == claim);
    !other.manifest().gives_way
        && (other.id().name() == plugin.id().name() || claims_of(plugin.manifest()).any(is_wanted))
}

fn clash(claim: &Claim, holder: Option<&PluginId>, loser: &Plugin) -> String {
    let holder = holder.map_or("Sideroom itself".into(), |id| format!("the plugin {}", id.name()));
    let loser = loser.id().name();
    format!("the plugin {loser} claims {claim}, but {holder} has it and keeps it")
}
