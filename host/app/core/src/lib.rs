//! The agent and the plugin runtime, joined as a [`Host`]. Every front end goes through it.

pub mod config;
mod host;
mod options;
mod plugins;
mod resume;
pub mod signals;
mod slash;
pub mod terminal;

pub use host::{Host, Sent};
pub use options::Options;
pub use plugins::{PLUGINS_CHANGED, PluginInfo};
pub use resume::Resume;
