use std::fs::{self, File, Permissions};
use std::io::read_to_string;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use sideroom_api::{Mode, Shown};

use crate::rig::{Rig, assert_has, names_in};

crate::tests![
    an_edit_changes_only_the_bytes_that_it_names,
    an_edit_that_does_not_fit_says_why_and_changes_nothing,
    an_edit_takes_the_one_match_that_looks_the_same_and_keeps_the_files_style,
    simultaneous_edits_of_one_file_all_land,
    a_write_is_atomic_and_keeps_mode_and_links,
    a_file_marked_read_only_is_left_alone,
    no_write_lands_outside_the_roots,
    a_link_swapped_in_after_the_check_leads_nowhere,
    the_deepest_root_decides,
    a_read_only_session_asks_with_the_diff,
    an_approval_does_not_cover_a_file_that_changed_since,
];

fn write(path: impl serde::Serialize, content: &str) -> Value {
    json!({"path": path, "content": content})
}

fn edit(old: &str, new: &str) -> Value {
    json!({"path": "a", "old_text": old, "new_text": new})
}

async fn an_edit_changes_only_the_bytes_that_it_names(rig: Rig) {
    for (before, old, new, all, after) in [
        ("a\r\nb\r\nc\r\n", "a\nb", "x\ny\nz", false, "x\r\ny\r\nz\r\nc\r\n"),
        ("a\r\nb\r\na\r\nb\r\n", "a\nb", "x\ny", true, "x\r\ny\r\nx\r\ny\r\n"),
        ("\u{feff}a\nb\n", "a\nb", "x\ny", false, "\u{feff}x\ny\n"),
        ("\u{feff}a\r\nb\r\na", "a", "x\ny", true, "\u{feff}x\r\ny\r\nb\r\nx\r\ny"),
        ("a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "a\nB\nc\nD", false, "a\r\nB\nc\r\nD\n"),
        ("a\r\nb\r\nc\r\n", "\nb", "", false, "a\r\nc\r\n"),
        ("a\r\nb\r\n", "a\r\n", "a\n", false, "a\nb\r\n"),
        ("a\rb\n", "b", "$0", false, "a\r$0\n"),
    ] {
        rig.put("a", before);
        let arguments = json!({"path": "a", "old_text": old, "new_text": new, "replace_all": all});
        rig.ok("edit", arguments).await;
        assert_eq!(rig.get("a"), after, "from {before:?}");
    }
    rig.put("a", b"caf\xe9 old");
    rig.ok("edit", edit("old", "new")).await;
    assert_eq!(fs::read(rig.path("a")).unwrap(), b"caf\xe9 new");
}

async fn an_edit_that_does_not_fit_says_why_and_changes_nothing(rig: Rig) {
    assert_has(&rig.fails("edit", edit("x", "y")).await, "does not exist");
    let content = "x\n\tif y:\nx\naaa\n";
    rig.put("a", content);
    assert_has(&rig.fails("edit", edit("x", "z")).await, "2 times (lines 1, 3)");
    assert_has(&rig.fails("edit", edit("aa", "z")).await, "2 times");
    assert_has(&rig.fails("edit", edit("if  y:", "z")).await, "other white space");
    assert_has(&rig.fails("edit", edit("absent", "z")).await, "not found");
    assert_eq!(rig.get("a"), content);
}

async fn an_edit_takes_the_one_match_that_looks_the_same_and_keeps_the_files_style(rig: Rig) {
    rig.put("a", "def f():\r\n\tif\u{a0}y: \r\n\t\tgo()\r\n\tstop()\r\n\tstop() \r\n");
    let loose = edit("    if y:\n        go()\n", "    if y:\n        look()\n        go()\n");
    assert_has(&rig.ok("edit", loose).await, "starting at line 2. It differed");
    let expected =
        "def f():\r\n\tif\u{a0}y: \r\n\t\tlook()\r\n\t\tgo()\r\n\tstop()\r\n\tstop() \r\n";
    assert_eq!(rig.get("a"), expected);
    assert_has(&rig.fails("edit", edit("    stop()\n", "")).await, "several places");
    assert_eq!(rig.get("a"), expected);
}

async fn simultaneous_edits_of_one_file_all_land(rig: Rig) {
    rig.put("a", "a b c d");
    let change = |old, new| rig.ok("edit", edit(old, new));
    tokio::join!(change("a", "1"), change("b", "2"), change("c", "3"), change("d", "4"));
    assert_eq!(rig.get("a"), "1 2 3 4");
}

async fn a_write_is_atomic_and_keeps_mode_and_links(rig: Rig) {
    assert_eq!(rig.ok("write", write("new/deep/a", "old")).await, "Wrote 3 bytes to new/deep/a.");
    let path = rig.path("new/deep/a");
    fs::set_permissions(&path, Permissions::from_mode(0o750)).unwrap();
    rig.link("soft", "new/deep/a");
    let opened_before = File::open(&path).unwrap();
    rig.ok("write", write("soft", "new")).await;
    assert_eq!(read_to_string(opened_before).unwrap(), "old");
    assert_eq!(rig.get(&path), "new");
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o7777, 0o750);
    assert!(rig.path("soft").is_symlink());
    assert_eq!(names_in(&rig.path("new/deep")), ["a"]);

    fs::hard_link(&path, rig.path("hard")).unwrap();
    for content in ["much longer", "short"] {
        rig.ok("write", write("hard", content)).await;
        assert_eq!(rig.get(&path), content);
    }
    let longest_name = "é".repeat(127);
    fs::hard_link(&path, rig.path(&longest_name)).unwrap();
    rig.ok("edit", json!({"path": longest_name, "old_text": "or", "new_text": "ee"})).await;
    assert_eq!(rig.get(&path), "sheet");
    assert_eq!(names_in(&rig.workspace), ["hard", "new", "soft", &longest_name]);

    rig.link("dangling", "target");
    rig.ok("write", write("dangling", "made")).await;
    assert_eq!(rig.get("target"), "made");
}

async fn a_file_marked_read_only_is_left_alone(rig: Rig) {
    rig.put("a", "old");
    fs::set_permissions(rig.path("a"), Permissions::from_mode(0o444)).unwrap();
    assert_has(&rig.fails("write", write("a", "new")).await, "permissions");
    assert_eq!(rig.get("a"), "old");
}

async fn no_write_lands_outside_the_roots(mut rig: Rig) {
    rig.put(rig.outside.join("a"), "old");
    rig.link("folder", &rig.outside);
    rig.link("file", "../outside/a");
    rig.link("dangling", "../outside/new");
    let absolute = rig.outside.join("a");
    for mode in [Mode::ReadOnly, Mode::WorkspaceWrite] {
        rig.mode = mode;
        for path in [
            absolute.to_str().unwrap(),
            "../outside/a",
            "missing/../../outside/a",
            "../workspace-sibling/a",
            "folder/a",
            "folder/../outside/new/a",
            "file",
            "dangling",
            ".git/hooks/pre-commit",
        ] {
            let refusal = rig.refused("write", write(path, "new")).await;
            assert_has(&refusal, format!("Writable roots: {}", rig.workspace.display()));
            rig.refused("edit", json!({"path": path, "old_text": "old", "new_text": "new"})).await;
        }
    }
    rig.mode = Mode::FullAccess;
    rig.ok("write", write("../outside/a", "new")).await;
    assert_eq!(rig.get(absolute), "new");
}

async fn a_link_swapped_in_after_the_check_leads_nowhere(rig: Rig) {
    rig.put(rig.outside.join("a"), "old");
    for (path, link, target) in [("sub/a", "sub", "../outside"), ("a", "a", "../outside/a")] {
        let checked = rig.prepare("write", write(path, "new")).await.unwrap();
        rig.link(link, target);
        assert!(rig.run(checked).await.is_error);
        assert_eq!(rig.get("../outside/a"), "old");
    }
}

async fn the_deepest_root_decides(mut rig: Rig) {
    rig.add_root(rig.outside.clone(), true);
    rig.add_root(rig.outside.join("frozen"), false);
    rig.ok("write", write("../outside/a", "x")).await;
    assert_eq!(rig.get("../outside/a"), "x");
    assert_has(&rig.refused("write", write("../outside/frozen/a", "x")).await, "is read-only");

    fs::remove_dir_all(&rig.outside).unwrap();
    rig.fails("write", write("../outside/a", "x")).await;
    assert!(!rig.outside.exists());
}

async fn a_read_only_session_asks_with_the_diff(mut rig: Rig) {
    rig.mode = Mode::ReadOnly;
    rig.put("a", "one\ntwo\n");
    let (need, prepared) = rig.asks("edit", edit("two", "2")).await;
    assert_eq!(need.shown, Shown::Diff("--- a\n+++ a\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n".into()));
    assert_has(&need.refusal, "read-only");
    assert_eq!(rig.asks("edit", edit("two", "2")).await.0.remember_key, need.remember_key);
    assert_ne!(rig.asks("edit", edit("two", "3")).await.0.remember_key, need.remember_key);
    rig.asks("write", write("sub/b", "new\n")).await;
    assert_has(&rig.fails("edit", edit("absent", "2")).await, "not found");
    assert_eq!((names_in(&rig.workspace), rig.get("a")), (vec!["a".into()], "one\ntwo\n".into()));

    assert!(!rig.run(prepared).await.is_error);
    assert_eq!(rig.get("a"), "one\n2\n");
}

async fn an_approval_does_not_cover_a_file_that_changed_since(mut rig: Rig) {
    rig.mode = Mode::ReadOnly;
    for (tool, arguments, meanwhile) in
        [("write", write("a", "new"), "old"), ("edit", edit("old", "new"), "old, and more")]
    {
        let (_, prepared) = rig.asks(tool, arguments).await;
        rig.put("a", meanwhile);
        assert_has(&rig.run(prepared).await.text, "changed after the diff was shown");
        assert_eq!(rig.get("a"), meanwhile);
    }
}
