//! Notices that wait for a session's next step.

use rusqlite::params;
use sideroom_api::{Audience, Error, PluginId, Result, SessionId, limit_advice};

use crate::database::Durability;
use crate::{Batch, Reader, Writer};

pub struct PendingNotice {
    pub plugin: PluginId,
    pub key: Option<String>,
    pub text: String,
}

impl Writer {
    /// Leaves a notice for each session of the audience. The limit is for each plugin and session, so that a flood shuts out no other plugin. If any
    /// session is at it, none gets the notice.
    pub fn post_notice(
        &self,
        plugin: &PluginId,
        to: &Audience,
        key: Option<&str>,
        text: &str,
    ) -> Result<()> {
        let (databases, column, value) = match to {
            Audience::Session(id) => (vec![self.database_of(id)?], "id", id.as_str().into()),
            Audience::Workspace(path) => {
                (self.open_databases().collect(), "workspace", path.to_string_lossy())
            }
        };
        let audience = format!("FROM sessions WHERE {column} = ?1 AND NOT deleted");
        let post = format!(
            "INSERT OR REPLACE INTO notices (session, plugin, key, text) SELECT id, ?2, ?3, ?4 {audience}"
        );
        let fullest = format!(
            "SELECT coalesce(max((SELECT count(*) FROM notices WHERE session = sessions.id AND plugin = ?2)), 0) {audience}"
        );
        let limit = self.limits.pending_notices;
        databases.into_iter().try_for_each(|database| {
            database.write(Durability::Synced, |db| {
                self.check_not_removed(plugin)?;
                db.prepare_cached(&post)?.execute(params![value, plugin.as_str(), key, text])?;
                let pending: i64 = db
                    .prepare_cached(&fullest)?
                    .query_row(params![value, plugin.as_str()], |row| row.get(0))?;
                if pending as usize > limit {
                    let advice = limit_advice("pending_notices", limit);
                    let text = format!(
                        "too many notices are pending: {advice}; give a key to replace one"
                    );
                    return Err(Error::TooMany(text).into());
                }
                Ok(())
            })
        })
    }
}

impl Reader {
    pub fn has_pending_notices(&self, session: &SessionId) -> Result<bool> {
        let any = "SELECT 1 FROM notices WHERE session = ?";
        self.database_of(session)?
            .read(|db| Ok(db.prepare_cached(any)?.exists([session.as_str()])?))
    }

    /// A session's pending notices, oldest first. They stay pending until `batch` is stored.
    pub fn take_notices(
        &self,
        session: &SessionId,
        batch: &mut Batch,
    ) -> Result<Vec<PendingNotice>> {
        self.database_of(session)?.read(|db| {
            let mut pending = db.prepare_cached(
                "SELECT id, plugin, key, text FROM notices WHERE session = ? ORDER BY id",
            )?;
            let notices = pending.query_and_then([session.as_str()], |row| {
                batch.notices.push(row.get(0)?);
                let plugin = row.get::<_, String>(1)?.into();
                Ok(PendingNotice { plugin, key: row.get(2)?, text: row.get(3)? })
            })?;
            notices.collect()
        })
    }
}
