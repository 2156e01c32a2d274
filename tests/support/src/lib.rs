//! Drives the `sideroom` binary as a user would, with only the model mocked.
//!
//! ```no_run
//! use sideroom_test_support::{Reply, World};
//!
//! // In an integration test: `env!("CARGO_BIN_EXE_sideroom")`.
//! let world = World::new("target/debug/sideroom");
//! world.model.push(Reply::text("Hello.")).push(Reply::text("Again."));
//! assert_eq!(world.run(&["Hi"]).succeeds().stdout, "Hello.\n");
//!
//! let server = world.serve();
//! let session = server.session();
//! session.ask("Hi");
//! assert_eq!(session.texts("assistant"), ["Again."]);
//! ```
//!
//! Every wait ends on an event, or panics after [`PATIENCE`] with what it has seen.

mod cache;
mod events;
mod http;
mod process;
mod server;
mod session;
mod terminal;
mod usage;
mod wire;
mod world;

use std::time::Duration;

pub use events::{Events, Frame};
pub use http::{Client, Response};
pub use process::{Output, Process};
pub use serde_json::Value;
pub use server::Server;
pub use session::Session;
pub use sideroom_mock_model::{Format, Gate, MockModel, Reply, Request, Role, json};
pub use terminal::Terminal;
pub use usage::Usage;
pub use wire::Wire;
pub use world::{TOKEN, World, fixture};

/// Long enough for a cold compile on a busy machine. Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(90);

#[track_caller]
pub fn assert_contains(text: impl AsRef<str>, part: impl AsRef<str>) {
    let (text, part) = (text.as_ref(), part.as_ref());
    assert!(text.contains(part), "expected {part:?} in:\n{text:.4000}");
}

#[track_caller]
pub fn assert_lacks(text: impl AsRef<str>, part: impl AsRef<str>) {
    let (text, part) = (text.as_ref(), part.as_ref());
    assert!(!text.contains(part), "did not expect {part:?} in:\n{text:.4000}");
}

/// The string that a JSON value must be.
#[track_caller]
pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("expected a string, not {value}")).to_owned()
}

/// The array that a JSON value must be.
#[track_caller]
pub fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("expected an array, not {value}"))
}

/// One string field of each object in an array.
#[track_caller]
pub fn column(objects: &Value, field: &str) -> Vec<String> {
    items(objects).iter().map(|object| text(&object[field])).collect()
}
