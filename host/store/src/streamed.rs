//! Saves what a running turn has shown and not yet logged. The next logged message erases it.

use rusqlite::params;
use sideroom_api::{Result, SessionId};

use crate::database::Durability;
use crate::{Reader, Writer};

/// The start of an answer, or the end of what a running call has printed.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct StreamedText {
    /// The call that printed the text, or none for the model's answer.
    pub call_id: Option<String>,
    pub text: String,
}

/// What has been streamed since the last save.
pub struct StreamedPiece {
    pub streamed: StreamedText,
    /// Whether it takes the place of what is saved, rather than following it.
    pub replaces: bool,
}

impl StreamedText {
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

impl Writer {
    pub fn save_streamed(&self, session: &SessionId, piece: StreamedPiece) -> Result<()> {
        let StreamedPiece { streamed: StreamedText { call_id, text }, replaces } = piece;
        self.database_of(session)?.write(Durability::Unsynced, |db| {
            if replaces {
                let erase = "DELETE FROM streamed WHERE session = ?";
                db.prepare_cached(erase)?.execute([session.as_str()])?;
            }
            db.prepare_cached("INSERT INTO streamed (session, call_id, text) VALUES (?, ?, ?)")?
                .execute(params![session.as_str(), call_id, text])?;
            Ok(())
        })
    }
}

impl Reader {
    pub fn streamed(&self, session: &SessionId) -> Result<StreamedText> {
        self.database_of(session)?.read(|db| {
            let mut pieces = db.prepare_cached(
                "SELECT call_id, text FROM streamed WHERE session = ? ORDER BY id",
            )?;
            let (mut rows, mut saved) =
                (pieces.query([session.as_str()])?, StreamedText::default());
            while let Some(row) = rows.next()? {
                saved.call_id = row.get(0)?;
                saved.text += &row.get::<_, String>(1)?;
            }
            Ok(saved)
        })
    }
}
