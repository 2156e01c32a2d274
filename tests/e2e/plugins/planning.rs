//! The bundled `/plan`, and the hold that it has the host keep.

use sideroom_test_support::*;

use super::*;

fn mode_of(server: &Server) -> Value {
    server.get("/api/sessions").ok()["sessions"][0]["posture"]["mode"].clone()
}

fn submit_plan(world: &World, session: &Session, allow: bool) -> (Value, ToolResult) {
    let call = ("submit_plan", json!({ "plan": "1. Write b.txt" }));
    use_tool_deciding(world, session, call, json!({ "allow": allow }))
}

#[test]
fn nothing_changes_until_the_plan_is_accepted() {
    let world = confined();
    world.write("a.txt", "the secret plan");
    let server = world.serve();
    let session = server.session();
    session.command("/plan Add b.txt");
    session.wait_until_idle();
    assert!(
        last_request(&world).mentions("submit_plan") && last_request(&world).mentions("Add b.txt")
    );
    server.stop();

    let server = world.serve();
    let session = server.attach(&session.id);
    assert_eq!(mode_of(&server), "read-only");
    read(&world, &session).ok();
    assert_contains(write(&world, &session, "b.txt").error(), "The plugin plan keeps it so");
    bash(&world, &session, "touch b.txt").error();
    world.model.push(Reply::call("delegate", json!({ "task": "Write it" })));
    use_tool(&world, &session, "write", writing("b.txt")).ok();

    let before = world.model.request_count();
    let (request, result) = submit_plan(&world, &session, false);
    assert_contains(request.to_string(), "1. Write b.txt");
    assert_contains(result.ok(), "not accepted");
    assert_eq!((world.model.request_count() - before, world.read("b.txt")), (1, None));

    let planning = last_request(&world);
    submit_plan(&world, &session, true).1.ok();
    write(&world, &session, "b.txt").ok();
    assert_eq!(mode_of(&server), "workspace-write");
    assert!(last_request(&world).extends(&planning));
}

#[test]
fn the_user_ends_planning_by_a_command_or_a_mode_and_gets_no_wider_one_back() {
    let (world, server, session) = with(&[], "");
    session.command("/plan");
    session.command("/effort low");
    let next = server.attach(session.command("/new").rsplit(' ').next().unwrap());
    write(&world, &next, "a.new").ok();
    session.command("/plan off");
    write(&world, &session, "b.new").ok();

    session.command("/plan");
    session.command("/sandbox workspace-write");
    write(&world, &session, "c.new").ok();

    session.command("/sandbox read-only");
    session.command("/plan");
    session.command("/plan off");
    assert_contains(session.command("/sandbox"), "read-only");
}

#[test]
fn a_bundled_plugin_that_gives_way_leaves_its_names_to_the_users_own() {
    for (old, new, line) in [
        ("name = \"probe\" }", "name = \"plan\" }", "/plan"),
        ("name = \"probe\"\n", "name = \"plan\"\n", "/probe"),
    ] {
        let world = echoing();
        let plugin = probe_with(&world, old, new);
        world.sideroom(&["plugin", "install", "--yes", utf8(&plugin)]).succeeds();
        assert_eq!(world.run(&[&format!("{line} say Mine")]).succeeds().stdout.trim(), "Mine");
    }
}
