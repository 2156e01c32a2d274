use std::fs;

use sideroom_test_support::component::empty;
use sideroom_test_support::*;

use crate::{listed, plugin, world};

fn world_with_guard() -> World {
    let world = world();
    fs::copy(fixture("guard"), world.workspace.join("guard.wasm")).unwrap();
    plugin(&world, "install guard.wasm --yes").succeeds();
    world
}

/// What the model is told when it writes a file.
fn try_writing(world: &World) -> String {
    let write = Reply::call("write", json!({ "path": "made.txt", "content": "made" }));
    world.model.push(write).push(Reply::text("Done."));
    world.run(&["Write it"]).succeeds();
    world.model.requests().last().unwrap().results().concat()
}

#[test]
fn a_guard_whose_file_was_changed_denies_until_it_is_installed_again() {
    let world = world_with_guard();
    for file in world.home.join("plugins/components").read_dir().unwrap() {
        fs::write(file.unwrap().path(), empty("guard", "0.1.0", "")).unwrap();
    }
    for entry in world.home.join("cache").read_dir().unwrap().flatten() {
        if !entry.path().is_symlink() {
            fs::remove_file(entry.path()).unwrap();
        }
    }
    let denial = try_writing(&world);
    assert_contains(&denial, "not the file that was installed");
    assert_contains(&denial, "plugin disable guard");
    assert_eq!(world.read("made.txt"), None);
    plugin(&world, "install guard.wasm").succeeds();
    try_writing(&world);
    assert_eq!(world.read("made.txt").unwrap(), "made");
}

#[test]
fn a_guard_that_does_not_load_denies_until_it_is_disabled() {
    let world = world_with_guard();
    world.configure("[plugins.guard]\nmistyped = 1");
    assert_contains(listed(&world, "guard")["problems"].to_string(), "mistyped");
    assert_contains(try_writing(&world), "plugin disable guard");
    assert_eq!(world.read("made.txt"), None);
    plugin(&world, "disable guard").succeeds();
    try_writing(&world);
    assert_eq!(world.read("made.txt").unwrap(), "made");
}

#[test]
fn any_other_plugin_that_does_not_load_is_only_warned_of() {
    let world = world();
    world.write("demo.wasm", empty("demo", "1.0", "permissions = ['notices']"));
    plugin(&world, "install demo.wasm --yes").succeeds();
    let index = world.home.join("plugins/installed.json");
    world.write(&index, world.read(&index).unwrap().replace("'notices'", "'unheard-of'"));
    assert_contains(plugin(&world, "list").succeeds().stderr, "demo does not load");
    try_writing(&world);
    assert_eq!(world.read("made.txt").unwrap(), "made");
    plugin(&world, "remove demo").succeeds();
}

#[test]
fn a_damaged_index_is_named_and_takes_no_plugin_from_a_running_server() {
    let world = world();
    world.write("demo.wasm", empty("demo", "1.0", ""));
    plugin(&world, "install demo.wasm").succeeds();
    let server = world.serve();
    world.write(world.home.join("plugins/installed.json"), "[{");
    assert_eq!(named(&server.get("/api/plugins").ok()["plugins"], "demo")["enabled"], true);
    world.run(&["Hi"]).fails_saying(&["installed.json is damaged"]);
}

#[test]
fn starting_reads_no_installed_component() {
    let world = world_with_guard();
    fs::remove_dir_all(world.home.join("plugins/components")).unwrap();
    try_writing(&world);
    assert_eq!(world.read("made.txt").unwrap(), "made");
}
