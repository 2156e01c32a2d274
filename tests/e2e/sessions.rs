//! `sideroom session`.

use sideroom_test_support::*;

use crate::common::*;

fn listed(world: &World, options: &[&str]) -> Vec<String> {
    let arguments = [&["session", "list", "--json"], options].concat();
    column(&world.sideroom(&arguments).succeeds().json(), "title")
}

#[test]
fn the_list_is_newest_first_and_can_be_narrowed() {
    let world = echoing();
    assert_contains(world.sideroom(&["session", "list"]).succeeds().stderr, "No sessions");
    let id = world.run(&["first", "100% sure"]).succeeds().session();
    world.run(&["--workspace", utf8(&world.folder("other")), "second"]).succeeds();
    assert_eq!(listed(&world, &[]), ["second", "first"]);
    assert_eq!(listed(&world, &["--workspace", "."]), ["first"]);
    assert_eq!(listed(&world, &["--search", "%"]), ["first"]);
    assert_contains(world.sideroom(&["session", "list"]).succeeds().stdout, id);
}

#[test]
fn show_and_export_give_the_whole_conversation() {
    let world = echoing();
    world.write("a.txt", "file content");
    world.model.push(Reply::call("read", json!({ "path": "a.txt" })));
    let id = world.run(&["Read it"]).succeeds().session();
    let shown = world.sideroom(&["session", "show", &id[..id.len() - 2]]).succeeds().stdout;
    let exported = world.sideroom(&["session", "export", &id]).succeeds().json();
    assert_eq!(exported["session"]["id"], id);
    for part in ["Read it", "a.txt", "file content", "re: Read it"] {
        assert_contains(&shown, part);
        assert_contains(exported["entries"].to_string(), part);
    }
}

#[test]
fn delete_erases_a_session_from_the_disk_and_spares_the_others() {
    let world = echoing();
    let id = world.run(&["a regretted remark"]).succeeds().session();
    world.run(&["a kept remark"]).succeeds();
    assert!(!world.files_holding("a regretted remark").is_empty());
    world.sideroom(&["session", "delete", &id]).succeeds();
    assert!(world.files_holding("a regretted remark").is_empty());
    assert_eq!(listed(&world, &[]), ["a kept remark"]);
    for command in ["show", "export", "delete"] {
        world.sideroom(&["session", command, &id]).fails_saying(&[&id]);
    }
    world.sideroom(&["session", "delete", ""]).fails_saying(&["session"]);
    assert_eq!(listed(&world, &[]).len(), 1);
}

#[test]
fn deleting_a_parent_erases_only_what_no_fork_refers_to() {
    let world = echoing();
    let messages = ["the shared start", "/aside \"shared\" Why?", "the later remark"];
    let parent = world.run(&messages).succeeds().session();
    world.sideroom(&["session", "delete", &parent]).succeeds();
    assert!(world.files_holding("the later remark").is_empty());

    let left = world.sideroom(&["session", "list", "--all", "--json"]).json();
    let [fork] = &column(&left, "id")[..] else { panic!("{left}") };
    world.run(&["--session", fork, "Still there?"]).succeeds();
    assert!(last_request(&world).mentions("the shared start"));
    world.sideroom(&["session", "delete", fork]).succeeds();
    assert!(world.files_holding("the shared start").is_empty());
}
