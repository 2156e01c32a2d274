//! Steering and queueing in a side chat.

use sideroom_test_support::*;

use super::*;

#[test]
fn entries_are_pushed_edited_cancelled_and_drained_with_a_frame_each() {
    let mut side = Side::closed().opened();
    let gate = side.hold();
    let [a, b, c] = ["a", "b", "c"].map(|question| side.turn(question).ok());
    assert_eq!(c, json!({ "queued": true, "queue_id": c["queue_id"], "depth": 3 }));
    assert_eq!(
        side.server.patch(&side.entry(&a), json!({ "content": "A" })).ok(),
        json!({ "depth": 3 })
    );
    assert_eq!(side.server.delete(&side.entry(&b)).ok(), json!({ "content": "b", "depth": 2 }));
    gate.open();
    assert_eq!([(); 3].map(|()| side.answer()), ["Well, done.", "re: A", "re: c"]);

    let frames = side.events.seen(QUEUE);
    assert!(frames.iter().all(|frame| frame["slot"] == *side.parent.id && frame["ts"].is_f64()));
    let brief = |it: &&Value| json!([it["action"], it["queue_id"], it["content"], it["depth"]]);
    let [a, b, c] = [&a, &b, &c].map(|receipt| &receipt["queue_id"]);
    let expected = json!([
        ["push", a, "a", 1],
        ["push", b, "b", 2],
        ["push", c, "c", 3],
        ["edit", a, "A", 3],
        ["cancel", b, "b", 2],
        ["drain", a, "A", 1],
        ["drain", c, "c", 0],
    ]);
    assert_eq!(frames.iter().map(brief).collect::<Value>(), expected);
}

#[test]
fn a_steer_enters_the_running_turn_and_its_frame_is_marked() {
    let (mut side, gate) = (Side::closed().opened(), Gate::new());
    side.world.model.push(Reply::call("glob", json!({ "pattern": "*" })).held_by(&gate));
    let run = side.turn("first").ok()["run_id"].take();
    gate.wait_until_reached();
    assert!(side.steer("turn left").ok()["steer_id"].is_string());
    gate.open();
    let marked = side.events.wait_where(RESULT, |frame| frame["steer"] == true);
    assert_eq!(
        json!([marked["role"], marked["content"], marked["run_id"]]),
        json!(["user", "turn left", run])
    );
    let ending = side.ending();
    assert_eq!((&ending["run_id"], &ending["content"]), (&run, &json!("re: turn left")));
    assert!(side.events.seen(QUEUE).is_empty());
}

#[test]
fn stop_demotes_a_steer_to_the_front_and_a_refused_question_resumes_the_queue() {
    let mut side = Side::closed().opened();
    let _gate = side.hold();
    side.turn("queued").ok();
    let steer = side.steer("steered").ok();
    assert_eq!(side.post("stop").ok()["running"], false);
    let demoted = side.events.wait_where(QUEUE, |frame| frame["front"] == true);
    assert_eq!((&demoted["action"], &demoted["queue_id"]), (&json!("push"), &steer["steer_id"]));
    assert_eq!(side.queue(), ["steered", "queued"]);
    side.ending();
    side.turn("").fails(400);
    assert_eq!([(); 2].map(|()| side.answer()), ["re: steered", "re: queued"]);
}

#[test]
fn a_rate_limit_holds_five_entries_and_they_resume_in_order() {
    let mut side = Side::closed().opened();
    let (gate, queued) = (side.hold(), ["1", "2", "3", "4", "5"]);
    queued.iter().for_each(|question| drop(side.turn(question).ok()));
    side.world.model.push(Reply::error(429, "slow down").with_header("retry-after", 3600));
    gate.open();
    side.events.wait_where(RESULT, |frame| frame["is_error"] == true);
    assert_eq!(side.events.wait_where(QUEUE, |frame| frame["front"] == true)["content"], "1");
    assert_eq!(side.queue(), queued);
    assert_eq!(side.steer("6").ok()["demoted"], true);
    side.fork().wait_until_idle();
    assert_eq!(side.fork().texts("user"), ["first", "1", "2", "3", "4", "5", "6"]);
}

#[test]
fn an_entry_that_has_just_drained_is_not_found() {
    let side = Side::closed().opened();
    let gate = side.hold();
    let entry = side.entry(&side.turn("second").ok());
    let _second = hold_answer(&side.world, || gate.open());
    side.server.patch(&entry, json!({ "content": "late" })).fails(404);
    side.server.delete(&entry).fails(404);
    assert_eq!(side.turn("third").ok()["depth"], 1);
}

#[test]
fn twenty_steers_at_once_each_arrive_once() {
    let side = Side::closed().opened();
    let gate = side.hold();
    at_once(21, |index| match index {
        20 => gate.open(),
        _ => drop(side.steer(&format!("{index:02}")).ok()),
    });
    side.fork().wait_until_idle();
    let mut arrived = side.fork().texts("user").split_off(1);
    arrived.sort();
    assert_eq!(arrived, (0..20).map(|index| format!("{index:02}")).collect::<Vec<_>>());
}

#[test]
fn close_hands_back_what_was_not_delivered_and_a_reopened_chat_is_fresh() {
    let mut side = Side::closed().opened();
    let gate = side.hold();
    let entry = side.entry(&side.turn("queued").ok());
    side.steer("steered").ok();
    assert_eq!(column(&side.post("close").ok()["undelivered"], "content"), ["steered", "queued"]);
    gate.wait_until_abandoned();
    side.post("open").ok();
    side.turn("afresh").ok();
    assert_eq!(side.answer(), "re: afresh");
    side.server.delete(&entry).fails(404);
    assert_eq!(side.fork().texts("user"), ["afresh"]);
    assert_eq!(side.world.model.request_count(), 2);
}

#[test]
fn a_trap_or_the_loss_of_all_instances_mid_answer_loses_nothing() {
    let world = echoing();
    world.configure("[limits]\nguest_memory_bytes = 3_000_000");
    let mut side = Side::beside(world, json!({})).opened();
    let gate = side.hold();
    side.events.wait_where(RESULT, |frame| frame["content"] == "Well, ");
    ["a", "b", "c"].iter().for_each(|question| drop(side.turn(question).ok()));

    assert_contains(side.turn(&"x".repeat(4_000_000)).fails(500), "side-chat 0.1.0 crashed");
    assert_eq!(side.queue(), ["a", "b", "c"]);
    side.server.post("/api/plugins/side-chat/restart", "").ok();
    assert_eq!(side.queue(), ["a", "b", "c"]);
    gate.open();
    assert_eq!([(); 4].map(|()| side.answer()), ["Well, done.", "re: a", "re: b", "re: c"]);
    assert_eq!(side.events.seen(QUEUE).len(), 6);
    assert_eq!(side.world.model.request_count(), 4);
}
