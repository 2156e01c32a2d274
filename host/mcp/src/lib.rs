//! The tools of MCP servers, as [`sideroom_api::ExternalTools`].

mod command;
mod connection;
mod consent;
mod output;
pub mod rpc;
mod server;
mod servers;
mod settings;
mod spec;
mod tools;
mod transport;

pub use servers::{Servers, Setup};
pub use spec::{Endpoint, Program, Spec};

/// The revisions of MCP that Sideroom speaks, newest first.
pub const VERSIONS: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

/// The notification that takes a request back.
pub const CANCELLED: &str = "notifications/cancelled";

/// How Sideroom introduces itself.
pub fn implementation() -> serde_json::Value {
    let version = env!("CARGO_PKG_VERSION");
    serde_json::json!({ "name": "sideroom", "title": "Sideroom", "version": version })
}
