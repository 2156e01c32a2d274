//! Writes entries.

use rusqlite::{Connection, OptionalExtension, params};
use sideroom_api::{Author, Error, Receipt, Result, Role, Seq, SessionId, now};

use crate::database::{Attempt, Durability};
use crate::entry::VERSION;
use crate::sessions::{NEXT_ACTIVITY, no_session, title_from};
use crate::{Entry, Logged, Reader, Writer, images, search};

/// Entries that are stored together or not at all.
#[derive(Default)]
pub struct Batch {
    entries: Vec<(Author, Entry)>,
    /// The pending notices that it delivers.
    pub(crate) notices: Vec<i64>,
    send: Option<(SendKey, Receipt)>,
}

/// What tells a client's second try at a send from a new message.
#[derive(Debug, Clone)]
pub struct SendKey {
    key: String,
    /// A digest of the text, so that another message is never taken for a second try.
    digest: String,
}

impl SendKey {
    pub fn new(key: String, text: &str) -> Self {
        Self { key, digest: blake3::hash(text.as_bytes()).to_hex()[..16].into() }
    }
}

impl Batch {
    pub fn of(author: Author, entry: Entry) -> Self {
        Self { entries: vec![(author, entry)], ..Self::default() }
    }

    pub fn push(&mut self, author: Author, entry: Entry) {
        self.entries.push((author, entry));
    }

    pub fn push_first(&mut self, author: Author, entry: Entry) {
        self.entries.insert(0, (author, entry));
    }

    /// Keeps the answer to the send that this batch stores, for [`Reader::earlier_receipt`].
    pub fn remember_send(&mut self, key: SendKey, receipt: Receipt) {
        self.send = Some((key, receipt));
    }

    pub fn numbered_after(self, last: Seq) -> Vec<Logged> {
        let at = now();
        let number = |(seq, (author, entry))| Logged { seq, author, at, entry };
        (last + 1..).zip(self.entries).map(number).collect()
    }
}

impl Writer {
    /// Returns the entries as they were logged. Each image still has its bytes, and now its id too.
    pub fn append(
        &self,
        session: &SessionId,
        mut batch: Batch,
        durability: Durability,
    ) -> Result<Vec<Logged>> {
        if batch.entries.is_empty() && batch.notices.is_empty() {
            return Ok(Vec::new());
        }
        self.database_of(session)?.write(durability, |db| {
            for id in &batch.notices {
                db.prepare_cached("DELETE FROM notices WHERE id = ?")?.execute([id])?;
            }
            if let Some((SendKey { key, digest }, receipt)) = batch.send.take() {
                db.prepare_cached("INSERT INTO sends VALUES (?, ?, ?, ?)")?.execute([
                    session.as_str(),
                    &key,
                    &digest,
                    &serde_json::to_string(&receipt)?,
                ])?;
            }
            let mut logged = batch.numbered_after(last_seq(db, session)?);
            for entry in &mut logged {
                insert(db, session, entry)?;
                update_header(db, session, entry)?;
                if let Entry::Plugin(_) = entry.entry {
                    self.check_storage(db, entry.author.as_str(), 0)?;
                }
            }
            Ok(logged)
        })
    }
}

impl Reader {
    /// The answer that an earlier send with this key was given.
    pub fn earlier_receipt(&self, session: &SessionId, send: &SendKey) -> Result<Option<Receipt>> {
        self.database_of(session)?.read(|db| {
            let find = "SELECT digest, receipt FROM sends WHERE session = ? AND key = ?";
            let read = |row: &rusqlite::Row| <(String, String)>::try_from(row);
            match db.prepare_cached(find)?.query_row([&**session, &send.key], read).optional()? {
                None => Ok(None),
                Some((digest, receipt)) if digest == send.digest => {
                    Ok(serde_json::from_str(&receipt)?)
                }
                Some(_) => Err(Error::Conflict(
                    "another message was sent with this key; give each message its own".into(),
                )
                .into()),
            }
        })
    }

    /// The number of the session's newest entry, or of its cut if it has none of its own.
    pub fn last_seq(&self, session: &SessionId) -> Result<Seq> {
        self.database_of(session)?.read(|db| last_seq(db, session))
    }
}

pub(crate) fn last_seq(db: &Connection, session: &str) -> Attempt<Seq> {
    let last = "SELECT coalesce((SELECT max(seq) FROM entries WHERE session = ?1), cut)
        FROM sessions WHERE id = ?1 AND NOT deleted";
    let last = db.prepare_cached(last)?.query_row([session], |row| row.get::<_, i64>(0));
    Ok(last.optional()?.ok_or_else(|| no_session(session))? as Seq)
}

pub(crate) fn insert(db: &Connection, session: &SessionId, logged: &mut Logged) -> Attempt<()> {
    let (kind, body) = images::encode_apart(db, session, logged.seq, &mut logged.entry)?;
    let (seq, author, at) = (logged.seq as i64, logged.author.as_str(), logged.at as i64);
    db.prepare_cached("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?)")?.execute(params![
        session.as_str(),
        seq,
        kind.name(),
        VERSION,
        author,
        at,
        body
    ])?;
    match &logged.entry {
        Entry::Message(entry) => search::add_message(db, session, logged.seq, &entry.message),
        _ => Ok(()),
    }
}

/// A header repeats a little of the log, so that a list of sessions reads no entries.
fn update_header(db: &Connection, session: &str, logged: &Logged) -> Attempt<()> {
    match &logged.entry {
        Entry::Settings(settings) => db
            .prepare_cached("UPDATE sessions SET settings = ? WHERE id = ?")?
            .execute([&serde_json::to_string(settings)?, session])?,
        // Its end is logged whenever the session is next looked at, which is no activity.
        Entry::TurnEnded(turn) if turn.interrupted => 0,
        // The time changes even within one millisecond, yet comes back from a clock that was ahead.
        Entry::TurnStarted(_) | Entry::TurnEnded(_) => db
            .prepare_cached(&format!(
                "UPDATE sessions SET activity = {NEXT_ACTIVITY},
                updated_at = iif(updated_at - ?1 BETWEEN 0 AND 1000, updated_at + 1, ?1) WHERE id = ?2"
            ))?
            .execute(params![logged.at as i64, session])?,
        Entry::Message(entry) if entry.message.role == Role::User => db
            .prepare_cached("UPDATE sessions SET title = ? WHERE id = ? AND title = ''")?
            .execute([&title_from(&entry.message.text()), session])?,
        _ => 0,
    };
    Ok(())
}
