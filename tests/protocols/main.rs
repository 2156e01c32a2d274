//! MCP and ACP, through the `sideroom` binary.

mod acp;
mod mcp_client;
mod mcp_http;
mod mcp_server;
mod peers;

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};

use sideroom_test_support::*;

/// One red pixel.
const PNG: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";

/// Unless a reply has been pushed, its model answers `re: ` and the user's last message.
fn world() -> World {
    let world = World::new(env!("CARGO_BIN_EXE_sideroom"));
    world.model.answer_with(|request| Reply::text(format!("re: {}", request.last_user_text())));
    world
}

/// The settings for server.sh, which notes its starts and calls in `world.root/log`.
fn scripted_server(world: &World) -> Value {
    let script = world.write("../server.sh", include_str!("server.sh"));
    json!({ "command": "sh", "args": [script], "env": { "LOG": world.root.join("log"), "PNG": PNG } })
}

/// A pipe for server.sh to hold, and a message once it has let go of it.
fn watched_pipe(world: &World) -> (PathBuf, Receiver<Vec<u8>>) {
    let (pipe, (sender, released)) = (world.root.join("pipe"), channel());
    Output::of(world.program("mkfifo").arg(&pipe)).succeeds();
    let path = pipe.clone();
    std::thread::spawn(move || sender.send(std::fs::read(path).unwrap()));
    (pipe, released)
}

fn server_log(world: &World) -> String {
    world.read("../log").unwrap_or_default()
}

fn set_up_servers(world: &World, servers: Value) {
    world.write(world.home.join("mcp.json"), json!({ "mcpServers": servers }).to_string());
}

/// What the model was last told by tools, oldest first.
fn results(world: &World) -> Vec<String> {
    let request = world.model.requests().pop().expect("the model has been asked");
    request.results().into_iter().map(String::from).collect()
}
