//! Each plugin's log on disk, for other processes to read. The runtime passes on nothing from a call
//! for an ephemeral session.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::sync::Arc;

use sideroom_api::PluginId;

use crate::folder::make_folder;
use crate::removals::Removals;

/// Each log is a ring of two files.
#[derive(Clone)]
pub struct Logs {
    pub(crate) folder: PathBuf,
    pub(crate) capacity: usize,
    pub(crate) removals: Arc<Removals>,
}

impl Logs {
    /// The end of what a plugin has logged or printed in any process. It may hold any character.
    pub fn read(&self, plugin: &PluginId) -> String {
        let bytes = self.files(plugin).map(|file| fs::read(file).unwrap_or_default()).concat();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    pub(crate) fn append(&self, plugin: &PluginId, bytes: &[u8]) {
        if self.removals.is_removed(plugin) {
            return;
        }
        // A log that cannot be written must not fail a call, and its ring in memory still has it.
        if self.try_append(plugin, bytes).is_err() && make_folder(&self.folder).is_ok() {
            let _ = self.try_append(plugin, bytes);
        }
    }

    pub(crate) fn erase(&self, plugin: &PluginId) {
        self.files(plugin).iter().for_each(|file| drop(fs::remove_file(file)));
    }

    fn try_append(&self, plugin: &PluginId, bytes: &[u8]) -> io::Result<()> {
        let ([older, newer], half) = (self.files(plugin), self.capacity / 2);
        let bytes = &bytes[bytes.len().saturating_sub(half)..];
        if newer.metadata().is_ok_and(|file| file.len() as usize + bytes.len() > half) {
            fs::rename(&newer, older)?;
        }
        if let Ok(mut file) = OpenOptions::new().append(true).open(&newer) {
            return file.write_all(bytes);
        }
        let mut file = OpenOptions::new().create(true).append(true).mode(0o600).open(&newer)?;
        // It may be missing because another process has erased it just now.
        if self.removals.is_removed(plugin) {
            fs::remove_file(newer)
        } else {
            file.write_all(bytes)
        }
    }

    /// A plugin's two files, the older first.
    fn files(&self, plugin: &PluginId) -> [PathBuf; 2] {
        let identity = blake3::hash(plugin.as_str().as_bytes()).to_hex();
        let stem = format!("{}-{}", plugin.name(), &identity[..32]);
        ["old", "log"].map(|ending| self.folder.join(format!("{stem}.{ending}")))
    }
}
