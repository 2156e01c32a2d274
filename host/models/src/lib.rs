//! Model clients: chat completions, the Responses API, Anthropic messages and the `offline` model.
//!
//! [`Models`] turns a name into a [`Model`], and [`Model::complete`] streams one reply. Nothing here
//! knows of sessions or runs a tool.

mod api_error;
mod cached;
mod call_ids;
mod catalog;
mod config;
mod effort;
mod error;
mod exchange;
mod fault;
mod figures;
mod format;
mod model;
mod offline;
mod provider;
mod published;
mod remote;
mod tap;

pub use cached::Cached;
pub use catalog::Models;
pub use config::{Api, ProviderConfig};
pub use effort::{EFFORTS, check_effort};
pub use error::{ErrorKind, ModelError};
pub use exchange::{Finish, LoadImage, Progress, Prompt, Reply, Request};
pub use figures::Figures;
pub use model::Model;
pub use offline::OFFLINE;
pub use remote::replay;
pub use tap::Tap;
