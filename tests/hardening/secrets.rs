//! What must never reach a file, a log or an export.

use std::path::PathBuf;

use sideroom_test_support::*;

use crate::orders::{obedient, order, side_chat};

const MARKER: &str = "marker-7c1e";
const LOG_EVERYTHING: &str = "export SIDEROOM_LOG=trace";

/// In any file, with the server running and after it has stopped, and in all that the binary prints.
#[track_caller]
fn assert_nowhere(secret: &str, world: &World, server: Server, main: &Session) {
    assert_eq!(world.files_holding(secret), Vec::<PathBuf>::new());
    for path in [&main.path("/export"), &main.path(""), "/api/sessions", "/api/info"] {
        assert_lacks(server.get(path).ok().to_string(), secret);
    }
    let mut printed = vec![server.stop()];
    for line in [
        "session list",
        "session show ID",
        "session export ID",
        "plugin logs probe",
        "plugin logs side-chat",
        "doctor",
    ] {
        let line = line.replace("ID", &main.id);
        printed.push(world.sideroom(&Vec::from_iter(line.split(' '))).succeeds());
    }
    for Output { stdout, stderr, .. } in printed {
        assert_lacks(stdout + &stderr, secret);
    }
    assert_eq!(world.files_holding(secret), Vec::<PathBuf>::new());
}

#[test]
fn what_is_typed_into_a_side_chat_is_kept_nowhere() {
    let world = obedient().with_plugin(fixture("probe"));
    world.write("long.txt", "a line of a long file\n".repeat(10_000));
    let server = world.serve_after(LOG_EVERYTHING);
    let main = server.session();
    main.ask("The main task");
    let side = side_chat(&server, &main, &format!("What is {MARKER}?"));
    let calls = [
        ("grep", json!({ "pattern": format!("{MARKER}|line") })),
        ("write", json!({ "path": MARKER, "content": MARKER })),
        // Long enough to be cut, and kept for `job_output`.
        ("bash", json!({ "command": format!("yes {MARKER} | head -c 2000000") })),
    ];
    order(&side, &calls);
    for act in ["print", "set everywhere key", "tell-model", "tell-user"] {
        side.command(&format!("/probe {act} {MARKER}"));
    }
    side.send(&format!("/probe panic {MARKER}")).fails(500);
    world.model.push(Reply::error(400, format!("{MARKER} is not welcome")));
    side.ask(MARKER);
    let gate = Gate::new();
    world.model.push(Reply::text(MARKER).and_gate(&gate));
    side.send("Go on").ok();
    gate.wait_until_reached();
    side.steer(MARKER).ok();
    side.send(MARKER).ok();

    main.ask("More of the main task");
    assert!(!world.model.requests().pop().unwrap().mentions(MARKER));
    assert_contains(side.state().to_string(), MARKER);
    assert_nowhere(MARKER, &world, server, &main);
}

#[test]
fn the_providers_key_is_kept_nowhere() {
    for mode in ["workspace-write", "full-access"] {
        let world = obedient().with_plugin(fixture("probe"));
        let server = world.serve_after(LOG_EVERYTHING);
        let main = server.session_with(json!({ "mode": mode }));
        let calls = [
            ("bash", json!({ "command": "env" })),
            ("read", json!({ "path": "/proc/self/environ" })),
            (
                "grep",
                json!({ "pattern": "API_KEY", "path": format!("/proc/{}", server.process.id()) }),
            ),
            ("probe", json!({ "act": "variables" })),
        ];
        order(&main, &calls);
        // Servers quote the key in errors: one that is retried, and then one that is not.
        let echo = format!("Incorrect API key provided: {KEY}");
        world.model.push(Reply::empty().failing_with("server_error", &echo));
        world.model.push(Reply::error(401, echo));
        main.ask("Again");

        assert_contains(main.state().to_string(), "Incorrect API key provided");
        assert!(world.model.requests().iter().all(|request| !request.mentions(KEY)));
        let mut events = server.events_after(0);
        events.read_through(server.seq());
        assert_lacks(format!("{:?}", events.frames), KEY);
        assert_nowhere(KEY, &world, server, &main);
    }
}
