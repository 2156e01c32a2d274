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
pub mod component;
mod confinement;
pub mod connected;
mod events;
mod http;
mod process;
mod server;
mod session;
mod site;
pub mod steps;
mod terminal;
mod tree;
pub mod trials;
mod usage;
mod wire;
mod world;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub use events::{Events, Frame};
pub use http::{Client, Response};
pub use process::{Output, Process};
pub use serde_json::Value;
pub use server::Server;
pub use session::Session;
pub use sideroom_mock_model::{Format, Gate, KEY, MockModel, Reply, Request, Role, json};
pub use site::{Site, Visit};
pub use terminal::Terminal;
pub use tree::{Thing, Tree};
pub use usage::Usage;
pub use wire::Wire;
pub use world::{TOKEN, World};

/// Long enough for a cold compile on a busy machine. Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(90);

pub fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().join(path)
}

/// A setting of a long test, from the environment.
pub fn number_from(variable: &str, default: usize) -> usize {
    let parse = |text: String| text.parse().unwrap_or_else(|_| panic!("{variable} is no number"));
    std::env::var(variable).map_or(default, parse)
}

/// A built guest of tests/fixtures.
pub fn fixture(name: &str) -> PathBuf {
    let path = in_checkout(&format!("bundle/fixtures/{name}.wasm"));
    path.canonicalize().unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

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

/// The object with this `name` in an array; null if there is none.
#[track_caller]
pub fn named(objects: &Value, name: &str) -> Value {
    items(objects).iter().find(|object| object["name"] == name).cloned().unwrap_or_default()
}
