//! The table of sessions.

use std::path::PathBuf;

use rusqlite::{Connection, OptionalExtension, Params, Row, params};
use sideroom_api::{
    Error, Header, Mode, PluginId, Result, Seq, SessionId, SessionSettings, limit_advice,
};

use crate::append::insert;
use crate::database::{Attempt, Durability};
use crate::{Logged, Reader, Writer, search};

const SELECT: &str = "SELECT id, workspace, parent, cut, owner, data, title, settings, created_at, \
    updated_at, activity FROM sessions s";
const LAST_ACTIVE_FIRST: &str = "ORDER BY activity DESC";
pub const NEXT_ACTIVITY: &str = "(SELECT coalesce(max(activity), 0) + 1 FROM sessions)";
const TITLE_CHARACTERS: usize = 80;

/// Which durable sessions to list.
#[derive(Debug, Clone, Default)]
pub struct SessionQuery {
    /// Canonical.
    pub workspace: Option<PathBuf>,
    /// Includes the plugins' forks.
    pub with_forks: bool,
}

/// The part of one session's entries that another, or itself, sees.
pub(crate) struct Segment {
    pub session: SessionId,
    pub up_to: Seq,
}

impl Reader {
    /// A session's header. A plugin's fork is never wider than the sessions that it comes from are now.
    pub fn header(&self, id: &SessionId) -> Result<Header> {
        let mut header = self.find_header(id, "AND NOT deleted")?;
        let mut next = header.owner.as_ref().and(header.parent.clone());
        while let Some(id) = next {
            let parent = match self.as_stored(&id) {
                // An ephemeral fork outlasts its deleted parent for a moment.
                Err(Error::NotFound(_)) => break,
                found => found?,
            };
            header.settings.posture = header.settings.posture.narrowed_to(parent.settings.posture);
            header.held_by = header.held_by.or(parent.held_by);
            next = parent.owner.and(parent.parent);
        }
        Ok(under_hold(header))
    }

    /// A session's own row, also if it is deleted and remains only for its forks.
    pub fn as_stored(&self, id: &SessionId) -> Result<Header> {
        self.find_header(id, "")
    }

    /// The user's own session that this one is or comes from, and how much of it this one sees.
    pub fn origin_of(&self, id: &SessionId) -> Result<(Header, Seq)> {
        let (mut origin, mut cut) = (self.header(id)?, Seq::MAX);
        while let (Some(_), Some(parent)) = (&origin.owner, &origin.parent) {
            cut = cut.min(origin.cut);
            origin = self.as_stored(parent)?;
        }
        Ok((origin, cut))
    }

    /// A plugin's forks of one session, last active first.
    pub fn forks(&self, parent: &SessionId, owner: &PluginId) -> Result<Vec<Header>> {
        let own = format!("WHERE parent = ? AND owner = ? AND NOT deleted {LAST_ACTIVE_FIRST}");
        let mut forks = Vec::new();
        for database in self.open_databases() {
            forks.extend(database.read(|db| select(db, &own, [parent.as_str(), owner.as_str()]))?);
        }
        // Each database counts activity by itself, so only the clock can order a mix.
        if forks.first().map(|fork| fork.ephemeral) != forks.last().map(|fork| fork.ephemeral) {
            forks.sort_by_key(|fork| std::cmp::Reverse(fork.updated_at));
        }
        Ok(forks)
    }

    pub fn has_durable_forks(&self, parent: &SessionId) -> Result<bool> {
        let any = "WHERE parent = ? AND NOT deleted LIMIT 1";
        Ok(!self.durable.read(|db| select(db, any, [parent.as_str()]))?.is_empty())
    }

    pub fn ephemeral_children(&self, parent: &SessionId) -> Result<Vec<Header>> {
        let Some(memory) = self.memory.get() else { return Ok(Vec::new()) };
        memory.read(|db| select(db, "WHERE parent = ?", [parent.as_str()]))
    }

    /// Lists sessions, last active first. A fork whose parent was deleted is always among them, as
    /// nothing else leads to it.
    pub fn sessions(&self, query: &SessionQuery) -> Result<Vec<Header>> {
        self.list(query, None)
    }

    /// The session with this id, if [`Reader::sessions`] would list it.
    pub fn listed(&self, query: &SessionQuery, id: &SessionId) -> Result<Option<Header>> {
        Ok(self.list(query, Some(id))?.pop())
    }

    /// The session itself, then its ancestors.
    pub fn lineage(&self, id: &SessionId) -> Result<Vec<SessionId>> {
        Ok(self.segments(id)?.into_iter().map(|segment| segment.session).collect())
    }

    pub(crate) fn segments(&self, id: &SessionId) -> Result<Vec<Segment>> {
        let mut segments = Vec::new();
        let mut next = Some(Segment { session: id.clone(), up_to: i64::MAX as Seq });
        while let Some(segment) = next {
            let (parent, cut) = self.database_of(&segment.session)?.read(|db| {
                let mut link =
                    db.prepare_cached("SELECT parent, cut FROM sessions WHERE id = ?")?;
                let read = |row: &Row| <(Option<String>, i64)>::try_from(row);
                let found = link.query_row([segment.session.as_str()], read).optional()?;
                Ok(found.ok_or_else(|| no_session(id))?)
            })?;
            let up_to = segment.up_to.min(cut as Seq);
            next = parent.map(|session| Segment { session: session.into(), up_to });
            segments.push(segment);
        }
        Ok(segments)
    }

    fn list(&self, query: &SessionQuery, only: Option<&str>) -> Result<Vec<Header>> {
        let which = if only.is_some() { "id = ?3" } else { "?3 IS NULL" };
        let conditions = format!(
            "WHERE {which} AND NOT deleted AND (?1 IS NULL OR workspace = ?1)
            AND (?2 OR owner IS NULL OR (SELECT deleted FROM sessions WHERE id = s.parent))
            {LAST_ACTIVE_FIRST}"
        );
        let workspace = query.workspace.as_ref().map(|path| path.to_string_lossy());
        let wanted = params![workspace, query.with_forks, only];
        Ok(self
            .durable
            .read(|db| select(db, &conditions, wanted))?
            .into_iter()
            .map(under_hold)
            .collect())
    }

    fn find_header(&self, id: &SessionId, condition: &str) -> Result<Header> {
        let clauses = format!("WHERE id = ? {condition}");
        let mut found = self.database_of(id)?.read(|db| select(db, &clauses, [id.as_str()]))?;
        found.pop().ok_or_else(|| no_session(id))
    }
}

impl Writer {
    /// Stores a session with its first entries. Where its owner already has a fork of that parent
    /// with this key, returns that one instead.
    pub fn create(&self, new: Header, key: Option<&str>, entries: Vec<Logged>) -> Result<Header> {
        let (parent, owner) = (new.parent.as_deref(), new.owner.as_ref().map(PluginId::as_str));
        self.database_of(&new.id)?.write(Durability::Synced, |db| {
            let same = "WHERE parent = ? AND owner = ? AND key = ?";
            if key.is_some()
                && let Some(existing) = select(db, same, params![parent, owner, key])?.pop()
            {
                return Ok(existing);
            }
            if let Some(parent) = &new.parent {
                self.check_room_for_fork(db, parent, new.ephemeral)?;
            }
            let create = format!(
                "INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, {NEXT_ACTIVITY})
                RETURNING activity"
            );
            let row = params![
                new.id.as_str(),
                new.workspace.to_string_lossy(),
                parent,
                new.cut as i64,
                owner,
                key,
                new.data,
                new.title,
                serde_json::to_string(&new.settings)?,
                new.created_at as i64,
                new.updated_at as i64,
            ];
            let activity: i64 = db.prepare_cached(&create)?.query_row(row, |row| row.get(0))?;
            if !new.title.is_empty() {
                search::set_title(db, &new.id, &new.title)?;
            }
            entries.into_iter().try_for_each(|mut entry| insert(db, &new.id, &mut entry))?;
            Ok(Header { activity: activity as u64, ..new.clone() })
        })
    }

    pub fn rename(&self, id: &SessionId, title: &str) -> Result<()> {
        let title = title_from(title);
        self.database_of(id)?.write(Durability::Synced, |db| {
            let change = "UPDATE sessions SET title = ? WHERE id = ? AND NOT deleted";
            match db.execute(change, [&title, id.as_str()])? {
                0 => Err(no_session(id).into()),
                _ => search::set_title(db, id, &title),
            }
        })
    }

    fn check_room_for_fork(
        &self,
        db: &Connection,
        parent: &SessionId,
        ephemeral: bool,
    ) -> Attempt<()> {
        let count = "SELECT count(*), EXISTS (SELECT 1 FROM sessions WHERE id = ?1) FROM sessions WHERE parent = ?1";
        let read = |row: &Row| <(i64, bool)>::try_from(row);
        let (forks, parent_is_here) =
            db.prepare_cached(count)?.query_row([parent.as_str()], read)?;
        if !parent_is_here && ephemeral == parent.is_ephemeral() {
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

/// The start of a text, on one line.
pub fn title_from(text: &str) -> String {
    let spaced = text.split_whitespace().flat_map(|word| " ".chars().chain(word.chars()));
    spaced.skip(1).filter(|letter| !letter.is_control()).take(TITLE_CHARACTERS).collect()
}

pub fn no_session(id: &str) -> Error {
    Error::NotFound(format!("there is no session {id}; `sideroom session list` shows them"))
}

fn select(db: &Connection, clauses: &str, parameters: impl Params) -> Attempt<Vec<Header>> {
    let mut statement = db.prepare_cached(&format!("{SELECT} {clauses}"))?;
    statement.query_and_then(parameters, read_header)?.collect()
}

/// The stored mode stays as the user has set it, and holds again once the plugin lets go.
fn under_hold(mut header: Header) -> Header {
    if header.held_by.is_some() {
        header.settings.posture.mode = Mode::ReadOnly;
    }
    header
}

fn read_header(row: &Row) -> Attempt<Header> {
    let id = SessionId::from(row.get::<_, String>(0)?);
    let settings: SessionSettings = serde_json::from_str(&row.get::<_, String>(7)?)?;
    Ok(Header {
        held_by: settings.holder().cloned(),
        ephemeral: id.is_ephemeral(),
        id,
        workspace: row.get::<_, String>(1)?.into(),
        parent: row.get::<_, Option<String>>(2)?.map(SessionId::from),
        cut: row.get::<_, i64>(3)? as Seq,
        owner: row.get::<_, Option<String>>(4)?.map(PluginId::from),
        data: row.get(5)?,
        title: row.get(6)?,
        settings,
        created_at: row.get::<_, i64>(8)? as u64,
        updated_at: row.get::<_, i64>(9)? as u64,
        activity: row.get::<_, i64>(10)? as u64,
    })
}
