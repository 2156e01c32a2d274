//! All that Sideroom keeps in SQLite.
//!
//! A [`Reader`] answers at once, on a connection of its own, whoever is writing. Each change runs
//! on one thread, outside the async runtime, which lends it the [`Writer`]:
//!
//! ```no_run
//! # async fn example(store: &sideroom_store::Store, id: sideroom_api::SessionId) -> sideroom_api::Result<()> {
//! let title = store.header(&id)?.title;
//! store.write(move |writer| writer.rename(&id, &title.to_uppercase())).await
//! # }
//! ```
//!
//! Ephemeral sessions go through the same code, into a second database in memory.

mod append;
mod database;
mod entry;
mod erase;
mod format;
mod images;
mod notices;
mod plugins;
mod read;
mod search;
mod sessions;
mod storage;
mod streamed;
mod writer_thread;

use std::ops::Deref;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use sideroom_api::{Limits, Result, SessionId};

pub use self::append::{Batch, SendKey};
use self::database::Database;
pub use self::database::Durability;
pub use self::entry::{
    Compaction, Entry, InboxChange, InboxMessage, Kind, Label, Logged, MessageEntry, PromptEntry,
    SeenFile, TurnEnd,
};
pub use self::notices::PendingNotice;
pub use self::read::StoredEntry;
pub use self::search::{Excerpt, Match};
pub use self::sessions::SessionQuery;
pub use self::streamed::{StreamedPiece, StreamedText};
use self::writer_thread::WriterThread;

/// The databases of one home. It reads like a [`Reader`], and writes through [`Store::write`].
pub struct Store {
    // First, so that the queued changes are made before the databases close.
    thread: WriterThread,
    writer: Arc<Writer>,
}

pub struct Reader {
    durable: Database,
    memory: OnceLock<Database>,
    is_removed: OnceLock<plugins::IsRemoved>,
    limits: Limits,
}

/// Makes changes, which may wait for the disk and for other programs. It can read as well.
pub struct Writer(Reader);

impl Store {
    /// Opens the database, and migrates it if it has an earlier format.
    pub fn open(database: &Path, limits: Limits) -> Result<Self> {
        let durable = Database::on_disk(database)?;
        let (memory, is_removed) = Default::default();
        let writer = Arc::new(Writer(Reader { durable, memory, is_removed, limits }));
        Ok(Self { thread: WriterThread::start(writer.clone())?, writer })
    }

    /// Queues `change` behind all earlier ones. It is made whole even if the future is dropped.
    pub fn write<T, F>(&self, change: F) -> impl Future<Output = Result<T>> + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce(&Writer) -> Result<T> + Send + 'static,
    {
        self.thread.run(change)
    }

    /// For a reader that would like a repair first. Blocks until `change` has been made, or until
    /// another program is seen to hold the database, in which case it is made later.
    pub fn write_unless_locked(&self, change: impl FnOnce(&Writer) + Send + 'static) {
        self.thread.run_until(change, || self.durable.is_locked_by_another());
    }
}

impl Reader {
    /// Reads every page, and says what is damaged and what to do about it.
    pub fn check_integrity(&self) -> Result<()> {
        self.durable.check_integrity()
    }

    fn database_of(&self, session: &SessionId) -> Result<&Database> {
        if session.is_ephemeral() { self.memory() } else { Ok(&self.durable) }
    }

    fn memory(&self) -> Result<&Database> {
        match self.memory.get() {
            Some(database) => Ok(database),
            None => Database::in_memory().map(|database| self.memory.get_or_init(|| database)),
        }
    }

    fn open_databases(&self) -> impl Iterator<Item = &Database> {
        [&self.durable].into_iter().chain(self.memory.get())
    }
}

impl Deref for Store {
    type Target = Reader;

    fn deref(&self) -> &Reader {
        &self.writer
    }
}

impl Deref for Writer {
    type Target = Reader;

    fn deref(&self) -> &Reader {
        &self.0
    }
}
