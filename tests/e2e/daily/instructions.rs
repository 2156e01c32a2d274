use std::os::unix::fs::symlink;

use sideroom_test_support::{Reply, assert_contains, assert_lacks, json};

use crate::world;

#[test]
fn a_link_is_followed_within_the_workspace_but_not_out_of_it() {
    let world = world();
    world.model.answer_with(|_| Reply::text("Fine."));
    let link = world.workspace.join("AGENTS.md");
    symlink(world.write("docs/rules.md", "Use tabs."), &link).unwrap();
    world.run(&["Hi"]).succeeds();
    assert_contains(&world.model.wait_for_request(0).system, "Use tabs.");

    std::fs::remove_file(&link).unwrap();
    symlink(world.write(world.user_home.join("diary.txt"), "Dear diary"), &link).unwrap();
    assert_contains(world.run(&["Hi"]).succeeds().stderr, "AGENTS.md was left out");
    assert_lacks(&world.model.wait_for_request(1).system, "Dear diary");
}

#[test]
fn a_file_in_another_encoding_is_named_with_its_fix() {
    let world = world();
    world.write("AGENTS.md", b"\xff\xfeH\0i\0");
    world.model.push(Reply::text("Fine."));
    assert_contains(
        world.run(&["Hi"]).succeeds().stderr,
        "AGENTS.md was left out: it is not UTF-8",
    );
}

#[test]
fn a_secondary_folders_instructions_come_only_when_the_user_opts_in() {
    let world = world();
    let other = world.folder("other");
    world.write(other.join("AGENTS.md"), "Mind the gap.");
    world.model.answer_with(|_| Reply::text("Fine."));
    let add = format!("/multi-folder add {}", other.display());
    world.run(&[&add, "One", &format!("{add} --instructions"), "Two"]).succeeds();
    assert_lacks(&world.model.wait_for_request(0).system, "Mind the gap.");
    assert_contains(
        &world.model.wait_for_request(1).system,
        format!("{}/AGENTS.md\"\n\nMind the gap.", other.display()),
    );
}

#[test]
fn an_aside_can_load_a_skill() {
    let world = world();
    world.write(
        ".claude/skills/tea/SKILL.md",
        "\u{feff}---\r\ndescription: Make tea\r\n---\r\nBoil the water.",
    );
    world
        .model
        .push(Reply::text("A teapot."))
        .push(Reply::call("skill", json!({ "name": "tea" })))
        .push(Reply::text("Boil."));
    world.run(&["Hi", "/aside \"teapot\" How?"]).succeeds();
    assert_contains(&world.model.wait_for_request(0).system, "- tea: Make tea");
    assert_contains(world.model.wait_for_request(2).results()[0], "Boil the water.");
}
