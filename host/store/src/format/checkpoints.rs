//! What the migration of format 1's snapshots reads and erases.

use std::path::Path;

use rusqlite::{OptionalExtension, params};
use sideroom_api::{PluginId, Result, Timestamp};

use crate::database::Durability;
use crate::storage::workspace_scope;
use crate::{Kind, Reader, Writer};

const OF_PLUGIN: &str = "FROM storage WHERE holder = '' AND plugin = ? AND scope = ?";

impl Reader {
    pub fn bundled_plugins_storing_for(&self, workspace: &Path) -> Result<Vec<PluginId>> {
        let query = "SELECT DISTINCT plugin FROM storage WHERE holder = '' AND plugin GLOB '*@bundled' AND scope = ?";
        self.durable.read(|db| {
            let mut statement = db.prepare(query)?;
            let ids =
                statement.query_map([workspace_scope(workspace)], |row| row.get::<_, String>(0))?;
            Ok(ids.map(|id| id.map(PluginId::from)).collect::<Result<_, _>>()?)
        })
    }

    pub fn workspace_values(&self, plugin: &PluginId, workspace: &Path) -> Result<Vec<Vec<u8>>> {
        self.durable.read(|db| {
            let mut statement = db.prepare(&format!("SELECT value {OF_PLUGIN}"))?;
            let values = statement
                .query_map([plugin.as_str(), &workspace_scope(workspace)], |row| row.get(0))?;
            Ok(values.collect::<Result<_, _>>()?)
        })
    }

    pub fn turn_start(&self, session: &str, run: &str) -> Result<Option<Timestamp>> {
        let query =
            "SELECT at FROM entries WHERE session = ? AND kind = ? AND body = json_quote(?)";
        self.durable.read(|db| {
            let at = db.query_row(query, [session, Kind::TurnStarted.name(), run], |row| {
                row.get::<_, i64>(0)
            });
            Ok(at.optional()?.map(|at| at as Timestamp))
        })
    }

    pub fn had_turn_running(&self, session: &str, at: Timestamp) -> Result<bool> {
        let query =
            "SELECT kind = ?2 FROM entries WHERE session = ?1 AND kind IN (?2, ?3) AND at <= ?4
            ORDER BY seq DESC LIMIT 1";
        let parameters =
            params![session, Kind::TurnStarted.name(), Kind::TurnEnded.name(), at as i64];
        self.durable.read(|db| {
            Ok(db.query_row(query, parameters, |row| row.get(0)).optional()? == Some(true))
        })
    }
}

impl Writer {
    pub fn erase_workspace_values(&self, plugin: &PluginId, workspace: &Path) -> Result<()> {
        self.durable.write(Durability::Synced, |db| {
            Ok(db
                .execute(
                    &format!("DELETE {OF_PLUGIN}"),
                    [plugin.as_str(), &workspace_scope(workspace)],
                )
                .map(drop)?)
        })
    }
}
