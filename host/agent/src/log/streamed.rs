//! Saves what a running turn has shown and not yet logged. The next logged message erases it.

use rusqlite::params;
use sideroom_api::Result;

use super::Log;
use super::store::Durability;

/// The start of an answer, or the end of what a running call has printed.
#[derive(Default)]
pub struct Unfinished {
    /// The call that printed the text. None for the model's answer.
    pub call_id: Option<String>,
    pub text: String,
}

/// What has been streamed since the last save.
pub struct Increment<'a> {
    pub call_id: Option<&'a str>,
    pub text: &'a str,
    /// Whether it takes the place of what is saved, rather than following it.
    pub replaces: bool,
}

impl Unfinished {
    pub fn answer(&self) -> Option<&str> {
        self.text_from(None)
    }

    pub fn output_of(&self, call_id: &str) -> Option<&str> {
        self.text_from(Some(call_id))
    }

    fn text_from(&self, call_id: Option<&str>) -> Option<&str> {
        (self.call_id.as_deref() == call_id && !self.text.trim().is_empty()).then_some(&self.text)
    }
}

impl Log {
    pub fn save_streamed(&self, session: &str, increment: Increment<'_>) -> Result<()> {
        self.store_of(session)?.write(Durability::Unsynced, |db| {
            if increment.replaces {
                db.prepare_cached("DELETE FROM streamed WHERE session = ?")?.execute([session])?;
            }
            db.prepare_cached("INSERT INTO streamed (session, call_id, text) VALUES (?, ?, ?)")?
                .execute(params![session, increment.call_id, increment.text])?;
            Ok(())
        })
    }

    pub fn saved_streamed(&self, session: &str) -> Result<Unfinished> {
        self.store_of(session)?.read(|db| {
            let mut pieces = db.prepare_cached(
                "SELECT call_id, text FROM streamed WHERE session = ? ORDER BY id",
            )?;
            let (mut rows, mut saved) = (pieces.query([session])?, Unfinished::default());
            while let Some(row) = rows.next()? {
                saved.call_id = row.get(0)?;
                saved.text += &row.get::<_, String>(1)?;
            }
            Ok(saved)
        })
    }
}
