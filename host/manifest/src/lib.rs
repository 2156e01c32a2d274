//! A plugin's manifest, read and checked without any WebAssembly.

mod calls;
mod exports;
mod grants;
mod hooks;
mod manifest;
mod names;
mod oauth;
mod permission;
mod route;
mod scopes;
mod settings;
pub mod toml_text;

pub use calls::Callee;
pub use grants::Grant;
pub use manifest::{
    CommandClaim, EventKind, Manifest, PlaceKind, RemoteClaim, Setting, ToolDescription,
};
pub use oauth::Account;
pub use permission::Permission;
pub use route::{RemoteTarget, Route};
pub use scopes::{ExecGrants, FileGrants, HttpGrants, Secret, authority};
pub use settings::{SettingValues, settle};
