use std::fs;

use sideroom_test_support::component::{bare, empty};
use sideroom_test_support::*;

use crate::{listed, plugin, world};

#[test]
fn a_running_server_follows_an_install_an_update_a_rollback_and_a_removal() {
    let world = world();
    let server = world.serve();
    let (session, mut events) = (server.session(), server.events());
    let file = world.write("bare.wasm", bare("1.0", ""));
    assert_eq!(plugin(&world, "install bare.wasm").succeeds().stdout, "Installed bare 1.0.\n");
    assert_eq!(session.command("/bare name"), "1.0");
    events.wait_for("host.plugins");
    session.command("/bare set everywhere note kept");

    fs::write(&file, bare("2.0", "")).unwrap();
    assert_eq!(session.command("/bare name"), "1.0", "what was installed is a copy");
    plugin(&world, "update bare").succeeds();
    assert_eq!(session.command("/bare name"), "2.0");
    assert_eq!(plugin(&world, "update").succeeds().stdout, "bare 2.0 is up to date.\n");

    fs::remove_file(&file).unwrap();
    plugin(&world, "rollback bare").succeeds();
    assert_eq!(session.command("/bare name"), "1.0");
    assert_eq!(session.command("/bare get everywhere note"), "kept");

    plugin(&world, "remove bare").succeeds();
    assert_eq!(session.send("/bare name").code(), "unknown-command");
    assert_eq!(world.home.join("plugins/components").read_dir().unwrap().count(), 0);
}

#[test]
fn removing_erases_what_a_plugin_has_stored_unless_that_is_kept() {
    let world = world();
    world.write("bare.wasm", bare("1.0", ""));
    plugin(&world, "install bare.wasm").succeeds();
    plugin(&world, "config bare name chosen").succeeds();
    world.run(&["/bare set everywhere note kept"]).succeeds();
    for (removal, expected) in [("remove bare --keep-data", "chosen kept"), ("remove bare", "1.0")]
    {
        plugin(&world, removal).succeeds();
        plugin(&world, "install bare.wasm").succeeds();
        let shown = world.run(&["/bare name", "/bare get everywhere note"]).succeeds().stdout;
        assert_eq!(shown.split_whitespace().collect::<Vec<_>>().join(" "), expected);
    }
}

#[test]
fn a_folder_gives_its_built_component() {
    let world = world();
    world.write("demo/plugin.toml", "");
    plugin(&world, "install demo").fails_saying(&["holds no plugin.wasm", "sideroom plugin build"]);
    world.write("demo/plugin.wasm", empty("demo", "1.0", ""));
    plugin(&world, "install demo").succeeds();
    assert_eq!(listed(&world, "demo")["origin"], json!(world.workspace.join("demo")));
}

#[test]
fn a_failed_update_changes_nothing() {
    let world = world();
    world.configure("[limits]\ncomponent_bytes = 2000\n[plugins.demo]\nsize = 1");
    let good = "settings.size.default = 0";
    world.write("demo.wasm", empty("demo", "1.0", good));
    plugin(&world, "install demo.wasm").succeeds();
    let before = listed(&world, "demo");
    // It reads as a component, and only compiling finds that it exports a function that it lacks.
    let invalid =
        [empty("demo", "2.0", good), b"\x0b\x07\x01\x00\x01f\x01\x00\x00".to_vec()].concat();
    for (content, expected) in [
        (b"<html>".to_vec(), "not a WebAssembly component"),
        (empty("demo", "2.0", good)[..30].to_vec(), "damaged"),
        (empty("demo", "2.0", "tools = ['x']"), "does not export `tool-provider`"),
        (empty("demo", "2.0", &"#".repeat(2000)), "component_bytes"),
        (empty("demo", "2.0", ""), "[plugins.demo] in config.toml"),
        (empty("other", "2.0", good), "another plugin"),
        (invalid, "cannot load the plugin"),
    ] {
        world.write("demo.wasm", content);
        plugin(&world, "update demo --yes").fails_saying(&[expected]);
        assert_eq!(listed(&world, "demo"), before);
    }
}

#[test]
fn installs_at_the_same_time_all_last() {
    let world = world();
    let names: Vec<_> = (0..8).map(|number| format!("demo-{number}")).collect();
    let start = |name: &String| {
        let file = world.write(format!("{name}.wasm"), empty(name, "1.0", ""));
        world.spawn(&["plugin", "install", file.to_str().unwrap()])
    };
    for install in names.iter().map(start).collect::<Vec<_>>() {
        install.wait().succeeds();
    }
    let all = plugin(&world, "list --json").json();
    assert!(names.iter().all(|name| named(&all, name)["enabled"] == true), "{all}");
    assert_eq!(world.home.join("plugins/components").read_dir().unwrap().count(), 8);
}

#[test]
fn a_namesake_from_elsewhere_is_no_update() {
    let world = world();
    world.write("one.wasm", empty("demo", "1.0", "permissions = ['notices']"));
    world.write("two.wasm", empty("demo", "2.0", "permissions = ['notices']"));
    plugin(&world, "install one.wasm --yes").succeeds();
    plugin(&world, "install two.wasm --yes").fails_saying(&["one.wasm", "plugin remove demo"]);
    plugin(&world, "remove demo").succeeds();
    plugin(&world, "install two.wasm").fails_saying(&["notices", "--yes"]);
}

#[test]
fn a_bundled_plugin_is_replaced_only_once_it_is_disabled() {
    let world = world();
    world.write("mine.wasm", empty("aside", "9.0", ""));
    plugin(&world, "remove aside").fails_saying(&["plugin disable aside"]);
    plugin(&world, "install mine.wasm").fails_saying(&["bundled", "plugin disable aside"]);
    plugin(&world, "disable aside").succeeds();
    plugin(&world, "install mine.wasm").succeeds();
    assert_contains(plugin(&world, "list").stdout, "aside 9.0  enabled");
}

#[test]
fn the_api_installs_updates_rolls_back_and_removes() {
    let world = world();
    let server = world.serve();
    let version = || named(&server.get("/api/plugins").ok()["plugins"], "demo")["version"].clone();
    let file = world.write("demo.wasm", empty("demo", "1.0", ""));
    assert_eq!(server.post("/api/plugins", json!({ "source": file })).ok()["status"], "installed");
    assert_contains(server.post("/api/plugins/demo/rollback", "").fails(409), "no other version");
    assert_eq!(server.post("/api/plugins/demo/update", "").ok()["status"], "unchanged");
    world.write("demo.wasm", empty("demo", "2.0", ""));
    server.post("/api/plugins/demo/update", "").ok();
    assert_eq!(version(), "2.0");
    server.post("/api/plugins/demo/rollback", "").ok();
    assert_eq!(version(), "1.0");
    server.post("/api/plugins/demo/remove", "").ok();
    assert_eq!(version(), Value::Null);
    server.post("/api/plugins/demo/update", "").fails(404);
    server.post("/api/plugins", json!({ "source": "missing.wasm" })).fails(400);
}

#[test]
fn the_bundled_guests_work_just_as_well_when_installed_like_a_strangers() {
    let world = world().echoing();
    for name in ["aside", "side-chat", "multi-folder"] {
        plugin(&world, &format!("disable {name}")).succeeds();
        let component = in_checkout(&format!("bundle/guests/{name}.wasm"));
        Output::of(world.command(&["plugin", "install", "--yes"]).arg(component)).succeeds();
    }
    let add = format!("/multi-folder add {}", world.folder("second").display());
    let stdout = world.run(&["Hi", "/side Why?", "/aside \"Hi\" How?", &add]).succeeds().stdout;
    for answer in ["re: Why?", "re: How?", "Secondary folders"] {
        assert_contains(&stdout, answer);
    }
}
