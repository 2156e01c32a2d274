//! Lists the plugins, and finds one by its name.

use std::path::Path;
use std::sync::Arc;

use sideroom_api::{Error, PluginId, Result};
use sideroom_protocol::{InstalledInfo, PluginInfo};
use sideroom_runtime::{Manifest, PluginStatus};

use crate::launched::LaunchedPlugins;
use crate::loader::Loader;
use crate::workspace::{Found, WorkspacePlugins};

pub struct Catalog {
    pub(crate) loader: Arc<Loader>,
    pub(crate) launched: Arc<LaunchedPlugins>,
    pub(crate) workspace: Arc<WorkspacePlugins>,
}

impl Catalog {
    /// Finds a plugin by its name. Of two with one name, it is the one that is enabled.
    pub fn named(&self, name: &str) -> Result<PluginId> {
        let all = self.loader.runtime.plugins();
        let named = all.iter().filter(|it| it.id.name() == name).max_by_key(|it| it.enabled);
        named.map(|it| it.id.clone()).ok_or_else(|| {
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
        let problems = failure.into_iter().chain(clashes).collect();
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
