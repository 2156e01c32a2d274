//! What the front ends show of a plugin.

use std::path::Path;

use serde::Serialize;
use sideroom_runtime::{CommandClaim, Grant, Manifest, PluginStatus};
use utoipa::ToSchema;

use super::BuildState;
use super::workspace::Found;
use crate::Host;

#[derive(Serialize, ToSchema)]
pub struct PluginInfo {
    pub name: String,
    pub version: String,
    pub description: String,
    /// `bundled`, a path, a URL or a registry's repository. With its name, its identity.
    pub origin: String,
    pub enabled: bool,
    pub quarantined: bool,
    pub permissions: Vec<Grant>,
    pub commands: Vec<CommandClaim>,
    pub tools: Vec<String>,
    /// Why it does not load, its last crash, and the names that it has lost to another.
    pub problems: Vec<String>,
    /// The last rebuild of a watched plugin.
    pub build: Option<BuildState>,
    /// For one that can be updated and removed.
    pub installed: Option<InstalledInfo>,
    /// For one that lies in the workspace and has never been allowed: the id of its consent.
    pub awaits_consent: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct InstalledInfo {
    /// What an update fetches.
    pub source: String,
    pub digest: String,
    /// What a rollback goes to.
    pub previous_version: Option<String>,
}

impl PluginInfo {
    fn new(manifest: Manifest, origin: String) -> Self {
        Self {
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
}

impl Host {
    pub fn plugin_infos(&self) -> Vec<PluginInfo> {
        let mut infos: Vec<_> =
            self.runtime.plugins().into_iter().map(|it| self.info(it)).collect();
        for Found { consent, manifest, .. } in self.unallowed_in_workspace() {
            if !infos.iter().any(|it| it.origin == consent.origin && it.name == consent.name) {
                let info = PluginInfo::new(manifest, consent.origin);
                infos.push(PluginInfo { awaits_consent: Some(consent.id), ..info });
            }
        }
        infos
    }

    fn info(&self, status: PluginStatus) -> PluginInfo {
        let PluginStatus { id, origin, manifest, enabled, quarantined, last_error, clashes } =
            status;
        let build = self.build_state(Path::new(&origin));
        let loaded = self.plugins.loaded.lock();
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
            ..PluginInfo::new(manifest, origin)
        }
    }
}
