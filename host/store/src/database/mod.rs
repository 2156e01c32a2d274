//! One SQLite database, on disk or in memory.

mod connect;
mod fault;

use std::fs::OpenOptions;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rusqlite::{Connection, Transaction, TransactionBehavior};
use sideroom_api::Result;

pub use self::fault::{Attempt, Fault};
use self::fault::{damaged, is_busy};
use crate::format::FORMAT;

/// How long another program may keep the database to itself before a change fails.
const PATIENCE: Duration = Duration::from_secs(20);
/// How long the writer waits at a time. After one such wait, the database counts as locked.
const SHORT_WAIT: Duration = Duration::from_millis(100);
const IDLE_READERS: usize = 4;

/// Whether a commit waits for the disk.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Durability {
    Synced,
    /// The commit survives a kill, but a power cut may undo it.
    Unsynced,
}

pub struct Database {
    /// None for the one in memory, which has only the writer's connection and never waits for a disk.
    path: Option<PathBuf>,
    idle_readers: Mutex<Vec<Connection>>,
    writer: Mutex<Option<(Connection, Durability)>>,
    /// When the change that is being made stops waiting for another program.
    deadline: Mutex<Instant>,
    is_locked_by_another: AtomicBool,
    has_erased_text_in_log: AtomicBool,
}

impl Database {
    pub fn on_disk(path: &Path) -> Result<Self> {
        // SQLite gives its other files the mode of this one. Opening a file that this process has
        // open already would drop SQLite's locks on it, hence `create_new`.
        let _ = OpenOptions::new().write(true).create_new(true).mode(0o600).open(path);
        let database = Self::new(Some(path.into()));
        let first = database.explain(connect::migrated(Some(path), &database.name()))?;
        database.idle_readers.lock().push(first);
        Ok(database)
    }

    pub fn in_memory() -> Result<Self> {
        let database = Self::new(None);
        let only = database.explain(connect::migrated(None, &database.name()))?;
        *database.writer.lock() = Some((only, Durability::Unsynced));
        Ok(database)
    }

    pub fn read<T>(&self, query: impl FnOnce(&Connection) -> Attempt<T>) -> Result<T> {
        if self.path.is_none() {
            return self.with_writer(|connection, _| query(connection));
        }
        let idle = self.idle_readers.lock().pop();
        let reader = self.explain(idle.map_or_else(|| connect::open(self.path.as_deref()), Ok))?;
        let answer = query(&reader);
        let mut idle = self.idle_readers.lock();
        if idle.len() < IDLE_READERS {
            idle.push(reader);
        }
        self.explain(answer)
    }

    /// Makes a change in one transaction.
    pub fn write<T>(
        &self,
        durability: Durability,
        change: impl FnOnce(&Connection) -> Attempt<T>,
    ) -> Result<T> {
        self.with_writer(|connection, current| {
            if *current != durability {
                let level = if durability == Durability::Synced { "FULL" } else { "NORMAL" };
                connection.pragma_update(None, "synchronous", level)?;
                *current = durability;
            }
            let transaction = self.begin(connection)?;
            // A newer Sideroom may have migrated it since we opened it.
            FORMAT.is_current(&transaction, &self.name())?;
            let value = change(&transaction)?;
            transaction.commit()?;
            Ok(value)
        })
    }

    /// Spares the first change that wait. If this fails, that change tries again and says why.
    pub fn connect_writer_early(&self) {
        let _ = self.with_writer(|connection, _| Ok(connect::read_schema(connection)?));
    }

    /// Keeps changes that wait in line from each adding a full wait to the last.
    pub fn count_patience_from(&self, asked_at: Instant) {
        *self.deadline.lock() = asked_at + PATIENCE;
    }

    pub fn is_locked_by_another(&self) -> bool {
        self.is_locked_by_another.load(Relaxed)
    }

    /// Empties the write-ahead log, which would keep erased text until it is next overwritten. It
    /// cannot while another program reads, and [`Database::has_erased_text_in_log`] then says so.
    pub fn scrub_log(&self) {
        let was_hindered = self.with_writer(|connection, _| {
            Ok(connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?)
        });
        self.has_erased_text_in_log.store(was_hindered.unwrap_or(true), Relaxed);
    }

    pub fn has_erased_text_in_log(&self) -> bool {
        self.has_erased_text_in_log.load(Relaxed)
    }

    pub fn check_integrity(&self) -> Result<()> {
        let first_finding = "PRAGMA integrity_check(1)";
        let finding: String =
            self.read(|db| Ok(db.query_row(first_finding, [], |row| row.get(0))?))?;
        if finding == "ok" {
            Ok(())
        } else {
            Err(damaged(&self.name(), &finding.replace('\n', " ")))
        }
    }

    fn new(path: Option<PathBuf>) -> Self {
        Self {
            path,
            idle_readers: Mutex::default(),
            writer: Mutex::default(),
            deadline: Mutex::new(Instant::now()),
            is_locked_by_another: AtomicBool::new(false),
            has_erased_text_in_log: AtomicBool::new(false),
        }
    }

    fn with_writer<T>(
        &self,
        work: impl FnOnce(&Connection, &mut Durability) -> Attempt<T>,
    ) -> Result<T> {
        let mut writer = self.writer.lock();
        let (connection, durability) = match &mut *writer {
            Some(connected) => connected,
            none => {
                let connection = self.explain(connect::open(self.path.as_deref()))?;
                self.explain(connection.busy_timeout(SHORT_WAIT).map_err(Fault::from))?;
                none.insert((connection, Durability::Unsynced))
            }
        };
        self.explain(work(connection, durability))
    }

    fn begin<'a>(&self, connection: &'a Connection) -> rusqlite::Result<Transaction<'a>> {
        loop {
            let begun = Transaction::new_unchecked(connection, TransactionBehavior::Immediate);
            let waits =
                begun.as_ref().is_err_and(is_busy) && Instant::now() < *self.deadline.lock();
            if !self.is_locked_by_another.swap(waits, Relaxed) && waits {
                tracing::warn!("another program has locked the database, so changes wait");
            }
            if !waits {
                return begun;
            }
        }
    }

    fn name(&self) -> std::borrow::Cow<'_, str> {
        self.path.as_deref().map_or("in memory".into(), Path::to_string_lossy)
    }

    fn explain<T>(&self, attempt: Attempt<T>) -> Result<T> {
        attempt.map_err(|fault| fault.explain(&self.name()))
    }
}
