//! What a side chat sees, and what it leaves alone.

use sideroom_test_support::*;

use super::*;

#[test]
fn a_side_question_starts_with_its_parents_bytes_and_leaves_none_of_its_own() {
    for (format, command) in Format::ALL.into_iter().zip(["/side", "/btw"]) {
        let world = echoing().speaking(format);
        let question = format!("{command} a private question");
        let model = format!("{}/special", format.provider());
        let messages = ["the main task", &question, "go on"];
        let output = world
            .run(&[&["--model", &model, "--effort", "high"], &messages[..]].concat())
            .succeeds();
        assert_eq!(output.stdout, "re: the main task\nre: a private question\nre: go on\n");
        let [first, side, next] = &world.model.requests()[..] else { panic!("{output}") };
        assert!(side.extends(first) && next.extends(first));
        assert_eq!((&*side.model, side.effort.as_deref()), ("special", Some("high")));
        let [.., answer, boundary, _] = &side.messages[..] else { panic!("{side}") };
        assert_eq!(answer.text, "re: the main task");
        assert_contains(&boundary.text, "for reference only");
        assert_eq!(next.texts(Role::User), ["the main task", "go on"]);
        assert_lacks(next.json().to_string(), "private");
        assert!(world.files_holding("a private question").is_empty());
        assert!(!world.files_holding("the main task").is_empty());
    }
}

#[test]
fn a_side_chat_touches_no_log_list_or_file_and_a_restart_drops_it() {
    let mut side = Side::closed();
    side.parent.ask("the main task");
    let log = side.parents_log();
    side.world.model.push(Reply::call("grep", json!({ "pattern": "private", "path": ".." })));
    side.ask("/btw a private question");
    let _gate = side.hold();
    side.turn("a private entry").ok();
    assert_eq!(side.parents_log(), log);
    assert_eq!(session_ids(&side.server), [side.parent.id.clone()]);
    let fork = side.fork();
    for trace in ["private", &fork.id] {
        assert!(side.world.files_holding(trace).is_empty(), "{trace}");
    }

    side.server.kill();
    side.server = side.world.serve();
    assert_eq!((&side.state()["open"], side.queue().len()), (&json!(false), 0));
    side.server.get(&fork.path("")).fails(404);
}

#[test]
fn the_first_question_freezes_the_snapshot() {
    let mut side = Side::closed().opened();
    side.parent.ask("after the opening");
    side.ask("/side one");
    side.parent.ask("after the first question");
    side.ask("/side two");
    let request = last_request(&side.world);
    assert!(request.mentions("after the opening") && request.mentions("re: one"));
    assert!(!request.mentions("after the first question"));
}

#[test]
fn it_answers_during_the_parents_first_turn_and_is_never_steered_in() {
    let mut side = Side::closed();
    side.world.model.push(Reply::call("glob", json!({ "pattern": "*" })));
    let gate = hold_answer(&side.world, || side.parent.send("the main task").ok());
    assert_eq!(side.parent.steer("/side What now?").ok()["status"], "command");
    assert_eq!(side.answer(), "re: What now?");
    let request = last_request(&side.world);
    assert!(request.extends(&side.world.model.requests()[1]));
    assert!(request.results().len() == 1 && !request.mentions("Well, "));
    assert_eq!(side.parent.state()["running"], true);
    gate.open();
    side.parent.wait_until_idle();
    assert_eq!(side.parent.texts("user"), ["the main task"]);
}

#[test]
fn a_steer_and_an_entry_in_the_side_never_reach_a_busy_parent() {
    let mut side = Side::closed().opened();
    let parents = hold_answer(&side.world, || side.parent.send("the main task").ok());
    let sides = side.hold();
    side.steer("side steer").ok();
    side.turn("side entry").ok();
    parents.open();
    side.parent.wait_until_idle();
    side.parent.ask("go on");
    assert_eq!(last_request(&side.world).texts(Role::User), ["the main task", "go on"]);
    sides.open();
    assert_eq!(
        [(); 3].map(|()| side.answer()),
        ["Well, done.", "re: side steer", "re: side entry"]
    );
    let frames = side.events.frames.iter().filter(|it| it.data["session"] == *side.parent.id);
    frames.for_each(|frame| assert_lacks(frame.data.to_string(), "side steer"));
}

#[test]
fn stopping_and_closing_the_side_leaves_the_parents_approval_waiting() {
    let side = Side::beside(echoing(), json!({ "mode": "read-only" })).opened();
    side.world.model.push(Reply::call("write", writing("a.txt")));
    side.parent.send("Change it").ok();
    let request = side.parent.wait_for_approval();
    let gate = side.hold();
    side.post("stop").ok();
    gate.wait_until_abandoned();
    side.post("close").ok();
    assert_eq!(side.parent.state()["approvals"], json!([request]));
    decide(&side.parent, &request, json!({ "allow": true })).ok();
    side.parent.wait_until_idle();
    assert!(side.world.read("a.txt").is_some());
}

#[test]
fn each_session_has_its_own_side_chat_which_ends_with_it() {
    let mut side = Side::closed().opened();
    let gate = side.hold();
    side.turn("queued").ok();
    let (fork, other) = (side.fork(), side.server.session());
    assert_contains(other.command("/side-close"), "No side chat");
    side.server.delete(&side.parent.path("")).ok();
    gate.wait_until_abandoned();
    let returned = side.events.wait_where(QUEUE, |frame| frame["action"] == "cancel");
    assert_eq!(returned["content"], "queued");
    side.server.get(&fork.path("")).fails(404);
    side.turn("late").fails(404);
}
