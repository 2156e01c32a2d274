//! An undo restores bytes, modes, links and folders, and a redo brings all of it back.

use sideroom_test_support::*;

use crate::desk::*;

crate::tests![
    the_only_copy_of_an_ignored_file_is_moved_back,
    modes_empty_folders_and_odd_names_are_as_they_were,
    links_and_changes_of_kind_are_undone,
    hard_links_come_back_as_links,
    swaps_rotations_and_folders_turned_inside_out_are_undone,
    folders_that_their_owner_may_not_write_are_undone,
    a_moved_folder_keeps_no_content,
    neither_new_times_nor_equal_ones_hide_a_change,
    a_deleted_repository_comes_back_with_its_history,
    a_change_behind_a_folder_that_was_shut_is_not_lost,
    a_path_too_long_to_record_is_named,
    an_open_that_does_not_wait_never_meets_the_journal,
    what_is_moved_into_the_temporary_folder_comes_back,
    a_call_that_fails_leaves_nothing_to_undo,
    a_large_file_that_a_failed_removal_has_spared_is_kept_as_it_was,
    generated_folders_are_named_and_left_as_they_are,
    nested_secondary_folders_are_undone_together,
    full_access_is_recorded_outside_the_roots_too,
    a_command_and_the_diff_show_what_has_changed,
];

fn the_only_copy_of_an_ignored_file_is_moved_back(desk: Desk) {
    desk.user(
        "git init -q; printf '.env\nconfig/local.yml\n' > .gitignore; mkdir config vendor; echo s > .env
        echo a > config/app.yml; echo l > config/local.yml; git add .; git commit -qm first
        cd vendor; git init -q; echo n > nested.txt",
    );
    assert_contains(desk.undoes_exactly("git mv config settings"), "move    settings to config/");
    desk.undoes_exactly("mv .env .env.bak");
    desk.undoes_exactly("mv vendor/nested.txt out.txt");
    desk.undoes_exactly("echo more >> vendor/nested.txt; rm .env");
}

fn modes_empty_folders_and_odd_names_are_as_they_were(desk: Desk) {
    desk.user(
        r#"mkdir -m 700 private; mkdir -m 750 empty; echo s > private/key; chmod 600 private/key
        echo x > run; chmod 755 run; echo y > ':!y'; echo n > "$(printf 'line\nbreak')"
        printf 'one\r\n\0' > "$(printf 'caf\351')"; seq 100000 > large"#,
    );
    desk.undoes_exactly("echo more >> private/key; chmod 644 private/key run; chmod 755 private");
    desk.undoes_exactly("echo new > ':!y'; truncate -s 5 large; mkdir -p a/b/c");
    assert_contains(desk.undoes_exactly("rm -r ./*"), r"line\nbreak");
}

fn links_and_changes_of_kind_are_undone(desk: Desk) {
    desk.user(
        "mkdir d; echo f > d/f; echo x > x; ln -s d/f link; ln -s d way; ln -s missing dangling",
    );
    desk.undoes_exactly("echo through >> link; echo new > way/g; echo made > dangling");
    desk.undoes_exactly("ln -sfn x link; rm dangling; mv way road");
    desk.undoes_exactly("rm x; mkdir x; echo in > x/in; rm -r d; ln -s x d; echo also > d/f");
    desk.undoes_exactly(
        "cd d; echo up > ../d/../x; echo out > /dev/stdout; exec 3<f; echo by-number > /dev/fd/3",
    );
}

fn hard_links_come_back_as_links(desk: Desk) {
    desk.user("mkdir d; echo one > a; ln a d/b; echo single > s");
    for line in [
        "echo more >> a",
        "rm a",
        "rm a d/b",
        "sed -i s/one/two/ a",
        "echo more >> a; rm a d/b",
        "ln s t; echo more >> t",
    ] {
        desk.undoes_exactly(line);
    }
    let before = desk.tree();
    desk.turn([edits("a", "one", "two"), command("echo more >> d/b")]);
    desk.say("/undo");
    desk.holds(&before);
}

fn swaps_rotations_and_folders_turned_inside_out_are_undone(desk: Desk) {
    desk.user("echo 1 > log; echo 2 > log.1; echo 3 > log.2; mkdir -p a/b c; echo a > a/f; echo b > a/b/f");
    desk.undoes_exactly("mv log.1 log.2; mv log log.1; echo new > log");
    desk.undoes_exactly("mv a t; mv c a; mv t c; echo more >> c/f");
    desk.undoes_exactly("mv a/b t; mv a t/b; mv t a");
    desk.undoes_exactly("mkdir new; mv a new; mv new/a/f new/g; mv new a");
    desk.undoes_exactly("mv a/b/f f; rm -r a; mv f a");
}

fn folders_that_their_owner_may_not_write_are_undone(desk: Desk) {
    desk.user("mkdir -p frozen/in; echo f > frozen/in/f; echo g > frozen/g; chmod -R a-w frozen");
    desk.undoes_exactly("chmod -R u+w frozen; rm -r frozen");
    desk.undoes_exactly("cp -a frozen copy");
    desk.undoes_exactly("chmod u+w frozen; mv frozen/g g; touch frozen/new; chmod u-w frozen");
    desk.user("chmod -R u+w .");
}

fn neither_new_times_nor_equal_ones_hide_a_change(desk: Desk) {
    desk.user("mkdir old new; seq 1001 1300 | split -l 1 - old/; seq 2001 2300 | split -l 1 - new/
        (seq 1000000; echo 1) > old/large; (seq 1000000; echo 2) > new/large; touch -d 1985-10-26 old/* new/*");
    desk.undoes_exactly("cp -p new/* old/");
    desk.undoes_exactly(
        "sed -i s/^/x/ old/*; sleep 0.05; touch -c old/*; sleep 0.05; sed -i s/^/y/ old/*",
    );
    desk.undoes_exactly("echo >> old/large; sleep 0.05; touch -c old/large new/large");
    desk.undoes_exactly("{ echo through > /dev/stdout; } 1< old/aa");
}

fn a_deleted_repository_comes_back_with_its_history(desk: Desk) {
    desk.user("git init -q sub; cd sub; echo f > f; git add f; git commit -qm unpushed");
    // The sandbox may keep some of git's files from being deleted.
    desk.run("rm -rf sub || true");
    assert!(!desk.has("sub/.git/HEAD"));
    desk.say("/undo");
    assert_eq!(
        desk.user("cd sub; git fsck --strict; git status --short; git log --format=%s"),
        "unpushed\n"
    );

    let before = desk.tree();
    desk.turn([command("git clone -q sub copy"), command("rm -rf copy; echo > made")]);
    desk.say("/undo");
    desk.holds(&before);
}

fn a_change_behind_a_folder_that_was_shut_is_not_lost(desk: Desk) {
    desk.user("mkdir s; echo mine > s/f");
    let before = desk.tree();
    desk.run("exec 3> s/f; chmod 644 s; echo bad >&3");
    // The superuser can look into any folder, and others must open it first.
    if !rustix::process::geteuid().is_root() {
        assert_contains(desk.session.send("/undo").fails(409), "s/f cannot be looked at");
        desk.say("/undo --rest");
        desk.answering("/undo", true).1.ok();
    } else {
        desk.say("/undo");
    }
    desk.holds(&before);
}

fn a_path_too_long_to_record_is_named(desk: Desk) {
    desk.run("name=$(printf %0200d 0); for level in $(seq 25); do mkdir $name; cd -P $name; done; echo > f");
    assert_contains(desk.say("/undo"), "too long to be recorded");
    desk.user("rm -r 0*");
}

fn an_open_that_does_not_wait_never_meets_the_journal(desk: Desk) {
    desk.run(
        "for n in $(seq 300); do dd if=/dev/null of=f$((n % 3)) oflag=nonblock status=none; done",
    );
}

fn a_moved_folder_keeps_no_content(desk: Desk) {
    desk.user("mkdir data; seq 500000 > data/large; seq 500000 > other");
    desk.undoes_exactly("mv data moved; mv other moved/");
    assert!(desk.journal_bytes() < 16 * 1024, "{}", desk.journal_bytes());
}

fn what_is_moved_into_the_temporary_folder_comes_back(desk: Desk) {
    desk.user("mkdir -p d/e node_modules; echo f > d/e/f; echo g > g");
    desk.undoes_exactly("mv d g $TMPDIR");
    desk.undoes_exactly("cp -r d $TMPDIR/t; echo more >> $TMPDIR/t/e/f; rm -r d; mv $TMPDIR/t d");
    desk.undoes_exactly("mv d node_modules/; rm -r node_modules/d");
}

fn a_call_that_fails_leaves_nothing_to_undo(desk: Desk) {
    desk.user("mkdir -p a/x b/a/y; echo f > f; echo o > ../outside");
    desk.run(
        "! mv -T a b; ! rmdir a; ! mkdir f; ! rm ../outside; ! mv f missing/f; touch f; : >> f",
    );
    assert_contains(desk.say("/undo"), "No turn");
}

fn a_large_file_that_a_failed_removal_has_spared_is_kept_as_it_was(desk: Desk) {
    desk.user("seq 100000 > large; mkdir d");
    desk.undoes_exactly("! rmdir large; ! mv -T d large; echo short > large");
}

fn generated_folders_are_named_and_left_as_they_are(desk: Desk) {
    desk.user("mkdir -p node_modules/p target src; echo old > node_modules/p/i; touch target/CACHEDIR.TAG; echo s > src/s");
    desk.run(
        "echo new > node_modules/p/i; seq 100000 > target/out; echo new > f
        mkdir -p tmp/bin; touch tmp/pyvenv.cfg tmp/bin/python; mv tmp env",
    );
    let said = desk.say("/undo");
    for part in [
        "  env has a pyvenv.cfg",
        "  node_modules holds dependencies",
        "  target has a CACHEDIR.TAG",
    ] {
        assert_contains(&said, part);
    }
    assert!(!desk.has("f") && desk.has("target/out") && desk.has("env/bin/python"));
    assert!(desk.journal_bytes() < 16 * 1024, "{}", desk.journal_bytes());

    desk.undoes_exactly("touch src/CACHEDIR.TAG; rm -r src");
    desk.undoes_exactly("mv node_modules aside");
    desk.turn([edits("node_modules/p/i", "new", "patched")]);
    desk.say("/undo");
    assert_eq!(desk.read("node_modules/p/i"), "new\n");
    desk.run("rm -r node_modules; echo > f");
    assert_contains(desk.say("/undo"), "node_modules is gone, and cannot be restored");
}

fn nested_secondary_folders_are_undone_together(desk: Desk) {
    let (outer, inner) = (desk.world.folder("it's \"b\""), desk.world.folder("it's \"b\"/in ner"));
    desk.world.write(inner.join("a"), "old");
    let dirs = json!({ "workspace": desk.world.workspace, "dirs": [outer, inner] });
    desk.server.remote("multiFolder/set", &dirs).ok();
    let before = Tree::of(&outer);
    desk.run("echo new > w; cd ../it*/in*; echo new | tee a b ../c; mv a ../../workspace/");

    desk.server
        .remote("multiFolder/set", json!({ "workspace": desk.world.workspace, "dirs": [] }))
        .ok();
    assert_contains(desk.refused("/undo"), "can no longer write");
    desk.server.remote("multiFolder/set", &dirs).ok();
    desk.say("/undo");
    before.assert_is_in(&outer, "");
    desk.holds(&Tree::default());
}

fn full_access_is_recorded_outside_the_roots_too(desk: Desk) {
    let outside = desk.world.folder("outside");
    desk.user("echo old > ../outside/f; mkdir ~/.ssh; echo PRIVATE > ~/.ssh/key");
    desk.say("/sandbox full-access");
    let before = Tree::of(&outside);
    desk.run("echo new > ../outside/f; mkdir ../outside/d; ! echo >> ~/.ssh/key; ! rm ~/.ssh/key");
    desk.say("/undo");
    before.assert_is_in(&outside, "");
    let holding = desk.world.files_holding("PRIVATE");
    assert_eq!(holding, [desk.world.user_home.join(".ssh/key")]);
}

fn a_command_and_the_diff_show_what_has_changed(desk: Desk) {
    desk.user("printf 'one\ntwo\n' > a; echo gone > b; echo same > c; echo x > run");
    desk.turn([
        command("sed -i s/one/1/ a"),
        command("sed -i s/two/2/ a; rm b; mv c d; echo new > e; chmod +x run"),
    ]);
    let state = desk.session.state();
    let result = items(&state["messages"]).iter().rfind(|it| it["role"] == "tool").unwrap();
    let shown = |diff: &Value| format!("{} {}", text(&diff["kind"]), text(&diff["hunks"]));
    assert_eq!(
        Vec::from_iter(items(&result["diffs"]).iter().map(shown)),
        [
            "modified @@ -1,2 +1,2 @@\n 1\n-two\n+2\n",
            "deleted @@ -1,1 +0,0 @@\n-gone\n",
            "created @@ -0,0 +1,1 @@\n+new\n"
        ]
    );

    let patch = desk.say("/diff");
    for part in [
        "-one\n-two\n+1\n+2\n",
        "--- a/b\n+++ /dev/null",
        "rename from c\nrename to d\n",
        "new mode 100755",
    ] {
        assert_contains(&patch, part);
    }
    assert_lacks(desk.say("/diff e"), "-one");
}
