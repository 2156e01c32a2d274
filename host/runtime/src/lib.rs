//! Loads, limits and calls Sideroom plugins. It knows no agent, database or server: an agent lends
//! itself to each call as a [`sideroom_api::Agent`], and uses a [`Runtime`] as its
//! [`sideroom_api::Plugins`].

mod bindings;
mod cache;
mod claims;
mod convert;
mod deadline;
mod dispatch;
mod engine;
mod error;
mod exports;
mod grants;
mod imports;
mod instance;
mod manifest;
mod memory;
mod network;
mod output;
mod package;
mod permission;
mod plugin;
mod route;
mod runtime;
mod scopes;
mod settings;
mod trace;

pub use dispatch::{Place, RenderedView};
pub use error::LoadError;
pub use grants::Grant;
pub use manifest::{CommandClaim, Manifest, RemoteClaim, Setting};
pub use output::LogSink;
pub use package::{MANIFEST_SECTION, Package};
pub use permission::Permission;
pub use route::RemoteTarget;
pub use runtime::{PluginStatus, Runtime};
pub use scopes::{ExecGrants, FileGrants, HttpGrants, Secret};
pub use settings::Settings;
pub use trace::{Trace, Tracer};
