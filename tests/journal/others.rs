//! An undo takes back only what the turn did, and never costs anyone else's work.

use sideroom_test_support::steps::*;
use sideroom_test_support::*;

use crate::desk::*;

crate::tests![
    what_the_user_and_another_session_do_during_a_turn_stays,
    what_the_user_does_while_a_command_runs_stays,
    a_file_that_was_edited_since_stops_the_whole_undo,
    an_edit_between_two_of_the_turns_own_comes_back,
    a_folder_that_was_a_file_is_not_deleted_with_the_users_file_in_it,
    a_new_folder_stays_for_the_users_file_in_it,
    nothing_is_moved_or_restored_over_a_new_file,
    a_redo_does_not_cost_what_was_written_since_the_undo,
    a_switch_of_branches_is_named_and_not_undone,
    a_new_branch_and_a_commit_do_not_stop_an_undo,
    work_that_a_switch_has_discarded_can_be_had_back,
    no_code_of_a_nested_repository_runs,
    an_undo_never_puts_a_commands_hook_in_place,
    a_subagent_narrows_with_its_parent_and_stays_so,
];

fn what_the_user_and_another_session_do_during_a_turn_stays(desk: Desk) {
    desk.user("echo old > mine; echo old > theirs");
    let other = desk.server.session();
    let meanwhile = || {
        desk.user("echo edited > mine; echo new > created");
        desk.say("!echo typed > by-command");
        desk.turn_in(&other, [command("echo other > theirs")]).ok();
    };
    desk.turn_around(command("echo 1 > first"), meanwhile, writes("second", "2")).ok();
    desk.say("/undo");
    assert_eq!(
        desk.user("ls; cat mine theirs"),
        "by-command\ncreated\nmine\ntheirs\nedited\nother\n"
    );
    other.command("/undo");
    assert_eq!(desk.read("theirs"), "old\n");
}

fn what_the_user_does_while_a_command_runs_stays(desk: Desk) {
    desk.user("mkfifo ../started ../go-on; echo old > mine");
    // Opening a pipe to read it waits for a writer, which tells the user how far the command is.
    desk.world.model.push(command("echo 1 > first; cat ../started ../go-on; echo 2 > second"));
    desk.session.send("Go").ok();
    desk.user(": > ../started; echo edited > mine; echo new > created; : > ../go-on");
    desk.session.wait_until_idle();
    desk.say("/undo");
    assert_eq!(desk.user("ls; cat mine"), "created\nmine\nedited\n");
}

fn a_file_that_was_edited_since_stops_the_whole_undo(desk: Desk) {
    desk.user("echo old > a; echo old > b");
    desk.run("echo new | tee a b c");
    desk.user("echo NEW > b; echo unrelated > later");
    let why = desk.refused("/undo");
    assert_contains(&why, "b has been edited since");
    assert_lacks(&why, "later");

    assert_contains(desk.say("/undo --rest"), "Skipped:\n  b has been edited");
    assert_eq!(desk.user("ls; cat a b"), "a\nb\nlater\nold\nNEW\n");
    assert_contains(desk.say("/undo"), "No turn");

    // Neither the same bytes in a new file, nor what the user has put back, is in the way.
    desk.say("/redo");
    desk.user("echo old > b; cp c t; mv t c");
    desk.say("/undo");
    assert_eq!(desk.user("ls; cat a b"), "a\nb\nlater\nold\nold\n");
}

fn an_edit_between_two_of_the_turns_own_comes_back(desk: Desk) {
    desk.user("echo old > f");
    let editing = || drop(desk.user("echo mine >> f"));
    desk.turn_around(command("echo first >> f"), editing, command("echo clobbered > f")).ok();
    assert_contains(desk.say("/undo"), "f was changed by someone else during the turn");
    assert_eq!(desk.read("f"), "old\nfirst\nmine\n");

    let changing_mode = || drop(desk.user("chmod +x f"));
    desk.turn_around(command("echo bad > f"), changing_mode, command("echo worse > f")).ok();
    desk.say("/undo");
    assert_eq!(desk.user("test -x f; cat f"), "old\nfirst\nmine\n");
}

fn a_folder_that_was_a_file_is_not_deleted_with_the_users_file_in_it(desk: Desk) {
    desk.user("git init -q; echo '*.db' > .gitignore; echo file > x");
    desk.run("rm x; mkdir -p x/in; echo a > x/a");
    desk.user("echo rows > x/in/user.db");
    assert_contains(desk.refused("/undo"), "x/in/user.db");
    desk.user("mv x/in/user.db .");
    desk.say("/undo");
    assert_eq!(desk.read("x"), "file\n");
}

fn a_new_folder_stays_for_the_users_file_in_it(desk: Desk) {
    desk.turn([writes("new/deep/a", "a"), writes("new/other/b", "b")]);
    desk.user("echo mine > new/deep/mine");
    assert_contains(desk.say("/undo"), "is new, but holds new/deep/mine");
    assert_eq!(desk.user("find new"), "new\nnew/deep\nnew/deep/mine\n");
}

fn nothing_is_moved_or_restored_over_a_new_file(desk: Desk) {
    desk.user("mkdir d; echo a > a; echo b > b; echo c > d/c");
    desk.run("mv a moved; rm b d/c");
    desk.user("echo mine | tee a b; rmdir d");
    let why = desk.refused("/undo");
    for part in ["something else is at a", "b has been created since", "the folder d is gone"] {
        assert_contains(&why, part);
    }
}

fn a_redo_does_not_cost_what_was_written_since_the_undo(desk: Desk) {
    desk.user("echo old > f");
    desk.run("echo new | tee f g");
    desk.say("/undo");
    desk.user("echo mine > f");
    assert_contains(desk.refused("/redo"), "f has been edited since");
    desk.say("/redo --rest");
    assert_eq!(desk.user("cat f g"), "mine\nnew\n");
}

const TWO_BRANCHES: &str = "git init -q; echo a > a; git add .; git commit -qm first; git switch -qc stable
    for n in $(seq 40); do echo $n > file$n; done; git add .; git commit -qm second; git switch -q main";

fn a_switch_of_branches_is_named_and_not_undone(desk: Desk) {
    desk.user(TWO_BRANCHES);
    desk.run("echo earlier > notes");
    desk.run("git switch -q stable");
    assert_contains(desk.refused("/undo"), "switched git from main to stable");
    let on_stable = desk.tree();
    assert_contains(desk.say("/undo --rest"), "No file was changed");
    desk.holds(&on_stable);
    desk.say("/undo");
    assert_eq!(desk.user("git status --short"), "");
}

fn a_new_branch_and_a_commit_do_not_stop_an_undo(desk: Desk) {
    desk.user(TWO_BRANCHES);
    let said = desk.undoes_exactly("git switch -qc feature; echo b >> a; git commit -qam third");
    assert_contains(said, ".git is git's own");
    assert_eq!(desk.user("git log --format=%s"), "third\nfirst\n");

    desk.user("git checkout -qf main");
    desk.undoes_exactly("git checkout -qb f; echo f > f; git add f; git commit -qm f; git checkout -q main; git merge -q f");
    desk.user("git checkout -qf --detach stable");
    desk.undoes_exactly("git reset -q --hard HEAD~1");
}

fn work_that_a_switch_has_discarded_can_be_had_back(desk: Desk) {
    desk.user(&format!("{TWO_BRANCHES}; git switch -q stable; echo precious >> file1"));
    desk.run("git switch -qf main");
    desk.say("/undo file1");
    assert_eq!(desk.user("ls; cat file1"), "a\nfile1\n1\nprecious\n");

    desk.say("/redo");
    desk.user("git switch -q stable");
    assert_contains(desk.refused("/undo"), "/undo --force");
    desk.say("/undo --force");
    assert_eq!(desk.read("file1"), "1\nprecious\n");
    desk.say("/redo");
    assert_eq!(desk.user("git status --short"), "");
}

fn no_code_of_a_nested_repository_runs(desk: Desk) {
    desk.user(
        r#"git init -q; git init -q nested; cd nested; echo n > n; git add n; git commit -qm n; cd ..; git add . 2>&1
        git -C nested config core.fsmonitor "echo ran >> $PWD/ran; false""#,
    );
    desk.turn([writes("f", "new"), command("echo more >> nested/n")]);
    for command in ["/diff", "/undo", "/redo"] {
        desk.say(command);
    }
    assert!(!desk.has("ran"));
    desk.user("git -C nested status");
    assert!(desk.has("ran"), "the trap does not work");
}

fn an_undo_never_puts_a_commands_hook_in_place(desk: Desk) {
    desk.user("git init -q");
    let planting =
        "for f in hooks/pre-commit config.worktree; do echo planted > .git/$f; rm .git/$f; done";
    desk.turn([command(&format!("{planting}; echo > f"))]);
    desk.say("/undo --force");
    assert_eq!(desk.user("grep -rl planted . || true"), "");
}

fn a_subagent_narrows_with_its_parent_and_stays_so(desk: Desk) {
    let (narrowed, widened) = (Gate::new(), Gate::new());
    let model = &desk.world.model;
    model.push(Reply::call("delegate", json!({ "task": "Write" }))).push(command("echo > before"));
    model.push(command("echo > narrowed").held_by(&narrowed));
    model.push(writes("widened", "").held_by(&widened));
    desk.session.send("Go").ok();
    narrowed.wait_until_reached();
    desk.say("/sandbox read-only");
    narrowed.open();
    widened.wait_until_reached();
    desk.say("/sandbox workspace-write");
    widened.open();
    let request = desk.session.wait_for_approval();
    decide(&desk.session, &request, json!({ "allow": false })).ok();
    desk.session.wait_until_idle();
    assert_eq!(desk.user("ls"), "before\n");
}
