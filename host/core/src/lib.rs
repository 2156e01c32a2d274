//! The agent and the plugin runtime, joined as a [`Host`]. Every front end goes through it.

pub mod attachments;
mod commands;
pub mod config;
mod file_search;
mod host;
mod mcp;
mod options;
mod plugins;
mod resume;
mod send;
pub mod signals;
pub mod slash;
pub mod terminal;
pub mod typed_approval;

pub use commands::CommandInfo;
pub use host::{Host, Launch};
pub use options::Options;
pub use plugins::{
    BuildState, Consent, Installation, PLUGINS_CHANGED, PluginInfo, PluginSettings, Reason, Reload,
};
pub use resume::Resume;
pub use send::{Outgoing, Sent};
pub use sideroom_mcp::{Endpoint as McpEndpoint, Program as McpProgram, Spec as McpSpec};
