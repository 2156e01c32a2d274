//! The hooks on a session's life, on input, on the choice of model, on a request and on a turn's end.

use sideroom_test_support::*;

use super::*;

const SHORT_LIMITS: &str = "hook_ms = 1000\nplugin_call_ms = 1000";

/// A trap, a spin and a flood, each with a word of its report. The plugin is restarted before each,
/// since three crashes quarantine it.
fn misbehave(server: &Server, session: &Session, hook: &str, mut check: impl FnMut(&str)) {
    for (act, cause) in [("panic broken", "broken"), ("loop", "took too long"), ("flood", "bytes")]
    {
        for switch in ["disable", "enable"] {
            server.post(&format!("/api/plugins/looper/{switch}"), "").ok();
        }
        session.command(&format!("/looper on {hook} {act}"));
        check(cause);
    }
}

#[test]
fn a_hook_without_its_permission_does_not_load() {
    for permission in ["loop", "input", "context", "choose-models", "requests", "tools"] {
        let world = echoing();
        let granted = format!("\"{permission}\", ");
        let plugin = changed(&world, "looper", &granted, "");
        world.sideroom(&["plugin", "install", "--yes", utf8(&plugin)]).fails_saying(&[permission]);
    }
}

#[test]
fn a_plugin_is_told_once_that_a_session_starts_and_then_that_it_ends() {
    let world = echoing().with_plugin(fixture("looper"));
    world
        .run(&["/looper on ended call bash {\"command\": \"touch bye\"}", "One", "Two"])
        .succeeds();
    let told = world.run(&["--continue", "/looper as-noted moments"]).succeeds().stdout;
    assert_eq!(told.trim(), "started, ended, started");
    let server = world.serve();
    let (kept, deleted) = (server.session(), server.session());
    kept.command("/looper on moments");
    server.delete(&deleted.path("")).ok();
    assert_eq!(kept.command("/looper as-noted moments"), "ended");
}

#[test]
fn a_plugin_can_object_to_leaving_and_to_another_plugins_fork() {
    let (_world, server, session) = with(&["looper", "probe"], "");
    let other = server.session();
    session.command("/looper on leaving say the tree is dirty");
    session.command("/looper on forking say not now");
    for line in ["/new".into(), format!("/resume {}", other.id)] {
        assert_contains(session.send(&line).body, "the plugin looper objects: the tree is dirty");
    }
    assert_contains(session.send("/probe fork").body, "not now");
    session.command("/looper fork");
    assert_eq!(session_ids(&server).len(), 2);
}

#[test]
fn a_session_hook_that_misbehaves_is_skipped() {
    let (_world, server, session) = with(&["looper"], SHORT_LIMITS);
    let mut events = server.events();
    misbehave(&server, &session, "leaving", |cause| {
        assert_contains(session.command("/new"), "Now in session");
        assert_contains(notice_from(&mut events, "looper"), cause);
    });
}

#[test]
fn an_input_hook_rewrites_or_handles_a_message_and_attaches_nothing() {
    let (world, _server, session) = with(&["looper"], "");
    session.command("/looper on input say % and @a.txt");
    session.ask("Hello");
    assert_eq!(session.texts("user"), ["Hello and @a.txt"]);
    assert!(!last_request(&world).mentions("secret plan"));

    session.command("/looper on input handle Noted");
    let send =
        || session.client.post(&session.path("/messages"), json!({ "text": "Note", "key": "k" }));
    assert_eq!([&send().ok()["output"], &send().ok()["output"]], ["Noted", "Noted"]);
    assert_eq!(session.command("/looper as-noted inputs"), "Hello, Note");
    assert_eq!(world.model.request_count(), 1);
}

#[test]
fn an_input_hook_that_misbehaves_holds_the_message_back_unless_it_only_watches() {
    let (world, server, session) = with(&["looper"], SHORT_LIMITS);
    misbehave(&server, &session, "input", |cause| {
        let refusal = session.send("Hello").body;
        assert_contains(&refusal, cause);
        assert_contains(&refusal, "sideroom plugin disable looper");
    });
    assert_eq!(world.model.request_count(), 0);

    let (_world, _server, session) =
        with_changed("looper", "on-input", "only-watches = ['input']\non-input");
    for act in ["panic broken", "say Changed"] {
        session.command(&format!("/looper on input {act}"));
        session.ask("Hello");
    }
    assert_eq!(session.texts("user"), ["Hello", "Hello"]);
}

#[test]
fn a_plugin_chooses_the_model_of_each_request_and_the_user_hears_of_the_cache() {
    let (world, server, session) = with(&["looper"], "");
    let (mut events, usual) = (server.events(), session.state()["session"]["model"].clone());
    session.command("/looper on model-1 say openai/other high");
    read(&world, &session).ok();
    let asked = world.model.requests();
    assert_ne!(asked[0].model, "other");
    assert_eq!((asked[1].model.as_str(), asked[1].effort.as_deref()), ("other", Some("high")));
    assert_contains(notice_from(&mut events, "looper"), "openai/other, which costs");
    assert_eq!(session.state()["session"]["model"], usual);
}

#[test]
fn a_choice_of_model_that_cannot_be_used_is_skipped() {
    let (world, server, session) = with(&["looper"], SHORT_LIMITS);
    let mut events = server.events();
    for (act, cause) in [
        ("say nobody/knows", "nobody"),
        ("say openai/other hardest", "hardest"),
        ("flood", "skipped"),
        ("panic broken", "broken"),
        ("loop", "hook_ms"),
    ] {
        session.command(&format!("/looper on model-0 {act}"));
        session.ask("Hello");
        assert_contains(notice_from(&mut events, "looper"), cause);
        assert_eq!(last_request(&world).model, world.model.requests()[0].model);
    }
    assert_eq!(world.model.request_count(), 5);
}

#[test]
fn a_request_hook_reads_the_body_and_changes_its_settings_and_hears_the_reply() {
    for format in Format::ALL {
        let world = echoing().speaking(format).with_plugin(fixture("looper"));
        let server = world.serve();
        let (session, mut events) = (server.session(), server.events());
        let setting = if format == Format::Responses { "max_output_tokens" } else { "max_tokens" };
        session.command(&format!("/looper on request say {}", json!({ setting: 77 })));
        session.ask("Hello");
        let request = last_request(&world);
        assert_eq!((&request.json()[setting], request.last_user_text()), (&json!(77), "Hello"));
        assert_eq!(session.command("/looper as-noted bodies"), json!(request.model).to_string());
        let heard = events.wait_where("looper.heard", |it| it["kind"] == "provider-replied");
        assert_contains(heard["data"]["events"].to_string(), "Hello");
    }
}

#[test]
fn a_request_hook_cannot_touch_the_conversation_and_is_skipped_if_it_misbehaves() {
    let (_world, server, session) = with(&["looper"], SHORT_LIMITS);
    let mut events = server.events();
    let mut check = |cause: &str| {
        session.ask("Hello");
        assert_contains(notice_from(&mut events, "looper"), cause);
    };
    session.command(r#"/looper on request say {"messages": []}"#);
    check("`messages` cannot be changed");
    misbehave(&server, &session, "request", check);
    assert_eq!(session.texts("assistant").len(), 4);
}

#[test]
fn a_turn_end_hook_keeps_one_turn_going_every_time() {
    let (world, server, session) = with(&["looper"], "");
    let (mut events, before) = (server.events(), world.model.request_count());
    session.command("/looper on turn-end until 200");
    session.ask("Go");
    assert_eq!(world.model.request_count() - before, 201);
    assert_contains(&session.texts("notice")[0], "[Notice from the plugin looper]\nAfter");
    let heard = events.wait_where("looper.heard", |it| it["kind"] == "turn-ended");
    assert_eq!(heard["session"], *session.id);
    assert_eq!(events.seen("session.turn-started").len(), 1);
}

#[test]
fn a_turn_that_is_kept_going_meets_the_limit_on_steps_and_spares_other_plugins_forks() {
    let world = echoing().with_plugin(fixture("looper"));
    world.configure("[limits]\nturn_steps = 5");
    world.run(&["/looper on turn-end say Again", "Go"]).fails_saying(&["turn_steps"]);
    assert_eq!(world.model.request_count(), 5);

    let (world, _server, session) = with(&["looper", "probe"], "");
    session.command("/looper on turn-end say Again");
    fork(&session, "").ask("Go");
    assert_eq!(world.model.request_count(), 1);
}

#[test]
fn a_turn_end_hook_that_misbehaves_is_skipped_and_one_that_waits_can_be_stopped() {
    let (_world, server, session) = with(&["looper"], SHORT_LIMITS);
    let mut events = server.events();
    misbehave(&server, &session, "turn-end", |cause| {
        session.send("Go").ok();
        assert_contains(notice_from(&mut events, "looper"), cause);
        assert_eq!(events.wait_for("session.turn-ended")["turn"]["outcome"], "completed");
    });
    session.command("/looper on turn-end confirm More?");
    session.send("Go").ok();
    session.wait_for_approval();
    session.stop();
    assert_eq!(events.wait_for("session.turn-ended")["turn"]["outcome"], "stopped");
}

#[test]
fn a_plugin_hears_of_the_users_tool_calls_approvals_model_and_title() {
    let (world, server, session) = with(&["looper", "probe"], "");
    let mut events = server.events();
    session.command("/probe on before-tool ask it looks odd");
    use_tool_deciding(
        &world,
        &session,
        ("read", json!({ "path": "a.txt" })),
        json!({ "allow": true }),
    );
    session.command("/model offline");
    session.command("/looper set-title Renamed");
    events.wait_where("looper.heard", |it| it["kind"] == "title-changed");
    let mut heard = events.seen("looper.heard");
    heard.retain(|it| it["kind"] != "provider-replied");
    let kinds = "tool-started approval-requested approval-settled tool-ended turn-ended model-changed title-changed";
    assert_eq!(column(&json!(heard), "kind").join(" "), kinds);
    let data = |at: usize, field: &str| &heard[at]["data"][field];
    assert_eq!((data(0, "name"), data(0, "id")), (&json!("read"), data(3, "id")));
    assert_eq!((data(2, "allowed"), data(3, "failed")), (&json!(true), &json!(false)));
    assert_eq!([data(5, "model"), data(6, "title")], ["offline", "Renamed"]);
}
