//! Reading entries, a session's own and those that it inherits.

use std::collections::HashSet;
use std::ops::ControlFlow;

use rusqlite::{Row, params};
use serde::Serialize;
use serde_json::value::RawValue;
use sideroom_api::{Author, Header, Page, PluginId, Result, Role, Seq, Timestamp};
use utoipa::ToSchema;

use super::append::last_seq;
use super::store::Attempt;
use super::{Entry, Log, Logged, MessageEntry, kind};
use crate::TurnSummary;
use crate::cut::{OpenStep, open_step};
use crate::inbox::Change;

const SELECT: &str = "SELECT seq, author, at, kind, body, version FROM entries
    WHERE session = ?1 AND seq > ?2 AND seq <= ?3";

/// An entry as it is stored, of whatever kind.
#[derive(Serialize, ToSchema)]
pub struct ExportedEntry {
    pub id: Seq,
    pub kind: String,
    pub version: u32,
    pub author: String,
    pub at: Timestamp,
    #[schema(value_type = Value)]
    pub body: Box<RawValue>,
}

impl Log {
    /// Oldest first.
    pub fn entries_after(&self, session: &str, after: Seq) -> Result<Vec<Logged>> {
        let rows = self.rows_after(session, after, read_entry)?;
        Ok(rows.into_iter().flatten().collect())
    }

    pub fn export(&self, session: &str) -> Result<Vec<ExportedEntry>> {
        self.rows_after(session, 0, |row| {
            Ok(ExportedEntry {
                id: row.get::<_, i64>(0)? as Seq,
                author: row.get(1)?,
                at: row.get::<_, i64>(2)? as Timestamp,
                kind: row.get(3)?,
                body: RawValue::from_string(row.get(4)?)?,
                version: row.get(5)?,
            })
        })
    }

    /// Oldest first.
    pub fn messages(&self, session: &str, page: Page) -> Result<Vec<Logged<MessageEntry>>> {
        let mut withdrawn = HashSet::new();
        self.walk_back(session, kind::WITHDRAWN, 0, None, |logged| {
            if let Entry::Withdrawn(seq) = logged.entry {
                withdrawn.insert(seq);
            }
            ControlFlow::Continue(())
        })?;
        self.page(session, kind::MESSAGE, page, |Logged { seq, author, at, entry }| match entry {
            Entry::Message(entry) if !withdrawn.contains(&seq) => {
                Some(Logged { seq, author, at, entry })
            }
            _ => None,
        })
    }

    /// Oldest first.
    pub fn plugin_entries(
        &self,
        session: &str,
        plugin: &PluginId,
        page: Page,
    ) -> Result<Vec<(Seq, String)>> {
        self.page(session, kind::PLUGIN, page, |logged| match logged.entry {
            Entry::Plugin(data) if logged.author.plugin() == Some(plugin) => {
                Some((logged.seq, data.get().into()))
            }
            _ => None,
        })
    }

    /// Since the inbox was last empty. A fork does not inherit its parent's.
    pub fn ledger(&self, session: &Header) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        self.walk_back(&session.id, kind::INBOX, session.cut, None, |logged| {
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

    /// The newest of a kind whose number is above `after`.
    pub fn last(&self, session: &str, kind: &str, after: Seq) -> Result<Option<Logged>> {
        let mut last = None;
        self.walk_back(session, kind, after, None, |logged| {
            last = Some(logged);
            ControlFlow::Break(())
        })?;
        Ok(last)
    }

    /// The prompt and the boundaries that are in force at `before`, oldest first.
    pub fn framing_before(&self, session: &str, before: Seq) -> Result<Vec<Logged>> {
        let page = |limit| Page { before: Some(before), limit };
        let mut framing = self.page(session, kind::BOUNDARY, page(usize::MAX), Some)?;
        framing.extend(self.page(session, kind::PROMPT, page(1), Some)?);
        framing.sort_by_key(|logged| logged.seq);
        Ok(framing)
    }

    pub fn last_own_turn(&self, session: &Header) -> Result<Option<TurnSummary>> {
        Ok(match self.last(&session.id, kind::TURN_ENDED, session.cut)? {
            Some(Logged { entry: Entry::TurnEnded(turn), .. }) => Some(turn),
            _ => None,
        })
    }

    /// The turns that ended between two numbers, newest first.
    pub fn turns_between(
        &self,
        session: &str,
        after: Seq,
        before: Option<Seq>,
    ) -> Result<Vec<(Seq, TurnSummary)>> {
        let mut turns = Vec::new();
        self.walk_back(session, kind::TURN_ENDED, after, before, |logged| {
            if let Entry::TurnEnded(turn) = logged.entry {
                turns.push((logged.seq, turn));
            }
            ControlFlow::Continue(())
        })?;
        Ok(turns)
    }

    /// The number of the last entry, and the step that is open there. Later entries do not count, so
    /// the two agree while a turn goes on.
    pub fn tip(&self, session: &str) -> Result<(Seq, Option<OpenStep>)> {
        let last = self.store_of(session)?.read(|db| last_seq(db, session))?;
        let mut step = Vec::new();
        self.walk_back(session, kind::MESSAGE, 0, Some(last + 1), |logged| {
            let Entry::Message(MessageEntry { message, .. }) = logged.entry else {
                return ControlFlow::Continue(());
            };
            let is_result = message.role == Role::Tool;
            step.push((logged.seq, message));
            if is_result { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        Ok((last, open_step(step.iter().map(|(seq, message)| (*seq, message)))))
    }

    fn page<T>(
        &self,
        session: &str,
        kind: &str,
        page: Page,
        pick: impl Fn(Logged) -> Option<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.walk_back(session, kind, 0, page.before, |logged| {
            items.extend(pick(logged));
            if items.len() < page.limit {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        })?;
        items.truncate(page.limit);
        items.reverse();
        Ok(items)
    }

    /// Visits the entries of one kind that lie between two numbers, newest first.
    pub(super) fn walk_back(
        &self,
        session: &str,
        kind: &str,
        after: Seq,
        before: Option<Seq>,
        mut visit: impl FnMut(Logged) -> ControlFlow<()>,
    ) -> Result<()> {
        // Left to itself, SQLite may read every kind by the index on (session, seq).
        let query = format!("{SELECT} AND kind = ?4 ORDER BY seq DESC")
            .replace("FROM entries", "FROM entries INDEXED BY entries_by_kind");
        for segment in self.segments(session)?.iter().take_while(|it| it.up_to > after) {
            let up_to = before.map_or(segment.up_to, |it| segment.up_to.min(it.saturating_sub(1)));
            let is_done = self.store_of(&segment.session)?.read(|db| {
                let mut statement = db.prepare_cached(&query)?;
                let range = params![segment.session, after as i64, up_to as i64, kind];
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
        session: &str,
        after: Seq,
        read: impl Fn(&Row) -> Attempt<T>,
    ) -> Result<Vec<T>> {
        let query = format!("{SELECT} ORDER BY seq");
        let mut rows = Vec::new();
        for segment in self.segments(session)?.iter().rev().filter(|it| it.up_to > after) {
            self.store_of(&segment.session)?.read(|db| {
                let mut statement = db.prepare_cached(&query)?;
                let range = params![segment.session, after as i64, segment.up_to as i64];
                statement
                    .query_and_then(range, &read)?
                    .try_for_each(|row| row.map(|it| rows.push(it)))
            })?;
        }
        Ok(rows)
    }
}

fn read_entry(row: &Row) -> Attempt<Option<Logged>> {
    let (seq, at) = (row.get::<_, i64>(0)? as Seq, row.get::<_, i64>(2)? as Timestamp);
    let author = Author::from(row.get::<_, String>(1)?);
    let entry = Entry::decode(&row.get::<_, String>(3)?, &row.get::<_, String>(4)?)?;
    Ok(entry.map(|entry| Logged { seq, author, at, entry }))
}
