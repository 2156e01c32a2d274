//! What the watcher makes of saves.

use std::fs;
use std::path::{Path, PathBuf};

use sideroom_test_support::{Server, World, assert_contains, items, json, text};

use crate::support::{
    BINARY, edit, finish, frozen, frozen_with, next_build, serve_folder, with_frozen_folder,
    with_toolchains, world,
};

fn version_of(server: &Server, name: &str) -> String {
    let plugins = server.get("/api/plugins").ok();
    text(&items(&plugins["plugins"]).iter().find(|it| it["name"] == name).unwrap()["version"])
}

fn frozen_version(patch: usize) -> Vec<u8> {
    frozen_with("version = \"0.1.0\"", &format!("version = \"0.2.{patch}\""))
}

/// As a build tool does, so that half a file is never seen.
fn replace(file: &Path, content: &[u8]) {
    let draft = file.with_extension("draft");
    fs::write(&draft, content).unwrap();
    fs::rename(draft, file).unwrap();
}

#[test]
fn a_component_is_followed_even_after_its_folder_was_deleted() {
    let world = world();
    let file = world.write("out/release/frozen.wasm", frozen());
    let server = serve_folder(&world, &file);
    let mut events = server.events();
    server.session_with(json!({ "model": "offline" })).ask("Hi");
    for patch in [1, 2] {
        fs::remove_dir_all(world.workspace.join("out")).unwrap();
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        replace(&file, &frozen_version(patch));
        assert_eq!(next_build(&mut events), "Built frozen.");
        assert_eq!(version_of(&server, "frozen"), format!("0.2.{patch}"));
    }
    assert_eq!(server.remote("frozen/turns", json!({})).ok()["turns"], 1);
}

#[test]
fn a_save_that_asks_for_more_is_held() {
    let world = with_frozen_folder(world());
    let server = serve_folder(&world, &world.workspace);
    let (mut events, manifest) = (server.events(), world.workspace.join("plugin.toml"));
    edit(&manifest, "0.1.0", "0.2.0");
    next_build(&mut events);
    assert_eq!(version_of(&server, "frozen"), "0.2.0");

    let greedy =
        world.read("plugin.toml").unwrap().replace("0.2.0", "0.3.0") + "[exec]\nprograms = ['git']";
    fs::write(manifest, greedy).unwrap();
    events.wait_where("host.notice", |notice| text(&notice["text"]).contains("run git"));
    next_build(&mut events);
    assert_eq!(version_of(&server, "frozen"), "0.2.0");
}

#[test]
#[cfg(target_os = "linux")]
fn many_reloads_good_and_bad_leave_nothing_behind() {
    let world = world();
    let file = world.write("frozen.wasm", frozen());
    let server = serve_folder(&world, &file);
    let mut events = server.events();
    let mut reload = |component: &[u8]| {
        replace(&file, component);
        let report = next_build(&mut events);
        assert_eq!(server.remote("frozen/turns", json!({})).ok()["turns"], 0);
        report
    };
    // Resident KiB, mappings, threads and descriptors.
    let usage = || {
        let process = PathBuf::from(format!("/proc/{}", server.process.id()));
        let read = |name| fs::read_to_string(process.join(name)).unwrap();
        let status = read("status");
        let resident = status.split_whitespace().skip_while(|it| *it != "VmRSS:").nth(1).unwrap();
        let count = |name| process.join(name).read_dir().unwrap().count();
        [resident.parse().unwrap(), read("maps").lines().count(), count("task"), count("fd")]
    };
    let good = [frozen_version(1), frozen_version(2)];
    let bad = [frozen()[..5000].to_vec(), frozen_with("\x05order", "\x05place")];
    let mut settled = [0; 4];
    for round in 0..500 {
        assert_contains(reload(&bad[round % 2]), "its old version still answers");
        good.iter().for_each(|component| assert_eq!(reload(component), "Built frozen."));
        if round == 50 {
            settled = usage();
        }
    }
    // The frames that are kept for clients grow to their limit, and a pool may gain a thread.
    let (slack, at_end) = ([16 << 10, 40, 4, 4], usage());
    assert!(
        (0..4).all(|it| at_end[it] <= settled[it] + slack[it]),
        "{settled:?} became {at_end:?}"
    );
}

/// A plugin with no dependency, whose build script counts its runs in target/runs and then does `more`.
fn scripted_build(world: &World, more: &str) -> PathBuf {
    let script = format!(
        r#"use std::fs::*;
        fn main() {{
            println!("cargo::rerun-if-changed=no-such-file");
            let runs = read_to_string("target/runs").unwrap_or_default() + "x";
            write("target/runs", &runs).unwrap();
            {more}
        }}"#
    );
    world.write("tiny/build.rs", script);
    world.write(
        "tiny/Cargo.toml",
        "[package]\nname = 'tiny'\nedition = '2024'\n[lib]\ncrate-type = ['cdylib']\n[workspace]",
    );
    world.write("tiny/plugin.toml", "name = 'tiny'\nversion = '1'");
    world.write("tiny/src/lib.rs", "");
    world.workspace.join("tiny")
}

#[test]
#[ignore = "needs the wasm32-wasip2 target"]
fn a_build_that_writes_into_its_folder_causes_one_reload() {
    let world = world();
    let folder =
        scripted_build(&world, r#"if runs != "x" { write("src/stamp.rs", &runs).unwrap() }"#);
    let server = serve_folder(&world, &folder);
    let mut events = server.events();
    // It takes three builds to learn who writes the file, and then one for each save.
    for (old, new, runs) in [("1", "2", 4), ("2", "3", 5), ("3", "4", 6)] {
        edit(&folder.join("plugin.toml"), old, new);
        assert_eq!(next_build(&mut events), "Built tiny.");
        assert_eq!(version_of(&server, "tiny"), new);
        assert_eq!(world.read("tiny/target/runs").unwrap().len(), runs);
    }
    let notices = events.seen("host.notice");
    let count = |part| notices.iter().filter(|it| text(&it["text"]).contains(part)).count();
    assert_eq!((count("Building tiny."), count("add it to .gitignore")), (3, 1));
}

#[test]
#[ignore = "needs the wasm32-wasip2 target"]
fn a_rebuild_writes_only_in_its_folder_and_fetches_nothing() {
    let world = world();
    let folder = scripted_build(&world, r#"let _ = write("../outside.txt", "");"#);
    let server = serve_folder(&world, &folder);
    assert_eq!(world.read("tiny/target/runs").unwrap(), "x");
    assert_eq!(world.read("outside.txt"), None);

    let mut events = server.events();
    edit(
        &folder.join("Cargo.toml"),
        "[workspace]",
        "[dependencies]\nserde = '=999.0.0'\n[workspace]",
    );
    assert_contains(next_build(&mut events), "run `sideroom plugin build`");
}

#[test]
#[ignore = "needs the wasm32-wasip2 target"]
fn a_save_during_a_build_is_built_by_the_next_command() {
    let world = world();
    let folder =
        scripted_build(&world, r#"if runs == "x" { write("src/lib.rs", "// Saved").unwrap() }"#);
    for (command, runs) in [("build", "x"), ("check", "xx"), ("check", "xx")] {
        finish(with_toolchains(&world, BINARY, &folder).args(["plugin", command])).succeeds();
        assert_eq!(world.read("tiny/target/runs").unwrap(), runs);
    }
}
