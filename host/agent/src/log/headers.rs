//! The table of sessions.

use std::path::PathBuf;

use rusqlite::{Connection, OptionalExtension, Params, Row, params};
use sideroom_api::{Error, Header, PluginId, Result, Seq, limit_advice};

use super::append::insert;
use super::store::{Attempt, Durability};
use super::{Log, Logged, is_ephemeral};

const SELECT: &str = "SELECT id, workspace, parent, cut, owner, data, title, settings, created_at, \
    updated_at FROM sessions s";
const LAST_ACTIVE_FIRST: &str = "ORDER BY updated_at DESC, rowid DESC";

#[derive(Debug, Clone, Default)]
pub struct SessionFilter {
    /// Canonical.
    pub workspace: Option<PathBuf>,
    /// Found in the title or the prose, whatever the case of its ASCII letters.
    pub text: Option<String>,
    /// Includes the plugins' durable forks.
    pub with_forks: bool,
}

/// The part of one session's entries that another, or itself, sees.
pub struct Segment {
    pub session: String,
    pub up_to: Seq,
}

impl Log {
    /// A plugin's fork is never wider than the sessions that it comes from are now.
    pub fn header(&self, id: &str) -> Result<Header> {
        let mut header = self.find_header(id, "AND NOT deleted")?;
        let mut next = header.owner.as_ref().and(header.parent.clone());
        while let Some(id) = next {
            let parent = match self.as_stored(&id) {
                // An ephemeral fork outlasts its deleted parent for a moment.
                Err(Error::NotFound(_)) => break,
                found => found?,
            };
            header.settings.posture = header.settings.posture.narrowed_to(parent.settings.posture);
            next = parent.owner.and(parent.parent);
        }
        Ok(header)
    }

    /// Also finds one that remains only for its forks.
    pub fn as_stored(&self, id: &str) -> Result<Header> {
        self.find_header(id, "")
    }

    /// Stores a session with its first entries. Where its owner already has a fork of that parent
    /// with this key, returns that one instead.
    pub fn create(&self, new: Header, key: Option<&str>, entries: &[Logged]) -> Result<Header> {
        let owner = new.owner.as_ref().map(PluginId::as_str);
        self.store_of(&new.id)?.write(Durability::Synced, |db| {
            let same = "WHERE parent = ? AND owner = ? AND key = ?";
            if let Some(existing) = select(db, same, params![new.parent, owner, key])?.pop() {
                return Ok(existing);
            }
            if let Some(parent) = &new.parent {
                self.check_room_for_fork(db, parent, new.ephemeral)?;
            }
            db.prepare_cached("INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)")?
                .execute(params![
                    new.id,
                    new.workspace.to_string_lossy(),
                    new.parent,
                    new.cut as i64,
                    owner,
                    key,
                    new.data,
                    new.title,
                    serde_json::to_string(&new.settings)?,
                    new.created_at as i64,
                    new.updated_at as i64,
                ])?;
            entries.iter().try_for_each(|entry| insert(db, &new.id, entry))?;
            Ok(new.clone())
        })
    }

    pub fn rename(&self, id: &str, title: &str) -> Result<()> {
        self.store_of(id)?.write(Durability::Synced, |db| {
            let change = "UPDATE sessions SET title = ? WHERE id = ? AND NOT deleted";
            Ok(db.execute(change, [title, id]).map(drop)?)
        })
    }

    /// Last active first.
    pub fn forks(&self, parent: &str, owner: &PluginId) -> Result<Vec<Header>> {
        let own = format!("WHERE parent = ? AND owner = ? AND NOT deleted {LAST_ACTIVE_FIRST}");
        let mut forks = Vec::new();
        for store in self.open_stores() {
            forks.extend(store.read(|db| select(db, &own, [parent, owner.as_str()]))?);
        }
        forks.sort_by_key(|fork| std::cmp::Reverse(fork.updated_at));
        Ok(forks)
    }

    pub fn ephemeral_children(&self, parent: &str) -> Result<Vec<Header>> {
        let Some(memory) = self.memory.get() else { return Ok(Vec::new()) };
        memory.read(|db| select(db, "WHERE parent = ?", [parent]))
    }

    /// Last active first. A fork whose parent was deleted is listed, as nothing else leads to it.
    pub fn sessions(&self, filter: &SessionFilter) -> Result<Vec<Header>> {
        let conditions = format!(
            "WHERE NOT deleted AND (?1 IS NULL OR workspace = ?1)
            AND (?2 OR owner IS NULL OR (SELECT deleted FROM sessions WHERE id = s.parent))
            AND (?3 IS NULL OR instr(lower(title), lower(?3)) OR EXISTS (
                SELECT 1 FROM entries, json_each(body, '$.message.parts') part
                WHERE session = s.id AND kind = 'message' AND part.value ->> 'type' = 'text'
                AND instr(lower(part.value ->> 'text'), lower(?3))))
            {LAST_ACTIVE_FIRST}"
        );
        let workspace = filter.workspace.as_ref().map(|path| path.to_string_lossy());
        self.durable
            .read(|db| select(db, &conditions, params![workspace, filter.with_forks, filter.text]))
    }

    /// The session itself, then its ancestors.
    pub fn segments(&self, id: &str) -> Result<Vec<Segment>> {
        let mut segments = Vec::new();
        let mut next = Some(Segment { session: id.into(), up_to: i64::MAX as Seq });
        while let Some(segment) = next {
            let (parent, cut) = self.store_of(&segment.session)?.read(|db| {
                let mut link =
                    db.prepare_cached("SELECT parent, cut FROM sessions WHERE id = ?")?;
                let read =
                    |row: &Row| Ok((row.get::<_, Option<String>>(0)?, row.get::<_, i64>(1)?));
                Ok(link
                    .query_row([&segment.session], read)
                    .optional()?
                    .ok_or_else(|| no_session(id))?)
            })?;
            next = parent.map(|session| Segment { session, up_to: segment.up_to.min(cut as Seq) });
            segments.push(segment);
        }
        Ok(segments)
    }

    fn find_header(&self, id: &str, condition: &str) -> Result<Header> {
        let clauses = format!("WHERE id = ? {condition}");
        self.store_of(id)?
            .read(|db| select(db, &clauses, [id]))?
            .pop()
            .ok_or_else(|| no_session(id))
    }

    fn check_room_for_fork(&self, db: &Connection, parent: &str, ephemeral: bool) -> Attempt<()> {
        let count = "SELECT count(*), EXISTS (SELECT 1 FROM sessions WHERE id = ?1) FROM sessions WHERE parent = ?1";
        let read = |row: &Row| Ok((row.get::<_, i64>(0)?, row.get::<_, bool>(1)?));
        let (forks, parent_is_here) = db.prepare_cached(count)?.query_row([parent], read)?;
        if !parent_is_here && ephemeral == is_ephemeral(parent) {
            return Err(no_session(parent).into());
        }
        if forks as usize >= self.limits.forks_per_session {
            let advice = limit_advice("forks_per_session", self.limits.forks_per_session);
            return Err(
                Error::TooMany(format!("session {parent} has too many forks: {advice}")).into()
            );
        }
        Ok(())
    }
}

pub(super) fn no_session(id: &str) -> Error {
    Error::NotFound(format!("there is no session {id}; `sideroom session list` shows them"))
}

fn select(db: &Connection, clauses: &str, parameters: impl Params) -> Attempt<Vec<Header>> {
    let mut statement = db.prepare_cached(&format!("{SELECT} {clauses}"))?;
    statement.query_and_then(parameters, read_header)?.collect()
}

fn read_header(row: &Row) -> Attempt<Header> {
    let id: String = row.get(0)?;
    Ok(Header {
        ephemeral: is_ephemeral(&id),
        id,
        workspace: row.get::<_, String>(1)?.into(),
        parent: row.get(2)?,
        cut: row.get::<_, i64>(3)? as Seq,
        owner: row.get::<_, Option<String>>(4)?.map(PluginId::from),
        data: row.get(5)?,
        title: row.get(6)?,
        settings: serde_json::from_str(&row.get::<_, String>(7)?)?,
        created_at: row.get::<_, i64>(8)? as u64,
        updated_at: row.get::<_, i64>(9)? as u64,
    })
}
