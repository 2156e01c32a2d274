//! Deleting a session erases all of it that no fork refers to.

use rusqlite::{Connection, OptionalExtension, params};
use sideroom_api::{PluginId, Result};

use super::store::{Attempt, Durability};
use super::{Log, kind};

impl Log {
    /// Its storage and pending notices. Its forks and entries belong to their sessions.
    pub fn erase_plugin(&self, plugin: &PluginId) -> Result<()> {
        self.open_stores().try_for_each(|store| {
            store.write(Durability::Synced, |db| {
                db.execute("DELETE FROM storage WHERE plugin = ?", [plugin.as_str()])?;
                db.execute("DELETE FROM notices WHERE plugin = ?", [plugin.as_str()])?;
                Ok(())
            })
        })
    }

    pub fn erase(&self, session: &str) -> Result<()> {
        let store = self.store_of(session)?;
        store.write(Durability::Synced, |db| {
            for erase in [
                "UPDATE sessions SET deleted = 1, title = '', key = NULL, data = NULL WHERE id = ?",
                "DELETE FROM notices WHERE session = ?",
                "DELETE FROM storage WHERE holder = ?",
                "DELETE FROM streamed WHERE session = ?",
            ] {
                db.execute(erase, [session])?;
            }
            let mut next = Some(session.to_owned());
            while let Some(session) = next {
                next = trim(db, &session)?;
            }
            Ok(())
        })?;
        // The write-ahead log would keep the erased text until it is next overwritten.
        store.read(|db| Ok(db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?))
    }
}

/// If the session is a deleted one that no fork needs any more, removes it and returns its parent.
fn trim(db: &Connection, session: &str) -> Attempt<Option<String>> {
    let find = "SELECT parent, (SELECT max(cut) FROM sessions WHERE parent = ?1)
        FROM sessions WHERE id = ?1 AND deleted";
    let found =
        db.query_row(find, [session], |row| Ok((row.get(0)?, row.get::<_, Option<i64>>(1)?)));
    let Some((parent, needed)) = found.optional()? else { return Ok(None) };
    let erase = "DELETE FROM entries WHERE session = ? AND (seq > ? OR kind = ?)";
    db.execute(erase, params![session, needed.unwrap_or(0), kind::INBOX])?;
    if needed.is_some() {
        return Ok(None);
    }
    db.execute("DELETE FROM sessions WHERE id = ?", [session])?;
    Ok(parent)
}
