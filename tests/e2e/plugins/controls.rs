//! What a plugin is told of its session, and changes about it.

use sideroom_test_support::*;

use super::*;

fn fact(session: &Session, name: &str) -> Value {
    serde_json::from_str(&session.command(&format!("/looper {name}"))).unwrap()
}

fn message_ids(session: &Session) -> Vec<String> {
    column(&session.state()["messages"], "id")
}

#[test]
fn usage_adds_up_the_turns_and_the_system_prompt_is_the_one_sent() {
    let (world, _server, session) = with(&["looper"], "");
    world.model.push(Reply::text("One").with_usage(100, 40, 10));
    session.ask("Hello");
    world.model.push(Reply::call("looper", json!({ "act": "usage" })).with_usage(200, 100, 20));
    session.ask("Again");
    let during: Value = serde_json::from_str(&last_result(&session).ok()).unwrap();
    let counts = ["input", "cached", "output", "context"].map(|name| &during[name]);
    assert_eq!(counts, [300, 140, 30, 220]);
    assert_eq!(fact(&session, "system"), *last_request(&world).system);
}

#[test]
fn a_plugins_model_has_a_context_window_cache_counts_and_signed_thinking() {
    let (_world, server, session) = with(&["looper"], "");
    let mut events = server.events();
    session.command("/model looper/signed");
    session.ask("One");
    session.ask("Two");
    assert_eq!(session.texts("assistant"), ["Got back []", "Got back [\"seal\"]"]);
    let turn = &events.wait_for("session.turn-ended")["turn"];
    let usage = json!({ "input": 100, "cached_input": 60, "cache_written": 30, "output": 5 });
    assert_eq!((&turn["usage"], &turn["context_window"]), (&usage, &json!(50_000)));
    assert_eq!(fact(&session, "usage")["window"], 50_000);
}

#[test]
fn title_effort_and_labels_are_stored() {
    let (world, server, session) = with(&["looper"], "");
    session.ask("Hello");
    let ids = message_ids(&session);
    let label = |at: usize, label| format!("set-label {} {label}", ids[at]);
    for act in [
        "set-title Named".into(),
        "set-effort low".into(),
        label(0, "a"),
        label(1, "b"),
        label(0, ""),
    ] {
        session.command(&format!("/looper {act}"));
    }
    assert_contains(session.send("/looper set-label 999 c").body, "no message");
    assert_contains(session.send("/looper set-effort hardest").body, "hardest");
    server.stop();
    let server = world.serve();
    let session = server.attach(&session.id);
    assert_eq!(fact(&session, "labels"), json!({ &ids[1]: "b" }));
    assert_eq!(session.command(&format!("/looper title {}", session.id)), "Named");
    session.ask("Again");
    assert_eq!(
        (last_request(&world).effort.as_deref(), fact(&session, "effort")),
        (Some("low"), json!("low"))
    );
}

#[test]
fn a_hidden_tool_is_neither_listed_nor_run_until_its_plugin_is_disabled() {
    let (world, server, session) = with(&["looper"], "");
    let mut events = server.events();
    session.ask("Hello");
    session.command("/looper hide write looper");
    assert_contains(notice_from(&mut events, "looper"), "prompt cache");
    assert_contains(
        write(&world, &session, "b.txt").error(),
        "the plugin looper has turned `write` off",
    );
    assert!(!last_request(&world).tool_names().contains(&"write"));
    let tools = fact(&session, "tools");
    assert_eq!(tools["looper"], json!({ "read-only": true, "hidden": true }));
    assert_eq!(tools["edit"], json!({ "read-only": false, "hidden": false }));
    write(&world, &server.session(), "c.txt").ok();
    server.post("/api/plugins/looper/disable", "").ok();
    write(&world, &session, "b.txt").ok();
}

#[test]
fn an_added_tool_is_checked_by_its_schema_and_belongs_to_its_session() {
    let (world, server, session) = with(&["looper"], "");
    let schema = json!({ "type": "object", "required": ["word"] });
    session.command(&format!("/looper add echo {schema}"));
    let echo = |session, arguments| use_tool(&world, session, "echo", arguments);
    assert_eq!(echo(&session, json!({ "word": "a" })).ok(), r#"echo got {"word":"a"}"#);
    assert_contains(echo(&session, json!({})).error(), "word");
    let other = server.session();
    assert_contains(echo(&other, json!({ "word": "a" })).error(), "There is no tool");
    for (act, cause) in [
        (format!("add bash {schema}"), "exists"),
        (format!("add a.b {schema}"), "not a valid tool name"),
        ("add odd []".into(), "must be JSON"),
    ] {
        assert_contains(session.send(&format!("/looper {act}")).body, cause);
    }
    session.command("/looper take-back echo");
    assert_contains(echo(&session, json!({ "word": "a" })).error(), "There is no tool");
}

#[test]
fn hiding_and_holding_need_their_permission() {
    let (world, _server, session) = with_changed("looper", ", \"restrict\"", "");
    for act in ["hide write", "hold on"] {
        assert_contains(session.send(&format!("/looper {act}")).body, "restrict");
    }
    write(&world, &session, "b.txt").ok();
}

#[test]
fn a_fork_can_start_at_any_message_and_never_parts_a_call_from_its_result() {
    let (world, server, session) = with(&["looper"], "");
    read(&world, &session).ok();
    session.ask("Later");
    let ids = message_ids(&session);
    for (at, inherited) in [(0, 1), (1, 1), (2, 3), (3, 4), (5, 6)] {
        let fork = server.attach(&session.command(&format!("/looper fork-after {}", ids[at])));
        assert_eq!(message_ids(&fork), ids[..inherited]);
        fork.ask("From here");
        assert_eq!(last_request(&world).mentions("Later"), at == 5);
    }
    assert_contains(session.send("/looper fork-after nothing").body, "no message");
}
