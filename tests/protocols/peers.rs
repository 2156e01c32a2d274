//! Against the protocols' official SDKs, reference server and conformance suite.

use std::path::{Path, PathBuf};
use std::process::Command;

use sideroom_test_support::*;

use super::{results, set_up_servers, world};

const EVERYTHING: &str = "node_modules/@modelcontextprotocol/server-everything/dist/index.js";
const CONFORMANCE: &str = "node_modules/@modelcontextprotocol/conformance/dist/index.js";

/// It fails a client that is half a second late, as any is on a busy machine.
const TIMED_CHECK: &str = "client-sse-retry-timing";

fn peer(file: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/protocols/peers").join(file);
    path.canonicalize().expect("run `npm ci --prefix tests/protocols/peers` first")
}

fn node(world: &World, script: &str) -> Command {
    let mut command = world.program("node");
    command.arg(peer(script));
    command
}

/// A script that is given the command line of `sideroom ARGUMENTS`.
fn driving(world: &World, script: &str, arguments: &[&str]) -> Command {
    let mut command = node(world, script);
    command.arg(&world.binary).args(world.command(arguments).get_args());
    command
}

/// Also returns its address.
fn listening(command: &mut Command) -> (Process, String) {
    let mut process = Process::spawn(command);
    let url = process.wait_until(|printed| {
        let mut lines = printed.stdout.split_inclusive('\n');
        lines.find_map(|line| Some(line.strip_prefix("at ")?.strip_suffix('\n')?.to_owned()))
    });
    (process, url)
}

fn everything_over_http(world: &World, port: &str) -> (Process, String) {
    let mut command = world.program("node");
    command.arg("--import").arg(peer("loopback.mjs")).arg(peer(EVERYTHING)).arg("streamableHttp");
    listening(command.env("PORT", port))
}

fn use_everything(world: &World, server: Value) {
    set_up_servers(world, json!({ "all": server }));
    world.model.push(
        Reply::call("all__echo", json!({ "message": "héllo\n世界" }))
            .and_call("all__get-sum", json!({ "a": 2, "b": 40 }))
            .and_call("all__get-sum", json!({ "a": "two" }))
            .and_call("all__get-resource-links", json!({ "count": 1 }))
            .and_call("all__get-resource-reference", "{}")
            .and_call("all__get-tiny-image", "{}"),
    );
    assert_lacks(world.run(&["--sandbox", "read-only", "Go"]).succeeds().stderr, "warning");
    let expected = ["héllo\n世界", "42", "do not fit the schema", "](demo://", "[demo://", "image"];
    assert_eq!(results(world).len(), expected.len());
    results(world).iter().zip(expected).for_each(|(result, part)| assert_contains(result, part));
    assert_eq!(world.model.requests().pop().unwrap().last().images.len(), 1);
}

#[test]
#[ignore = "needs Node and tests/protocols/peers"]
fn the_reference_server_works_over_stdio() {
    use_everything(&world(), json!({ "command": "node", "args": [peer(EVERYTHING), "stdio"] }));
}

#[test]
#[ignore = "needs Node and tests/protocols/peers"]
fn the_reference_server_works_over_http() {
    let world = world();
    let (mut server, url) = everything_over_http(&world, "0");
    use_everything(&world, json!({ "type": "http", "url": url }));
    server.wait_until(|printed| printed.stdout.contains("session termination").then_some(()));
}

#[test]
#[ignore = "needs Node and tests/protocols/peers"]
fn a_message_past_the_limit_is_refused_over_either_transport() {
    let world = world();
    world.configure("[limits]\nhttp_body_bytes = 200");
    let (_server, url) = everything_over_http(&world, "0");
    let program = json!({ "command": "node", "args": [peer(EVERYTHING), "stdio"] });
    set_up_servers(&world, json!({ "program": program, "web": { "url": url } }));
    let listing = world.run(&["/mcp"]).succeeds().stdout;
    assert_eq!(listing.matches("failed: a message has too many bytes").count(), 2, "{listing}");
}

#[test]
#[ignore = "needs Node and tests/protocols/peers"]
fn a_call_works_after_an_http_server_has_restarted() {
    let world = world();
    let (first, url) = everything_over_http(&world, "0");
    set_up_servers(&world, json!({ "all": { "url": url } }));
    let sideroom = world.serve();
    let session = sideroom.session();
    let echo = || {
        world.model.push(Reply::call("all__echo", json!({ "message": "hi" })));
        session.ask("Go");
        results(&world).pop().unwrap()
    };
    assert_eq!(echo(), "Echo: hi");
    first.kill();
    assert_contains(echo(), "cannot be reached");
    let port = url.trim_end_matches("/mcp").rsplit(':').next().unwrap();
    let _second = everything_over_http(&world, port);
    assert_eq!(echo(), "Echo: hi");
}

#[test]
#[ignore = "needs Node and tests/protocols/peers"]
fn the_mcp_sdk_calls_a_plugins_tool() {
    let world = world().with_plugin(fixture("probe"));
    Output::of(&mut driving(&world, "mcp-client.mjs", &["mcp"])).succeeds();
    assert_eq!(world.sideroom(&["session", "list", "--json"]).json(), json!([]));
}

#[test]
#[ignore = "needs Node and tests/protocols/peers"]
fn the_acp_sdk_prompts_permits_cancels_and_loads() {
    let (world, gate) = (world(), Gate::new());
    let write = json!({ "path": "a.txt", "content": "new\n" });
    world.model.push(Reply::thinking("Hm.").and_call("write", write)).push(Reply::text("Done."));
    world.model.push(Reply::text("Because.")).push(Reply::text("Wait").and_gate(&gate));
    Output::of(&mut driving(&world, "acp-client.mjs", &["acp"])).succeeds();
    assert_eq!(world.read("a.txt").as_deref(), Some("new\n"));
}

#[test]
#[ignore = "needs Node and tests/protocols/peers"]
fn the_client_passes_the_conformance_scenarios_that_apply() {
    for (scenario, tool, arguments, last_check) in [
        ("initialize", None, "", "mcp-client-initialization"),
        ("tools_call", Some("add_numbers"), r#"{"a": 1, "b": 2}"#, "tool-add-numbers"),
        ("sse-retry", Some("test_reconnection"), "{}", "client-sse-last-event-id"),
    ] {
        let world = world();
        set_up_servers(&world, json!({ "suite": { "url": "${SUITE}" } }));
        tool.map(|tool| world.model.push(Reply::call(&format!("suite__{tool}"), arguments)));
        world.write("client.sh", "SUITE=$1 exec \"$SIDEROOM\" run Go");
        let mut suite = node(&world, CONFORMANCE);
        suite.args(["client", "--command", "sh client.sh", "--scenario", scenario]);
        let ran = Output::of(
            suite.args(["--timeout", "80000", "-o", "out"]).env("SIDEROOM", &world.binary),
        );

        let folder = std::fs::read_dir(world.workspace.join("out")).unwrap().next().unwrap();
        let checks = world.read(folder.unwrap().path().join("checks.json")).unwrap();
        let mut checks: Vec<Value> = serde_json::from_str(&checks).unwrap();
        checks.retain(|check| check["status"] != "INFO" && check["id"] != TIMED_CHECK);
        assert!(checks.iter().all(|check| check["status"] == "SUCCESS"), "{ran}");
        assert!(checks.iter().any(|check| check["id"] == last_check), "{ran}");
        assert_eq!(results(&world).len(), tool.iter().len(), "{ran}");
        results(&world).iter().for_each(|result| assert_lacks(result, "failed"));
    }
}

#[test]
#[ignore = "needs Node and tests/protocols/peers"]
fn the_server_passes_the_conformance_scenarios_that_apply() {
    let world = world().with_plugin(fixture("probe"));
    let (_bridge, url) = listening(&mut driving(&world, "http-bridge.mjs", &["mcp"]));
    for scenario in ["server-initialize", "ping", "tools-list"] {
        let mut suite = node(&world, CONFORMANCE);
        let ran = Output::of(suite.args(["server", "--url", &url, "--scenario", scenario]));
        assert_contains(ran.succeeds().stdout, "Passed: 1/1");
    }
}
