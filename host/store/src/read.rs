//! Reads entries, a session's own and those that it inherits. Their images come as links.

use std::collections::HashSet;
use std::ops::{ControlFlow, Range};

use rusqlite::{Row, params};
use serde_json::value::RawValue;
use sideroom_api::{Author, Header, Page, PluginId, Result, RunId, Seq, SessionId, Timestamp};

use crate::database::Attempt;
use crate::images::IMAGE_IN_JSON;
use crate::{Entry, InboxChange, Kind, Logged, MessageEntry, Reader, TurnEnd};

const COLUMNS: &str = "SELECT seq, author, at, kind, body, version";
const IN_RANGE: &str = "WHERE session = ?1 AND seq >= ?2 AND seq <= ?3";

/// An entry as JSON, also of a kind that this version does not know.
pub struct StoredEntry {
    pub kind: String,
    pub version: u32,
    pub body: Box<RawValue>,
}

impl Reader {
    /// The entries whose number is above `after`, oldest first.
    pub fn entries_after(&self, session: &SessionId, after: Seq) -> Result<Vec<Logged>> {
        Ok(self.rows_after(session, after, read_entry)?.into_iter().flatten().collect())
    }

    /// The whole log, oldest first, with the bytes of its images.
    pub fn export(&self, session: &SessionId) -> Result<Vec<Logged<StoredEntry>>> {
        let mut log = self.rows_after(session, 0, |row| {
            let body = RawValue::from_string(row.get(4)?)?;
            placed(row, StoredEntry { kind: row.get(3)?, body, version: row.get(5)? })
        })?;
        for Logged { entry: StoredEntry { kind, body, .. }, .. } in &mut log {
            if body.get().contains(IMAGE_IN_JSON)
                && let Ok(Some(mut entry)) = Entry::decode(kind, body.get())
            {
                self.load_images(entry.parts_mut())?;
                let whole = entry.encode().and_then(|(_, json)| RawValue::from_string(json));
                *body = whole.expect("an entry that was decoded can be encoded");
            }
        }
        Ok(log)
    }

    /// A page of the messages that have not been withdrawn, oldest first.
    pub fn messages(&self, session: &SessionId, page: Page) -> Result<Vec<Logged<MessageEntry>>> {
        let withdrawals = self.newest(session, Kind::Withdrawn, 0..Seq::MAX, usize::MAX, |it| {
            if let Entry::Withdrawn(seq) = it.entry { Some(seq) } else { None }
        });
        let withdrawn: HashSet<_> = withdrawals?.into_iter().collect();
        self.page(session, Kind::Message, page, |Logged { seq, author, at, entry }| match entry {
            Entry::Message(entry) if !withdrawn.contains(&seq) => {
                Some(Logged { seq, author, at, entry })
            }
            _ => None,
        })
    }

    /// A page of one plugin's own entries, oldest first.
    pub fn plugin_entries(
        &self,
        session: &SessionId,
        plugin: &PluginId,
        page: Page,
    ) -> Result<Vec<(Seq, String)>> {
        self.page(session, Kind::Plugin, page, |logged| match logged.entry {
            Entry::Plugin(data) if logged.author.plugin() == Some(plugin) => {
                Some((logged.seq, data.get().into()))
            }
            _ => None,
        })
    }

    /// The changes to a session's inbox since it was last empty. A fork does not inherit its parent's.
    pub fn inbox_changes(&self, session: &Header) -> Result<Vec<InboxChange>> {
        let mut changes = Vec::new();
        self.walk_back(&session.id, Kind::Inbox, session.cut + 1..Seq::MAX, |logged| {
            match logged.entry {
                Entry::Inbox(change) if change.empties_inbox() => return ControlFlow::Break(()),
                Entry::Inbox(change) => changes.push(change),
                _ => {}
            }
            ControlFlow::Continue(())
        })?;
        changes.reverse();
        Ok(changes)
    }

    /// The prompt and the boundaries that are in force at `before`, oldest first.
    pub fn framing_before(&self, session: &SessionId, before: Seq) -> Result<Vec<Logged>> {
        let mut framing = self.newest(session, Kind::Boundary, 0..before, usize::MAX, Some)?;
        framing.extend(self.last(session, Kind::Prompt, 0..before)?);
        framing.sort_by_key(|logged| logged.seq);
        Ok(framing)
    }

    /// The newest `limit` ends of turns within a range, newest first.
    pub fn turn_ends(
        &self,
        session: &SessionId,
        within: Range<Seq>,
        limit: usize,
    ) -> Result<Vec<(Seq, TurnEnd)>> {
        self.newest(session, Kind::TurnEnded, within, limit, |logged| match logged.entry {
            Entry::TurnEnded(end) => Some((logged.seq, end)),
            _ => None,
        })
    }

    /// The session's own last turn if that has no end: it runs, or its process died.
    pub fn open_turn(&self, Header { id, cut, .. }: &Header) -> Result<Option<RunId>> {
        let ended = self.last(id, Kind::TurnEnded, cut + 1..Seq::MAX)?.map_or(*cut, |end| end.seq);
        Ok(match self.last(id, Kind::TurnStarted, ended + 1..Seq::MAX)? {
            Some(Logged { entry: Entry::TurnStarted(run), .. }) => Some(run),
            _ => None,
        })
    }

    /// The newest entry of a kind within a range.
    pub fn last(
        &self,
        session: &SessionId,
        kind: Kind,
        within: Range<Seq>,
    ) -> Result<Option<Logged>> {
        Ok(self.newest(session, kind, within, 1, Some)?.pop())
    }

    /// What `pick` makes of the newest entry that it accepts. It is shown only those whose JSON
    /// holds `text`, which spares parsing the others.
    pub fn last_holding<T>(
        &self,
        session: &SessionId,
        kind: Kind,
        text: &str,
        pick: impl Fn(Logged) -> Option<T>,
    ) -> Result<Option<T>> {
        let mut picked = None;
        self.walk_back_holding(session, kind, 0..Seq::MAX, Some(text), |logged| {
            picked = pick(logged);
            if picked.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok(picked)
    }

    /// What `pick` makes of the newest `limit` entries of a kind that it accepts, newest first.
    pub fn newest<T>(
        &self,
        session: &SessionId,
        kind: Kind,
        within: Range<Seq>,
        limit: usize,
        pick: impl Fn(Logged) -> Option<T>,
    ) -> Result<Vec<T>> {
        let mut picked = Vec::new();
        self.walk_back(session, kind, within, |logged| {
            picked.extend(pick(logged));
            if picked.len() < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        picked.truncate(limit);
        Ok(picked)
    }

    /// Visits the entries of one kind within a range, newest first. `visit` must not use the store.
    pub fn walk_back(
        &self,
        session: &SessionId,
        kind: Kind,
        within: Range<Seq>,
        visit: impl FnMut(Logged) -> ControlFlow<()>,
    ) -> Result<()> {
        self.walk_back_holding(session, kind, within, None, visit)
    }

    pub(crate) fn own_entry(&self, session: &SessionId, seq: Seq) -> Result<Option<Entry>> {
        self.database_of(session)?.read(|db| {
            let mut statement = db.prepare_cached(&format!("{COLUMNS} FROM entries {IN_RANGE}"))?;
            let just_that = params![session.as_str(), seq as i64, seq as i64];
            let found = statement.query_and_then(just_that, read_entry)?.next().transpose()?;
            Ok(found.flatten().map(|logged| logged.entry))
        })
    }

    fn page<T>(
        &self,
        session: &SessionId,
        kind: Kind,
        page: Page,
        pick: impl Fn(Logged) -> Option<T>,
    ) -> Result<Vec<T>> {
        let within = 0..page.before.unwrap_or(Seq::MAX);
        let mut items = self.newest(session, kind, within, page.limit, pick)?;
        items.reverse();
        Ok(items)
    }

    fn walk_back_holding(
        &self,
        session: &SessionId,
        kind: Kind,
        within: Range<Seq>,
        text: Option<&str>,
        mut visit: impl FnMut(Logged) -> ControlFlow<()>,
    ) -> Result<()> {
        // Left to itself, SQLite may read every kind by the index on (session, seq).
        let query = format!(
            "{COLUMNS} FROM entries INDEXED BY entries_by_kind {IN_RANGE}
            AND kind = ?4 AND (?5 IS NULL OR instr(body, ?5)) ORDER BY seq DESC"
        );
        for segment in self.segments(session)?.iter().take_while(|it| it.up_to >= within.start) {
            let (first, last) = (within.start, segment.up_to.min(within.end.saturating_sub(1)));
            let is_done = self.database_of(&segment.session)?.read(|db| {
                let mut statement = db.prepare_cached(&query)?;
                let range =
                    params![&*segment.session, first as i64, last as i64, kind.name(), text];
                for logged in statement.query_and_then(range, read_entry)? {
                    if logged?.is_some_and(|logged| visit(logged).is_break()) {
                        return Ok(true);
                    }
                }
                Ok(false)
            })?;
            if is_done {
                break;
            }
        }
        Ok(())
    }

    fn rows_after<T>(
        &self,
        session: &SessionId,
        after: Seq,
        read: impl Fn(&Row) -> Attempt<T>,
    ) -> Result<Vec<T>> {
        let query = format!("{COLUMNS} FROM entries {IN_RANGE} ORDER BY seq");
        let mut rows = Vec::new();
        for segment in self.segments(session)?.iter().rev().filter(|it| it.up_to > after) {
            self.database_of(&segment.session)?.read(|db| {
                let mut statement = db.prepare_cached(&query)?;
                let range = params![&*segment.session, after as i64 + 1, segment.up_to as i64];
                statement
                    .query_and_then(range, &read)?
                    .try_for_each(|row| row.map(|it| rows.push(it)))
            })?;
        }
        Ok(rows)
    }
}

fn read_entry(row: &Row) -> Attempt<Option<Logged>> {
    let entry = Entry::decode(&row.get::<_, String>(3)?, &row.get::<_, String>(4)?)?;
    entry.map(|entry| placed(row, entry)).transpose()
}

fn placed<T>(row: &Row, entry: T) -> Attempt<Logged<T>> {
    let (seq, at) = (row.get::<_, i64>(0)? as Seq, row.get::<_, i64>(2)? as Timestamp);
    Ok(Logged { seq, author: Author::from(row.get::<_, String>(1)?), at, entry })
}
