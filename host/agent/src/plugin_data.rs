//! The folders in which plugins' programs keep their data, one for each plugin and workspace.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use sideroom_api::{Error, Header, Mode, PluginId, Result};

use crate::folders::normalize;

pub struct PluginData(PathBuf);

impl PluginData {
    pub fn in_home(home: &Path) -> Self {
        Self(home.join("plugin-data"))
    }

    /// Erases a plugin's folders in every workspace.
    pub fn erase(&self, plugin: &PluginId) -> Result<()> {
        match std::fs::remove_dir_all(self.folders_of(plugin)) {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
                Err(Error::Other(error.to_string()))
            }
            _ => Ok(()),
        }
    }

    pub fn exists_for(&self, plugin: &PluginId) -> bool {
        self.folders_of(plugin).is_dir()
    }

    /// Gives a plugin another's folders in place of its own, if that one has any.
    pub fn hand_over(&self, from: &PluginId, to: &PluginId) -> Result<()> {
        if !self.exists_for(from) {
            return Ok(());
        }
        self.erase(to)?;
        let folder = self.folders_of(from);
        std::fs::rename(&folder, self.folders_of(to))
            .map_err(|error| Error::Other(format!("cannot move {}: {error}", folder.display())))
    }

    pub(crate) fn make_folder_for(&self, session: &Header, plugin: &PluginId) -> Result<PathBuf> {
        let folder = self.folder_for(session, plugin)?;
        let made = DirBuilder::new().recursive(true).mode(0o700).create(&folder);
        made.map_err(|error| Error::Other(format!("cannot make {}: {error}", folder.display())))?;
        Ok(folder)
    }

    pub(crate) fn folder_for(&self, session: &Header, plugin: &PluginId) -> Result<PathBuf> {
        if session.ephemeral || session.settings.posture.mode == Mode::ReadOnly {
            return Err(Error::Denied(
                "a plugin has no data folder in a read-only or ephemeral session".into(),
            ));
        }
        normalize(&self.folder_in(plugin, &session.workspace))
    }

    pub(crate) fn folder_in(&self, plugin: &PluginId, workspace: &Path) -> PathBuf {
        self.folders_of(plugin).join(digest(workspace.as_os_str().as_encoded_bytes()))
    }

    /// The folder that holds all of a plugin's, and is erased with it.
    pub fn folders_of(&self, plugin: &PluginId) -> PathBuf {
        self.0.join(format!("{}-{}", plugin.name(), digest(plugin.as_str().as_bytes())))
    }
}

fn digest(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex()[..32].into()
}
