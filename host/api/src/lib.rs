//! Plain types and the two traits that join an agent to its plugins.

mod error;
mod limits;
mod message;
mod posture;
mod tool;

pub use error::*;
pub use limits::*;
pub use message::*;
pub use posture::*;
pub use tool::*;
