//! Asking the user.

use sideroom_test_support::*;

use crate::common::*;

fn allow(remember: &str) -> Value {
    json!({ "allow": true, "remember": remember })
}

fn refuse() -> Value {
    json!({ "allow": false })
}

fn asking(access: &str, command: &str) -> (&'static str, Value) {
    ("bash", json!({ "command": command, "access": access, "reason": "the task needs it" }))
}

#[test]
fn a_change_shows_its_diff_and_is_made_only_if_allowed() {
    let world = echoing();
    world.write("a.txt", "old\n");
    let server = world.serve();
    let session = server.session_with(json!({ "mode": "read-only" }));
    use_tool(&world, &session, "read", json!({ "path": "a.txt" })).ok();
    let call = || ("write", writing("a.txt"));
    let (request, result) = use_tool_deciding(&world, &session, call(), refuse());
    assert_eq!(request["shown"]["type"], "diff");
    assert_contains(text(&request["shown"]["text"]), "-old\n+written\n");
    assert_contains(result.error(), "The user said no");
    assert_eq!(world.read("a.txt").unwrap(), "old\n");

    use_tool_deciding(&world, &session, call(), allow("once")).1.ok();
    assert_eq!(world.read("a.txt").unwrap(), "written\n");
    assert_eq!(session.state()["posture"]["mode"], "read-only");
}

#[test]
fn an_approval_does_not_cover_a_file_that_has_changed_since_its_diff() {
    let world = echoing();
    world.write("a.txt", "old\n");
    let server = world.serve();
    let session = server.session_with(json!({ "mode": "read-only" }));
    use_tool(&world, &session, "read", json!({ "path": "a.txt" })).ok();
    world.model.push(Reply::call("write", writing("a.txt")));
    session.send("Change it").ok();
    let request = session.wait_for_approval();
    world.write("a.txt", "the user's own work\n");
    decide(&session, &request, allow("once")).ok();
    session.wait_until_idle();
    last_result(&session).error();
    assert_eq!(world.read("a.txt").unwrap(), "the user's own work\n");
}

#[test]
fn one_unconfined_run_shows_its_command_and_reason_and_widens_nothing_else() {
    let world = echoing();
    let server = world.serve();
    let session = server.session();
    let call = asking("unconfined", "echo out > ../outside.txt");
    let (request, result) = use_tool_deciding(&world, &session, call, allow("session"));
    assert_eq!(request["shown"], json!({ "type": "command", "text": "echo out > ../outside.txt" }));
    assert_contains(text(&request["title"]), "no sandbox");
    assert_contains(request["reasons"].to_string(), "the task needs it");
    result.ok();
    assert_eq!(world.read("../outside.txt").unwrap(), "out\n");
    write(&world, &session, "../other.txt").error();
    use_tool_deciding(&world, &session, asking("unconfined", "true"), refuse()).1.error();
}

#[test]
#[ignore = "needs bubblewrap or Landlock"]
fn a_command_reaches_the_network_only_once_that_is_approved() {
    let world = confined();
    let server = world.serve();
    let session = server.session();
    let target = MockModel::start();
    // git is the one network client that the tests can count on.
    let command = format!("git ls-remote http://{}/x; touch ../outside.txt", target.address());
    use_tool_deciding(&world, &session, ("bash", json!({ "command": command })), refuse())
        .1
        .error();
    use_tool_deciding(&world, &session, asking("network", &command), refuse()).1.error();
    assert_eq!(target.connection_count(), 0);

    let call = asking("network", &command);
    let (request, _) = use_tool_deciding(&world, &session, call, allow("once"));
    assert_contains(text(&request["title"]), "network");
    assert!(target.connection_count() > 0);
    assert_eq!(world.read("../outside.txt"), None);
    target.take_problems();
}

#[test]
fn an_answer_is_remembered_once_for_the_session_or_for_the_workspace() {
    let world = echoing();
    let call = || asking("unconfined", "true");
    let is_asked =
        |session: &Session, decision| use_tool_deciding(&world, session, call(), decision);
    let is_not_asked = |session: &Session| use_tool(&world, session, call().0, call().1).ok();
    let server = world.serve();
    let (first, second) = (server.session(), server.session());
    is_asked(&first, allow("once"));
    is_asked(&first, json!({ "allow": false, "remember": "workspace" }));
    is_asked(&first, allow("session"));
    is_not_asked(&first);
    is_asked(&second, allow("workspace"));
    server.kill();

    let server = world.serve();
    is_not_asked(&server.session());
    is_asked(&server.session_with(json!({ "workspace": world.folder("other") })), refuse());
    world.configure("approval = \"never\"");
    let (name, arguments) = call();
    use_tool(&world, &world.serve().session(), name, arguments).error();
}

#[test]
fn a_session_with_approval_never_cannot_ask() {
    let world = echoing();
    world.configure("approval = \"never\"");
    let server = world.serve();
    for access in ["network", "unconfined"] {
        let (name, arguments) = asking(access, "touch made.txt");
        assert_contains(use_tool(&world, &server.session(), name, arguments).error(), "never ask");
    }
    assert_eq!(world.read("made.txt"), None);
}

#[test]
fn with_nobody_to_ask_the_answer_is_no() {
    let world = echoing();
    world.configure("confinement = \"none\"");
    world.model.push(Reply::call("bash", json!({ "command": "touch made.txt" })));
    world.run(&["Run it"]).succeeds();
    assert_contains(last_request(&world).results()[0], "Nobody is there");
    assert_eq!(world.read("made.txt"), None);
}

#[test]
fn text_never_answers_an_approval() {
    let (world, gate) = (echoing(), Gate::new());
    let server = world.serve();
    let session = server.session_with(json!({ "mode": "read-only" }));
    world.model.push(Reply::call("write", writing("a.txt")).held_by(&gate));
    session.send("Change it").ok();
    session.send("yes").ok();
    gate.open();
    let request = session.wait_for_approval();
    session.steer("y").ok();
    assert_eq!(server.get("/api/approvals").ok()["approvals"], json!([request]));
    assert_eq!(session.queue(), ["yes"]);
    decide(&session, &request, json!({ "allow": "yes" })).fails(400);
    decide(&session, &request, refuse()).ok();
    decide(&session, &request, allow("once")).fails(404);
    session.wait_until_idle();
    assert_eq!(world.read("a.txt"), None);
    assert_eq!(session.texts("user"), ["Change it", "y", "yes"]);
}

#[test]
fn stopping_the_turn_withdraws_its_approval() {
    let world = echoing();
    let server = world.serve();
    let mut events = server.events();
    let session = server.session_with(json!({ "mode": "read-only" }));
    world.model.push(Reply::call("write", writing("a.txt")));
    session.send("Change it").ok();
    let request = session.wait_for_approval();
    session.stop();
    assert_eq!(events.wait_for("approval.settled")["id"], request["id"]);
    decide(&session, &request, allow("once")).fails(404);
    session.ask("Never mind");
    assert_eq!(world.read("a.txt"), None);
}
