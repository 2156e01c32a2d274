//! A plugin's manifest, read and checked without any WebAssembly.

mod calls;
mod exports;
mod grants;
mod hooked_tools;
mod hooks;
mod manifest;
mod names;
mod oauth;
mod only_with;
mod permission;
mod route;
mod scopes;
mod settings;
mod shipping;
pub mod toml_text;

pub use calls::Callee;
pub use grants::Grant;
pub use hooked_tools::{ToolGuess, UnknownTool};
pub use manifest::{
    CommandClaim, EventKind, Manifest, PlaceKind, RemoteClaim, ScriptClaim, Setting,
    ToolDescription, Watcher,
};
pub use oauth::Account;
pub use only_with::{Marker, MarkerPlace};
pub use permission::Permission;
pub use route::{RemoteTarget, Route};
pub use scopes::{ExecGrants, FileGrants, HttpGrants, PathPattern, Secret, authority};
pub use settings::{SettingValues, settle};
pub use shipping::{McpServer, SHIPPED_ALIAS, Ships};
