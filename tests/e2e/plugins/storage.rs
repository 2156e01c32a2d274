use sideroom_test_support::*;

use super::*;

const SCOPES: [&str; 4] = ["memory", "session", "workspace", "everywhere"];

fn set_all(session: &Session, value: &str) {
    for scope in SCOPES {
        session.command(&format!("/probe set {scope} key {value}"));
    }
}

fn values(session: &Session) -> [String; 4] {
    SCOPES.map(|scope| session.command(&format!("/probe get {scope} key")))
}

#[test]
fn each_scope_reaches_as_far_and_lasts_as_long_as_it_says() {
    let (world, server, _) = with(&["probe", "bare"], "");
    let session = server.session_with(json!({ "mode": "read-only" }));
    set_all(&session, "v");
    assert_eq!(values(&session), ["v"; 4]);
    assert_eq!(values(&server.session()), ["v", "", "v", "v"]);
    let elsewhere = server.session_with(json!({ "workspace": world.folder("other") }));
    assert_eq!(values(&elsewhere), ["v", "", "", "v"]);
    assert_eq!(SCOPES.map(|scope| session.command(&format!("/bare get {scope} key"))), [""; 4]);
    server.kill();

    let server = world.serve();
    let session = server.attach(&session.id);
    assert_eq!(values(&session), ["", "v", "v", "v"]);
    session.command("/probe set session key erased with its session");
    server.delete(&session.path("")).ok();
    assert!(world.files_holding("erased with its session").is_empty());
}

#[test]
fn an_ephemeral_session_reads_its_own_writes_which_never_reach_the_disk() {
    let (world, _server, session) = with(&["probe"], "");
    set_all(&session, "durable");
    let ephemeral = fork(&session, "ephemeral");
    assert_eq!(values(&ephemeral), ["durable", "", "durable", "durable"]);
    set_all(&ephemeral, "fleeting");
    ephemeral.command("/probe tell-model fleeting");
    assert_eq!(values(&ephemeral), ["fleeting"; 4]);
    ephemeral.command("/probe unset everywhere key");
    ephemeral.command("/probe set everywhere key-2 fleeting");
    assert_eq!(ephemeral.command("/probe keys everywhere key"), "key-2");

    assert_eq!(values(&session), ["fleeting", "durable", "durable", "durable"]);
    assert_eq!(session.command("/probe keys everywhere key"), "key");
    assert!(world.files_holding("fleeting").is_empty());
    assert_eq!(fork(&ephemeral, "").state()["ephemeral"], true);
}

#[test]
fn compare_and_swap_loses_no_update_across_processes() {
    let (world, _server, session) = with(&["bare"], "");
    let second = world.serve();
    let sessions = [session, second.session()];
    at_once(6, |index| sessions[index % 2].command("/bare times 10 increment workspace count"));
    assert_eq!(sessions[0].command("/bare get workspace count"), "60");
}
