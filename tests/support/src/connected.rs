//! The `connected` fixture, which performs acts on programs, other plugins and accounts.

use serde_json::{Value, json};

use crate::component::with_manifest;
use crate::{Response, Session, World, fixture};

/// Installs it under `name`, which is also its command's. It offers the service `act`. `more` is the
/// rest of its manifest.
#[track_caller]
pub fn install(world: &World, name: &str, more: &str) {
    let file = write(world, name, more);
    world.sideroom(&["plugin", "install", &file, "--yes"]).succeeds();
}

/// Only writes the component, and returns its path.
pub fn write(world: &World, name: &str, more: &str) -> String {
    let own = include_str!("../../fixtures/connected/plugin.toml").replace("connected", name);
    let component = with_manifest(&std::fs::read(fixture("connected")).unwrap(), &(own + more));
    world.write(world.root.join(format!("{name}.wasm")), component).display().to_string()
}

/// Has the plugin of this name perform an act for the session, as its user.
#[track_caller]
pub fn act(session: &Session, plugin: &str, act: Value) -> Response {
    session.client.remote(&format!("{plugin}/use"), json!({ "session": session.id, "act": act }))
}
