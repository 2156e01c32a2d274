//! The tools of MCP servers, in a session.

use sideroom_test_support::*;

use super::{PNG, results, scripted_server, server_log, set_up_servers, watched_pipe, world};

fn with_server() -> World {
    let world = world();
    set_up_servers(&world, json!({ "db": scripted_server(&world) }));
    world
}

/// The model will make these calls, a step for each.
fn will_call(world: &World, tools: &[&str]) {
    for tool in tools {
        world.model.push(Reply::call(&format!("db__{tool}"), "{}"));
    }
}

fn offers_db(world: &World, arguments: &[&str]) -> bool {
    world.run(&[arguments, &["Hi"]].concat()).succeeds();
    world.model.requests().pop().unwrap().tool_names().contains(&"db__peek")
}

fn consent_line(world: &World) -> String {
    let listing = world.run(&["/mcp"]).succeeds().stdout;
    listing[listing.find("/mcp allow").expect(&listing)..].trim().into()
}

#[test]
fn a_server_starts_once_and_only_when_its_tools_are_needed() {
    let world = with_server();
    world.run(&["/help"]).succeeds();
    assert_eq!(server_log(&world), "");
    will_call(&world, &["peek", "change"]);
    world.run(&["Go", "Again"]).succeeds();
    assert_eq!(results(&world), ["peeked", "changed"]);
    assert_eq!(server_log(&world), "started\nchanged\n");
}

#[test]
fn a_read_only_session_runs_only_the_tools_that_say_they_only_read() {
    let world = with_server();
    will_call(&world, &["peek", "change"]);
    world.run(&["--sandbox", "read-only", "Go"]).succeeds();
    assert_eq!(results(&world)[0], "peeked");
    assert_contains(&results(&world)[1], "this session is read-only");
    assert_eq!(server_log(&world), "started\n");
}

#[test]
fn guards_see_the_calls_and_the_results() {
    let world = with_server().with_plugin(fixture("guard"));
    world.model.push(Reply::call("db__change", json!({ "sql": "drop" })));
    will_call(&world, &["peek"]);
    let rules = ["/guard on before-tool deny drop", "/guard on after-tool hide eek"];
    world.run(&[rules[0], rules[1], "Go"]).succeeds();
    assert_eq!(results(&world), ["Denied by the plugin guard: no drop", "p***ed"]);
    assert_eq!(server_log(&world), "started\n");
}

#[test]
fn a_server_gets_no_secret_that_its_settings_do_not_name_and_starts_outside_the_workspace() {
    let world = world();
    let mut server = scripted_server(&world);
    server["env"]["NAMED"] = "${DB_PASSWORD}".into();
    set_up_servers(&world, json!({ "db": server }));
    will_call(&world, &["environment"]);
    Output::of(world.command(&["run", "Go"]).env("DB_PASSWORD", "sesame")).succeeds();
    let seen = results(&world).remove(0);
    assert_contains(&seen, "NAMED=sesame");
    assert_contains(&seen, format!("in {} with", world.user_home.display()));
    ["API_KEY", TOKEN, "DB_PASSWORD"].iter().for_each(|secret| assert_lacks(&seen, secret));
}

#[test]
fn a_changed_list_of_tools_reaches_the_next_request() {
    let world = with_server();
    will_call(&world, &["grow"]);
    world.run(&["Go"]).succeeds();
    let requests = world.model.requests();
    let offered: Vec<_> =
        requests.iter().map(|it| it.tool_names().contains(&"db__grown")).collect();
    assert_eq!(offered, [false, true]);
}

#[test]
fn the_model_is_shown_an_image_unless_it_would_refuse_it() {
    let world = with_server();
    will_call(&world, &["image", "spoilt"]);
    world.run(&["Go"]).succeeds();
    let request = world.model.requests().pop().unwrap();
    let images: Vec<_> = request.messages.iter().flat_map(|it| it.images.clone()).collect();
    assert_eq!(images, [format!("data:image/png;base64,{PNG}")]);
    assert_contains(&results(&world)[1], "left out");
}

#[test]
fn an_unknown_block_or_a_malformed_error_still_reaches_the_model() {
    let world = with_server();
    will_call(&world, &["odd", "grumble"]);
    world.run(&["Go"]).succeeds();
    assert_eq!(results(&world)[0], "[Left out: video of type \"\"]\nrest");
    assert_contains(&results(&world)[1], "no luck");
}

#[test]
fn a_crash_fails_one_call_with_its_cause_and_the_next_call_works() {
    let world = with_server();
    will_call(&world, &["crash", "peek"]);
    world.run(&["Go"]).succeeds();
    for part in ["\"db\"", "exit status: 3", "out of cheese"] {
        assert_contains(&results(&world)[0], part);
    }
    assert_eq!(results(&world)[1], "peeked");
}

#[test]
fn a_call_past_its_limit_is_taken_back() {
    let world = world();
    let mut server = scripted_server(&world);
    server["tool_timeout_sec"] = 2.into();
    set_up_servers(&world, json!({ "db": server }));
    will_call(&world, &["hang", "change"]);
    world.run(&["Go"]).succeeds();
    assert_contains(&results(&world)[0], "raise its `tool_timeout_sec`");
    assert_eq!(server_log(&world), "started\ncancelled\nchanged\n");
}

#[test]
fn servers_that_do_not_start_are_named_once_and_the_others_work() {
    let world = world();
    let servers = json!({
        "db": scripted_server(&world),
        "absent": { "command": "no-such-program" },
        "mute": { "command": "sleep", "args": [200], "startup_timeout_sec": 1 },
        "vague": { "args": [] },
        "web": { "url": "localhost/mcp" },
    });
    set_up_servers(&world, servers);
    will_call(&world, &["peek"]);
    let warnings = world.run(&["Go", "Again"]).succeeds().stderr;
    assert_eq!(results(&world), ["peeked"]);
    for cause in ["no-such-program", "startup_timeout_sec", "`command` or `url`", "https://"] {
        assert_eq!(warnings.matches(cause).count(), 1, "{cause} in {warnings}");
    }
}

#[test]
fn a_workspaces_servers_need_consent_to_that_content_in_that_workspace() {
    let world = world();
    let settings = json!({ "mcpServers": { "db": scripted_server(&world) } }).to_string();
    world.write(".mcp.json", &settings);
    world.write("../other/.mcp.json", &settings);
    assert_contains(world.run(&["Hi"]).succeeds().stderr, "off until you allow them");
    assert_contains(world.run(&["/mcp"]).succeeds().stdout, "server.sh");
    let consent = consent_line(&world);
    assert_eq!(server_log(&world), "");

    assert_contains(world.run(&[&consent]).succeeds().stdout, "db__peek");
    assert!(offers_db(&world, &[]));
    assert!(!offers_db(&world, &["--workspace", "../other"]));

    world.write(".mcp.json", settings.replace("\"sh\"", "\"/bin/sh\""));
    assert!(!offers_db(&world, &[]));
    world.run(&[&consent]).fails_saying(&["no .mcp.json with that code"]);
    assert!(offers_db(&world, &[&consent_line(&world)]));
    assert!(!offers_db(&world, &["Hi", "/mcp deny"]));
}

#[test]
fn a_server_that_ignores_its_input_and_term_ends_even_when_sideroom_is_killed() {
    let world = world();
    let (mut server, (pipe, released)) = (scripted_server(&world), watched_pipe(&world));
    server["env"]["HOLD"] = json!(pipe);
    set_up_servers(&world, json!({ "db": server }));

    let gate = Gate::new();
    world.model.push(Reply::text("Well").held_by(&gate));
    let running = world.spawn(&["run", "Go"]);
    gate.wait_until_reached();
    assert!(released.try_recv().is_err());
    running.kill();
    released.recv_timeout(PATIENCE).unwrap();
}
