//! Which turn a change belongs to, and which turn an undo takes.

use sideroom_test_support::steps::*;
use sideroom_test_support::*;

use crate::desk::*;

crate::tests![
    turns_are_undone_and_redone_in_order_and_the_users_git_state_is_left_alone,
    a_turn_that_changed_only_an_ignored_file_is_the_one_that_is_undone,
    a_turn_that_changed_only_build_output_is_passed_over_by_name,
    a_path_undoes_only_that_and_what_it_needs,
    many_new_files_are_still_known_after_a_later_turn_is_undone,
    an_approved_change_in_a_read_only_session_is_undone,
    an_approved_change_in_a_side_chat_is_undone_from_the_main_session,
    an_aside_cannot_undo,
    a_turn_that_a_kill_ended_is_undone,
    a_command_that_a_kill_ended_is_undone,
    nothing_is_undone_while_a_turn_runs,
    a_subagents_changes_belong_to_the_turn_that_delegated,
    subagents_at_once_lose_none_of_each_others_changes_and_are_undone_together,
    a_jobs_changes_belong_to_the_turn_that_started_it,
    the_model_is_told_what_was_undone,
];

fn turns_are_undone_and_redone_in_order_and_the_users_git_state_is_left_alone(desk: Desk) {
    desk.user("git init -q; echo committed > a; git add .; git commit -qm first; echo s > staged; git add staged; printf mine > a");
    let git =
        || desk.user("git status -s; git count-objects; git for-each-ref; git ls-files --stage");
    let before = git();
    desk.turn([reads("a"), writes("a", "one")]);
    desk.run("printf two > a");
    desk.run("true");
    assert_contains(desk.say("/diff"), "+two");
    for (command, content) in [
        ("/undo", "one"),
        ("/undo", "mine"),
        ("/redo", "one"),
        ("/redo", "two"),
        ("/undo", "one"),
        ("/undo", "mine"),
    ] {
        desk.say(command);
        assert_eq!(desk.read("a"), content, "{command}");
    }
    assert_contains(desk.say("/undo"), "No turn");
    assert_eq!(git(), before);
    assert_contains(desk.server.session().command("/redo"), "no undo");
}

fn a_turn_that_changed_only_an_ignored_file_is_the_one_that_is_undone(desk: Desk) {
    desk.user("git init -q; echo '*.local' > .gitignore; echo old | tee a.local forced.local; git add -f forced.local");
    desk.turn([writes("app.py", "print()")]);
    for name in ["a.local", "forced.local"] {
        desk.turn([edits(name, "old", "new")]);
        desk.say("/undo");
        assert_eq!(desk.read(name) + &desk.read("app.py"), "old\nprint()");
    }
}

fn a_turn_that_changed_only_build_output_is_passed_over_by_name(desk: Desk) {
    desk.user("mkdir target; touch target/CACHEDIR.TAG");
    desk.run("echo > source");
    desk.run("echo > target/built");
    let said = desk.say("/undo");
    assert_contains(&said, "remove  source");
    assert_contains(said.split_once("Passed over").unwrap().1, "target");
}

fn a_path_undoes_only_that_and_what_it_needs(desk: Desk) {
    desk.user("mkdir -p d/e; echo x > d/e/x; echo y > d/y; echo m > m");
    let before = desk.tree();
    desk.run("echo earlier > earlier");
    desk.turn([
        writes("a.txt", "a"),
        writes("b c.txt", "b"),
        command("rm -r d; mv m n; echo new > m"),
    ]);
    let after = desk.tree();
    for (path, left) in [
        ("a.txt", "./b c.txt ./earlier ./m ./n"),
        ("\"b c.txt\"", "./earlier ./m ./n"),
        ("./d/e/x", "./d ./d/e ./d/e/x ./earlier ./m ./n"),
        ("n", "./d ./d/e ./d/e/x ./earlier ./m"),
        ("earlier", "./d ./d/e ./d/e/x ./m"),
    ] {
        desk.say(&format!("/undo {path}"));
        assert_eq!(desk.user("find . -mindepth 1 | LC_ALL=C sort").trim().replace('\n', " "), left);
    }
    assert_contains(
        desk.say("/undo untouched"),
        "No turn of this session has changes to untouched",
    );
    desk.say("/undo");
    desk.holds(&before);
    (0..6).for_each(|_| drop(desk.say("/redo")));
    desk.holds(&after);
}

fn many_new_files_are_still_known_after_a_later_turn_is_undone(desk: Desk) {
    desk.run("seq 600 | split -l 1 -a 3; seq 1000000 > large");
    desk.run("sed -i 's/$/!/' x* large");
    desk.say("/undo");
    desk.say("/undo");
    desk.holds(&Tree::default());
}

fn allowing(desk: &Desk, session: &Session, call: Reply, start: &str) {
    desk.world.model.push(call);
    desk.session.send(start).ok();
    decide(session, &session.wait_for_approval(), json!({ "allow": true })).ok();
    session.wait_until_idle();
}

fn an_approved_change_in_a_read_only_session_is_undone(desk: Desk) {
    desk.say("/sandbox read-only");
    let asking = json!({ "command": "echo > f", "access": "write", "reason": "to write" });
    for call in [writes("f", "new"), Reply::call("bash", asking)] {
        allowing(&desk, &desk.session, call, "Go");
        assert!(desk.has("f"));
        desk.say("/undo");
        assert!(!desk.has("f"));
    }
}

fn an_approved_change_in_a_side_chat_is_undone_from_the_main_session(desk: Desk) {
    desk.user("echo old > f");
    let mut events = desk.server.events_after(desk.server.seq());
    desk.world.model.push(edits("f", "old", "new"));
    desk.say("/btw Change it");
    let request = events.wait_where("approval.requested", |_| true);
    decide(&desk.session, &request, json!({ "allow": true })).ok();
    desk.server.attach(&text(&request["session"])).wait_until_idle();
    assert_eq!(desk.read("f"), "new\n");
    let desk = desk.restarted_with("");
    desk.say("/undo");
    assert_eq!(desk.read("f"), "old\n");
}

fn an_aside_cannot_undo(desk: Desk) {
    desk.run("echo > f");
    assert_contains(desk.session.aside("Go").send("/undo").fails(403), "read-only");
    assert!(desk.has("f"));
}

fn a_turn_that_a_kill_ended_is_undone(desk: Desk) {
    let gate = Gate::new();
    desk.world.model.push(writes("a", "new")).push(command("echo new > b"));
    desk.world.model.push(Reply::text("Never.").held_by(&gate));
    desk.session.send("Go").ok();
    gate.wait_until_reached();
    let desk = desk.restarted_with("");
    desk.user("echo mine > a");
    assert_contains(desk.refused("/undo"), "a has been edited since");
    desk.user("printf new > a");
    desk.say("/undo");
    desk.holds(&Tree::default());
}

fn a_command_that_a_kill_ended_is_undone(desk: Desk) {
    desk.user("mkfifo ../started; mkdir d; echo old | tee a b");
    let before = desk.tree();
    desk.world
        .model
        .push(command("rm a; mv d e; exec 3> b; echo half >&3; cat ../started; sleep 300"));
    desk.session.send("Go").ok();
    desk.user(": > ../started");
    let desk = desk.restarted_with("");
    desk.say("/undo");
    desk.holds(&before);
}

fn nothing_is_undone_while_a_turn_runs(desk: Desk) {
    desk.run("echo > f");
    let _gate = hold_answer(&desk.world, || desk.session.send("Think").ok());
    assert_contains(desk.refused("/undo"), "a turn is running");
    desk.world
        .run(&["--session", &desk.session.id, "/undo"])
        .fails_saying(&["another Sideroom process"]);
    assert!(desk.has("f"));
}

fn a_subagents_changes_belong_to_the_turn_that_delegated(desk: Desk) {
    let delegating = Reply::call("delegate", json!({ "task": "Write" }));
    desk.turn([
        delegating,
        writes("a", "a"),
        command("echo > b"),
        Reply::text("Written."),
        writes("c", "c"),
    ]);
    assert_eq!(desk.user("ls"), "a\nb\nc\n");
    desk.say("/undo");
    desk.holds(&Tree::default());
}

fn subagents_at_once_lose_none_of_each_others_changes_and_are_undone_together(desk: Desk) {
    const EDITS: usize = 10;
    const NAMES: [&str; 3] = ["a", "b", "c"];
    let lines = |mark| {
        NAMES.map(|name| (0..EDITS).map(|at| format!("{name}{at}{mark}\n")).collect::<String>())
    };
    desk.world.write("shared", lines("?").concat());
    desk.user("echo old | tee log a b c");
    let before = Tree::of(&desk.world.workspace);
    desk.world.model.answer_with(|request| {
        let (name, step) = (request.last_user_text(), request.results().len());
        match step {
            _ if !NAMES.contains(&name) && step > 0 => Reply::text("All done."),
            _ if !NAMES.contains(&name) => NAMES.iter().fold(Reply::empty(), |reply, name| {
                reply.and_call("delegate", json!({ "task": name }))
            }),
            ..EDITS => {
                let [old, new] = ["?", "!"].map(|mark| format!("{name}{step}{mark}"));
                Reply::call("edit", json!({ "path": "shared", "old_text": old, "new_text": new }))
            }
            EDITS => command(&format!("echo {name} >> log; mkdir -p moved; mv {name} moved")),
            _ => Reply::text("Done."),
        }
    });
    desk.session.ask("Go");
    assert_eq!(desk.world.read("shared").unwrap(), lines("!").concat());
    assert_eq!(desk.user("sort log; ls moved"), "a\nb\nc\nold\na\nb\nc\n");
    let after = Tree::of(&desk.world.workspace);
    desk.say("/undo");
    desk.holds(&before);
    desk.say("/redo");
    desk.holds(&after);
}

fn a_jobs_changes_belong_to_the_turn_that_started_it(desk: Desk) {
    desk.user("mkfifo ../go-on ../done; echo old | tee a b");
    let line =
        "echo early >> a; cat ../go-on; echo late >> a; mv b c; mkdir d; cat ../done; sleep 300";
    start_job(&desk.world, &desk.session, line);
    desk.run("echo > by-the-next-turn");
    desk.user(": > ../go-on; : > ../done; echo mine > mine");
    desk.say("/undo");
    assert_eq!(desk.user("ls"), "a\nc\nd\nmine\n");
    desk.say("/undo");
    assert_eq!(desk.user("ls; cat a"), "a\nb\nmine\nold\n");
}

fn the_model_is_told_what_was_undone(desk: Desk) {
    desk.run("echo > made.txt");
    desk.say("/undo");
    desk.session.ask("And now?");
    assert!(last_request(&desk.world).mentions("has undone changes of yours:\n  remove  made.txt"));
}
