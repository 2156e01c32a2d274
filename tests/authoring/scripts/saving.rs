//! A save goes live.

use std::fs;

use sideroom_test_support::{Server, assert_contains, json, text};

use super::{saying, world};
use crate::support::{next_build, serve_folder};

fn said(server: &Server) -> String {
    text(&server.remote("demo/say", json!({})).ok())
}

#[test]
fn each_way_of_saving_goes_live_and_a_broken_save_leaves_the_old_version() {
    let world = world();
    let (file, part) = (world.write("demo.ts", saying("0")), world.workspace.join("lib/part.ts"));
    let server = serve_folder(&world, &file);
    let mut events = server.events();
    let mut check_live = |expected: &str| {
        assert_eq!(next_build(&mut events), "Built demo.");
        assert_eq!(said(&server), expected);
    };
    fs::write(&file, saying("1")).unwrap();
    check_live("1");
    fs::rename(world.write(".demo.ts.tmp", saying("2")), &file).unwrap();
    check_live("2");
    world.write(&part, "export default 3;");
    fs::write(&file, format!("import part from './lib/part';\n{}", saying("part"))).unwrap();
    check_live("3");
    world.write(&part, "export default 4;");
    check_live("4");

    for (broken, cause) in [("export default = 5;", "lib/part.ts:1"), ("", "default")] {
        world.write(&part, broken);
        assert_contains(next_build(&mut events), cause);
        assert_eq!(said(&server), "4");
    }
    fs::remove_file(&file).unwrap();
    assert_contains(next_build(&mut events), "did not build");
    fs::write(&file, saying("6")).unwrap();
    assert_eq!((&*next_build(&mut events), &*said(&server)), ("Built demo.", "6"));
}

#[test]
fn a_saved_version_has_the_plugins_grants_storage_and_log() {
    let world = world();
    world.write("a.txt", "private");
    let source = |word: &str| {
        let grant = "import { files, manifest, Scope, Stored } from 'sideroom'; manifest({ files: { read: ['a.txt'] } });";
        let count = "new Stored(Scope.everywhere(), 'count', 0).update((it) => it + 1)";
        let said = format!("console.log('{word}') ?? files.readText('a.txt') + {count}");
        format!("{grant} console.log('starting');\n{}", saying(&said))
    };
    let file = world.write("demo.ts", source("old"));
    let server = serve_folder(&world, &file);
    let (mut events, session) = (server.events(), server.session());
    assert_eq!(session.command("/say"), "private1");
    fs::write(&file, source("new")).unwrap();
    next_build(&mut events);
    assert_eq!(session.command("/say"), "private2");
    assert_contains(server.get("/api/plugins/demo/log").ok().to_string(), "new");
}

#[test]
fn one_file_of_an_import_cycle_can_be_saved() {
    let world = world();
    // It is long enough for its bytecode to be kept.
    let padding = "export const a = 1;\n".to_owned() + &"globalThis.n = 0;\n".repeat(500);
    world.write("demo/a.js", format!("import './b.js'; import './c.js';\n{padding}"));
    world.write("demo/c.js", "");
    let cyclic = |number: u8| format!("import './a.js'; export const b = {number};");
    world.write("demo/b.js", cyclic(1));
    world.write(
        "demo/plugin.js",
        format!("import './a.js'; import {{ b }} from './b.js';\n{}", saying("b")),
    );
    let server = serve_folder(&world, &world.workspace.join("demo"));
    let mut events = server.events();
    world.write("demo/b.js", cyclic(2));
    assert_eq!((&*next_build(&mut events), &*said(&server)), ("Built demo.", "2"));
}

#[test]
fn a_save_that_asks_for_more_waits_for_consent() {
    let world = world();
    let file = world.write("demo.ts", saying("'old'"));
    let server = serve_folder(&world, &file);
    let mut events = server.events();
    let grant = "import { manifest } from 'sideroom'; manifest({ exec: { programs: ['git'] } });";
    fs::write(&file, saying("'new'") + grant).unwrap();
    next_build(&mut events);
    assert_eq!(said(&server), "old");
    let consent = text(&server.get("/api/consents").ok()["consents"][0]["id"]);
    server.post(&format!("/api/consents/{consent}"), json!({ "allow": true })).ok();
    assert_eq!(said(&server), "new");
}

#[test]
#[cfg(target_os = "linux")]
fn a_thousand_saves_leave_memory_flat() {
    let world = world();
    let file = world.write("demo.ts", saying("0"));
    super::check_flat(&serve_folder(&world, &file), 1000, |number| {
        fs::write(&file, saying(&number.to_string())).unwrap()
    });
}
