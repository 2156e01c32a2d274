//! Plain types and the two traits that join an agent to its plugins: [`Agent`] and [`Plugins`].

mod agent;
mod call;
mod error;
mod event;
mod exec;
mod external_tools;
mod file_diff;
mod files;
mod limits;
mod mentions;
mod message;
mod model;
mod plugin_id;
mod plugins;
mod posture;
mod question;
mod session;
mod tool;

pub use agent::*;
pub use call::*;
pub use error::*;
pub use event::*;
pub use exec::*;
pub use external_tools::*;
pub use file_diff::*;
pub use files::*;
pub use limits::*;
pub use mentions::*;
pub use message::*;
pub use model::*;
pub use plugin_id::*;
pub use plugins::*;
pub use posture::*;
pub use question::*;
pub use session::*;
pub use tool::*;
