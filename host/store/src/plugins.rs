//! What is kept about a plugin as a whole.

use std::collections::HashSet;

use sideroom_api::{Error, PluginId, Result};

use crate::database::{Database, Durability};
use crate::{Reader, Writer};

pub(crate) type IsRemoved = Box<dyn Fn(&PluginId) -> bool + Send + Sync>;

impl Reader {
    pub fn disabled_plugins(&self) -> Result<HashSet<PluginId>> {
        self.plugin_ids("SELECT id FROM disabled_plugins")
    }

    /// The plugins that have storage or entries on disk.
    pub fn plugins_with_data(&self) -> Result<HashSet<PluginId>> {
        self.plugin_ids("SELECT plugin FROM storage_used WHERE bytes > 0")
    }

    /// The size of a plugin's storage on disk. It reads the whole table.
    pub fn storage_bytes(&self, plugin: &PluginId) -> Result<u64> {
        let sum = "SELECT coalesce(sum(bytes), 0) FROM storage WHERE plugin = ?";
        self.durable
            .read(|db| Ok(db.query_row(sum, [plugin.as_str()], |row| row.get::<_, i64>(0))? as u64))
    }

    /// Keeps a plugin's call from storing anything once another process has removed the plugin.
    /// `is_removed` is asked within each write, so a write that passes comes before that process's erase.
    pub fn refuse_removed_plugins(&self, is_removed: IsRemoved) {
        self.is_removed.get_or_init(|| is_removed);
    }

    pub(crate) fn check_not_removed(&self, plugin: &PluginId) -> Result<()> {
        match self.is_removed.get().is_some_and(|is_removed| is_removed(plugin)) {
            true => Err(Error::Conflict(format!("the plugin {} has been removed", plugin.name()))),
            false => Ok(()),
        }
    }

    fn plugin_ids(&self, query: &str) -> Result<HashSet<PluginId>> {
        self.durable.read(|db| {
            let mut ids = db.prepare_cached(query)?;
            let ids = ids.query_map([], |row| row.get::<_, String>(0).map(PluginId::from))?;
            Ok(ids.collect::<Result<_, _>>()?)
        })
    }
}

impl Writer {
    pub fn set_plugin_enabled(&self, plugin: &PluginId, enabled: bool) -> Result<()> {
        let change = match enabled {
            true => "DELETE FROM disabled_plugins WHERE id = ?",
            false => "INSERT OR IGNORE INTO disabled_plugins VALUES (?)",
        };
        self.durable
            .write(Durability::Synced, |db| Ok(db.execute(change, [plugin.as_str()]).map(drop)?))
    }

    /// Erases a plugin's storage and pending notices. Its forks and entries belong to their sessions.
    pub fn erase_plugin(&self, plugin: &PluginId) -> Result<()> {
        self.open_databases().try_for_each(|database| erase_in(database, plugin))
    }

    /// Erases the part of that which only this process can reach.
    pub fn erase_plugin_in_memory(&self, plugin: &PluginId) -> Result<()> {
        self.memory.get().map_or(Ok(()), |database| erase_in(database, plugin))
    }

    /// Gives one plugin's storage, notices, entries and forks to another. The storage replaces that one's
    /// own, unless there is none to give.
    pub fn hand_over_plugin(&self, from: &PluginId, to: &PluginId) -> Result<()> {
        self.durable.write(Durability::Synced, |db| {
            for change in [
                "DELETE FROM storage WHERE plugin = ?2 AND EXISTS (SELECT 1 FROM storage WHERE plugin = ?1)",
                "UPDATE storage SET plugin = ?2 WHERE plugin = ?1",
                "UPDATE OR REPLACE notices SET plugin = ?2 WHERE plugin = ?1",
                "UPDATE entries SET author = ?2 WHERE kind = 'plugin' AND author = ?1",
                "UPDATE OR IGNORE sessions SET owner = ?2 WHERE owner = ?1",
                // The triggers count only the rows that come and go.
                "INSERT INTO storage_used SELECT ?2, bytes FROM storage_used WHERE plugin = ?1
                ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes",
            ] {
                db.execute(change, [from.as_str(), to.as_str()])?;
            }
            db.execute("DELETE FROM storage_used WHERE plugin = ?", [from.as_str()])?;
            Ok(())
        })?;
        self.durable.scrub_log();
        Ok(())
    }
}

fn erase_in(database: &Database, plugin: &PluginId) -> Result<()> {
    database.write(Durability::Synced, |db| {
        db.execute("DELETE FROM storage WHERE plugin = ?", [plugin.as_str()])?;
        db.execute("DELETE FROM notices WHERE plugin = ?", [plugin.as_str()])?;
        Ok(())
    })?;
    database.scrub_log();
    Ok(())
}
