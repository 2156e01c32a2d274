//! Tells whether a plugin that this process runs has been removed, before the loader has caught up.

use std::collections::HashSet;

use parking_lot::Mutex;
use sideroom_api::PluginId;

use crate::document::Document;
use crate::folder::{Index, PluginFolder};

/// It reads the index by itself, since it is asked from within writes that must not wait for the loader.
pub struct Removals {
    index: Mutex<Document<Index>>,
    /// Those that run here, or did, because they were installed.
    installed: Mutex<HashSet<PluginId>>,
}

impl Removals {
    pub fn new(folder: &PluginFolder) -> Self {
        Self { index: Mutex::new(Document::at(folder.index_file())), installed: Mutex::default() }
    }

    pub fn note_loaded(&self, plugin: PluginId, is_installed: bool) {
        let mut installed = self.installed.lock();
        if is_installed {
            installed.insert(plugin)
        } else {
            installed.remove(&plugin)
        };
    }

    pub fn is_removed(&self, plugin: &PluginId) -> bool {
        if !self.installed.lock().contains(plugin) {
            return false;
        }
        let mut index = self.index.lock();
        // A damaged index removes nothing.
        let is_read = index.refresh().is_ok() && index.is_sound();
        is_read && index.value.iter().all(|record| record.id() != *plugin)
    }
}
