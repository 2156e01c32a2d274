//! Changes that were found by comparing, or after a kill, may be anyone's. An undo asks first.

use sideroom_test_support::steps::*;
use sideroom_test_support::*;

use crate::desk::*;

crate::tests![
    an_unconfined_commands_changes_are_undone_once_the_user_agrees,
    an_unconfined_job_is_not_passed_over_in_silence,
    the_changes_of_an_mcp_tool_are_undone_once_the_user_agrees,
    a_file_that_a_job_still_has_open_is_asked_about,
];

fn unconfined(desk: &Desk, command: &str, background: bool) -> String {
    let arguments = json!({ "command": command, "access": "unconfined", "reason": "test", "background": background });
    use_tool_deciding(&desk.world, &desk.session, ("bash", arguments), json!({ "allow": true }))
        .1
        .ok()
}

fn an_unconfined_commands_changes_are_undone_once_the_user_agrees(desk: Desk) {
    desk.user("mkdir d; echo old | tee a d/b c; chmod 600 a; ln -s a link; echo same > untouched");
    let before = desk.tree();
    unconfined(&desk, "echo new > a; mv d e; rm link; chmod +x c; echo > made", false);
    let after = desk.tree();

    let (question, answer) = desk.answering("/undo", false);
    assert_contains(&question, "restore d/b");
    assert_lacks(&question, "untouched");
    assert_contains(answer.fails(409), "Nothing was undone");
    desk.world.run(&["--session", &desk.session.id, "/undo"]).fails_saying(&["needs your yes"]);
    desk.holds(&after);

    desk.answering("/undo", true).1.ok();
    desk.holds(&before);
    desk.say("/redo");
    desk.holds(&after);
}

fn an_unconfined_job_is_not_passed_over_in_silence(desk: Desk) {
    desk.run("echo > earlier");
    unconfined(&desk, "true", true);
    assert_contains(desk.refused("/undo"), "a job that could not be watched");
    desk.say("/undo --rest");
    desk.say("/undo");
    desk.holds(&Tree::default());
}

fn the_changes_of_an_mcp_tool_are_undone_once_the_user_agrees(desk: Desk) {
    let (script, log) =
        (in_checkout("tests/protocols/server.sh"), desk.world.workspace.join("log"));
    let server = json!({ "command": "sh", "args": [script], "env": { "LOG": log } });
    desk.world.write(
        desk.world.home.join("mcp.json"),
        json!({ "mcpServers": { "db": server } }).to_string(),
    );
    let desk = desk.restarted_with("");
    desk.turn([Reply::call("db__change", "{}")]);
    assert_eq!(desk.read("log"), "started\nchanged\n");
    desk.answering("/undo", true).1.ok();
    assert_eq!(desk.read("log"), "started\n");
}

fn a_file_that_a_job_still_has_open_is_asked_about(desk: Desk) {
    desk.user("mkfifo ../started");
    start_job(
        &desk.world,
        &desk.session,
        "echo > closed; exec > server.log; cat ../started; sleep 300",
    );
    desk.user(": > ../started");
    let (question, answer) = desk.answering("/undo", true);
    assert_contains(&question, "server.log");
    assert_lacks(&question, "closed");
    answer.ok();
    desk.holds(&Tree::default());
}
