//! A plugin that is disabled or removed while its calls run.

use std::{fs, thread};

use sideroom_test_support::component::bare;
use sideroom_test_support::steps::{decide, last_result};
use sideroom_test_support::*;

use crate::{plugin, world};

const STOPPED: &str = "was disabled or removed";

fn serving_bare() -> (World, Server, Session) {
    let world = world().echoing();
    world.write("bare.wasm", bare("1.0", ""));
    plugin(&world, "install bare.wasm").succeeds();
    let server = world.serve();
    let session = server.session();
    (world, server, session)
}

#[test]
fn a_waiting_question_is_withdrawn_whichever_process_turns_its_plugin_off() {
    for (verb, is_elsewhere) in
        [("disable", false), ("remove", false), ("disable", true), ("remove", true)]
    {
        let (world, server, session) = serving_bare();
        let mut events = server.events();
        thread::scope(|threads| {
            let command = threads.spawn(|| session.send("/bare confirm Sure?"));
            let question = session.wait_for_approval();
            if is_elsewhere {
                plugin(&world, &format!("{verb} bare")).succeeds();
                // No request prompts the server to look.
                events.wait_for("approval.settled");
            } else {
                server.post(&format!("/api/plugins/bare/{verb}"), "").ok();
            }
            decide(&session, &question, json!({ "allow": true })).fails(404);
            assert_contains(command.join().unwrap().fails(404), STOPPED);
        });
    }
}

#[test]
fn calls_that_spin_or_began_on_an_older_version_end_too_and_count_as_no_crash() {
    let (world, server, session) = serving_bare();
    thread::scope(|threads| {
        let spinning = threads.spawn(|| session.send("/bare loop"));
        let waiting = threads.spawn(|| session.send("/bare confirm Sure?"));
        session.wait_for_approval();
        world.write("bare.wasm", bare("2.0", ""));
        server.post("/api/plugins/bare/update", "").ok();
        assert_eq!(items(&session.state()["approvals"]).len(), 1, "an update ends no call");
        server.post("/api/plugins/bare/disable", "").ok();
        for call in [spinning, waiting] {
            assert_eq!(call.join().unwrap().code(), "plugin-disabled");
        }
    });
    server.post("/api/plugins/bare/enable", "").ok();
    assert_eq!(session.command("/bare name"), "2.0");
    assert_eq!(named(&server.get("/api/plugins").ok()["plugins"], "bare")["problems"], json!([]));
}

#[test]
fn nothing_stays_of_a_plugin_that_was_removed_while_it_wrote() {
    for is_elsewhere in [false, true] {
        let (world, server, session) = serving_bare();
        session.command("/bare set memory note in memory");
        thread::scope(|threads| {
            let acts = ["set everywhere note stored-#", "print printed-#"];
            let calls = acts.map(|act| {
                let session = &session;
                threads.spawn(move || session.send(&format!("/bare times 2000000000 {act}")))
            });
            world.wait_until_stored("stored-");
            world.wait_until_stored("printed-");
            if is_elsewhere {
                plugin(&world, "remove bare").succeeds();
            } else {
                server.post("/api/plugins/bare/remove", "").ok();
            }
            for call in calls {
                assert_contains(call.join().unwrap().body, "removed");
            }
        });
        // The server still has the database open, so its write-ahead log is there.
        for text in ["stored-", "printed-"] {
            let files = world.files_holding(text);
            assert!(files.is_empty(), "{text} is in {files:?}");
        }
        plugin(&world, "install bare.wasm").succeeds();
        assert_eq!(session.command("/bare get memory note"), "");
    }
}

#[test]
fn a_tool_call_whose_guard_is_stopped_is_denied_and_its_turn_goes_on() {
    let world = world().echoing();
    fs::copy(fixture("guard"), world.workspace.join("guard.wasm")).unwrap();
    world.configure("[limits]\nhook_ms = 600_000");
    plugin(&world, "install guard.wasm --yes").succeeds();
    let server = world.serve();
    let session = server.session();
    session.command("/guard on before-tool times 2000000000 print guarding-#.");
    world.model.push(Reply::call("write", steps::writing("a.txt")));
    session.send("Go").ok();
    world.wait_until_stored("guarding-1");
    server.post("/api/plugins/guard/disable", "").ok();
    session.wait_until_idle();
    assert_contains(last_result(&session).error(), STOPPED);
    assert_eq!(world.read("a.txt"), None);
}
