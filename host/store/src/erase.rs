//! Deleting a session erases all of it that no fork refers to.

use rusqlite::{Connection, OptionalExtension, params};
use sideroom_api::{Result, SessionId};

use crate::database::{Attempt, Durability};
use crate::{Kind, Writer, images, search};

impl Writer {
    pub fn erase_session(&self, session: &SessionId) -> Result<()> {
        let database = self.database_of(session)?;
        database.write(Durability::Synced, |db| {
            for erase in [
                "UPDATE sessions SET deleted = 1, title = '', key = NULL, data = NULL WHERE id = ?",
                "DELETE FROM notices WHERE session = ?",
                "DELETE FROM sends WHERE session = ?",
                "DELETE FROM storage WHERE holder = ?",
                "DELETE FROM streamed WHERE session = ?",
            ] {
                db.execute(erase, [session.as_str()])?;
            }
            search::remove_session(db, session)?;
            let mut next = Some(session.to_string());
            while let Some(session) = next {
                next = trim(db, &session)?;
            }
            Ok(())
        })?;
        database.scrub_log();
        Ok(())
    }
}

/// Erases the entries of a deleted session that no fork needs. If none is needed, removes the
/// session too and returns its parent.
fn trim(db: &Connection, session: &str) -> Attempt<Option<String>> {
    let find = "SELECT parent, (SELECT max(cut) FROM sessions WHERE parent = ?1)
        FROM sessions WHERE id = ?1 AND deleted";
    let found =
        db.query_row(find, [session], |row| Ok((row.get(0)?, row.get::<_, Option<i64>>(1)?)));
    let Some((parent, needed)) = found.optional()? else { return Ok(None) };
    let erase = "DELETE FROM entries WHERE session = ? AND (seq > ? OR kind = ?)";
    db.execute(erase, params![session, needed.unwrap_or(0), Kind::Inbox.name()])?;
    images::release(db, session)?;
    if needed.is_some() {
        return Ok(None);
    }
    db.execute("DELETE FROM sessions WHERE id = ?", [session])?;
    Ok(parent)
}
