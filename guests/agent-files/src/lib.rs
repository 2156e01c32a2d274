//! Finds and reads the files that people write for coding agents. Several bundled guests share it.

pub mod front_matter;
mod once;
mod place;
mod project;
pub mod tool_names;
mod turn_cache;

pub use once::{is_news, warn_once};
pub use place::{Owner, Place};
pub use project::Project;
pub use turn_cache::TurnCache;
