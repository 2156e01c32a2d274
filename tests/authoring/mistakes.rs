//! Each error gives the file, the cause and the fix.

use std::fs;

use sideroom_test_support::steps::utf8;
use sideroom_test_support::{Output, World, assert_contains, assert_lacks, fixture};

use crate::support::{edit, frozen, frozen_with, with_frozen_folder, world};

#[test]
fn new_takes_neither_a_bad_name_nor_a_folder_that_exists() {
    let world = world();
    for name in ["../up", "Hello", "two words", &"x".repeat(59)] {
        world.sideroom(&["plugin", "new", name]).fails_saying(&["small letters"]);
    }
    world.write("taken/plugin.toml", "mine");
    world.sideroom(&["plugin", "new", "taken"]).fails_saying(&["taken exists already"]);
    assert_eq!(world.read("taken/plugin.toml").unwrap(), "mine");
    assert_eq!(world.workspace.read_dir().unwrap().count(), 1);
}

#[test]
fn outside_a_plugins_folder_the_way_to_one_is_named() {
    world().sideroom(&["plugin", "build"]).fails_saying(&["no plugin.toml", "sideroom plugin new"]);
}

#[test]
fn a_missing_toolchain_is_named_with_how_to_get_it() {
    let world = world();
    for (language, parts) in [
        ("rust", ["cargo was not found", "rustup target add wasm32-wasip2"]),
        ("python", ["python3 was not found", "install Python"]),
        ("js", ["npm was not found", "install Node.js"]),
    ] {
        world.sideroom(&["plugin", "new", language, "--lang", language]).succeeds();
        world.write(format!("{language}/package.json"), r#"{ "dependencies": { "zod": "4" } }"#);
        let mut build = world.command(&["plugin", "build"]);
        build.env("PATH", world.folder("empty")).current_dir(world.workspace.join(language));
        Output::of(&mut build).fails_saying(&parts);
    }
}

#[test]
fn a_build_that_nobody_asked_for_fetches_nothing() {
    let world = world().with_engine();
    world.write("needy/package.json", r#"{ "dependencies": { "zod": "4" } }"#);
    world.write("needy/plugin.js", "import 'zod';");
    world.run(&["--plugin", "needy", "/needy"]).fails_saying(&[
        "plugin.js",
        "\"zod\"",
        "npm install",
    ]);
    assert!(!world.workspace.join("needy/node_modules").exists());
}

#[test]
fn a_build_writes_nothing_through_a_link_out_of_the_folder() {
    let world = world();
    world.sideroom(&["plugin", "new", "linked", "--lang", "js"]).succeeds();
    let (supplies, outside) = (world.workspace.join("linked/.build"), world.folder("outside"));
    fs::remove_dir_all(&supplies).unwrap();
    std::os::unix::fs::symlink(&outside, supplies).unwrap();
    let mut build = world.command(&["plugin", "build"]);
    Output::of(build.current_dir(world.workspace.join("linked")))
        .fails_saying(&["delete", "linked/.build"]);
    assert_eq!(outside.read_dir().unwrap().count(), 0);
}

#[test]
fn a_broken_manifest_leaves_the_last_build() {
    for (old, new, parts) in [
        ("tools = [", "tols = [", ["plugin.toml has a mistake", "line 5", "unknown field `tols`"]),
        ("views = [\"session\"]", "", ["plugin.toml", "exports `views`", "add `views`"]),
    ] {
        let world = with_frozen_folder(world());
        edit(&world.workspace.join("plugin.toml"), old, new);
        world.sideroom(&["plugin", "build"]).fails_saying(&parts);
        assert!(fs::read(world.workspace.join("plugin.wasm")).unwrap() == frozen());
    }
}

#[test]
fn a_broken_component_is_named() {
    let world = with_frozen_folder(world());
    for (bytes, cause) in [
        (&b"text"[..], "not a WebAssembly component"),
        (b"\0asm\x01\0\0\0", "build it for wasm32-wasip2"),
        (&frozen()[..5000], "damaged"),
    ] {
        world.write("plugin.wasm", bytes);
        for command in ["build", "check"] {
            world.sideroom(&["plugin", command]).fails_saying(&["plugin.wasm", cause]);
        }
    }
}

#[test]
fn a_component_from_another_toolchain_gets_the_newest_manifest() {
    let world = with_frozen_folder(world());
    edit(&world.workspace.join("plugin.toml"), "0.1.0", "0.2.0-beta");
    world.sideroom(&["plugin", "build"]).succeeds();
    assert_contains(
        world.sideroom(&["plugin", "check"]).succeeds().stdout,
        "frozen 0.2.0-beta is sound",
    );
}

#[test]
fn check_weighs_permissions_against_imports() {
    let world = with_frozen_folder(world());
    let manifest = world.workspace.join("plugin.toml");
    edit(&manifest, "\"prompt\"", "\"prompt\", \"timers\"");
    world.sideroom(&["plugin", "build"]).succeeds();
    assert_contains(
        world.sideroom(&["plugin", "check"]).succeeds().stderr,
        "`timers`, which the code never uses",
    );

    edit(&manifest, ", \"notices\"", "");
    world.sideroom(&["plugin", "build"]).succeeds();
    world
        .sideroom(&["plugin", "check"])
        .fails_saying(&["imports `notices.tell-user`", "add the permission `notices`"]);
}

/// The folder of the frozen plugin, built with these names under `before-tool`.
fn hooking(names: &str) -> World {
    let world = with_frozen_folder(world());
    let claim = format!("before-tool = [{names}]");
    edit(&world.workspace.join("plugin.toml"), "before-tool = [\"bash\"]", &claim);
    world.sideroom(&["plugin", "build"]).succeeds();
    world
}

#[test]
fn a_hook_on_a_misspelled_tool_fails_the_check_and_loads_with_a_warning() {
    for (name, meant) in [("Bash", "bash"), ("mcp__db__query", "db__query")] {
        let world = hooking(&format!("'{name}'"));
        let mistake =
            format!("names `{name}`, but no tool has that name; the nearest is `{meant}`");
        world.sideroom(&["plugin", "check"]).fails_saying(&[&mistake]);
        assert_contains(
            world.sideroom(&["plugin", "install", ".", "-y"]).succeeds().stderr,
            &mistake,
        );
        assert_contains(world.run(&["/frozen"]).succeeds().stderr, &mistake);
    }
}

#[test]
fn a_hook_may_name_the_tool_of_another_plugin_or_of_an_mcp_server() {
    let world = hooking("'bash', 'fetch', 'db__query', 'probe'");
    world.sideroom(&["plugin", "check"]).fails_saying(&["names `probe`", "`--plugin`"]);
    let checked = world.sideroom(&["plugin", "check", "--plugin", utf8(&fixture("probe"))]);
    assert_contains(checked.succeeds().stderr, "taken for an MCP server's");
    assert_lacks(world.run(&["--plugin", ".", "/frozen"]).succeeds().stderr, "no tool has");
}

#[test]
fn a_guest_that_lacks_a_case_or_a_field_is_told_which() {
    let world = world();
    for (old, new, difference) in [
        (
            "\x08conflict",
            "\x08clashing",
            "interface `types`: variant `error` lacks the case `conflict`",
        ),
        (
            "\x05order",
            "\x05place",
            "interface `prompt-sections`: record `section` lacks the field `order`",
        ),
    ] {
        world.write("old.wasm", frozen_with(old, new));
        world
            .sideroom(&["plugin", "check", "--component", "old.wasm"])
            .fails_saying(&["old.wasm", difference]);
        world.run(&["--plugin", "old.wasm", "/frozen"]).fails_saying(&["old.wasm", difference]);
    }
}
