use std::fs;

use sideroom_test_support::component::{bare, empty};
use sideroom_test_support::steps::utf8;
use sideroom_test_support::*;

use crate::{answer_consent, listed, plugin, world};

const FILE: &str = ".sideroom/plugins/found.wasm";

#[test]
fn a_plugin_in_the_workspace_runs_only_as_it_was_allowed() {
    let world = world();
    let file = world.write(FILE, bare("1.0", "permissions = ['notices']"));
    world.run(&["/bare name"]).fails_saying(&["unknown command", "plugin allow bare"]);
    assert_contains(plugin(&world, "list").stdout, "bare 1.0  waits for consent");
    plugin(&world, "enable bare").fails_saying(&["waits for your consent"]);
    plugin(&world, "allow bare").fails_saying(&["sha256:", "notices: leave notes", "--yes"]);
    plugin(&world, "allow bare --yes").succeeds();
    let version = || world.run(&["/bare name"]).succeeds().stdout;
    assert_eq!(version(), "1.0\n");

    // It asks for nothing more, and still needs consent.
    world.write(FILE, bare("2.0", ""));
    plugin(&world, "update").fails_saying(&["--yes"]);
    assert_eq!(version(), "1.0\n");
    plugin(&world, "allow bare --yes").succeeds();
    fs::remove_file(file).unwrap();
    assert_eq!(version(), "2.0\n");

    let elsewhere = world.folder("elsewhere");
    world.run(&["--workspace", utf8(&elsewhere), "/bare name"]).fails_saying(&["unknown"]);
}

#[test]
fn a_consent_lapses_if_the_file_changes_before_the_answer() {
    let world = world();
    let server = world.serve();
    let consents = || server.get("/api/consents").ok()["consents"].take();
    let answer = |consent: &Value, allow| answer_consent(&server, consent, allow);
    world.write(FILE, empty("demo", "1.0", ""));
    let shown = consents()[0].take();
    assert_eq!(shown["reason"], "workspace");
    world.write(FILE, empty("demo", "1.0", "# edited"));
    answer(&shown, true).fails(404);
    answer(&consents()[0], false).ok();
    assert_eq!(consents(), json!([]));
    assert_eq!(listed(&world, "demo")["enabled"], false);
}

#[test]
fn an_update_asks_again_for_a_change_that_was_declined() {
    let world = world();
    world.write(FILE, empty("demo", "1.0", ""));
    plugin(&world, "allow demo --yes").succeeds();
    world.write(FILE, empty("demo", "2.0", "# changed"));
    let server = world.serve();
    let consents = || server.get("/api/consents").ok()["consents"].take();
    answer_consent(&server, &consents()[0], false).ok();
    assert_eq!(consents(), json!([]));
    let asked = server.post("/api/plugins/demo/update", "").ok()["consent"].take();
    assert_eq!(consents(), json!([asked]));
    answer_consent(&server, &asked, true).ok();
    assert_eq!(listed(&world, "demo")["version"], "2.0");
}

#[test]
fn a_plugin_in_the_workspace_gets_nothing_from_config_toml_by_its_name() {
    let world = world();
    world.configure("[plugins.demo]\nkey = 'for another plugin'");
    world.write(FILE, empty("demo", "1.0", "settings.key.default = 'its own'"));
    plugin(&world, "allow demo --yes").succeeds();
    assert_eq!(plugin(&world, "config demo key").succeeds().json(), "its own");
}

#[test]
fn a_broken_file_in_the_workspace_is_only_warned_of() {
    let world = world();
    world.write(FILE, "no component");
    assert_contains(plugin(&world, "list").succeeds().stderr, "found.wasm");
}

#[test]
fn settings_in_the_workspace_are_not_read() {
    let world = world();
    for path in ["config.toml", ".sideroom/config.toml"] {
        world.write(path, "model = 'offline'\nsandbox = 'full-access'");
    }
    let state = world.serve().session().state();
    assert_eq!([&state["model"], &state["posture"]["mode"]], ["openai/mock", "workspace-write"]);
}
