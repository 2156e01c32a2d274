//! Lists the plugins, and finds one by its name.

use std::path::Path;
use std::sync::Arc;

use sideroom_api::{Error, PluginId, Result};
use sideroom_protocol::{InstalledInfo, PluginInfo};
use sideroom_runtime::{Manifest, PluginStatus, ToolGuess};

use crate::launched::LaunchedPlugins;
use crate::loader::Loader;
use crate::workspace::{Found, WorkspacePlugins};

pub struct Catalog {
    pub(crate) loader: Arc<Loader>,
    pub(crate) launched: Arc<LaunchedPlugins>,
    pub(crate) workspace: Arc<WorkspacePlugins>,
}

impl Catalog {
    /// Finds a plugin by its name or by `NAME@ORIGIN`. A name that several have means the one that is enabled.
    pub fn named(&self, name: &str) -> Result<PluginId> {
        let all = self.loader.runtime.plugins();
        let meant: Vec<_> = all.iter().filter(|it| it.id.is_meant_by(name)).collect();
        if let Some(enabled) = meant.iter().find(|it| it.enabled) {
            return Ok(enabled.id.clone());
        }
        the_only(meant.iter().map(|it| &it.id).collect())?.ok_or_else(|| {
            if self.workspace.consents().iter().any(|it| it.name == name) {
                return Error::Conflict(format!(
                    "{name} lies in the workspace, and waits for your consent; run `sideroom plugin allow {name}`"
                ));
            }
            let known: Vec<_> = all.iter().map(|it| it.id.name()).collect();
            Error::NotFound(format!(
                "there is no plugin {name}; the plugins are: {}. One that you load with --plugin is off without that option",
                known.join(", ")
            ))
        })
    }

    /// A plugin's name, with its origin if another has that name too.
    pub fn distinct_name(&self, id: &PluginId) -> String {
        let all = self.loader.runtime.plugins();
        let is_shared = all.iter().any(|it| it.id.name() == id.name() && it.id != *id);
        if is_shared { id.as_str() } else { id.name() }.into()
    }

    /// Fails if another plugin of this one's name is enabled.
    pub(crate) fn check_name_is_free(&self, id: &PluginId) -> Result<()> {
        let (mut all, name) = (self.loader.runtime.plugins().into_iter(), id.name());
        match all
            .find(|it| it.enabled && !it.manifest.gives_way && it.id.name() == name && it.id != *id)
        {
            Some(first) => Err(Error::Conflict(format!(
                "the plugin from {} is also named {name}; run `sideroom plugin disable {name}` first",
                first.origin
            ))),
            None => Ok(()),
        }
    }

    pub fn list(&self) -> Vec<PluginInfo> {
        let mut infos: Vec<_> =
            self.loader.runtime.plugins().into_iter().map(|it| self.info(it)).collect();
        for Found { consent, manifest, .. } in self.workspace.unallowed() {
            if !infos.iter().any(|it| it.origin == consent.origin && it.name == consent.name) {
                let info = described(manifest, consent.origin);
                infos.push(PluginInfo { awaits_consent: Some(consent.id), ..info });
            }
        }
        infos
    }

    /// The hooks of a plugin that miss their tool by a slip in its name.
    pub(crate) fn misspelled_hooks(&self, manifest: &Manifest) -> Vec<String> {
        let unknown = manifest.unknown_hooked_tools(&self.loader.runtime.tool_names());
        let misspelled = unknown.into_iter().filter(|it| it.guess == ToolGuess::Misspelled);
        misspelled
            .map(|it| format!("a hook of the plugin {} never runs: {}", manifest.name, it.text))
            .collect()
    }

    fn info(&self, status: PluginStatus) -> PluginInfo {
        let PluginStatus { id, origin, manifest, enabled, quarantined, last_error, clashes } =
            status;
        let build = self.launched.build_state(Path::new(&origin));
        let loaded = self.loader.loaded.lock();
        let live = loaded.plugins.get(&id);
        let failure = live.and_then(|live| live.failure.clone()).or(last_error);
        let installed = live.and_then(|live| live.release.clone()).map(|release| InstalledInfo {
            source: release.source,
            digest: release.digest,
            previous_version: loaded.record(&id).and_then(|it| Some(it.previous.clone()?.version)),
        });
        let problems =
            failure.into_iter().chain(clashes).chain(self.misspelled_hooks(&manifest)).collect();
        PluginInfo {
            enabled,
            quarantined,
            problems,
            build,
            installed,
            ..described(manifest, origin)
        }
    }
}

/// Fails if a name fits several plugins.
pub(crate) fn the_only(meant: Vec<&PluginId>) -> Result<Option<PluginId>> {
    let [first, _, ..] = meant[..] else { return Ok(meant.first().copied().cloned()) };
    let choices: Vec<_> = meant.iter().map(|id| id.as_str()).collect();
    Err(Error::Conflict(format!(
        "several plugins are named {}; say which: {}",
        first.name(),
        choices.join(" or ")
    )))
}

/// What a manifest alone tells of a plugin.
fn described(manifest: Manifest, origin: String) -> PluginInfo {
    PluginInfo {
        permissions: manifest.requested_grants(),
        name: manifest.name,
        version: manifest.version,
        description: manifest.description,
        origin,
        enabled: false,
        quarantined: false,
        commands: manifest.commands,
        tools: manifest.tools,
        problems: Vec::new(),
        build: None,
        installed: None,
        awaits_consent: None,
    }
}
