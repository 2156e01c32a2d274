//! Loading, listing, enabling and disabling.

use std::fs;

use sideroom_test_support::*;

use super::*;
use crate::world;

#[test]
fn the_grants_of_a_plugin_given_at_launch_are_printed_and_listed() {
    let world = world().with_plugin(fixture("probe")).with_plugin(fixture("bare"));
    let output = world.sideroom(&["plugin", "list", "--json"]).succeeds();
    assert_contains(&output.stderr, "roots: let tools write to more folders");
    assert_contains(&output.stderr, "bare 0.1.0, with no permissions");
    let plugins = output.json();
    assert_eq!(named(&plugins, "probe")["origin"], json!(fixture("probe")));
    assert_eq!(named(&plugins, "aside")["origin"], "bundled");
    assert_contains(world.sideroom(&["plugin", "list"]).stdout, "commands: /multi-folder");
    world.sideroom(&["plugin", "disable", "unknown"]).fails_saying(&["unknown", "side-chat"]);
}

#[test]
fn a_disabled_guests_commands_prompt_text_and_roots_are_gone_until_it_is_enabled() {
    let world = echoing();
    let second = world.folder("second");
    world.run(&["Hi", &format!("/multi-folder add {}", second.display())]).succeeds();
    world.sideroom(&["plugin", "disable", "multi-folder"]).succeeds();
    let plugins = world.sideroom(&["plugin", "list", "--json"]).json();
    assert_eq!(named(&plugins, "multi-folder")["enabled"], false);
    world.run(&["/multi-folder"]).fails_saying(&["sideroom plugin enable multi-folder"]);
    let can_write = || {
        world.model.push(Reply::call("write", writing("../second/a.txt")));
        world.run(&["--continue", "Write there"]).succeeds();
        second.join("a.txt").exists()
    };
    assert!(!can_write());
    assert_lacks(last_request(&world).json().to_string(), "secondary folders");

    world.sideroom(&["plugin", "enable", "multi-folder"]).succeeds();
    assert!(can_write());
    assert_contains(&last_request(&world).system, utf8(&second));
}

#[test]
fn a_running_server_follows_a_guest_that_another_process_disables() {
    let (world, server, session) = with(&[], "");
    let offered = || {
        let views = server.post("/api/views", json!({ "session": session.id }));
        [server.get("/api/commands"), server.get("/api/openapi.json"), views].map(|it| it.body)
    };
    let traces = ["side-close", "/api/chat/slots", "Side Chat"];
    offered().iter().zip(traces).for_each(|(offer, trace)| assert_contains(offer, trace));
    world.sideroom(&["plugin", "disable", "side-chat"]).succeeds();
    offered().iter().zip(traces).for_each(|(offer, trace)| assert_lacks(offer, trace));
    let open = format!("/api/chat/slots/{}/side/open", session.id);
    server.post(&open, "").fails(404);
    assert_eq!(session.send("/side Why?").code(), "plugin-disabled");
    assert_eq!(server.remote("side/open", "{}").code(), "plugin-disabled");
    server.post("/api/plugins/side-chat/enable", "").ok();
    server.post(&open, "").ok();
}

#[test]
fn in_a_clash_of_tool_names_both_load_the_first_keeps_it_and_the_warning_names_both() {
    let (world, server, session) = with(&["probe", "guard"], "");
    let answering = |tool| use_tool(&world, &session, tool, json!({ "act": "name" })).ok();
    assert_eq!(["probe", "guard"].map(answering), ["probe", "guard"]);
    assert_contains(read(&world, &session).ok(), "the secret plan");
    server.post("/api/plugins/probe/disable", "").ok();
    assert_eq!(answering("probe"), "guard");
    let warnings = server.stop().stderr;
    assert_contains(&warnings, "guard claims the tool `probe`, but the plugin probe has it");
    assert_contains(&warnings, "guard claims the tool `read`, but Sideroom itself has it");
}

#[test]
fn a_setting_comes_from_config_toml() {
    let world = world().with_plugin(fixture("bare"));
    world.configure("[plugins.bare]\nname = \"chosen\"");
    assert_eq!(world.run(&["/bare name"]).succeeds().stdout, "chosen\n");
}

#[test]
fn two_processes_and_sixteen_sessions_load_a_plugin_from_a_cold_or_truncated_cache() {
    let world = World::cold(crate::BINARY);
    let load_everywhere = || {
        let servers = at_once(2, |_| world.serve());
        let sessions: Vec<_> = (0..16).map(|index| servers[index % 2].session()).collect();
        let answers = at_once(16, |index| sessions[index].command("/multi-folder"));
        answers.iter().for_each(|answer| assert_contains(answer, "no secondary folders"));
    };
    let cached = || -> Vec<_> {
        let entries = fs::read_dir(world.home.join("cache")).unwrap().flatten();
        entries.map(|entry| (entry.path(), entry.metadata().unwrap().len())).collect()
    };
    load_everywhere();
    let [(entry, length)] = &cached()[..] else { panic!("{:?}", cached()) };
    fs::File::options().write(true).open(entry).unwrap().set_len(length / 2).unwrap();
    load_everywhere();
    assert_eq!(cached(), [(entry.clone(), *length)]);
}
