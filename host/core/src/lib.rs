//! The facade through which every front end uses Sideroom. A [`Host`] has one method for each thing
//! that a user can do, grouped by subject, and takes and gives the types of [`sideroom_protocol`].
//!
//! ```no_run
//! # use sideroom_protocol::{NewSession, Outgoing, TextSource};
//! # async fn example(host: sideroom_core::Host) -> anyhow::Result<()> {
//! let session = host.sessions().create(NewSession::in_workspace(host.defaults().workspace()?)).await?;
//! host.inbox().send(&session.id, Outgoing::new("Hello".into(), TextSource::Typed)).await?;
//! host.settle().await;
//! # Ok(()) }
//! ```

mod accounts;
mod approvals;
mod attachments;
mod card_sources;
mod commands;
pub mod config;
mod defaults;
mod doctor;
mod extensions;
mod folders;
mod host;
mod inbox;
mod inspector;
mod mcp;
mod options;
mod permissions;
mod plugins;
mod running_commands;
mod sessions;
mod shipped_servers;
pub mod slash;

pub use sideroom_mcp::{Endpoint as McpEndpoint, Program as McpProgram, Spec as McpSpec};
pub use sideroom_models::OFFLINE;
pub use sideroom_runtime::oauth::Flow as SignInFlow;
pub use sideroom_tools::run_helper_if_asked;

pub use self::accounts::Accounts;
pub use self::approvals::Approvals;
pub use self::defaults::Defaults;
pub use self::doctor::Finding;
pub use self::extensions::{Extensions, Remote};
pub use self::folders::Folders;
pub use self::host::{Host, Launch};
pub use self::inbox::Inbox;
pub use self::inspector::Inspector;
pub use self::mcp::McpServers;
pub use self::options::{Options, Resume};
pub use self::permissions::{Permissions, ServedPort};
pub use self::plugins::PluginManager;
pub use self::sessions::Sessions;
