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
mod imports;
mod instance;
mod memory;
mod network;
mod output;
mod pace;
mod package;
mod plugin;
mod pool;
mod runtime;
mod trace;

pub use dispatch::Place;
pub use error::LoadError;
pub use output::LogSink;
pub use package::{MANIFEST_SECTION, Package};
pub use runtime::{PluginStatus, Runtime};
pub use sideroom_manifest::{
    CommandClaim, ExecGrants, FileGrants, Grant, HttpGrants, Manifest, Permission, RemoteClaim,
    RemoteTarget, Secret, Setting, SettingValues,
};
pub use sideroom_oauth as oauth;
pub use trace::{Trace, Tracer};
