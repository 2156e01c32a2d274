//! Writing entries.

use rusqlite::{Connection, OptionalExtension, params};
use sideroom_api::{Author, Result, Role, Seq, now};

use super::entry::VERSION;
use super::headers::no_session;
use super::store::{Attempt, Durability};
use super::{Entry, Log, Logged};

const TITLE_CHARACTERS: usize = 80;

/// Is stored whole or not at all.
#[derive(Default)]
pub struct Batch {
    entries: Vec<(Author, Entry)>,
    /// Pending notices that it delivers.
    pub(super) notices: Vec<i64>,
}

impl Batch {
    pub fn of(author: Author, entry: Entry) -> Self {
        Self { entries: vec![(author, entry)], notices: Vec::new() }
    }

    pub fn push(&mut self, author: Author, entry: Entry) {
        self.entries.push((author, entry));
    }

    pub fn push_first(&mut self, author: Author, entry: Entry) {
        self.entries.insert(0, (author, entry));
    }

    pub fn numbered_after(self, last: Seq) -> Vec<Logged> {
        let at = now();
        let number = |(seq, (author, entry))| Logged { seq, author, at, entry };
        (last + 1..).zip(self.entries).map(number).collect()
    }
}

impl Log {
    pub fn append(
        &self,
        session: &str,
        batch: Batch,
        durability: Durability,
    ) -> Result<Vec<Logged>> {
        if batch.entries.is_empty() && batch.notices.is_empty() {
            return Ok(Vec::new());
        }
        self.store_of(session)?.write(durability, |db| {
            for id in &batch.notices {
                db.prepare_cached("DELETE FROM notices WHERE id = ?")?.execute([id])?;
            }
            let logged = batch.numbered_after(last_seq(db, session)?);
            for entry in &logged {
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

pub(super) fn last_seq(db: &Connection, session: &str) -> Attempt<Seq> {
    let last = "SELECT coalesce((SELECT max(seq) FROM entries WHERE session = ?1), cut)
        FROM sessions WHERE id = ?1 AND NOT deleted";
    let last = db.prepare_cached(last)?.query_row([session], |row| row.get::<_, i64>(0));
    Ok(last.optional()?.ok_or_else(|| no_session(session))? as Seq)
}

pub(super) fn insert(db: &Connection, session: &str, logged: &Logged) -> Attempt<()> {
    let (kind, body) = logged.entry.encode()?;
    let (seq, author, at) = (logged.seq as i64, logged.author.as_str(), logged.at as i64);
    db.prepare_cached("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?)")?
        .execute(params![session, seq, kind, VERSION, author, at, body])?;
    Ok(())
}

/// A header repeats a little of the log, so that a list of sessions reads no entries.
fn update_header(db: &Connection, session: &str, logged: &Logged) -> Attempt<()> {
    match &logged.entry {
        Entry::Settings(settings) => db
            .prepare_cached("UPDATE sessions SET settings = ? WHERE id = ?")?
            .execute([&serde_json::to_string(settings)?, session])?,
        // Its end is logged whenever the session is next looked at, which is no activity.
        Entry::TurnEnded(turn) if turn.interrupted => 0,
        Entry::TurnStarted(_) | Entry::TurnEnded(_) => db
            .prepare_cached("UPDATE sessions SET updated_at = max(?, updated_at + 1) WHERE id = ?")?
            .execute(params![logged.at as i64, session])?,
        Entry::Message(entry) if entry.message.role == Role::User => db
            .prepare_cached("UPDATE sessions SET title = ? WHERE id = ? AND title = ''")?
            .execute([&title_from(&entry.message.text()), session])?,
        _ => 0,
    };
    Ok(())
}

pub fn title_from(text: &str) -> String {
    let spaced = text.split_whitespace().flat_map(|word| " ".chars().chain(word.chars()));
    spaced.skip(1).filter(|letter| !letter.is_control()).take(TITLE_CHARACTERS).collect()
}
