//! `session-instances` and `asks-at-first-use`.

use sideroom_test_support::steps::decide;
use sideroom_test_support::{World, assert_contains, json};

use super::world;

const SCRIPT: &str = "import { command, files, grants, manifest, ui } from 'sideroom';
manifest({ 'session-instances': true, 'asks-at-first-use': true });
let count = 0;
command('count', () => `${++count}`);
command('wait', () => `${ui.confirm('Go on?')} ${++count}`);
command('crash', () => { for (const all = []; ; ) all.push(new Uint8Array(1 << 24)); });
command('ask', (path) => (grants.request('read:*.txt'), files.readText(path)));
command('take', (path) => files.readText(path));
command('grant', (name) => (grants.request(name), 'granted'));";

fn with_script() -> World {
    let world = world();
    world.write("a.txt", "private");
    let script = world.write("keeper.js", SCRIPT);
    world.with_plugin(script)
}

#[test]
fn each_session_keeps_its_own_instance_and_its_calls_take_turns() {
    let world = with_script();
    let server = world.serve();
    let (one, other) = (server.session(), server.session());
    assert_eq!([&one, &one, &other].map(|it| it.command("/count")), ["1", "2", "1"]);

    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| one.command("/wait"));
        let request = one.wait_for_approval();
        let next = scope.spawn(|| one.command("/count"));
        assert_eq!(other.command("/count"), "2");
        decide(&one, &request, json!({ "allow": true })).ok();
        assert_eq!([waiting, next].map(|it| it.join().unwrap()), ["true 3", "4"]);
    });

    one.send("/crash").fails(500);
    assert_eq!([&one, &other].map(|it| it.command("/count")), ["1", "3"]);
}

#[test]
fn an_open_question_does_not_keep_the_server_from_ending() {
    let world = world();
    let script = "import { manifest, onEvent, onSession, ui } from 'sideroom';
        manifest({ 'session-instances': true });
        onSession(() => undefined);
        onEvent('turn-started', () => ui.confirm('Sure?'));";
    let script = world.write("asker.js", script);
    let world = world.with_plugin(script);
    let server = world.serve();
    let mut events = server.events();
    server.session().send("Hello").ok();
    events.wait_for("approval.requested");
    assert!(server.stop().code.is_some());
}

#[test]
fn a_grant_is_asked_for_once_in_a_session_and_can_be_revoked() {
    let world = with_script();
    let server = world.serve();
    let (session, other) = (server.session(), server.session());
    let ask = |session: &sideroom_test_support::Session, allow: bool| {
        std::thread::scope(|scope| {
            let asking = scope.spawn(|| session.send("/ask a.txt"));
            let request = session.wait_for_approval();
            assert_contains(request["reasons"].to_string(), "keeper wants to read *.txt");
            decide(session, &request, json!({ "allow": allow })).ok();
            asking.join().unwrap()
        })
    };
    assert_eq!(ask(&session, true).ok()["output"], "private");
    assert_eq!(session.command("/ask a.txt"), "private");
    session.send("/take a.txt").fails(403);
    session.send("/ask keeper.js").fails(403);
    session.send("/grant exec:/bin/sh").fails(400);
    ask(&other, false).fails(403);

    let listed = server.get(&session.path("/permissions")).ok();
    let id = sideroom_test_support::text(&listed["permissions"][0]["id"]);
    server.delete(&session.path(&format!("/permissions/{id}"))).ok();
    ask(&session, false).fails(403);
}

#[test]
fn with_nobody_to_ask_or_without_the_key_a_grant_is_denied() {
    let world = with_script();
    world.run(&["/ask a.txt"]).fails_saying(&["has not been granted read:*.txt", "Nobody"]);
    world.write("keeper.js", SCRIPT.replace("'asks-at-first-use': true", ""));
    world.run(&["/ask a.txt"]).fails_saying(&["`asks-at-first-use = true`"]);
}
