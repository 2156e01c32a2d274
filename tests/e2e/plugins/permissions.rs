use sideroom_test_support::*;

use super::*;

#[test]
fn a_plugin_with_no_permission_gets_a_typed_denial_that_names_the_grant() {
    let (_world, _server, session) = with(&["bare"], "");
    for (act, grant) in [
        ("fork", "sessions"),
        (&format!("title {}", session.id), "sessions"),
        ("tell-user a", "notices"),
        ("tell-model a", "notices"),
        ("call read {}", "call-tools"),
        ("resolve ~", "workspaces"),
        ("get ~ key", "workspaces"),
        ("frame session.text", "frames"),
    ] {
        let denial = session.send(&format!("/bare {act}"));
        assert_contains(denial.fails(403), grant);
        assert_eq!(denial.code(), "denied");
    }
}

#[test]
fn a_plugin_has_no_file_variable_or_network() {
    let (world, _server, session) = with(&["bare"], "");
    session.send("/bare read-file a.txt").fails(403);
    session.send(&format!("/bare read-file {}/a.txt", world.workspace.display())).fails(403);
    assert_eq!(session.command("/bare variables"), "");
    session.send(&format!("/bare connect {}", world.model.address().port())).fails(403);
    assert_eq!(world.model.connection_count(), 0);
}

#[test]
fn sessions_reaches_only_the_calling_session_and_the_plugins_own_forks() {
    let (_world, server, session) = with(&["probe"], "");
    let (own, other) = (fork(&session, ""), server.session());
    session.command(&format!("/probe title {}", own.id));
    for act in [format!("title {}", other.id), format!("submit {} Hi", other.id)] {
        assert_contains(session.send(&format!("/probe {act}")).fails(403), "all-sessions");
    }
    session.send(&format!("/probe close {}", session.id)).fails(403);
}

#[test]
fn a_forks_posture_never_widens_and_it_cannot_act_through_a_wider_session() {
    let (world, server, session) = with(&["probe"], "fork_depth = 2");
    let mode = |session: &Session| text(&session.state()["posture"]["mode"]);
    let (wide, narrow) = (fork(&session, "full-access"), fork(&session, "read-only"));
    let grandchild = fork(&narrow, "full-access");
    assert_eq!([&wide, &grandchild].map(mode), ["workspace-write", "read-only"]);
    narrow.send(&format!("/probe submit {} Write for me", wide.id)).fails(403);
    assert_contains(grandchild.send("/probe fork").fails(429), "fork_depth");

    server.kill();
    let server = world.serve();
    let after_restart = fork(&server.attach(&narrow.id), "full-access");
    assert_eq!([&server.attach(&grandchild.id), &after_restart].map(mode), ["read-only"; 2]);
}

#[test]
fn a_tool_that_a_plugin_calls_runs_under_the_sessions_posture() {
    let (world, _server, session) = with(&["probe"], "");
    for (path, is_allowed) in [("inside.txt", true), ("../outside.txt", false)] {
        session.command(&format!("/probe call write {}", writing(path)));
        assert_eq!(world.read(path).is_some(), is_allowed);
    }
    assert_eq!(session.state()["messages"], json!([]));
}

#[test]
fn text_that_a_plugin_submits_never_runs_as_a_command() {
    let (world, _server, session) = with(&["probe"], "");
    for line in ["/probe set memory key ran", "!touch ran"] {
        session.command(&format!("/probe submit {} {line}", session.id));
        session.wait_until_idle();
        assert_eq!(last_request(&world).last_user_text(), line);
    }
    assert_eq!(
        (session.command("/probe get memory key"), world.read("ran")),
        (String::new(), None)
    );
}
