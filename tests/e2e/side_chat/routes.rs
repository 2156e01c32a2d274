use sideroom_test_support::*;

use super::*;

#[test]
fn open_stop_and_close_are_idempotent() {
    let mut side = Side::closed();
    for action in ["stop", "close", "open", "open", "stop"] {
        side.post(action).ok();
    }
    side.turn("Hello").ok();
    side.answer();
    let fork = side.fork();
    assert_eq!(side.post("open").ok()["session"], *fork.id);
    assert_eq!(fork.state()["posture"]["tools"], "none");
    for action in ["stop", "stop", "close", "close"] {
        side.post(action).ok();
    }
    side.server.get(&fork.path("")).fails(404);
}

#[test]
fn a_turn_returns_at_once_and_streams_frames_that_end_with_the_whole_text() {
    let mut side = Side::closed().opened();
    let mut run = Value::Null;
    let gate = hold_answer(&side.world, || run = side.turn("Why?").ok()["run_id"].take());
    side.events.wait_where(RESULT, |frame| frame["content"] == "Well, ");
    gate.open();
    side.answer();
    let frames = side.events.seen(RESULT);
    let said: Vec<_> =
        frames.iter().map(|it| json!([it["role"], it["content"], it["final"]])).collect();
    let expected = json!([
        ["user", "Why?", null],
        ["assistant", "Well, ", null],
        ["assistant", "done.", null],
        ["assistant", "Well, done.", true],
    ]);
    assert_eq!(json!(said), expected);
    for frame in frames {
        let common = json!([frame["slot"], frame["run_id"], frame["kind"], frame["is_error"]]);
        assert_eq!(common, json!([side.parent.id, run, "side", false]));
        assert!(frame["ts"].is_f64());
    }
}

#[test]
fn a_failed_or_stopped_answer_ends_with_a_final_frame_that_says_so() {
    let mut side = Side::closed().opened();
    side.world.model.push(Reply::error(400, "not today"));
    side.turn("Why?").ok();
    let failed = side.ending();
    assert_eq!(failed["is_error"], true);
    assert_contains(text(&failed["content"]), "not today");

    let _gate = side.hold();
    side.events.wait_where(RESULT, |frame| frame["content"] == "Well, ");
    side.post("stop").ok();
    let stopped = side.ending();
    assert_eq!((&stopped["stopped"], &stopped["content"]), (&json!(true), &json!("Well, ")));
}

#[test]
fn a_question_is_at_most_32768_utf8_bytes_in_edits_too() {
    let side = Side::closed().opened();
    let _gate = side.hold();
    let longest = "é".repeat(16_384);
    let entry = side.entry(&side.turn(&longest).ok());
    for refused in [format!("{longest}x"), " \n".into(), String::new()] {
        side.turn(&refused).fails(400);
        side.steer(&refused).fails(400);
        side.server.patch(&entry, json!({ "content": refused })).fails(400);
    }
    assert_contains(side.turn(&format!("{longest}x")).fails(400), "32768");
    side.fork().send(&format!("{longest}x")).fails(413);
    assert!(side.queue() == [longest]);
}

#[test]
fn the_limit_on_questions_can_be_raised() {
    let world = echoing();
    world.configure("[plugins.side-chat]\nmax_question_bytes = 40000");
    Side::beside(world, json!({})).opened().turn(&"x".repeat(40_000)).ok();
}

#[test]
fn each_refusal_has_its_status() {
    let side = Side::closed();
    let (unknown, edit) = (side.path("/queue/unknown"), json!({ "content": "a" }));
    side.turn("not open").fails(409);
    side.server.patch(&unknown, &edit).fails(409);
    for action in ["open", "turn", "stop", "close"] {
        let path = format!("/api/chat/slots/unknown/side/{action}");
        side.server.post(&path, json!({ "question": "a" })).fails(404);
    }
    let side = side.opened();
    for body in ["not json", "{}", r#"{"question": 7}"#, r#"{"question": "a", "steer": "yes"}"#] {
        side.server.post(&side.path("/turn"), body).fails(400);
    }
    side.server.delete(&unknown).fails(404);
    let _gate = side.hold();
    side.server.patch(&unknown, &edit).fails(404);
    side.steer("a steer counts too").ok();
    (0..19).for_each(|_| drop(side.turn("queued").ok()));
    side.turn("one too many").fails(429);
    side.steer("one too many").fails(429);
    side.post("close").ok();
    side.turn("closed").fails(409);
}

#[test]
fn first_questions_that_race_share_one_side_chat() {
    let side = Side::closed().opened();
    at_once(8, |index| side.turn(&format!("question {index}")).ok());
    side.fork().wait_until_idle();
    assert_eq!(side.fork().texts("user").len(), 8);
}
