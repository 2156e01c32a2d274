//! Events for plugins, and their notices for the model.

use sideroom_test_support::*;

use super::*;

#[test]
fn a_plugin_hears_of_its_own_forks_in_order_and_again_after_a_trap() {
    let (_world, server, session) = with(&["probe"], "");
    let mut events = server.events();
    session.command("/probe on event once panic in an event");
    session.ask("not its fork");
    let own = fork(&session, "ephemeral");
    own.ask("its fork");
    // A closed session's frames are dropped.
    events.wait_where("probe.heard", |heard| heard["kind"] == "turn-ended");
    session.command(&format!("/probe close {}", own.id));
    events.wait_where("probe.heard", |heard| heard["kind"] == "closed");
    let heard = json!(events.seen("probe.heard"));
    assert_eq!(column(&heard, "kind"), ["turn-started", "turn-ended", "closed"]);
    assert_eq!(column(&heard, "session"), vec![own.id; 3]);
    assert_contains(server.get("/api/plugins/probe/log").body, "in an event");
}

#[test]
fn a_plugin_that_falls_behind_gets_the_text_of_each_turn_apart() {
    let world = echoing();
    let listener = probe_with(&world, r#""turn-started", "turn-ended", "closed""#, r#""text""#);
    let world = world.with_plugin(listener);
    let server = world.serve();
    let (session, mut events) = (server.session(), server.events());
    session.command("/probe on event until-on released");
    let own = fork(&session, "");
    for message in ["one", "two", "three"] {
        own.ask(message);
    }
    session.command("/probe on released yes");
    events.wait_where("probe.heard", |heard| text(&heard["text"]).contains("three"));

    let heard = events.seen("probe.heard");
    let turns = heard.chunk_by(|one, next| one["run"] == next["run"]);
    let answers = turns.map(|chunks| String::from_iter(chunks.iter().map(|it| text(&it["text"]))));
    assert_eq!(Vec::from_iter(answers), own.texts("assistant"));
}

#[test]
fn an_event_that_traps_twice_is_reported_and_the_turn_goes_on() {
    let (_world, server, session) = with(&["probe"], "");
    let mut events = server.events();
    session.command("/probe on event panic always");
    assert_eq!(fork(&session, "").ask("Hi")["last_turn"]["outcome"], "completed");
    assert_contains(notice_from(&mut events, "probe"), "missed an event");
    assert!(events.seen("probe.heard").is_empty());
}

#[test]
fn a_notice_survives_a_crash_replaces_its_keyed_forerunner_and_arrives_once() {
    let (world, server, session) = with(&["probe"], "");
    for act in ["tell-model plain", "tell-model-as key old", "tell-model-as key new"] {
        session.command(&format!("/probe {act}"));
    }
    server.kill();
    assert_eq!(world.model.request_count(), 0);
    world.run(&["--session", &session.id, "one", "two"]).succeeds();
    let from = "[Notice from the plugin probe]";
    let expected = [&format!("{from}\nplain"), &format!("{from}\nnew"), "one", "two"];
    assert_eq!(last_request(&world).texts(Role::User), expected);
}
