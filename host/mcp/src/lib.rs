//! The tools of MCP servers, as [`sideroom_api::ExternalTools`].

mod command;
mod confined;
mod connection;
mod consent;
mod output;
mod server;
mod servers;
mod settings;
mod spec;
mod tools;
mod transport;

pub use confined::{Confined, Started};
pub use servers::{Servers, Setup};
pub use spec::{Endpoint, Program, Spec};
