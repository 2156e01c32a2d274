//! What plugins may ask of an agent, with one trait for each capability.
//!
//! The WIT in wit/ documents each method for plugin authors. The runtime has checked the plugin's
//! permissions and reach before it calls one. The agent enforces postures and its own limits.

mod controls;
mod machine;
mod processes;
mod sessions;
mod storage;
mod user;

use std::sync::Arc;

pub use self::controls::{Controls, Facts, ListedTool, SessionUsage};
pub use self::machine::{Files, Folders, Journal, Programs, Tools};
pub use self::processes::{ProcessStreams, Processes};
pub use self::sessions::{Compaction, Completion, Forks, Inbox, Notices, Sessions};
pub use self::storage::Storage;
pub use self::user::{Questions, Ui};
use crate::{Error, Result};

macro_rules! capabilities {
    ($($name:ident: $capability:ident,)*) => {
        /// The capabilities that an agent offers. A plugin that asks for any other is refused.
        ///
        /// ```
        /// # use std::sync::Arc;
        /// # use sideroom_api::capability::{Capabilities, Storage};
        /// fn offer_only(storage: Arc<dyn Storage>) -> Capabilities {
        ///     Capabilities { storage: Some(storage), ..Capabilities::default() }
        /// }
        /// assert!(Capabilities::default().storage().is_err());
        /// ```
        #[derive(Default)]
        pub struct Capabilities {
            $(pub $name: Option<Arc<dyn $capability>>,)*
        }

        impl Capabilities {
            $(pub fn $name(&self) -> Result<&dyn $capability> {
                self.$name.as_deref().ok_or_else(|| not_offered(stringify!($name)))
            })*
        }
    };
}

capabilities! {
    compaction: Compaction,
    completion: Completion,
    controls: Controls,
    facts: Facts,
    files: Files,
    folders: Folders,
    forks: Forks,
    inbox: Inbox,
    journal: Journal,
    notices: Notices,
    processes: Processes,
    programs: Programs,
    questions: Questions,
    sessions: Sessions,
    storage: Storage,
    tools: Tools,
    ui: Ui,
}

fn not_offered(capability: &str) -> Error {
    Error::Other(format!("this agent does not offer `{capability}` to plugins"))
}
