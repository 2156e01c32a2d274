//! Finds text in titles and in messages' prose.
//!
//! Each text is kept once more, folded. An FTS5 index names the candidates, and the folded text
//! decides. The index takes texts in batches, which keeps its cost out of most turns, and a search
//! reads the few that wait.

mod fold;
mod trigrams;

use rusqlite::{Connection, OptionalExtension, Params, params};
use sideroom_api::{Message, Part, Result, Seq, SessionId};

use crate::database::Attempt;
use crate::{Entry, Reader};

/// The number under which a session's title is kept, which no entry has.
const TITLE: Seq = 0;
const TEXTS_PER_BATCH: i64 = 64;
/// A longer text is indexed at once, so that those which wait stay quick to read.
const LONGEST_WAITING_BYTES: usize = 16 * 1024;
const CONTEXT_CHARACTERS: (usize, usize) = (30, 90);

/// A session's newest text that holds what was searched for.
pub struct Match {
    pub session: SessionId,
    /// The message, or none for the title.
    pub message: Option<Seq>,
}

/// What was found, as it was written, with a little of the text on each side.
pub struct Excerpt {
    pub before: String,
    pub found: String,
    pub after: String,
}

impl Reader {
    /// Searches the durable sessions, whatever the case and the Unicode form of the text.
    pub fn search(&self, text: &str) -> Result<Vec<Match>> {
        let folded = fold::fold(text);
        if folded.is_empty() {
            return Ok(Vec::new());
        }
        let newest = "SELECT session, max(seq) FROM search_texts
            WHERE id IN (SELECT rowid FROM search_index(?1)
                UNION ALL SELECT id FROM search_texts WHERE id > (SELECT id FROM search_indexed))
            AND instr(folded, ?2) GROUP BY session";
        self.durable.read(|db| {
            let mut statement = db.prepare_cached(newest)?;
            let matches = statement.query_map([&trigrams::query(&folded), &folded], |row| {
                let message = Some(row.get::<_, i64>(1)? as Seq).filter(|seq| *seq != TITLE);
                Ok(Match { session: row.get::<_, String>(0)?.into(), message })
            })?;
            Ok(matches.collect::<Result<_, _>>()?)
        })
    }

    /// Gives none if the text has changed since it matched.
    pub fn excerpt(&self, found: &Match, searched: &str) -> Result<Option<Excerpt>> {
        let text = match found.message {
            None => self.as_stored(&found.session)?.title,
            Some(seq) => match self.own_entry(&found.session, seq)? {
                Some(Entry::Message(entry)) => prose_of(&entry.message),
                _ => return Ok(None),
            },
        };
        Ok(fold::find(&text, &fold::fold(searched)).map(|at| {
            let (before, after) = (&text[..at.start], &text[at.end..]);
            let start =
                before.char_indices().nth_back(CONTEXT_CHARACTERS.0 - 1).map_or(0, |it| it.0);
            let end = after.char_indices().nth(CONTEXT_CHARACTERS.1).map_or(after.len(), |it| it.0);
            let ellipsis = |is_cut| if is_cut { "…" } else { "" };
            let on_one_line = |text: &str| text.replace(char::is_control, " ");
            Excerpt {
                before: format!("{}{}", ellipsis(start > 0), on_one_line(&before[start..])),
                found: on_one_line(&text[at]),
                after: format!("{}{}", on_one_line(&after[..end]), ellipsis(end < after.len())),
            }
        }))
    }
}

pub fn add_message(
    db: &Connection,
    session: &SessionId,
    seq: Seq,
    message: &Message,
) -> Attempt<()> {
    add(db, session, seq, &prose_of(message))
}

pub fn set_title(db: &Connection, session: &SessionId, title: &str) -> Attempt<()> {
    remove(db, "session = ? AND seq = ?", params![session.as_str(), TITLE as i64])?;
    add(db, session, TITLE, title)
}

pub fn remove_session(db: &Connection, session: &str) -> Attempt<()> {
    remove(db, "session = ?", [session])
}

fn prose_of(message: &Message) -> String {
    let texts = message.parts.iter().filter_map(|part| match part {
        Part::Text { text } => Some(text.as_str()),
        _ => None,
    });
    texts.collect()
}

fn add(db: &Connection, session: &SessionId, seq: Seq, text: &str) -> Attempt<()> {
    if text.is_empty() || session.is_ephemeral() {
        return Ok(());
    }
    let id = db
        .prepare_cached("INSERT INTO search_texts (session, seq, folded) VALUES (?, ?, ?)")?
        .insert(params![session.as_str(), seq as i64, fold::fold(text)])?;
    if id % TEXTS_PER_BATCH != 0 && text.len() <= LONGEST_WAITING_BYTES {
        return Ok(());
    }
    let waiting = "SELECT id, folded FROM search_texts WHERE id > (SELECT id FROM search_indexed)";
    feed_index(db, waiting, [], "INSERT INTO search_index (rowid, trigrams) VALUES (?, ?)")?;
    Ok(db.execute("UPDATE search_indexed SET id = ?", [id]).map(drop)?)
}

fn remove(db: &Connection, condition: &str, parameters: impl Params + Copy) -> Attempt<()> {
    let any = format!("SELECT 1 FROM search_texts WHERE {condition}");
    if db.prepare_cached(&any)?.query_row(parameters, |_| Ok(())).optional()?.is_none() {
        return Ok(());
    }
    let indexed = format!(
        "SELECT id, folded FROM search_texts
        WHERE {condition} AND id <= (SELECT id FROM search_indexed) ORDER BY id"
    );
    // An index that holds no text must be told which terms to take out.
    let delete = "INSERT INTO search_index (search_index, rowid, trigrams) VALUES ('delete', ?, ?)";
    feed_index(db, &indexed, parameters, delete)?;
    db.execute(&format!("DELETE FROM search_texts WHERE {condition}"), parameters)?;
    // SQLite gives the highest ids out again.
    let lower =
        "UPDATE search_indexed SET id = min(id, (SELECT coalesce(max(id), 0) FROM search_texts))";
    Ok(db.execute(lower, []).map(drop)?)
}

/// Runs `command` with the id and the terms of each text that `select` gives.
fn feed_index(
    db: &Connection,
    select: &str,
    parameters: impl Params,
    command: &str,
) -> Attempt<()> {
    let (mut select, mut command) = (db.prepare_cached(select)?, db.prepare_cached(command)?);
    let mut texts = select.query(parameters)?;
    while let Some(text) = texts.next()? {
        command.execute(params![
            text.get::<_, i64>(0)?,
            trigrams::of_text(&text.get::<_, String>(1)?)
        ])?;
    }
    Ok(())
}
