//! Guests that crash, hang, grow or flood.

use sideroom_test_support::*;

use super::*;

#[test]
fn a_panic_is_reported_with_its_text_and_place_and_the_next_call_works() {
    let (world, _server, session) = with(&["probe"], "");
    session.command("/probe set memory key kept");
    let report = session.send("/probe panic out of cheese").fails(500);
    for part in ["probe 0.1.0", "out of cheese", "acts.rs:"] {
        assert_contains(&report, part);
    }
    assert_eq!(session.command("/probe get memory key"), "kept");
    let result = use_tool(&world, &session, "probe", json!({ "act": "panic in a tool" }));
    assert_contains(result.error(), "in a tool");
    assert_eq!(session.state()["last_turn"]["outcome"], "completed");
    world.run(&["/probe panic in a run"]).fails_saying(&["in a run"]);
}

#[test]
fn the_deadline_ends_a_guest_that_loops_or_sleeps_and_its_state_is_kept() {
    let (_world, _server, session) = with(&["bare"], "plugin_call_ms = 2000");
    session.command("/bare set memory key kept");
    let refusals =
        at_once(2, |index| session.send(["/bare loop", "/bare sleep"][index]).fails(504));
    refusals.iter().for_each(|refusal| assert_contains(refusal, "plugin_call_ms"));
    assert_eq!(session.command("/bare get memory key"), "kept");
}

#[test]
fn a_looping_tool_holds_up_nobody_else_and_ends_with_its_turn() {
    let (world, server, session) = with(&["probe"], "");
    let mut events = server.events();
    session.command("/probe on twice times 2 as-on step-#");
    session.command("/probe on step-0 tell-user looping");
    session.command("/probe on step-1 loop");
    world.model.push(Reply::call("probe", json!({ "act": "as-on twice" })));
    session.send("Loop").ok();
    assert_eq!(notice_from(&mut events, "probe"), "looping");
    assert_eq!(
        use_tool(&world, &server.session(), "probe", json!({ "act": "say free" })).ok(),
        "free"
    );
    session.stop();
    assert_contains(last_result(&session).error(), "stopped");
}

#[test]
fn a_guest_that_eats_memory_or_its_stack_is_stopped() {
    for limit in ["guest_memory_bytes", "total_guest_memory_bytes"] {
        let (_world, _server, session) = with(&["bare"], &format!("{limit} = 50_000_000"));
        assert_contains(session.send("/bare eat").fails(500), format!("`{limit}`"));
        session.command("/bare on itself as-on itself");
        assert_contains(session.send("/bare as-on itself").fails(500), "crashed");
        assert_eq!(session.command("/bare say alive"), "alive");
    }
}

#[test]
fn repeated_crashes_quarantine_a_plugin_whose_guard_then_denies_until_it_is_enabled() {
    let (world, server, session) = with(&["guard"], "");
    (0..6).for_each(|_| assert_eq!(session.send("/guard fail no crash").fails(418), "no crash"));
    (0..5).for_each(|_| drop(session.send("/guard panic again").fails(500)));
    assert_contains(session.send("/guard say alive").fails(503), "quarantined");
    assert_eq!(named(&server.get("/api/plugins").ok()["plugins"], "guard")["quarantined"], true);
    assert_contains(read(&world, &session).error(), "sideroom plugin disable guard");
    server.post("/api/plugins/guard/enable", "").ok();
    read(&world, &session).ok();
}

#[test]
fn instances_are_reused_and_a_restart_drops_them() {
    let (_world, server, session) = with(&["bare"], "");
    assert_eq!([(); 2].map(|()| session.command("/bare count")), ["1", "2"]);
    server.post("/api/plugins/bare/restart", "").ok();
    assert_eq!(session.command("/bare count"), "1");
}

#[test]
fn plugins_that_call_themselves_or_each_other_end_with_a_result_or_a_typed_error() {
    let (_world, _server, session) = with(&["probe", "guard"], "");
    let call = |tool: &str, act: &str| format!("call {tool} {}", json!({ "act": act }));
    assert_eq!(session.command(&format!("/probe {}", call("probe", "say itself"))), "itself");
    let back = call("guard", &call("probe", "name"));
    assert_eq!(session.command(&format!("/probe {back}")), "probe");

    session.command(&format!("/probe on again {}", call("guard", "as-on again")));
    session.command(&format!("/guard on again {}", call("probe", "as-on again")));
    let endless =
        at_once(2, |index| session.command(["/probe as-on again", "/guard as-on again"][index]));
    endless.iter().for_each(|answer| assert_contains(answer, "nested_calls"));
}

#[test]
fn past_the_limit_on_instances_a_call_is_refused_and_does_not_wait() {
    let (_world, _server, session) = with(&["probe"], "live_instances = 4");
    session.command("/probe on again call probe {\"act\": \"as-on again\"}");
    assert_contains(session.command("/probe as-on again"), "live_instances");
}

#[test]
fn floods_of_log_lines_notices_and_storage_are_capped() {
    let limits =
        "plugin_log_bytes = 1000\nplugin_storage_bytes = 10_000\nstorage_value_bytes = 2000";
    let (world, server, session) = with(&["probe", "bare"], limits);
    session.command("/probe times 1000 print line #");
    let log = text(&server.get("/api/plugins/probe/log").ok()["text"]);
    assert!(log.len() <= 1000 && log.ends_with("line 999\n"), "{log}");

    for act in ["tell-user #", "tell-model #", "frame probe.heard"] {
        assert_contains(
            session.send(&format!("/probe times 1000 {act}")).fails(429),
            "pending_notices",
        );
    }
    let long = format!("/probe tell-model {}", "x".repeat(32 * 1024 + 1));
    assert_contains(session.send(&long).fails(413), "notice_bytes");
    session.ask("Hi");
    assert_eq!(last_request(&world).count("[Notice from the plugin probe]"), 64);

    let set =
        |bytes| session.send(&format!("/probe times 100 set everywhere # {}", "x".repeat(bytes)));
    assert_contains(set(2001).fails(413), "storage_value_bytes");
    assert_contains(set(2000).fails(413), "plugin_storage_bytes");
    assert_eq!(session.command("/probe get everywhere 0").len(), 2000);
    session.command("/bare set everywhere key another plugin has room");
}

#[test]
fn a_plugins_entries_count_as_its_storage_until_their_session_is_deleted() {
    let (_world, server, session) = with(&["probe"], "plugin_storage_bytes = 10_000");
    let store = format!("/probe set everywhere key {}", "x".repeat(1000));
    assert_contains(session.send("/probe times 1000 entry [#]").fails(413), "plugin_storage_bytes");
    assert_contains(session.send(&store).fails(413), "plugin_storage_bytes");
    server.delete(&session.path("")).ok();
    server.session().command(&store);
}

#[test]
fn a_plugins_control_characters_and_html_stay_attributed_text() {
    let (world, server, session) = with(&["probe"], "");
    let hostile = "<b>bold</b>\u{1b}[2J\"}\nerror: forged";
    let mut events = server.events();
    let answer = session.send(&format!("/probe tell-user {hostile}"));
    assert_eq!(answer.headers["content-type"], "application/json");
    assert_eq!(answer.headers["x-content-type-options"], "nosniff");
    assert_eq!(notice_from(&mut events, "probe"), hostile);

    let acts = ["tell-user", "say"].map(|act| format!("/probe {act} {hostile}"));
    let output = world.run(&[&acts[0], &acts[1]]).succeeds();
    assert_contains(&output.stderr, "[probe] <b>bold</b>[2J\"}\n  error: forged");
    assert_lacks(output.stdout + &output.stderr, "\u{1b}");
}
