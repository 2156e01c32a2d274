use sideroom_test_support::*;

use crate::common::*;

fn writes(content: &str) -> Reply {
    Reply::call("write", json!({ "path": "a.txt", "content": content }))
}

#[test]
fn turns_are_undone_one_by_one_and_the_users_git_state_is_left_alone() {
    let Some(world) = confined() else { return };
    world.write("a.txt", "committed");
    git_init(&world, &world.workspace);
    shell(&world, "echo staged > staged.txt; git add staged.txt; printf mine > a.txt");
    let state = || {
        shell(&world, "git status -s; git count-objects; git for-each-ref; git ls-files --stage")
    };
    let before = state();

    for call in [writes("one"), writes("two"), Reply::call("bash", json!({ "command": "true" }))] {
        world.model.push(call).push(Reply::text("Done."));
    }
    world.run(&["One", "Two", "Three"]).succeeds();
    assert_contains(world.run(&["--continue", "/diff", "/undo"]).succeeds().stdout, "+two");
    assert_eq!(world.read("a.txt").unwrap(), "one");
    world.run(&["--continue", "/undo"]).succeeds();
    assert_eq!(world.read("a.txt").unwrap(), "mine");
    assert_eq!(state(), before);
}

#[test]
fn a_turn_that_was_interrupted_can_be_undone() {
    let Some(world) = confined() else { return };
    let gate = Gate::new();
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
    let Some(world) = confined() else { return };
    let gate = Gate::new();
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
    let Some(world) = confined() else { return };
    world.model.push(Reply::call("delegate", json!({ "task": "Write" }))).push(writes("theirs"));
    world.model.push(Reply::text("Written.")).push(Reply::text("Done."));
    world.run(&["Go", "/undo"]).succeeds();
    assert_eq!(world.read("a.txt"), None);
}
