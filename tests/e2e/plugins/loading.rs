//! Loading and listing.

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
fn a_plugin_that_lost_a_clash_of_frame_types_cannot_send_that_frame() {
    let world = echoing().with_plugin(fixture("probe"));
    let rival = probe_with(&world, "name = \"probe\"", "name = \"rival\"");
    let world = world.with_plugin(rival);
    let server = world.serve();
    let (session, mut events) = (server.session(), server.events());
    let refusal = session.send("/rival frame probe.heard").fails(403);
    assert_contains(refusal, "the plugin probe has the frame type `probe.heard`");
    session.command("/probe frame probe.heard");
    events.wait_for("probe.heard");

    server.post("/api/plugins/probe/disable", "").ok();
    session.command("/rival frame probe.heard");
    events.wait_for("probe.heard");
    assert_eq!(events.seen("probe.heard").len(), 2);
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
