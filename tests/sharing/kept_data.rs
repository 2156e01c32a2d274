//! What a removed plugin leaves, if the user keeps it.

use sideroom_test_support::component::bare;
use sideroom_test_support::*;

use crate::settings::pipe_secret;
use crate::{plugin, world};

const DECLARED: &str = "permissions = ['sessions']
secrets.token = { hosts = ['example.com'], header = 'authorization' }";

/// A world with the kept data of `bare.wasm`, and the same plugin under another file name.
fn after_removal() -> World {
    let world = world();
    for file in ["bare.wasm", "bare(1).wasm"] {
        world.write(file, bare("1.0", DECLARED));
    }
    plugin(&world, "install bare.wasm --yes").succeeds();
    plugin(&world, "config bare name chosen").succeeds();
    pipe_secret(&world, "bare", "token", "sk-kept");
    world.run(&["/bare set everywhere note old-note", "/bare print old-line"]).succeeds();
    assert_eq!(kept(&world), json!([]));
    plugin(&world, "remove bare --keep-data").succeeds();
    world
}

fn kept(world: &World) -> Value {
    plugin(world, "data --json").succeeds().json()
}

fn name_and_note(world: &World) -> Vec<String> {
    let shown = world.run(&["/bare name", "/bare get everywhere note"]).succeeds().stdout;
    shown.split_whitespace().map(String::from).collect()
}

#[test]
fn kept_data_is_listed_until_it_is_erased() {
    let world = after_removal();
    let listed = plugin(&world, "list").succeeds().stdout;
    for part in ["Data is kept for bare@", "bytes of storage; settings: name; secrets: token"] {
        assert_contains(&listed, part);
    }
    assert_eq!(kept(&world)[0]["origin"], json!(world.workspace.join("bare.wasm")));
    plugin(&world, "data restore bare").fails_saying(&["install one first"]);
    plugin(&world, "data erase bare").succeeds();
    for text in ["old-note", "old-line", "sk-kept"] {
        assert!(world.files_holding(text).is_empty(), "{text}");
    }
    plugin(&world, "data erase bare").fails_saying(&["no data is kept"]);
}

#[test]
fn a_plugin_of_that_name_gets_it_only_when_the_user_says_so() {
    let world = after_removal();
    let installed = plugin(&world, "install bare(1).wasm --yes").succeeds();
    assert_contains(installed.stderr, "sideroom plugin data restore bare");
    assert_eq!(name_and_note(&world), ["1.0"]);

    world.run(&["/bare set everywhere note new-note"]).succeeds();
    plugin(&world, "data restore bare").fails_saying(&["of its own", "--replace"]);
    assert_eq!(name_and_note(&world), ["1.0", "new-note"]);
    plugin(&world, "data restore bare --replace").succeeds();
    assert_eq!(name_and_note(&world), ["chosen", "old-note"]);
    assert_eq!(plugin(&world, "config bare --json").json()["secrets"][0]["is_set"], true);
    assert_eq!(kept(&world), json!([]));

    plugin(&world, "remove bare").succeeds();
    assert_eq!(kept(&world), json!([]));
    assert!(world.files_holding("old-note").is_empty());
}

#[test]
fn at_a_terminal_an_install_offers_it() {
    let world = after_removal();
    let mut install = Terminal::start(world.command(&["plugin", "install", "bare(1).wasm"]));
    install.sees("Allow it?").send("y").sees("Give it to this plugin").send("y");
    assert!(install.ends().success());
    assert_eq!(name_and_note(&world), ["chosen", "old-note"]);
}

#[test]
fn a_plugin_that_takes_over_gets_the_forks_too() {
    let world = after_removal();
    let server = world.serve();
    let session = server.session();
    plugin(&world, "install bare.wasm --yes").succeeds();
    let read_fork = format!("/bare title {}", session.command("/bare fork"));
    plugin(&world, "remove bare --keep-data").succeeds();
    plugin(&world, "install bare(1).wasm --yes").succeeds();
    session.send(&read_fork).fails(403);
    assert_eq!(column(&server.get("/api/kept-data").ok()["kept"], "name"), ["bare"]);
    server.post("/api/kept-data/bare/restore", "").ok();
    session.send(&read_fork).ok();
    assert_eq!(session.command("/bare name"), "chosen");
}

#[test]
fn data_from_two_origins_is_told_apart_and_the_hosts_own_is_not_listed() {
    let world = after_removal();
    world.run(&["--plugin", "bare(1).wasm", "/bare set everywhere note tried"]).succeeds();
    let server = world.serve();
    server.session().command("/permissions allow host example.com");
    let origins = ["bare(1).wasm", "bare.wasm"].map(|it| world.workspace.join(it));
    assert_eq!(json!(column(&kept(&world), "origin")), json!(origins));
    assert_contains(server.delete("/api/kept-data/bare").fails(409), "say which");
    plugin(&world, &format!("data erase bare@{}", origins[0].display())).succeeds();
    assert_eq!(json!(column(&kept(&world), "origin")), json!([origins[1]]));
}
