use sideroom_test_support::*;

use crate::common::*;
use crate::world;

#[test]
fn a_message_is_acknowledged_before_its_answer_and_the_state_shows_the_turn() {
    let world = echoing();
    let server = world.serve();
    let (mut events, session) = (server.events(), server.session());
    let gate = hold_answer(&world, || assert_eq!(session.send("Hi").ok()["status"], "started"));
    events.wait_for("session.text");
    let state = session.state();
    assert_eq!((&state["running"], &state["partial"]["text"]), (&json!(true), &json!("Well, ")));
    gate.open();
    let state = session.wait_until_idle();
    assert_eq!(column(&state["messages"], "role"), ["user", "assistant"]);
    assert_eq!(column(&state["messages"], "text"), ["Hi", "Well, done."]);
    assert_eq!(server.get(&session.path("/export")).ok()["session"]["title"], "Hi");
}

#[test]
fn the_session_routes_work_on_a_fork() {
    let world = echoing();
    let server = world.serve();
    let fork = server.session().aside("a passage");
    let gate = hold_answer(&world, || fork.send("Hi").ok());
    let queued = fork.send("later").ok();
    assert_eq!(fork.state()["running"], true);
    fork.stop();
    gate.wait_until_abandoned();
    let state = fork.state();
    assert_eq!((&state["running"], &state["queue"][0]["id"]), (&json!(false), &queued["id"]));
    assert_eq!(fork.texts("user"), ["Hi"]);
}

#[test]
fn the_history_comes_in_pages_without_a_gap_or_a_repeat() {
    let world = echoing();
    let server = world.serve();
    let session = server.session();
    (0..4).for_each(|turn| drop(session.ask(&turn.to_string())));
    let (mut query, mut messages) = ("?limit=3".to_owned(), Vec::new());
    loop {
        let page = server.get(&session.path(&format!("/messages{query}"))).ok();
        messages.splice(..0, items(&page["messages"]).to_vec());
        if page["has_more"] == false {
            break;
        }
        assert_eq!(items(&page["messages"]).len(), 3);
        query = format!("?limit=3&before={}", text(&messages[0]["id"]));
    }
    assert_eq!(messages, items(&session.state()["messages"]));
    assert_eq!(messages.len(), 8);
}

#[test]
fn changed_settings_hold_from_the_next_request() {
    let world = echoing();
    let server = world.serve();
    let session = server.session();
    session.ask("Hi");
    let change = json!({ "title": "Named", "model": "anthropic/other", "effort": "high" });
    assert_eq!(server.patch(&session.path(""), change).ok()["title"], "Named");
    session.ask("Again");
    let request = last_request(&world);
    assert_eq!((request.format, request.effort.as_deref()), (Format::Anthropic, Some("high")));
    server.patch(&session.path(""), json!({ "model": "nobody/m" })).fails(400);
    assert_eq!(session.state()["model"], "anthropic/other");
}

#[test]
fn a_client_can_list_models_commands_plugins_and_folders() {
    let world = world();
    world.folder("workspace/src");
    let server = world.serve();
    assert_eq!(server.get("/api/models").ok()["default"], "openai/mock");
    assert!(column(&server.get("/api/commands").ok()["commands"], "name").contains(&"btw".into()));
    assert!(column(&server.get("/api/plugins").ok()["plugins"], "name").contains(&"aside".into()));
    let folders = server.get(&format!("/api/folders?path={}", world.workspace.display())).ok();
    assert_eq!(folders["folders"], json!(["src"]));
    let printed = world.sideroom(&["openapi"]).succeeds().json();
    let stop = &printed["paths"]["/api/sessions/{id}/stop"]["post"];
    assert_eq!(column(&stop["parameters"], "name"), ["id"]);
}

#[test]
fn every_failure_has_a_fitting_status_and_the_one_shape() {
    let world = world();
    world.configure("[limits]\nmessage_bytes = 100\nhttp_body_bytes = 1000");
    let server = world.serve();
    let session = server.session();
    let messages = session.path("/messages");
    let long = |bytes| json!({ "text": "x".repeat(bytes) }).to_string();
    let deep = format!("{{\"text\": {}{}}}", "[".repeat(101), "]".repeat(101));
    for (path, body, status, cause) in [
        (&*messages, "not json", 400, "cannot be used"),
        (&messages, "[]", 400, "object"),
        (&messages, "{}", 400, "text"),
        (&messages, r#"{"text": 7}"#, 400, "text"),
        (&messages, r#"{"text": " "}"#, 400, "empty"),
        (&messages, r#"{"text": "a", "mode": "now"}"#, 400, "steer"),
        (&messages, &deep, 400, "json_depth"),
        (&messages, &long(101), 413, "message_bytes"),
        (&messages, &long(1001), 413, "http_body_bytes"),
        (&messages, r#"{"text": "/no-such-command"}"#, 404, "unknown command"),
        ("/api/sessions", "{}", 400, "workspace"),
        ("/api/sessions", r#"{"workspace": "relative"}"#, 400, "absolute"),
        ("/api/sessions", r#"{"workspace": "~/missing"}"#, 400, "does not exist"),
        ("/api/sessions/unknown/messages", r#"{"text": "a"}"#, 404, "unknown"),
        ("/api/sessions/unknown/stop", "", 404, "unknown"),
        ("/api/plugins/unknown/disable", "", 404, "unknown"),
        ("/api/remote/unknown/method", "{}", 404, "unknown"),
        ("/api/remote/aside/unknown", "{}", 404, "aside/list"),
        ("/api/unknown", "", 404, "openapi.json"),
    ] {
        assert_contains(server.post(path, body).fails(status), cause);
    }
    server.get(&format!("{messages}?limit=many")).fails(400);
    server.get(&format!("{messages}?before=last")).fails(400);
    server.get("/api/sessions/%ff").fails(400);
    server.get("/api/events").fails(426);
    assert_eq!(session.state()["messages"], json!([]));
}

#[test]
fn a_message_of_the_largest_size_is_delivered_whole_and_the_limit_can_be_raised() {
    let world = world();
    world.model.push(Reply::text("Long."));
    let server = world.serve();
    let (session, longest) = (server.session(), "x".repeat(4 << 20));
    session.send(&format!("{longest}x")).fails(413);
    session.ask(&longest);
    assert!(last_request(&world).last_user_text() == longest);

    world.configure("[limits]\nmessage_bytes = 5_000_000").model.push(Reply::text("Longer."));
    world.serve().session().ask(&format!("{longest}x"));
}
