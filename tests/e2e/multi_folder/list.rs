//! Keeping a workspace's list.

use std::fs;
use std::os::unix::fs::symlink;

use sideroom_test_support::*;

use super::*;
use crate::world;

#[test]
fn each_remote_gives_the_list_and_whether_it_changed() {
    let world = world();
    let (server, [a, b]) = (world.serve(), ["a", "b"].map(|name| world.folder(name)));
    for (method, body, dirs, read_only, changed) in [
        ("list", json!({}), json!([]), json!([]), false),
        ("add", json!({ "path": a }), json!([a]), json!([]), true),
        ("add", json!({ "path": b.join("../a/") }), json!([a]), json!([]), false),
        ("add", json!({ "path": world.workspace }), json!([a]), json!([]), false),
        ("add", json!({ "path": b, "readOnly": true }), json!([a, b]), json!([b]), true),
        ("set", json!({ "dirs": [b, a, a, world.workspace] }), json!([a, b]), json!([b]), false),
        ("set", json!({ "dirs": [a, b], "readOnly": [a] }), json!([a, b]), json!([a]), true),
        ("remove", json!({ "path": a }), json!([b]), json!([]), true),
        ("remove", json!({ "path": a }), json!([b]), json!([]), false),
        ("set", json!({ "dirs": [] }), json!([]), json!([]), true),
    ] {
        let expected = json!({
            "workspace": world.workspace, "dirs": dirs, "readOnly": read_only, "changed": changed,
        });
        assert_eq!(remote(&world, &server, method, body.clone()).ok(), expected, "{method} {body}");
    }
}

#[test]
fn the_command_takes_quotes_and_a_tilde_and_shares_the_remotes_list() {
    let world = world();
    let [spaced, notes] = ["with space", "user/notes"].map(|name| world.folder(name));
    let server = world.serve();
    let session = server.session();
    let list = || remote(&world, &server, "list", json!({})).ok();
    assert_contains(session.command("/multi-folder"), "no secondary folders");
    session.command("/multi-folder add ~/notes --read-only");
    assert_eq!(list()["readOnly"], json!([notes]));
    session.command(&format!("/multi-folder set \"{}\" '~/notes'", spaced.display()));
    assert_eq!(list()["dirs"], json!([spaced, notes]));
    assert_contains(session.command("/multi-folder list"), "notes (read-only)");
    assert_eq!(session.command("/multi-folder"), session.command("/multi-folder list"));
    session.command("/multi-folder remove ~/notes");
    assert_eq!(list()["dirs"], json!([spaced]));
    assert_contains(session.send("/multi-folder frobnicate").fails(400), "add PATH");
}

#[test]
fn a_hash_sign_is_part_of_a_path() {
    let world = world();
    let [_, second] = ["draft", "draft #2"].map(|name| world.folder(name));
    let server = world.serve();
    change(&server.session(), "add", &second);
    assert_eq!(remote(&world, &server, "list", json!({})).ok()["dirs"], json!([second]));
}

#[test]
fn a_bad_path_changes_nothing_and_fails_a_whole_set() {
    let world = world();
    let (server, good, kept) = (world.serve(), world.folder("good"), world.folder("kept"));
    remote(&world, &server, "add", json!({ "path": kept })).ok();
    symlink("/", world.root.join("to-root")).unwrap();
    for bad in [
        json!("relative"),
        json!(""),
        json!("/"),
        json!(world.root.join("to-root")),
        json!(world.root.join("missing")),
        json!(world.write("file.txt", "")),
        json!(world.home),
        json!(world.folder("user/.ssh")),
        json!("/nul\0byte"),
        json!(7),
    ] {
        remote(&world, &server, "add", json!({ "path": bad })).fails(400);
        remote(&world, &server, "set", json!({ "dirs": [good, bad] })).fails(400);
    }
    remote(&world, &server, "set", json!({ "dirs": good })).fails(400);
    remote(&world, &server, "set", json!({})).fails(400);
    remote(&world, &server, "list", json!({ "workspace": "relative" })).fails(400);
    server.remote("multiFolder/list", "{}").fails(400);
    assert_eq!(remote(&world, &server, "list", json!({})).ok()["dirs"], json!([kept]));
}

#[test]
fn a_list_belongs_to_the_canonical_workspace_and_to_no_other() {
    let world = world();
    let server = world.serve();
    let mut workspaces = vec![world.folder("a-b"), world.folder("a/b"), world.folder("a-b/sub")];
    // Unless the file system takes it for the first.
    if !world.root.join("A-B").exists() {
        workspaces.push(world.folder("A-B"));
    }
    let own = |index| world.folder(&format!("own-{index}"));
    for (index, workspace) in workspaces.iter().enumerate() {
        remote(&world, &server, "add", json!({ "workspace": workspace, "path": own(index) })).ok();
    }
    for (index, workspace) in workspaces.iter().enumerate() {
        let link = world.root.join(format!("link-{index}"));
        symlink(workspace, &link).unwrap();
        let listing = remote(&world, &server, "list", json!({ "workspace": link.join(".") })).ok();
        assert_eq!(
            (&listing["workspace"], &listing["dirs"]),
            (&json!(workspace), &json!([own(index)]))
        );
        let session = server.session_with(json!({ "workspace": link }));
        assert_contains(session.command("/multi-folder"), utf8(&own(index)));
    }
}

#[test]
fn concurrent_additions_from_two_processes_are_all_kept() {
    let world = world();
    let servers = [world.serve(), world.serve()];
    at_once(8, |index| {
        let path = world.folder(&index.to_string());
        remote(&world, &servers[index % 2], "add", json!({ "path": path })).ok()
    });
    assert_eq!(items(&remote(&world, &servers[0], "list", json!({})).ok()["dirs"]).len(), 8);
}

#[test]
fn a_vanished_folder_gives_a_warning_grants_nothing_and_can_be_removed() {
    let world = echoing();
    let [gone, swapped, target] = ["gone", "swapped", "target"].map(|name| world.folder(name));
    let server = world.serve();
    let (mut events, session) = (server.events(), server.session());
    remote(&world, &server, "set", json!({ "dirs": [gone, swapped] })).ok();
    fs::remove_dir(&gone).and(fs::remove_dir(&swapped)).and(symlink(target, &swapped)).unwrap();

    assert_eq!(session.command("/multi-folder").matches("warning").count(), 2);
    assert_eq!(items(&remote(&world, &server, "list", json!({})).ok()["warnings"]).len(), 2);
    write(&world, &session, "a.txt").ok();
    assert_contains(text(&events.wait_for("host.notice")["text"]), utf8(&gone));
    write(&world, &session, gone.join("a.txt")).error();
    write(&world, &session, swapped.join("a.txt")).error();
    change(&session, "remove", &gone);
    assert_contains(change(&session, "remove", &swapped), "no secondary folders");
}

#[test]
fn only_the_user_can_change_the_list() {
    let world = echoing().with_plugin(fixture("probe"));
    let server = world.serve();
    let session = server.session_with(json!({ "mode": "full-access" }));
    let line = format!("/multi-folder add {}", world.folder("wanted").display());
    world.model.push(Reply::text(&line));
    session.ask("Say it");
    session.command(&format!("/probe submit {} {line}", session.id));
    session.wait_until_idle();
    assert_eq!(last_request(&world).last_user_text(), line);
    write(&world, &session, world.home.join("sideroom.db")).error();
    assert_eq!(remote(&world, &server, "list", json!({})).ok()["dirs"], json!([]));
}
