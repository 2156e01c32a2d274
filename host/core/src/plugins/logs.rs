//! Each plugin's log on disk, for other processes to read. The runtime passes on nothing from a call
//! for an ephemeral session.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use sideroom_api::{PluginId, Result};

use super::store::make_folder;
use crate::Host;

/// A ring of two files.
#[derive(Clone)]
pub(super) struct Logs {
    pub folder: PathBuf,
    pub capacity: usize,
}

impl Logs {
    pub fn append(&self, plugin: &PluginId, bytes: &[u8]) {
        // A log that cannot be written must not fail a call, and its ring in memory still has it.
        if self.try_append(plugin, bytes).is_err() && make_folder(&self.folder).is_ok() {
            let _ = self.try_append(plugin, bytes);
        }
    }

    pub fn erase(&self, plugin: &PluginId) {
        self.files(plugin).iter().for_each(|file| drop(fs::remove_file(file)));
    }

    fn try_append(&self, plugin: &PluginId, bytes: &[u8]) -> io::Result<()> {
        let ([older, newer], half) = (self.files(plugin), self.capacity / 2);
        let bytes = &bytes[bytes.len().saturating_sub(half)..];
        if newer.metadata().is_ok_and(|file| file.len() as usize + bytes.len() > half) {
            fs::rename(&newer, older)?;
        }
        OpenOptions::new().create(true).append(true).mode(0o600).open(newer)?.write_all(bytes)
    }

    /// The older first.
    fn files(&self, plugin: &PluginId) -> [PathBuf; 2] {
        let identity = blake3::hash(plugin.as_str().as_bytes()).to_hex();
        let stem = format!("{}-{}", plugin.name(), &identity[..32]);
        ["old", "log"].map(|ending| self.folder.join(format!("{stem}.{ending}")))
    }
}

impl Host {
    /// The end of what a plugin has logged or printed in any process. It may hold any character.
    pub fn stored_plugin_log(&self, name: &str) -> Result<String> {
        let files = self.plugins.logs.files(&self.plugin_named(name)?);
        let bytes = files.map(|file| fs::read(file).unwrap_or_default()).concat();
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}
