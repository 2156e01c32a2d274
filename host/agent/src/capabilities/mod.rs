//! The capabilities that exist only for plugins. The others are implemented by the objects that
//! clients use too.

mod controls;
mod facts;
mod files;
mod journal;
mod processes;
mod programs;
mod sessions;
mod storage;

pub use self::controls::SessionControls;
pub use self::facts::SessionFacts;
pub use self::files::PluginFiles;
pub use self::journal::PluginJournal;
pub use self::programs::PluginPrograms;
pub use self::sessions::PluginSessions;
pub use self::storage::PluginStorage;
