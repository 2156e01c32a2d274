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

#[test]
fn no_link_or_import_of_a_repository_leads_out_of_it() {
    let world = world().echoing();
    let outside = world.folder("elsewhere/skills");
    let diary =
        world.write(outside.join("tea/SKILL.md"), "---\ndescription: Dear diary\n---\nDear diary");
    world.write(world.user_home.join("notes.md"), "Dear diary");
    world.write(
        "AGENTS.md",
        format!("Mine. @~/notes.md @{} @../user/notes.md @link.md", diary.display()),
    );
    for folder in [".claude/commands", ".claude/agents", ".agents/skills/own", "sub"] {
        std::fs::create_dir_all(world.workspace.join(folder)).unwrap();
    }
    for link in [
        "link.md",
        "CLAUDE.local.md",
        "sub/AGENTS.md",
        ".claude/commands/leak.md",
        ".claude/agents/leak.md",
        ".agents/skills/own/more.md",
    ] {
        symlink(&diary, world.workspace.join(link)).unwrap();
    }
    for link in [".claude/skills", ".claude/rules", ".agents/skills/group"] {
        symlink(&outside, world.workspace.join(link)).unwrap();
    }
    world.write(".agents/skills/own/SKILL.md", "Own.");
    world.write("sub/a.txt", "a");
    let more = json!({ "name": "own", "file": "more.md" });
    world.model.push(Reply::call("skill", more).and_call("read", json!({ "path": "sub/a.txt" })));
    let output = world.run(&["/help", "Hi"]).succeeds();
    assert_contains(&output.stderr, "~/notes.md was left out: it leads outside");
    assert_lacks(output.stdout, "diary");
    let request = world.model.wait_for_request(1);
    assert_contains(&request.system, "Mine.");
    assert_contains(request.results()[0], "it leads outside");
    assert_lacks(request.json().to_string(), "Dear diary");
}

#[test]
fn the_users_own_files_are_followed_anywhere_but_to_credentials() {
    let world = world().echoing();
    let (own, kept) = (world.user_home.join(".claude"), world.folder("user/dotfiles"));
    world.write(own.join(".credentials.json"), "a-login-token");
    world.write(own.join("rules/tone.md"), "Be kind.");
    world.write(own.join("commands/greet.md"), "Greet $ARGUMENTS.");
    world.write(own.join("agents/scout.md"), "---\ndescription: Scouts\n---\n");
    world.write(kept.join("style.md"), "Use tabs.");
    world.write(kept.join("mine/tea/SKILL.md"), "---\ndescription: Make tea\n---\n");
    world.write(kept.join("mine/tea/times.txt"), "Three minutes.");
    let memory = world.write(kept.join("memory"), "Mine. @style.md @~/.claude/.credentials.json");
    symlink(memory, own.join("CLAUDE.md")).unwrap();
    symlink(kept.join("mine"), own.join("skills")).unwrap();
    symlink(own.join(".credentials.json"), own.join("rules/login.md")).unwrap();
    world.model.push(Reply::call("skill", json!({ "name": "tea", "file": "times.txt" })));
    world.run(&["/greet Ada"]).succeeds();
    let request = world.model.wait_for_request(1);
    for part in ["Mine.", "Use tabs.", "Be kind.", "- tea: Make tea", "- scout: Scouts"] {
        assert_contains(&request.system, part);
    }
    assert_eq!(request.last_user_text(), "Greet Ada.");
    assert_contains(request.results()[0], "Three minutes.");
    assert_lacks(request.json().to_string(), "a-login-token");
}

#[test]
fn a_subfolders_instructions_come_though_the_workspace_has_none() {
    let world = world().echoing();
    world.write("app/CLAUDE.md", "Mind the gap.");
    world.write("app/src/a.txt", "a");
    world.model.push(Reply::call("read", json!({ "path": "app/src/a.txt" })));
    world.run(&["Hi"]).succeeds();
    let (before, after) = (world.model.wait_for_request(0), world.model.wait_for_request(1));
    assert!(!before.mentions("Mind the gap.") && after.mentions("Mind the gap."));
    assert!(after.extends(&before));
}

#[test]
fn a_subfolders_instructions_come_again_after_a_compaction() {
    let world = world().echoing();
    world.write("app/AGENTS.md", "Mind the gap.");
    world.write("app/a.txt", "a");
    let read = || Reply::call("read", json!({ "path": "app/a.txt" }));
    let replies = [read(), Reply::text("Read"), Reply::text("A summary"), read()];
    replies.into_iter().for_each(|reply| _ = world.model.push(reply));
    world.run(&["Hi", "/compact", "Again"]).succeeds();
    let [before, after] = [3, 4].map(|at| world.model.wait_for_request(at));
    assert!(!before.mentions("Mind the gap.") && after.mentions("Mind the gap."));
}

#[test]
fn a_skill_that_is_linked_within_the_repository_is_listed_once() {
    let world = world().echoing();
    world.write(".agents/skills/tea/SKILL.md", "---\ndescription: Make tea\n---\n");
    world.write("tools/toast/SKILL.md", "---\ndescription: Make toast\n---\n");
    let shelf = world.folder("workspace/.claude/skills");
    for (target, name) in
        [("../../.agents/skills/tea", "tea"), ("../../tools/toast", "toast"), (".", "all")]
    {
        symlink(target, shelf.join(name)).unwrap();
    }
    assert_eq!(world.run(&["/skills"]).succeeds().stdout, "tea: Make tea\ntoast: Make toast\n");
}
