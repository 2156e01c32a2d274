use sideroom_test_support::*;

use super::*;

#[test]
fn side_refuses_every_tool_call_and_an_empty_answer_shows_a_fallback() {
    let mut side = Side::closed();
    side.world.write("a.txt", "file content");
    side.world.model.push(Reply::call("read", json!({ "path": "a.txt" }))).push(Reply::empty());
    assert_contains(side.ask("/side Read it"), "no answer");
    assert_contains(last_result(&side.fork()).error(), "no tool runs");
    assert_eq!(side.ask("/side Again"), "re: Again");
    assert_eq!(side.events.wait_for("view.show")["panel"], "side");
}

#[test]
fn btw_reads_needs_approval_to_change_and_side_goes_on_in_its_posture() {
    let mut side = Side::beside(echoing(), json!({ "mode": "full-access" }));
    side.world.write("a.txt", "file content");
    side.ask("/btw Hello");
    let (fork, read) = (side.fork(), json!({ "path": "a.txt" }));
    side.world.model.push(Reply::call("read", read));
    side.ask("/side Read it");
    assert_contains(last_result(&fork).ok(), "file content");

    let world = &side.world;
    for allow in [false, true] {
        use_tool_deciding(world, &fork, ("write", writing("b.txt")), json!({ "allow": allow }));
        assert_eq!(world.read("b.txt").is_some(), allow);
    }
    let job = json!({ "command": "true", "background": true });
    assert_contains(use_tool(world, &fork, "bash", job).error(), "background");
    side.server.patch(&fork.path(""), json!({ "mode": "workspace-write" })).fails(403);
}

#[test]
fn btw_refuses_plugins_tools_while_their_guards_still_apply() {
    let mut side = Side::beside(echoing().with_plugin(fixture("probe")), json!({}));
    side.parent.command("/probe on before-tool deny secret");
    side.ask("/btw Hello");
    let (world, fork) = (&side.world, side.fork());
    assert!(last_request(world).tool_names().contains(&"probe"));
    assert_contains(use_tool(world, &fork, "probe", json!({ "act": "" })).error(), "built-in");
    let denial = use_tool(world, &fork, "read", json!({ "path": "secret" })).error();
    assert_contains(denial, "Denied by the plugin probe");
}

#[test]
fn btw_replaces_the_side_chat_and_nothing_late_shows_in_the_new_one() {
    let mut side = Side::closed();
    let gate = hold_answer(&side.world, || side.parent.command("/btw the old question"));
    let old = side.fork();
    let old_run = side.events.wait_where(RESULT, |it| it["content"] == "Well, ")["run_id"].take();
    side.turn("still waiting").ok();
    assert_contains(side.parent.command("/btw the new question"), "still waiting");
    gate.open();
    assert_eq!(side.answer(), "re: the new question");
    side.ask("/side And then?");
    assert!(!last_request(&side.world).mentions("the old question"));
    assert_eq!(side.events.seen(RESULT).iter().filter(|it| it["run_id"] == old_run).count(), 2);
    old.send("late").fails(404);
}

#[test]
fn a_refused_or_bare_btw_leaves_the_old_side_chat_open() {
    let mut side = Side::closed();
    side.ask("/side Hello");
    let before = side.state();
    side.parent.send(&format!("/btw {}", "x".repeat(32_769))).fails(400);
    side.parent.command("/btw");
    assert_eq!(side.state(), before);
}

#[test]
fn racing_btws_leave_one_side_chat() {
    let mut side = Side::closed();
    at_once(6, |index| side.parent.command(&format!("/btw question {index}")));
    let survivor = side.fork();
    survivor.wait_until_idle();
    for _ in 0..5 {
        assert_ne!(side.events.wait_for("session.closed")["session"], *survivor.id);
    }
}

#[test]
fn bare_and_closing_commands_are_harmless_when_none_is_open() {
    let mut side = Side::closed();
    for line in ["/side", "/btw", "/side-close", "/btw-close"] {
        side.parent.command(line);
        assert_eq!(side.state()["open"], false);
    }
    for line in ["/side-keep", "/side-send"] {
        assert_contains(side.parent.send(line).fails(409), "/side QUESTION");
    }
    assert_eq!(side.world.model.request_count(), 0);
    for line in ["/side-close", "/btw-close"] {
        side.ask("/side Hello");
        assert_eq!(last_request(&side.world).count("Hello"), 1);
        assert_contains(side.parent.command(line), "Closed");
    }
}

#[test]
fn keep_makes_a_durable_session_without_a_model_call_or_the_boundary() {
    let mut side = Side::closed();
    side.parent.ask("the main task");
    side.ask("/side a question");
    let gate = side.hold();
    assert_contains(side.parent.send("/side-keep").fails(409), "still answering");
    gate.open();
    side.answer();
    let (log, requests) = (side.parents_log(), side.world.model.request_count());
    let kept = side.parent.command("/side-keep").rsplit(' ').next().unwrap().to_owned();
    assert_eq!((side.parents_log(), side.world.model.request_count()), (log, requests));
    assert_eq!(side.state()["open"], false);
    side.server.kill();

    let (world, server) = (&side.world, side.world.serve());
    assert!(session_ids(&server).contains(&kept));
    write(world, &server.attach(&kept), "a.txt").ok();
    let asked = ["the main task", "a question", "first", "Use a tool"];
    assert_eq!(last_request(world).texts(Role::User), asked);
}

#[test]
fn send_hands_the_last_answer_over_as_one_attributed_capped_notice() {
    let mut side = Side::closed();
    side.ask("/side the earlier question");
    side.world.model.push(Reply::text("雪".repeat(40_000)));
    side.ask("/side the last question");
    side.parent.command("/side-send");
    assert_eq!(side.parent.state()["running"], false);
    side.parent.ask("go on");
    side.parent.ask("and on");
    let [notice] = &side.parent.texts("notice")[..] else { panic!("expected one notice") };
    assert_contains(notice, "side-chat");
    assert_contains(notice, "the last question");
    assert_lacks(notice, "the earlier question");
    assert!(notice.contains("雪雪") && notice.len() <= 32 * 1024);
    assert_eq!(last_request(&side.world).count(notice), 1);
}

#[test]
fn a_side_question_that_fails_exits_1() {
    let world = echoing();
    world.model.push(Reply::error(400, "not today"));
    world.run(&["/side Why?"]).fails_saying(&["not today"]);
}
