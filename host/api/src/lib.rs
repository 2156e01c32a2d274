//! Plain types and the two traits that join an agent to its plugins: [`Agent`] and [`Plugins`].

mod agent;
mod call;
mod error;
mod event;
mod external_tools;
mod limits;
mod message;
mod model;
mod plugin_id;
mod plugins;
mod posture;
mod session;
mod system;
mod tool;

pub use agent::*;
pub use call::*;
pub use error::*;
pub use event::*;
pub use external_tools::*;
pub use limits::*;
pub use message::*;
pub use model::*;
pub use plugin_id::*;
pub use plugins::*;
pub use posture::*;
pub use session::*;
pub use system::*;
pub use tool::*;
