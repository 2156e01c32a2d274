//! What is kept about a plugin as a whole.

use std::collections::HashSet;

use sideroom_api::{PluginId, Result};

use crate::database::Durability;
use crate::{Reader, Writer};

impl Reader {
    pub fn disabled_plugins(&self) -> Result<HashSet<PluginId>> {
        self.durable.read(|db| {
            let mut ids = db.prepare_cached("SELECT id FROM disabled_plugins")?;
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
        self.open_databases().try_for_each(|database| {
            database.write(Durability::Synced, |db| {
                db.execute("DELETE FROM storage WHERE plugin = ?", [plugin.as_str()])?;
                db.execute("DELETE FROM notices WHERE plugin = ?", [plugin.as_str()])?;
                Ok(())
            })?;
            database.scrub_log();
            Ok(())
        })
    }
}
