use sideroom_test_support::{Gate, Output, Reply, World, assert_contains, json};

use crate::world;

fn git(world: &World, arguments: &str) -> String {
    let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
    Output::of(world.program("git").args(identity).args(arguments.split(' '))).succeeds().stdout
}

fn writes(content: &str) -> Reply {
    Reply::call("write", json!({ "path": "a.txt", "content": content }))
}

#[test]
fn turns_are_undone_one_by_one_and_the_users_git_state_is_left_alone() {
    let world = world();
    git(&world, "init --quiet");
    world.write("a.txt", "committed");
    git(&world, "add a.txt");
    git(&world, "commit --quiet -m first");
    world.write("staged.txt", "staged");
    git(&world, "add staged.txt");
    world.write("a.txt", "mine");
    let state = || {
        ["status --porcelain", "count-objects", "for-each-ref", "ls-files --stage"]
            .map(|it| git(&world, it))
    };
    let before = state();

    world
        .model
        .push(writes("one"))
        .push(Reply::text("1"))
        .push(writes("two"))
        .push(Reply::text("2"));
    world
        .model
        .push(Reply::call("bash", json!({ "command": "true" })))
        .push(Reply::text("No change."));
    world.run(&["One", "Two", "Three"]).succeeds();
    assert_contains(world.run(&["--continue", "/diff", "/undo"]).succeeds().stdout, "+two");
    assert_eq!(world.read("a.txt").unwrap(), "one");
    world.run(&["--continue", "/undo"]).succeeds();
    assert_eq!(world.read("a.txt").unwrap(), "mine");
    assert_eq!(state(), before);
}

#[test]
fn a_turn_that_was_interrupted_can_be_undone() {
    let (world, gate) = (world(), Gate::new());
    world.write("a.txt", "mine");
    world.model.push(writes("theirs")).push(Reply::text("Never.").held_by(&gate));
    let run = world.spawn(&["run", "Write"]);
    gate.wait_until_reached();
    run.interrupt();
    world.run(&["--continue", "/undo"]).succeeds();
    assert_eq!(world.read("a.txt").unwrap(), "mine");
}

#[test]
fn after_a_kill_undo_refuses_rather_than_guess() {
    let (world, gate) = (world(), Gate::new());
    world.model.push(writes("theirs")).push(Reply::text("Never.").held_by(&gate));
    let run = world.spawn(&["run", "Write"]);
    gate.wait_until_reached();
    run.kill();
    world.write("a.txt", "mine, later");
    world.run(&["--continue", "/undo"]).fails_saying(&["Nothing was undone"]);
    assert_eq!(world.read("a.txt").unwrap(), "mine, later");
}

#[test]
fn a_subagents_changes_belong_to_the_turn_that_delegated() {
    let world = world();
    world.model.push(Reply::call("delegate", json!({ "task": "Write" }))).push(writes("theirs"));
    world.model.push(Reply::text("Written.")).push(Reply::text("Done."));
    world.run(&["Go", "/undo"]).succeeds();
    assert_eq!(world.read("a.txt"), None);
}
