//! Sessions, turns and approvals. It reaches plugins only through [`sideroom_api::Plugins`], and knows
//! nothing of WebAssembly, HTTP, SQL or terminals.
//!
//! [`Agent::new`] builds the objects, each with one job, and hands each the others that it needs.

mod agent;
mod approvals;
mod calls;
mod capabilities;
mod context_edits;
mod folders;
mod history;
mod inbox;
mod jobs;
mod journal;
mod models;
mod notices;
mod plugin_data;
mod request_tap;
mod session;
mod size_limits;
mod tools;
mod turn;
mod wiring;

use sideroom_api::{Error, Result};

pub use self::agent::Agent;
pub use self::inbox::Submission;
pub use self::plugin_data::PluginData;
pub use self::session::SessionLocks;
pub use self::wiring::Setup;

/// Runs slow work off the async threads.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let ended = tokio::task::spawn_blocking(work).await;
    ended
        .unwrap_or_else(|panic| Err(Error::Other(format!("a bug in Sideroom ended this: {panic}"))))
}
