//! `sideroom mcp`.

use sideroom_test_support::*;

use super::{scripted_server, server_log, set_up_servers, world};

fn act(wire: &mut Wire, act: &str) -> Value {
    let call = json!({ "name": "probe", "arguments": { "act": act } });
    wire.request("tools/call", call)["result"].take()
}

#[test]
fn it_serves_only_the_plugins_tools_needs_no_model_and_leaves_no_session() {
    let world = world().with_plugin(fixture("probe"));
    set_up_servers(&world, json!({ "db": scripted_server(&world) }));
    let mut wire = Wire::start(&world, &["mcp", "--model", "nobody/none"]);
    let hello = wire.request("initialize", json!({ "protocolVersion": "2025-03-26" }));
    assert_eq!(hello["result"]["protocolVersion"], "2025-03-26");
    let names = column(&wire.request("tools/list", json!({}))["result"]["tools"], "name");
    assert!(names.contains(&"probe".into()) && !names.contains(&"bash".into()), "{names:?}");
    assert_eq!(act(&mut wire, "say hi")["content"], json!([{ "type": "text", "text": "hi" }]));
    act(&mut wire, "print This is not the protocol");
    let built_in = json!({ "name": "bash", "arguments": { "command": "true" } });
    assert_eq!(wire.request("tools/call", built_in)["error"]["code"], -32602);
    wire.hang_up();
    assert_eq!(world.sideroom(&["session", "list", "--json"]).json(), json!([]));
    assert_eq!(server_log(&world), "");
}

#[test]
fn guards_schemas_and_the_sandbox_apply() {
    let world = world().with_plugin(fixture("probe")).with_plugin(fixture("guard"));
    world.run(&["/guard on before-tool deny forbidden"]).succeeds();
    for (mode, written) in [("read-only", None), ("workspace-write", Some("b"))] {
        let mut wire = Wire::start(&world, &["mcp", "--sandbox", mode]);
        let denied = act(&mut wire, "say forbidden");
        assert_eq!(denied["isError"], true);
        assert_contains(denied.to_string(), "Denied by the plugin guard");
        assert_contains(
            wire.request("tools/call", json!({ "name": "probe" })).to_string(),
            "schema",
        );
        act(&mut wire, r#"call write {"path": "a.txt", "content": "b"}"#);
        assert_eq!(world.read("a.txt").as_deref(), written);
    }
}

#[test]
fn a_bad_message_gets_an_error_and_the_next_is_answered() {
    let world = world();
    world.configure("[limits]\nhttp_body_bytes = 1000");
    let mut wire = Wire::start(&world, &["mcp"]);
    for (line, cause) in
        [("{", "not JSON"), ("[]", "one object"), (&"x".repeat(5000), "http_body_bytes")]
    {
        wire.write(line);
        wire.wait_for(|answer| answer["error"].to_string().contains(cause));
    }
    assert_eq!(wire.request("prompts/list", json!({}))["error"]["code"], -32601);
    assert_eq!(wire.request("ping", json!({}))["result"], json!({}));
    assert_eq!(wire.heard.len(), 5);
}

#[test]
fn a_client_of_the_2026_revision_needs_no_handshake() {
    let world = world().with_plugin(fixture("probe"));
    let mut wire = Wire::start(&world, &["mcp"]);
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": { "name": "test", "version": "0" },
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let found = wire.request("server/discover", json!({ "_meta": meta }));
    assert!(items(&found["result"]["supportedVersions"]).contains(&json!("2026-07-28")), "{found}");
    let call = json!({ "name": "probe", "arguments": { "act": "say hi" }, "_meta": meta });
    let result = wire.request("tools/call", call)["result"].take();
    assert_eq!(result["resultType"], "complete");
    assert_eq!(result["content"][0]["text"], "hi");
}

#[test]
fn null_arguments_count_as_none() {
    let world = world().with_plugin(fixture("probe"));
    let call = json!({ "name": "probe", "arguments": null });
    let answer = Wire::start(&world, &["mcp"]).request("tools/call", call);
    assert_contains(answer["result"].to_string(), "schema");
}

#[test]
fn after_the_inputs_end_a_slow_call_is_answered_and_a_cancelled_one_is_not_waited_for() {
    let world = world().with_plugin(fixture("probe"));
    let run = |id: u64, command: &str| {
        let act = format!("call bash {}", json!({ "command": command }));
        let params = json!({ "name": "probe", "arguments": { "act": act } });
        json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params })
    };
    // By itself, rmcp would wait for five seconds.
    let (slow, endless) = (run(1, "sleep 6; echo awake"), run(2, "sleep 200"));
    let cancel = json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": 2 } });
    let input = format!("{slow}\n{endless}\n{cancel}\n");
    let answer = Output::given(&mut world.command(&["mcp"]), &input).succeeds().json();
    assert_eq!(answer["id"], 1);
    assert_contains(answer["result"].to_string(), "awake");
}
