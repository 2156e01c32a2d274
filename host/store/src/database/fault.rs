//! Turns what goes wrong in a database into an error with its cause and fix.

use rusqlite::ErrorCode;
use sideroom_api::Error;

/// What goes wrong inside a transaction, which is then rolled back.
pub enum Fault {
    Sqlite(rusqlite::Error),
    Malformed(serde_json::Error),
    Refusal(Error),
}

pub type Attempt<T> = Result<T, Fault>;

const DAMAGED: &str = "it is damaged; restore it from a backup, or move it away to start afresh";

impl Fault {
    pub(super) fn explain(self, database: &str) -> Error {
        let error = match self {
            Self::Refusal(refusal) => return refusal,
            Self::Malformed(error) => return damaged(database, &error.to_string()),
            Self::Sqlite(error) => error,
        };
        let advice = match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => "the disk is full; free some space and try again",
            Some(ErrorCode::DatabaseBusy) => "another program has locked it; close that program",
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) | None => DAMAGED,
            Some(_) => "check that its disk has room, and that you may write to it and its folder",
        };
        unusable(database, &error.to_string(), advice)
    }
}

pub fn damaged(database: &str, cause: &str) -> Error {
    unusable(database, cause, DAMAGED)
}

pub fn is_busy(error: &rusqlite::Error) -> bool {
    error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
}

fn unusable(database: &str, cause: &str, advice: &str) -> Error {
    Error::Other(format!("cannot use the database {database} ({cause}): {advice}"))
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error)
    }
}

impl From<serde_json::Error> for Fault {
    fn from(error: serde_json::Error) -> Self {
        Self::Malformed(error)
    }
}

impl From<Error> for Fault {
    fn from(refusal: Error) -> Self {
        Self::Refusal(refusal)
    }
}
