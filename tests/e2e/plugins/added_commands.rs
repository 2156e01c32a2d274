//! The commands that a plugin adds while running.

use super::*;

fn listed(server: &Server, query: &str) -> Value {
    server.get(&format!("/api/commands{query}")).ok()["commands"].clone()
}

#[test]
fn an_added_command_is_listed_for_its_workspace_and_runs() {
    let (world, server, session) = with(&["adder"], "");
    session.command("/adder on list say brew 泡茶 a.b:C");
    let workspace = utf8(&world.workspace);
    for query in [format!("?session={}", session.id), format!("?workspace={workspace}")] {
        let brew = named(&listed(&server, &query), "brew");
        assert_eq!(brew["plugin"], "adder");
        assert_eq!(brew["description"], format!("In {workspace}"));
    }
    assert_lacks(listed(&server, "").to_string(), "brew");
    assert_contains(session.command("/help"), "/brew ACT");
    for name in ["brew", "泡茶", "a.b:C"] {
        assert_eq!(session.command(&format!("/{name} which")), name);
    }
    assert_contains(session.command("/brew all"), "help model ");
    assert_contains(session.command("/brew all"), " brew 泡茶 ");

    server.post("/api/plugins/adder/disable", "").ok();
    assert_eq!(session.send("/brew which").code(), "unknown-command");
}

#[test]
fn an_added_command_takes_no_other_commands_name() {
    let (_world, server, session) = with(&["adder"], "");
    server.post("/api/plugins/compact/disable", "").ok();
    session.command("/adder on list say help compact");
    assert_contains(session.command("/help which"), "/adder:help ACT");
    assert_eq!(session.send("/compact which").code(), "plugin-disabled");
    assert_eq!(session.command("/adder:compact which"), "compact");
}

#[test]
fn a_list_that_goes_wrong_costs_only_its_own_commands() {
    for (act, notice) in [
        ("panic no list", "no list"),
        ("loop", "hook_ms"),
        ("fail no list", "no list"),
        ("flood", "a plugin can add 1000"),
        ("say ../up", "\"../up\" was left out"),
    ] {
        let (_world, server, session) = with(&["adder"], "hook_ms = 500");
        let mut events = server.events();
        session.command(&format!("/adder on list {act}"));
        let help = session.command("/help");
        assert_contains(&help, "/model");
        assert_lacks(&help, "ACT");
        assert_contains(notice_from(&mut events, "adder"), notice);
    }
}

#[test]
fn a_list_can_ask_for_all_commands_without_being_asked_again() {
    let (_world, _server, session) = with(&["adder"], "");
    session.command("/adder on list all");
    assert_eq!(session.command("/adder:help which"), "help");
}

#[test]
fn an_added_command_that_traps_fails_alone() {
    let (_world, _server, session) = with(&["adder"], "");
    session.command("/adder on list say brew");
    assert_contains(session.send("/brew panic no tea").body, "no tea");
    assert_eq!(session.command("/brew which"), "brew");
}

#[test]
fn adding_and_listing_each_need_their_permission() {
    let world = echoing();
    let without = |permission: &str| {
        let manifest =
            include_str!("../../fixtures/adder/plugin.toml").replace(permission, "notices");
        let changed = component::with_manifest(&fs::read(fixture("adder")).unwrap(), &manifest);
        let file = world.write(world.root.join("changed.wasm"), changed);
        world.run(&["--plugin", utf8(&file), "/adder all"]).fails_saying(&[permission]);
    };
    without("add-commands");
    without("list-commands");
}
