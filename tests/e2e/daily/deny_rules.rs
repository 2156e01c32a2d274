use std::os::unix::fs::symlink;

use sideroom_test_support::*;

use crate::common::*;

fn denying(rules: &[&str]) -> String {
    json!({ "permissions": { "deny": rules } }).to_string()
}

#[test]
fn a_denied_file_is_not_reached_by_a_link_or_a_mention() {
    let world = echoing();
    world.write(".claude/settings.json", denying(&["Read(./.env)"]));
    symlink(world.write(".env", "a-private-key"), world.workspace.join("plain.txt")).unwrap();
    world.model.push(Reply::call("read", json!({ "path": "plain.txt" })));
    world.run(&["What is in @.env"]).succeeds();
    assert_contains(last_request(&world).results()[0], "the rule Read(./.env) in");
    assert_lacks(last_request(&world).json().to_string(), "a-private-key");
}

#[test]
fn the_users_rules_hold_in_each_workspace_and_for_a_subagent() {
    let world = echoing();
    world.write(world.user_home.join(".claude/settings.json"), denying(&["Read(~/notes/**)"]));
    world.write(world.user_home.join("notes/a.txt"), "Dear diary");
    world.model.push(Reply::call("delegate", json!({ "task": "Look" })));
    world.model.push(Reply::call("read", json!({ "path": "~/notes/a.txt" })));
    world.run(&["Go"]).succeeds();
    assert_contains(world.model.wait_for_request(2).results()[0], "the rule Read(~/notes/**) in");
}

#[test]
fn the_rules_of_a_file_that_worktrees_share_hold_but_are_not_shown() {
    let world = echoing();
    let shared = world.folder("main/.claude").join("settings.local.json");
    world.write(&shared, denying(&["Edit(*.lock)", "Bash(private-tool)"]));
    symlink(shared, world.folder("workspace/.claude").join("settings.local.json")).unwrap();
    world.model.push(Reply::call("write", writing("a.lock")));
    world.run(&["Go"]).succeeds();
    assert_contains(last_request(&world).results()[0], "the rule Edit(*.lock) in");
    assert_lacks(&last_request(&world).system, "private-tool");
}

#[test]
#[ignore = "needs bubblewrap or Landlock"]
fn a_command_that_no_rule_covers_runs_and_so_does_the_users_own() {
    let world = confined();
    world.write(".claude/settings.json", denying(&["Bash(touch *)", "Read(.env)"]));
    let server = world.serve();
    let session = server.session();
    bash(&world, &session, "true; touch a").error();
    assert_contains(bash(&world, &session, "echo 'touch a' .env | grep .env").ok(), "touch a");
    assert_eq!(world.read("a"), None);
    session.command("!touch a");
    assert_eq!(world.read("a").as_deref(), Some(""));
}
