//! The part of the step to format 2 that SQL cannot take: indexing texts and moving images.

use rusqlite::{Connection, params};
use sideroom_api::{Seq, SessionId};

use crate::database::Attempt;
use crate::images::{self, IMAGE_IN_JSON};
use crate::{Entry, search};

pub fn index_texts_and_move_images(db: &Connection) -> Attempt<()> {
    let mut sessions = db.prepare("SELECT id, title, deleted FROM sessions")?;
    let sessions = sessions.query_map([], |row| <(String, String, bool)>::try_from(row))?;
    for session in sessions {
        let (id, title, is_deleted) = session?;
        let id = SessionId::from(id);
        search::set_title(db, &id, &title)?;
        for seq in numbers_of_messages(db, &id)? {
            migrate_entry(db, &id, seq, is_deleted)?;
        }
    }
    Ok(())
}

fn numbers_of_messages(db: &Connection, session: &str) -> Attempt<Vec<i64>> {
    let mut numbers = db.prepare_cached(
        "SELECT seq FROM entries WHERE session = ? AND kind IN ('message', 'inbox') ORDER BY seq",
    )?;
    Ok(numbers.query_map([session], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

fn migrate_entry(db: &Connection, session: &SessionId, seq: i64, is_deleted: bool) -> Attempt<()> {
    let (kind, body) = db
        .prepare_cached("SELECT kind, body FROM entries WHERE session = ? AND seq = ?")?
        .query_row(params![session.as_str(), seq], |row| <(String, String)>::try_from(row))?;
    // One damaged entry stays as it is, so that it costs the user no other session.
    let Ok(Some(mut entry)) = Entry::decode(&kind, &body) else { return Ok(()) };
    if body.contains(IMAGE_IN_JSON) {
        let (_, body) = images::encode_apart(db, session, seq as Seq, &mut entry)?;
        db.prepare_cached("UPDATE entries SET body = ? WHERE session = ? AND seq = ?")?
            .execute(params![body, session.as_str(), seq])?;
    }
    match entry {
        Entry::Message(it) if !is_deleted => {
            search::add_message(db, session, seq as Seq, &it.message)
        }
        _ => Ok(()),
    }
}
