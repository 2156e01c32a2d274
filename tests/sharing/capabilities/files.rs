use std::os::unix::fs::symlink;

use sideroom_test_support::*;

use super::Rig;

fn write(rig: &Rig, session: &str, path: &str) -> Response {
    rig.call_with(session, "write", path, json!({ "text": "written" }))
}

#[test]
fn files_are_used_within_the_globs_and_nowhere_else() {
    let rig = Rig::new(&[], "[files]\nread = ['docs/**']\nwrite = ['out/**']");
    let (world, session) = (&rig.world, &rig.session);
    world.write("docs/a.md", "alpha");
    assert_eq!(rig.call(session, "read", "docs/a.md").ok(), "alpha");
    assert_eq!(rig.call(session, "stat", "docs/a.md").ok(), 5);
    assert_eq!(rig.call(session, "stat", "docs/none.md").ok(), Value::Null);
    assert_eq!(rig.call(session, "list", "docs").ok(), json!(["a.md"]));
    rig.call(session, "read", "docs/none.md").fails(404);
    write(&rig, session, "out/deep/b.txt").ok();
    assert_eq!(world.read("out/deep/b.txt").unwrap(), "written");
    rig.call(session, "read", "out/deep/b.txt").fails(403);
    rig.call(session, "remove", "out/deep/b.txt").ok();
    assert_eq!(world.read("out/deep/b.txt"), None);
    assert_contains(write(&rig, session, "docs/a.md").fails(403), "`write` in [files]");

    let private = world.write("private.txt", "private");
    let outside = world.write(world.root.join("docs/outside.txt"), "outside");
    for folder in ["docs", "out"] {
        let folder = world.workspace.join(folder);
        symlink(&private, folder.join("link")).unwrap();
        symlink(&world.root, folder.join("up")).unwrap();
        symlink(world.root.join("unborn"), folder.join("dangling")).unwrap();
    }
    for (folder, verbs) in [("docs", &["read", "stat", "list"][..]), ("out", &["write", "remove"])]
    {
        for rest in [
            "../private.txt",
            "none/../../private.txt",
            "../../docs/outside.txt",
            "link",
            "up/docs/outside.txt",
            "dangling",
        ] {
            for verb in verbs {
                let response = rig.call(session, verb, &format!("{folder}/{rest}"));
                assert_eq!(response.status, 403, "{verb} {folder}/{rest}: {}", response.body);
            }
        }
    }
    rig.call(session, "read", outside.to_str().unwrap()).fails(403);
    assert_eq!([private, outside].map(|it| world.read(it).unwrap()), ["private", "outside"]);
    assert!(!world.root.join("unborn").exists());
}

#[test]
fn a_folder_that_no_glob_covers_lists_what_may_be_read() {
    let globs = "'.claude/rules.*.md', 'docs/**/*.md', '~/.notes/*/a.md', '/**/AGENTS.md'";
    let rig = Rig::new(&[], &format!("[files]\nread = [{globs}]"));
    let (world, list) = (&rig.world, |path| rig.call(&rig.session, "list", path));
    let in_workspace =
        [".claude/rules.a.md", ".claude/settings.json", ".claude/more/b.md", "src/a.rs"];
    for path in in_workspace.into_iter().chain(["docs/deep/a.md", "docs/deep/a.png", "AGENTS.md"]) {
        world.write(path, "text");
    }
    symlink("settings.json", world.workspace.join(".claude/rules.link.md")).unwrap();
    for path in [".notes/work/a.md", ".notes/work/b.md", "private/AGENTS.md"] {
        world.write(world.user_home.join(path), "text");
    }
    for (folder, expected) in [
        (".claude", json!(["rules.a.md"])),
        (".", json!([".claude", "AGENTS.md", "docs"])),
        ("docs", json!(["deep"])),
        ("docs/deep", json!(["a.md"])),
        ("~", json!([".notes"])),
        ("~/.notes", json!(["work"])),
        ("~/.notes/work", json!(["a.md"])),
    ] {
        assert_eq!(list(folder).ok(), expected, "{folder}");
    }
    for folder in ["src", ".claude/more", "~/private"] {
        assert_contains(list(folder).fails(403), "`read` in [files]");
    }
    for no_folder in ["docs/none", "docs/deep/a.png"] {
        assert_contains(list(no_folder).fails(404), "there is no folder");
    }
}

#[test]
fn the_widest_globs_reach_no_further_than_the_session_and_open_nothing_protected() {
    let rig =
        Rig::new(&[], "[files]\nread = ['/**', '{sideroom}/**']\nwrite = ['/**', '{sideroom}/**']");
    let (world, session) = (&rig.world, rig.session.as_str());
    let outside = world.write(world.root.join("outside.txt"), "outside");
    let outside = outside.to_str().unwrap();
    world.write(world.user_home.join(".ssh/key"), "key");
    world.write(world.home.join("AGENTS.md"), "shared");
    world.write(".git/config", "");
    assert_eq!(rig.call("", "read", outside).ok(), "outside");
    assert_eq!(rig.call(session, "read", "{sideroom}/AGENTS.md").ok(), "shared");
    let config = world.home.join("config.toml");
    for path in [
        "~/.ssh/key",
        config.to_str().unwrap(),
        "{sideroom}/config.toml",
        "{sideroom}/skills/../config.toml",
    ] {
        rig.call(session, "read", path).fails(403);
        write(&rig, &rig.in_mode("full-access"), path).fails(403);
    }
    for path in [outside, ".git/config", ".git/hooks/pre-commit", "{sideroom}/AGENTS.md"] {
        write(&rig, session, path).fails(403);
    }

    let made = world.workspace.join("made.txt");
    let (read_only, made) = (rig.in_mode("read-only"), made.to_str().unwrap());
    for session in [&read_only, ""] {
        write(&rig, session, made).fails(403);
    }
    assert_eq!(world.read(made), None);
    // An ephemeral session keeps no record, but its posture is its parent's.
    write(&rig, &rig.ephemeral(), made).ok();
    rig.call(&read_only, "remove", made).fails(403);
    assert_eq!(rig.call(&read_only, "read", made).ok(), "written");
}

#[test]
fn a_grant_opens_a_hidden_folder_of_the_users_but_no_guarded_file() {
    let rig = Rig::new(&[], "[files]\nread = ['~/.notes/**']\nwrite = ['**']");
    rig.world.write(rig.world.user_home.join(".notes/a.md"), "alpha");
    assert_eq!(rig.call(&rig.session, "read", "~/.notes/a.md").ok(), "alpha");
    assert_contains(write(&rig, &rig.session, ".envrc").fails(403), "the `write` tool");
    assert_eq!(rig.world.read(".envrc"), None);
}
