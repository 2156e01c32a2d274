//! What the front ends show of a plugin.

use std::path::Path;

use serde::Serialize;
use sideroom_runtime::{CommandClaim, Grant, PluginStatus};
use utoipa::ToSchema;

use super::BuildState;
use crate::Host;

#[derive(Serialize, ToSchema)]
pub struct PluginInfo {
    pub name: String,
    pub version: String,
    pub description: String,
    /// `bundled`, or its path.
    pub origin: String,
    pub enabled: bool,
    pub quarantined: bool,
    pub permissions: Vec<Grant>,
    pub commands: Vec<CommandClaim>,
    pub tools: Vec<String>,
    /// Its last crash, and the names that it has lost to another.
    pub problems: Vec<String>,
    /// The last rebuild of a watched plugin.
    pub build: Option<BuildState>,
}

impl Host {
    pub fn plugin_infos(&self) -> Vec<PluginInfo> {
        self.runtime.plugins().into_iter().map(|status| self.info(status)).collect()
    }

    fn info(&self, status: PluginStatus) -> PluginInfo {
        let PluginStatus { origin, manifest, enabled, quarantined, last_error, clashes, .. } =
            status;
        PluginInfo {
            permissions: manifest.requested_grants(),
            build: self.build_state(Path::new(&origin)),
            name: manifest.name,
            version: manifest.version,
            description: manifest.description,
            origin,
            enabled,
            quarantined,
            commands: manifest.commands,
            tools: manifest.tools,
            problems: last_error.into_iter().chain(clashes).collect(),
        }
    }
}
