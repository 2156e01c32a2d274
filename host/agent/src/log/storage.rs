//! Plugins' keys and values.

use std::collections::BTreeMap;
use std::path::Path;

use rusqlite::{Connection, OptionalExtension, params};
use sideroom_api::{Condition, Error, Result, Scope, Shelf, limit_advice};

use super::append::last_seq;
use super::store::{Attempt, Durability, Store};
use super::{Log, is_ephemeral};

const WHERE: &str = "WHERE holder = ?1 AND plugin = ?2 AND scope = ?3";

pub(super) fn workspace_scope(workspace: &Path) -> String {
    format!("workspace:{}", workspace.display())
}

/// Counted for each key, so that a flood of empty ones meets the limit too.
const BYTES_PER_ROW: usize = 64;

/// Where a shelf's rows are.
struct Rows<'a> {
    store: &'a Store,
    holder: &'a str,
    plugin: &'a str,
    scope: String,
}

impl Log {
    pub fn storage_get(&self, shelf: &Shelf, key: &str) -> Result<Option<Vec<u8>>> {
        let (top, beneath) = self.layers(shelf)?;
        match top.store.read(|db| top.find(db, key))? {
            Some(value) => Ok(value),
            None => beneath.map_or(Ok(None), |rows| rows.value(key)),
        }
    }

    pub fn storage_set(
        &self,
        shelf: &Shelf,
        key: &str,
        value: Option<&[u8]>,
        when: Condition,
    ) -> Result<bool> {
        let (bytes, limit) =
            (key.len().max(value.map_or(0, <[u8]>::len)), self.limits.storage_value_bytes);
        if bytes > limit {
            let advice = limit_advice("storage_value_bytes", limit);
            return Err(Error::TooLarge(format!(
                "the key or value has {bytes} bytes, and {advice}"
            )));
        }
        let (top, beneath) = self.layers(shelf)?;
        let hidden = beneath.map(|rows| rows.value(key)).transpose()?.flatten();
        top.store.write(Durability::Synced, |db| {
            if !top.holder.is_empty() {
                // Fails if the session has gone, which would leave the row behind for good.
                last_seq(db, top.holder)?;
            }
            if let Condition::IfValueIs(expected) = when {
                let current = top.find(db, key)?;
                if current.as_ref().unwrap_or(&hidden).as_deref() != expected {
                    return Ok(false);
                }
            }
            let before = used(db, top.plugin)?;
            top.put(db, key, (value.is_some() || hidden.is_some()).then_some(value))?;
            self.check_storage(db, top.plugin, before)?;
            Ok(true)
        })
    }

    pub fn storage_keys(&self, shelf: &Shelf, prefix: &str) -> Result<Vec<String>> {
        let (top, beneath) = self.layers(shelf)?;
        let mut is_set = BTreeMap::new();
        for rows in beneath.into_iter().chain([top]) {
            is_set.extend(rows.store.read(|db| rows.keys(db, prefix))?);
        }
        Ok(is_set.into_iter().filter(|(_, is_set)| *is_set).map(|(key, _)| key).collect())
    }

    /// After a write. A plugin that was past the limit `before` it can still make room.
    pub(super) fn check_storage(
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

    /// The rows to write to. In a call for an ephemeral session they lie over the durable ones.
    fn layers<'a>(&'a self, shelf: &'a Shelf) -> Result<(Rows<'a>, Option<Rows<'a>>)> {
        let (in_memory, holder, scope) = match &shelf.scope {
            Scope::Memory => (true, "", "memory".into()),
            Scope::Session(id) => (is_ephemeral(id), id.as_str(), format!("session:{id}")),
            Scope::Workspace(path) => (false, "", workspace_scope(path)),
            Scope::Everywhere => (false, "", "everywhere".into()),
        };
        let store = if in_memory { self.memory()? } else { &self.durable };
        let rows = Rows { store, holder, plugin: shelf.plugin.as_str(), scope };
        Ok(match shelf.call.ephemeral_session() {
            Some(session) if !in_memory => {
                let scope = rows.scope.clone();
                (
                    Rows { store: self.memory()?, holder: &session.id, plugin: rows.plugin, scope },
                    Some(rows),
                )
            }
            _ => (rows, None),
        })
    }
}

impl Rows<'_> {
    fn value(&self, key: &str) -> Result<Option<Vec<u8>>> {
        self.store.read(|db| self.find(db, key)).map(Option::flatten)
    }

    /// The outer option is the row.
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
