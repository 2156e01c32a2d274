//! The same work through each way in, each from the start of its process.

use std::process::Command;

use sideroom_test_support::{Terminal, Value, Wire, World, fixture, in_checkout, json};

use crate::report::{Target, alternate, row, seconds};
use crate::turns::{GO, reading_rig};
use crate::{binary, peer};

pub fn reads() {
    let rig = reading_rig();
    let ways: [(_, fn(&World)); 3] = [("HTTP", http), ("`chat`", chat), ("ACP", acp)];
    for (name, way) in ways {
        let rounds = alternate(5, || seconds(|| way(&rig.world)), || rig.pi(GO).wall);
        row(&format!("200 reads through {name}"), "pi", Target::Beats(3.0), rounds);
    }
}

fn http(world: &World) {
    let server = world.serve();
    let session = server.session();
    session.ask("Go");
    assert_eq!(session.texts("assistant").last().unwrap(), "Done.");
}

fn chat(world: &World) {
    Terminal::start(world.command(&["chat"])).sees("Side Chat").send("Go").sees("Done.");
}

fn acp(world: &World) {
    let mut wire = Wire::start(world, &["acp"]);
    wire.request("initialize", json!({ "protocolVersion": 1 }));
    let made = wire.request("session/new", json!({ "cwd": world.workspace, "mcpServers": [] }));
    let prompt = json!([{ "type": "text", "text": "Go" }]);
    wire.begin(
        "session/prompt",
        json!({ "sessionId": made["result"]["sessionId"], "prompt": prompt }),
    );
    wire.wait_for(|message| message["params"]["update"]["content"]["text"] == "Done.");
}

pub fn mcp() {
    let world = World::new(binary()).with_plugin(fixture("probe"));
    let ours = || {
        let call = json!({ "name": "probe", "arguments": { "act": "say lighthouse" } });
        call_often(world.command(&["mcp"]), &call)
    };
    let script = in_checkout("tests/protocols/peers/node_modules/.bin/mcp-server-everything");
    assert!(script.exists(), "run `just setup` first");
    let theirs = || {
        let mut node = world.program(peer("tools/bin/node"));
        node.arg(&script).env("NODE_COMPILE_CACHE", world.root.join("node-cache"));
        call_often(node, &json!({ "name": "echo", "arguments": { "message": "lighthouse" } }))
    };
    let (work, beside) = ("1,000 calls of a plugin's tool through MCP", "MCP's reference server");
    row(work, beside, Target::Beats(2.0), alternate(7, ours, theirs));
}

fn call_often(server: Command, call: &Value) -> f64 {
    seconds(|| {
        let mut wire = Wire::to(server);
        let client = json!({ "name": "bench", "version": "0" });
        let hello =
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
        wire.request("initialize", hello);
        wire.send(json!({ "method": "notifications/initialized" }));
        for _ in 0..1000 {
            wire.heard.clear();
            let answer = wire.request("tools/call", call.clone());
            assert!(answer["result"].to_string().contains("lighthouse"), "{answer}");
        }
    })
}
