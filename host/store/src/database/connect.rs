//! Opens connections.

use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::Connection;
use rusqlite::config::DbConfig;

use super::PATIENCE;
use super::fault::{Attempt, is_busy};
use crate::format::FORMAT;

/// Opens a further connection to the file, or a new database in memory.
pub fn open(path: Option<&Path>) -> Attempt<Connection> {
    let connection = path.map_or_else(Connection::open_in_memory, Connection::open)?;
    connection.busy_timeout(PATIENCE)?;
    connection.set_prepared_statement_cache_capacity(64);
    // Without `fullfsync`, a sync on macOS leaves the data in the drive's cache.
    connection.execute_batch(
        "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;
        PRAGMA fullfsync = ON;",
    )?;
    Ok(connection)
}

/// Opens the first connection, and brings the database to the current format.
pub fn migrated(path: Option<&Path>, name: &str) -> Attempt<Connection> {
    let mut connection = open(path)?;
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

/// SQLite parses the schema when the first statement needs it.
pub fn read_schema(connection: &Connection) -> rusqlite::Result<()> {
    connection.prepare("SELECT 1 FROM sessions").map(drop)
}

/// Where two processes switch at once, SQLite fails one without calling its busy handler.
fn switch_to_wal(connection: &Connection) -> rusqlite::Result<()> {
    let started = Instant::now();
    loop {
        match connection.pragma_update(None, "journal_mode", "WAL") {
            Err(error) if is_busy(&error) && started.elapsed() < PATIENCE => {
                std::thread::sleep(Duration::from_millis(2));
            }
            outcome => return outcome,
        }
    }
}
