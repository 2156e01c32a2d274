//! Loads, limits and calls Sideroom plugins. It knows no agent, database or server: an agent lends
//! its [`sideroom_api::capability::Capabilities`] to each call, and uses a [`Runtime`] as its
//! [`sideroom_api::Plugins`].

mod accounts;
mod bindings;
mod cache;
mod claims;
mod convert;
mod deadline;
mod dispatch;
mod engine;
mod error;
mod exports;
mod functions;
mod imports;
mod instance;
mod memory;
mod network;
mod output;
mod pace;
mod package;
mod plugin;
mod pool;
mod presence;
mod runtime;
mod scripts;
mod seats;
mod shipped;
mod switch;
mod trace;

pub use dispatch::added_commands::{OfferedCommand, can_name_command};
pub use dispatch::{CardDrawers, CardSource, Place, Subject};
pub use error::LoadError;
pub use output::LogSink;
pub use package::{MANIFEST_SECTION, Package, is_foreign};
pub use runtime::{PluginStatus, Runtime};
pub use scripts::{Described, Draft, Engines, SCRIPT_SECTION, ScriptEngine, ScriptFolder};
pub use shipped::{FILE_SECTION, ShippedFiles, ShippedServer};
pub use sideroom_manifest::{
    CommandClaim, ExecGrants, FileGrants, Grant, HttpGrants, Manifest, Permission, RemoteClaim,
    RemoteTarget, Secret, Setting, SettingValues, ToolGuess,
};
pub use sideroom_oauth as oauth;
pub use trace::{Trace, Tracer};
