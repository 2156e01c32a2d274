//! All that is stored. Ephemeral sessions go through the same code, into a database in memory.

mod append;
mod entry;
mod erase;
mod format;
mod format_1;
mod headers;
mod notices;
mod read;
mod seen;
mod storage;
mod store;
mod streamed;
mod turns;

use std::collections::HashSet;
use std::path::Path;
use std::sync::OnceLock;

use sideroom_api::{Limits, PluginId, Result};

pub use self::append::{Batch, title_from};
pub use self::entry::{Compaction, Entry, Logged, MessageEntry, PromptEntry, kind};
pub use self::headers::SessionFilter;
pub use self::read::ExportedEntry;
pub use self::store::Durability;
use self::store::Store;
pub use self::streamed::{Increment, Unfinished};

/// So that an id alone says which database has the session.
const EPHEMERAL_PREFIX: &str = "tmp-";

pub struct Log {
    durable: Store,
    memory: OnceLock<Store>,
    limits: Limits,
}

impl Log {
    pub fn open(database: &Path, limits: Limits) -> Result<Self> {
        Ok(Self { durable: Store::on_disk(database)?, memory: OnceLock::new(), limits })
    }

    pub fn disabled_plugins(&self) -> Result<HashSet<PluginId>> {
        self.durable.read(|db| {
            let mut ids = db.prepare_cached("SELECT id FROM disabled_plugins")?;
            Ok(ids
                .query_map([], |row| row.get::<_, String>(0).map(PluginId::from))?
                .collect::<Result<_, _>>()?)
        })
    }

    pub fn set_plugin_enabled(&self, plugin: &PluginId, enabled: bool) -> Result<()> {
        let change = match enabled {
            true => "DELETE FROM disabled_plugins WHERE id = ?",
            false => "INSERT OR IGNORE INTO disabled_plugins VALUES (?)",
        };
        self.durable
            .write(Durability::Synced, |db| Ok(db.execute(change, [plugin.as_str()]).map(drop)?))
    }

    fn store_of(&self, session: &str) -> Result<&Store> {
        if is_ephemeral(session) { self.memory() } else { Ok(&self.durable) }
    }

    fn memory(&self) -> Result<&Store> {
        match self.memory.get() {
            Some(store) => Ok(store),
            None => Store::in_memory().map(|store| self.memory.get_or_init(|| store)),
        }
    }

    fn open_stores(&self) -> impl Iterator<Item = &Store> {
        [&self.durable].into_iter().chain(self.memory.get())
    }
}

pub fn is_ephemeral(session: &str) -> bool {
    session.starts_with(EPHEMERAL_PREFIX)
}

/// For sessions, turns, waiting messages and approvals. It is no secret.
pub fn new_id() -> String {
    format!("{:016x}", fastrand::u64(..))
}

pub fn new_session_id(ephemeral: bool) -> String {
    format!("{}{}", if ephemeral { EPHEMERAL_PREFIX } else { "" }, new_id())
}
