//! Plugins in general, through the guests of tests/fixtures. Its `puppet` crate lists the acts.

mod added_commands;
mod compile_cache;
mod containment;
mod context;
mod controls;
mod events;
mod hooks;
mod independence;
mod loading;
mod loop_hooks;
mod only_with;
mod permissions;
mod planning;
mod running_tools;
mod shipping;
mod slots;
mod storage;

use std::fs;
use std::path::PathBuf;

use sideroom_test_support::*;

use crate::common::*;

/// A served session, with these fixtures loaded and these `[limits]`.
fn with(fixtures: &[&str], limits: &str) -> (World, Server, Session) {
    let world = fixtures.iter().fold(echoing(), |world, name| world.with_plugin(fixture(name)));
    world.configure(&format!("[limits]\n{limits}")).write("a.txt", "the secret plan");
    let server = world.serve();
    let session = server.session();
    (world, server, session)
}

/// The `probe` fixture, with each `old` in its manifest replaced by `new`.
fn probe_with(world: &World, old: &str, new: &str) -> PathBuf {
    changed(world, "probe", old, new)
}

/// A fixture, with each `old` in its manifest replaced by `new`.
fn changed(world: &World, name: &str, old: &str, new: &str) -> PathBuf {
    let manifest = fs::read_to_string(in_checkout(&format!("tests/fixtures/{name}/plugin.toml")));
    let (manifest, file) = (manifest.unwrap().replace(old, new), world.root.join("changed.wasm"));
    world.write(&file, component::with_manifest(&fs::read(fixture(name)).unwrap(), &manifest));
    file
}

/// Like [`with`], for one fixture with a changed manifest.
fn with_changed(name: &str, old: &str, new: &str) -> (World, Server, Session) {
    let world = echoing();
    let plugin = changed(&world, name, old, new);
    let world = world.with_plugin(plugin);
    world.write("a.txt", "the secret plan");
    let server = world.serve();
    let session = server.session();
    (world, server, session)
}

fn read(world: &World, session: &Session) -> ToolResult {
    use_tool(world, session, "read", json!({ "path": "a.txt" }))
}

/// `kind` is empty, `ephemeral` or a mode.
fn fork(session: &Session, kind: &str) -> Session {
    Session { id: session.command(&format!("/probe fork {kind}")), client: session.client.clone() }
}

/// The text of the next notice for the user from this plugin.
fn notice_from(events: &mut Events, plugin: &str) -> String {
    text(&events.wait_where("host.notice", |notice| notice["plugin"] == plugin)["text"])
}
