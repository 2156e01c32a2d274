//! One SQLite database, on disk or in memory.

use std::fs::OpenOptions;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, TransactionBehavior};
use sideroom_api::{Error, Result};

use super::format::FORMAT;

/// How long another process may keep the database to itself.
const PATIENCE: Duration = Duration::from_secs(20);

/// Whether a commit waits for the disk.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Durability {
    Synced,
    /// Survives a kill, but a power cut may undo it.
    Unsynced,
}

pub struct Store {
    name: String,
    connection: Mutex<(Connection, Durability)>,
}

/// What goes wrong inside a transaction, which is then rolled back.
pub enum Fault {
    Sqlite(rusqlite::Error),
    Malformed(serde_json::Error),
    Refusal(Error),
}

pub type Attempt<T> = std::result::Result<T, Fault>;

impl Store {
    pub fn on_disk(path: &Path) -> Result<Self> {
        // SQLite gives its other files the mode of this one. Opening a file that this process has
        // open already would drop SQLite's locks on it, hence `create_new`.
        let _ = OpenOptions::new().write(true).create_new(true).mode(0o600).open(path);
        Self::start(Connection::open(path), path.display().to_string())
    }

    pub fn in_memory() -> Result<Self> {
        Self::start(Connection::open_in_memory(), "in memory".into())
    }

    fn start(opened: rusqlite::Result<Connection>, name: String) -> Result<Self> {
        let prepared =
            opened.map_err(Fault::from).and_then(|connection| prepare(connection, &name));
        let connection = prepared.map_err(|fault| explain(fault, &name))?;
        Ok(Self { name, connection: Mutex::new((connection, Durability::Unsynced)) })
    }

    pub fn read<T>(&self, query: impl FnOnce(&Connection) -> Attempt<T>) -> Result<T> {
        query(&self.connection.lock().0).map_err(|fault| explain(fault, &self.name))
    }

    pub fn write<T>(
        &self,
        durability: Durability,
        change: impl FnOnce(&Connection) -> Attempt<T>,
    ) -> Result<T> {
        let (connection, current) = &mut *self.connection.lock();
        let attempt = || {
            if *current != durability {
                let level = if durability == Durability::Synced { "FULL" } else { "NORMAL" };
                connection.pragma_update(None, "synchronous", level)?;
                *current = durability;
            }
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            // A newer Sideroom may have migrated it since we opened it.
            FORMAT.is_current(&transaction, &self.name)?;
            let value = change(&transaction)?;
            transaction.commit()?;
            Ok(value)
        };
        attempt().map_err(|fault| explain(fault, &self.name))
    }
}

fn prepare(mut connection: Connection, name: &str) -> Attempt<Connection> {
    connection.busy_timeout(PATIENCE)?;
    connection.set_prepared_statement_cache_capacity(64);
    connection.execute_batch(
        "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;",
    )?;
    // Without it, a sync on macOS leaves the data in the drive's cache.
    connection.pragma_update(None, "fullfsync", true)?;
    // Closing would fold a newer Sideroom's write-ahead log into a database that we then refuse.
    let has_log = std::fs::metadata(format!("{name}-wal")).is_ok_and(|log| log.len() > 0);
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log)?;
    if !FORMAT.is_current(&connection, name)? {
        switch_to_wal(&connection)?;
        FORMAT.migrate(&mut connection, name)?;
    }
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
    Ok(connection)
}

/// Where two processes switch at once, SQLite fails one without calling its busy handler.
fn switch_to_wal(connection: &Connection) -> rusqlite::Result<()> {
    let started = Instant::now();
    loop {
        match connection.pragma_update(None, "journal_mode", "WAL") {
            Err(error)
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                    && started.elapsed() < PATIENCE =>
            {
                std::thread::sleep(Duration::from_millis(2));
            }
            outcome => return outcome,
        }
    }
}

fn explain(fault: Fault, name: &str) -> Error {
    const DAMAGED: &str =
        "it is damaged; restore it from a backup, or move it away to start afresh";
    let (cause, advice) = match fault {
        Fault::Refusal(refusal) => return refusal,
        Fault::Malformed(error) => (error.to_string(), DAMAGED),
        Fault::Sqlite(error) => {
            let advice = match error.sqlite_error_code() {
                Some(ErrorCode::DiskFull) => "the disk is full; free some space and try again",
                Some(ErrorCode::DatabaseBusy) => {
                    "another program has locked it; close that program"
                }
                Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) | None => DAMAGED,
                Some(_) => {
                    "check that its disk has room, and that you may write to it and its folder"
                }
            };
            (error.to_string(), advice)
        }
    };
    Error::Other(format!("cannot use the database {name} ({cause}): {advice}"))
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
