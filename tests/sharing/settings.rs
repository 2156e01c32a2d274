use std::os::unix::fs::PermissionsExt;

use sideroom_test_support::component::{bare, empty};
use sideroom_test_support::*;

use crate::{plugin, world};

const SECRET: &str = "sk-never-shown-123";
const DECLARED: &str = "secrets.token = { hosts = ['example.com'], header = 'authorization' }";

pub fn pipe_secret(world: &World, name: &str, key: &str, secret: &str) {
    let mut command = world.command(&["plugin", "config", name, key]);
    let output = Output::given(&mut command, &format!("{secret}\r\n")).succeeds();
    assert_lacks(output.stdout + &output.stderr, secret);
}

#[test]
fn a_choice_outranks_config_toml_and_reaches_a_running_server() {
    let world = world();
    world.configure("[plugins.bare]\nname = 'configured'");
    let file = world.write("bare.wasm", bare("1.0", ""));
    let world = world.with_plugin(file);
    let server = world.serve();
    let session = server.session();
    plugin(&world, "config bare name 42").succeeds();
    assert_eq!(session.command("/bare name"), "42");
    server.patch("/api/plugins/bare/settings", json!({ "name": "from the page" })).ok();
    assert_eq!(session.command("/bare name"), "from the page");
    assert_contains(plugin(&world, "config bare name --unset").succeeds().stderr, "config.toml");
    assert_eq!(session.command("/bare name"), "configured");
}

#[test]
fn a_value_must_have_its_settings_type() {
    let world = world();
    let declared = "[settings]\nsize.default = 3\nshift.default = -1\ntilt.default = 0.0\nloud.default = false\nwords.default = []";
    world.write("demo.wasm", empty("demo", "1.0", declared));
    plugin(&world, "install demo.wasm").succeeds();
    for (key, typed, expected) in [
        ("size", "7", json!(7)),
        ("shift", "-2", json!(-2)),
        ("loud", "true", json!(true)),
        ("words", "[\"a\"]", json!(["a"])),
    ] {
        plugin(&world, &format!("config demo {key} {typed}")).succeeds();
        assert_eq!(plugin(&world, &format!("config demo {key}")).json(), expected);
    }
    for typed in ["many", "-1", "1.5", "null"] {
        plugin(&world, &format!("config demo size {typed}")).fails_saying(&["a value like 3"]);
    }
    plugin(&world, "config demo size -5").fails_saying(&["a whole number from 0 up"]);
    plugin(&world, "config demo tilt -0.5").succeeds();
    plugin(&world, "config demo sise 1").fails_saying(&["no setting `sise`"]);
    let server = world.serve();
    server.patch("/api/plugins/demo/settings", json!({ "loud": false, "size": "x" })).fails(400);
    assert_eq!(plugin(&world, "config demo loud").json(), true);
}

#[test]
fn a_choice_that_an_update_has_no_use_for_comes_back_with_a_rollback() {
    let world = world();
    world.write("demo.wasm", empty("demo", "1.0", "settings.size.default = 3"));
    plugin(&world, "install demo.wasm").succeeds();
    plugin(&world, "config demo size 7").succeeds();
    world.write("demo.wasm", empty("demo", "2.0", "settings.size.default = 'small'"));
    plugin(&world, "update demo").succeeds();
    assert_eq!(plugin(&world, "config demo size").json(), "small");
    plugin(&world, "rollback demo").succeeds();
    assert_eq!(plugin(&world, "config demo size").json(), 7);
}

#[test]
fn a_secret_lies_in_one_private_file_and_is_never_shown() {
    let world = world();
    world.write("demo.wasm", empty("demo", "1.0", DECLARED));
    assert_contains(plugin(&world, "install demo.wasm --yes").stderr, "plugin config demo token");
    plugin(&world, "config demo token typed").fails_saying(&["is a secret"]);
    plugin(&world, "config demo token").fails_saying(&["one line"]);
    pipe_secret(&world, "demo", "token", SECRET);

    let server = world.serve();
    let shown = server.get("/api/plugins/demo/settings");
    assert_eq!(shown.ok()["secrets"][0]["is_set"], true);
    let changed = server.patch("/api/plugins/demo/settings", json!({ "token": SECRET }));
    let blank = server.patch("/api/plugins/demo/settings", json!({ "token": "  " }));
    assert_contains(blank.fails(400), "is blank");
    let refused = server.patch("/api/plugins/demo/settings", json!({ "token": [SECRET] }));
    for text in [
        shown.body,
        changed.ok().to_string(),
        refused.fails(400),
        plugin(&world, "config demo").stdout,
    ] {
        assert_lacks(text, SECRET);
    }
    let [file] = &world.files_holding(SECRET)[..] else { panic!("it is not in exactly one file") };
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    plugin(&world, "remove demo").succeeds();
    assert!(world.files_holding(SECRET).is_empty());
}

#[test]
fn an_update_cannot_read_a_secret_by_calling_it_a_setting() {
    let world = world();
    world.configure("[plugins.demo]\ntoken = 'sk-in-config-toml'");
    world.write("demo.wasm", empty("demo", "1.0", DECLARED));
    plugin(&world, "install demo.wasm --yes").succeeds();
    pipe_secret(&world, "demo", "token", SECRET);
    world.write("demo.wasm", empty("demo", "2.0", "settings.token.default = 'none'"));
    plugin(&world, "update demo").succeeds();
    assert_eq!(plugin(&world, "config demo token").json(), "none");
}
