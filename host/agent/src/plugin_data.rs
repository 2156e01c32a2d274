//! What is kept for a plugin outside the sessions: whether it is enabled, and its data folders.

use std::collections::HashSet;
use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use sideroom_api::{Call, Error, Header, Mode, PluginId, Result};

use crate::LocalAgent;
use crate::folders::normalize;

impl LocalAgent {
    pub fn disabled_plugins(&self) -> Result<HashSet<PluginId>> {
        self.log.disabled_plugins()
    }

    pub fn set_plugin_enabled(&self, plugin: &PluginId, enabled: bool) -> Result<()> {
        self.log.set_plugin_enabled(plugin, enabled)
    }

    /// Erases what a plugin has stored, in every scope and folder.
    pub fn forget_plugin(&self, plugin: &PluginId) -> Result<()> {
        self.log.erase_plugin(plugin)?;
        match std::fs::remove_dir_all(self.data_folders_of(plugin)) {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
                Err(Error::Other(error.to_string()))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn make_data_folder(&self, call: &Call, plugin: &PluginId) -> Result<PathBuf> {
        let folder = self.data_folder_path(&self.acting_session(call)?, plugin)?;
        let made = DirBuilder::new().recursive(true).mode(0o700).create(&folder);
        made.map_err(|error| Error::Other(format!("cannot make {}: {error}", folder.display())))?;
        Ok(folder)
    }

    pub(crate) fn data_folder_path(&self, session: &Header, plugin: &PluginId) -> Result<PathBuf> {
        if session.ephemeral || session.settings.posture.mode == Mode::ReadOnly {
            return Err(Error::Denied(
                "a plugin has no data folder in a read-only or ephemeral session".into(),
            ));
        }
        normalize(&self.workspace_data_folder(plugin, &session.workspace))
    }

    pub(crate) fn workspace_data_folder(&self, plugin: &PluginId, workspace: &Path) -> PathBuf {
        self.data_folders_of(plugin).join(digest(workspace.as_os_str().as_encoded_bytes()))
    }

    fn data_folders_of(&self, plugin: &PluginId) -> PathBuf {
        self.home.join("plugin-data").join(format!(
            "{}-{}",
            plugin.name(),
            digest(plugin.as_str().as_bytes())
        ))
    }
}

fn digest(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex()[..32].into()
}
