//! Plugins' keys and values.

use std::collections::BTreeMap;
use std::path::Path;

use rusqlite::{Connection, OptionalExtension, params};
use sideroom_api::{Condition, Error, Result, StorageArea, StorageScope, limit_advice};

use crate::append::last_seq;
use crate::database::{Attempt, Database, Durability};
use crate::{Reader, Store, Writer};

const WHERE: &str = "WHERE holder = ?1 AND plugin = ?2 AND scope = ?3";

pub fn workspace_scope(workspace: &Path) -> String {
    format!("workspace:{}", workspace.display())
}

/// Counted for each key, so that a flood of empty ones meets the limit too.
const BYTES_PER_ROW: usize = 64;

/// Where the rows of a storage area are.
struct Rows<'a> {
    database: &'a Database,
    holder: &'a str,
    plugin: &'a str,
    scope: String,
}

impl Store {
    /// Sets a key, or deletes it if there is no value. Returns whether the condition held.
    pub async fn set_value(
        &self,
        area: StorageArea,
        key: String,
        value: Option<Vec<u8>>,
        when: Condition,
    ) -> Result<bool> {
        let (bytes, limit) =
            (key.len().max(value.as_ref().map_or(0, Vec::len)), self.limits.storage_value_bytes);
        if bytes > limit {
            let advice = limit_advice("storage_value_bytes", limit);
            return Err(Error::TooLarge(format!(
                "the key or value has {bytes} bytes, and {advice}"
            )));
        }
        // A write to memory waits for nothing, so it need not wait in line either.
        let stays_in_memory = area.ephemeral_caller.is_some() || lies_in_memory(&area.scope);
        let set = move |writer: &Writer| writer.set_value(&area, &key, value.as_deref(), when);
        if stays_in_memory { set(&self.writer) } else { self.write(set).await }
    }
}

impl Writer {
    fn set_value(
        &self,
        area: &StorageArea,
        key: &str,
        value: Option<&[u8]>,
        when: Condition,
    ) -> Result<bool> {
        let (top, beneath) = self.layers(area)?;
        let hidden = beneath.map(|rows| rows.value(key)).transpose()?.flatten();
        top.database.write(Durability::Synced, |db| {
            self.check_not_removed(&area.plugin)?;
            if !top.holder.is_empty() {
                // Fails if the session has gone, which would leave the row behind for good.
                last_seq(db, top.holder)?;
            }
            if let Condition::IfValueIs(expected) = when
                && *top.find(db, key)?.as_ref().unwrap_or(&hidden) != expected
            {
                return Ok(false);
            }
            let before = used(db, top.plugin)?;
            top.put(db, key, (value.is_some() || hidden.is_some()).then_some(value))?;
            self.check_storage(db, top.plugin, before)?;
            Ok(true)
        })
    }

    /// Fails if a write has taken a plugin past its limit. One that was past it `before` can make room.
    pub(crate) fn check_storage(
        &self,
        db: &Connection,
        plugin: &str,
        before: usize,
    ) -> Attempt<()> {
        let limit = self.limits.plugin_storage_bytes;
        if used(db, plugin)? > limit.max(before) {
            let advice = limit_advice("plugin_storage_bytes", limit);
            return Err(Error::TooLarge(format!("the plugin's storage is full: {advice}")).into());
        }
        Ok(())
    }
}

impl Reader {
    pub fn value(&self, area: &StorageArea, key: &str) -> Result<Option<Vec<u8>>> {
        let (top, beneath) = self.layers(area)?;
        match top.database.read(|db| top.find(db, key))? {
            Some(value) => Ok(value),
            None => beneath.map_or(Ok(None), |rows| rows.value(key)),
        }
    }

    pub fn keys(&self, area: &StorageArea, prefix: &str) -> Result<Vec<String>> {
        let (top, beneath) = self.layers(area)?;
        let mut is_set = BTreeMap::new();
        for rows in beneath.into_iter().chain([top]) {
            is_set.extend(rows.database.read(|db| rows.keys(db, prefix))?);
        }
        Ok(is_set.into_iter().filter(|(_, is_set)| *is_set).map(|(key, _)| key).collect())
    }

    /// The rows to write to and, in a call for an ephemeral session, the durable ones that they cover.
    fn layers<'a>(&'a self, area: &'a StorageArea) -> Result<(Rows<'a>, Option<Rows<'a>>)> {
        let (holder, scope) = match &area.scope {
            StorageScope::Memory => ("", "memory".into()),
            StorageScope::Session(id) => (id.as_str(), format!("session:{id}")),
            StorageScope::Workspace(path) => ("", workspace_scope(path)),
            StorageScope::Everywhere => ("", "everywhere".into()),
        };
        let in_memory = lies_in_memory(&area.scope);
        let database = if in_memory { self.memory()? } else { &self.durable };
        let rows = Rows { database, holder, plugin: area.plugin.as_str(), scope };
        Ok(match &area.ephemeral_caller {
            Some(holder) if !in_memory => {
                let (database, plugin, scope) = (self.memory()?, rows.plugin, rows.scope.clone());
                (Rows { database, holder, plugin, scope }, Some(rows))
            }
            _ => (rows, None),
        })
    }
}

fn lies_in_memory(scope: &StorageScope) -> bool {
    match scope {
        StorageScope::Memory => true,
        StorageScope::Session(id) => id.is_ephemeral(),
        StorageScope::Workspace(_) | StorageScope::Everywhere => false,
    }
}

impl Rows<'_> {
    fn value(&self, key: &str) -> Result<Option<Vec<u8>>> {
        self.database.read(|db| self.find(db, key)).map(Option::flatten)
    }

    /// Gives none if there is no row, and a row with no value if that hides a durable one.
    fn find(&self, db: &Connection, key: &str) -> Attempt<Option<Option<Vec<u8>>>> {
        let mut find =
            db.prepare_cached(&format!("SELECT value FROM storage {WHERE} AND key = ?4"))?;
        Ok(find
            .query_row([self.holder, self.plugin, &self.scope, key], |row| row.get(0))
            .optional()?)
    }

    fn put(&self, db: &Connection, key: &str, row: Option<Option<&[u8]>>) -> Attempt<()> {
        db.prepare_cached(&format!("DELETE FROM storage {WHERE} AND key = ?4"))?.execute([
            self.holder,
            self.plugin,
            &self.scope,
            key,
        ])?;
        if let Some(value) = row {
            let bytes = BYTES_PER_ROW + self.scope.len() + key.len() + value.map_or(0, <[u8]>::len);
            db.prepare_cached("INSERT INTO storage VALUES (?, ?, ?, ?, ?, ?)")?
                .execute(params![self.holder, self.plugin, self.scope, key, value, bytes as i64])?;
        }
        Ok(())
    }

    fn keys(&self, db: &Connection, prefix: &str) -> Attempt<Vec<(String, bool)>> {
        // No UTF-8 text holds the byte 0xff, so it sorts after every key with the prefix.
        let range = "key >= ?4 AND key < ?4 || CAST(x'ff' AS TEXT)";
        let mut keys = db.prepare_cached(&format!(
            "SELECT key, value IS NOT NULL FROM storage {WHERE} AND {range}"
        ))?;
        let keys = keys.query_map([self.holder, self.plugin, &self.scope, prefix], |row| {
            Ok((row.get(0)?, row.get(1)?))
        })?;
        Ok(keys.collect::<Result<_, _>>()?)
    }
}

fn used(db: &Connection, plugin: &str) -> Attempt<usize> {
    let mut used = db.prepare_cached("SELECT bytes FROM storage_used WHERE plugin = ?")?;
    Ok(used.query_row([plugin], |row| row.get::<_, i64>(0)).optional()?.unwrap_or(0) as usize)
}
